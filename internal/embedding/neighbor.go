package embedding

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/neighbors"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/indexing"
)

const (
	defaultNeighbors = 14 // UMAP's 15 include the row itself.
	// MaxColumns is the number of principal components to which wider rows are reduced before a neighbour search.
	MaxColumns = 50
)

// NeighborOptions configure [EmbedNeighbors].
type NeighborOptions struct {
	Dimensions int // Of the result; 0 means 2.
	Neighbors  int // For each row; 0 means 14.
	Epochs     int // 0 means 300, or 200 above 10,000 rows.
	Seed       uint64
}

// EmbedNeighbors returns coordinates in which the finite rows of x keep their nearest neighbours. Equal rows get equal
// coordinates. Rows of more than 2·[MaxColumns] columns are first reduced to MaxColumns principal components.
//
// The layout can split a unimodal distribution into pieces, so it is no evidence of clusters.
//
// McInnes, Healy and Melville (2018), "UMAP: uniform manifold approximation and projection for dimension reduction",
// arXiv:1802.03426.
func EmbedNeighbors(ctx context.Context, x *mat.Dense, options NeighborOptions) (*mat.Dense, error) {
	rowCount, columnCount := x.Dims()
	dimensions := cmp.Or(options.Dimensions, 2)
	coordinates := mat.NewDense(rowCount, dimensions, nil)
	distinct, representatives := removeDuplicateRows(x)
	distinctCount, _ := distinct.Dims()
	if distinctCount < 2 {
		return coordinates, nil
	}
	componentCount := dimensions
	if columnCount > 2*MaxColumns {
		componentCount = max(dimensions, MaxColumns)
	}
	_, scores, err := FitPCA(ctx, distinct, PCAOptions{Count: componentCount, Seed: options.Seed})
	if err != nil {
		return nil, err
	}
	if columnCount > 2*MaxColumns {
		distinct = scores
	}
	graph, err := neighbors.Find(ctx, distinct, cmp.Or(options.Neighbors, defaultNeighbors), options.Seed)
	if err != nil {
		return nil, err
	}
	affinity, err := buildAffinityGraph(ctx, graph)
	if err != nil {
		return nil, err
	}
	positions, err := optimizeLayout(ctx, affinity, initializePositions(scores, dimensions, options.Seed), dimensions,
		cmp.Or(options.Epochs, chooseEpochCount(distinctCount)), options.Seed)
	if err != nil {
		return nil, err
	}
	for i, representative := range representatives {
		coordinates.SetRow(i, positions[int(representative)*dimensions:][:dimensions])
	}
	return coordinates, nil
}

func chooseEpochCount(rowCount int) int {
	if rowCount > 10_000 {
		return 200
	}
	return 300
}

// removeDuplicateRows returns the distinct rows of x in order of first appearance, and each row's index among them.
func removeDuplicateRows(x *mat.Dense) (distinct *mat.Dense, representatives []int32) {
	rowCount, columnCount := x.Dims()
	representatives, firstRows := indexing.GroupEqualRows(rowCount, x.RawRowView, rowCount)
	if len(firstRows) == rowCount {
		return x, representatives
	}
	distinct = mat.NewDense(len(firstRows), columnCount, nil)
	for index, i := range firstRows {
		distinct.SetRow(index, x.RawRowView(i))
	}
	return distinct, representatives
}

// initializePositions returns the leading principal component scores, scaled by the first one's interquartile range
// and clipped so that outliers do not set the scale. A jitter fills the dimensions that scores lacks.
func initializePositions(scores *mat.Dense, dimensions int, seed uint64) []float64 {
	const initialSpread, limit, jitter = 2, 4, 0.01
	rowCount, componentCount := scores.Dims()
	first := mat.Col(nil, 0, scores)
	spread := cmp.Or(stats.Quantile(first, 0.75)-stats.Quantile(first, 0.25), floats.Norm(first, math.Inf(1)))
	positions, rng := make([]float64, rowCount*dimensions), prng.New(seed, "jitter")
	for j := range dimensions {
		median := 0.0
		if j < componentCount {
			median = stats.Quantile(mat.Col(first, j, scores), 0.5)
		}
		for i := range rowCount {
			position := jitter * (rng.Float64() - 0.5)
			if j < componentCount {
				position += max(-limit, min(limit, (scores.At(i, j)-median)/spread))
			}
			positions[i*dimensions+j] = initialSpread * position
		}
	}
	return positions
}
