package classmodel

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/parallel"
)

const (
	varianceFloor  = 0.01  // Of a class, as a share of the variable's total variance.
	minProbability = 1e-12 // Keeps logarithms finite.

	// Every start runs until it gains less than screeningTolerance per row; the best finalistCount continue.
	screeningTolerance = 1e-3
	finalistCount      = 3
)

// Data holds the sufficient statistics of the training rows. It serves any number of concurrent fits.
type Data struct {
	schema   Schema
	features simd.Matrix   // With padding.
	tiles    []simd.Matrix // The transposes of consecutive ranges of tileRows rows of features.
	marginal []float64     // The sufficient statistics of one row from the one-class model.
}

// NewData encodes rows in which the given blocks are categorical.
func NewData(rows Rows, blocks []Categorical) *Data {
	d := &Data{schema: inferSchema(rows, blocks)}
	featureCount := d.schema.countFeatures()
	d.features = simd.NewMatrix(rows.Len(), simd.RoundUpTo8(featureCount))
	d.marginal = make([]float64, featureCount)
	row := make([]float64, rows.Width)
	for i := range rows.Len() {
		rows.copyRow(row, i)
		features := d.features.Row(i)[:featureCount]
		d.schema.encodeRow(features, row)
		floats.Add(d.marginal, features)
		if i%tileRows == 0 {
			d.tiles = append(d.tiles, simd.NewMatrix(featureCount, min(tileRows, simd.RoundUpToLanes(rows.Len()-i))))
		}
		setColumn(d.tiles[i/tileRows], i%tileRows, features)
	}
	remainder := d.marginal
	for _, v := range d.schema.Categorical {
		normaliseCounts(remainder[:v.countLevels()])
		remainder = remainder[v.countLevels():]
	}
	for feature := range remainder {
		remainder[feature] = 1
	}
	clear(remainder[:len(d.schema.Numeric)])
	return d
}

// Options control a fit.
type Options struct {
	K             int
	Starts        int
	InitialLabels []int32 // If not nil, the only start.
	MaxIterations int
	Tolerance     float64 // EM stops when an iteration gains less log-likelihood per row.
	// PriorRows is the number of pseudo-observations from the one-class model, shared equally among the classes.
	PriorRows float64
	Seed      uint64
}

// A Solution is the outcome of EM.
type Solution struct {
	Model         *Model
	LogLikelihood float64 // Of the training rows.
	Iterations    int
	Converged     bool
}

// Fit returns the solution with the highest likelihood among the starts.
func (d *Data) Fit(ctx context.Context, o Options) (*Solution, error) {
	if o.InitialLabels != nil {
		s := d.newSolver(o)
		for i, label := range o.InitialLabels {
			s.addRow(i, int(label))
		}
		s.maximise(1)
		return &s.Solution, s.iterate(ctx, o.Tolerance)
	}
	solvers, err := parallel.Map(ctx, o.Starts, func(ctx context.Context, start int) (*solver, error) {
		s := d.newSolver(o)
		for class, i := range d.chooseSeedRows(o.K, prng.New(o.Seed, "latent classes", o.K, start)) {
			s.addRow(i, class)
		}
		s.maximise(1)
		return s, s.iterate(ctx, max(o.Tolerance, screeningTolerance))
	})
	if err != nil {
		return nil, err
	}
	compareSolvers := func(a, b *solver) int { return cmp.Compare(b.LogLikelihood, a.LogLikelihood) }
	slices.SortStableFunc(solvers, compareSolvers)
	solvers = solvers[:min(len(solvers), finalistCount)]
	err = parallel.For(ctx, len(solvers), func(ctx context.Context, i int) error {
		return solvers[i].iterate(ctx, o.Tolerance)
	})
	return &slices.MinFunc(solvers, compareSolvers).Solution, err
}

// chooseSeedRows draws k rows as k-means++ does, by the distance between their levels and z-scores.
func (d *Data) chooseSeedRows(k int, rng *rand.Rand) []int {
	width := d.schema.countLevels() + len(d.schema.Numeric)
	seeds := []int{rng.IntN(d.features.Rows)}
	distances := slices.Repeat([]float64{math.Inf(1)}, d.features.Rows)
	probabilities := make([]float64, len(distances))
	for len(seeds) < k {
		seed := d.features.Row(seeds[len(seeds)-1])[:width]
		for i := range distances {
			distances[i] = min(distances[i], simd.SquaredDistance(seed, d.features.Row(i)[:width]))
		}
		copy(probabilities, distances)
		normaliseCounts(probabilities)
		seeds = append(seeds, drawLevel(probabilities, rng))
	}
	return seeds
}

// normaliseCounts turns counts into positive probabilities.
func normaliseCounts(counts []float64) {
	total := stats.Sum(counts) + minProbability*float64(len(counts))
	for i, count := range counts {
		counts[i] = (count + minProbability) / total
	}
}

// A solver holds the state of EM from one start.
type solver struct {
	Solution
	data         *Data
	options      Options
	gain         float64     // Of the last iteration, per row.
	sums         simd.Matrix // Classes × features: the sufficient statistics of each class.
	coefficients simd.Matrix
	posterior    *posteriorTile
}

func (d *Data) newSolver(o Options) *solver {
	s := &solver{
		data: d, options: o, gain: math.Inf(1), posterior: newPosteriorTile(o.K),
		sums: simd.NewMatrix(o.K, d.features.Cols), coefficients: simd.NewMatrix(o.K, len(d.marginal)),
	}
	s.Model, s.LogLikelihood = &Model{Schema: d.schema, Classes: make([]Class, o.K)}, math.Inf(-1)
	for c := range s.Model.Classes {
		s.Model.Classes[c] = Class{
			Probabilities: make([]float64, d.schema.countLevels()),
			Means:         make([]float64, len(d.schema.Numeric)),
			Variances:     make([]float64, len(d.schema.Numeric)),
		}
	}
	return s
}

func (s *solver) addRow(i, class int) { floats.Add(s.sums.Row(class), s.data.features.Row(i)) }

// iterate runs EM until the gain per row is within tolerance. It ends with an E-step, so that LogLikelihood is
// that of Model. The first iterations are exempt, because the classes of a diffuse start separate slowly.
func (s *solver) iterate(ctx context.Context, tolerance float64) error {
	const minIterations = 5
	for {
		s.Converged = math.Abs(s.gain) <= tolerance && s.Iterations >= minIterations
		if s.Converged || s.Iterations >= s.options.MaxIterations || ctx.Err() != nil {
			return ctx.Err()
		}
		if s.Iterations > 0 {
			s.maximise(s.options.PriorRows / float64(s.options.K))
		}
		logLikelihood := s.computeExpectations()
		s.gain = (logLikelihood - s.LogLikelihood) / float64(s.data.features.Rows)
		s.LogLikelihood = logLikelihood
		s.Iterations++
	}
}

// computeExpectations is the E-step: it sets sums and returns the log-likelihood.
func (s *solver) computeExpectations() (logLikelihood float64) {
	s.Model.setCoefficients(s.coefficients)
	clear(s.sums.Data)
	for t, tile := range s.data.tiles {
		features := s.data.features.SliceRows(t*tileRows, min((t+1)*tileRows, s.data.features.Rows))
		logLikelihood += s.posterior.compute(s.coefficients, tile, features.Rows)
		simd.Best.Product(s.sums, 1, s.posterior.probabilities.SliceColumns(0, features.Rows), features, 1)
	}
	return logLikelihood
}

// maximise is the M-step. Each class gets priorRows pseudo-observations from the one-class model.
func (s *solver) maximise(priorRows float64) {
	priorRows = max(priorRows, minProbability)
	schema := &s.data.schema
	levelCount, numericCount := schema.countLevels(), len(schema.Numeric)
	weights := make([]float64, s.options.K)
	for c, class := range s.Model.Classes {
		getSum := func(feature int) float64 { return s.sums.Row(c)[feature] + priorRows*s.data.marginal[feature] }
		for level := range class.Probabilities {
			class.Probabilities[level] = getSum(level)
		}
		remainder := class.Probabilities
		for j := range schema.Categorical {
			count := schema.Categorical[j].countLevels()
			normaliseCounts(remainder[:count])
			remainder = remainder[count:]
		}
		for j := range numericCount {
			count := getSum(levelCount + 2*numericCount + j)
			mean := getSum(levelCount+j) / count
			class.Means[j] = mean
			class.Variances[j] = max(getSum(levelCount+numericCount+j)/count-mean*mean, varianceFloor)
		}
		weights[c] = getSum(levelCount + 3*numericCount)
	}
	normaliseCounts(weights)
	for c, weight := range weights {
		s.Model.Classes[c].Weight = weight
	}
}
