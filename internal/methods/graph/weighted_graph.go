package graph

import (
	"context"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/space"
)

// A weightedGraph is an undirected graph in compressed sparse rows. Self-loops count in degrees only.
type weightedGraph struct {
	starts, targets []int32
	weights         []float64
	degrees         []float64
}

func (g *weightedGraph) adjacent(v int32) (targets []int32, weights []float64) {
	start, end := g.starts[v], g.starts[v+1]
	return g.targets[start:end], g.weights[start:end]
}

// computeModularity returns Σ (w/W - resolution·(d/W)²) over the communities, where w is twice the weight inside a
// community, d its total degree and W that of the graph, which must have no self-loops.
func (g *weightedGraph) computeModularity(communities []int32, resolution float64) float64 {
	total, degrees, inside := stats.Sum(g.degrees), make([]float64, len(g.degrees)), 0.0
	for v, community := range communities {
		degrees[community] += g.degrees[v]
		targets, weights := g.adjacent(int32(v))
		for i, target := range targets {
			if communities[target] == community {
				inside += weights[i]
			}
		}
	}
	for c, degree := range degrees {
		degrees[c] = degree * degree
	}
	return inside/total - resolution*(stats.Sum(degrees)/(total*total))
}

type weightedGraphKey int

// buildWeightedGraph returns the neighbour graph of the distinct rows, of which there must be two. An edge's weight is
// multiplied by the mean number of copies of its ends.
func buildWeightedGraph(ctx context.Context, s *space.Space, neighbourCount int) (*weightedGraph, error) {
	return space.Shared(ctx, s, weightedGraphKey(neighbourCount), func(ctx context.Context) (*weightedGraph, error) {
		vertices := s.Deduplicate(ctx)
		neighbours, err := BuildNeighbourGraph(ctx, vertices.Space, neighbourCount)
		if err != nil {
			return nil, err
		}
		g := &weightedGraph{starts: neighbours.Starts, targets: neighbours.Targets,
			weights: computeFuzzyWeights(neighbours), degrees: make([]float64, vertices.N())}
		for v, count := range vertices.Counts {
			targets, weights := g.adjacent(int32(v))
			for i, target := range targets {
				weights[i] *= float64(count+vertices.Counts[target]) / 2
			}
			g.degrees[v] = stats.Sum(weights)
		}
		return g, nil
	})
}

// computeFuzzyWeights returns the edge weights of UMAP (McInnes, Healy and Melville 2018): a + b - ab, where a and b
// are the memberships of each end among the neighbours of the other.
func computeFuzzyWeights(g *space.Graph) []float64 {
	kernels, memberships := make([]fuzzyKernel, len(g.Starts)-1), make([]float64, simd.RoundUpToLanes(g.K))
	for v := range kernels {
		_, distances := g.Nearest(v)
		kernels[v] = fitFuzzyKernel(distances, memberships)
	}
	weights, incoming := make([]float64, len(g.Targets)), make([]float64, 0, 4*simd.Lanes)
	for v, kernel := range kernels {
		targets, distances := g.Adjacent(v)
		incoming = slices.Grow(incoming[:0], len(targets)+simd.Lanes)
		for i, target := range targets {
			incoming = append(incoming, kernels[target].computeExponent(distances[i]))
		}
		padded := incoming[:simd.RoundUpToLanes(len(incoming))]
		simd.Best.Exp(padded, padded, -1)
		start := int(g.Starts[v])
		copy(weights[start:], incoming)
		for i, outgoing := range kernel.evaluate(memberships, distances[:g.K]) {
			weights[start+i] = outgoing
			if g.Mutual[start+i] {
				weights[start+i] = outgoing + incoming[i] - float64(outgoing*incoming[i])
			}
		}
	}
	return weights
}

// A fuzzyKernel gives a neighbour at distance d the membership exp(-rate·(d - offset)).
type fuzzyKernel struct{ offset, rate float64 }

func (k fuzzyKernel) computeExponent(distance float64) float64 {
	const maxExponent = 30 // No edge has weight 0.
	return min(maxExponent, k.rate*max(0, distance-k.offset))
}

// evaluate returns the memberships at the distances in buffer, which has room for whole blocks of [simd.Lanes] values.
func (k fuzzyKernel) evaluate(buffer, distances []float64) []float64 {
	for i, distance := range distances {
		buffer[i] = k.computeExponent(distance)
	}
	padded := buffer[:simd.RoundUpToLanes(len(distances))]
	simd.Best.Exp(padded, padded, -1)
	return buffer[:len(distances)]
}

// fitFuzzyKernel finds, by Newton's method, the rate at which the memberships of k neighbours, given nearest first, sum
// to log₂(k+1). If ties at the nearest distance alone exceed that, they raise the target.
func fitFuzzyKernel(distances, buffer []float64) fuzzyKernel {
	const maxSteps, tolerance = 20, 1e-2
	kernel, tieCount := fuzzyKernel{offset: distances[0]}, 0
	for tieCount < len(distances) && distances[tieCount] == kernel.offset {
		tieCount++
	}
	target := max(math.Log2(float64(len(distances)+1))-float64(tieCount), 1)
	for range maxSteps {
		var sum, slope float64
		for i, membership := range kernel.evaluate(buffer, distances[tieCount:]) {
			sum += membership
			slope += membership * (distances[tieCount+i] - kernel.offset)
		}
		if sum <= target*(1+tolerance) {
			break
		}
		kernel.rate += math.Log(sum/target) * sum / slope
	}
	return kernel
}
