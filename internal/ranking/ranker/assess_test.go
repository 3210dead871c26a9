package ranker

import (
	"math"
	"testing"

	"github.com/clustwise/clustwise/partition"
)

func TestUnassignedRowsBoundTheAssessment(t *testing.T) {
	complete := Hypothesis{Prediction: Prediction{ARI: 0.95}, K: 2, Labels: partition.Partition{0, 0, 0, 1, 1, 1}}
	partial := complete
	partial.Logit, partial.UnassignedShare = 0.5, 0.5
	assessments := Assess([]Hypothesis{complete, partial})
	if assessments[0].Score <= assessments[1].Score || math.Abs(assessments[1].ExpectedARI-0.4) > 1e-12 {
		t.Errorf("the assessments are %+v", assessments)
	}
}
