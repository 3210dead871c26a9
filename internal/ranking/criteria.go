package ranking

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/partition"
)

const (
	agreement  = "agreement"
	likelihood = "likelihood"
	evenness   = "evenness"
	simplicity = "simplicity"
	match      = "match"
	support    = "support"
)

// NearDuplicateARI is the ARI from which two clusterings count as one.
const NearDuplicateARI = 0.9

// ListCriteria lists what an aim can weigh besides the indexes. Larger values are better. Unlike
// calibrated indexes, they mean the same at every K.
func ListCriteria() []index.Info {
	criterion := func(name, title, meaning string) index.Info {
		return index.Info{Name: name, Title: title, Group: "evidence", Larger: true, Meaning: meaning}
	}
	return []index.Info{
		criterion(match, "trained score", "How likely it is to match real classes, by a trained model; at most 1."),
		criterion(agreement, "agreement", "Mean ARI with the other methods' clusterings at the nearest K."),
		criterion(likelihood, "model fit", "How well one Gaussian for each cluster fits the rows; 0 for the best fit."),
		criterion(evenness, "evenness", "Entropy of the sizes over log K: 1 if they are equal."),
		criterion(simplicity, "few clusters", "Minus log K."),
		criterion(support, "support for K", "The best evidence for this K, less the share of clusters that are stray rows."),
	}
}

func isCriterion(name string) bool {
	return slices.ContainsFunc(ListCriteria(), func(c index.Info) bool { return c.Name == name })
}

// addCriteria gives a criterion to every entry that can be picked or to none, so that their scores have one divisor.
func (in Input) addCriteria(ctx context.Context, entries []Entry) error {
	const maxRows = 2000
	rows := prng.SampleIndexes(prng.New(in.Seed, "agreement"), len(in.Clusterings[0].Labels), maxRows)
	sampled := make([]partition.Partition, len(entries))
	for i, c := range in.Clusterings {
		sampled[i] = c.Labels.Subset(rows)
	}
	sources := in.groupByMethod()
	fits, err := parallel.Map(ctx, len(entries), func(ctx context.Context, i int) (fit float64, err error) {
		c, values := in.Clusterings[i], entries[i].Values
		if len(sources) > 1 {
			values[agreement] = computeMeanAgreement(i, entries, sampled, sources)
		}
		logK := math.Log(float64(max(2, entries[i].K)))
		values[simplicity], values[evenness] = -logK, 0
		if sizes := entries[i].Sizes; len(sizes) > 0 {
			noiseShare := float64(c.Labels.NoiseRows()) / float64(len(c.Labels))
			values[evenness] = partition.Entropy(sizes) / logK * (1 - noiseShare)
		}
		if c.Evidence != nil {
			values[match], fit = c.Evidence.Score, c.Evidence.Features.GetGaussianFit()
		}
		return fit, ctx.Err()
	})
	if err != nil {
		return err
	}
	addLikelihoods(entries, fits)
	consensus := agreement
	if in.IsShortlist {
		consensus = match
	}
	addSupport(entries, consensus)
	for _, name := range []string{simplicity, support} { // They are omitted where they are all the same.
		if !slices.ContainsFunc(entries, func(c Entry) bool { return c.Values[name] != entries[0].Values[name] }) {
			for _, c := range entries {
				delete(c.Values, name)
			}
		}
	}
	return nil
}

// groupByMethod lists the clusterings of each method. One that was made elsewhere is a source of its own.
func (in Input) groupByMethod() (sources [][]int) {
	byMethod := map[string][]int{}
	for i, c := range in.Clusterings {
		if c.Method == "" {
			sources = append(sources, []int{i})
		} else {
			byMethod[c.Method] = append(byMethod[c.Method], i)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byMethod)) {
		sources = append(sources, byMethod[name])
	}
	return sources
}

// computeMeanAgreement lets each other source vote with its clustering of the nearest K that is not barred.
func computeMeanAgreement(i int, entries []Entry, labels []partition.Partition, sources [][]int) float64 {
	gap := func(j int) int { return max(entries[j].K-entries[i].K, entries[i].K-entries[j].K) }
	var sum, votes float64
	for _, source := range sources {
		voters := slices.DeleteFunc(slices.Clone(source), func(j int) bool { return entries[j].Barred != "" })
		if len(voters) > 0 && !slices.Contains(source, i) {
			nearest := slices.MinFunc(voters, func(a, b int) int { return gap(a) - gap(b) })
			sum, votes = sum+partition.Cross(labels[i], labels[nearest]).ARI(), votes+1
		}
	}
	return sum / max(1, votes)
}

// addLikelihoods turns each fit's shortfall g from the best that can be picked into -log(1 + g/0.2),
// so that one very poor fit weighs no more than a poor one.
func addLikelihoods(entries []Entry, fits []float64) {
	const unit = 0.2 // Nats for each row.
	best := math.Inf(-1)
	for i, c := range entries {
		if c.Barred == "" {
			best = max(best, fits[i])
		}
	}
	for i, c := range entries {
		c.Values[likelihood] = 0 - math.Log1p(max(0, best-fits[i])/unit)
	}
}

// addSupport lets an aim compare values of K, which calibration alone does poorly: most indexes draw
// away from their pools as K grows. consensus names the criterion for how well other partitions confirm one.
func addSupport(entries []Entry, consensus string) {
	evidence := func(c Entry) float64 {
		return c.Values[consensus] + (c.Values[likelihood]+c.Values[simplicity])/4
	}
	best := map[int]float64{}
	for _, c := range entries {
		if most, seen := best[c.K]; c.Barred == "" && (!seen || evidence(c) > most) {
			best[c.K] = evidence(c)
		}
	}
	for _, c := range entries {
		most, seen := best[c.K]
		if !seen {
			most = evidence(c)
		}
		c.Values[support] = most - 2*float64(len(FindOutlierClusters(c.Sizes)))/float64(max(1, c.K))
	}
}

// FindOutlierClusters returns the clusters that have under ten rows and under a tenth of the mean size.
func FindOutlierClusters(sizes []int) (clusters []int) {
	rows := 0
	for _, size := range sizes {
		rows += size
	}
	for k, size := range sizes {
		if size < 10 && 10*size*len(sizes) < rows {
			clusters = append(clusters, k)
		}
	}
	return clusters
}
