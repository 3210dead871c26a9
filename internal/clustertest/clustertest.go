// Package clustertest tests the null hypothesis that the rows of a space form a single cluster.
//
// Three statistics cover different kinds of structure: the persistence of a second mode in the nearest-neighbour
// cluster tree (any shape), the depth of a density valley along a projection (overlapping convex groups), and the
// association of categorical variables (latent classes). Their p-values are combined by a weighted Bonferroni
// correction, and then with that of the trained ranker (groups that overlap without a valley).
package clustertest

import (
	"context"
	"fmt"
	"math"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/space"
)

// An Outcome is the conclusion of the test.
type Outcome string

// The outcomes.
const (
	Clusters     Outcome = "clusters"     // The null hypothesis is rejected.
	Inconclusive Outcome = "inconclusive" // It is not rejected, but the evidence is borderline or the power is low.
	NoClusters   Outcome = "no_clusters"  // It is not rejected, although separated groups would have been detected.
)

// The values of [Result.Statistic].
const (
	modeStatistic        = "mode"
	projectionStatistic  = "projection"
	associationStatistic = "association"
	rankerStatistic      = "ranker"
)

const (
	significanceLevel = 0.05
	borderlineLevel   = 0.2           // Up to this p-value the outcome is never NoClusters.
	minPValue         = 1e-4          // The tail approximations are not verified below it.
	conclusivePValue  = minPValue / 2 // A p-value of the projections that gives minPValue after correction.
	minRows           = 10
	maxRows           = 3000
)

// Options configure [Run].
type Options struct {
	Seed      uint64
	Resamples int // Permutations of the categorical variables; at least 20 are drawn.

	// RankerPValue is the p-value of the trained ranker's evidence among simulated null tables, or 0 if there is none.
	RankerPValue float64
}

// A Result is the outcome of the test. A result stored in format 1 has only P, Tables and Rows.
type Result struct {
	P         float64 `json:"p"`                   // Corrected for all statistics, and at least 0.0001.
	Tables    int     `json:"tables"`              // Null tables drawn; 0 if only tabulated distributions were used.
	Rows      int     `json:"rows"`                // Rows tested.
	Outcome   Outcome `json:"outcome,omitempty"`   // Empty in format 1.
	Statistic string  `json:"statistic,omitempty"` // projection, mode, association or ranker.
	Evidence  string  `json:"evidence,omitempty"`  // One sentence that states the outcome and its reason.
}

// HasClusters reports whether the null hypothesis is rejected at the 5% level.
func (r *Result) HasClusters() bool { return r.P <= significanceLevel }

// A finding is the result of one statistic.
type finding struct {
	statistic   string
	pValue      float64 // Not corrected for the other statistics.
	description string  // Completes "The table has clusters: ".
}

// A weightedTest gets a share of the significance level in proportion to its weight.
type weightedTest struct {
	run    func(context.Context, *testData) (finding, error)
	weight float64
}

// Run tests up to 3,000 rows of s for clusters. The rows must not come from a transformation that can split a single
// cluster, such as a neighbour embedding.
func Run(ctx context.Context, s *space.Space, options Options) (*Result, error) {
	if s.N() > maxRows {
		s = s.Sample(ctx, prng.Seed(options.Seed, "cluster test"), maxRows).Space
	}
	result := &Result{P: 1, Rows: s.N()}
	if s.N() < minRows {
		result.conclude(finding{}, false)
		return result, nil
	}
	data, err := prepareData(ctx, s, options.Seed)
	if err != nil {
		return nil, err
	}
	var tests []weightedTest
	if data.hasAssociationTest() {
		data.permutations = max(minPermutations, options.Resamples)
		result.Tables = data.permutations
		tests = append(tests, weightedTest{testAssociation, 2})
	}
	if data.scores != nil {
		tests = append(tests, weightedTest{testProjections, 4}, weightedTest{testModes, 1})
	}
	var totalWeight float64
	for _, test := range tests {
		totalWeight += test.weight
	}
	var strongest finding
	for _, test := range tests {
		current, err := test.run(ctx, data)
		if err != nil {
			return nil, err
		}
		if corrected := max(minPValue, current.pValue*totalWeight/test.weight); corrected < result.P {
			result.P = corrected
			strongest = current
		}
		if result.P == minPValue {
			break
		}
	}
	// The other statistics' tail bounds are conservative, and use about half of the significance level.
	if corrected := 2 * options.RankerPValue; corrected > 0 && corrected < result.P {
		result.P = corrected
		strongest.statistic = rankerStatistic
		strongest.description = "its best clustering is clearer than those of most simulated tables without clusters"
	}
	result.conclude(strongest, s.N() >= countRowsForPower(data.columnCount))
	return result, nil
}

// countRowsForPower returns the number of rows from which the test detects, nine times in ten, two equal spherical
// Gaussian groups whose means are 4 standard deviations apart. The coefficients come from simulation.
func countRowsForPower(columnCount int) int { return 300 + 4*columnCount }

// conclude sets the outcome and its sentence from r.P.
func (r *Result) conclude(strongest finding, hasPower bool) {
	pValue := fmt.Sprintf("p = %.2g", r.P)
	if r.P < 0.001 {
		pValue = "p < 0.001"
	}
	switch {
	case r.HasClusters():
		r.Outcome = Clusters
		r.Statistic = strongest.statistic
		r.Evidence = fmt.Sprintf("The table has clusters: %s (%s).", strongest.description, pValue)
	case r.P <= borderlineLevel:
		r.Outcome = Inconclusive
		r.Evidence = fmt.Sprintf("The test for clusters is inconclusive: %s, but that could be chance (%s).",
			strongest.description, pValue)
	case !hasPower:
		r.Outcome = Inconclusive
		r.Evidence = fmt.Sprintf("The test for clusters is inconclusive: it found no gap between groups, "+
			"but %d rows are too few to rule one out (%s).", r.Rows, pValue)
	default:
		r.Outcome = NoClusters
		r.Evidence = fmt.Sprintf("No evidence of clusters: %d rows would be enough to show separate groups, "+
			"so any groups overlap heavily or are very small (%s).", r.Rows, pValue)
	}
}

// A gumbel is the null distribution of a maximum of many log-likelihood ratios.
type gumbel struct{ location, scale float64 }

// computePValue returns P(X ≥ x) = 1 - exp(-exp(-(x-location)/scale)).
func (g gumbel) computePValue(x float64) float64 {
	return -math.Expm1(-math.Exp((g.location - x) / g.scale))
}

// A window is a region of the given volume that contains count rows.
type window struct{ count, volume float64 }

// computeLogLikelihoodRatio compares "peak is denser than valley" with "both are equally dense" for Poisson counts.
// It is 0 unless peak is denser.
func computeLogLikelihoodRatio(peak, valley window) float64 {
	if peak.count*valley.volume <= valley.count*peak.volume {
		return 0
	}
	pooledDensity := (peak.count + valley.count) / (peak.volume + valley.volume)
	ratio := peak.count * math.Log(peak.count/peak.volume/pooledDensity)
	if valley.count > 0 {
		ratio += valley.count * math.Log(valley.count/valley.volume/pooledDensity)
	}
	return ratio
}
