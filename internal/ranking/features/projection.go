package features

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/gauss"
	"github.com/clustwise/clustwise/internal/numeric/simd"
)

// addPairSeparations projects each cluster and its partner on their linear discriminant. It adds the distance between
// their means in standard deviations, and the depth of the valley between them in a histogram.
func (v *Vector) addPairSeparations(a *principalAxes, m *moments, partners []int32) {
	k, positions := len(m.sizes), m.workspace.allocate(slices.Max(m.sizes))
	separations, depths, significances := make([]float64, k), make([]float64, k), make([]float64, k)
	factor, covariance := m.workspace.allocateFactor(a.axisCount), m.workspace.allocateSquare(a.axisCount)
	difference, whitened := make([]float64, a.axisCount), make([]float64, covariance.Stride)
	var direction [simd.Lanes]float64
	for cluster, partner := range partners {
		if int(partner) < cluster && int(partners[partner]) == cluster {
			separations[cluster], depths[cluster] = separations[partner], depths[partner]
			significances[cluster] = significances[partner]
			continue
		}
		blendMatrices(covariance, m.covariances[cluster], m.covariances[partner], 1, 1, 2)
		factor.Decompose(covariance, 0, nil)
		factor.Invert()
		factor.Inverse.MultiplyRow(whitened, floats.SubTo(difference, m.means[partner], m.means[cluster]))
		squaredSeparation := floats.Dot(whitened, whitened) + 1e-9
		for j := range a.axisCount { // The two means project to a distance of 1.
			direction[j] = floats.Dot(factor.Inverse.Row(j), whitened[:a.axisCount]) / squaredSeparation
		}
		peak, valley := a.findValley(m, &direction, [2]int{cluster, int(partner)}, positions)
		separations[cluster] = math.Log(0.5 + math.Sqrt(squaredSeparation))
		depths[cluster] = (peak - valley) / (peak + valley + 2)
		significances[cluster] = compress((peak - valley) / math.Sqrt(peak+valley+2))
	}
	v.addSummary(Valleys, m.clusters, separations)
	v.addSummary(Valleys, m.clusters, depths)
	v.addSummary(Valleys, m.clusters, significances)
}

// findValley projects the rows of two clusters on the direction, with the first one's mean at 0. It returns the lesser
// of the counts near 0 and near 1, and the least count in a window of the same width between them.
func (a *principalAxes) findValley(
	m *moments, direction *[simd.Lanes]float64, pair [2]int, buffer []float64,
) (peak, valley float64) {
	const binsPerUnit, windowBins = 10, 3
	const binCount = binsPerUnit + windowBins
	var counts [binCount + 1]int // The last is for the rows outside the bins.
	offset := floats.Dot(direction[:a.axisCount], m.means[pair[0]])
	for _, cluster := range pair {
		for _, position := range simd.Best.ProjectGroup(buffer, a.scores, direction, m.members, cluster) {
			bin := uint(int((position-offset)*binsPerUnit+(windowBins/2.0+1)) - 1)
			counts[min(bin, binCount)]++
		}
	}
	var windows [binsPerUnit + 1]float64
	for bin := range windows {
		windows[bin] = float64(counts[bin] + counts[bin+1] + counts[bin+2])
	}
	return min(windows[0], windows[binsPerUnit]), slices.Min(windows[3 : binsPerUnit-2])
}

// addBimodality adds kurtosis minus squared skewness along each cluster's longest axis. It is 3 for a Gaussian, 1.8 for
// a uniform distribution and 1 for two points.
func (v *Vector) addBimodality(a *principalAxes, m *moments) {
	const priorRows = 10
	coefficients, buffer := make([]float64, len(m.sizes)), m.workspace.allocate(slices.Max(m.sizes))
	var meanSkewness float64
	for cluster, covariance := range m.covariances {
		var direction [simd.Lanes]float64
		a.findLongestAxis(direction[:a.axisCount], covariance)
		offset := floats.Dot(direction[:a.axisCount], m.means[cluster])
		var squares, cubes, fourthPowers float64
		for _, position := range simd.Best.ProjectGroup(buffer, a.scores, &direction, m.members, cluster) {
			x := position - offset
			squares += x * x
			cubes += x * x * x
			fourthPowers += x * x * x * x
		}
		size := float64(m.sizes[cluster])
		variance := squares/size + 1e-12
		skewness, kurtosis := cubes/size/(variance*math.Sqrt(variance)), fourthPowers/size/(variance*variance)
		coefficient := math.Log(max(1, min(kurtosis-skewness*skewness, 8)))
		coefficients[cluster] = (size*coefficient + priorRows) / (size + priorRows)
		meanSkewness += math.Log1p(math.Abs(skewness)) * size / float64(len(m.labels))
	}
	v.addSummary(Cohesion, m.clusters, coefficients)
	v.add(Cohesion, meanSkewness)
}

// findLongestAxis sets direction to weights on the scores that give about the first principal component, in the space's
// own distances, of a cluster with the given covariance of the scores.
func (a *principalAxes) findLongestAxis(direction []float64, covariance gauss.Matrix) {
	const iterationCount = 6
	product := make([]float64, covariance.Stride)
	for j, variance := range a.variances {
		direction[j] = variance * covariance.At(j, j)
	}
	for range iterationCount {
		covariance.MultiplyRow(product, direction)
		floats.MulTo(direction, product[:a.axisCount], a.variances)
		floats.Scale(1/max(floats.Max(direction), -floats.Min(direction)), direction)
	}
}
