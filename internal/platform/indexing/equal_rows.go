package indexing

import (
	"math"
	"math/bits"
	"slices"
)

// GroupEqualRows returns the group of each of rowCount rows, numbered by first appearance, and each group's first row.
// It stops at the first group beyond limit. A NaN equals one with the same bits.
func GroupEqualRows(rowCount int, getRow func(int) []float64, limit int) (groups []int32, firstRows []int) {
	slotBits := bits.Len(uint(min(limit, rowCount))) + 1
	slots := make([]int32, 1<<slotBits) // A hash table with linear probing; a slot holds its group plus one.
	groups, firstRows = make([]int32, 0, min(limit, rowCount)), make([]int, 0, min(limit, rowCount))
	for i := 0; i < rowCount && len(firstRows) <= limit; i++ {
		row := getRow(i)
		slot := hashRow(row) >> (64 - slotBits)
		for slots[slot] != 0 && !slices.EqualFunc(row, getRow(firstRows[slots[slot]-1]), isSameValue) {
			slot = (slot + 1) & (1<<slotBits - 1)
		}
		if slots[slot] == 0 {
			firstRows = append(firstRows, i)
			slots[slot] = int32(len(firstRows))
		}
		groups = append(groups, slots[slot]-1)
	}
	return groups, firstRows
}

// toCanonicalBits returns the bits of v, with -0 as 0.
func toCanonicalBits(v float64) uint64 { return math.Float64bits(v + 0) }

func isSameValue(a, b float64) bool { return toCanonicalBits(a) == toCanonicalBits(b) }

func hashRow(row []float64) (hash uint64) {
	const multiplier = 0x9E3779B97F4A7C15 // 2⁶⁴ divided by the golden ratio.
	for _, v := range row {
		hash = (hash ^ toCanonicalBits(v)) * multiplier
		hash ^= hash >> 32
	}
	return hash * multiplier
}
