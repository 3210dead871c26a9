package features

import (
	"sync"

	"github.com/clustwise/clustwise/internal/numeric/gauss"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/memory"
)

// A workspace holds the larger temporary arrays of one call of [Geometry.Measure], so that the next call finds them in
// the processor's cache. Its zero value is ready.
type workspace struct {
	floats    []float64
	usedCount int
	codes     []uint64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// release ends the use of the workspace and of its arrays.
func (w *workspace) release() {
	w.usedCount = 0
	workspaces.Put(w)
}

// allocate returns n zeros that start on a cache line.
func (w *workspace) allocate(n int) []float64 {
	start := w.usedCount
	w.usedCount += simd.RoundUpTo8(n)
	if w.usedCount > len(w.floats) {
		w.floats = memory.Floats(2 * w.usedCount)
	}
	values := w.floats[start : start+n : start+n]
	clear(values)
	return values
}

func (w *workspace) allocateSquare(p int) gauss.Matrix {
	return gauss.Matrix{P: p, Stride: simd.RoundUpTo8(p), Data: w.allocate(p * simd.RoundUpTo8(p))}
}

func (w *workspace) allocateFactor(p int) *gauss.Factor {
	return &gauss.Factor{Root: w.allocateSquare(p), Inverse: w.allocateSquare(p)}
}
