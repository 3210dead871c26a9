package mixture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/methods/defaultgrid"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
)

// filterFeasibleModels removes the full-covariance models if the table has too many columns for them.
func (j *job) filterFeasibleModels(models []model) []model {
	switch {
	case j.x.N <= j.x.P:
		j.recordApproximation("only diagonal covariances were tried, since there are no more rows than columns")
	case j.x.P > defaultgrid.MaxFullCovarianceColumns:
		j.recordApproximation(fmt.Sprintf("only diagonal covariances were tried, since there are over %d columns",
			defaultgrid.MaxFullCovarianceColumns))
	default:
		return models
	}
	return slices.DeleteFunc(slices.Clone(models), func(m model) bool { return !m.isDiagonal() })
}

// makeStarts returns the distinct starts.
func makeStarts(ctx context.Context, starters []starter) ([]start, error) {
	all, err := parallel.Map(progress.Next(ctx, 0.1), len(starters), func(ctx context.Context, i int) (start, error) {
		ctx, done := progress.Task(ctx, len(starters))
		defer done()
		return starters[i](ctx)
	})
	if err != nil {
		return nil, err
	}
	var starts []start
	for _, s := range all {
		s.labels = partition.New(s.labels)
		if !slices.ContainsFunc(starts, func(other start) bool { return slices.Equal(s.labels, other.labels) }) {
			starts = append(starts, s)
		}
	}
	return starts, nil
}

// A searchPlan fits every model from every start, and chooses by BIC.
type searchPlan struct {
	family
	emConfig
	models   []model
	starters []starter
}

// initialDof is the initial degrees of freedom of a t mixture.
const initialDof = 50

// searchModels returns the best run whose labels use every component, or else the best of all, or nil.
func (j *job) searchModels(ctx context.Context, s searchPlan) (*run, error) {
	starts, err := makeStarts(ctx, s.starters)
	if err != nil {
		return nil, err
	}
	l := layout{j.K, j.x.P, slices.ContainsFunc(s.models, func(m model) bool { return !m.isDiagonal() })}
	var estimates []*estimate
	for _, start := range starts {
		e := estimateFromLabels(start.x, start.labels, l)
		fill(e.dofs, initialDof)
		estimates = append(estimates, e)
	}
	runs := make([]*run, len(s.models)*len(starts))
	createRun := func(i int) *run {
		return newRun(s.family, s.models[i/len(starts)], j.x, estimates[i%len(starts)], s.emConfig)
	}
	if ctx := progress.Next(ctx, 0.9); len(runs) > 1 && j.shouldPrune() {
		for i := range runs {
			runs[i] = createRun(i)
		}
		err = j.iterateWithPruning(ctx, runs)
	} else {
		err = parallel.For(ctx, len(runs), func(ctx context.Context, i int) error {
			defer progress.Advance(ctx, 1/float64(len(runs)))
			i = len(runs) - 1 - i // The costly models are listed last and should start first.
			r := createRun(i)
			err := r.iterate(ctx, s.maxIterations)
			runs[i], r.accelerator = r, nil
			if j.x == j.allRows || r.failure != nil { // The run will not be refined, so release its memory.
				r.current, r.next, r.workspace = nil, nil, nil
			}
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	j.tried = nil
	for ofModel := range slices.Chunk(runs, len(starts)) {
		j.tried = append(j.tried, summarizeRuns(ofModel))
	}
	return j.selectUsableRun(ctx, rankRuns(runs))
}

func (j *job) selectUsableRun(ctx context.Context, runs []*run) (*run, error) {
	if len(runs) == 1 {
		return runs[0], nil
	}
	for i, r := range runs {
		if usable, err := r.usesAllComponents(ctx); usable || err != nil {
			if i > 0 {
				reason := fmt.Sprintf("the fit with the best BIC, of model %s, left a cluster empty", runs[0].name())
				j.recordFallback("next-best-model", reason)
			}
			return r, err
		}
	}
	if len(runs) == 0 {
		return nil, nil
	}
	return runs[0], nil
}

// describeFailures returns a sentence on why the given models failed.
func describeFailures(failed []method.Trial) string {
	var names, causes []string
	for _, t := range failed {
		names = append(names, t.Model)
		if !slices.Contains(causes, t.Failure) {
			causes = append(causes, t.Failure)
		}
	}
	const maxNames = 4
	if len(names) > maxNames {
		names = []string{"every model"}
	}
	return strings.Join(names, ", ") + " failed, since " + strings.Join(causes, " or ")
}

// searchWithRidge repeats a failed search with a millionth of each column's variance added to every covariance.
func (j *job) searchWithRidge(ctx context.Context, s searchPlan) (*run, error) {
	j.recordFallback("ridge", describeFailures(j.tried))
	ridge := floats.ScaleTo(make([]float64, j.x.P), 1e-6, j.x.variances)
	if s.ridge != nil {
		floats.Add(ridge, s.ridge)
	}
	s.ridge = ridge
	return j.searchModels(ctx, s)
}

// Every start of a skew-t model gets screeningIterations, and the best finalistCount starts continue.
const (
	screeningIterations = 20
	finalistCount       = 3
	initialSkewDof      = 10
)

var errEmptyCluster = errors.New("a cluster was left empty")

// selectBestSkewRun returns the best skew-t run of one model, or nil. A finalist that fails is replaced by the next
// best start.
func (j *job) selectBestSkewRun(
	ctx context.Context, md model, starts []start, s emConfig, slotCount int,
) (*run, error) {
	runs, err := parallel.Map(progress.Next(ctx, 0.4), len(starts), func(ctx context.Context, i int) (*run, error) {
		defer progress.Advance(ctx, 1/float64(len(starts)))
		r := newSkewRun(ctx, md, j.x, starts[i], s)
		return r, r.iterate(ctx, screeningIterations)
	})
	if err != nil {
		return nil, err
	}
	var finished []*run
	for pending := rankRuns(runs); len(pending) > 0 && len(finished) < slotCount; {
		batch := pending[:min(len(pending), slotCount-len(finished))]
		if err := j.finishRuns(progress.Next(ctx, 0.9), batch); err != nil {
			return nil, err
		}
		pending, finished = pending[len(batch):], rankRuns(append(finished, batch...))
	}
	if len(finished) == 0 {
		j.tried = append(j.tried, summarizeRuns(runs))
		return nil, nil
	}
	j.tried = append(j.tried, summarizeRuns(finished))
	return finished[0], nil
}

// finishRuns iterates each run to its end, and fails those whose labels leave a cluster empty.
func (j *job) finishRuns(ctx context.Context, runs []*run) error {
	prune := j.shouldPrune()
	if prune {
		if err := j.iterateWithPruning(ctx, runs); err != nil {
			return err
		}
	}
	return parallel.For(ctx, len(runs), func(ctx context.Context, i int) error {
		r := runs[i]
		if !prune {
			defer progress.Advance(ctx, 1/float64(len(runs)))
			if err := r.iterate(ctx, r.maxIterations); err != nil {
				return err
			}
		}
		if r.failure != nil {
			return nil
		}
		usable, err := r.usesAllComponents(ctx)
		if !usable {
			r.failure = errEmptyCluster
		}
		return err
	})
}
