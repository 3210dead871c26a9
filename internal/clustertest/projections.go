package clustertest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/methods/kmeans"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/parallel"
)

// A view is a subspace of leading principal axes, in which k-means proposes directions.
type view struct {
	axisCount     int
	whiten        bool // Scale the axes to unit variance, which separates parallel elongated clusters.
	clusterCounts []int
}

var views = [...]view{
	{axisCount: 2, clusterCounts: []int{2, 3, 4, 6, 12, 24}},
	{axisCount: 4, whiten: true, clusterCounts: []int{2, 3, 4, 6}},
	{axisCount: 6, clusterCounts: []int{2, 3, 4, 6}},
	{axisCount: maxAxes, clusterCounts: []int{2, 3, 4, 8, 24}},
	{axisCount: maxAxes, whiten: true, clusterCounts: []int{4, 12}},
}

const (
	minRowsPerCluster = 15
	minRowsPerAxis    = 10
)

// testProjections looks for a valley along single columns and along the discriminants of adjacent k-means clusters.
// Every projection of a log-concave density, or of a convex part of it, is unimodal.
func testProjections(ctx context.Context, data *testData) (finding, error) {
	// The coefficients are fitted to simulated null tables. The penalties make the score's distribution nearly
	// independent of the table's size, but it is higher for curved bands than for convex supports.
	null := gumbel{location: 3.2 + 3*min(1.2, max(0, estimateNegentropy(data)-0.45)), scale: 1.05}
	result, best := finding{pValue: 1}, valley{}
	for _, stage := range listSearchStages(data) {
		groups, err := parallel.Map(ctx, len(stage), func(ctx context.Context, i int) ([][]valley, error) {
			return stage[i](ctx)
		})
		if err == nil {
			best, err = selectBestValley(ctx, data, slices.Concat(groups...), best)
		}
		if err != nil {
			return result, err
		}
		if best.positions != nil {
			result = finding{projectionStatistic, null.computePValue(best.score), best.describe()}
		}
		if result.pValue <= conclusivePValue {
			break
		}
	}
	return result, nil
}

// selectBestValley returns the valley with the highest score after the correction for curvature, among best and those
// of the groups. A second valley of the same group is nearly independent evidence, and adds to the score of the first.
func selectBestValley(ctx context.Context, data *testData, groups [][]valley, best valley) (valley, error) {
	const nullScore = 2.5 // A typical score of a fit's second valley under the null hypothesis.
	neighbors, err := data.graphSpace.Neighbours(ctx, listLength)
	if err != nil {
		return best, err
	}
	graph := neighborGraph{neighbors, data.graphSpace, estimateDimension(neighbors, data.rowCount)}
	for _, valleys := range groups {
		slices.SortStableFunc(valleys, func(a, b valley) int { return cmp.Compare(b.score, a.score) })
		var first, second valley
		for _, v := range valleys {
			// The correction is expensive and never raises a score, so stop once it cannot change the result.
			if v.score <= second.score || max(first.score, v.score)+max(0, v.score-nullScore) <= best.score {
				break
			}
			v.score = graph.correctForCurvature(v)
			if v.score > first.score {
				first, second = v, first
			} else if v.score > second.score {
				second = v
			}
		}
		first.score += max(0, second.score-nullScore)
		if first.score > best.score {
			best = first
		}
	}
	return best, nil
}

// A valleySearch returns groups of valleys: one for a k-means fit, or one for each column that has a valley.
type valleySearch func(context.Context) ([][]valley, error)

// listSearchStages returns the cheap searches, which settle most tables that have clusters, and then the others.
func listSearchStages(data *testData) (stages [2][]valleySearch) {
	const maxCheapK = 4
	stages[0] = append(stages[0], func(context.Context) ([][]valley, error) {
		return slices.Collect(slices.Chunk(findColumnValleys(data), 1)), nil
	})
	previousAxisCounts := map[bool]int{true: 1} // By view.whiten.
	for index, v := range views {
		axisCount := min(v.axisCount, len(data.deviations), max(2, data.rowCount/minRowsPerAxis))
		if axisCount <= previousAxisCounts[v.whiten] {
			continue
		}
		previousAxisCounts[v.whiten] = axisCount
		x := mat.DenseCopyOf(data.scores.Slice(0, data.rowCount, 0, axisCount))
		if v.whiten {
			x.Apply(func(_, j int, score float64) float64 { return score / data.deviations[j] }, x)
		}
		panels := simd.Pack(x.RawMatrix().Data, axisCount)
		for _, k := range v.clusterCounts {
			if k > max(3, data.rowCount/minRowsPerCluster) {
				break
			}
			stage := 0
			if k > maxCheapK {
				stage = 1
			}
			stages[stage] = append(stages[stage], func(ctx context.Context) ([][]valley, error) {
				valleys, err := findClusterValleys(ctx, x, panels, k, prng.Seed(data.seed, "view", index))
				return [][]valley{valleys}, err
			})
		}
	}
	return stages
}

// findColumnValleys returns the valleys in single columns and principal axes, with a Bonferroni penalty.
func findColumnValleys(data *testData) (valleys []valley) {
	columns := slices.Clip(data.columns)
	for j := 2; j < len(data.deviations); j++ { // The views cover the first two axes.
		columns = append(columns, mat.Col(nil, j, data.scores))
	}
	penalty := max(0, math.Log(float64(len(columns))/2))
	for _, column := range columns {
		scratch := slices.Clone(column)
		lower, upper := stats.Quantile(scratch, 0.01), stats.Quantile(scratch, 0.99)
		if lower == upper {
			continue
		}
		for i, value := range column {
			scratch[i] = (value - lower) / (upper - lower)
		}
		if v, found := findValley(scratch, data.scores, penalty); found {
			valleys = append(valleys, v)
		}
	}
	return valleys
}

// findClusterValleys returns the valleys between adjacent centres of k-means. x and panels hold the same rows.
func findClusterValleys(ctx context.Context, x *mat.Dense, panels simd.Panels, k int, seed uint64) ([]valley, error) {
	fit, err := kmeans.Fit(ctx, x.RawMatrix().Data, panels.P, k, kmeans.Options{Starts: 2, Passes: 8, Seed: seed})
	if err != nil {
		return nil, err
	}
	model := newClusterModel(x, panels, fit)
	penalty := computeFitPenalty(panels.P, panels.N/k)
	hasValley := func(a, b int) bool {
		_, found := findValley(model.projectPair(a, b), x, penalty)
		return found
	}
	var valleys []valley
	for _, pair := range findAdjacentPairs(model.centers) {
		a, b := pair[0], pair[1]
		v, found := findValley(model.projectPair(a, b), x, penalty)
		if !found {
			continue
		}
		// The nearest excluded cluster may join the two without a valley, as the bend of a U joins its arms.
		laterals := findLateralClusters(model.centers, a, b)
		if len(laterals) == 0 || hasValley(a, laterals[0].cluster) || hasValley(laterals[0].cluster, b) {
			valleys = append(valleys, v)
		}
	}
	return valleys, nil
}

// computeFitPenalty returns by how much fitting a direction in axisCount dimensions, to clusters of clusterSize rows,
// raises the score of a spurious valley. The coefficients are fitted to simulated uniform boxes.
func computeFitPenalty(axisCount, clusterSize int) float64 {
	return 0.2 * float64(max(0, axisCount-2)) / (1 + float64(clusterSize)/120)
}
