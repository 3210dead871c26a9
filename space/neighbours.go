package space

import (
	"context"
	"slices"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
)

// A Neighbour is a row and its distance from another.
type Neighbour struct {
	Distance float64
	Row      int32
}

func (a Neighbour) isBefore(b Neighbour) bool {
	return a.Distance < b.Distance || a.Distance == b.Distance && a.Row < b.Row
}

// Neighbours holds the K nearest other rows of every row.
type Neighbours struct {
	K     int
	lists []Neighbour
}

// Of returns row i's neighbours, nearest first and the lowest row first among equals.
func (nb *Neighbours) Of(i int) []Neighbour { return nb.lists[i*nb.K : (i+1)*nb.K] }

// getSharedNeighbourCount returns the length of the lists that serve every smaller request. Longer lists cost little on
// a small table.
func (s *Space) getSharedNeighbourCount() int {
	if s.n <= 5000 {
		return 30
	}
	return 24
}

type neighboursKey int

// Neighbours returns lists of at least min(k, n-1) rows each.
func (s *Space) Neighbours(ctx context.Context, k int) (*Neighbours, error) {
	k = min(max(k, s.getSharedNeighbourCount()), s.n-1)
	return Shared(ctx, s, neighboursKey(k), func(ctx context.Context) (*Neighbours, error) {
		nb := &Neighbours{k, make([]Neighbour, s.n*k)}
		if s.metric.isVectorised() && !s.IsStored() {
			if distinct := s.Deduplicate(ctx); distinct.n < s.n {
				return nb, s.expandNeighbours(ctx, distinct, nb)
			}
		}
		ctx = progress.Next(ctx, 0.1)
		tree, err := s.selectSearchTree(ctx, k, 1)
		if err != nil {
			return nil, err
		}
		if tree != nil {
			return nb, tree.findAllNeighbours(ctx, nb)
		}
		if s.hasBounds() && !s.IsStored() {
			return nb, s.findAllNeighboursByBounds(ctx, nb)
		}
		newScratch := func() *selector { return newSelector(s.n, k) }
		return nb, forEachRow(ctx, s, newScratch, func(sel *selector, i int, distances []float64) error {
			copy(nb.Of(i), sel.selectNearest(distances, i, k))
			progress.Advance(ctx, 1/float64(s.n))
			return nil
		})
	})
}

// GetCachedNeighbours returns the lists that serve all small requests if they are already computed, and otherwise nil.
// That depends on timing, so it may steer the work, never a result.
func (s *Space) GetCachedNeighbours() *Neighbours {
	return parallel.Peek[*Neighbours](&s.memo, neighboursKey(min(s.getSharedNeighbourCount(), s.n-1)))
}

// selectSearchTree returns the k-d tree if a search for k rows costs at most maxRelativeCost times a scan of all rows,
// and otherwise nil. Results are the same either way.
func (s *Space) selectSearchTree(ctx context.Context, k int, maxRelativeCost float64) (*kdTree, error) {
	if k > maxTreeNeighbours {
		return nil, nil
	}
	tree, err := s.buildSearchTree(ctx)
	if err != nil || tree == nil || tree.estimateRelativeCost(k) > maxRelativeCost {
		return nil, err
	}
	return tree, nil
}

// forEachRange calls task in parallel for consecutive ranges of the given size that cover [0, n), and reports progress.
func forEachRange[S any](ctx context.Context, n, size int, newScratch func() S, task func(S, int, int)) error {
	return parallel.BlocksWith(ctx, n, size, newScratch, func(ctx context.Context, scratch S, start, end int) error {
		task(scratch, start, end)
		progress.Advance(ctx, float64(end-start)/float64(n))
		return nil
	})
}

func (t *kdTree) findAllNeighbours(ctx context.Context, nb *Neighbours) error {
	return forEachRange(ctx, len(t.rows), treeTaskRows, t.newSearch, func(q *kdSearch, start, end int) {
		for _, row := range t.rows[start:end] {
			q.findNearest(nb.Of(int(row)), t.space.point(int(row)), row)
		}
	})
}

// expandNeighbours fills nb from the lists of the distinct rows. Those suffice: the first copy of each of a row's K
// nearest rows is among the K nearest too.
func (s *Space) expandNeighbours(ctx context.Context, distinct *Deduplicated, nb *Neighbours) error {
	distinctLists, err := distinct.Neighbours(ctx, nb.K)
	if err != nil {
		return err
	}
	copies := distinct.RowOf.Members()
	return parallel.Blocks(ctx, distinct.n, 1024, func(start, end int) {
		var nearest []Neighbour // Starts with the K+1 nearest rows, a group's own included.
		appendCopies := func(rows []int, distance float64) {
			for _, row := range rows[:min(len(rows), nb.K+1)] {
				nearest = append(nearest, Neighbour{distance, int32(row)})
			}
		}
		for group := start; group < end; group++ {
			rows := copies[group]
			nearest = nearest[:0]
			appendCopies(rows, s.metric.kernel.Distance(s.point(rows[0]), s.point(rows[0])))
			for _, other := range distinctLists.Of(group) {
				if len(nearest) > nb.K && other.Distance > max(nearest[0].Distance, nearest[len(nearest)-1].Distance) {
					break
				}
				appendCopies(copies[other.Row], other.Distance)
			}
			sortNeighbours(nearest)
			for _, row := range rows {
				own := slices.IndexFunc(nearest[:nb.K], func(other Neighbour) bool { return int(other.Row) == row })
				copy(nb.Of(row), nearest)
				if own >= 0 {
					copy(nb.Of(row)[own:], nearest[own+1:])
				}
			}
		}
	})
}
