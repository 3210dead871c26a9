package read

import (
	"math"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// A draft holds the columns of a file before the rows and columns that are not data have been removed.
type draft struct {
	layout
	options       Options
	markEvidence  markEvidence
	columns       []*table.Column
	blankRows     []blankRow     // Sorted by row.
	irregularRows []irregularRow // Sorted by row.
	isTransposed  bool
}

func (d *draft) countRows() int { return d.columns[0].Len() }

// clean removes what surrounds a table in a spreadsheet or an export, and converts measurements with a unit.
func (d *draft) clean() error {
	if len(d.columns) == 1 {
		rowCount := d.countRows()
		for i := len(d.blankRows) - 1; i >= 0 && d.blankRows[i].nextRow == rowCount-1; i-- {
			rowCount--
		}
		d.truncate(rowCount)
		d.blankRows = nil
	}
	d.removeEmptyColumns()
	d.removeRepeatedHeaders()
	d.removeFooter()
	if d.options.Transpose {
		if len(d.irregularRows) > 0 {
			return d.irregularRows[0].err
		}
		d.removeEmptyColumns()
		if err := d.transpose(); err != nil {
			return err
		}
	}
	if err := d.convertMeasurements(); err != nil {
		return err
	}
	d.removeSummaryRows()
	if err := d.resolveIrregularRows(); err != nil {
		return err
	}
	d.removeEmptyColumns()
	inner := slices.DeleteFunc(d.blankRows,
		func(b blankRow) bool { return !b.hasDelimiters || b.nextRow >= d.countRows() })
	switch {
	case len(inner) == 0:
	case !slices.ContainsFunc(d.columns, isCompleteColumn): // Any cell may be missing, so these lines are records.
		return d.insertEmptyRows(inner)
	default:
		d.addNote("Skipped %s with no cell filled, the first before row %d.",
			text.Count(len(inner), "line"), inner[0].nextRow+1)
	}
	return nil
}

// resolveIrregularRows returns the first irregular row's error, unless the options allow those rows to be emptied.
func (d *draft) resolveIrregularRows() error {
	if len(d.irregularRows) == 0 {
		return nil
	}
	firstErr := d.irregularRows[0].err
	if !d.options.ClearIrregularRows || 2*len(d.irregularRows) >= d.countRows() {
		return firstErr
	}
	var rows []int
	for _, irregular := range d.irregularRows {
		rows = append(rows, irregular.row)
	}
	d.clearRows(rows)
	d.addNote("Could not read %s, the first in %v.", text.Count(len(rows), "row"), firstErr)
	return nil
}

func isCompleteColumn(c *table.Column) bool {
	for row := range c.Len() {
		if isEmptyCell(c, row) {
			return false
		}
	}
	return true
}

// insertEmptyRows restores each of the blank rows as a row of missing cells.
func (d *draft) insertEmptyRows(rows []blankRow) error {
	rowCount := d.countRows() + len(rows)
	numbers, err := d.options.budget.allocateColumns(rowCount, len(d.columns))
	if err != nil {
		return err
	}
	for j, c := range d.columns {
		c.Numbers = copyWithGaps(numbers[j][:0], c.Numbers, rows, math.NaN())
		if c.Text == nil {
			continue
		}
		texts, err := d.options.budget.allocateTexts(rowCount)
		if err != nil {
			return err
		}
		c.Text = copyWithGaps(texts[:0], c.Text, rows, "")
	}
	return nil
}

// copyWithGaps appends the cells to destination, with an empty cell at the position of each blank row.
func copyWithGaps[T any](destination, cells []T, rows []blankRow, empty T) []T {
	start := 0
	for _, blank := range rows {
		destination = append(append(destination, cells[start:blank.nextRow]...), empty)
		start = blank.nextRow
	}
	return append(destination, cells[start:]...)
}

// buildTable returns the table, which is transposed if the options say so.
func (d *draft) buildTable() (*table.Table, error) {
	if d.options.Transpose && !d.isTransposed {
		if err := d.transpose(); err != nil {
			return nil, err
		}
	}
	if d.countRows() == 0 {
		return nil, errHeaderOnly
	}
	t, err := table.New(d.columns...)
	if err == nil {
		t.Notes = append(d.notes, t.Notes...)
	}
	return t, err
}

// removeEmptyColumns removes the columns that have neither a name nor a cell, unless all are such.
func (d *draft) removeEmptyColumns() {
	kept := slices.DeleteFunc(slices.Clone(d.columns), func(c *table.Column) bool {
		return c.Name == "" && c.Text == nil &&
			!slices.ContainsFunc(c.Numbers, func(value float64) bool { return !math.IsNaN(value) })
	})
	if len(kept) > 0 {
		d.columns = kept
	}
}

func (d *draft) truncate(rowCount int) {
	var rows []int
	for row := rowCount; row < d.countRows(); row++ {
		rows = append(rows, row)
	}
	d.removeRows(rows)
}

// removeRows removes the rows, which are sorted.
func (d *draft) removeRows(rows []int) {
	if len(rows) == 0 {
		return
	}
	for _, c := range d.columns {
		c.Numbers = deleteIndexes(c.Numbers, rows)
		if c.Text == nil {
			continue
		}
		c.Text = deleteIndexes(c.Text, rows)
		if !slices.ContainsFunc(c.Text, func(cell string) bool { return cell != "" }) {
			c.Text = nil
		}
	}
	for i := range d.blankRows {
		removedAbove, _ := slices.BinarySearch(rows, d.blankRows[i].nextRow)
		d.blankRows[i].nextRow -= removedAbove
	}
	var remaining []irregularRow
	for _, irregular := range d.irregularRows {
		if removedAbove, isRemoved := slices.BinarySearch(rows, irregular.row); !isRemoved {
			remaining = append(remaining, irregularRow{irregular.row - removedAbove, irregular.err})
		}
	}
	d.irregularRows = remaining
}

// clearRows empties the cells of the rows, except in a column of row names.
func (d *draft) clearRows(rows []int) {
	for _, c := range d.columns {
		if c.IsIndex {
			continue
		}
		cells := vector{c.Numbers, c.Text}
		for _, row := range rows {
			cells.setMissing(row)
		}
	}
}

// deleteIndexes removes the elements at the sorted indexes, in place.
func deleteIndexes[T any](elements []T, indexes []int) []T {
	length := indexes[0]
	for k, index := range indexes {
		end := len(elements)
		if k+1 < len(indexes) {
			end = indexes[k+1]
		}
		length += copy(elements[length:], elements[index+1:end])
	}
	return elements[:length]
}

// listCells returns the text of the row's filled cells.
func (d *draft) listCells(row int) (cells []string) {
	for _, c := range d.columns {
		if cell := c.Cell(row); cell != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

// sampleRows returns up to count row indexes, spread over rowCount rows without a period.
func sampleRows(rowCount, count int) []int {
	rows := make([]int, min(rowCount, count))
	for i := range rows {
		start, end := i*rowCount/len(rows), (i+1)*rowCount/len(rows)
		rows[i] = start + i*i%(end-start)
	}
	return rows
}

// isNumericColumn reports whether at least half of the filled cells in a sample of c are numbers.
func isNumericColumn(c *table.Column) bool {
	if c.Text == nil {
		return true
	}
	numberCount, wordCount := 0, 0
	for _, row := range sampleRows(c.Len(), 100) {
		if c.IsWord(row) {
			wordCount++
		} else if !math.IsNaN(c.Numbers[row]) {
			numberCount++
		}
	}
	return numberCount >= wordCount
}

// removeRepeatedHeaders removes the copies of the header and its titles that concatenating files leaves.
func (d *draft) removeRepeatedHeaders() {
	if len(d.headerRows) == 0 || len(d.columns) == 1 && !isNumericColumn(d.columns[0]) {
		return
	}
	// A header of numbers alone cannot be told from data. Otherwise its first word locates the copies.
	wordIndex := slices.IndexFunc(d.headerRows[0], func(name string) bool { return newCell(name, d.options).isWord() })
	if wordIndex < 0 {
		return
	}
	word := d.headerRows[0][wordIndex]
	var rows []int
	for _, c := range d.columns[:min(len(d.columns), wordIndex+2)] {
		for row, cell := range c.Text {
			if !strings.Contains(cell, word) {
				continue
			}
			for k := 0; k < len(d.headerRows) && row+k < d.countRows() && d.equalsRow(row+k, d.headerRows[k]); k++ {
				rows = append(rows, row+k)
			}
			if !d.equalsRow(row, d.headerRows[0]) {
				continue
			}
			for k := 1; k <= min(row, len(d.titleRows)) && d.equalsRow(row-k, d.titleRows[len(d.titleRows)-k]); k++ {
				rows = append(rows, row-k)
			}
		}
	}
	if len(rows) > 0 {
		slices.Sort(rows)
		rows = slices.Compact(rows)
		d.addNote("Skipped %s in which the header is repeated, the first before row %d.",
			text.Count(len(rows), "line"), rows[0]+1)
		d.removeRows(rows)
	}
}

// equalsRow reports whether the row's filled cells are the expected ones, ignoring cells that mean missing. Quotes
// remain around a cell that followed a byte-order mark.
func (d *draft) equalsRow(row int, expected []string) bool {
	expected = slices.DeleteFunc(slices.Clone(expected), table.MissingNumber)
	for _, c := range d.columns {
		cell := strings.Trim(c.Cell(row), `"`)
		if table.MissingNumber(cell) {
			continue
		}
		if len(expected) == 0 || cell != expected[0] && c.Numbers[row] != newCell(expected[0], d.options).getNumber() {
			return false
		}
		expected = expected[1:]
	}
	return len(expected) == 0
}
