package study

import (
	"slices"

	"github.com/clustwise/clustwise/internal/platform/indexing"
)

// listDistinct returns the keys of the items in order of first appearance.
func listDistinct[T any](items []T, getKey func(T) string) (keys []string) {
	for _, group := range indexing.GroupBy(items, getKey) {
		keys = append(keys, getKey(group[0]))
	}
	return keys
}

// filter returns a new slice of the items that satisfy the predicate.
func filter[T any](items []T, predicate func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !predicate(item) })
}

func groupByDataset(rows []Row) [][]Row {
	return indexing.GroupBy(rows, func(r Row) string { return r.Dataset })
}

// collectValues returns the defined values of one index.
func collectValues(rows []Row, indexName string) (values []float64) {
	for _, row := range rows {
		if value, ok := row.Value(indexName); ok {
			values = append(values, value)
		}
	}
	return values
}

// methodScores maps a method to its value of one index. An undefined value is absent.
type methodScores = map[string]float64

// collectScores returns the scores of one index on each data set that has any.
func collectScores(datasets [][]Row, indexName string) (scoreTable []methodScores) {
	for _, rows := range datasets {
		scores := methodScores{}
		for _, row := range rows {
			if value, ok := row.Value(indexName); ok {
				scores[row.Method] = value
			}
		}
		if len(scores) > 0 {
			scoreTable = append(scoreTable, scores)
		}
	}
	return scoreTable
}
