package read

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// maxFooterRows is the most rows of text below a table that are skipped.
const maxFooterRows = 20

// footerWords start a footer.
var footerWords = text.NewWordSet(`source sources note notes footnote copyright confidential generated exported
	downloaded retrieved printed quelle hinweis stand fuente fonte nota bron`)

// removeFooter removes the last rows if none of them can be data and the first shows that they are a footer.
func (d *draft) removeFooter() {
	rowCount := d.countRows()
	start := rowCount
	for row := rowCount - 1; row >= max(1, rowCount-maxFooterRows); row-- {
		canBeFooter, startsFooter := d.classifyTrailingRow(row)
		if !canBeFooter {
			break
		}
		if startsFooter {
			start = row
		}
	}
	if start < rowCount {
		d.addNote("Skipped %s below the table, from %s on.",
			text.Count(rowCount-start, "line"), text.Quote(d.listCells(start)[0]))
		d.truncate(start)
	}
}

func (d *draft) classifyTrailingRow(row int) (canBeFooter, startsFooter bool) {
	var first *table.Column
	filledCount, namedCount, numberCount, misplacedCount := 0, 0, 0, 0
	for _, c := range d.columns {
		if math.IsNaN(c.Numbers[row]) && !c.IsWord(row) {
			continue
		}
		if first == nil {
			first = c
		}
		filledCount++
		if c.Name != "" || d.headerRows == nil {
			namedCount++
		}
		if !c.IsWord(row) {
			numberCount++
		} else if isNumericColumn(c) {
			misplacedCount++
		}
	}
	if first == nil {
		return false, false
	}
	// In a file with many empty lines, one more is no evidence.
	followsBlank := slices.ContainsFunc(d.blankRows, func(b blankRow) bool { return b.nextRow == row })
	isSeparated := followsBlank && d.blankRows[0].nextRow >= d.countRows()-maxFooterRows && d.blankRows[0].nextRow > 1
	if !first.IsWord(row) {
		isStray := namedCount == 0 && isSeparated
		return isStray, isStray
	}
	cell := first.Text[row]
	isIrregular := slices.ContainsFunc(d.irregularRows, func(r irregularRow) bool { return r.row == row })
	isMarked := hasFooterMarker(cell) && !anySampledCell(first, row, hasFooterMarker)
	if len(d.columns) > 2 && filledCount <= 2 && d.statesRowCount(row) && !anySampledCell(first, row, hasRowWord) {
		return true, true
	}
	switch {
	case len(d.columns) == 1:
		isFooter := numberCount == 0 && isMarked && misplacedCount > 0
		return isFooter, isFooter
	case numberCount > 0:
		isKeyAndValue := filledCount == 2 && len(d.columns) > 3 && (strings.HasSuffix(cell, ":") || hasFooterWord(cell))
		isFooter := isMarked && (isIrregular || isKeyAndValue) ||
			isIrregular && filledCount <= 2 && (isSeparated || hasRowWord(cell))
		return isFooter, isFooter
	case filledCount == 1:
		isTruncatedName := anySampledCell(first, row, func(other string) bool { return sharePrefix(cell, other) })
		return true, followsBlank || isMarked || misplacedCount > 0 || isProse(cell, first, row) ||
			isIrregular && !isTruncatedName
	case isIrregular:
		return true, isSeparated || isMarked || misplacedCount > 0
	}
	// In a table of text, a row of data has no numbers either.
	canBeFooter = misplacedCount > 0 && (isMarked || 2*filledCount <= len(d.columns))
	return canBeFooter, isMarked || isSeparated
}

// statesRowCount reports whether the row has a word for rows and the number of rows above it: "48 rows selected."
func (d *draft) statesRowCount(row int) bool {
	line := strings.Join(d.listCells(row), " ")
	numbers := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsDigit(r) })
	return slices.Equal(numbers, []string{strconv.Itoa(row)}) && hasRowWord(line)
}

var rowWords = text.NewWordSet("row rows record records")

func hasRowWord(cell string) bool {
	return slices.ContainsFunc(splitWords(cell), func(word string) bool { return rowWords[word] })
}

// anySampledCell reports whether the predicate holds for a cell in a sample of c, well above the row.
func anySampledCell(c *table.Column, row int, predicate func(string) bool) bool {
	return slices.ContainsFunc(sampleRows((row+1)/2, 200), func(other int) bool { return predicate(c.Cell(other)) })
}

func hasFooterMarker(cell string) bool {
	return strings.IndexAny(cell, "#*†©(`") == 0 || strings.HasSuffix(cell, ":") || strings.Contains(cell, ": ") ||
		hasFooterWord(cell)
}

func hasFooterWord(cell string) bool {
	words := splitWords(cell)
	return len(words) > 0 && footerWords[words[0]]
}

// isProse reports whether cell has over twice as many words as any other in its column.
func isProse(cell string, c *table.Column, row int) bool {
	wordCount := len(strings.Fields(cell))
	return wordCount > 2 &&
		!anySampledCell(c, row, func(other string) bool { return 2*len(strings.Fields(other)) >= wordCount })
}

// sharePrefix reports whether cell agrees with other in its first three bytes, or is a prefix of it.
func sharePrefix(cell, other string) bool { return strings.HasPrefix(other, cell[:min(len(cell), 3)]) }
