package space

import (
	"math"

	"github.com/clustwise/clustwise/internal/numeric/simd"
)

const (
	maxLeafRows       = 4 * simd.Lanes
	treeTaskRows      = 256 // The searches in one parallel task.
	maxTreeNeighbours = 128 // For more, a scan of all rows is quicker.
)

// The costs of a search, in the unit of [rootCost].
const (
	nodeCost      = 100
	leafCost      = 300
	candidateCost = 50
)

// A kdSearch finds nearest rows in a [kdTree], with the distances and the tie rule of a scan of all rows. It serves one
// goroutine. It compares sums over the columns, which are squared distances under the Euclidean metric.
type kdSearch struct {
	*kdTree
	sumKernel simd.Metric
	isSquared bool // A column adds its squared difference to the sum.
	takesRoot bool // The distance is the sum's square root.

	point    []float64
	terms    []float64 // What each column adds at least to the sum, in the current node.
	sums     [maxLeafRows]float64
	maxSum   float64
	indexes  [maxLeafRows]int32
	count    int         // The number of rows to find.
	found    []Neighbour // The candidates; see [kdSearch.trimCandidates].
	excluded int32
	boruvka  *boruvka // If not nil, it takes the rows in place of found.
	cost     int
}

func (t *kdTree) newSearch() *kdSearch {
	formula := t.space.metric.kernel.Formula
	q := &kdSearch{kdTree: t, sumKernel: simd.Metric{Formula: formula}, isSquared: formula != simd.Manhattan,
		takesRoot: formula == simd.Euclidean, terms: make([]float64, t.space.p)}
	if q.takesRoot {
		q.sumKernel.Formula = simd.Squared
	}
	return q
}

// findNearest fills dst with the rows nearest to a finite point, other than the excluded one.
func (q *kdSearch) findNearest(dst []Neighbour, point []float64, excluded int32) {
	q.point, q.count, q.found, q.excluded, q.maxSum = point, len(dst), q.found[:0], excluded, math.Inf(1)
	q.visit(0, len(q.rows), 0)
	q.trimCandidates()
	copy(dst, q.found)
}

// visit searches a node whose rows all have a sum of at least minSum, nearer child first (Arya and Mount 1993).
func (q *kdSearch) visit(start, end int, minSum float64) {
	if q.boruvka != nil && q.boruvka.isOwnNode(q.nodeIndex(start, end)) {
		return
	}
	if q.isLeaf(start, end) {
		q.scanLeaf(start, end)
		return
	}
	q.cost += nodeCost
	middle := findMiddle(start, end)
	split := &q.splits[middle>>(q.leafShift&63)]
	v := q.point[split.column]
	gap, farStart, farEnd := split.secondMin-v, middle, end
	if other := v - split.firstMax; other > gap {
		gap, farStart, farEnd = other, start, middle
		q.visit(middle, end, minSum)
	} else {
		q.visit(start, middle, minSum)
	}
	if q.isSquared {
		gap *= gap
	}
	term := q.terms[split.column]
	if farSum := minSum + (gap - term); farSum <= q.maxSum {
		q.terms[split.column] = gap
		q.visit(farStart, farEnd, farSum)
		q.terms[split.column] = term
	}
}

func (q *kdSearch) scanLeaf(start, end int) {
	q.cost += leafCost + (end-start)*len(q.point)
	sums := q.sums[:end-start]
	simd.Best.ScanDistances(q.sumKernel, q.sums[:], q.panels.Slice(start, end), q.point)
	least := simd.Best.Min(sums)
	if least > q.maxSum {
		return
	}
	if q.boruvka != nil {
		for i, sum := range sums {
			if sum <= q.maxSum {
				q.boruvka.offer(q.rows[start+i], q.convertSum(sum))
			}
		}
		return
	}
	if q.count == 1 && q.excluded < 0 {
		q.maxSum = min(q.maxSum, addRoundingMargin(least))
	}
	for _, i := range simd.Best.SelectAtMost(q.indexes[:], sums, q.maxSum) {
		q.cost += candidateCost
		if row := q.rows[start+int(i)]; row != q.excluded {
			q.found = append(q.found, Neighbour{q.convertSum(sums[i]), row})
		}
	}
	if len(q.found) >= q.count+q.count/2 {
		q.trimCandidates()
	}
}

// convertSum returns the distance for a sum over the columns.
func (q *kdSearch) convertSum(sum float64) float64 {
	if q.takesRoot {
		return math.Sqrt(sum)
	}
	return sum
}

// addRoundingMargin returns a value above every sum or bound that rounding could make tie with sum.
func addRoundingMargin(sum float64) float64 { return sum*(1+1e-10) + 1e-300 }

// trimCandidates sorts the candidates, keeps the nearest, and restricts the search to their distance. Doing so for a
// batch of candidates is quicker than inserting each into a sorted list.
func (q *kdSearch) trimCandidates() {
	sortNeighbours(q.found)
	if len(q.found) >= q.count {
		q.found = q.found[:q.count]
		q.limitDistance(q.found[q.count-1].Distance)
	}
}

// limitDistance restricts the rest of the search to rows within a distance.
func (q *kdSearch) limitDistance(limit float64) {
	if q.takesRoot {
		limit *= limit
	}
	q.maxSum = min(q.maxSum, addRoundingMargin(limit))
}

// estimateRelativeCost returns the cost of searches for the k nearest other rows of some rows of the tree, divided by
// that of [Space.estimateScanCost].
func (t *kdTree) estimateRelativeCost(k int) float64 {
	const probeCount = 16
	s, q, found := t.space, t.newSearch(), make([]Neighbour, k)
	for probe := range probeCount {
		row := t.rows[(2*probe+1)*s.n/(2*probeCount)]
		q.findNearest(found, s.point(int(row)), row)
	}
	return float64(q.cost) / probeCount / float64(s.estimateScanCost(k))
}
