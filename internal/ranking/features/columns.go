package features

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/partition"
)

// addColumns adds how the share of variance that the clusters explain is distributed over the columns. A partition
// that only repeats one or two columns explains those fully and the others hardly at all.
func (v *Vector) addColumns(a *principalAxes, g grouping) {
	c, sums := g.clusters, a.columns.sumByCluster(g.members)
	p, rowCount, k := a.columnCount, float64(len(c.labels)), float64(len(c.sizes))
	means := make([][]float64, len(c.sizes)) // Of each column, and then of its square.
	for cluster, size := range c.sizes {
		means[cluster] = sums.Row(cluster)[:2*p]
		floats.Scale(1/float64(size), means[cluster])
	}
	shares := make([]float64, p)
	var meanShare, relatedShare, information, cappedInformation, discreteShare float64
	for j := range shares {
		for cluster, size := range c.sizes {
			shares[j] += means[cluster][j] * means[cluster][j] * float64(size) / rowCount
		}
		share := max(0, 1-(1-shares[j])*(rowCount-1)/max(1, rowCount-k))
		shares[j] = share
		meanShare += share / float64(p)
		relatedShare += convertBool(share > 0.1) / float64(p)
		information -= math.Log(1.005-min(share, 1)) / 2
		cappedInformation -= math.Log(1-0.75*min(share, 1)) / 2
		if a.isDiscrete[j] {
			discreteShare = max(discreteShare, share)
		}
	}
	v.addColumnContrasts(c, means, shares)
	slices.Sort(shares)
	entropy := partition.Entropy(c.sizes)
	v.keys[keyReferenceColumns] = 3 * (cappedInformation - entropy)
	v.add(Columns, shares[p-1], shares[max(0, p-2)], shares[max(0, p-4)], shares[p/2], meanShare, relatedShare,
		discreteShare, compress(information-entropy), math.Log(0.1+cappedInformation/(entropy+0.01)))
}

// addColumnContrasts adds how far each cluster is from its nearest one in all columns but the one in which they differ
// most, which is little if only that column separates them. It also adds each cluster's least variance in a column.
func (v *Vector) addColumnContrasts(c clusters, means [][]float64, explainedShares []float64) {
	const maxClusters = 30 // More make the search for the nearest costly, and are no artefact of one column.
	k, p := len(means), len(explainedShares)
	remainders, remainderShares, logVariances := make([]float64, k), make([]float64, k), make([]float64, k)
	for cluster, mean := range means {
		minVariance := math.Inf(1)
		for j := range p {
			if explainedShares[j] > 0 {
				minVariance = min(minVariance, mean[p+j]-mean[j]*mean[j])
			}
		}
		logVariances[cluster] = math.Log(0.003 + max(0, min(minVariance, 2)))
		if p < 3 || k > maxClusters {
			remainderShares[cluster] = 0.5
			continue
		}
		minRemainder, minShare := math.Inf(1), 1.0
		for other := range k {
			var total, largest float64
			for j, otherMean := range means[other][:p] {
				square := (mean[j] - otherMean) * (mean[j] - otherMean)
				total += square
				if square > largest {
					largest = square
				}
			}
			if other != cluster && total-largest < minRemainder {
				minRemainder, minShare = total-largest, (total-largest)/(total+1e-9)
			}
		}
		remainders[cluster], remainderShares[cluster] = math.Log(0.05+minRemainder), minShare
	}
	v.addSummary(Columns, c, remainders)
	v.addSummary(Columns, c, remainderShares)
	v.addSummary(Columns, c, logVariances)
}
