package candidates

import (
	"cmp"
	"context"
	"slices"

	"github.com/clustwise/clustwise/internal/embedding"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
	"github.com/clustwise/clustwise/internal/ranking"
	"github.com/clustwise/clustwise/internal/ranking/ranker"
	"github.com/clustwise/clustwise/internal/screening"
	"github.com/clustwise/clustwise/partition"
)

// An assessedEntry is a partition of the screening's sample with the ranker's judgement of it.
type assessedEntry struct {
	*screening.Entry
	evidence *ranking.Evidence
}

// AddEvidence returns the clusterings with the ranker's evidence. It compares them with the partitions that a screening
// of the table finds, so the evidence for one hardly depends on which others are given.
func (in *Input) AddEvidence(ctx context.Context, clusterings []Clustering) ([]Clustering, error) {
	var ks []int
	for _, c := range clusterings {
		ks = append(ks, c.FittedLabels.K())
	}
	// Distances in many prepared columns are a poor guide, so a wide table gets its other representations too.
	preparedOnly := in.Space.P() <= embedding.MaxColumns
	_, entries, err := in.screen(
		ctx,
		screening.Input{Given: ListFittedLabels(clusterings), PreparedOnly: preparedOnly},
		ks,
	)
	return attachEvidence(clusterings, entries), err
}

// screen returns the pool of the table, and its entries with one of the given K, or with any if ks is nil, best first.
func (in *Input) screen(
	ctx context.Context,
	request screening.Input,
	ks []int,
) (*screening.Pool, []assessedEntry, error) {
	defer in.Timings.Start("screening")()
	request.Space, request.Preparation = in.Space, &in.Data.Preparation
	request.Options, request.Seed = in.Options.Data, in.Options.Seed
	share := 0.75 / (1 + float64(in.Space.N())/125_000) // Of the remaining time. The later stages grow with the rows.
	if len(request.Given) > 0 {
		share /= 4
	}
	pool, err := screening.Screen(progress.Stage(ctx, "screening", share), request)
	if err != nil {
		return nil, nil, err
	}
	if len(pool.Entries) == 0 {
		return pool, nil, nil
	}
	model := ranker.GetModel()
	predictions, err := predictEntries(ctx, model, pool.Entries)
	if err != nil {
		return nil, nil, err
	}
	pValue := model.ComputeStructurePValue(predictions)
	var entries []assessedEntry
	var hypotheses []ranker.Hypothesis
	for i, entry := range pool.Entries {
		if ks == nil || entry.Recipe == nil || slices.Contains(ks, entry.K) {
			if len(request.Ks) == 1 && entry.Recipe == nil {
				predictions[i].Logit -= getNamedPenalty(entry, request.Ks[0])
			}
			entries = append(entries, assessedEntry{Entry: entry})
			hypotheses = append(hypotheses, ranker.Hypothesis{
				Prediction: predictions[i], K: entry.K, Labels: entry.Labels,
				UnassignedShare: float64(entry.Fit.Labels.NoiseRows()) / float64(len(entry.Fit.Labels)),
			})
		}
	}
	if entries == nil {
		return pool, nil, nil
	}
	for i, assessment := range ranker.Assess(hypotheses) {
		entries[i].evidence = &ranking.Evidence{Assessment: assessment, Features: entries[i].Vector, StructurePValue: pValue}
	}
	slices.SortStableFunc(entries, func(a, b assessedEntry) int { return cmp.Compare(b.evidence.Score, a.evidence.Score) })
	return pool, entries, nil
}

// predictEntries returns the model's prediction for each entry.
func predictEntries(ctx context.Context, model ranker.Model, entries []*screening.Entry) ([]ranker.Prediction, error) {
	const blockSize = 64
	predictions := make([]ranker.Prediction, len(entries))
	return predictions, parallel.Blocks(ctx, len(entries), blockSize, func(lo, hi int) {
		var rows [][]float32
		for _, entry := range entries[lo:hi] {
			rows = append(rows, entry.Values)
		}
		copy(predictions[lo:], model.Predict(rows))
	})
}

// getNamedPenalty returns how much to lower the logit of a named method's partition in a shortlist of one K. The ranker
// is trained on screened partitions and errs more on others, so those must lead clearly. It does not see outliers, so
// it would judge a partition that gives them clusters as one into fewer than k.
func getNamedPenalty(entry *screening.Entry, k int) float64 {
	const unfamiliarPenalty, unfilledKPenalty = 2, 12
	if entry.K != k || screening.HasTinyCluster(entry.Fit.Labels) {
		return unfilledKPenalty
	}
	return unfamiliarPenalty
}

// attachEvidence gives each clustering that was given to the screening the evidence of its best entry.
func attachEvidence(clusterings []Clustering, bestFirst []assessedEntry) []Clustering {
	clusterings = slices.Clone(clusterings)
	for _, entry := range slices.Backward(bestFirst) {
		if entry.Recipe == nil {
			clusterings[entry.Given].Evidence = entry.evidence
		}
	}
	return clusterings
}

// ListFittedLabels returns each clustering's partition of the fitted rows.
func ListFittedLabels(clusterings []Clustering) []partition.Partition {
	partitions := make([]partition.Partition, len(clusterings))
	for i, c := range clusterings {
		partitions[i] = c.FittedLabels
	}
	return partitions
}
