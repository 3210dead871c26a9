package density

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

// A rangeScan is DBSCAN by range queries. It keeps fewer than minPts neighbours of any row, so its
// memory does not grow with eps. Queries use a slightly larger radius, and exact distances filter their hits.
type rangeScan struct {
	*rangeSearcher
	eps              float64
	isCore           []bool    // By position.
	borderNeighbours [][]int32 // By position, the positions within eps of a row that is not a core row.
}

func runDBSCANByRanges(ctx context.Context, s *space.Space, eps float64, minPts int,
) (labels partition.Partition, core []int, err error) {
	tree, err := buildBallTree(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	scan := rangeScan{tree.newRangeSearcher(eps * (1 + roundingMargin)), eps, make([]bool, tree.n),
		make([][]int32, tree.n)}
	if err := scan.findCore(ctx, minPts); err != nil {
		return nil, nil, err
	}
	positionLabels, err := scan.labelCoreRows(ctx)
	if err != nil {
		return nil, nil, err
	}
	labels = newNoiseLabels(tree.n)
	for position, i := range tree.origin {
		if scan.isCore[position] {
			labels[i] = positionLabels[position]
			core = append(core, int(i))
		} else if nearest := scan.findNearestCore(position); nearest != none {
			labels[i] = positionLabels[nearest]
		}
	}
	slices.Sort(core)
	return partition.New(labels), core, nil
}

func (r *rangeScan) distance(a, b int) float64 {
	return simd.Metric{Formula: simd.Euclidean}.Distance(r.row(a), r.row(b))
}

// findCore counts each row's neighbours until there are minPts.
func (r *rangeScan) findCore(ctx context.Context, minPts int) error {
	return parallel.Blocks(ctx, r.n, 16*simd.BallQueryCount, func(lo, hi int) {
		var near [simd.BallQueryCount][]int32
		q, first, count, own := r.newQuery(), lo, 0, none
		q.onBlock = func(block int, hits uint64) (more bool) {
			for point := range count {
				for i := range iterateBits(uint16(hits >> (branchCount * point))) {
					if block == own || len(near[point]) == minPts {
						break
					}
					if r.distance(first+point, block*branchCount+i) <= r.eps {
						near[point] = append(near[point], int32(block*branchCount+i))
					}
				}
				more = more || len(near[point]) < minPts
			}
			return more
		}
		for ; first < hi; first += simd.BallQueryCount {
			count, own = min(simd.BallQueryCount, hi-first), none
			q.setPoints(count, func(i int) []float64 { return r.row(first + i) })
			if r.descend(q, 0, first/branchCount, 1) { // In a dense region, the rows' own block has enough neighbours.
				own = first / branchCount
				r.run(q)
			}
			for point, positions := range near[:count] {
				r.isCore[first+point] = len(positions) == minPts
				if len(positions) < minPts && len(positions) > 1 {
					r.borderNeighbours[first+point] = slices.Clone(positions)
				}
				near[point] = positions[:0]
			}
		}
	})
}

// labelCoreRows labels the connected components of the core rows. A visited row is removed from the tree.
func (r *rangeScan) labelCoreRows(ctx context.Context) (positionLabels []int32, err error) {
	// The queries of a batch still meet the rows that it has found, so a batch is small where it may find many.
	const minBatchSize, maxBatchSize = 16, 256
	positionLabels = newNoiseLabels(r.n)
	for position, core := range r.isCore {
		if !core {
			r.remove(position)
		}
	}
	var pending []int
	var label int32
	for start, core := range r.isCore {
		if !core || positionLabels[start] != partition.Noise {
			continue
		}
		positionLabels[start] = label
		for found := []int{start}; len(found)+len(pending) > 0; {
			slices.Sort(found) // Rows at nearby positions can share a query.
			for _, position := range found {
				r.remove(position)
			}
			pending = append(pending, found...)
			rest := max(0, len(pending)-max(minBatchSize, maxBatchSize-len(found)))
			if found, err = r.labelNeighbours(ctx, pending[rest:], positionLabels, label); err != nil {
				return nil, err
			}
			pending = pending[:rest]
		}
		label++
	}
	return positionLabels, nil
}

// labelNeighbours gives label to the unlabelled rows of the tree that are within eps of a probe, and returns their
// positions in an arbitrary order.
func (r *rangeScan) labelNeighbours(ctx context.Context, probes []int, labels []int32, label int32) ([]int, error) {
	const taskSize = 2 * simd.BallQueryCount
	found := make([][]int, (len(probes)+taskSize-1)/taskSize)
	search := func(_ context.Context, q *query, lo, hi int) error {
		for group := range slices.Chunk(probes[lo:hi], simd.BallQueryCount) {
			q.onBlock = func(block int, hits uint64) bool {
				for ; hits != 0; hits &= hits - 1 {
					bit := bits.TrailingZeros64(hits)
					position, probe := block*branchCount+bit%branchCount, group[min(bit/branchCount, len(group)-1)]
					if atomic.LoadInt32(&labels[position]) == partition.Noise && r.distance(probe, position) <= r.eps &&
						atomic.CompareAndSwapInt32(&labels[position], partition.Noise, label) {
						found[lo/taskSize] = append(found[lo/taskSize], position)
					}
				}
				return true
			}
			q.setPoints(len(group), func(i int) []float64 { return r.row(group[i]) })
			r.run(q)
		}
		return nil
	}
	err := parallel.BlocksWith(ctx, len(probes), taskSize, r.newQuery, search)
	return slices.Concat(found...), err
}

// findNearestCore returns the position of a non-core row's nearest core row, the lowest row among equals.
func (r *rangeScan) findNearestCore(position int) int {
	nearest, least := none, 0.0
	for _, other := range r.borderNeighbours[position] {
		if !r.isCore[other] {
			continue
		}
		d := r.distance(position, int(other))
		if nearest == none || d < least || d == least && r.origin[other] < r.origin[nearest] {
			nearest, least = int(other), d
		}
	}
	return nearest
}
