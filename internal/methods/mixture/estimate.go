package mixture

import (
	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/gauss"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/memory"
	"github.com/clustwise/clustwise/partition"
)

// A layout holds the dimensions of a fit's per-component arrays.
type layout struct {
	k, p int
	full bool // Store full scatter matrices, not only their diagonals.
}

// An arena is one array from which slices are allocated, so that all of them can be cleared, copied or added at once.
type arena struct {
	values []float64
	used   int
}

// newArena has capacity for the scatter matrices, and for the given numbers of vectors and scalars per component.
func (l layout) newArena(vectors, scalars int) arena {
	if l.full {
		vectors += simd.RoundUpTo8(l.p)
	}
	return arena{values: memory.Floats(l.k*vectors*simd.RoundUpTo8(l.p) + scalars*simd.RoundUpTo8(l.k))}
}

func (b *arena) allocate(n int) []float64 {
	b.used += simd.RoundUpTo8(n)
	return b.values[b.used-simd.RoundUpTo8(n):][:n]
}

// allocateVectors returns p values for each component, each followed by its padding.
func (b *arena) allocateVectors(l layout) [][]float64 {
	rows := make([][]float64, l.k)
	for c := range rows {
		rows[c] = b.allocate(l.p)
	}
	return rows
}

// allocateMatrices returns one matrix per component if the layout is full. Each is followed by rows of padding.
func (b *arena) allocateMatrices(l layout) []gauss.Matrix {
	if !l.full {
		return nil
	}
	all, stride := make([]gauss.Matrix, l.k), simd.RoundUpTo8(l.p)
	for c := range all {
		all[c] = gauss.Matrix{P: l.p, Stride: stride, Data: b.allocate(stride * stride)[:l.p*stride]}
	}
	return all
}

// includePadding returns a vector from an arena, extended to include its padding.
func includePadding(v []float64) []float64 { return v[:simd.RoundUpTo8(len(v))] }

// An estimate is the outcome of an M-step before a model constrains the covariances.
type estimate struct {
	layout
	arena
	sizes, dofs  []float64 // n_k and ν_k
	means, skews [][]float64
	diagonals    [][]float64    // The diagonal of each W_k.
	scatters     []gauss.Matrix // W_k, if full.
}

func newEstimate(l layout) *estimate {
	e := &estimate{layout: l, arena: l.newArena(3, 2)}
	e.sizes, e.dofs = e.allocate(l.k), e.allocate(l.k)
	e.means, e.skews, e.diagonals = e.allocateVectors(l), e.allocateVectors(l), e.allocateVectors(l)
	e.scatters = e.allocateMatrices(l) // Last, so that a diagonal estimate is a prefix of a full one.
	return e
}

// clone returns a copy, which has scatter matrices if full is set.
func (e *estimate) clone(full bool) *estimate {
	copied := newEstimate(layout{e.k, e.p, full})
	copy(copied.values, e.values)
	return copied
}

// setScatter initializes W_k to the second moments in t.
func (e *estimate) setScatter(c int, t *sufficientStats) {
	copy(e.diagonals[c], t.squares[c])
	if e.full {
		copy(e.scatters[c].Data, t.products[c].Data)
	}
}

// addOuter adds scale·ab' to the lower triangle of W_k.
func (e *estimate) addOuter(c int, scale float64, a, b []float64) {
	if !e.full {
		for j, v := range a {
			e.diagonals[c][j] += scale * v * b[j]
		}
		return
	}
	e.scatters[c].AddOuter(scale, a, b)
}

// completeScatter fills in the rest of W_k from its lower triangle.
func (e *estimate) completeScatter(c int) {
	if e.full {
		e.scatters[c].Mirror()
		for j := range e.p {
			e.diagonals[c][j] = e.scatters[c].At(j, j)
		}
	}
}

// updateComponent sets the size, mean and scatter of component c from moments about oldMean.
func (e *estimate) updateComponent(c int, t *sufficientStats, oldMean []float64) {
	e.sizes[c] = t.sizes[c]
	floats.AddScaledTo(e.means[c], oldMean, 1/t.weightSums[c], t.firstMoments[c])
	e.setScatter(c, t)
	e.addOuter(c, -1/t.weightSums[c], t.firstMoments[c], t.firstMoments[c])
	e.completeScatter(c)
}

// estimateFromLabels returns the size, mean and scatter of each group of a partition of the table.
func estimateFromLabels(x *table, labels partition.Partition, l layout) *estimate {
	e, t := newEstimate(l), newSufficientStats(l)
	x.forEachGroup(labels, func(c int, group simd.Panels, ones []float64) {
		t.sizes[c], t.weightSums[c] = float64(group.N), float64(group.N)
		simd.Best.ColumnMoments(e.means[c], e.diagonals[c], group, ones, e.skews[c])
		floats.Scale(1/t.sizes[c], e.means[c])
		t.addMoments(c, group, ones, e.means[c])
		e.updateComponent(c, t, e.means[c])
	})
	return e
}

// forEachGroup calls visit with the rows of each cluster, and a weight of 1 for each of them. Both are valid during the
// call only.
func (t *table) forEachGroup(labels partition.Partition, visit func(c int, group simd.Panels, ones []float64)) {
	clusters, capacity := labels.Members(), 0
	for _, members := range clusters {
		capacity = max(capacity, simd.RoundUpToLanes(len(members)))
	}
	buffer, ones := simd.NewPanels(capacity, t.P), make([]float64, capacity)
	for c, members := range clusters {
		group, weights := buffer.Slice(0, len(members)), ones[:simd.RoundUpToLanes(len(members))]
		for index, i := range members {
			group.CopyRow(index, t.Panels, i)
			weights[index] = 1
		}
		clear(weights[len(members):])
		visit(c, group, weights)
	}
}
