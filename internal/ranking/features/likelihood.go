package features

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/gauss"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/partition"
)

// moments holds the clusters' means and covariances on the principal axes.
type moments struct {
	grouping
	means       [][]float64
	pooled      gauss.Matrix
	covariances []gauss.Matrix // Each cluster's own, shrunk towards the pooled one by a few rows.
}

func (a *principalAxes) computeMoments(c grouping) *moments {
	const ridge = 1e-4
	p, sums := a.axisCount, a.products.sumByCluster(c.members)
	m := &moments{grouping: c, pooled: c.workspace.allocateSquare(p)}
	for k, size := range c.sizes {
		mean, products, scatter := sums.Row(k)[:p], sums.Row(k)[p:], c.workspace.allocateSquare(p)
		floats.Scale(1/float64(size), mean)
		for i := range p {
			row, sum := scatter.Row(i), float64(size)*mean[i]
			for j, product := range products[i*(i+1)/2:][:i+1] {
				row[j] = product - sum*mean[j]
			}
		}
		scatter.Mirror()
		simd.Best.Axpby(m.pooled.Data, 1, m.pooled.Data, 1/float64(max(1, len(c.labels)-len(c.sizes))), scatter.Data)
		m.means, m.covariances = append(m.means, mean), append(m.covariances, scatter)
	}
	for j := range p {
		m.pooled.Row(j)[j] += ridge
	}
	for k, scatter := range m.covariances {
		blendMatrices(scatter, scatter, m.pooled, 1, float64(p), float64(c.sizes[k]-1+p))
	}
	return m
}

// blendMatrices sets dst = (weightA·a + weightB·b) / divisor.
func blendMatrices(dst, a, b gauss.Matrix, weightA, weightB, divisor float64) {
	simd.Best.Axpby(dst.Data, weightA/divisor, a.Data, weightB/divisor, b.Data)
}

// getPenalties returns BIC's penalty per row for the parameters that the clusters add, with shared and own covariances.
func (m *moments) getPenalties() (shared, own float64) {
	p, rowCount := float64(m.pooled.P), float64(len(m.labels))
	unit := float64(len(m.sizes)-1) * math.Log(rowCount) / (2 * rowCount)
	return unit * (1 + p), unit * (1 + p + p*(p+1)/2)
}

// addClassificationFits adds the gain in classification log-likelihood per row over one Gaussian, less BIC's penalty,
// under two models, and returns their keys. In one the clusters share a covariance. In the other each has its own,
// shrunk by a quarter towards the shared one, at half the penalty.
func (v *Vector) addClassificationFits(m *moments) (sharedKey, ownKey float64) {
	entropy := partition.Entropy(m.sizes)
	sharedPenalty, ownPenalty := m.getPenalties()
	factor, blended := m.workspace.allocateFactor(m.pooled.P), m.workspace.allocateSquare(m.pooled.P)
	factor.Decompose(m.pooled, 0, nil)
	sharedFit, ownFit := -factor.LogDet/2-entropy-sharedPenalty, -entropy-ownPenalty/2
	for cluster, covariance := range m.covariances {
		blendMatrices(blended, covariance, m.pooled, 3, 1, 4)
		factor.Decompose(blended, 0, nil)
		ownFit -= float64(m.sizes[cluster]) / float64(len(m.labels)) * factor.LogDet / 2
	}
	v.add(Likelihood, compress(sharedFit), compress(ownFit))
	return keyScale * sharedFit, keyScale * ownFit
}

// addLikelihoods adds the classification fits, those with spherical and with unshrunk covariances, and the features of
// the mixture with the latter.
func (v *Vector) addLikelihoods(a *principalAxes, m *moments) {
	v.keys[keySharedFit], v.keys[keyOwnFit] = v.addClassificationFits(m)
	p, entropy, factor := float64(a.axisCount), partition.Entropy(m.sizes), m.workspace.allocateFactor(a.axisCount)
	stride := simd.RoundUpToLanes(len(a.sampleRows))
	distances, offsets := m.workspace.allocate(len(m.sizes)*stride), make([]float64, len(m.sizes))
	var meanLogDet, logDetSquares float64
	for cluster, covariance := range m.covariances {
		share := float64(m.sizes[cluster]) / float64(len(m.labels))
		factor.Decompose(covariance, 0, nil)
		meanLogDet += share * factor.LogDet
		logDetSquares += share * factor.LogDet * factor.LogDet
		factor.Invert()
		factor.Distances(distances[cluster*stride:], a.samplePanels, m.means[cluster])
		offsets[cluster] = math.Log(share) - factor.LogDet/2
	}
	_, penalty := m.getPenalties()
	unshrunkFit := -meanLogDet/2 - entropy - penalty
	v.add(Likelihood, compress(unshrunkFit), compress(unshrunkFit-v.keys[keyOwnFit]/keyScale), math.Log(penalty),
		math.Sqrt(max(0, logDetSquares-meanLogDet*meanLogDet))/p)

	var withinShare float64
	for j, variance := range a.variances {
		withinShare += m.pooled.At(j, j) * variance / stats.Sum(a.variances)
	}
	v.keys[keyScatter] = -3 * (math.Log(withinShare)*min(a.effectiveDimension, p)/2 + entropy)
	v.add(Compactness, math.Log(withinShare), compress(v.keys[keyScatter]), math.Log(m.pooled.At(0, 0)))
	v.addMixture(a, m, distances, offsets, penalty)
}

// addMixture takes the squared Mahalanobis distances from each cluster to the sample's rows, and overwrites them.
func (v *Vector) addMixture(a *principalAxes, m *moments, distances, offsets []float64, penalty float64) {
	stride, rowCount, p := simd.RoundUpToLanes(len(a.sampleRows)), float64(len(a.sampleRows)), float64(a.axisCount)
	var distanceSum, rootDistanceSum float64
	for t, row := range a.sampleRows {
		distance := distances[int(m.labels[row])*stride+t] / p
		distanceSum += distance
		rootDistanceSum += math.Sqrt(distance)
	}
	scales, logSums := slices.Repeat([]float64{-0.5}, len(offsets)), m.workspace.allocate(stride)
	simd.Best.Softmax(distances, distances, stride, scales, offsets, logSums, m.workspace.allocate(stride))
	var posteriorSum, misfitCount float64
	for t, row := range a.sampleRows {
		posterior := distances[int(m.labels[row])*stride+t]
		posteriorSum += posterior
		misfitCount += convertBool(posterior < 0.5)
	}
	fit := (stats.Sum(logSums[:len(a.sampleRows)]) + a.sampleSquares/2) / rowCount
	meanPosterior, misfitShare := posteriorSum/rowCount, misfitCount/rowCount
	v.keys[keyMixtureFit] = 20 * (fit - penalty)
	v.add(Likelihood, compress(fit), compress(fit-penalty), math.Log(1.002-meanPosterior), math.Log(0.002+misfitShare),
		rootDistanceSum/math.Sqrt(distanceSum*rowCount))
}
