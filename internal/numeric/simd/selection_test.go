package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectionKernelsEqualTheirDefinitions(t *testing.T) {
	forEachLevel(t, func(t *testing.T, l Level, rng *rand.Rand) {
		for n := range 200 {
			x := newGuardedSlice(t, rng, RoundUpToLanes(n))[:n]
			for i := range x {
				x[i] = float64(rng.IntN(40)) // With ties.
			}
			var atMost, above []int32
			counts, minima := make([]int64, RoundUpToLanes(n)), slices.Repeat([]float64{math.Inf(1)}, 2*Lanes)
			l.CountBelow(counts, x)
			for i, v := range x {
				if v <= 10 {
					atMost = append(atMost, int32(i))
				} else if i < roundDownToLanes(n) {
					above = append(above, int32(i))
				}
				minima[i%len(minima)] = min(minima[i%len(minima)], v)
				if expected := slices.Index(slices.Sorted(slices.Values(x)), v); int(counts[i]) != expected {
					t.Fatalf("%d values: %d are below value %d, expected %d", n, counts[i], i, expected)
				}
			}
			if actual := l.SelectAtMost(make([]int32, n), x, 10); !slices.Equal(actual, atMost) {
				t.Fatalf("%d values: SelectAtMost gives %v, expected %v", n, actual, atMost)
			}
			if actual := l.SelectAbove(make([]int32, n), x[:roundDownToLanes(n)], 10); !slices.Equal(actual, above) {
				t.Fatalf("%d values: SelectAbove gives %v, expected %v", n, actual, above)
			}
			if n >= len(minima) {
				actual := newGuardedSlice(t, rng, len(minima))
				l.FoldMinima(actual, x)
				if !slices.Equal(actual, minima) {
					t.Fatalf("%d values: FoldMinima gives %v, expected %v", n, actual, minima)
				}
			}
		}
	})
}
