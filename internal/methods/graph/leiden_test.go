package graph

import (
	"math"
	"math/rand/v2"
	"testing"

	gonumgraph "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/space"
)

func TestLeidenMatchesGonum(t *testing.T) {
	var total, expectedTotal float64
	for seed := range uint64(3) {
		s := newOverlappingBlobs(seed, 300, false)
		g, reference := testutil.Must(buildWeightedGraph(t.Context(), s, 15)), simple.NewWeightedUndirectedGraph(0, 0)
		for v := range int32(s.N()) {
			targets, weights := g.adjacent(v)
			for i, target := range targets {
				reference.SetWeightedEdge(reference.NewWeightedEdge(simple.Node(v), simple.Node(target), weights[i]))
			}
		}
		for text, resolution := range map[string]float64{"0.2": 0.2, "1": 1, "4": 4} {
			fit := runMethod(t, Leiden, s, 0, method.Params{"resolution": text})
			communities := make([][]gonumgraph.Node, fit.Labels.K())
			var innerEdges []space.Edge
			for v, label := range fit.Labels {
				communities[label] = append(communities[label], simple.Node(v))
				targets, _ := g.adjacent(int32(v))
				for _, target := range targets {
					if fit.Labels[target] == label {
						innerEdges = append(innerEdges, space.Edge{From: int32(v), To: target})
					}
				}
			}
			assertPartition(t, "connected communities", fit.Labels, findComponents(s.N(), innerEdges))
			if expected := community.Q(reference, communities, resolution); math.Abs(*fit.Objective+expected) > 1e-9 {
				t.Errorf("resolution=%s: the modularity is %v, expected %v", text, -*fit.Objective, expected)
			}
			total -= *fit.Objective
			optimum := community.Leiden(reference, resolution, rand.NewPCG(seed, 1)).Communities()
			expectedTotal += community.Q(reference, optimum, resolution)
		}
	}
	if total < 0.997*expectedTotal {
		t.Errorf("the modularities sum to %v, and those of gonum to %v", total, expectedTotal)
	}
}

func TestFuzzyMembershipsSumToTarget(t *testing.T) {
	for _, scale := range []float64{1e-100, 1, 1e100} {
		distances := []float64{scale, 1.2 * scale, 1.3 * scale, 2 * scale, 2 * scale, 9 * scale, 1000 * scale}
		buffer := make([]float64, simd.Lanes)
		sum := stats.Sum(fitFuzzyKernel(distances, buffer).evaluate(buffer, distances))
		if expected := math.Log2(8); math.Abs(sum/expected-1) > 0.01 {
			t.Errorf("at scale %g the memberships sum to %v, expected %v", scale, sum, expected)
		}
	}
}

func BenchmarkLeiden(b *testing.B) {
	s := newOverlappingBlobs(1, 2000, false)
	for b.Loop() {
		testutil.Must(Leiden.Run(b.Context(), s, method.Request{}))
	}
}
