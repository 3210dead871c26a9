package mixture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/methods/defaultgrid"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
)

// A modelsParam lets a user name some of a family's models.
type modelsParam struct {
	method.Param
	candidates []model
}

func newModelsParam(help string, candidates []model) modelsParam {
	return modelsParam{method.Param{Name: "models", Help: help, Check: func(list string) error {
		_, err := parseModels(list, candidates)
		return err
	}}, candidates}
}

// selectModels returns the models that an earlier fit chose or the user named, or else defaults.
func (j *job) selectModels(param modelsParam, defaults []model) []model {
	list := j.getText(param.Param)
	if j.Like != nil {
		list = cmp.Or(j.Like.Model, list)
	}
	models, err := parseModels(list, param.candidates)
	if err != nil {
		models = j.filterFeasibleModels(defaults)
	}
	return reduceModels(models, j.K, j.x.P)
}

var (
	startParam = method.Param{
		Name: "start",
		Help: "the only start: kmeans, tree (model-based agglomeration), ward, or a cluster number for each row, with commas",
		Check: func(value string) error {
			if slices.Contains([]string{"kmeans", "tree", "ward"}, value) {
				return nil
			}
			_, err := parseLabels(value)
			return err
		},
	}
	iterationsParam = method.Int("iterations", "1000", 1, "EM iterations from each start, at most")
	ridgeParam      = method.Float("ridge", "", "added to every variance in each iteration")
	gainParam       = method.Float("gain", "", "stop at this change in the log-likelihood per row instead")
	floorParam      = method.Float("floor", "", "fraction of each column's variance added to it in every covariance")
	shrinkageParam  = method.Float("shrinkage", "",
		"weight, in rows, of a prior that shrinks every covariance towards the pooled variances")
)

// listParams returns a family's own parameters together with those that all families have.
func listParams(models modelsParam, starts, tolerance method.Param) []method.Param {
	return []method.Param{
		models.Param, startParam, starts, iterationsParam, tolerance, gainParam, ridgeParam, floorParam, shrinkageParam,
	}
}

func parseLabels(list string) (partition.Partition, error) {
	var labels []int
	for word := range strings.SplitSeq(list, ",") {
		label, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || label < 0 {
			return nil, errors.New("choose kmeans, tree or ward, or give a cluster number for each row")
		}
		labels = append(labels, label)
	}
	return partition.New(labels), nil
}

// selectStarters returns the start that the request gives, or else defaults.
func (j *job) selectStarters(kmeans starter, defaults ...starter) []starter {
	if j.InitialLabels != nil {
		return []starter{func(context.Context) (start, error) { return start{j.allRows, j.InitialLabels}, nil }}
	}
	choice := j.getText(startParam)
	if choice == "" {
		return defaults
	}
	byName := map[string]starter{"kmeans": kmeans, "tree": j.computeTreeStart, "ward": j.computeWardStart}
	if chosen, known := byName[choice]; known {
		return []starter{chosen}
	}
	labels, err := parseLabels(choice)
	if err == nil && (len(labels) != j.allRows.N || labels.K() != j.K) {
		if j.Like != nil { // The labels were for the earlier rows.
			return defaults
		}
		err = fmt.Errorf("start has %d rows in %d clusters; it needs %d rows in %d",
			len(labels), labels.K(), j.allRows.N, j.K)
	}
	return []starter{func(context.Context) (start, error) { return start{j.allRows, labels}, err }}
}

// countRandomStarts returns the number of random starts. In a very wide table EM never leaves a random partition, since
// each component overfits its rows, so there they are made only on request.
func (j *job) countRandomStarts(param method.Param) int {
	if j.InitialLabels != nil {
		return 0
	}
	if j.Params[param.Name] == "" && j.x.P > max(defaultgrid.MaxFullCovarianceColumns, j.x.N) {
		j.recordApproximation("no random starts were made")
		return 0
	}
	return int(j.getNumber(param))
}

func (j *job) newEMConfig(stop stopRule) emConfig {
	s := emConfig{maxIterations: int(j.getNumber(iterationsParam)), stop: stop, shrinkage: j.getNumber(shrinkageParam)}
	if gain := j.getNumber(gainParam); gain > 0 {
		s.stop = newAbsoluteChangeRule(gain * float64(j.x.N))
	}
	if ridge, floor := j.getNumber(ridgeParam), j.getNumber(floorParam); ridge > 0 || floor > 0 {
		s.ridge = slices.Repeat([]float64{ridge}, j.x.P)
		floats.AddScaled(s.ridge, floor, j.x.variances)
	}
	return s
}

// getNumber returns a parameter's value, or 0 if it has none, and records it for the fit.
func (j *job) getNumber(param method.Param) float64 {
	value := j.Params.Float(param)
	if j.params != nil && j.Params.Text(param) != "" {
		j.params[param.Name] = value
	}
	return value
}

// getText is like [job.getNumber].
func (j *job) getText(param method.Param) string {
	value := j.Params.Text(param)
	if j.params != nil && value != "" {
		j.params[param.Name] = value
	}
	return value
}

// fallBackToFamily fits a simpler family with its default parameters.
func (j *job) fallBackToFamily(ctx context.Context, name string, chain fallbackChain) (*run, error) {
	if j.InitialLabels != nil { // A warm start never triggers a model search.
		return nil, nil
	}
	j.recordFallback(name, describeFailures(j.tried))
	params := j.params
	defer func() { j.params = params }()
	j.Params, j.params = nil, nil
	return chain(j, ctx)
}
