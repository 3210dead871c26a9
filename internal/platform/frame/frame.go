// Package frame defines the binary column format that the Python and R packages exchange with the program. Base R and
// NumPy can read and write it with no other library.
//
// A file holds [Magic], the length of the header as an int32, the [Header] as JSON, and then the cells of each column
// in order. Numbers are little-endian. The format is private: it may change with each release.
package frame

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// Magic starts every file.
const Magic = "CWFRAME\x01"

// A Type is the encoding of a column's cells.
type Type string

// The types. A missing cell is NaN, the least value of an integer type, or the empty string.
const (
	Float64  Type = "float64"
	Float32  Type = "float32"
	Int64    Type = "int64"
	Int32    Type = "int32"
	Boolean  Type = "boolean"  // 0 or 1, as an int32.
	Date     Type = "date"     // Seconds since 1970 in UTC, as a float64.
	Duration Type = "duration" // Seconds, as a float64.
	Text     Type = "text"     // UTF-8, with a zero byte after each cell.
	Category Type = "category" // As Text.
	Mixed    Type = "mixed"    // As Text, for numbers among other values. The type is inferred, as in a CSV file.
)

// MissingInt32 is a missing cell of the types Int32 and Boolean.
const MissingInt32 = math.MinInt32

// A Header describes the buffers that follow it.
type Header struct {
	RowCount int     `json:"row_count"`
	Fields   []Field `json:"fields"`

	// A sparse matrix may follow the columns, as three buffers of EntryCount elements: row indexes and column indexes
	// from 0 as int32, and values as float64. A name may be empty.
	SparseNames []string `json:"sparse_names,omitempty"`
	EntryCount  int64    `json:"entry_count,omitempty"`

	HasLabellings bool `json:"has_labellings,omitempty"` // Every column is a clustering, whatever its name.
}

// A Field describes one column.
type Field struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	Size    int64  `json:"size"` // In bytes.
	IsIndex bool   `json:"is_index,omitempty"`
}

// ReadHeader returns the header of a file, and a reader for each column and then for each buffer of a sparse matrix.
func ReadHeader(file *io.SectionReader) (header Header, buffers []*io.SectionReader, err error) {
	var prefix struct {
		Magic      [len(Magic)]byte
		HeaderSize uint32
	}
	if err := binary.Read(file, binary.LittleEndian, &prefix); err != nil {
		return header, nil, err
	}
	if err := json.NewDecoder(io.LimitReader(file, int64(prefix.HeaderSize))).Decode(&header); err != nil {
		return header, nil, err
	}
	var sizes []int64
	for _, field := range header.Fields {
		sizes = append(sizes, field.Size)
	}
	if header.SparseNames != nil {
		sizes = append(sizes, 4*header.EntryCount, 4*header.EntryCount, 8*header.EntryCount)
	}
	offset := int64(binary.Size(prefix)) + int64(prefix.HeaderSize)
	for _, size := range sizes {
		if size < 0 || size > file.Size()-offset {
			return header, nil, io.ErrUnexpectedEOF
		}
		buffers = append(buffers, io.NewSectionReader(file, offset, size))
		offset += size
	}
	if offset != file.Size() || header.RowCount < 0 || header.EntryCount < 0 {
		return header, nil, errors.New("its header does not match its size")
	}
	return header, buffers, nil
}

// A Column is a column to write.
type Column struct {
	field    Field
	rowCount int
	write    func(io.Writer) error
}

func newNumberColumn[T int32 | float64](name string, cellType Type, cells []T) Column {
	const batchSize = 8192
	size := int64(len(cells) * binary.Size(T(0)))
	return Column{Field{Name: name, Type: cellType, Size: size}, len(cells), func(w io.Writer) error {
		for batch := range slices.Chunk(cells, batchSize) {
			if err := binary.Write(w, binary.LittleEndian, batch); err != nil {
				return err
			}
		}
		return nil
	}}
}

// NewFloatColumn returns a column of the type Float64.
func NewFloatColumn(name string, cells []float64) Column {
	return newNumberColumn(name, Float64, cells)
}

// NewIntegerColumn returns a column of the type Int32.
func NewIntegerColumn(name string, cells []int32) Column { return newNumberColumn(name, Int32, cells) }

// NewBooleanColumn returns a column of the type Boolean, whose cells in missingRows are missing.
func NewBooleanColumn(name string, cells []bool, missingRows []int) Column {
	integers := make([]int32, len(cells))
	for row, cell := range cells {
		if cell {
			integers[row] = 1
		}
	}
	for _, row := range missingRows {
		integers[row] = MissingInt32
	}
	return newNumberColumn(name, Boolean, integers)
}

// NewTextColumn returns a column of the type Text. It omits zero bytes from the cells.
func NewTextColumn(name string, cells []string) Column {
	var content []byte
	for _, cell := range cells {
		content = append(content, strings.ReplaceAll(cell, "\x00", "")...)
		content = append(content, 0)
	}
	return Column{Field{Name: name, Type: Text, Size: int64(len(content))}, len(cells), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

// Write writes a file of rowCount rows.
func Write(to io.Writer, rowCount int, columns []Column) error {
	header := Header{RowCount: rowCount, Fields: []Field{}}
	for _, column := range columns {
		if column.rowCount != rowCount {
			return fmt.Errorf("column %q has %d rows, expected %d", column.field.Name, column.rowCount, rowCount)
		}
		header.Fields = append(header.Fields, column.field)
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(to)
	prefix := binary.LittleEndian.AppendUint32([]byte(Magic), uint32(len(encoded)))
	if _, err := w.Write(append(prefix, encoded...)); err != nil {
		return err
	}
	for _, column := range columns {
		if err := column.write(w); err != nil {
			return err
		}
	}
	return w.Flush()
}
