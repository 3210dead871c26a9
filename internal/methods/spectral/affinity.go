package spectral

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/methods/graph"
	"github.com/clustwise/clustwise/internal/numeric/eigen"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/space"
)

// An affinity is the parameter that defines a graph, with its value. Its zero value asks for a search.
type affinity struct {
	name  string
	value float64
}

func newWidthAffinity(value float64) affinity { return affinity{sigmaParam.Name, value} }

func parseAffinity(params method.Params) (given affinity, err error) {
	for _, param := range []method.Param{sigmaParam, gammaParam, neighboursParam} {
		if params.Text(param) == "" {
			continue
		}
		if given.name != "" {
			return given, fmt.Errorf("spectral: %s and %s each define the affinity; give only one", given.name,
				param.Name)
		}
		given = affinity{param.Name, params.Float(param)}
	}
	return given, nil
}

func (a affinity) params() map[string]any {
	switch a.name {
	case "":
		return nil
	case neighboursParam.Name:
		return map[string]any{a.name: int(a.value)}
	}
	return map[string]any{a.name: a.value}
}

// rate returns the γ of exp(-γd²). It is finite and positive, so that no distance gives NaN.
func (a affinity) rate() float64 {
	if a.name == gammaParam.Name {
		return a.value
	}
	return max(math.SmallestNonzeroFloat64, min(1/(2*a.value*a.value), math.MaxFloat64))
}

// connectivityTolerance is the relative residual of the eigenvectors of a connectivity graph; see [solveByFiltering].
const connectivityTolerance = 1e-4

type embeddingKey struct {
	affinity
	maxK int
}

// computeEmbedding returns the embedding of all rows, which every K up to maxK shares.
func (a affinity) computeEmbedding(ctx context.Context, s *space.Space, maxK int) (*embedding, error) {
	return space.Shared(ctx, s, embeddingKey{a, maxK}, func(ctx context.Context) (*embedding, error) {
		var g eigen.Graph
		var err error
		var m embedder
		if a.name == neighboursParam.Name {
			m.relativeTolerance = connectivityTolerance
			g, err = buildConnectivityGraph(ctx, s, int(a.value))
		} else {
			defer acquireDenseGraphSlot(ctx, s)()
			g, err = buildGaussianGraph(ctx, s, a.rate())
		}
		if err != nil {
			return nil, err
		}
		e, err := m.embed(ctx, g, maxK)
		if err == nil {
			e.averageGroups(groupEqualRows(ctx, s))
		}
		return e, err
	})
}

type semaphoreKey struct{}

// acquireDenseGraphSlot waits until a dense graph of all rows may be built, and returns the function that
// releases the slot. It bounds the memory of concurrent graphs.
func acquireDenseGraphSlot(ctx context.Context, s *space.Space) (release func()) {
	const maxConcurrentBytes = 256 << 20
	semaphore, _ := space.Shared(ctx, s, semaphoreKey{}, func(context.Context) (chan struct{}, error) {
		return make(chan struct{}, max(1, maxConcurrentBytes/(8*s.N()*s.N()))), nil
	})
	select {
	case semaphore <- struct{}{}:
	default:
		parallel.Wait(ctx, func() { semaphore <- struct{}{} })
	}
	return func() { <-semaphore }
}

// buildGaussianGraph returns the graph with the affinities exp(-rate·d²).
func buildGaussianGraph(ctx context.Context, s *space.Space, rate float64) (*eigen.Dense, error) {
	if err := storeIfWide(ctx, s); err != nil {
		return nil, err
	}
	g := eigen.NewDense(s.N())
	return g, g.Fill(ctx, func(panel int, cells []float64) {
		fillSquaredDistances(s, panel, cells)
		simd.Best.Exp(cells, cells, -rate)
	})
}

// maxRecomputedColumns is the most columns for which computing a distance again is quicker than storing it.
const maxRecomputedColumns = 64

func storeIfWide(ctx context.Context, s *space.Space) error {
	if s.P() <= maxRecomputedColumns {
		return nil
	}
	return s.Store(ctx)
}

// fillSquaredDistances fills a panel of an [eigen.Triangle].
func fillSquaredDistances(s *space.Space, panel int, cells []float64) {
	s.FillTile(panel*simd.Lanes, cells)
	for index, d := range cells {
		cells[index] = d * d
	}
}

// buildConnectivityGraph returns the graph (C + C')/2, where C links each row to its k-1 nearest others.
func buildConnectivityGraph(ctx context.Context, s *space.Space, k int) (*eigen.Sparse, error) {
	n := s.N()
	if limit := min(n, graph.MaxEdges/n); k > limit {
		return nil, method.Skip("neighbours is %d; with %d rows it can be at most %d", k, n, limit)
	}
	g, err := s.NeighbourGraph(ctx, k-1)
	if err != nil {
		return nil, err
	}
	weights := slices.Repeat([]float64{0.5}, len(g.Targets))
	for entry, isMutual := range g.Mutual {
		if isMutual {
			weights[entry] = 1
		}
	}
	return eigen.NewSparse(simd.NewSparse(g.Starts, g.Targets, weights)), nil
}
