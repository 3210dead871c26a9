package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestGroupKernelsEqualTheirDefinitions(t *testing.T) {
	forEachLevel(t, func(t *testing.T, l Level, rng *rand.Rand) {
		const rowCount, groupCount = 50, 4 // The last group is empty.
		labels := make([]int32, rowCount)
		for i := range labels {
			labels[i] = rng.Int32N(groupCount) - 1
		}
		groups := NewGroups(labels, groupCount)
		for width := 8; width <= 112; width += 8 {
			x := Matrix{rowCount, width, width, 1, newGuardedSlice(t, rng, rowCount*width)}
			for group := range groupCount {
				actual, expected := newGuardedSlice(t, rng, width), make([]float64, width)
				for i, label := range labels {
					if int(label) == group {
						floats.Add(expected, x.Row(i))
					}
				}
				l.SumGroup(actual, x, groups, group)
				if !slices.Equal(actual, expected) {
					t.Fatalf("%d columns: the sums are %v, expected %v", width, actual, expected)
				}
			}
		}
		x, direction := newGuardedSlice(t, rng, rowCount*Lanes), newGuardedSlice(t, rng, Lanes)
		items := groups.GetItems(1)
		projections := l.ProjectGroup(newGuardedSlice(t, rng, len(items)), x, (*[Lanes]float64)(direction), groups, 1)
		for position, actual := range projections {
			if expected := floats.Dot(direction, x[items[position]*Lanes:][:Lanes]); math.Abs(actual-expected) > 1e-12 {
				t.Errorf("the projection of row %d is %v, expected %v", items[position], actual, expected)
			}
		}
	})
}
