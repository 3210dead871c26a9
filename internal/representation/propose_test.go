package representation

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/space"
)

func TestProposeSelectsInformativeColumns(t *testing.T) {
	cases := []struct {
		name                                    string
		rowCount, columnCount, informativeCount int
		separation                              float64
	}{
		{Multimodal, 600, 100, 3, 6},
		{Dependent, 600, 100, 3, 1.5},
		{Dependent, 201, 5000, 20, 1.5},
	}
	for _, c := range cases {
		input := generateSparseSignal(c.rowCount, c.columnCount, c.informativeCount, c.separation)
		r := findProposal(t, input, c.name).Representation
		if !slices.Equal(r.Steps.Selection, indexing.NewRange[int](c.informativeCount)) || r.SelectedColumns[2] != "x2" {
			t.Errorf("%+v: selected %v", c, r.SelectedColumns)
		}
	}
}

func TestProposeFindsNonlinearDependence(t *testing.T) {
	input := generateInput(1, 1200, 12, func(rng *rand.Rand, i, j int) float64 {
		if j < 2 { // Two concentric rings, whose coordinates are uncorrelated.
			return float64(1+3*(i%2))*math.Cos(float64(i)+float64(j)*math.Pi/2) + rng.NormFloat64()/4
		}
		return rng.NormFloat64()
	})
	proposals := testutil.Must(Propose(t.Context(), input))
	if !slices.ContainsFunc(proposals, func(f Fitted) bool {
		return slices.Equal(f.Representation.Steps.Selection, []int{0, 1})
	}) {
		t.Errorf("none of %v selects columns 0 and 1", listProposalNames(proposals))
	}
}

func TestProposeFindsNoStructureInNoise(t *testing.T) {
	distributions := map[string]func(rng *rand.Rand, i, j int) float64{
		"normal":    func(rng *rand.Rand, _, _ int) float64 { return rng.NormFloat64() },
		"uniform":   func(rng *rand.Rand, _, _ int) float64 { return rng.Float64() },
		"lognormal": func(rng *rand.Rand, _, _ int) float64 { return math.Exp(rng.NormFloat64()) },
		"ratings":   func(rng *rand.Rand, _, _ int) float64 { return float64(rng.IntN(5)) },
		"rounded":   func(rng *rand.Rand, _, _ int) float64 { return math.Round(30 * rng.Float64()) },
		"rare":      func(rng *rand.Rand, _, _ int) float64 { return math.Floor(rng.Float64() + 0.03) },
	}
	for name, generateCell := range distributions {
		for seed, shape := range [][2]int{{20, 4}, {2000, 6}, {300, 40}, {60, 600}} {
			input := generateInput(uint64(seed), shape[0], shape[1], generateCell)
			for _, proposal := range testutil.Must(Propose(t.Context(), input)) {
				if r := proposal.Representation; r.SelectedColumns != nil || r.CanSplit {
					t.Errorf("%s noise of shape %v: %s", name, shape, r.Description)
				}
			}
		}
	}
}

func TestProposalsRevealClusters(t *testing.T) {
	cases := []struct {
		name         string
		input        Input
		clusterCount int
	}{
		{Counts, generateCounts(), 4},
		{Whitened, generateCounts(), 4},
		{Embedding, generateCounts(), 4},
		{Logarithm, generateAmounts(), 3},
		{RobustScale, generateOutliers(), 3},
	}
	for _, c := range cases {
		before := measureBetweenShare(findProposal(t, c.input, Prepared).X, c.clusterCount)
		if after := measureBetweenShare(findProposal(t, c.input, c.name).X, c.clusterCount); after < 1.15*before {
			t.Errorf("%s: the share of variance between clusters went from %.3f to %.3f", c.name, before, after)
		}
	}
}

func TestOriginalUnitsRestoreAspectRatio(t *testing.T) {
	input := generateRectangle(3)
	x := findProposal(t, input, OriginalUnits).X
	actual := floats.Norm(mat.Col(nil, 1, x), 2) / floats.Norm(mat.Col(nil, 0, x), 2)
	if expected := input.Columns[1].Spread / input.Columns[0].Spread; math.Abs(actual-expected) > 1e-9 {
		t.Errorf("aspect ratio = %v, expected %v", actual, expected)
	}
	for _, ratio := range []float64{1, 1000} { // No material difference, and no shared unit.
		if proposals := testutil.Must(Propose(t.Context(), generateRectangle(ratio))); len(proposals) != 1 {
			t.Errorf("ratio %v: proposals %v, expected only the prepared columns", ratio, listProposalNames(proposals))
		}
	}
}

func TestUnitRowsIgnoreLength(t *testing.T) {
	input := generateVectors()
	fitted := findProposal(t, input, UnitRows)
	tripled := mat.NewDense(1, len(input.Columns), nil)
	for j, column := range input.Columns {
		tripled.Set(0, j, 3*input.X.At(0, j)+2*column.Center/column.Spread)
	}
	actual := testutil.Must(fitted.Representation.Transform(t.Context(), tripled))
	if !floats.EqualApprox(actual.RawRowView(0), fitted.X.RawRowView(0), 1e-12) {
		t.Error("tripling a row in original units changed its coordinates")
	}
}

func TestProposeRespectsFixedChoices(t *testing.T) {
	inputs := []Input{generateCounts(), generateVectors(), generateAmounts(), generateSparseSignal(300, 20, 3, 6)}
	for _, input := range inputs {
		input.FixedScale, input.FixedTransforms, input.FixedColumns = true, true, true
		for _, proposal := range testutil.Must(Propose(t.Context(), input)) {
			s := proposal.Representation.Steps
			if s.Scales != nil || s.Logs != nil || s.Selection != nil || s.UnitInput || s.UnitOutput ||
				s.Projection != nil && s.Projection.Whitening != 0 {
				t.Errorf("overrides the user's choices: %s", proposal.Representation.Description)
			}
		}
	}
}

func TestPreparedOnlyReturnsOneProposal(t *testing.T) {
	input := generateCounts()
	input.PreparedOnly = true
	names := listProposalNames(testutil.Must(Propose(t.Context(), input)))
	if !slices.Equal(names, []string{Prepared}) {
		t.Errorf("proposals %v, expected only %s", names, Prepared)
	}
}

func TestProposePreservesCategoricalBlocks(t *testing.T) {
	// Columns 0 to 5 are skewed noise, 6 and 7 encode an unrelated category, 8 is informative, and 9 to 11 encode the
	// cluster.
	input := generateInput(1, 300, 12, func(rng *rand.Rand, i, j int) float64 {
		switch {
		case j < 6:
			return math.Exp(rng.NormFloat64())
		case j < 8:
			return float64((i/3 + j) % 2)
		case j == 8:
			return rng.NormFloat64() + float64(i%3)
		}
		return float64((i + j) % 3 / 2)
	})
	input.Blocks = []space.Block{{Start: 6, End: 8}, {Start: 9, End: 12}}
	selected := findProposal(t, input, Dependent)
	if actual := selected.Representation.ListSourceColumns(); !slices.Equal(actual, []int{8, 9, 10, 11}) ||
		!slices.Equal(selected.Blocks, []space.Block{{Start: 1, End: 4}}) {
		t.Errorf("selected columns %v with blocks %v", actual, selected.Blocks)
	}
	logarithm := findProposal(t, input, Logarithm)
	if !slices.Equal(logarithm.Blocks, input.Blocks) ||
		!mat.Equal(logarithm.X.Slice(0, 300, 6, 12), input.X.Slice(0, 300, 6, 12)) {
		t.Error("the logarithm changed the categorical columns")
	}
}

func TestProposeOnDegenerateTables(t *testing.T) {
	generators := map[string]func(rng *rand.Rand, i, j int) float64{
		"constant":   func(*rand.Rand, int, int) float64 { return 3 },
		"one varies": func(rng *rand.Rand, _, j int) float64 { return rng.ExpFloat64() * float64(1/(j+1)) },
		"rank one":   func(_ *rand.Rand, i, j int) float64 { return float64(i * i * (j + 1)) },
		"two rows":   func(_ *rand.Rand, i, j int) float64 { return float64((i + j) % 2) },
		"multiples":  func(_ *rand.Rand, i, j int) float64 { return float64((1 + i%2*4) * (j % 2) * j) },
		"one spike":  func(_ *rand.Rand, i, j int) float64 { return float64(1 / (i + j + 1)) },
		"diagonal":   func(_ *rand.Rand, i, j int) float64 { return float64(1 / (1 + (i-j)*(i-j))) },
		"extreme":    func(rng *rand.Rand, _, _ int) float64 { return math.Exp(200 * rng.Float64()) },
	}
	for name, generateCell := range generators {
		for _, shape := range [][2]int{{1, 1}, {2, 60}, {12, 1}, {12, 60}, {13, 3}, {70, 15}, {70, 210}} {
			proposals, err := Propose(t.Context(), generateInput(1, shape[0], shape[1], generateCell))
			if err != nil || proposals[0].Representation.Name != Prepared {
				t.Fatalf("%s, shape %v: %v, %v", name, shape, listProposalNames(proposals), err)
			}
			for _, proposal := range proposals {
				if sum := mat.Sum(proposal.X); math.IsNaN(sum) || math.IsInf(sum, 0) {
					t.Errorf("%s, shape %v: %s is not finite", name, shape, proposal.Representation.Name)
				}
			}
		}
	}
}

func TestSelectionKeepsPartnerColumnsTogether(t *testing.T) {
	input := generateSparseSignal(600, 20, 3, 6)
	input.Columns[0].Partner, input.Columns[9].Partner = "x9", "x0"
	selected := findProposal(t, input, Multimodal).Representation.SelectedColumns
	if !slices.Equal(selected, []string{"x0", "x1", "x2", "x9"}) {
		t.Errorf("selected %v", selected)
	}
}
