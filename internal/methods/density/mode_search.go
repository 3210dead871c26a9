package density

import (
	"context"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
	"github.com/clustwise/clustwise/space"
)

const (
	maxIterations = 301
	tolerance     = 1e-3 // A trajectory ends with a step of at most this share of the bandwidth.
)

// An endpoint is where a trajectory stopped, with the number of rows in its last window.
type endpoint struct {
	point  []float64
	weight int
}

// A window is a set of rows, with one bit for each position, and their sum.
type window struct {
	marks  []uint64
	sum    []float64
	weight int
}

// A trajectory is the current iterate from one row. Its point is the mean of its window.
type trajectory struct {
	window
	point       []float64
	id          windowID
	isConverged bool
}

// A windowID identifies a window: two different ones collide with a probability of about 2^-64.
type windowID struct {
	hash   uint64
	weight int
}

// searchModes follows a trajectory from every row, and returns the distinct endpoints and the iteration count.
// Trajectories that reach the same window coincide from then on, so only the first continues.
func searchModes(ctx context.Context, s *space.Space, h float64) (endpoints []endpoint, iterations int, err error) {
	tree, err := buildBallTree(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	searcher, trajectories := tree.newRangeSearcher(h), newTrajectories(tree)
	visited, reached := make(map[windowID]struct{}, len(trajectories)), map[windowID]struct{}{}
	for ; len(trajectories) > 0; iterations++ {
		const batch = 8 * simd.BallQueryCount
		newWorker := func() *shiftWorker { return newShiftWorker(searcher, h) }
		shiftBatch := func(ctx context.Context, m *shiftWorker, lo, hi int) error {
			defer progress.Advance(ctx, float64(hi-lo)/float64(len(trajectories)))
			m.shiftAll(trajectories[lo:hi])
			return nil
		}
		if err := parallel.BlocksWith(progress.Next(ctx, 0.15), len(trajectories), batch, newWorker, shiftBatch); err != nil {
			return nil, 0, err
		}
		trajectories = slices.DeleteFunc(trajectories, func(p *trajectory) bool {
			if !p.isConverged && iterations+1 < maxIterations {
				return !addIfAbsent(visited, p.id)
			}
			if addIfAbsent(reached, p.id) {
				endpoints = append(endpoints, endpoint{slices.Clone(p.point), p.weight})
			}
			return true
		})
	}
	return endpoints, iterations, nil
}

// addIfAbsent adds an ID to a set and reports whether it was new.
func addIfAbsent(set map[windowID]struct{}, id windowID) bool {
	size := len(set)
	set[id] = struct{}{}
	return len(set) > size
}

// newTrajectories returns a trajectory with an empty window at every row, except a duplicate of the one before.
func newTrajectories(t *ballTree) (trajectories []*trajectory) {
	words, width := (t.n+63)/64, simd.RoundUpToLanes(t.p)
	all, marks := make([]trajectory, t.n), make([]uint64, t.n*words)
	sums, points := make([]float64, t.n*width), slices.Clone(t.rows)
	for i := range all {
		if i == 0 || !slices.Equal(t.row(i), t.row(i-1)) {
			all[i] = trajectory{marks: marks[i*words:][:words], sum: sums[i*width:][:width],
				point: points[i*t.p:][:t.p]}
			trajectories = append(trajectories, &all[i])
		}
	}
	return trajectories
}

// A shiftWorker moves trajectories on one thread.
type shiftWorker struct {
	*rangeSearcher
	query               *query
	maxFinalSquaredStep float64  // The squared length of a last step.
	hits                []uint64 // By block, as the query gives them.
	marks               [simd.BallQueryCount][]uint64
	changed             []uint64
}

func newShiftWorker(r *rangeSearcher, h float64) *shiftWorker {
	words := (r.n + 63) / 64
	m := &shiftWorker{rangeSearcher: r, query: r.newQuery(), maxFinalSquaredStep: findMaxSquare(tolerance * h),
		hits: make([]uint64, 4*words), changed: make([]uint64, words)}
	for q := range m.marks {
		m.marks[q] = make([]uint64, words)
	}
	m.query.onBlock = func(block int, hits uint64) bool {
		m.hits[block] = hits
		return true
	}
	m.query.onRange = func(lo, hi int) {
		for block := lo / branchCount; block < hi/branchCount; block++ {
			m.hits[block] = ^uint64(0)
		}
		if hi%branchCount > 0 {
			m.hits[hi/branchCount] = (1<<(hi%branchCount) - 1) * 0x0001_0001_0001_0001
		}
	}
	return m
}

// shiftAll moves each trajectory once. Neighbours in the list are near each other, so their windows are similar.
func (m *shiftWorker) shiftAll(trajectories []*trajectory) {
	before := trajectories[0]
	for group := range slices.Chunk(trajectories, simd.BallQueryCount) {
		m.query.setPoints(len(group), func(i int) []float64 { return group[i].point })
		clear(m.hits)
		m.run(m.query)
		m.splitHits()
		for q, p := range group {
			m.shift(p, m.marks[q], &before.window)
			before = p
		}
	}
}

// splitHits gives each point its own marks, by transposing 4 × 4 groups of 16 bits.
func (m *shiftWorker) splitHits() {
	const even, low = 0x0000_ffff_0000_ffff, 0x0000_0000_ffff_ffff
	for w := range m.changed {
		h := m.hits[4*w:][:4]
		a, b := h[0]&even|h[1]&even<<16, h[0]>>16&even|h[1]&^even
		c, d := h[2]&even|h[3]&even<<16, h[2]>>16&even|h[3]&^even
		m.marks[0][w], m.marks[1][w] = a&low|c<<32, b&low|d<<32
		m.marks[2][w], m.marks[3][w] = a>>32|c&^low, b>>32|d&^low
	}
}

// shift moves a trajectory to the mean of the marked rows.
func (m *shiftWorker) shift(p *trajectory, marks []uint64, other *window) {
	if !m.updateWindow(&p.window, marks, other) {
		p.isConverged = true
		return
	}
	var length float64
	for j, sum := range p.sum[:m.p] {
		mean := sum / float64(p.weight)
		length += (mean - p.point[j]) * (mean - p.point[j])
		p.point[j] = mean
	}
	p.id, p.isConverged = windowID{hashWords(marks), p.weight}, length <= m.maxFinalSquaredStep
}

// updateWindow makes w the window of the marked rows, and reports whether that changed it. The new sum comes
// from w's old one, from the other window's or from zero, whichever takes the fewest rows.
func (m *shiftWorker) updateWindow(w *window, marks []uint64, other *window) bool {
	var weight, fromOwn, fromOther int
	own, others := w.marks[:len(marks)], other.marks[:len(marks)]
	for i, word := range marks {
		weight += bits.OnesCount64(word)
		fromOwn += bits.OnesCount64(word ^ own[i])
		fromOther += bits.OnesCount64(word ^ others[i])
	}
	switch {
	case fromOwn == 0 || weight == 0:
		return false
	case weight <= min(fromOwn, fromOther):
		clear(w.sum)
		simd.Best.AddMarked(w.sum, m.rows, m.p, marks, 1)
	case fromOther < fromOwn:
		copy(w.sum, other.sum)
		own = others
		fallthrough
	default:
		m.addDifference(w.sum, marks, own, 1)
		m.addDifference(w.sum, own, marks, -1)
	}
	copy(w.marks, marks)
	w.weight = weight
	return true
}

// addDifference adds sign times the rows that are marked in one set and not in another.
func (m *shiftWorker) addDifference(sum []float64, marks, except []uint64, sign float64) {
	for i, word := range marks {
		m.changed[i] = word &^ except[i]
	}
	simd.Best.AddMarked(sum, m.rows, m.p, m.changed, sign)
}

var hashSeed = sync.OnceValue(maphash.MakeSeed)

func hashWords(words []uint64) uint64 {
	return maphash.Bytes(hashSeed(), unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words)))
}
