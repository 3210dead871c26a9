package classmodel

import (
	"context"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/parallel"
)

// tileRows is the number of rows whose features and posteriors stay in cache together.
const tileRows = 128

// A Classification holds the outcome of a model for each row.
type Classification struct {
	Labels        []int32   // The most probable class.
	Posterior     []float64 // Row-major class probabilities; nil unless requested.
	LogLikelihood float64
}

// Classify evaluates the model on each row's observed cells. A row's outcome does not depend on the other rows.
func (m *Model) Classify(ctx context.Context, rows Rows, keepPosterior bool) (*Classification, error) {
	n, k := rows.Len(), len(m.Classes)
	result := &Classification{Labels: make([]int32, n)}
	if keepPosterior {
		result.Posterior = make([]float64, n*k)
	}
	coefficients := simd.NewMatrix(k, m.countFeatures())
	m.setCoefficients(coefficients)
	logLikelihoods := make([]float64, (n+tileRows-1)/tileRows)
	type workspace struct {
		*posteriorTile
		transposed    simd.Matrix
		row, features []float64
	}
	newWorkspace := func() workspace {
		return workspace{
			newPosteriorTile(k), simd.NewMatrix(coefficients.Cols, min(tileRows, simd.RoundUpToLanes(n))),
			make([]float64, rows.Width), make([]float64, coefficients.Cols),
		}
	}
	err := parallel.BlocksWith(ctx, n, tileRows, newWorkspace, func(_ context.Context, w workspace, start, end int) error {
		for i := range end - start {
			rows.copyRow(w.row, start+i)
			clear(w.features)
			m.encodeRow(w.features, w.row)
			setColumn(w.transposed, i, w.features)
		}
		logLikelihoods[start/tileRows] = w.compute(coefficients, w.transposed, end-start)
		for i := start; i < end; i++ {
			var maximum float64
			for c := range k {
				probability := w.probabilities.Data[c*tileRows+i-start]
				if probability > maximum {
					result.Labels[i], maximum = int32(c), probability
				}
				if keepPosterior {
					result.Posterior[i*k+c] = probability
				}
			}
		}
		return nil
	})
	result.LogLikelihood = stats.Sum(logLikelihoods)
	return result, err
}

func setColumn(x simd.Matrix, column int, values []float64) {
	for i, value := range values {
		x.Data[i*x.RowStride+column] = value
	}
}

// setCoefficients writes, in row c, the coefficients of the features in log(weight × density) of class c.
func (m *Model) setCoefficients(coefficients simd.Matrix) {
	levelCount, numericCount := m.countLevels(), len(m.Numeric)
	for c, class := range m.Classes {
		row := coefficients.Row(c)
		for level, probability := range class.Probabilities {
			row[level] = math.Log(probability)
		}
		for j, mean := range class.Means {
			variance := class.Variances[j]
			logNormaliser := math.Log(math.Sqrt(2*math.Pi*variance) * m.Numeric[j].Spread)
			row[levelCount+j] = mean / variance
			row[levelCount+numericCount+j] = -0.5 / variance
			row[levelCount+2*numericCount+j] = -0.5*mean*mean/variance - logNormaliser
		}
		row[levelCount+3*numericCount] = math.Log(class.Weight)
	}
}

// A posteriorTile holds the class probabilities of up to tileRows rows.
type posteriorTile struct {
	probabilities    simd.Matrix // Classes × tileRows.
	ones, zeros      []float64   // By class.
	logSums, scratch [tileRows]float64
}

func newPosteriorTile(k int) *posteriorTile {
	return &posteriorTile{
		probabilities: simd.NewMatrix(k, tileRows), ones: slices.Repeat([]float64{1}, k), zeros: make([]float64, k),
	}
}

// compute sets the probabilities of rowCount rows, and returns their log-likelihood. transposed has a column of
// features for each, and finite padding up to a multiple of [simd.Lanes].
func (t *posteriorTile) compute(coefficients, transposed simd.Matrix, rowCount int) float64 {
	width, cells := simd.RoundUpToLanes(rowCount), t.probabilities.Data
	simd.Best.Product(t.probabilities.SliceColumns(0, width), 1, coefficients, transposed.SliceColumns(0, width), 0)
	simd.Best.Softmax(cells, cells, tileRows, t.ones, t.zeros, t.logSums[:width], t.scratch[:])
	return stats.Sum(t.logSums[:rowCount])
}
