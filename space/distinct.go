package space

import (
	"context"
	"slices"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/partition"
)

// FindDistinctRows returns the first k rows that all differ from each other, or fewer if there are no more.
func (s *Space) FindDistinctRows(k int) (rows []int) {
	for i := 0; i < s.n && len(rows) < k; i++ {
		if !slices.ContainsFunc(rows, func(j int) bool { return s.Distance(i, j) == 0 }) {
			rows = append(rows, i)
		}
	}
	return rows
}

// GroupEqualRows returns the partition into groups of equal rows, or nil if there are more than limit.
func (s *Space) GroupEqualRows(limit int) partition.Partition {
	if int64(limit) < s.minDistinctCount.Load() {
		return nil
	}
	// Counting further than necessary lets the calls of a sweep over K return at once.
	groups, firstRows := s.groupEqualRows(2 * min(limit, s.n))
	if len(firstRows) > limit {
		return nil
	}
	return groups
}

// groupEqualRows returns each row's group and each group's first row. It stops at the first group beyond limit.
func (s *Space) groupEqualRows(limit int) (groups partition.Partition, firstRows []int) {
	groups, firstRows = indexing.GroupEqualRows(s.n, s.point, limit)
	if count := int64(len(firstRows)); count > s.minDistinctCount.Load() {
		s.minDistinctCount.Store(count)
	}
	return groups, firstRows
}

// A Deduplicated is the space of the distinct rows of another, in order of first appearance.
type Deduplicated struct {
	*Space                     // The original space itself if that has no equal rows.
	Origin []int               // The first original row that equals each row.
	Counts []int32             // The number of original rows that equal each row.
	RowOf  partition.Partition // The row that equals each original row.
}

type deduplicatedKey struct{}

// Deduplicate returns the space of the distinct rows.
func (s *Space) Deduplicate(ctx context.Context) *Deduplicated {
	distinct, _ := Shared(ctx, s, deduplicatedKey{}, func(context.Context) (*Deduplicated, error) {
		groups, firstRows := s.groupEqualRows(s.n)
		d := &Deduplicated{Space: s, Origin: firstRows, Counts: make([]int32, len(firstRows)), RowOf: groups}
		for _, group := range groups {
			d.Counts[group]++
		}
		if len(firstRows) < s.n {
			d.Space = s.Subset(firstRows)
		}
		return d, nil
	})
	return distinct
}

// Expand returns the value of each original row, given that of each distinct row.
func (d *Deduplicated) Expand[T any](values []T) []T {
	expanded := make([]T, len(d.RowOf))
	for i, row := range d.RowOf {
		expanded[i] = values[row]
	}
	return expanded
}
