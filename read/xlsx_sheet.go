package read

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

const maxSheetColumns = 1 << 14

// A sheet holds the filled cells of a worksheet.
type sheet struct {
	name        string
	rows        []sheetRow // Sorted by line; none is empty.
	texts       []string
	usedColumns []int32 // The columns that have a cell, sorted.
	sample      []record
}

type sheetRow struct {
	line  int
	cells []sheetCell // Sorted by column.
}

type sheetCell struct {
	number  float64 // For text, its index in sheet.texts.
	column  int32   // From 0.
	kind    cellKind
	formula formulaKind
}

// The sizes in bytes, with the slack of a growing slice.
const (
	sheetRowSize  = 64
	sheetCellSize = 20
)

type cellKind uint8

const (
	numberCell       cellKind = iota
	stringCell                // It may be a number that was typed as text.
	declaredTextCell          // A string in the Text format.
	temporalCell
	uncalculatedCell
)

func (c sheetCell) hasText() bool { return c.kind != numberCell && c.kind != uncalculatedCell }

type formulaKind uint8

const (
	noFormula formulaKind = iota
	otherFormula
	columnFormula // It aggregates a range of its own column, as a total does.
)

// A cellRange is a rectangle that includes its bounds.
type cellRange struct {
	firstLine, lastLine     int
	firstColumn, lastColumn int32
}

// A sheetParser handles the XML events of a worksheet.
type sheetParser struct {
	*workbook
	sheet        *sheet
	mergedRanges []cellRange

	line       int
	cells      []sheetCell // Of the current row.
	column     int32
	cellType   string
	format     numberFormat
	hasFormula bool
	formula    []byte
	value      []byte
}

func (w *workbook) loadSheet(ctx context.Context, info sheetInfo, o Options) (*sheet, error) {
	s := &sheet{name: info.name}
	p := &sheetParser{workbook: w, sheet: s}
	if err := w.parsePart(ctx, info.path, p.handleEvent); err != nil {
		return nil, err
	}
	if w.needsRecalculation {
		s.markPlaceholderResults()
	}
	if err := s.fillMergedCells(p.mergedRanges, w.budget); err != nil {
		return nil, err
	}
	s.rows = slices.DeleteFunc(s.rows, func(r sheetRow) bool { return r.line <= o.Skip })
	s.collectSample(o)
	return s, nil
}

func (p *sheetParser) newError(format string, args ...any) error {
	return newDamageError("xlsx", "sheet "+text.Quote(p.sheet.name)+": "+fmt.Sprintf(format, args...))
}

func (p *sheetParser) handleEvent(e xmlEvent) error {
	switch {
	case e.isText("v") && e.parent == "c", e.isCellText():
		p.value = append(p.value, e.text...)
		if len(p.value) > maxCellBytes {
			return newLimitError("bytes in one cell", maxCellBytes)
		}
	case e.isStart("c") && e.parent == "row":
		return p.startCell(e)
	case e.isEnd("c") && e.parent == "row":
		return p.endCell()
	case e.isStart("f") && e.parent == "c":
		p.hasFormula = true
	case e.isText("f") && e.parent == "c":
		p.formula = append(p.formula[:0], e.text...)
	case e.isStart("row") && e.parent == "sheetData":
		return p.startRow(e.getAttribute("r"))
	case e.isEnd("row") && e.parent == "sheetData" && len(p.cells) > 0:
		p.sheet.rows = append(p.sheet.rows, sheetRow{p.line, slices.Clone(p.cells)})
		return p.budget.reserve(sheetRowSize + sheetCellSize*int64(len(p.cells)))
	case e.isStart("mergeCell"):
		first, last, _ := strings.Cut(e.getAttribute("ref"), ":")
		var r cellRange
		r.firstColumn, r.firstLine = parseCellName(first)
		r.lastColumn, r.lastLine = parseCellName(last)
		if r.firstLine > 0 && r.lastLine >= r.firstLine && r.lastColumn >= r.firstColumn {
			p.mergedRanges = append(p.mergedRanges, r)
		}
		return p.budget.reserve(sheetRowSize)
	}
	return nil
}

func (p *sheetParser) startRow(reference string) error {
	line := p.line + 1
	if reference != "" {
		line, _ = strconv.Atoi(reference)
	}
	if line <= p.line || line > maxRows {
		return p.newError("the row number %s follows %d", text.Quote(reference), p.line)
	}
	p.line, p.column, p.cells = line, -1, p.cells[:0]
	return nil
}

func (p *sheetParser) startCell(e xmlEvent) error {
	column, line := p.column+1, p.line
	if name := e.getAttribute("r"); name != "" {
		column, line = parseCellName(name)
	}
	if column <= p.column || column >= maxSheetColumns || line == 0 {
		return p.newError("a cell in row %d is invalid or out of order", p.line)
	}
	p.column, p.cellType, p.format = column, e.getAttribute("t"), plainFormat
	p.hasFormula, p.formula, p.value = false, p.formula[:0], p.value[:0]
	if style, _ := strconv.Atoi(cmp.Or(e.getAttribute("s"), "0")); style >= 0 && style < len(p.formats) {
		p.format = p.formats[style]
	}
	return nil
}

func (p *sheetParser) endCell() error {
	c, content := sheetCell{column: p.column, kind: stringCell}, ""
	if p.hasFormula {
		c.formula = classifyFormula(string(p.formula), p.column)
	}
	switch {
	case len(p.value) == 0 && p.hasFormula && p.cellType != "str": // An empty string is a result.
		c.kind = uncalculatedCell
	case len(p.value) == 0:
	case p.cellType == "s":
		index, err := strconv.Atoi(strings.TrimSpace(string(p.value)))
		if err != nil || index < 0 || index >= len(p.sharedStrings) {
			return p.newError("cell %s refers to an absent string", formatCellName(p.column, p.line))
		}
		content = p.sharedStrings[index]
	case p.cellType == "b":
		content = strings.ToUpper(strconv.FormatBool(isTrue(string(p.value))))
	case p.cellType == "d":
		c.kind, content = temporalCell, strings.Replace(strings.TrimSuffix(string(p.value), "Z"), "T", " ", 1)
	case p.cellType == "" || p.cellType == "n":
		c.kind, c.number = numberCell, table.ParseNumber(strings.TrimSpace(string(p.value)))
		content = formatSerial(c.number, p.format, p.uses1904Dates)
		if content != "" {
			c.kind = temporalCell
		} else if math.IsNaN(c.number) || len(p.value) > maxExactDigits && isLongInteger(string(p.value)) {
			c.kind, content = stringCell, decodeCellText(p.value) // A word, or an integer that a float64 may round.
		}
	default:
		content = decodeCellText(p.value)
	}
	if c.kind == stringCell && p.format == textFormat {
		c.kind = declaredTextCell
	}
	if !c.hasText() {
		p.cells = append(p.cells, c)
		return nil
	}
	if content == "" {
		return nil
	}
	c.number = float64(len(p.sheet.texts))
	p.sheet.texts = append(p.sheet.texts, content)
	p.cells = append(p.cells, c)
	return p.budget.reserve(2*stringSize + int64(max(len(p.value), min(len(content), longCellBytes))))
}

func classifyFormula(formula string, column int32) formulaKind {
	function, arguments, _ := strings.Cut(strings.ReplaceAll(strings.ToUpper(formula), "$", ""), "(")
	if function == "SUBTOTAL" {
		_, arguments, _ = strings.Cut(arguments, ",")
	} else if !slices.Contains([]string{"SUM", "AVERAGE", "MEDIAN", "MIN", "MAX", "STDEV", "COUNT"}, function) {
		return otherFormula
	}
	first, last, _ := strings.Cut(strings.TrimSuffix(arguments, ")"), ":")
	firstColumn, _ := parseCellName(first)
	lastColumn, lastLine := parseCellName(last)
	isTableColumn := strings.HasSuffix(first, "]") && function == "SUBTOTAL" // An Excel table's total row.
	if lastLine > 0 && firstColumn == column && lastColumn == column || isTableColumn {
		return columnFormula
	}
	return otherFormula
}

// parseCellName parses a name such as B3 into the column 1 and the line 3. The line is 0 if the name is invalid.
func parseCellName(name string) (column int32, line int) {
	length := 0
	for ; length < min(len(name), 3) && name[length]-'A' < 26; length++ {
		column = 26*column + int32(name[length]-'A') + 1
	}
	line, err := strconv.Atoi(name[length:])
	if err != nil || length == 0 || column > maxSheetColumns || line < 1 {
		return 0, 0
	}
	return column - 1, line
}

func formatCellName(column int32, line int) string {
	name := strconv.Itoa(line)
	for ; column >= 0; column = column/26 - 1 {
		name = string('A'+column%26) + name
	}
	return name
}

// markPlaceholderResults marks the formulas of each column in which they all have the result 0, which a writer that
// cannot calculate stores.
func (s *sheet) markPlaceholderResults() {
	hasResult := map[int32]bool{}
	for _, r := range s.rows {
		for _, c := range r.cells {
			if c.formula != noFormula && !s.isZero(c) {
				hasResult[c.column] = true
			}
		}
	}
	for _, r := range s.rows {
		for k, c := range r.cells {
			if c.formula != noFormula && !hasResult[c.column] {
				r.cells[k].kind, r.cells[k].number = uncalculatedCell, 0
			}
		}
	}
}

// isZero reports whether the cell stores 0, in any format.
func (s *sheet) isZero(c sheetCell) bool {
	if !c.hasText() {
		return c.number == 0
	}
	return slices.Contains([]string{"1899-12-31", "1904-01-01", "00:00:00", "PT0S"}, s.getText(c))
}

func (r sheetRow) findCell(column int32) (int, bool) {
	return slices.BinarySearchFunc(r.cells, column, func(c sheetCell, column int32) int {
		return int(c.column - column)
	})
}

// fillMergedCells copies the first cell of each range into its other cells, in the rows that have a cell of their own.
// Titles and footnotes, which are text alone in its row, are not copied.
func (s *sheet) fillMergedCells(ranges []cellRange, b *budget) error {
	lastColumn := int32(0)
	for _, r := range s.rows {
		lastColumn = max(lastColumn, r.cells[len(r.cells)-1].column)
	}
	added := map[int][]sheetCell{}
	for _, merged := range ranges {
		first, hasRow := slices.BinarySearchFunc(s.rows, merged.firstLine, func(r sheetRow, line int) int {
			return r.line - line
		})
		if !hasRow {
			continue
		}
		index, hasCell := s.rows[first].findCell(merged.firstColumn)
		if !hasCell {
			continue
		}
		c, endColumn := s.rows[first].cells[index], min(merged.lastColumn, lastColumn)+1
		if len(s.rows[first].cells) == 1 && c.hasText() && endColumn-merged.firstColumn > 1 {
			continue
		}
		for i := first; i < len(s.rows) && s.rows[i].line <= merged.lastLine; i++ {
			if err := b.reserve(sheetRowSize + 2*sheetCellSize*int64(endColumn-merged.firstColumn)); err != nil {
				return err
			}
			for c.column = merged.firstColumn; c.column < endColumn; c.column++ {
				added[i] = append(added[i], c)
			}
		}
	}
	for i, cells := range added {
		cells = append(cells, s.rows[i].cells...) // A value that a merge hides comes later, and is dropped.
		slices.SortStableFunc(cells, func(a, b sheetCell) int { return int(a.column - b.column) })
		s.rows[i].cells = slices.CompactFunc(cells, func(a, b sheetCell) bool { return a.column == b.column })
	}
	return nil
}
