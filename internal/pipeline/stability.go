package pipeline

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/candidates"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
	"github.com/clustwise/clustwise/internal/schema"
	"github.com/clustwise/clustwise/internal/stability"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

// measureStability resamples each clustering in its own space. Those in described get more resamples.
func measureStability(
	ctx context.Context, in *candidates.Input, clusterings, described []candidates.Clustering,
) (map[string]stability.Result, error) {
	o := in.Options
	results, err := parallel.Map(ctx, len(clusterings), func(ctx context.Context, i int) (*stability.Result, error) {
		c := clusterings[i]
		input := stability.Input{
			Space: in.Space, Geometry: in.Geometry, Labels: c.FittedLabels, Refit: getRefit(c, o), ChoosesK: c.Method.ChoosesK,
			Seed:           o.Seed,
			Resamples:      resolveCount(o.Stability, defaultResamples),
			LimitResamples: o.Stability == 0 && c.Method.Cost >= method.HighCost,
			IsDescribed:    slices.ContainsFunc(described, func(d candidates.Clustering) bool { return d.ID == c.ID }),
		}
		if c.Sample != nil {
			var err error
			if input, err = restrictToSample(ctx, in, c, input); err != nil {
				return nil, err
			}
		}
		return stability.Measure(progress.Part(ctx, 1/float64(len(clusterings))), input)
	})
	byID := map[string]stability.Result{}
	for i, result := range results {
		if result != nil {
			byID[clusterings[i].ID] = *result
		}
	}
	return byID, err
}

// getRefit returns the function that fits c's candidate to other rows, or nil if there is none. The cost of a
// custom method is unknown, so it is refitted only if the user asks for its description.
func getRefit(c candidates.Clustering, o schema.Options) stability.Refit {
	isCustom := slices.ContainsFunc(o.CustomMethods, func(m method.Method) bool { return m.Name == c.Method.Name })
	switch {
	case c.Refit != nil:
		return c.Refit
	case c.Method.Fit == nil, isCustom && !matchesID(o.Advice.Describe, c.ID):
		return nil
	}
	request := method.Request{Like: c.Fit, Params: c.Params}
	if !c.Method.ChoosesK {
		request.K = c.FittedLabels.K()
	}
	return func(ctx context.Context, s *space.Space, seed uint64) (partition.Partition, error) {
		request := request
		request.Seed = seed
		fit, err := c.Method.Run(progress.Part(ctx, 0), s, request)
		if err != nil {
			return nil, err
		}
		return fit.Labels, nil
	}
}

// restrictToSample adapts the resampling of a screened clustering to the rows and representation of its fit.
func restrictToSample(
	ctx context.Context, in *candidates.Input, c candidates.Clustering, input stability.Input,
) (_ stability.Input, err error) {
	input.Space, input.Labels, input.IsScreened = c.Sample.Space, c.Sample.Labels, true
	input.LimitResamples = in.Options.Stability == 0
	if c.Representation == nil {
		return input, nil
	}
	input.Geometry = space.Options{Memory: in.Space.Memory()}
	if !c.Representation.CanSplit {
		return input, nil
	}
	// The gaps in a neighbour embedding may be artefacts, so each resample and null table is embedded anew.
	input.Space, err = in.Space.Subset(c.Sample.Rows).Transform(ctx, c.Representation.WithoutLayout().Transform)
	geometry, refit := input.Geometry, input.Refit
	input.Refit = func(ctx context.Context, s *space.Space, seed uint64) (partition.Partition, error) {
		x, err := c.Representation.RefitLayout(progress.Part(ctx, 0), mat.NewDense(s.N(), s.P(), s.Rows()), seed)
		if err != nil {
			return nil, err
		}
		embedded, err := space.New(x, geometry)
		if err != nil {
			return nil, err
		}
		return refit(ctx, embedded, seed)
	}
	return input, err
}
