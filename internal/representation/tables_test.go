package representation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/testutil"
)

// generateInput standardises the table whose cell (i, j) is generateCell(rng, i, j).
func generateInput(seed uint64, rowCount, columnCount int, generateCell func(rng *rand.Rand, i, j int) float64) Input {
	rng := prng.New(seed, "test")
	input := Input{X: mat.NewDense(rowCount, columnCount, nil), Seed: seed}
	values := make([]float64, rowCount)
	for j := range columnCount {
		for i := range values {
			values[i] = generateCell(rng, i, j)
		}
		center, spread := stat.MeanStdDev(values, nil)
		if !(spread > 0) {
			spread = 1
		}
		for i, value := range values {
			input.X.Set(i, j, (value-center)/spread)
		}
		input.Columns = append(input.Columns, Column{Name: fmt.Sprint("x", j), Center: center, Spread: spread})
	}
	return input
}

// generateSparseSignal returns 3 clusters that differ by multiples of separation in the first informativeCount columns.
// The columns have various units.
func generateSparseSignal(rowCount, columnCount, informativeCount int, separation float64) Input {
	return generateInput(1, rowCount, columnCount, func(rng *rand.Rand, i, j int) float64 {
		value := rng.NormFloat64()
		if j < informativeCount {
			value += separation * float64((i+j)%3)
		}
		return value * math.Pow(10, float64(j%4))
	})
}

// generateCounts returns Poisson counts of 4 cell types, with depths that vary by a factor of 13.
func generateCounts() Input {
	return generateInput(1, 240, 150, func(rng *rand.Rand, i, j int) float64 {
		rate := float64(1+i%13) * math.Exp(float64(j%9)/2-4)
		if j%8 == i%4 {
			rate *= 5
		}
		return distuv.Poisson{Lambda: rate, Src: rng}.Rand()
	})
}

// generateVectors returns 8 clusters of directions in 80 columns of one unit. The rows' lengths vary by a factor of 7.
func generateVectors() Input {
	x, _ := testutil.GenerateBlobs(1, 240, 80, 8, 1)
	return generateInput(1, 240, 80, func(_ *rand.Rand, i, j int) float64 {
		return x.At(i, j) * float64(1+i%7) * float64(1+j%3)
	})
}

// generateAmounts returns 3 log-normal clusters in columns 0 to 2, and a signed column with two gross outliers.
func generateAmounts() Input {
	return generateInput(1, 300, 4, func(rng *rand.Rand, i, j int) float64 {
		value := rng.NormFloat64()/2 + float64((i+j)%3)
		switch {
		case j < 3:
			return math.Exp(value + 3*float64(j))
		case i < 2:
			return -1e4
		}
		return value
	})
}

// generateOutliers returns 3 clusters in column 0, which also has two gross outliers, and a column of noise.
func generateOutliers() Input {
	return generateInput(1, 300, 2, func(rng *rand.Rand, i, j int) float64 {
		if j == 0 && i < 2 {
			return -1e4
		}
		return rng.NormFloat64() + float64(4*(1-j)*(i%3))
	})
}

// generateRectangle returns uniform rows in a rectangle with the given aspect ratio.
func generateRectangle(ratio float64) Input {
	return generateInput(1, 200, 2, func(rng *rand.Rand, _, j int) float64 {
		return rng.Float64() * math.Pow(ratio, float64(j))
	})
}

func findProposal(t *testing.T, input Input, name string) Fitted {
	t.Helper()
	proposals := testutil.Must(Propose(t.Context(), input))
	index := slices.Index(listProposalNames(proposals), name)
	if index < 0 {
		t.Fatalf("proposals %v lack %s", listProposalNames(proposals), name)
	}
	return proposals[index]
}

func listProposalNames(proposals []Fitted) (names []string) {
	for _, proposal := range proposals {
		names = append(names, proposal.Representation.Name)
	}
	return names
}

// measureBetweenShare returns the share of the variance of x that lies between the clusters i % clusterCount.
func measureBetweenShare(x *mat.Dense, clusterCount int) float64 {
	rowCount, columnCount := x.Dims()
	var between, total float64
	for j := range columnCount {
		column, means := mat.Col(nil, j, x), make([]float64, clusterCount)
		for i, value := range column {
			means[i%clusterCount] += value * float64(clusterCount) / float64(rowCount)
		}
		between += stat.PopVariance(means, nil)
		total += stat.PopVariance(column, nil)
	}
	return between / total
}
