package simd

import "github.com/clustwise/clustwise/internal/platform/memory"

// Panels holds N rows of P columns in blocks of [Lanes] rows, each block column by column, so that
// one vector load takes the same column of several rows. Rows past N are finite padding.
type Panels struct {
	N, P int
	Data []float64
}

// NewPanels returns n rows of zeros.
func NewPanels(n, p int) Panels { return Panels{n, p, memory.Floats(RoundUpToLanes(n) * p)} }

// Pack copies row-major rows of p columns into panels.
func Pack(rows []float64, p int) Panels {
	x := NewPanels(len(rows)/p, p)
	for i := range x.N {
		x.SetRow(i, rows[i*p:(i+1)*p])
	}
	return x
}

// SetRow replaces row i.
func (x Panels) SetRow(i int, row []float64) {
	values := x.Data[i/Lanes*Lanes*x.P+i%Lanes:]
	for j, v := range row[:x.P] {
		values[j*Lanes] = v
	}
}

// CopyRow replaces row i by row j of source, which has as many columns.
func (x Panels) CopyRow(i int, source Panels, j int) {
	length := max(0, (x.P-1)*Lanes+1)
	to, from := x.Data[i/Lanes*Lanes*x.P+i%Lanes:][:length], source.Data[j/Lanes*Lanes*x.P+j%Lanes:][:length]
	for at := 0; at < len(from); at += Lanes {
		to[at] = from[at]
	}
}

// Slice returns rows [lo, hi) without copying. lo must be a multiple of [Lanes].
func (x Panels) Slice(lo, hi int) Panels {
	return Panels{hi - lo, x.P, x.Data[lo*x.P : RoundUpToLanes(hi)*x.P]}
}
