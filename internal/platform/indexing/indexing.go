// Package indexing makes lists of indexes, and selects and groups the elements of slices.
package indexing

import "slices"

// NewRange returns the indexes from 0 to count-1.
func NewRange[T int | int32](count int) []T {
	indexes := make([]T, count)
	for i := range indexes {
		indexes[i] = T(i)
	}
	return indexes
}

// ListExcept returns the indexes from 0 to count-1 that are not in excluded, which need not be sorted.
func ListExcept(count int, excluded []int) (indexes []int) {
	excluded = slices.Sorted(slices.Values(excluded))
	for i := range count {
		if _, found := slices.BinarySearch(excluded, i); !found {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Gather returns a new slice of the values at the given indexes.
func Gather[T any](values []T, indexes []int) []T {
	return GatherInto(make([]T, len(indexes)), values, indexes)
}

// GatherInto is [Gather] into dst, which it reuses if that has the capacity.
func GatherInto[T any](dst, values []T, indexes []int) []T {
	dst = slices.Grow(dst[:0], len(indexes))[:len(indexes)]
	for i, index := range indexes {
		dst[i] = values[index]
	}
	return dst
}

// GroupBy splits the items by key. The groups are in order of first appearance.
func GroupBy[T any, K comparable](items []T, getKey func(T) K) (groups [][]T) {
	groupIndexes := map[K]int{}
	for _, item := range items {
		key := getKey(item)
		if _, seen := groupIndexes[key]; !seen {
			groupIndexes[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupIndexes[key]] = append(groups[groupIndexes[key]], item)
	}
	return groups
}
