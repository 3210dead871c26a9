package plotdata

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/partition"
)

// A Silhouette is one cluster's part of a silhouette plot. It is empty if the sample has none of its rows.
type Silhouette struct {
	Widths []float32 `json:"widths,omitempty"` // At evenly spaced ranks, from the largest down.
	Mean   float32   `json:"mean"`
	SE     float32   `json:"se,omitempty"` // Of the mean, if it comes from a sample.
}

func (v *View) addSilhouettes(ctx context.Context, in Input, s sample) error {
	if size := in.computePairwiseRowLimit(); size < min(maxDrawnRows, in.Space.N()) {
		s = in.drawSample(ctx, size)
	}
	if s.space != in.Space {
		v.SilhouetteRows = len(s.rows)
	}
	var clusteringIndexes []int
	var partitions []partition.Partition
	var clusters [][]int32
	first := partition.FirstEqual(s.labels)
	for i, labels := range s.labels {
		if p, given := partition.Renumber(labels); len(given) > 1 && first[i] == i {
			clusteringIndexes = append(clusteringIndexes, i)
			partitions = append(partitions, p)
			clusters = append(clusters, given)
		}
	}
	options := index.Options{Weights: s.weights}
	err := index.Inspect(ctx, s.space, partitions, index.Distances, options, func(t int, c *index.Clustering) {
		all := make([]Silhouette, in.Labels[clusteringIndexes[t]].K())
		for k, label := range clusters[t] {
			all[label] = newSilhouette(c, k, v.SilhouetteRows > 0)
		}
		v.Clusterings[clusteringIndexes[t]].Silhouettes = all
	})
	for i, same := range first {
		v.Clusterings[i].Silhouettes = v.Clusterings[same].Silhouettes
	}
	return err
}

func newSilhouette(c *index.Clustering, k int, sampled bool) (s Silhouette) {
	const totalBars, minBars = 160, 12 // In the whole plot, and for one cluster.
	type row struct{ width, weight float64 }
	rows, size := make([]row, len(c.Members[k])), c.Sizes[k]
	var mean, variance float64
	for t, i := range c.Members[k] {
		rows[t] = row{c.Silhouette(i), c.Weights[i] / size}
		mean += rows[t].weight * rows[t].width
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(b.width, a.width) })
	count, cumulativeWeight := min(len(rows), max(minBars, int(totalBars*size/c.Size))), 0.0
	for _, r := range rows {
		cumulativeWeight += r.weight
		for (float64(len(s.Widths))+0.5)/float64(count) < cumulativeWeight {
			s.Widths = append(s.Widths, roundToThousandths(r.width))
		}
		deviation := r.weight * (r.width - mean)
		variance += deviation * deviation
	}
	s.Mean = float32(mean)
	if sampled {
		s.SE = roundToThousandths(math.Sqrt(variance))
	}
	return s
}
