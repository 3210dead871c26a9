package calibrate

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
)

// Sampling describes the samples from which indexes were estimated. Each sample has its own pools. Values are means
// over the samples, and standard errors come from their standard deviation.
type Sampling struct {
	Samples int `json:"samples"`
	Rows    int `json:"rows"` // In a sample, on average.
}

const sizeDependentReason = "its raw value depends on the number of rows, so a sample gives only its calibrated value"

// estimateFromSamples averages the calibrations of p.sampleCount samples of all.
func (p plan) estimateFromSamples(ctx context.Context, all sample) (*Result, error) {
	exactScores, err := p.computeExactScores(progress.Next(ctx, 0.1), all)
	if err != nil {
		return nil, err
	}
	design, sizes := newDesign(ctx, all, p.sampleRows, p.Seed, !p.skipRemoteRows), make([]int, p.sampleCount)
	runs, err := parallel.Map(progress.Next(ctx, 1), p.sampleCount, func(ctx context.Context, t int) (*Result, error) {
		ctx, done := progress.Task(ctx, p.sampleCount)
		defer done()
		rng := prng.New(p.Seed, "index sample", t)
		drawn := all.selectRows(design.drawRows(rng))
		sizes[t] = drawn.space.N()
		samplePlan := p
		samplePlan.Seed = prng.Seed(p.Seed, "sample pool", t)
		run, err := samplePlan.calibrateSample(ctx, drawn)
		if err != nil {
			return nil, err
		}
		return run, p.correctBias(ctx, design, drawn, run.Profiles, rng)
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Pools: averagePools(runs, p.indexes), Sampling: &Sampling{Samples: p.sampleCount}}
	for _, size := range sizes {
		result.Sampling.Rows += size
	}
	result.Sampling.Rows /= p.sampleCount
	for i, exact := range exactScores {
		var profiles []Profile
		for _, run := range runs {
			profiles = append(profiles, run.Profiles[i])
		}
		result.Profiles = append(result.Profiles, p.averageProfiles(profiles, exact))
	}
	return result, nil
}

// isExact reports whether x's raw value uses all rows although the calibration uses samples.
func (p plan) isExact(x index.Index) bool {
	return slices.ContainsFunc(p.exactIndexes, func(exact index.Index) bool { return exact.Name == x.Name })
}

// computeExactScores computes the raw values of p.exactIndexes.
func (p plan) computeExactScores(ctx context.Context, all sample) (_ []index.Scores, err error) {
	partitions := all.partitions
	if p.AssignNoise {
		if partitions, err = assignNoise(ctx, all.space, partitions); err != nil {
			return nil, err
		}
	}
	return index.Evaluate(ctx, all.space, partitions, p.exactIndexes, index.Options{Settings: p.Settings})
}

// averageProfiles combines one clustering's profiles in all samples with its exact raw values.
func (p plan) averageProfiles(profiles []Profile, exact index.Scores) Profile {
	result := Profile{Raw: maps.Clone(exact.Values), RawError: index.Values{}, Undefined: map[string]string{}}
	var raw, calibrated []index.Values
	for _, profile := range profiles {
		raw = append(raw, profile.Raw)
		calibrated = append(calibrated, profile.Calibrated)
		maps.Copy(result.Undefined, profile.Undefined)
	}
	if slices.ContainsFunc(calibrated, func(v index.Values) bool { return v != nil }) {
		result.Calibrated, result.CalibratedError = index.Values{}, index.Values{}
	}
	for _, x := range p.indexes {
		if result.Calibrated != nil {
			result.Calibrated[x.Name], result.CalibratedError[x.Name] = averageValues(calibrated, x.Name)
		}
		switch mean, standardError := averageValues(raw, x.Name); {
		case p.isExact(x), x.Blend != nil:
		case x.Scope == index.Estimable:
			result.Raw[x.Name], result.RawError[x.Name] = mean, standardError
		default:
			result.Raw[x.Name] = nil
			if mean != nil {
				result.Undefined[x.Name] = sizeDependentReason
			}
		}
		hasRaw := result.Raw[x.Name] != nil || x.Blend != nil
		if hasRaw && (result.Calibrated == nil || result.Calibrated[x.Name] != nil) {
			delete(result.Undefined, x.Name)
		}
	}
	maps.Copy(result.Undefined, exact.Undefined)
	return result
}

// averageValues returns an index's mean over the m samples that have it, and its standard error. The sample standard
// deviation is scaled by that of Student's t: sd/√m · √((m-1)/(m-3)).
func averageValues(perSample []index.Values, name string) (mean, standardError *float64) {
	var values []float64
	for _, sampleValues := range perSample {
		if value, defined := sampleValues.Get(name); defined {
			values = append(values, value)
		}
	}
	if len(values) < 2 {
		return nil, nil
	}
	average, sd := computeMeanAndSD(values, nil)
	m := float64(len(values))
	return &average, new(sd * math.Sqrt((m-1)/max(1, m-3)/m))
}

// averagePools keeps the first sample's random clusterings, and averages the means and standard deviations that do
// not depend on the number of rows.
func averagePools(runs []*Result, indexes []index.Index) (pools []Pool) {
	for _, pool := range runs[0].Pools {
		var means, sds []index.Values
		for _, run := range runs {
			if i := slices.IndexFunc(run.Pools, func(p Pool) bool { return p.K == pool.K }); i >= 0 {
				means = append(means, run.Pools[i].Mean)
				sds = append(sds, run.Pools[i].SD)
			}
		}
		pool.Mean, pool.SD = index.Values{}, index.Values{}
		for _, x := range indexes {
			if x.Scope == index.Estimable {
				pool.Mean[x.Name], _ = averageValues(means, x.Name)
				pool.SD[x.Name], _ = averageValues(sds, x.Name)
			}
		}
		pools = append(pools, pool)
	}
	return pools
}
