package study

import (
	"cmp"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/indexing"
)

// correlateIndexes sets Correlation, if at least two indexes vary.
func (s *Summary) correlateIndexes() {
	var names []string
	for _, x := range s.Indexes {
		if name := x.GetOrientedName(); computeCorrelation(s.Results, name, name) != nil {
			names = append(names, name)
		}
	}
	if len(names) < 2 {
		return
	}
	matrix := make([][]*float64, len(names))
	for i, a := range names {
		matrix[i] = make([]*float64, len(names))
		for j, b := range names[:i+1] {
			matrix[i][j] = computeCorrelation(s.Results, a, b)
			matrix[j][i] = matrix[i][j]
		}
	}
	order := stats.OrderLeaves(len(matrix), func(i, j int) float64 { return *cmp.Or(matrix[i][j], new(0.0)) })
	s.Correlation = &Correlation{Indexes: indexing.Gather(names, order)}
	for _, i := range order {
		s.Correlation.Values = append(s.Correlation.Values, indexing.Gather(matrix[i], order))
	}
}

// computeCorrelation returns Pearson's r between two indexes over the rows that have both. It returns
// nil for fewer than three such rows or a constant index.
func computeCorrelation(rows []Row, a, b string) *float64 {
	complete := selectRowsWith(rows, a, b)
	xs, ys := collectValues(complete, a), collectValues(complete, b)
	if len(xs) < 3 || !hasVariance(xs) || !hasVariance(ys) {
		return nil
	}
	return new(max(-1, min(1, computePearson(xs, ys))))
}

// computePearson returns Σ(x-x̄)(y-ȳ) / √(Σ(x-x̄)² Σ(y-ȳ)²).
func computePearson(xs, ys []float64) float64 {
	xMean, yMean := stats.Mean(xs), stats.Mean(ys)
	var xx, xy, yy float64
	for i := range xs {
		x, y := xs[i]-xMean, ys[i]-yMean
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	return xy / math.Sqrt(xx*yy)
}

// hasVariance reports whether the values differ by more than rounding error.
func hasVariance(values []float64) bool {
	return len(values) > 1 && slices.Max(values)-slices.Min(values) > 1e-12
}
