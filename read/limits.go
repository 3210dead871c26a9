package read

import (
	"fmt"
	"sync/atomic"

	"github.com/clustwise/clustwise/internal/platform/memory"
)

// The limits of a file, as docs/input.md states them.
const (
	maxRows              = 20_000_000
	maxColumns           = 200_000
	maxCells             = 1_000_000_000 // Of a sparse matrix, only the stored ones count.
	maxCellBytes         = 1 << 20
	maxLineBytes         = 32 << 20
	maxTextBytes         = 2_000_000_000 // In all long cells together.
	maxDecompressedBytes = 8_000_000_000
	maxBufferedBytes     = 2_000_000_000 // Of a workbook's part, or of a stream that must be held whole.
)

// longCellBytes is the length above which a cell counts towards maxTextBytes and is not interned.
const longCellBytes = 32

// Sizes in bytes, for the memory budget.
const (
	numberSize = 8
	stringSize = 16  // Of the header.
	columnSize = 200 // Of a column with no cells, its name and its index entry.
)

// A limitError reports a valid file that exceeds a limit or the memory budget.
type limitError struct{ message string }

func (e limitError) Error() string { return e.message }

func newLimitError(unit string, limit int64) error {
	return limitError{fmt.Sprintf("the file has over %d %s, which is the limit", limit, unit)}
}

func checkSize(rowCount, columnCount int64) error {
	switch {
	case rowCount > maxRows:
		return newLimitError("rows", maxRows)
	case columnCount > maxColumns:
		return newLimitError("columns", maxColumns)
	case rowCount*columnCount > maxCells:
		return newLimitError("cells", maxCells)
	}
	return nil
}

// A budget accounts for the memory that one read holds. A reader reserves memory before it allocates.
type budget struct {
	limit     int64
	used      atomic.Int64
	textBytes atomic.Int64
}

func newBudget(limit int64) *budget {
	if limit <= 0 {
		limit = memory.DefaultBudget()
	}
	return &budget{limit: limit}
}

func (b *budget) reserve(size int64) error {
	if size >= 0 && size <= b.limit && b.used.Add(size) <= b.limit {
		return nil
	}
	const megabyte = 1_000_000
	return limitError{fmt.Sprintf("reading needs at least %d MB, and the memory budget is %d MB; "+
		"raise Options.Memory or use a smaller table", max(size, b.used.Load(), b.limit)/megabyte+1, b.limit/megabyte)}
}

func (b *budget) release(size int64) { b.used.Add(-size) }

func (b *budget) getAvailable() int64 { return b.limit - b.used.Load() }

// countText enforces the limits on text for a cell of the given length.
func (b *budget) countText(length int) error {
	switch {
	case length > maxCellBytes:
		return newLimitError("bytes in one cell", maxCellBytes)
	case length > longCellBytes && b.textBytes.Add(int64(length)) > maxTextBytes:
		return newLimitError("bytes of text", maxTextBytes)
	}
	return nil
}

// allocateColumns returns columnCount slices of rowCount zeros, which share one allocation.
func (b *budget) allocateColumns(rowCount, columnCount int) ([][]float64, error) {
	if err := checkSize(int64(rowCount), int64(columnCount)); err != nil {
		return nil, err
	}
	stride := rowCount
	if stride%256 == 0 {
		stride += 8 // Otherwise a row's cells would map to the same cache sets.
	}
	if err := b.reserve(int64(columnCount) * (int64(stride)*numberSize + columnSize)); err != nil {
		return nil, err
	}
	cells, columns := memory.Floats(stride*columnCount), make([][]float64, columnCount)
	for j := range columns {
		columns[j] = cells[j*stride:][:rowCount:rowCount]
	}
	return columns, nil
}

// allocateTexts returns rowCount empty strings.
func (b *budget) allocateTexts(rowCount int) ([]string, error) {
	if err := b.reserve(int64(rowCount) * stringSize); err != nil {
		return nil, err
	}
	return make([]string, rowCount), nil
}
