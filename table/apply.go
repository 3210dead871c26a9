package table

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/clustwise/clustwise/internal/platform/parallel"
)

// A RejectedRow is a new row that cannot be prepared.
type RejectedRow struct {
	Row    int    `json:"row"` // From 0.
	Reason string `json:"reason"`
}

// UnseenCategories counts the new rows whose category in a column is not in the original table.
type UnseenCategories struct {
	Column   string   `json:"column"`
	RowCount int      `json:"rows"`
	Examples []string `json:"examples"` // The first few.
	Rows     []int    `json:"-"`        // From 0.
}

// Apply prepares new rows as the original table was prepared. It finds the variables by name and ignores other
// columns. X is nil if no row is complete enough for it. For given distances, t has each new row's distance to every
// original row. An invalid cell is an error.
func (p *Preparation) Apply(t *Table) (*Prepared, error) { return p.applyTo(t, nil) }

// ApplyTolerant is [Preparation.Apply], except that a row with an invalid cell is listed in Rejected and Dropped.
func (p *Preparation) ApplyTolerant(t *Table) (*Prepared, error) {
	return p.applyTo(t, map[int]string{})
}

// TextColumns lists the columns of new rows whose cells a reader must keep as written.
func (p *Preparation) TextColumns() (names []string) {
	if p.IDColumn != "" {
		names = append(names, p.IDColumn)
	}
	for _, m := range p.MultiSelects {
		names = append(names, m.Column)
	}
	for _, v := range p.Variables {
		if v.Kind == Categorical {
			names = append(names, v.Name)
		}
	}
	return names
}

func (p *Preparation) applyTo(t *Table, rejections map[int]string) (*Prepared, error) {
	if t.Rows() == 0 {
		return nil, errNoRows
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	t, err := p.convertSparse(t)
	if err != nil {
		return nil, err
	}
	q := &Prepared{Preparation: *p, Table: t, rejections: rejections}
	q.Rows, q.Imputed, q.Ignored, q.Notes, q.IDColumn, q.TruthColumn = t.Rows(), 0, nil, slices.Clone(t.Notes), "", ""
	if err := q.splitNewMultiSelects(); err != nil {
		return nil, err
	}
	columns := make([]*Column, len(p.Columns))
	for j, name := range p.Columns {
		if columns[j], err = q.getNewColumn(name); err != nil {
			return nil, err
		}
	}
	if c := p.findIDColumn(q.Table, columns); c != nil {
		q.setID(c)
	}
	load := q.loadNewVariables
	if p.Metric == Precomputed {
		load = q.loadNewDistances
	}
	if err := load(columns); err != nil {
		return nil, err
	}
	for _, row := range slices.Sorted(maps.Keys(rejections)) {
		q.Rejected = append(q.Rejected, RejectedRow{row, rejections[row]})
	}
	return q, nil
}

func (p *Prepared) getNewColumn(name string) (*Column, error) {
	c, err := p.Table.Column(name)
	if err != nil {
		return nil, fmt.Errorf("the new rows lack a column that the clustering used: %w", err)
	}
	return c, nil
}

// reject returns err or, under [Preparation.ApplyTolerant], records the row's first error and returns nil.
func (p *Prepared) reject(row int, err error) error {
	if p.rejections == nil {
		return err
	}
	if p.rejections[row] == "" {
		p.rejections[row] = err.Error()
	}
	return nil
}

func (p *Prepared) loadNewVariables(columns []*Column) error {
	p.values = make([][]float64, len(columns))
	for j, c := range columns {
		v := p.Variables[j]
		if v.Role == RoleDate {
			// Over half of the dates in a file with the other order prove it; a few such cells are errors.
			const minProvingShare = 0.2
			if order, share, _ := inferDateOrder(c); share >= minProvingShare {
				v.DateOrder = order
			}
		}
		values, unseenRows, err := v.readValues(c, p.reject)
		if err != nil {
			return err
		}
		p.values[j] = values
		p.recordUnseen(c, unseenRows)
	}
	transformed, err := p.transformVariables()
	if err != nil {
		return err
	}
	transformed = p.fillSkippedCells(transformed)
	ctx := parallel.WithThreads(context.Background(), 1) // reject is not safe for concurrent use.
	// Encoding can reject more rows, and is then repeated without them.
	for rejectedCount := -1; rejectedCount < len(p.rejections); {
		rejectedCount = len(p.rejections)
		p.classifyRows()
		if err := p.encode(ctx, transformed, p.Imputation != nil); err != nil {
			return err
		}
	}
	p.noteRows()
	return p.project(ctx)
}

func (p *Prepared) recordUnseen(c *Column, rows []int) {
	const maxExamples = 5
	if len(rows) == 0 {
		return
	}
	unseen := UnseenCategories{Column: c.Name, RowCount: len(rows), Rows: rows}
	for _, row := range rows {
		if cell := c.Cell(row); len(unseen.Examples) < maxExamples && !slices.Contains(unseen.Examples, cell) {
			unseen.Examples = append(unseen.Examples, cell)
		}
	}
	p.Unseen = append(p.Unseen, unseen)
}

// findIDColumn returns the column of t that named the original rows or, failing that, the first unused one that
// identifies the rows. If the options excluded any column, it does not search: they may cover the one it would find.
func (p *Preparation) findIDColumn(t *Table, used []*Column) *Column {
	hasExclusions, isIDExcluded := p.HasExclusions, false
	for _, ignored := range p.Ignored {
		// Format 1 has these reasons in place of IsExcluded, and can name an excluded column as the id.
		if ignored.IsExcluded ||
			slices.Contains([]string{"it is in --ignore", "it is not in --columns", reasonZeroWeight}, ignored.Reason) {
			hasExclusions, isIDExcluded = true, isIDExcluded || ignored.Column == p.IDColumn
		}
	}
	if columns := t.findByName(p.IDColumn); len(columns) == 1 && !isIDExcluded {
		return columns[0]
	}
	if hasExclusions {
		return nil
	}
	isUsed := make(map[*Column]bool, len(used))
	for _, c := range used {
		isUsed[c] = true
	}
	for _, c := range t.Columns {
		if !isUsed[c] && t.detectRowID(c) != "" {
			return c
		}
	}
	return nil
}

// check rejects a stored preparation that has been edited or truncated.
func (p *Preparation) check() error {
	errIncomplete := errors.New("the stored preparation is incomplete")
	if len(p.Columns) == 0 || p.Metric != Precomputed && len(p.Variables) != len(p.Columns) {
		return errIncomplete
	}
	for j := range p.Variables {
		if v := &p.Variables[j]; p.Metric == Precomputed || v.Name != p.Columns[j] || !v.isConsistent(p.Columns) {
			return errIncomplete
		}
	}
	if slices.ContainsFunc(p.MultiSelects, func(m MultiSelect) bool { return len(m.Names) > len(m.Options) }) {
		return errIncomplete
	}
	width := p.countCoordinates()
	if c := p.Components; c != nil {
		hasWrongLength := func(axis []float64) bool { return len(axis) != width }
		if len(c.Means) != width || len(c.Variances) == 0 || len(c.Loadings) != len(c.Variances) ||
			slices.ContainsFunc(c.Loadings, hasWrongLength) {
			return errIncomplete
		}
	}
	if p.Imputation != nil {
		return p.Imputation.Check(width)
	}
	return nil
}

func (v *Variable) isConsistent(names []string) bool {
	valueCount := len(v.Levels)
	if v.Skip != nil && v.Kind == Categorical {
		valueCount += 2
	}
	switch {
	case v.Skip != nil && !v.Skip.isConsistent(v, names):
		return false
	case v.Role == RoleCheckbox && len(v.Levels) != 2:
		return false
	case v.Sphere != nil:
		return v.Indicators == nil && slices.Contains(names, v.Sphere.Partner) &&
			(v.Role == RoleLatitude || v.Role == RoleLongitude)
	case v.Indicators != nil:
		return (v.Kind == Categorical || v.Kind == YesNo && len(v.Levels) == 2) && len(v.Levels) > 0 &&
			len(v.Indicators) == valueCount && slices.Min(v.Indicators) >= 0 && len(v.Shares) == v.countIndicators()
	}
	return true
}
