package read

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/clustwise/clustwise/internal/platform/frame"
	"github.com/clustwise/clustwise/table"
)

const (
	frameFormat    = "frame"
	frameBatchSize = 8192 // In cells.
)

// readFrame reads the format in which the Python and R packages pass their data.
func readFrame(ctx context.Context, s *source, o Options) (*table.Table, error) {
	content, err := s.openRandomAccess(o.budget)
	if err != nil {
		return nil, err
	}
	header, buffers, err := frame.ReadHeader(content)
	if err != nil {
		return nil, newDamageError(frameFormat, err)
	}
	if header.RowCount == 0 || len(header.Fields)+len(header.SparseNames) == 0 {
		return nil, errors.New("the table has no rows or no columns")
	}
	var fields []*field
	for j, description := range header.Fields {
		fields = append(fields, newFrameField(description, buffers[j], o.budget))
	}
	if err := readFloatsInPlace(header, fields, buffers, o.budget); err != nil {
		return nil, err
	}
	o.KeepTotals = o.KeepTotals || header.HasLabellings
	reader := fieldReader{frameFormat, header.RowCount, o}
	contents, err := reader.readContents(ctx, fields)
	if err != nil {
		return nil, err
	}
	for _, content := range contents {
		for _, c := range content.columns {
			c.IsLabelling = header.HasLabellings
		}
	}
	if header.SparseNames != nil {
		matrix, err := readFrameMatrix(header, buffers[len(fields):], o.budget)
		if err != nil {
			return nil, err
		}
		contents = append(contents, fieldContent{matrix: matrix})
	}
	return reader.joinContents(contents)
}

// readFloatsInPlace makes the float64 fields scan their bytes directly into columns, which share one allocation.
func readFloatsInPlace(header frame.Header, fields []*field, buffers []*io.SectionReader, b *budget) error {
	var indexes []int
	for j, description := range header.Fields {
		if description.Type == frame.Float64 && description.Size == numberSize*int64(header.RowCount) {
			indexes = append(indexes, j)
		}
	}
	if indexes == nil || cpu.IsBigEndian {
		return nil
	}
	columns, err := b.allocateColumns(header.RowCount, len(indexes))
	for k, numbers := range columns {
		buffer := buffers[indexes[k]]
		fields[indexes[k]].scan = func(_ context.Context, yield func(batch) error) error {
			content := unsafe.Slice((*byte)(unsafe.Pointer(&numbers[0])), numberSize*len(numbers))
			if _, err := io.ReadFull(buffer, content); err != nil {
				return err
			}
			return yield(batch{numbers: numbers, isRetainable: true})
		}
	}
	return err
}

func newFrameField(description frame.Field, buffer *io.SectionReader, b *budget) *field {
	f := &field{name: description.Name, kind: scalarField, isIndex: description.IsIndex}
	switch description.Type {
	case frame.Float64:
		f.scan = newFrameScanner(buffer, setNumbers[float64])
	case frame.Float32:
		f.precision = float32Precision
		f.scan = newFrameScanner(buffer, setNumbers[float32])
	case frame.Int64:
		f.scan = newFrameScanner(buffer, func(v *vector, cells []int64) {
			setIntegers(v, cells)
			maskSentinel(v, cells, math.MinInt64)
		})
	case frame.Int32:
		f.scan = newFrameScanner(buffer, func(v *vector, cells []int32) {
			setNumbers(v, cells)
			maskSentinel(v, cells, frame.MissingInt32)
		})
	case frame.Boolean:
		f.scan = newFrameScanner(buffer, func(v *vector, cells []int32) {
			v.reset()
			for _, cell := range cells {
				v.appendCell(math.NaN(), strconv.FormatBool(cell != 0))
			}
			maskSentinel(v, cells, frame.MissingInt32)
		})
	case frame.Date:
		f.cellType = table.DateCells
		f.scan = newFrameScanner(buffer, newSecondsDecoder(func(seconds float64) string {
			whole, fraction := math.Modf(seconds)
			return formatTime(time.Unix(int64(whole), int64(1e9*fraction)).Round(time.Microsecond))
		}))
	case frame.Duration:
		f.cellType = table.DurationCells
		f.scan = newFrameScanner(buffer, newSecondsDecoder(formatDuration))
	case frame.Text, frame.Category:
		f.cellType, f.isCategorical = table.TextCells, description.Type == frame.Category
		fallthrough
	case frame.Mixed:
		f.scan = func(ctx context.Context, yield func(batch) error) error {
			return scanFrameTexts(ctx, buffer, b, yield)
		}
	default:
		f.kind, f.unsupportedReason = unsupportedField, fmt.Sprintf("it has the type %q", description.Type)
	}
	return f
}

// newFrameScanner returns the scan function of a field with cells of a fixed size, which decode converts.
func newFrameScanner[T number](buffer *io.SectionReader, decode func(*vector, []T),
) func(context.Context, func(batch) error) error {
	return func(ctx context.Context, yield func(batch) error) error {
		var v vector
		remaining := int(buffer.Size()) / binary.Size(T(0))
		cells := make([]T, min(remaining, frameBatchSize))
		for ; remaining > 0 && ctx.Err() == nil; remaining -= len(cells) {
			cells = cells[:min(remaining, len(cells))]
			if err := binary.Read(buffer, binary.LittleEndian, cells); err != nil {
				return err
			}
			decode(&v, cells)
			if err := yield(batch{vector: v}); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
}

func maskSentinel[T number](v *vector, cells []T, sentinel T) {
	for i, cell := range cells {
		if cell == sentinel {
			v.setMissing(i)
		}
	}
}

// newSecondsDecoder returns a decoder that formats finite cells, and takes the others as missing.
func newSecondsDecoder(format func(seconds float64) string) func(*vector, []float64) {
	return func(v *vector, cells []float64) {
		v.reset()
		for _, seconds := range cells {
			cell := ""
			if isFinite(seconds) {
				cell = format(seconds)
			}
			v.appendCell(math.NaN(), cell)
		}
	}
}

func scanFrameTexts(ctx context.Context, buffer *io.SectionReader, b *budget, yield func(batch) error) error {
	if err := b.reserve(buffer.Size()); err != nil {
		return err
	}
	var v vector
	for r := bufio.NewReader(buffer); ctx.Err() == nil; {
		cell, err := r.ReadString(0)
		if errors.Is(err, io.EOF) {
			return yield(batch{vector: v})
		}
		if err != nil {
			return err
		}
		cell = normalizeText(cell[:len(cell)-1])
		v.appendCell(table.ParseNumber(cell), cell)
		if len(v.numbers) == frameBatchSize {
			if err := yield(batch{vector: v}); err != nil {
				return err
			}
			v.reset()
		}
	}
	return ctx.Err()
}

func readFrameMatrix(header frame.Header, buffers []*io.SectionReader, b *budget) (*table.SparseMatrix, error) {
	rowCount, columnCount, entryCount := header.RowCount, len(header.SparseNames), header.EntryCount
	if err := checkSparseSize(int64(rowCount), int64(columnCount), entryCount, 4+2*sparseEntrySize, b); err != nil {
		return nil, err
	}
	rows, columns, values := make([]int32, entryCount), make([]int32, entryCount), make([]float64, entryCount)
	err := cmp.Or(readFrameBuffer(buffers[0], rows), readFrameBuffer(buffers[1], columns),
		readFrameBuffer(buffers[2], values))
	if err != nil {
		return nil, newDamageError(frameFormat, err)
	}
	for k, row := range rows {
		if column := columns[k]; row < 0 || int(row) >= rowCount || column < 0 || int(column) >= columnCount {
			return nil, newDamageError(frameFormat, fmt.Sprintf("entry %d is outside the matrix", k+1))
		}
	}
	matrix := compressEntries(rowCount, columnCount, rows, columns, values)
	for j, name := range header.SparseNames {
		matrix.Names[j] = normalizeText(name)
	}
	return matrix, nil
}

func readFrameBuffer[T number](buffer io.Reader, elements []T) error {
	for part := range slices.Chunk(elements, frameBatchSize) {
		if err := binary.Read(buffer, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}
