package space

import (
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
)

// Between these lengths, ranking a list by vector comparisons of all pairs is quicker than an algorithm with branches.
const minRankedLength, maxRankedLength = 8, 128

// sortNeighbours sorts by distance, then by row. No distance may be NaN.
func sortNeighbours(list []Neighbour) {
	if len(list) > maxRankedLength {
		slices.SortFunc(list, func(a, b Neighbour) int {
			if a.isBefore(b) {
				return -1
			}
			return 1
		})
		return
	}
	if len(list) >= minRankedLength && !sortByRank(list) {
		return
	}
	for i, next := range list {
		for ; i > 0 && next.isBefore(list[i-1]); i-- {
			list[i] = list[i-1]
		}
		list[i] = next
	}
}

// sortByRank is a stable sort of up to maxRankedLength rows.
func sortByRank(list []Neighbour) (hasTies bool) {
	var distances [maxRankedLength]float64
	var ranks [maxRankedLength]int64
	var rows [maxRankedLength]int32
	var tieCounts [maxRankedLength]uint8
	var tieBits uint8
	for i, neighbour := range list {
		distances[i], rows[i] = neighbour.Distance, neighbour.Row
	}
	simd.Best.CountBelow(ranks[:], distances[:len(list)])
	for i, rank := range ranks[:len(list)] {
		list[rank+int64(tieCounts[rank])] = Neighbour{distances[i], rows[i]}
		tieBits |= tieCounts[rank]
		tieCounts[rank]++
	}
	return tieBits != 0
}

// selectValue returns the value that sorting would put at x[k]. x needs the capacity for whole blocks of
// [simd.Lanes] values.
func selectValue(x []float64, k int) float64 {
	if len(x) > maxRankedLength {
		return stats.Select(slices.Clone(x), k)
	}
	var ranks [maxRankedLength]int64
	simd.Best.CountBelow(ranks[:], x)
	for { // Equal values share the lowest of their ranks.
		if i := slices.Index(ranks[:len(x)], int64(k)); i >= 0 {
			return x[i]
		}
		k--
	}
}

// A selector finds the smallest few of many distances.
type selector struct {
	minima          []float64
	groups, indexes []int32
	found           []Neighbour
}

func newSelector(n, k int) *selector {
	const minGroupCount = 64
	groupCount := simd.RoundUpToLanes(max(minGroupCount, 2*k+1))
	return &selector{
		minima: make([]float64, min(n, groupCount), groupCount), groups: make([]int32, groupCount), indexes: make([]int32, n),
	}
}

// findLimit returns a value that min(k+1, n) distances, and few more, do not exceed. It divides the distances
// into groups, and takes the (k+1)th smallest of the groups' minima.
func (sel *selector) findLimit(distances []float64, k int) float64 {
	if len(distances) > len(sel.minima) {
		simd.Best.FoldMinima(sel.minima, distances)
	} else {
		copy(sel.minima, distances)
	}
	if k == 0 {
		return simd.Best.Min(sel.minima)
	}
	return selectValue(sel.minima, min(k, len(sel.minima)-1))
}

// listAtMost returns, in an arbitrary order, the indexes of the distances that do not exceed limit. They must be the
// distances of the latest call of findLimit, whose minima show which groups need reading.
func (sel *selector) listAtMost(distances []float64, limit float64) []int32 {
	const maxGroupsToRead = 4 // Reading more, value by value, is slower than a vector scan of all.
	groups := simd.Best.SelectAtMost(sel.groups, sel.minima, limit)
	if len(groups) > maxGroupsToRead {
		return simd.Best.SelectAtMost(sel.indexes, distances, limit)
	}
	indexes := sel.indexes[:0]
	for _, group := range groups {
		for i := int(group); i < len(distances); i += len(sel.minima) {
			if distances[i] <= limit {
				indexes = append(indexes, int32(i))
			}
		}
	}
	return indexes
}

// selectNearest returns at least the k nearest rows other than the excluded one, in order.
func (sel *selector) selectNearest(distances []float64, excluded, k int) []Neighbour {
	limit, tieCount := sel.findLimit(distances, k), 0
	sel.found = sel.found[:0]
	for _, row := range simd.Best.SelectAtMost(sel.indexes, distances, limit) {
		if int(row) == excluded || distances[row] > limit {
			continue
		}
		sel.found = append(sel.found, Neighbour{distances[row], row})
		if distances[row] == limit {
			tieCount++
			if tieCount >= k { // Later rows at this distance lose the tie.
				limit, tieCount = math.Nextafter(limit, -1), 0
			}
		}
	}
	sortNeighbours(sel.found)
	return sel.found
}
