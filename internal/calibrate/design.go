package calibrate

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

// A sample is some or all rows of a table, with their clusters.
type sample struct {
	space      *space.Space
	partitions []partition.Partition
	weights    []float64 // Nil means 1 for every row.
}

func (s sample) selectRows(rows []int, weights []float64) sample {
	partitions := make([]partition.Partition, len(s.partitions))
	for i, p := range s.partitions {
		partitions[i] = p.Subset(rows)
	}
	return sample{s.space.Subset(rows), partitions, weights}
}

// A design holds each row's inclusion probability for Poisson sampling.
type design struct {
	probabilities  []float64
	minProbability float64
}

// newDesign gives every row the probability size/n. It raises that for the rows of small clusters, which samples would
// miss, and optionally for remote rows, which dominate the variance of sums of distances.
func newDesign(ctx context.Context, all sample, size int, seed uint64, includeRemoteRows bool) design {
	const rowsPerCluster, rowsPerClustering, remoteShare = 20, 500, 0.15
	d := design{make([]float64, all.space.N()), min(1, float64(size)/float64(all.space.N()))}
	if includeRemoteRows {
		copy(d.probabilities, getDistanceShares(ctx, all.space, seed))
	}
	for i, share := range d.probabilities {
		d.probabilities[i] = min(1, max(d.minProbability, remoteShare*float64(size)*share))
	}
	for _, p := range all.partitions {
		sizes := p.Sizes()
		targetRows := min(rowsPerCluster, float64(min(rowsPerClustering, size))/float64(len(sizes)))
		for i, label := range p {
			if label != partition.Noise {
				d.probabilities[i] = min(1, max(d.probabilities[i], targetRows/float64(sizes[label])))
			}
		}
	}
	return d
}

type distanceSharesKey uint64

// getDistanceShares returns each row's share of the squared distances to a few random rows. After cancellation the
// result is meaningless.
func getDistanceShares(ctx context.Context, s *space.Space, seed uint64) []float64 {
	const referenceCount, blockSize = 8, 4096
	shares, _ := space.Shared(ctx, s, distanceSharesKey(seed), func(ctx context.Context) ([]float64, error) {
		references := s.Subset(prng.SampleIndexes(prng.New(seed, "references"), s.N(), referenceCount))
		shares := make([]float64, s.N())
		err := parallel.Blocks(ctx, s.N(), blockSize, func(lo, hi int) {
			buffer := references.NewBuffer()
			for i := lo; i < hi; i++ {
				for _, distance := range references.DistancesFrom(s.Row(i), buffer) {
					shares[i] += distance * distance
				}
			}
		})
		if total := stats.Sum(shares); total > 0 {
			floats.Scale(1/total, shares)
		}
		return shares, err
	})
	return shares
}

// drawRows includes each row with its probability, and gives it the weight minProbability/probability.
func (d design) drawRows(rng *rand.Rand) (rows []int, weights []float64) {
	for i, probability := range d.probabilities {
		if rng.Float64() < probability {
			rows = append(rows, i)
			weights = append(weights, d.minProbability/probability)
		}
	}
	return rows, weights
}

// Thin draws about size rows, or all if there are no more, and oversamples small clusters and remote rows as the
// calibration does. An oversampled row has a weight below 1.
func Thin(
	ctx context.Context, s *space.Space, partitions []partition.Partition, size int, seed uint64,
) (rows []int, weights []float64) {
	if s.N() > size {
		return newDesign(ctx, sample{space: s, partitions: partitions}, size, seed, true).drawRows(prng.New(seed, "thin"))
	}
	for i := range s.N() {
		rows = append(rows, i)
		weights = append(weights, 1)
	}
	return rows, weights
}
