package table

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/numeric/classmodel"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/partition"
)

// A Preparation records what [Prepare] did, and holds all that [Preparation.Apply] needs to repeat it.
type Preparation struct {
	Rows    int          `json:"rows"`    // All rows of the table, fitted or not.
	Columns []string     `json:"columns"` // The variables' names; for given distances, the matrix's columns.
	Scale   string       `json:"scale"`
	Metric  string       `json:"metric"`
	Imputed int          `json:"imputed"` // The number of missing cells that were filled in.
	Ignored []Ignored    `json:"ignored,omitempty"`
	Roles   []ColumnRole `json:"roles,omitempty"` // The columns that are not plain quantities, in table order.
	Notes   []string     `json:"notes,omitempty"` // Sentences on what the other fields do not record.

	IDColumn       string `json:"id,omitempty"`
	TruthColumn    string `json:"truth,omitempty"`
	DropIncomplete bool   `json:"drop_incomplete,omitempty"`
	HasExclusions  bool   `json:"has_exclusions,omitempty"` // The options can exclude columns of new rows too.
	SparseRows     int    `json:"sparse_rows,omitempty"`
	DroppedRows    int    `json:"dropped_rows,omitempty"`

	MultiSelects []MultiSelect `json:"multi_selects,omitempty"`

	Variables  []Variable        `json:"variables,omitempty"`  // None for given distances.
	Imputation *classmodel.Model `json:"imputation,omitempty"` // If nil, a missing cell takes its column's mean.
	Components *Components       `json:"components,omitempty"`
	Reduction  *SparseReduction  `json:"reduction,omitempty"` // It maps a sparse matrix to the variables.
}

// Ignored names a column that is not a variable, and gives the reason.
type Ignored struct {
	Column     string `json:"column"`
	Reason     string `json:"reason"`
	IsExcluded bool   `json:"excluded,omitempty"` // The options exclude it, so its cells must reach no output.
}

// Prepared is a table made ready for clustering. Each table row is in one of Fitted, Sparse and Dropped.
type Prepared struct {
	Preparation
	Table *Table // With checkbox columns in place of MultiSelects.

	// X has a row for each of Fitted, with no gap between rows, and the columns of [Preparation.Coordinates]. Under
	// Gower distance, categories are integers, other variables lie in [0, 1], and missing cells are NaN.
	X       *mat.Dense
	Fitted  []int
	SparseX *mat.Dense // A row for each of Sparse, NaN where missing; nil if there is none.
	Sparse  []int      // Rows that are over half missing, to be assigned after the fit.
	Dropped []int      // Rows that get no label.

	// ImputedCells lists, for each row of X, the columns that Imputation estimated. It is nil if there are none.
	ImputedCells [][]int32

	IDs     []string            // Each table row's id; nil if no column names the rows.
	Truth   partition.Partition // Each table row's class, Noise if unknown; nil if none was given.
	Classes []string            // The name of each class.
	Weights []float64           // Under Gower distance, each column's weight.

	Rejected []RejectedRow      // After [Preparation.ApplyTolerant], the rows of Dropped that are invalid.
	Unseen   []UnseenCategories // After [Preparation.Apply], the categories that the original table lacks.

	values                  [][]float64    // Each variable's values in all table rows.
	unused                  []Variable     // Columns that were considered as variables and left out.
	rejections              map[int]string // The reason for each invalid row; nil if such a row is an error.
	classifiedVariableCount int            // The number of variables when the rows were last classified.
}

// Prepare chooses the variables of t, fills in missing cells and scales.
func Prepare(t *Table, o Options) (*Prepared, error) {
	return PrepareContext(context.Background(), t, o)
}

// PrepareContext is [Prepare] on the threads of ctx, and stops when ctx is cancelled.
func PrepareContext(ctx context.Context, t *Table, o Options) (*Prepared, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if t.Rows() == 0 {
		return nil, errNoRows
	}
	if t.Sparse != nil {
		return prepareSparse(ctx, t, o)
	}
	requests, err := o.resolveRequests(t)
	if err != nil {
		return nil, err
	}
	p := &Prepared{Table: t,
		Rows: t.Rows(), DropIncomplete: o.DropIncomplete, HasExclusions: o.hasExclusions(),
		Notes: slices.Clone(t.Notes)}
	hasVariableOptions := o.describesVariables() || len(o.Columns)+len(o.Weights) > 0 || o.Components > 0
	if o.isAutomatic(AutoDistanceMatrix) && !hasVariableOptions && t.isDistanceMatrix(requests) {
		o.Metric = Precomputed
		p.addNote("The table is symmetric or triangular with a zero diagonal, so it is read as distances " +
			"(Options.Metric=precomputed); Options.Metric=euclidean reads it as variables.")
	}
	p.Scale, p.Metric = o.getScale(), o.getMetric()
	if o.Scale != "" && o.Scale != p.Scale {
		p.addNote("Options.Scale=%s does not apply to Options.Metric=%s.", o.Scale, p.Metric)
	}
	if err := p.loadIDsAndTruth(requests); err != nil {
		return nil, err
	}
	if p.Metric == Precomputed {
		err = p.loadDistances(requests, len(o.Columns) > 0)
	} else {
		err = p.loadVariables(ctx, requests, o)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Prepared) loadVariables(ctx context.Context, requests map[*Column]request, o Options) error {
	if err := p.chooseVariables(ctx, requests, o); err != nil {
		return err
	}
	transformed, err := p.transformVariables()
	if err != nil {
		return err
	}
	p.fitSkips(transformed)
	transformed = p.fillSkippedCells(transformed)
	isConditional := o.isAutomatic(AutoImputation)
	if err := p.fitScalings(ctx, transformed, isConditional); err != nil {
		return err
	}
	if err := p.encode(ctx, transformed, isConditional); err != nil {
		return err
	}
	if err := p.checkSpread(); err != nil || o.Components == 0 {
		return err
	}
	p.Components, err = principalComponents(ctx, p.X, o.Components)
	if err != nil {
		return err
	}
	p.addNote("The %s became %s, with %.1f%% of the variance.", text.Count(len(p.Variables), "variable"),
		text.Count(len(p.Components.Variances), "principal component"), 100*p.Components.Share)
	return p.project(ctx)
}

func (p *Prepared) loadIDsAndTruth(requests map[*Column]request) error {
	for _, c := range p.Table.Columns {
		if requests[c].isID {
			p.setID(c)
		}
		if !requests[c].isTruth {
			continue
		}
		p.TruthColumn = c.Name
		p.Truth, p.Classes = c.groupCells(func(i int) bool { return c.Category(i) == "" })
		if len(p.Classes) == 0 {
			return fmt.Errorf("Options.Truth: column %s is empty", text.Quote(c.Name))
		}
		p.Notes = append(p.Notes, describeSimilarLevels(c.Name, p.Classes)...)
		if count := p.Truth.NoiseRows(); count > 0 {
			p.addNote("No known class for %s: clustered, but left out of the agreement.", text.Count(count, "row"))
		}
	}
	return nil
}

func (p *Prepared) setID(c *Column) { p.IDColumn, p.IDs = c.Name, c.formatCells() }

func (p *Preparation) addNote(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// Values returns variable j in the user's own units, for each of the fitted rows: its number or, if it has levels, the
// index among them. A missing cell is NaN. [Variable.FormatValue] turns a value into text.
func (p *Prepared) Values(j int) []float64 {
	return indexing.Gather(p.values[j], p.Fitted)
}

// TableValues is [Prepared.Values] for every row of the table, fitted or not. The caller must not change the slice.
func (p *Prepared) TableValues(j int) []float64 { return p.values[j] }

// An UnusedVariable is a column that can describe the clusters although it did not define them.
type UnusedVariable struct {
	Variable
	Values []float64 // As [Prepared.Values] gives them.
}

// ListUnusedVariables returns the columns that were left out as outcomes, copies, unrelated, mostly missing or
// unsupported by the metric: no identifier, code, free text or constant, and no column that the options exclude.
func (p *Prepared) ListUnusedVariables() (unused []UnusedVariable) {
	for _, v := range p.unused {
		c := p.getColumn(v.Name)
		if v.Kind == Categorical {
			v.Levels = c.listLevelsUpTo(min(maxLevelCount, max(2, p.Rows/2)))
			if v.Levels == nil {
				continue
			}
		}
		values, _, err := v.readValues(c, returnCellError)
		if err != nil {
			continue
		}
		values = indexing.Gather(values, p.Fitted)
		if low, high := findRange(values); low < high {
			unused = append(unused, UnusedVariable{v, values})
		}
	}
	return unused
}
