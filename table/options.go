package table

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// The built-in metrics. Any other name denotes a program's own distance on numeric columns.
const (
	Euclidean   = "euclidean"
	Manhattan   = "manhattan"
	Cosine      = "cosine"
	Correlation = "correlation"
	Jaccard     = "jaccard"
	Gower       = "gower"
	Precomputed = "precomputed" // The table is a matrix of distances.
)

// The scalings of a column.
const (
	Standard = "standard" // Mean 0 and variance 1.
	None     = "none"
	Robust   = "robust" // Median 0 and interquartile range 1.
	Range    = "range"  // From 0 to 1.
)

// Metrics lists the built-in metrics.
func Metrics() []string {
	return []string{Euclidean, Manhattan, Cosine, Correlation, Jaccard, Gower, Precomputed}
}

// Scales lists the scalings.
func Scales() []string { return []string{Standard, None, Robust, Range} }

// Options specify how to prepare a table; the zero value gives the defaults. Column names may be in
// another letter case, and in lists and maps a * matches any run of characters.
type Options struct {
	Columns []string `json:"columns,omitempty"` // The variables; nil means every column that can be one.
	Ignore  []string `json:"ignore,omitempty"`
	ID      string   `json:"id,omitempty"`     // The column that names the rows; "" looks for one.
	Truth   string   `json:"truth,omitempty"`  // The column of known classes.
	Scale   string   `json:"scale,omitempty"`  // "" means Standard for Euclidean and Manhattan distance, else None.
	Metric  string   `json:"metric,omitempty"` // "" means Euclidean.

	Log   []string `json:"log,omitempty"`   // Columns to replace by log(x).
	Log1p []string `json:"log1p,omitempty"` // Columns to replace by log(1+x).
	// Components is the number of principal components to keep or, below 1, the share of the
	// variance that they must hold. 0 keeps the columns.
	Components     float64 `json:"components,omitempty"`
	DropIncomplete bool    `json:"drop_incomplete,omitempty"` // Leave out rows with a missing cell.

	Categorical []string `json:"categorical,omitempty"` // Columns whose numbers are codes.
	// Ordinal gives ordered columns their levels from lowest to highest; numbers need none.
	Ordinal map[string][]string `json:"ordinal,omitempty"`
	Weights map[string]float64  `json:"weights,omitempty"` // Column weights; the others have 1.

	// Roles overrides the role of columns with one of [RoleNames].
	Roles map[string]Role `json:"roles,omitempty"`
	// Automatic prepares the table as an analyst would: it infers roles and missing-value codes, gives categories
	// balanced coordinates, and estimates missing cells from their row. Otherwise only numbers are used.
	Automatic bool `json:"automatic,omitempty"`
	// NoAuto lists the [AutomaticChoices] that Automatic must not make.
	NoAuto []string `json:"no_auto,omitempty"`
}

// Check returns an error for options that are invalid for every table.
func (o Options) Check() error {
	metric := o.getMetric()
	switch {
	case o.Scale != "" && !slices.Contains(Scales(), o.Scale):
		return text.Unknown("scale", o.Scale, Scales())
	case metric == Jaccard && (o.Scale == Standard || o.Scale == Robust):
		return fmt.Errorf("Options.Scale=%s gives negative values, which Jaccard distance cannot take; "+
			"use none or range", o.Scale)
	case !(o.Components >= 0 && o.Components < 1<<31) || o.Components > 1 && o.Components != math.Trunc(o.Components):
		return fmt.Errorf("Options.Components is %v; it must be a whole number, or a share of the variance such as 0.9",
			o.Components)
	case o.Components > 0 && slices.Contains([]string{Correlation, Jaccard, Gower, Precomputed}, metric):
		return fmt.Errorf("Options.Components cannot be combined with Options.Metric=%s", metric)
	case metric == Precomputed && o.describesVariables():
		return errors.New("Options.Log, Options.Log1p, Options.Categorical, Options.Ordinal and Options.Roles " +
			"do not apply to a matrix of distances")
	case len(o.Weights) > 0 && metric != Gower && metric != Euclidean && metric != Manhattan:
		return errors.New("Options.Weights needs the metric euclidean, manhattan or gower")
	}
	for _, name := range slices.Sorted(maps.Keys(o.Weights)) {
		if w := o.Weights[name]; !(w >= 0 && w <= 1e100) {
			return fmt.Errorf("the weight of %s is %v; it must be from 0 to 1e100", text.Quote(name), w)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Roles)) {
		if role := string(o.Roles[name]); !slices.Contains(RoleNames(), role) {
			return text.Unknown("role", role, RoleNames())
		}
	}
	for _, choice := range o.NoAuto {
		if !slices.Contains(AutomaticChoices(), choice) {
			return text.Unknown("automatic choice", choice, AutomaticChoices())
		}
	}
	return nil
}

func (o Options) describesVariables() bool {
	return len(o.Log)+len(o.Log1p)+len(o.Categorical)+len(o.Ordinal)+len(o.Roles) > 0
}

// TextColumns lists the columns whose cells are names, so that a reader must keep them as written.
func (o Options) TextColumns() []string {
	names := slices.DeleteFunc([]string{o.ID, o.Truth}, func(name string) bool { return name == "" })
	for _, name := range slices.Sorted(maps.Keys(o.Roles)) {
		if role := o.Roles[name]; role == RoleCategory || role == RoleMultiSelect || role.isUnused() {
			names = append(names, name)
		}
	}
	return append(names, o.Categorical...)
}

func (o Options) getMetric() string { return cmp.Or(o.Metric, Euclidean) }

func (o Options) getScale() string {
	switch o.getMetric() {
	case Gower:
		return Range
	case Precomputed:
		return None
	case Euclidean, Manhattan:
		return cmp.Or(o.Scale, Standard)
	}
	return cmp.Or(o.Scale, None)
}

// A request holds the options that apply to one column.
type request struct {
	isID, isTruth, isSelected, isIgnored     bool
	isLog, isLog1p, isCategorical, isOrdinal bool
	levels                                   []string
	role                                     Role
	weight                                   float64
	hasWeight                                bool
}

// isRequired reports whether the options declare the column to be a variable.
func (r request) isRequired() bool {
	return r.isSelected || r.isOrdinal || r.isCategorical || r.role != ""
}

// isNamed reports whether an option asks for the column to be used in some way.
func (r request) isNamed() bool { return r.isRequired() || r.hasWeight || r.isLog || r.isLog1p }

// resolveRequests finds the columns that the options name.
func (o Options) resolveRequests(t *Table) (map[*Column]request, error) {
	requests := map[*Column]request{}
	var errs []error
	update := func(field string, set func(r *request), names ...string) {
		for _, name := range names {
			columns, err := t.findMatching(name)
			if err == nil && len(columns) > 1 && (field == "ID" || field == "Truth") {
				err = fmt.Errorf("%s matches several columns", text.Quote(name))
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("Options.%s: %w", field, err))
				continue
			}
			for _, c := range columns {
				r := requests[c]
				set(&r)
				requests[c] = r
			}
		}
	}
	if o.ID != "" {
		update("ID", func(r *request) { r.isID = true }, o.ID)
	}
	if o.Truth != "" {
		update("Truth", func(r *request) { r.isTruth = true }, o.Truth)
	}
	update("Columns", func(r *request) { r.isSelected = true }, o.Columns...)
	update("Ignore", func(r *request) { r.isIgnored = true }, o.Ignore...)
	update("Log", func(r *request) { r.isLog = true }, o.Log...)
	update("Log1p", func(r *request) { r.isLog1p = true }, o.Log1p...)
	update("Categorical", func(r *request) { r.isCategorical = true }, o.Categorical...)
	for _, name := range slices.Sorted(maps.Keys(o.Ordinal)) {
		update("Ordinal", func(r *request) { r.isOrdinal, r.levels = true, o.Ordinal[name] }, name)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Weights)) {
		update("Weights", func(r *request) { r.hasWeight, r.weight = true, o.Weights[name] }, name)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Roles)) {
		update("Roles", func(r *request) { r.role = o.Roles[name] }, name)
	}
	return requests, cmp.Or(errs...)
}

func (o Options) hasExclusions() bool {
	return len(o.Columns)+len(o.Ignore) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(o.Roles)), Role.isUnused)
}
