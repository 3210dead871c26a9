package ranker

import (
	"cmp"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/ranking/features"
	"github.com/clustwise/clustwise/partition"
)

const (
	referenceCount      = 60 // The most probable partitions, which stand in for the real classes.
	roughReferenceCount = 8

	// The weight of the expected agreement beside the logit rises between these limits as the expected ARI falls.
	minAgreementWeight, maxAgreementWeight = 3, 36
)

// A Hypothesis is a partition that may be the real classes.
type Hypothesis struct {
	Prediction
	K      int
	Labels partition.Partition // Of rows that are the same for all hypotheses, without noise.

	// UnassignedShare is the share of rows that it calls noise, although they are neither outliers nor background.
	UnassignedShare float64
}

// An Assessment judges a hypothesis against the others of its table.
type Assessment struct {
	// Score orders the hypotheses. It is Agreement, less a share of the logit's shortfall from the highest, so that
	// the choice among several plausible partitions falls on a central one. It is at most 1.
	Score float64
	// Agreement is the expected ARI with a hypothesis that is drawn by the model's probabilities.
	Agreement float64
	// ExpectedARI estimates the ARI with the real classes.
	ExpectedARI float64
}

// Assess takes at least one hypothesis.
func Assess(hypotheses []Hypothesis) []Assessment {
	references := slices.Clone(hypotheses)
	slices.SortStableFunc(references, func(a, b Hypothesis) int { return cmp.Compare(b.Logit, a.Logit) })
	references = references[:min(len(references), referenceCount)]
	weights, totalWeight := make([]float64, len(references)), 0.0
	for i, reference := range references {
		weights[i] = math.Exp(reference.Logit - references[0].Logit)
		totalWeight += weights[i]
	}
	agreementWeight := maxAgreementWeight - (maxAgreementWeight-minAgreementWeight)*references[0].ARI
	assessments := make([]Assessment, len(hypotheses))
	var comparer features.Comparer
	for i, h := range hypotheses {
		a := &assessments[i]
		count := len(references)
		if h.Logit < references[count-1].Logit { // It is unlikely to win, so a lower bound will do.
			count = min(count, roughReferenceCount)
		}
		for r, reference := range references[:count] {
			a.Agreement += weights[r] * comparer.ComputeARI(h.Labels, reference.Labels, h.K, reference.K)
		}
		// Only the pairs of assigned rows can agree, which bounds the ARI as recall bounds an F-score.
		pairShare := (1 - h.UnassignedShare) * (1 - h.UnassignedShare)
		maxARI := 2 * pairShare / (1 + pairShare)
		a.Agreement *= maxARI / totalWeight
		a.Score = a.Agreement + (h.Logit-references[0].Logit)/agreementWeight
		a.ExpectedARI = min(h.ARI, maxARI)
	}
	return assessments
}

// The levels of confidence.
const (
	High   = "high"
	Medium = "medium"
	Low    = "low"
)

// GetLevel returns the level of confidence for an expected ARI.
func GetLevel(expectedARI float64) string {
	switch {
	case expectedARI >= 0.88:
		return High
	case expectedARI >= 0.55:
		return Medium
	}
	return Low
}
