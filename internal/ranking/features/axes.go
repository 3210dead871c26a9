package features

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/embedding"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/memory"
	"github.com/clustwise/clustwise/space"
)

const (
	maxAxisCount   = 12
	maxLevelCount  = 8   // A column with no more distinct values is discrete.
	likelihoodRows = 512 // The rows on which the mixture likelihood is evaluated.
)

// principalAxes holds the coordinates of a space and its leading principal components.
type principalAxes struct {
	columnCount   int
	columns       rowTable // For each row, its standardised coordinates and then their squares.
	isDiscrete    []bool
	discreteShare float64
	skewness      float64 // The mean over the columns of log(1 + |skewness|).

	axisCount          int
	scores             []float64 // The components, scaled to variance 1, in rows of [simd.Lanes] values.
	products           rowTable  // For each row, its scores and then their products in a lower triangle.
	variances          []float64 // Of the components before scaling.
	totalVariance      float64
	effectiveDimension float64

	sampleRows    []int
	samplePanels  simd.Panels
	sampleSquares float64 // The sum of their squared scores.
}

func findPrincipalAxes(
	ctx context.Context,
	s *space.Space,
	reducesSkew bool,
	seed uint64,
) (a *principalAxes, err error) {
	var x *mat.Dense
	if s.HasCoordinates() {
		x = mat.NewDense(s.N(), s.P(), slices.Clone(s.Rows()))
	} else if x, err = embedding.ScaleClassically(ctx, s, maxAxisCount, seed); err != nil {
		return nil, err
	}
	a = &principalAxes{}
	a.takeColumns(x, reducesSkew, prng.New(seed, "dither"))
	count := min(maxAxisCount, a.columnCount, max(2, s.N()/6))
	pca, scores, err := embedding.FitPCA(ctx, x, embedding.PCAOptions{Count: count, Seed: seed})
	if err != nil {
		return nil, err
	}
	a.variances = slices.DeleteFunc(
		pca.Variances,
		func(variance float64) bool { return variance < 1e-9*pca.TotalVariance },
	)
	a.axisCount, a.totalVariance = len(a.variances), pca.TotalVariance
	a.effectiveDimension = math.Pow(a.totalVariance/floats.Norm(a.variances, 2), 2)
	a.takeScores(scores)
	a.sampleRows = selectEvenly(s.N(), likelihoodRows)
	a.samplePanels = simd.NewPanels(len(a.sampleRows), a.axisCount)
	for t, i := range a.sampleRows {
		a.samplePanels.SetRow(t, a.getScores(i))
		a.sampleSquares += floats.Dot(a.getScores(i), a.getScores(i))
	}
	return a, nil
}

func (a *principalAxes) getScores(row int) []float64 { return a.scores[row*simd.Lanes:][:a.axisCount] }

// takeScores stores the principal components, scaled to variance 1, and their products.
func (a *principalAxes) takeScores(components *mat.Dense) {
	rowCount, _ := components.Dims()
	p, deviations := a.axisCount, make([]float64, a.axisCount)
	for j, variance := range a.variances {
		deviations[j] = math.Sqrt(variance)
	}
	a.scores, a.products = memory.Floats(rowCount*simd.Lanes), newRowTable(rowCount, p+p*(p+1)/2)
	for i := range rowCount {
		scores, products := floats.DivTo(a.getScores(i), components.RawRowView(i)[:p], deviations), a.products.Row(i)
		products = products[copy(products, scores):]
		for j, score := range scores {
			for l, other := range scores[:j+1] {
				products[l] = score * other
			}
			products = products[j+1:]
		}
	}
}

// takeColumns dithers x: it spreads each value over the column's rounding step, so that tied values give no cluster an
// unbounded likelihood. It stores the standardised columns, undithered if they are discrete.
func (a *principalAxes) takeColumns(x *mat.Dense, reducesSkew bool, rng *rand.Rand) {
	rowCount, columnCount := x.Dims()
	a.columnCount, a.columns = columnCount, newRowTable(rowCount, 2*columnCount)
	column, dithered, sampleRows := make([]float64, rowCount), make([]float64, rowCount), selectEvenly(rowCount, 256)
	for j := range columnCount {
		mat.Col(column, j, x)
		levelCount, step := measureRounding(column, sampleRows)
		for i, value := range column {
			dithered[i] = value + step*(rng.Float64()-0.5)
		}
		isDiscrete := levelCount <= maxLevelCount
		if reducesSkew && levelCount > 2 {
			reduceSkew(dithered)
		}
		if !isDiscrete {
			copy(column, dithered)
		}
		x.SetCol(j, dithered)
		a.isDiscrete = append(a.isDiscrete, isDiscrete)
		a.discreteShare += convertBool(isDiscrete) / float64(columnCount)
		mean, sd, skewness := stats.ComputeMoments(column)
		if sd == 0 {
			continue
		}
		a.skewness += math.Log1p(math.Abs(skewness)) / float64(columnCount)
		for i, value := range column {
			z := (value - mean) / sd
			row := a.columns.Row(i)
			row[j], row[columnCount+j] = z, z*z
		}
	}
}

// reduceSkew draws in a long tail by the mildest shifted logarithm that suffices, and keeps the standard deviation.
func reduceSkew(column []float64) {
	const minSkewness, targetSkewness = 0.5, 0.2
	_, sd, skewness := stats.ComputeMoments(column)
	if !(math.Abs(skewness) > minSkewness) {
		return
	}
	standardised := floats.ScaleTo(make([]float64, len(column)), math.Copysign(1/sd, skewness), column)
	low, logSD := floats.Min(standardised), 0.0
	for shift, skewness := 4.0, math.Inf(1); shift > 0.1 && skewness > targetSkewness; shift /= 2 {
		simd.Best.Log(column, standardised, shift-low)
		_, logSD, skewness = stats.ComputeMoments(column)
	}
	floats.Scale(sd/logSD, column)
}

// measureRounding returns the number of distinct values in the given rows, and the median step between adjacent ones.
func measureRounding(column []float64, rows []int) (levelCount int, step float64) {
	values := make([]float64, len(rows))
	for t, row := range rows {
		values[t] = column[row]
	}
	slices.Sort(values)
	values = slices.Compact(values)
	if len(values) < 2 {
		return len(values), 0
	}
	steps := floats.SubTo(make([]float64, len(values)-1), values[1:], values[:len(values)-1])
	return len(values), stats.Quantile(steps, 0.5)
}
