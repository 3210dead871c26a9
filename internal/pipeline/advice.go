package pipeline

import (
	"context"
	"slices"

	"github.com/clustwise/clustwise/internal/candidates"
	"github.com/clustwise/clustwise/internal/clustertest"
	"github.com/clustwise/clustwise/internal/describe"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
	"github.com/clustwise/clustwise/internal/ranking"
	"github.com/clustwise/clustwise/internal/schema"
)

// buildAdvice ranks the clusterings under each aim, and then describes, tests and resamples the picks.
func buildAdvice(ctx context.Context, in *candidates.Input, set *candidates.Set, e evaluation) (*schema.Advice, error) {
	clusterings := selectByRole(set.Clusterings, candidates.Ranked)
	var err error
	if !set.IsAssessed {
		if clusterings, err = in.AddEvidence(ctx, clusterings); err != nil {
			return nil, err
		}
	}
	defer in.Timings.Start("advice")()
	share := 0.6
	if in.Options.Lean {
		share = 0.95
	}
	ctx = progress.Stage(ctx, "advice", share)
	o, advice := in.Options, &schema.Advice{}
	rankingInput := newRankingInput(in, clusterings, set.Ks, e)
	rankingInput.IsShortlist = set.Screening != nil
	if advice.Result, err = ranking.Rank(ctx, rankingInput, o.Advice); err != nil {
		return nil, err
	}
	described := selectByID(clusterings, append([]string{advice.Pick()}, o.Advice.Describe...))
	tasks := []func(context.Context) error{func(ctx context.Context) (err error) {
		advice.Descriptions, err = describeClusterings(progress.Part(ctx, 0), in, described, set.Screening != nil)
		return err
	}}
	if o.Stability != schema.Off {
		resampled := described
		if !o.Lean || set.Screening == nil { // Only the report shows the other aims' picks of a shortlist.
			resampled = selectByID(clusterings, slices.Concat(o.Advice.Describe, advice.ListPicks()))
		}
		tasks = append(tasks, func(ctx context.Context) (err error) {
			advice.Test, err = testForClusters(progress.Part(ctx, 0), in, clusterings)
			return err
		}, func(ctx context.Context) (err error) {
			advice.Stability, err = measureStability(ctx, in, resampled, described)
			return err
		})
	}
	if err := parallel.For(ctx, len(tasks), func(ctx context.Context, i int) error { return tasks[i](ctx) }); err != nil {
		return nil, err
	}
	if advice.Test != nil {
		advice.Structure = new(advice.Test.HasClusters())
	}
	repeatedColumns := map[string][]string{} // By pick.
	for _, c := range selectByID(clusterings, advice.ListPicks()) {
		repeatedColumns[c.ID] = describe.FindRepeatedColumns(in.Data, nil, c.FittedLabels)
	}
	advice.Picks = limitConfidence(advice, repeatedColumns)
	addSentences(advice, in, set, e, repeatedColumns)
	return advice, nil
}

// testForClusters tests the prepared table, with the ranker's evidence if one of the clusterings has any.
func testForClusters(
	ctx context.Context, in *candidates.Input, clusterings []candidates.Clustering,
) (*clustertest.Result, error) {
	options := clustertest.Options{Seed: in.Options.Seed, Resamples: resolveCount(in.Options.Stability, defaultResamples)}
	for _, c := range clusterings {
		if c.Evidence != nil {
			options.RankerPValue = c.Evidence.StructurePValue
		}
	}
	return clustertest.Run(ctx, in.Space, options)
}

func newRankingInput(in *candidates.Input, clusterings []candidates.Clustering, ks []int, e evaluation) ranking.Input {
	input := ranking.Input{Ks: ks, Indexes: e.indexes, Pools: e.pools, Seed: in.Options.Seed}
	for _, c := range clusterings {
		input.Clusterings = append(input.Clusterings, ranking.Clustering{
			Name: c.ID, Method: c.Method.Name, ChoosesK: c.Method.ChoosesK,
			Labels: c.FittedLabels, Evidence: c.Evidence, Profile: e.profiles[c.ID],
		})
	}
	return input
}

// selectByID returns the clusterings with the given IDs, or every one if [ranking.All] is among them.
func selectByID(clusterings []candidates.Clustering, ids []string) []candidates.Clustering {
	return slices.DeleteFunc(slices.Clone(clusterings), func(c candidates.Clustering) bool {
		return !matchesID(ids, c.ID)
	})
}

func matchesID(ids []string, id string) bool {
	return slices.Contains(ids, id) || slices.Contains(ids, ranking.All)
}
