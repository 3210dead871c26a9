package linkage

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
	"github.com/clustwise/clustwise/space"
)

const (
	// tieTolerance is the relative difference below which heights from centroids cannot be ordered.
	tieTolerance = 1e-9
	// maxCoordinate keeps every squared height far below maxHeight.
	maxCoordinate = 1e130
	// searchChunk is the number of slots whose heights stay in the L1 cache during a search.
	searchChunk = 512
)

// errNeedsMatrix means that ties or the magnitude of the values rule out the centroid algorithm.
var errNeedsMatrix = errors.New("the table needs the Lance-Williams algorithm")

// A centroidAgglomerator builds Ward's dendrogram in O(np) memory. The squared height of a pair is
// 2·|c_x - c_y|² / (1/n_x + 1/n_y). Where two heights are nearly equal, it evaluates the Lance-Williams recurrence for
// just those pairs, so the merges are those of the matrix algorithm, ties included.
//
// Clusters occupy slots in order of creation, and each searches the earlier slots only, which covers every pair once.
type centroidAgglomerator struct {
	*mergeHistory
	space *space.Space
	queue candidateQueue

	centroids    []float64   // By cluster ID, row-major, relative to the column means.
	slots        simd.Panels // The centroids by slot. An inactive slot has +Inf in column 0.
	inverseSizes []float64   // By slot.
	slotNodes    []node      // By slot.
	nodeSlots    []int32     // By node.

	// A leaf is the cluster of the copies of one distinct row.
	leaves     []node            // By distinct row.
	leafOfRow  []int32           // The index in leaves of each row.
	neighbours *space.Neighbours // Of the distinct rows; may be nil.

	isHeightExact []bool // By merge.
	exactBudget   int64  // The row pairs that computeExactHeight may still evaluate.
}

// A searchBuffer is the scratch memory of one thread's searches.
type searchBuffer struct {
	heights, weights []float64
	nearest          []mergeCandidate
}

func newSearchBuffer() *searchBuffer {
	return &searchBuffer{heights: make([]float64, searchChunk), weights: make([]float64, searchChunk)}
}

// agglomerateCentroids returns Ward's dendrogram, or errNeedsMatrix.
func agglomerateCentroids(ctx context.Context, s *space.Space) (dendrogram, error) {
	if floats.Norm(s.Rows(), math.Inf(1)) > maxCoordinate {
		return nil, errNeedsMatrix
	}
	a := newCentroidAgglomerator(s, s.Deduplicate(ctx))
	if err := a.initializeQueue(progress.Next(ctx, 0.2)); err != nil {
		return nil, err
	}
	buffer := newSearchBuffer()
	for ctx = progress.Next(ctx, 1); a.mergeCount() < a.n-1; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if a.exactBudget < 0 {
			return nil, errNeedsMatrix
		}
		top := a.queue.items[0]
		if a.isActive(top.owner) && a.isActive(top.partner) {
			top.owner = a.mergePair(top)
			progress.Advance(ctx, 1/float64(a.n))
		}
		if nearest := a.findNearest(top.owner, buffer); len(nearest) > 0 {
			a.queue.replaceTop(a.selectFirst(top.owner, nearest))
		} else {
			heap.Pop(&a.queue)
		}
	}
	return a.buildDendrogram(), nil
}

func newCentroidAgglomerator(s *space.Space, distinct *space.Deduplicated) *centroidAgglomerator {
	n, p := s.N(), s.P()
	slotCount := simd.RoundUpToLanes(n + n/8 + 2)
	a := &centroidAgglomerator{
		mergeHistory: newMergeHistory(ward, n),
		space:        s,
		centroids:    slices.Clone(s.Rows()),
		slots:        simd.NewPanels(slotCount, p),
		inverseSizes: slices.Repeat([]float64{1}, slotCount),
		nodeSlots:    make([]int32, 2*n-1),
		exactBudget:  int64(n) * int64(n+1000) / 8,
	}
	a.queue.computeExactHeight = a.computeExactHeight
	means := make([]float64, p)
	for row := range slices.Chunk(a.centroids, p) {
		floats.AddScaled(means, 1/float64(n), row)
	}
	for row := range slices.Chunk(a.centroids, p) {
		floats.Sub(row, means)
	}
	// Duplicate rows merge first, at height 0, in the order of their IDs.
	for _, rows := range distinct.RowOf.Members() {
		cluster := node(rows[0])
		for _, row := range rows[1:] {
			cluster = a.recordMerge(cluster, node(row), 0)
			a.isHeightExact = append(a.isHeightExact, true)
		}
		a.appendSlot(cluster)
	}
	a.leaves, a.leafOfRow, a.neighbours = slices.Clone(a.slotNodes), distinct.RowOf, distinct.GetCachedNeighbours()
	return a
}

// initializeQueue finds the first candidate of every cluster on all threads.
func (a *centroidAgglomerator) initializeQueue(ctx context.Context) error {
	const blockSize, maxStoredTies = 64, 16
	nearest := make([][]mergeCandidate, len(a.slotNodes))
	searchBlock := func(ctx context.Context, b *searchBuffer, lo, hi int) error {
		defer progress.Advance(ctx, float64(hi-lo)/float64(len(nearest)))
		for slot := lo; slot < hi; slot++ {
			if found := a.findNearest(a.slotNodes[slot], b); len(found) <= maxStoredTies {
				nearest[slot] = slices.Clone(found)
			}
		}
		return nil
	}
	err := parallel.BlocksWith(ctx, len(nearest), blockSize, newSearchBuffer, searchBlock)
	buffer := newSearchBuffer()
	for slot := 1; slot < len(nearest) && err == nil && a.exactBudget >= 0; slot++ {
		owner := a.slotNodes[slot]
		if nearest[slot] == nil {
			nearest[slot] = a.findNearest(owner, buffer)
		}
		a.queue.items = append(a.queue.items, a.selectFirst(owner, nearest[slot]))
		err = ctx.Err()
	}
	heap.Init(&a.queue)
	return err
}

func (a *centroidAgglomerator) getCentroid(x node) []float64 {
	return a.centroids[int(a.id(x))*a.slots.P:][:a.slots.P]
}

// boundAbsoluteError bounds the error that the rounding of centroids causes in an unsquared height from cluster x.
func (a *centroidAgglomerator) boundAbsoluteError(x node) float64 {
	centroid := a.getCentroid(x)
	return 1e-14*math.Sqrt(float64(a.size(x))*floats.Dot(centroid, centroid)) + 1e-150
}

// findNearest returns the pairs of x with active clusters in earlier slots whose height may be the least. It returns
// none if x is inactive. The result is valid until the buffer's next use.
func (a *centroidAgglomerator) findNearest(x node, b *searchBuffer) []mergeCandidate {
	if !a.isActive(x) {
		return nil
	}
	end, centroid, errorBound := int(a.nodeSlots[x]), a.getCentroid(x), a.boundAbsoluteError(x)
	if a.searchNeighbours(x, errorBound, b) {
		return b.nearest
	}
	nearest, limit := b.nearest[:0], math.MaxFloat64
	for lo := 0; lo < end; lo += searchChunk {
		count := min(searchChunk, end-lo)
		heights := b.heights[:count]
		simd.Best.ScanDistances(simd.Metric{Formula: simd.Squared}, b.heights, a.slots.Slice(lo, lo+count), centroid)
		simd.Best.Reciprocals(b.weights[:simd.RoundUpToLanes(count)], a.inverseSizes[lo:], a.inverseSizes[end], 2)
		least := simd.Best.Combine(simd.OpMultiply, heights, b.weights)
		if least > limit {
			continue
		}
		limit = min(limit, addTieMargin(least, errorBound))
		nearest = slices.DeleteFunc(nearest, func(c mergeCandidate) bool { return c.height > limit })
		for i := simd.Best.FirstAtMost(heights, limit); i < count; i += 1 + simd.Best.FirstAtMost(heights[i+1:], limit) {
			c := a.newCandidate(x, a.slotNodes[lo+i], heights[i])
			c.isApproximate = true
			nearest = append(nearest, c)
		}
	}
	b.nearest = nearest
	return nearest
}

// addTieMargin returns the largest squared height that may tie with the given one.
func addTieMargin(height, errorBound float64) float64 {
	root := math.Sqrt(height)*(1+tieTolerance) + 2*errorBound
	return root * root
}

// searchNeighbours sets b.nearest as a scan would, and reports true, if x is a leaf whose list of neighbours suffices.
// The slots before a leaf's hold only leaves, and the height of two leaves grows with their distance and sizes.
func (a *centroidAgglomerator) searchNeighbours(x node, errorBound float64, b *searchBuffer) bool {
	leaf := a.leafOfRow[a.id(x)]
	if a.neighbours == nil || a.leaves[leaf] != x {
		return false
	}
	inverseSize, limit, stopHeight := 1/float64(a.size(x)), math.MaxFloat64, math.MaxFloat64
	b.nearest = b.nearest[:0]
	for _, neighbour := range a.neighbours.Of(int(leaf)) {
		if neighbour.Distance*neighbour.Distance*2 > stopHeight*(inverseSize+1) {
			b.nearest = slices.DeleteFunc(b.nearest, func(c mergeCandidate) bool { return c.height > limit })
			slices.SortFunc(b.nearest, func(c, d mergeCandidate) int {
				return cmp.Compare(a.nodeSlots[c.partner], a.nodeSlots[d.partner])
			})
			return true
		}
		if y := a.leaves[neighbour.Row]; neighbour.Row < leaf && a.isActive(y) {
			weight := 2 / (inverseSize + 1/float64(a.size(y)))
			c := a.newCandidate(x, y, simd.SquaredDistance(a.getCentroid(x), a.getCentroid(y))*weight)
			c.isApproximate = true
			b.nearest = append(b.nearest, c)
			limit = min(limit, addTieMargin(c.height, errorBound))
			stopHeight = addTieMargin(limit, errorBound)
		}
	}
	return false
}

// selectFirst returns the pair of owner that merges first.
func (a *centroidAgglomerator) selectFirst(owner node, nearest []mergeCandidate) mergeCandidate {
	first, errorBound := &nearest[0], a.boundAbsoluteError(owner)
	for i := range nearest {
		c := &nearest[i]
		if errorBound > tieTolerance/8*math.Sqrt(c.height) {
			a.queue.makeExact(c)
		}
		if i > 0 && a.queue.precedes(c, first) {
			first = c
		}
	}
	return *first
}

// mergePair merges the clusters of a candidate and returns their union.
func (a *centroidAgglomerator) mergePair(c mergeCandidate) node {
	x, y := a.current[c.a], a.current[c.b]
	union := a.recordMerge(x, y, c.height)
	a.isHeightExact = append(a.isHeightExact, !c.isApproximate)
	centroid, weight := a.getCentroid(union), float64(a.size(y))/float64(a.size(union))
	for j, v := range a.getCentroid(y) {
		centroid[j] += weight * (v - centroid[j])
	}
	for _, part := range []node{x, y} {
		slot := int(a.nodeSlots[part])
		a.slots.Data[slot/simd.Lanes*simd.Lanes*a.slots.P+slot%simd.Lanes] = math.Inf(1)
	}
	if activeCount := a.n - a.mergeCount(); len(a.slotNodes) > activeCount+activeCount/8 {
		active := slices.DeleteFunc(a.slotNodes, func(x node) bool { return !a.isActive(x) })
		a.slotNodes = active[:0]
		for _, cluster := range active {
			a.appendSlot(cluster)
		}
	}
	a.appendSlot(union)
	return union
}

func (a *centroidAgglomerator) appendSlot(x node) {
	slot := len(a.slotNodes)
	a.slotNodes = append(a.slotNodes, x)
	a.nodeSlots[x], a.inverseSizes[slot] = int32(slot), 1/float64(a.size(x))
	a.slots.SetRow(slot, a.getCentroid(x))
}

// computeExactHeight returns the squared height that the matrix algorithm has for two clusters that were active at the
// same time, bit for bit, in O(n_x·n_y) steps. Once exactBudget is negative, the result is meaningless.
func (a *centroidAgglomerator) computeExactHeight(x, y node) float64 {
	x, y = max(x, y), min(x, y)
	if a.exactBudget < 0 {
		return 0
	}
	if a.isRow(x) {
		a.exactBudget--
		distance := math.Sqrt(simd.SquaredDistance(a.space.Row(int(x)), a.space.Row(int(y))))
		return distance * distance
	}
	time := int(x) - a.n
	m, parts := &a.steps[time], a.children[time]
	if !a.isHeightExact[time] {
		m.height, a.isHeightExact[time] = a.computeExactHeight(parts[0], parts[1]), true
	}
	toFirst, toSecond := a.computeExactHeight(parts[0], y), a.computeExactHeight(parts[1], y)
	return simd.ComputeMergedDistance(toFirst, toSecond, float64(m.sizeA), float64(m.sizeB), float64(a.size(y)), m.height)
}
