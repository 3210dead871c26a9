package sheet

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/pipeline"
	"github.com/clustwise/clustwise/internal/schema"
	"github.com/clustwise/clustwise/table"
)

// HasProbabilities reports whether a clustering of the result is a mixture.
func HasProbabilities(r *clustwise.Result) bool { return len(schema.ListMixtures(r)) > 0 }

// Probabilities writes each row's id and its posterior probability of every mixture's clusters,
// to six decimals, in columns such as gaussian_1. Rows that were not fitted have empty cells. Only a
// result that was read from JSON needs data, its table.
func Probabilities(ctx context.Context, to io.Writer, r *clustwise.Result, data *table.Table) error {
	const batchRowCount = 8192
	w, leading, rowStatuses, clusterings := NewWriter(to), newIDColumn(r), listStatuses(r), schema.ListMixtures(r)
	w.Text(leading.names...)
	for _, c := range clusterings {
		for k := range c.K {
			w.Text(fmt.Sprint(c.Name, "_", k+1))
		}
	}
	w.EndRow()
	posteriors := make([]pipeline.PosteriorFunc, len(clusterings))
	for i := range clusterings {
		var err error
		if posteriors[i], err = pipeline.NewPosteriorFunc(ctx, r, &clusterings[i], data); err != nil {
			return err
		}
	}
	pending, writtenCount := make([][]float64, len(clusterings)), 0
	fittedRows := r.Data.Rows - len(r.Rows.Sparse) - len(r.Rows.Dropped)
	for row := 0; row < r.Data.Rows && w.err == nil; row++ {
		leading.write(w, row)
		for i := range clusterings {
			c := &clusterings[i]
			if rowStatuses[row] != fitted {
				w.Text(make([]string, c.K)...)
				continue
			}
			if len(pending[i]) == 0 {
				var err error
				pending[i], err = posteriors[i](ctx, writtenCount, min(writtenCount+batchRowCount, fittedRows))
				if err != nil {
					return err
				}
			}
			for _, p := range pending[i][:c.K] {
				w.Number(math.Round(p*1e6) / 1e6)
			}
			pending[i] = pending[i][c.K:]
		}
		w.EndRow()
		if rowStatuses[row] == fitted {
			writtenCount++
		}
	}
	return w.Flush()
}
