package read

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// A field is a node in the schema of a Parquet or Arrow file.
type field struct {
	name     string // With the names of its ancestors, joined by dots.
	kind     fieldKind
	children []*field // Of a struct; or a map's keys and values, as lists.

	// A scalar or list field has cells.
	scan          func(ctx context.Context, yield func(batch) error) error
	valueCount    int64 // At least the number of cells.
	cellType      table.CellType
	isCategorical bool
	isIndex       bool
	precision     int // Of a floating-point type that is narrower than float64.

	unsupportedReason string
}

type fieldKind uint8

const (
	unsupportedField fieldKind = iota
	scalarField
	listField
	mapField
	structField
)

// A batch holds consecutive cells of a field. It is valid until yield returns, unless it is retainable.
type batch struct {
	vector
	lengths      []int // Of a list field: the number of cells in each row.
	continuesRow bool  // The first length extends the last row of the previous batch.
	isRetainable bool
}

// An unsupportedError says why a field has no meaning as columns. The field is skipped with a note.
type unsupportedError struct{ reason string }

func (e unsupportedError) Error() string { return e.reason }

// A fieldReader converts fields into columns.
type fieldReader struct {
	format   string
	rowCount int
	options  Options
}

// fieldContent holds either dense columns or a sparse matrix.
type fieldContent struct {
	columns []*table.Column
	matrix  *table.SparseMatrix
	notes   []string
}

// readFields returns the table of the top-level fields. pandasMetadata may be empty.
func (r fieldReader) readFields(ctx context.Context, fields []*field, pandasMetadata string) (*table.Table, error) {
	markIndexFields(fields, pandasMetadata)
	contents, err := r.readContents(ctx, flattenStructs(fields))
	if err != nil {
		return nil, err
	}
	return r.joinContents(contents)
}

func (r fieldReader) readContents(ctx context.Context, fields []*field) ([]fieldContent, error) {
	if r.rowCount <= 0 {
		return nil, errHeaderOnly
	}
	if err := checkSize(int64(r.rowCount), int64(len(fields))); err != nil {
		return nil, err
	}
	return parallel.Map(ctx, len(fields), func(ctx context.Context, j int) (content fieldContent, err error) {
		defer recoverAsDamage(r.format, &err)
		content, err = r.readField(ctx, fields[j])
		if unsupported, ok := errors.AsType[unsupportedError](err); ok {
			note := fmt.Sprintf("Column %s was not read: %s.", text.Quote(fields[j].name), unsupported.reason)
			return fieldContent{notes: []string{note}}, nil
		}
		return content, err
	})
}

func (r fieldReader) joinContents(contents []fieldContent) (*table.Table, error) {
	d := &draft{options: r.options}
	var matrix *table.SparseMatrix
	for _, content := range contents {
		d.columns = append(d.columns, content.columns...)
		d.notes = append(d.notes, content.notes...)
		if content.matrix != nil && matrix == nil && !r.options.Transpose {
			matrix = content.matrix
		} else if content.matrix != nil {
			dense, err := densifyTable(content.matrix, nil, r.options)
			if err != nil {
				return nil, err
			}
			d.columns = append(d.columns, dense.Columns...)
		}
	}
	if matrix != nil {
		t, err := newSparseTable(matrix, d.columns, r.options)
		if err == nil {
			t.Notes = append(d.notes, t.Notes...)
		}
		return t, err
	}
	if len(d.columns) == 0 {
		reasons := strings.Join(d.notes[:min(len(d.notes), 3)], " ")
		return nil, errors.New(strings.TrimSpace("no column can be read. " + reasons))
	}
	if err := checkSize(int64(r.rowCount), int64(len(d.columns))); err != nil {
		return nil, err
	}
	if r.options.Transpose {
		if err := d.transpose(); err != nil {
			return nil, err
		}
	}
	d.removeSummaryRows()
	return d.buildTable()
}

// markIndexFields marks the fields that pandas wrote for a data frame's index.
func markIndexFields(fields []*field, pandasMetadata string) {
	var metadata struct {
		IndexColumns []any `json:"index_columns"` // A name, or an object for a range that is not stored.
	}
	if json.Unmarshal([]byte(pandasMetadata), &metadata) != nil {
		return
	}
	for _, f := range fields {
		f.isIndex = slices.Contains(metadata.IndexColumns, any(f.name))
	}
}

// flattenStructs replaces each struct by its descendants, unless it is a sparse vector.
func flattenStructs(fields []*field) (flat []*field) {
	for _, f := range fields {
		if f.kind == structField && !f.isSparseVector() {
			flat = append(flat, flattenStructs(f.children)...)
		} else {
			flat = append(flat, f)
		}
	}
	return flat
}

func (r fieldReader) readField(ctx context.Context, f *field) (content fieldContent, err error) {
	switch f.kind {
	case scalarField:
		content.columns = make([]*table.Column, 1)
		content.columns[0], err = r.readScalars(ctx, f)
	case listField:
		content, err = r.readLists(ctx, f)
	case mapField:
		content.columns, err = r.readMaps(ctx, f)
		f = f.children[1]
	case structField:
		content.matrix, err = r.readSparseVectors(ctx, f)
	default:
		err = unsupportedError{f.unsupportedReason}
	}
	if err != nil {
		return content, err
	}
	for _, c := range content.columns {
		c.Name, c.Type, c.Categorical, c.IsIndex = normalizeText(c.Name), f.cellType, f.isCategorical, f.isIndex
		if c.Type != table.UndeclaredCells && c.Text == nil {
			c.Type = table.UndeclaredCells // Every cell is missing.
		}
		r.options.applyMissing(c, f.precision)
	}
	return content, nil
}

func (r fieldReader) newRowCountError(f *field) error {
	return newDamageError(r.format, fmt.Sprintf("column %s does not have %d rows", text.Quote(f.name), r.rowCount))
}

func (r fieldReader) readScalars(ctx context.Context, f *field) (*table.Column, error) {
	c, row := &table.Column{Name: f.name}, 0
	err := f.scan(ctx, func(b batch) error {
		switch count := len(b.numbers); {
		case row+count > r.rowCount:
			return r.newRowCountError(f)
		case count == r.rowCount && b.isRetainable:
			c.Numbers = b.numbers
		case c.Numbers == nil:
			numbers, err := r.options.budget.allocateColumns(r.rowCount, 1)
			if err != nil {
				return err
			}
			c.Numbers = numbers[0]
			fallthrough
		default:
			copy(c.Numbers[row:], b.numbers)
		}
		for i, cell := range b.texts {
			if err := r.setText(c, row+i, cell); err != nil {
				return err
			}
		}
		row += len(b.numbers)
		return nil
	})
	if err == nil && row != r.rowCount {
		err = r.newRowCountError(f)
	}
	return c, err
}

func (r fieldReader) setText(c *table.Column, row int, cell string) (err error) {
	if cell == "" {
		return nil
	}
	if c.Text == nil {
		if c.Text, err = r.options.budget.allocateTexts(r.rowCount); err != nil {
			return err
		}
	}
	c.Text[row] = cell
	return r.options.budget.countText(len(cell))
}
