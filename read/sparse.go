package read

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/clustwise/clustwise/table"
)

// A sparse matrix becomes dense columns if it has at most this many cells or columns.
const (
	maxDensifiedCells   = 4_000_000
	maxDensifiedColumns = 100
)

// sparseEntrySize is the size of an entry's index and value in bytes.
const sparseEntrySize = 12

func getDefaultName(index int) string { return "V" + strconv.Itoa(index+1) }

func newRowNamesColumn(names []string) *table.Column {
	c := table.TextColumn("row_name", names)
	c.IsIndex = true
	return c
}

// checkSparseSize checks the limits, and reserves the memory for a matrix with bytesPerEntry for each entry.
func checkSparseSize(rowCount, columnCount, entryCount, bytesPerEntry int64, b *budget) error {
	if err := cmp.Or(checkSize(rowCount, 1), checkSize(1, columnCount)); err != nil {
		return err
	}
	if entryCount > maxCells {
		return newLimitError("cells", maxCells)
	}
	return b.reserve(16*rowCount + columnSize*columnCount + bytesPerEntry*entryCount)
}

// compressEntries returns the matrix with the given entries, whose indexes are valid. It takes ownership of the
// slices. Entries for the same cell are added.
func compressEntries(rowCount, columnCount int, rows, columns []int32, values []float64) *table.SparseMatrix {
	m := &table.SparseMatrix{
		Names: make([]string, columnCount), RowStarts: make([]int, rowCount+1), Indexes: columns, Values: values,
	}
	for _, row := range rows {
		m.RowStarts[row+1]++
	}
	for row := range rowCount {
		m.RowStarts[row+1] += m.RowStarts[row]
	}
	if !slices.IsSorted(rows) {
		m.Indexes, m.Values = make([]int32, len(rows)), make([]float64, len(rows))
		next := slices.Clone(m.RowStarts)
		for k, row := range rows {
			m.Indexes[next[row]], m.Values[next[row]] = columns[k], values[k]
			next[row]++
		}
	}
	sortRowEntries(m)
	return m
}

// sortRowEntries sorts each row by column, and adds the entries for the same cell.
func sortRowEntries(m *table.SparseMatrix) {
	type entry struct {
		index int32
		value float64
	}
	var entries []entry
	length := 0
	for row := range m.Rows() {
		start, end := m.RowStarts[row], m.RowStarts[row+1]
		if indexes := m.Indexes[start:end]; !slices.IsSorted(indexes) {
			entries = entries[:0]
			for k, index := range indexes {
				entries = append(entries, entry{index, m.Values[start+k]})
			}
			slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
			for k, e := range entries {
				indexes[k], m.Values[start+k] = e.index, e.value
			}
		}
		m.RowStarts[row] = length
		for k := start; k < end; k++ {
			if length > m.RowStarts[row] && m.Indexes[length-1] == m.Indexes[k] {
				m.Values[length-1] += m.Values[k]
				continue
			}
			m.Indexes[length], m.Values[length] = m.Indexes[k], m.Values[k]
			length++
		}
	}
	m.RowStarts[m.Rows()], m.Indexes, m.Values = length, m.Indexes[:length], m.Values[:length]
}

// newSparseTable returns a table that keeps the matrix sparse, unless it is small or its zeros are missing cells.
func newSparseTable(m *table.SparseMatrix, annotations []*table.Column, o Options) (*table.Table, error) {
	isSmall := int64(m.Rows())*int64(len(m.Names)) <= maxDensifiedCells || len(m.Names) <= maxDensifiedColumns
	if isSmall || o.Triangle || slices.Contains(o.getMissingNumbers(0), 0) {
		return densifyTable(m, annotations, o)
	}
	replaceWithNaN(m.Values, o.listSparseMissingNumbers())
	return table.FromSparse(m, annotations...)
}

// listSparseMissingNumbers returns the numbers among o.Missing. Each also occurs rounded to float32, since a
// sparse matrix may have been converted from that type.
func (o Options) listSparseMissingNumbers() []float64 {
	return append(o.getMissingNumbers(0), o.getMissingNumbers(float32Precision)...)
}

func densifyTable(m *table.SparseMatrix, annotations []*table.Column, o Options) (*table.Table, error) {
	rowCount, columnCount := int64(m.Rows()), int64(len(m.Names))
	if err := checkSize(rowCount, columnCount); err != nil {
		return nil, err
	}
	if err := o.budget.reserve(rowCount * columnCount * numberSize); err != nil {
		return nil, err
	}
	t, err := table.FromSparse(m, annotations...)
	if err == nil {
		t, err = t.Densify()
	}
	if err != nil {
		return nil, err
	}
	missingNumbers := o.listSparseMissingNumbers()
	for _, c := range t.Columns[len(annotations):] {
		replaceWithNaN(c.Numbers, missingNumbers)
	}
	return t, nil
}
