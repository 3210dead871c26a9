package sheet

import (
	"cmp"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/schema"
	"github.com/clustwise/clustwise/table"
)

// A status says why a row was not fitted.
type status uint8

// The statuses of a row.
const (
	fitted   status = iota
	assigned        // It is over half missing, and was assigned after the fit.
	dropped         // It has no label.
)

func (s status) String() string { return [...]string{"", "assigned", "dropped"}[s] }

// listStatuses returns each row's status.
func listStatuses(r *clustwise.Result) []status {
	all := make([]status, r.Data.Rows)
	for _, row := range r.Rows.Sparse {
		all[row] = assigned
	}
	for _, row := range r.Rows.Dropped {
		all[row] = dropped
	}
	return all
}

// A leadingColumns is the cells that come before the results in each row.
type leadingColumns struct {
	names []string
	write func(w *Writer, row int)
}

// newIDColumn returns a column of the rows' ids, or else their numbers.
func newIDColumn(r *clustwise.Result) leadingColumns {
	return leadingColumns{[]string{cmp.Or(r.Data.IDColumn, table.RowColumn)}, func(w *Writer, row int) {
		if r.Rows.IDs == nil {
			w.Int(row + 1)
		} else {
			w.Text(r.Rows.IDs[row])
		}
	}}
}

// Labels writes each row's id and its label in every clustering: the user's own name of the cluster or else 1 to K,
// -1 for noise, and empty if it was dropped. A last column marks the rows that were not fitted, if there are any.
func Labels(to io.Writer, r *clustwise.Result) error { return writeLabels(to, r, newIDColumn(r)) }

// Labelled is [Labels] with all the columns of the result's table in place of the id.
func Labelled(to io.Writer, r *clustwise.Result, data *table.Table) error {
	if data.Rows() != r.Data.Rows { // A triangle with no diagonal lacks a row.
		return Labels(to, r)
	}
	if slices.ContainsFunc(data.Columns, func(c *table.Column) bool {
		return hasNonASCII(c.Name) || slices.ContainsFunc(c.Text, hasNonASCII)
	}) {
		if _, err := io.WriteString(to, "\ufeff"); err != nil { // Without this mark, Excel does not read UTF-8.
			return err
		}
	}
	return writeLabels(to, r, leadingColumns{data.Names(), func(w *Writer, row int) {
		for _, c := range data.Columns {
			if v := c.Numbers[row]; c.Text == nil && !math.IsInf(v, 0) {
				w.Number(v)
			} else {
				w.Text(c.Cell(row))
			}
		}
	}})
}

func hasNonASCII(s string) bool { return utf8.RuneCountInString(s) < len(s) }

func writeLabels(to io.Writer, r *clustwise.Result, leading leadingColumns) error {
	w, rowStatuses, hasStatusColumn := NewWriter(to), listStatuses(r), len(r.Rows.Sparse)+len(r.Rows.Dropped) > 0
	names, clusterings := leading.names, schema.ListLabelledClusterings(r)
	for _, c := range clusterings {
		names = appendDistinct(names, c.Name)
	}
	if hasStatusColumn {
		names = appendDistinct(names, table.StatusColumn)
	}
	w.Text(names...)
	w.EndRow()
	for row := 0; row < r.Data.Rows && w.err == nil; row++ {
		leading.write(w, row)
		for i := range clusterings {
			switch c := &clusterings[i]; {
			case rowStatuses[row] == dropped:
				w.Text("")
			case c.ClusterNames != nil:
				w.Text(c.FormatLabel(c.Labels[row]))
			default:
				w.Int(c.Labels.Label(row))
			}
		}
		if hasStatusColumn {
			w.Text(rowStatuses[row].String())
		}
		w.EndRow()
	}
	return w.Flush()
}

func appendDistinct(names []string, name string) []string {
	for slices.Contains(names, name) {
		name += "_new"
	}
	return append(names, name)
}
