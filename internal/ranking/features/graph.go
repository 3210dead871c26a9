package features

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/clustwise/clustwise/internal/methods/graph"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/unionfind"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

const (
	nearCount = 5  // The neighbours of the narrow neighbourhood,
	wideCount = 15 // and of the wide one.

	touchingCount = 8 // A more distant neighbour may lie across a gap.
)

// DensityNeighbourCounts returns the two neighbourhood sizes at which density is estimated among rowCount rows.
func DensityNeighbourCounts(rowCount int) [2]int {
	return [2]int{max(2, min(10, rowCount/12)), max(3, min(24, rowCount/6))}
}

// A neighbourGraph holds the graphs of a space. Its vertices are the distinct rows.
type neighbourGraph struct {
	vertexOf   []int32 // By row.
	vertexRows []int32 // One row of each vertex.
	degree     int
	neighbours [][wideCount]int32 // The degree nearest vertices of each vertex, nearest first, and then itself.
	hubness    float64            // The coefficient of variation of the in-degrees.

	modes     [2]*graph.Modes
	levels    [2][]float64 // The log density of each vertex, at each scale.
	minLevels [2]float64
	levelSD   float64

	tree         []treeEdge // The minimum spanning tree, shortest edge first.
	logSpacings  []float64  // The log distance from each vertex to its second neighbour.
	internalGaps []treeEdge // The edges that join two sizeable components, widest gap first.
}

// A treeEdge is a merge of single linkage.
type treeEdge struct {
	from, to  int32
	logLength float64
	gap       float64 // logLength minus the mean log spacing of the sparser component.
}

func buildNeighbourGraph(ctx context.Context, s *space.Space) (*neighbourGraph, error) {
	vertices := s.Deduplicate(ctx)
	n := vertices.N()
	g := &neighbourGraph{vertexOf: vertices.RowOf, vertexRows: make([]int32, n), logSpacings: make([]float64, n)}
	g.degree = max(1, min(wideCount, n/4))
	for row, vertex := range g.vertexOf {
		g.vertexRows[vertex] = int32(row)
	}
	lists, err := vertices.Neighbours(ctx, wideCount)
	if err != nil {
		return nil, err
	}
	inDegrees := make([]float64, n)
	g.neighbours = make([][wideCount]int32, n)
	for vertex := range n {
		for rank := range wideCount {
			g.neighbours[vertex][rank] = int32(vertex)
		}
		for rank, neighbour := range lists.Of(vertex)[:g.degree] {
			g.neighbours[vertex][rank] = neighbour.Row
			inDegrees[neighbour.Row]++
		}
		g.logSpacings[vertex] = computeLogLength(lists.Of(vertex)[min(1, n-2)].Distance)
	}
	g.hubness = stat.PopStdDev(inDegrees, nil) / float64(g.degree)
	for scale, neighbourCount := range DensityNeighbourCounts(s.N()) {
		if g.modes[scale], err = graph.FindModes(ctx, s, neighbourCount); err != nil {
			return nil, err
		}
		for _, row := range g.vertexRows {
			g.levels[scale] = append(g.levels[scale], g.modes[scale].LogDensity[row])
		}
		g.minLevels[scale] = slices.Min(g.levels[scale])
	}
	g.levelSD = stat.PopStdDev(g.levels[0], nil)
	edges, err := graph.BuildSortedTree(ctx, s, 1)
	g.measureTree(edges)
	return g, err
}

// computeLogLength is finite even at 0, which a distance that is no metric can give between distinct rows.
func computeLogLength(length float64) float64 { return math.Log(max(length, 1e-100)) }

func (g *neighbourGraph) measureTree(edges []space.Edge) {
	n := len(g.vertexRows)
	g.tree = make([]treeEdge, 0, len(edges))
	minSize := max(3, min(float64(n)/30, 12))
	components := unionfind.New(n)
	sizes, spacingSums := slices.Repeat([]float64{1}, n), slices.Clone(g.logSpacings)
	for _, edge := range edges {
		a, b := components.Find(edge.From), components.Find(edge.To)
		merge := treeEdge{from: edge.From, to: edge.To, logLength: computeLogLength(edge.Length)}
		merge.gap = merge.logLength - max(spacingSums[a]/sizes[a], spacingSums[b]/sizes[b])
		g.tree = append(g.tree, merge)
		if min(sizes[a], sizes[b]) >= minSize {
			g.internalGaps = append(g.internalGaps, merge)
		}
		root := components.Union(a, b)
		sizes[root], spacingSums[root] = sizes[a]+sizes[b], spacingSums[a]+spacingSums[b]
	}
	slices.SortStableFunc(g.internalGaps, func(a, b treeEdge) int { return cmp.Compare(b.gap, a.gap) })
}

func (g *neighbourGraph) gatherVertexLabels(labels partition.Partition) []int32 {
	if len(g.vertexRows) == len(labels) {
		return labels
	}
	vertexLabels := make([]int32, len(g.vertexRows))
	for vertex, row := range g.vertexRows {
		vertexLabels[vertex] = labels[row]
	}
	return vertexLabels
}

// groupVertices returns the vertices of each cluster.
func (g *neighbourGraph) groupVertices(c grouping, b *boundaries) simd.Groups {
	if len(g.vertexRows) == len(c.labels) {
		return c.members
	}
	return simd.NewGroups(b.vertexLabels, len(c.sizes))
}

func (g *neighbourGraph) assignNoise(labels partition.Partition) partition.Partition {
	componentLabels := slices.Repeat([]int32{partition.Noise}, len(g.vertexRows))
	for row, label := range labels {
		componentLabels[g.vertexOf[row]] = max(componentLabels[g.vertexOf[row]], label)
	}
	components := unionfind.New(len(componentLabels))
	for _, edge := range g.tree {
		a, b := components.Find(edge.from), components.Find(edge.to)
		if labelA, labelB := componentLabels[a], componentLabels[b]; min(labelA, labelB) == partition.Noise {
			componentLabels[components.Union(a, b)] = max(labelA, labelB)
		}
	}
	assigned := slices.Clone(labels)
	for row, label := range labels {
		if label == partition.Noise {
			assigned[row] = componentLabels[components.Find(g.vertexOf[row])]
		}
	}
	return assigned
}
