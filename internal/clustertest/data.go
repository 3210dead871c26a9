package clustertest

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/embedding"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

const (
	maxAxes         = 16 // Principal axes that the projections use.
	maxGraphColumns = 64 // Above it, the neighbour graph is built on principal axes.
)

// testData holds the variables of a space in the form that the statistics need.
type testData struct {
	seed         uint64
	permutations int
	rowCount     int
	columnCount  int
	categories   [][]int32    // Level indexes of each categorical variable.
	columns      [][]float64  // Numeric columns, dequantized and with long tails compressed.
	scores       *mat.Dense   // Their leading principal components; nil if no numeric column varies.
	deviations   []float64    // Standard deviations of the components.
	graphSpace   *space.Space // Numeric columns, dequantized only.
}

// prepareData separates the categorical variables of s from the numeric ones, and removes the rounding of the latter.
func prepareData(ctx context.Context, s *space.Space, seed uint64) (*testData, error) {
	rng := prng.New(seed, "dequantize")
	data := &testData{seed: seed, rowCount: s.N()}
	numeric, err := data.extractVariables(ctx, s, rng)
	if err != nil {
		return nil, err
	}
	isUnchanged := s.HasCoordinates() && len(data.categories) == 0
	var dequantized [][]float64
	for _, values := range numeric {
		if floats.Min(values) == floats.Max(values) {
			continue
		}
		column := newRoundedColumn(values, rng)
		isUnchanged = isUnchanged && !column.isRounded
		dequantized = append(dequantized, column.dequantize(rng))
		data.columns = append(data.columns, column.compressTail(rng))
	}
	data.columnCount = len(data.columns) + len(data.categories)
	if len(data.columns) == 0 {
		return data, nil
	}
	if err := data.computeComponents(ctx); err != nil {
		return nil, err
	}
	switch {
	case len(dequantized) > maxGraphColumns:
		data.graphSpace, err = space.New(data.scores, space.Options{})
	case isUnchanged:
		data.graphSpace = s // Its neighbours and spanning tree are usually cached.
	default:
		data.graphSpace, err = space.New(joinColumns(dequantized), space.Options{})
	}
	return data, err
}

// computeComponents stores the leading principal components of the columns, except those with negligible variance.
func (d *testData) computeComponents(ctx context.Context) error {
	pca, scores, err := embedding.FitPCA(ctx, joinColumns(d.columns),
		embedding.PCAOptions{Count: maxAxes, Seed: d.seed})
	if err != nil {
		return err
	}
	for _, variance := range pca.Variances {
		if variance > 1e-12*pca.Variances[0] {
			d.deviations = append(d.deviations, math.Sqrt(variance))
		}
	}
	d.scores = mat.DenseCopyOf(scores.Slice(0, d.rowCount, 0, len(d.deviations)))
	return nil
}

// extractVariables stores the categorical variables of s and returns copies of its numeric columns, whose Euclidean
// distances approximate the distances of s.
func (d *testData) extractVariables(ctx context.Context, s *space.Space, rng *rand.Rand) ([][]float64, error) {
	x := mat.NewDense(s.N(), s.P(), s.Rows())
	switch metric := s.Metric(); {
	case s.HasCoordinates(), metric == table.Manhattan, metric == table.Jaccard:
		return d.extractBlocks(x, s.Blocks()), nil
	case metric == table.Gower:
		return d.extractGowerVariables(x, rng), nil
	case metric == table.Cosine, metric == table.Correlation:
		numeric := d.extractBlocks(x, s.Blocks())
		if len(d.categories) > 0 {
			return numeric, nil
		}
		x = normalizeRows(x, metric == table.Correlation)
	default:
		var err error
		x, err = embedding.ScaleClassically(ctx, s, maxAxes, d.seed)
		if errors.Is(err, embedding.ErrNoVariance) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		spreadDuplicates(x, rng)
	}
	return d.extractBlocks(x, nil), nil
}

// extractBlocks stores each block of x as a categorical variable and returns the other columns.
func (d *testData) extractBlocks(x *mat.Dense, blocks []space.Block) (numeric [][]float64) {
	_, columnCount := x.Dims()
	isCategorical := make([]bool, columnCount)
	for _, block := range blocks {
		for j := block.Start; j < block.End; j++ {
			isCategorical[j] = true
		}
		getCells := func(i int) []float64 { return x.RawRowView(i)[block.Start:block.End] }
		keys, _ := indexing.GroupEqualRows(d.rowCount, getCells, d.rowCount)
		d.categories = append(d.categories, encodeLevels(keys))
	}
	for j := range columnCount {
		if !isCategorical[j] {
			numeric = append(numeric, mat.Col(nil, j, x))
		}
	}
	return numeric
}

// extractGowerVariables stores the columns of x that hold level indexes and returns the others, which have a range of
// at most 1. A missing cell gets the value of a random other row.
func (d *testData) extractGowerVariables(x *mat.Dense, rng *rand.Rand) (numeric [][]float64) {
	_, columnCount := x.Dims()
	for j := range columnCount {
		column := mat.Col(nil, j, x)
		observed := slices.DeleteFunc(slices.Clone(column), math.IsNaN)
		if len(observed) == 0 {
			continue
		}
		for i, value := range column {
			if math.IsNaN(value) {
				column[i] = observed[rng.IntN(len(observed))]
			}
		}
		if floats.Max(observed)-floats.Min(observed) > 1.5 {
			d.categories = append(d.categories, encodeLevels(column))
		} else {
			numeric = append(numeric, column)
		}
	}
	return numeric
}

// normalizeRows returns the rows of x at unit length, after subtracting each row's mean if center is set.
func normalizeRows(x *mat.Dense, center bool) *mat.Dense {
	normalized := mat.DenseCopyOf(x)
	raw := normalized.RawMatrix()
	for row := range slices.Chunk(raw.Data, raw.Cols) {
		if center {
			floats.AddConst(-stats.Mean(row), row)
		}
		if length := floats.Norm(row, 2); length > 0 {
			floats.Scale(1/length, row)
		}
	}
	return normalized
}

// joinColumns returns the row-major matrix of the columns, scaled so that the largest absolute value is 1.
func joinColumns(columns [][]float64) *mat.Dense {
	x := mat.NewDense(len(columns[0]), len(columns), nil)
	for j, column := range columns {
		x.SetCol(j, column)
	}
	cells := x.RawMatrix().Data
	floats.Scale(1/floats.Norm(cells, math.Inf(1)), cells)
	return x
}
