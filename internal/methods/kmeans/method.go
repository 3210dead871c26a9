package kmeans

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/space"
)

var (
	startsParam  = method.Int("starts", strconv.Itoa(defaultStarts), 1, "k-means++ starts, of which the best is kept")
	passesParam  = method.Int("iterations", strconv.Itoa(defaultPasses), 1, "passes over all rows in each start, at most")
	roundsParam  = method.Int("rounds", "2", 0, "rounds that try to improve the best start by moving whole centres")
	centresParam = method.Param{Name: "centres", Help: "the only start: K rows counted from 1, as in 3,17,40"}
)

// Method is k-means.
var Method = method.Method{
	Name:             "kmeans",
	Aliases:          []string{"k-means"},
	Summary:          "k-means: round clusters of similar spread, each around its mean",
	Params:           []method.Param{startsParam, passesParam, roundsParam, centresParam},
	NeedsCoordinates: true,
	Fit:              fitSpace,
	Assign:           assignNewRows,
}

type sharedKey struct {
	k, starts, passes int
	seed              uint64
}

// FitShared is [Fit] on the rows of a space with coordinates. Callers that give the same k and options
// get the same result, computed once, and must not change it.
func FitShared(ctx context.Context, s *space.Space, k int, o Options) (*Result, error) {
	if o.Centres != nil {
		return getTable(ctx, s, k).fit(ctx, k, o)
	}
	key := sharedKey{k, o.getStartCount(k), o.getPassLimit(), o.Seed}
	return space.Shared(ctx, s, key, func(ctx context.Context) (*Result, error) {
		if s.IsLarge() && s.N() > maxUnsampledRows && s.N() > 10*k {
			return getTable(ctx, s, k).fitSampled(ctx, k, o)
		}
		if isWide(s) {
			return fitReduced(ctx, s, o, func(t table) (*Result, error) { return t.fit(ctx, k, o) })
		}
		return getTable(ctx, s, k).fit(ctx, k, o)
	})
}

func fitSpace(ctx context.Context, s *space.Space, r method.Request) (*method.Fit, error) {
	o := Options{Starts: r.Params.Int(startsParam), Passes: r.Params.Int(passesParam), Seed: r.Seed}
	params := map[string]any{startsParam.Name: o.Starts, passesParam.Name: o.Passes}
	given, err := r.Params.Rows(centresParam, s.N(), r.K)
	if err != nil {
		return nil, err
	}
	var result *Result
	switch {
	case r.InitialLabels != nil:
		params[startsParam.Name] = 1
		result = getTable(ctx, s, r.K).refineLabels(ctx, Result{Labels: r.InitialLabels}, o)
		err = ctx.Err()
	case given != nil:
		o.Centres = s.Subset(given).Rows()
		params[startsParam.Name], params[centresParam.Name] = 1, r.Params.Text(centresParam)
		result, err = FitShared(ctx, s, r.K, o)
	default:
		result, err = FitShared(ctx, s, r.K, o)
		if err == nil && result.Sampled == 0 {
			params[roundsParam.Name] = r.Params.Int(roundsParam)
			result, err = refineByRelocation(ctx, s, result, r.Params.Int(roundsParam), o)
		}
	}
	if err != nil {
		return nil, err
	}
	fit := &method.Fit{
		Labels:     result.Labels,
		Params:     params,
		Objective:  &result.SSE,
		Iterations: result.Passes,
		Converged:  &result.Converged,
		Centres:    slices.Collect(slices.Chunk(result.Centres, s.P())),
	}
	if result.Sampled > 0 {
		fit.Approximation = fmt.Sprintf("the starts ran on %d of %d rows, and the best was refined on all",
			result.Sampled, s.N())
	}
	if result.Filled {
		fit.Fallbacks = []method.Fallback{{Name: "fill-empty", Reason: "a starting centre was nearest to no row"}}
	}
	return fit, nil
}

func refineByRelocation(ctx context.Context, s *space.Space, best *Result, rounds int, o Options) (*Result, error) {
	if isWide(s) {
		return fitReduced(ctx, s, o, func(t table) (*Result, error) {
			return t.relocateCentres(ctx, t.refineLabels(ctx, *best, o), rounds, o)
		})
	}
	return getTable(ctx, s, best.Labels.K()).relocateCentres(ctx, best, rounds, o)
}

// assignNewRows labels each new row with its nearest centre.
func assignNewRows(ctx context.Context, s *space.Space, fit *method.Fit, rows []float64) ([]int32, error) {
	const blockSize = 1024
	if len(fit.Centres) == 0 {
		return nil, nil
	}
	p, centres, labels := s.P(), slices.Concat(fit.Centres...), make([]int32, len(rows)/s.P())
	err := parallel.Blocks(ctx, len(labels), blockSize, func(lo, hi int) {
		solver := newSolver(newPanelTable(rows[lo*p:hi*p], p), len(fit.Centres))
		solver.assignRows(ctx, centres)
		copy(labels[lo:], solver.buildResult(Result{}).Labels)
	})
	return labels, cmp.Or(err, ctx.Err())
}
