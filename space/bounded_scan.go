package space

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/memory"
)

// A boundedScan finds nearest rows from lower bounds on all squared distances, and computes only those distances whose
// bounds are small enough. Its results are those of a scan of all distances. It serves one goroutine.
type boundedScan struct {
	space        *Space
	rows, points *simd.QuantizedRows
	bounds       []float64 // For each of up to queryBandRows points, a padded row.
	buffer       []float64
	selector     *selector
	candidates   []Neighbour
}

// hasBounds reports whether a [boundedScan] applies and is quicker than a scan of all distances.
func (s *Space) hasBounds() bool {
	const minColumns, minRows = 8, 256
	formula := s.metric.kernel.Formula
	return s.metric.isVectorised() && (formula == simd.Euclidean || formula == simd.Squared) &&
		s.p >= minColumns && s.n >= minRows
}

// estimateScanCost returns the cost of finding the k nearest rows without a tree, in the unit of [rootCost].
func (s *Space) estimateScanCost(k int) int {
	rowCost := s.p + rootCost
	if s.hasBounds() {
		rowCost = s.p/6 + 8
	}
	return s.n*rowCost + 6*candidateCost*k
}

type quantizedKey struct{}

func (s *Space) newBoundedScan(ctx context.Context, k int) *boundedScan {
	rows, _ := Shared(ctx, s, quantizedKey{}, func(context.Context) (*simd.QuantizedRows, error) {
		mean := make([]float64, s.p)
		for i := range s.n {
			floats.AddScaled(mean, 1/float64(s.n), s.point(i))
		}
		rows := simd.NewQuantizedRows(s.n, mean)
		for i := range s.n {
			rows.SetRow(i, s.point(i))
		}
		return rows, nil
	})
	return &boundedScan{space: s, rows: rows, points: simd.NewQuantizedRows(queryBandRows, rows.Origin()),
		bounds: memory.Floats(queryBandRows * simd.RoundUpToLanes(s.n)), buffer: s.NewBuffer(), selector: newSelector(s.n, k)}
}

// computeBounds prepares [boundedScan.findNearest] for up to queryBandRows finite points.
func (b *boundedScan) computeBounds(points []float64) {
	s, count := b.space, len(points)/b.space.p
	for i := range count {
		b.points.SetRow(i, points[i*s.p:(i+1)*s.p])
	}
	simd.Best.BoundDistances(b.bounds, simd.RoundUpToLanes(s.n), b.rows, 0, s.n, b.points, count)
}

// findNearest fills dst with the rows nearest to the point of the given index, other than the excluded row.
func (b *boundedScan) findNearest(dst []Neighbour, index int, point []float64, excluded int) {
	s, k := b.space, len(dst)
	bounds := b.bounds[index*simd.RoundUpToLanes(s.n):][:s.n]
	b.candidates = b.candidates[:0]
	limitRank := k
	if excluded < 0 {
		limitRank--
	}
	limit := b.selector.findLimit(bounds, limitRank)
	if b.addCandidates(bounds, math.Inf(-1), limit, point, excluded) {
		needed := b.candidates[k-1].Distance
		if s.metric.kernel.Formula == simd.Euclidean {
			needed *= needed
		}
		needed = addRoundingMargin(needed)
		if needed <= limit || b.addCandidates(bounds, limit, needed, point, excluded) {
			copy(dst, b.candidates)
			return
		}
	}
	simd.Best.ScanDistances(s.metric.kernel, b.buffer, s.panels(), point)
	copy(dst, b.selector.selectNearest(b.buffer[:s.n], excluded, k))
}

// addCandidates adds the rows whose bounds are in (low, high], and sorts all candidates by their distances. It returns
// false if there are so many that a scan of all distances is quicker.
func (b *boundedScan) addCandidates(bounds []float64, low, high float64, point []float64, excluded int) bool {
	first := len(b.candidates)
	rows := b.selector.listAtMost(bounds, high)
	if len(rows) > len(bounds)/4 {
		return false
	}
	for _, row := range rows {
		if int(row) != excluded && bounds[row] > low {
			b.candidates = append(b.candidates, Neighbour{Row: row})
		}
	}
	for group := range slices.Chunk(b.candidates[first:], 4) {
		b.space.setDistances(group, point)
	}
	sortNeighbours(b.candidates)
	return true
}

// setDistances sets the Euclidean or squared distances from a point to up to four rows. Each sum is that of
// [simd.Metric.Distance], and their additions overlap.
func (s *Space) setDistances(group []Neighbour, point []float64) {
	getRow := func(i int) []float64 { return s.point(int(group[min(i, len(group)-1)].Row))[:len(point)] }
	row0, row1, row2, row3 := getRow(0), getRow(1), getRow(2), getRow(3)
	var sum0, sum1, sum2, sum3 float64
	for j, v := range point {
		d0, d1, d2, d3 := row0[j]-v, row1[j]-v, row2[j]-v, row3[j]-v
		sum0, sum1, sum2, sum3 = sum0+float64(d0*d0), sum1+float64(d1*d1), sum2+float64(d2*d2), sum3+float64(d3*d3)
	}
	for i, sum := range []float64{sum0, sum1, sum2, sum3}[:len(group)] {
		if s.metric.kernel.Formula == simd.Euclidean {
			sum = math.Sqrt(sum)
		}
		group[i].Distance = sum
	}
}

// findAllNeighboursByBounds fills nb.
func (s *Space) findAllNeighboursByBounds(ctx context.Context, nb *Neighbours) error {
	newScan := func() *boundedScan { return s.newBoundedScan(ctx, nb.K) }
	return forEachRange(ctx, s.n, queryBandRows, newScan, func(scan *boundedScan, start, end int) {
		scan.computeBounds(s.points[start*s.p : end*s.p])
		for i := start; i < end; i++ {
			scan.findNearest(nb.Of(i), i-start, s.point(i), i)
		}
	})
}
