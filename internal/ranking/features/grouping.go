package features

import (
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/partition"
)

// A grouping is a partition without noise, with the list of each cluster's rows.
type grouping struct {
	clusters
	members   simd.Groups
	workspace *workspace
}

func newGrouping(labels partition.Partition, w *workspace) grouping {
	c := newClusters(labels)
	return grouping{c, simd.NewGroups(labels, len(c.sizes)), w}
}

// A rowTable holds the values of which each partition needs the sums by cluster.
type rowTable struct {
	simd.Matrix
	getTotals func() []float64
}

// newRowTable returns zeros, which the caller must replace before it calls sumByCluster.
func newRowTable(rowCount, columnCount int) rowTable {
	x := simd.NewMatrix(rowCount, simd.RoundUpTo8(columnCount))
	return rowTable{x, sync.OnceValue(func() []float64 {
		totals := make([]float64, x.Cols)
		simd.Best.SumGroup(totals, x, simd.NewGroups(make([]int32, rowCount), 1), 0)
		return totals
	})}
}

// sumByCluster returns a row of sums for each cluster. That of the largest is the remainder of the totals.
func (t rowTable) sumByCluster(members simd.Groups) simd.Matrix {
	sums, largest := simd.NewMatrix(members.Len(), t.Cols), 0
	for cluster := range members.Len() {
		if len(members.GetItems(cluster)) > len(members.GetItems(largest)) {
			largest = cluster
		}
	}
	copy(sums.Row(largest), t.getTotals())
	for cluster := range members.Len() {
		if cluster != largest {
			simd.Best.SumGroup(sums.Row(cluster), t.Matrix, members, cluster)
			floats.Sub(sums.Row(largest), sums.Row(cluster))
		}
	}
	return sums
}
