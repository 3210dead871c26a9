// Package defaultgrid holds the values of [method.Method].DefaultGrid that follow Van Craenendonck and Blockeel
// (2015), "Using internal validity measures to compare clustering algorithms": evenly spaced values, and at most
// 100 runs for each method.
package defaultgrid

import (
	"context"
	"slices"
	"strconv"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/space"
)

// maxRuns limits the size of a default grid, as long as the range of K allows it.
const maxRuns = 100

// MaxFullCovarianceColumns is the largest column count at which full-covariance mixtures are tried by default.
const MaxFullCovarianceColumns = 100

// GaussianMixture is EM as in scikit-learn's GaussianMixture. A wide table gets diagonal covariances, as a
// varying axis so that every point's name shows it.
func GaussianMixture(_ context.Context, s *space.Space, given method.Axes) ([]method.GridBlock, error) {
	models := given.GetFixedAxis("models", "VVV")
	if s.P() > MaxFullCovarianceColumns || s.P() >= s.N() {
		models = given.GetAxis("models", "VVI")
	}
	return []method.GridBlock{{
		models,
		given.GetFixedAxis("start", "kmeans"),
		given.GetFixedAxis("starts", "1"),
		given.GetFixedAxis("ridge", "1e-6"),
		given.GetFixedAxis("iterations", "100"),
		given.GetFixedAxis("gain", "1e-3"),
	}}, nil
}

// Spectral has a block for each kind of affinity. Any given affinity replaces all the default ones, and is removed
// from given so that it is not crossed with the other blocks.
func Spectral(ctx context.Context, s *space.Space, given method.Axes) (blocks []method.GridBlock, err error) {
	for _, name := range []string{"neighbours", "gamma", "sigma"} {
		if given[name] != nil {
			blocks = append(blocks, method.GridBlock{given.GetAxis(name)})
			delete(given, name)
		}
	}
	if blocks != nil {
		return blocks, nil
	}
	scales, err := getDistanceScales(ctx, s)
	var gammas []float64
	for j := 1.0; j <= 6 && scales.median > 0; j++ {
		sigma := j / 6 * scales.median
		gammas = append(gammas, 1/(2*sigma*sigma))
	}
	count := max(2, maxRuns/max(1, len(given[method.AxisK])))
	return []method.GridBlock{
		{{Name: "neighbours", Values: selectEvenly([]string{"5", "10", "15", "20", "25"}, count/2)}},
		{{Name: "gamma", Values: selectEvenly(formatDistinct(gammas), count-count/2)}},
	}, err
}

func getMinPtsAxis(given method.Axes) method.Axis {
	return given.GetAxis("minpts", "3", "5", "7", "10", "15")
}

// DBSCAN returns a grid with a block for each minpts, since the useful range of eps depends on it.
func DBSCAN(
	computeEpsRange func(ctx context.Context, s *space.Space, minPts int) (low, high float64, err error),
) func(context.Context, *space.Space, method.Axes) ([]method.GridBlock, error) {
	return func(ctx context.Context, s *space.Space, given method.Axes) ([]method.GridBlock, error) {
		minPtsAxis := getMinPtsAxis(given)
		parse := func(value string) int {
			minPts, _ := strconv.Atoi(value) // The parameter's Check has accepted it.
			return minPts
		}
		minPtsAxis.Values = slices.DeleteFunc(slices.Clone(minPtsAxis.Values), func(value string) bool {
			return parse(value) > s.N()
		})
		return parallel.Map(ctx, len(minPtsAxis.Values), func(ctx context.Context, i int) (method.GridBlock, error) {
			axis := minPtsAxis
			axis.Only = axis.Values[i]
			low, high, err := computeEpsRange(ctx, s, parse(axis.Only))
			return method.GridBlock{axis, given.GetAxis("eps", listMidpoints(low, high, 20)...)}, err
		})
	}
}

// HDBSCAN crosses minpts with the minimum cluster size.
func HDBSCAN(_ context.Context, _ *space.Space, given method.Axes) ([]method.GridBlock, error) {
	minSize := given.GetAxis("minsize", "5", "10", "20", "40", "80", "160")
	return []method.GridBlock{{getMinPtsAxis(given), minSize}}, nil
}

// MeanShift varies the bandwidth from the typical nearest-neighbour distance to half the diameter.
func MeanShift(ctx context.Context, s *space.Space, given method.Axes) ([]method.GridBlock, error) {
	scales, err := getDistanceScales(ctx, s)
	widest := scales.diameter / 2
	// In high dimensions distances concentrate, and every window of that radius would hold one row.
	if widest < 1.25*scales.nearest {
		widest = max(widest, scales.median)
	}
	bandwidth := given.GetAxis("bandwidth", listMidpoints(scales.nearest, widest, maxRuns)...)
	return []method.GridBlock{{given.GetFixedAxis("noise", "true"), bandwidth}}, err
}
