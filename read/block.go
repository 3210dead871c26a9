package read

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// A block is a range of rows that one thread fills, cell by cell.
type block struct {
	*builder
	numbers    [][]float64 // The columns of a segment.
	start, end int         // The block's range of rows in the segment.
	row, line  int         // The current row in the segment, and its line in the file.

	texts         []textCell
	interned      map[string]string // The normalized form of recent text, so that categories share memory.
	blankRows     []blankRow
	irregularRows []irregularRow
	unreserved    int64 // Bytes that are held but not yet reserved in the budget.
	err           error

	// The state of the current row.
	isFilled  bool
	isQuoted  bool
	extraCell string // The first cell beyond the last column.
	textStart int    // len(texts) at its start.
}

type textCell struct {
	row, column int32 // The row counts from the block's start.
	text        string
}

const textCellSize = 24

// A blankRow is a skipped row with no cell filled, or a run of them.
type blankRow struct {
	nextRow       int  // The row that follows, from the block's start.
	hasDelimiters bool // It has a cell for each column, as a row of missing values would.
}

// An irregularRow has too few or too many cells. It is an error unless it turns out not to be data.
type irregularRow struct {
	row int
	err error
}

func (b *block) fail(err error) {
	if b.err == nil {
		b.err = lineError{b.line, err}
	}
}

// countBytes reserves memory in batches, which avoids contention for the budget.
func (b *block) countBytes(size int) {
	b.unreserved += int64(size)
	if b.unreserved >= 16<<10 {
		if err := b.options.budget.reserve(b.unreserved); err != nil && b.err == nil {
			b.err = err
		}
		b.unreserved = 0
	}
}

func (b *block) setNumber(j int, value float64) {
	b.numbers[j][b.row], b.isFilled = value, true
}

// setCell stores a cell of any kind. It does not retain raw.
func (b *block) setCell(j int, raw []byte) {
	if len(raw) > maxCellBytes {
		b.fail(newLimitError("bytes in one cell", maxCellBytes))
		return
	}
	if j >= len(b.styles) {
		if b.extraCell == "" {
			b.extraCell = normalizeText(string(raw))
		}
		return
	}
	if mark := b.fastMarks[j]; mark != 0 {
		if value, end, ok := scanNumber(raw, 0, mark); ok && end == len(raw) {
			b.setNumber(j, value)
			return
		}
	}
	b.setText(j, b.internText(raw))
}

func (b *block) internText(raw []byte) string {
	cell, ok := b.interned[string(raw)]
	if !ok {
		if !utf8.Valid(raw) {
			b.fail(errInvalidUTF8)
		}
		key := string(raw)
		cell = normalizeText(key)
		if len(b.interned) < 256 && len(key) <= longCellBytes {
			b.interned[key] = cell
		}
	}
	return cell
}

// setText parses and stores a normalized cell.
func (b *block) setText(j int, cell string) {
	b.numbers[j][b.row] = math.NaN()
	if cell == "" {
		return
	}
	b.isFilled = true
	s := b.styles[j]
	if slices.Contains(b.options.Missing, cell) || !s.keepsText && table.MissingNumber(cell) {
		return
	}
	value, end, ok := scanNumber([]byte(cell), 0, '.')
	isInteger := ok && end == len(cell) && !strings.ContainsAny(cell, ".eE") && s.unit != "%"
	if !isInteger {
		number := parseFormattedNumber(cell)
		if s.decimalMark == 0 && number.isAmbiguous() && !s.isText {
			b.fail(newAmbiguityError(cell, describeColumn(b.names[j], j), number))
		}
		value = s.getValue(number)
	}
	if slices.Contains(b.missingNumbers, value) {
		return
	}
	b.numbers[j][b.row] = value
	isCode := hasOnlyDigits(cell) || isLongInteger(cell) // The first has a leading zero.
	if !isInteger && (s.keepsText || math.IsNaN(value) || math.IsInf(value, 0) || isCode) {
		b.storeText(j, cell)
	}
}

func (b *block) storeText(j int, cell string) {
	if b.texts == nil {
		b.texts = make([]textCell, 0, min((b.end-b.row)*b.textColumns, chunkSize/2))
	}
	b.texts = append(b.texts, textCell{int32(b.row - b.start), int32(j), cell})
	b.countBytes(textCellSize + len(cell))
	if err := b.options.budget.countText(len(cell)); err != nil {
		b.fail(err)
	}
}

// endRow ends a row that had cellCount cells and lineCount lines.
func (b *block) endRow(cellCount, lineCount int) {
	switch {
	case b.textStart < len(b.texts) && !b.isDeclared && b.isCommentRow(cellCount):
		b.texts = b.texts[:b.textStart]
	case !b.isFilled && b.extraCell == "":
		b.endBlankRow(cellCount)
	case cellCount != len(b.styles):
		b.endUnevenRow(cellCount)
	default:
		b.row++
	}
	b.line += lineCount
	b.isFilled, b.isQuoted, b.extraCell, b.textStart = false, false, "", len(b.texts)
}

// isCommentRow reports whether the row starts as a comment does, and cannot be data.
func (b *block) isCommentRow(cellCount int) bool {
	first := b.texts[b.textStart]
	if first.column != 0 || !isComment(first.text) {
		return false
	}
	isMarkerAlone := first.text == "#" || strings.HasPrefix(first.text, "# ")
	return cellCount < b.requiredCells || b.extraCell != "" ||
		cellCount == 1 && len(b.styles) > 1 && first.text[0] == '`' ||
		!b.styles[0].isText && (len(b.styles) == 1 || isMarkerAlone) ||
		first.text == "#" && b.markEvidence.delimiter == ' '
}

func (b *block) endBlankRow(cellCount int) {
	blank := blankRow{b.row - b.start, cellCount >= len(b.styles)}
	b.countBytes(16)
	if len(b.styles) > 1 {
		if blank.hasDelimiters || len(b.blankRows) == 0 || b.blankRows[len(b.blankRows)-1] != blank {
			b.blankRows = append(b.blankRows, blank)
		}
		return
	}
	// In a single column, an empty line is an empty cell.
	if !b.isQuoted {
		b.blankRows = append(b.blankRows, blank)
	}
	b.numbers[0][b.row] = math.NaN()
	b.row++
}

// endUnevenRow ends a row whose number of cells differs from the number of columns.
func (b *block) endUnevenRow(cellCount int) {
	width := len(b.styles)
	if b.extraCell != "" || cellCount < b.requiredCells {
		problem := text.Quote(b.extraCell) +
			" is beyond the last (a delimiter or decimal comma within a cell needs quotation marks around it)"
		if b.extraCell == "" {
			problem = "it ends before " + describeColumn(b.names[cellCount], cellCount)
		}
		err := fmt.Errorf("the row has %s, but the table has %s; %s",
			text.Count(cellCount, "cell"), text.Count(width, "column"), problem)
		b.irregularRows = append(b.irregularRows, irregularRow{b.row - b.start, lineError{b.line, err}})
		b.countBytes(400)
		if len(b.irregularRows) > maxIrregularRows {
			b.err = b.irregularRows[0].err
		}
	}
	for j := cellCount; j < width; j++ {
		b.numbers[j][b.row] = math.NaN()
	}
	b.row++
}

// maxIrregularRows is the number of irregular rows in one block at which parsing stops early.
const maxIrregularRows = 500
