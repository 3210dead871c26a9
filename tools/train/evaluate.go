package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/clustwise/clustwise/internal/ranking/ranker"
	"github.com/clustwise/clustwise/partition"
)

// An outcome is what a model chose for a table that it was not trained on.
type outcome struct {
	example                     *example
	pick, pickGivenK            candidate
	best                        candidate
	confidence, structurePValue float64
}

func (e *example) predict(model ranker.Model) []ranker.Prediction {
	rows := make([][]float32, len(e.Candidates))
	for i, c := range e.Candidates {
		rows[i] = c.Features
	}
	return model.Predict(rows)
}

func evaluate(model ranker.Model, e *example) outcome {
	predictions, o := e.predict(model), outcome{example: e}
	o.structurePValue = model.ComputeStructurePValue(predictions)
	for _, isKGiven := range []bool{true, false} {
		var eligible []candidate
		var hypotheses []ranker.Hypothesis
		for i, c := range e.Candidates {
			if c.IsGiven || !c.isEligible(e, isKGiven) {
				continue
			}
			labels := make(partition.Partition, len(c.Labels))
			for row, label := range c.Labels {
				labels[row] = int32(label)
			}
			eligible = append(eligible, c)
			hypotheses = append(hypotheses, ranker.Hypothesis{Prediction: predictions[i], K: c.K, Labels: labels})
		}
		if eligible == nil {
			continue
		}
		assessments := ranker.Assess(hypotheses)
		first := 0
		for i, c := range eligible {
			if assessments[i].Score > assessments[first].Score {
				first = i
			}
			if !isKGiven && c.ARI > o.best.ARI {
				o.best = c
			}
		}
		if isKGiven {
			o.pickGivenK = eligible[first]
		} else {
			o.pick, o.confidence = eligible[first], assessments[first].ExpectedARI
		}
	}
	return o
}

// report prints the mean ARI by suite, and by the level of confidence.
func report(w io.Writer, outcomes []outcome, verbose bool) {
	groups := map[string][]outcome{}
	for _, o := range outcomes {
		source, suite, origin := o.example.source, o.example.Suite, "simulated"
		switch {
		case source.isTest:
			origin = suite
		case source.isReal:
			origin = "real"
		}
		level := fmt.Sprintf("~ %s, %s confidence", origin, ranker.GetLevel(o.confidence))
		groups[suite], groups[level] = append(groups[suite], o), append(groups[level], o)
		if verbose && (source.isReal || o.best.ARI-o.pick.ARI > 0.3) {
			fmt.Fprintf(
				w,
				"%-26s K %3d | %.2f K %3d %-38s expected %.2f p %.3f | given K %.2f | best %.2f K %3d %s\n",
				source.name,
				o.example.ClassCount,
				o.pick.ARI,
				o.pick.K,
				o.pick.Description,
				o.confidence,
				o.structurePValue,
				o.pickGivenK.ARI,
				o.best.ARI,
				o.best.K,
				o.best.Description,
			)
		}
	}
	fmt.Fprintf(
		w,
		"%-36s %6s %9s %7s %6s %8s %9s\n",
		"mean ARI",
		"tables",
		"K unknown",
		"K given",
		"best",
		"expected",
		"p ≤ 0.025",
	)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		var sums [5]float64
		count := float64(len(groups[name]))
		for _, o := range groups[name] {
			var detected float64
			if o.structurePValue <= 0.025 {
				detected = 1
			}
			for i, value := range []float64{o.pick.ARI, o.pickGivenK.ARI, o.best.ARI, o.confidence, detected} {
				sums[i] += value / count
			}
		}
		fmt.Fprintf(
			w,
			"%-36s %6.0f %9.3f %7.3f %6.3f %8.3f %9.3f\n",
			name,
			count,
			sums[0],
			sums[1],
			sums[2],
			sums[3],
			sums[4],
		)
	}
}
