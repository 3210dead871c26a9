package describe

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

const (
	minSampleSize   = 250
	maxSampleSize   = 2500
	maxDoubtfulRows = 10
	maxExamples     = 3
)

// getSampleSize returns the number of rows whose pairwise distances are used, or 0 for all.
func (d *describer) getSampleSize() int {
	const pairBudget = 1.5e7 // A pair costs about 2 + columns/10 units of the budget.
	size := maxSampleSize
	if d.IsQuick && len(d.data.Variables) > 0 {
		size = min(size, max(minSampleSize, int(math.Sqrt(pairBudget/(2+float64(d.space.P())/10)))))
	}
	if d.space.IsLarge() || d.IsQuick && d.space.N() > size {
		return size
	}
	return 0
}

// describeDistances returns the parts of each description that follow from distances and, if those were sampled, the
// fitted rows drawn from each cluster. Without sampling, one pass over the distances serves all partitions.
func (d *describer) describeDistances(
	ctx context.Context, partitions []partition.Partition,
) (descriptions []Description, samples [][][]int, err error) {
	descriptions, samples = make([]Description, len(partitions)), make([][][]int, len(partitions))
	sampleSize := d.getSampleSize()
	if sampleSize == 0 && !slices.ContainsFunc(d.Transforms, func(t Transform) bool { return t != nil }) {
		return descriptions, samples, index.Inspect(ctx, d.space, partitions, index.Distances, index.Options{},
			func(i int, c *index.Clustering) {
				descriptions[i].Clusters = d.describeSeparation(c, partitions[i].Sizes(), c.Members)
			})
	}
	return descriptions, samples, parallel.For(ctx, len(partitions), func(ctx context.Context, i int) error {
		members := partitions[i].Members()
		measured := members
		if sampleSize > 0 {
			samples[i] = sampleClusters(members, len(partitions[i]), sampleSize, d.Seed)
			measured = samples[i]
		}
		rows := slices.Concat(measured...)
		if len(rows) == 0 {
			return nil
		}
		s, err := d.buildSubspace(ctx, i, rows)
		if err != nil {
			return err
		}
		err = index.Inspect(ctx, s, []partition.Partition{partitions[i].Subset(rows)}, index.Distances, index.Options{},
			func(_ int, c *index.Clustering) {
				descriptions[i].Clusters = d.describeSeparation(c, partitions[i].Sizes(), measured)
			})
		if err != nil || sampleSize == 0 {
			return err
		}
		descriptions[i].Sampled = len(rows)
		if d.kind != KindUnnamed || !s.HasCoordinates() || sampleSize == maxSampleSize {
			return nil
		}
		return d.selectCentralRows(ctx, i, descriptions[i].Clusters, members)
	})
}

// buildSubspace returns the space of some fitted rows in which partition i was found.
func (d *describer) buildSubspace(ctx context.Context, i int, rows []int) (*space.Space, error) {
	s := d.space.Subset(rows)
	if d.Transforms == nil {
		return s, nil
	}
	return s.Transform(ctx, d.Transforms[i])
}

// sampleClusters draws about sampleSize of rowCount rows, from each cluster in proportion to its size, but more from a
// small one.
func sampleClusters(members [][]int, rowCount, sampleSize int, seed uint64) [][]int {
	const minPerCluster = 50
	sample := make([][]int, len(members))
	for k, rows := range members {
		size := max(len(rows)*sampleSize/rowCount, min(minPerCluster, max(2, sampleSize/len(members)+1)))
		sample[k] = indexing.Gather(rows, prng.SampleIndexes(prng.New(seed, "describe", k), len(rows), size))
	}
	return sample
}

// describeSeparation takes the rows of c to be the fitted rows in members, cluster by cluster.
func (d *describer) describeSeparation(c *index.Clustering, sizes []int, members [][]int) []Cluster {
	clusters, votes := make([]Cluster, len(sizes)), make([]float64, len(sizes))
	for k, rows := range c.Members {
		cluster, doubtfulCount := Cluster{Label: k + 1, Size: sizes[k]}, 0
		clear(votes)
		for _, i := range rows {
			if len(sizes) > 1 {
				votes[c.Rows[i].Nearest]++
			}
			if c.Silhouette(i) < 0 {
				doubtfulCount++
			}
			cluster.Silhouette += c.Silhouette(i) / float64(len(rows))
		}
		if len(sizes) > 1 {
			cluster.Nearest = floats.MaxIdx(votes) + 1
		}
		cluster.Doubtful = doubtfulCount * sizes[k] / len(rows)
		getDoubt := func(t int) float64 { return -c.Silhouette(rows[t]) }
		for _, t := range selectTop(len(rows), maxDoubtfulRows, math.SmallestNonzeroFloat64, getDoubt) {
			cluster.DoubtfulRows = append(cluster.DoubtfulRows, d.data.Fitted[members[k][t]])
		}
		d.setExamples(&cluster, members[k], func(t int) float64 { return c.Rows[rows[t]].Within })
		clusters[k] = cluster
	}
	return clusters
}

// selectCentralRows replaces the examples with the rows nearest to each cluster's mean, which have the least mean
// squared distance to the others. Its cost is linear, so it can search far more rows than the sample of distances has.
func (d *describer) selectCentralRows(ctx context.Context, i int, clusters []Cluster, members [][]int) error {
	const maxCells = 1 << 20
	for k, rows := range sampleClusters(members, d.space.N(), max(maxCells/d.space.P(), minSampleSize), d.Seed) {
		s, err := d.buildSubspace(ctx, i, rows)
		if err != nil {
			return err
		}
		mean := make([]float64, s.P())
		for t := range rows {
			floats.AddScaled(mean, 1/float64(len(rows)), s.Row(t))
		}
		d.setExamples(&clusters[k], rows, func(t int) (squaredDistance float64) {
			for j, value := range s.Row(t) {
				squaredDistance += (value - mean[j]) * (value - mean[j])
			}
			return squaredDistance
		})
	}
	return nil
}

// setExamples sets the cluster's examples and typical row to those of fittedRows with the least distance.
func (d *describer) setExamples(c *Cluster, fittedRows []int, getDistance func(t int) float64) {
	c.Typical, c.Examples = d.data.Fitted[fittedRows[0]], nil
	getScore := func(t int) float64 { return -getDistance(t) }
	for _, t := range selectTop(len(fittedRows), maxExamples, math.Inf(-1), getScore) {
		c.Examples = append(c.Examples, Example{Row: d.data.Fitted[fittedRows[t]]})
	}
	if c.Examples != nil {
		c.Typical = c.Examples[0].Row
	}
}
