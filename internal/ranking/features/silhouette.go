package features

import (
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/space"
)

// A silhouetteSample holds the distances from a few probe rows to a sample of the rows.
type silhouetteSample struct {
	probes, rows []int
	distances    rowTable // Row by row, each with its distance to every probe.
	isSampled    []bool   // By probe: it is one of the rows.
}

func newSilhouetteSample(s *space.Space) *silhouetteSample {
	const probeCount, rowCount = 128, 512
	sample := &silhouetteSample{probes: selectEvenly(s.N(), probeCount), rows: selectEvenly(s.N(), rowCount)}
	sample.distances = newRowTable(len(sample.rows), len(sample.probes))
	sample.isSampled = make([]bool, len(sample.probes))
	subset := s.Subset(slices.Concat(sample.probes, sample.rows))
	buffer := subset.NewBuffer()
	for u, row := range sample.rows {
		copy(sample.distances.Row(u), subset.DistancesInRange(len(sample.probes)+u, 0, len(sample.probes), buffer))
		if t, found := slices.BinarySearch(sample.probes, row); found {
			sample.isSampled[t] = true
		}
	}
	return sample
}

// addSilhouette adds the mean silhouette width of the probes, the share with a low one, and the ratio of the mean
// distances within and between clusters.
func (v *Vector) addSilhouette(sample *silhouetteSample, c clusters) {
	probeCount := len(sample.probes)
	labels := indexing.Gather(c.labels, sample.rows)
	members := simd.NewGroups(labels, len(c.sizes))
	sums, counts := sample.distances.sumByCluster(members), make([]float64, len(c.sizes))
	for cluster := range counts {
		counts[cluster] = float64(len(members.GetItems(cluster)))
	}
	totalSum := stats.Sum(sample.distances.getTotals()) / float64(len(sample.rows))
	var meanWidth, negativeShare, lowShare, withinSum float64
	for t, probe := range sample.probes {
		label := int(c.labels[probe])
		nearestMean := math.Inf(1)
		for other, count := range counts {
			if other != label && count > 0 {
				nearestMean = min(nearestMean, sums.Row(other)[t]/count)
			}
		}
		var width float64
		if count := counts[label] - convertBool(sample.isSampled[t]); count > 0 && !math.IsInf(nearestMean, 1) {
			ownMean := sums.Row(label)[t] / count
			withinSum += ownMean
			width = (nearestMean - ownMean) / max(nearestMean, ownMean, 1e-100)
		}
		meanWidth += width / float64(probeCount)
		negativeShare += convertBool(width < 0) / float64(probeCount)
		lowShare += convertBool(width < 0.25) / float64(probeCount)
	}
	v.keys[keySilhouette] = keyScale * meanWidth
	v.add(Compactness, meanWidth, math.Sqrt(negativeShare), lowShare, math.Log(1e-3+withinSum/totalSum))
}
