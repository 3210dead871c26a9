package features

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

func measure(t *testing.T, x *mat.Dense, labels partition.Partition) *Vector {
	s := testutil.Must(space.New(x, space.Options{}))
	g := testutil.Must(NewGeometry(t.Context(), s, nil, 1))
	return g.Measure(labels, 0, testutil.Must(g.NewReference(t.Context(), s, 1)), labels)
}

func TestFeaturesDoNotDependOnUnitsOrClusterNumbers(t *testing.T) {
	x, labels := testutil.GenerateBlobs(1, 200, 4, 3, 2)
	expected := measure(t, x, labels)
	x.Scale(1024, x)
	for i, label := range labels {
		labels[i] = 2 - label
	}
	for j, actual := range measure(t, x, labels).Values {
		if math.Abs(float64(actual-expected.Values[j])) > 1e-4 {
			t.Errorf("feature %d, of group %d, is %v, expected %v", j, expected.Groups[j], actual, expected.Values[j])
		}
	}
}

func TestKeysPreferTheTrueClustersToSlices(t *testing.T) {
	x, truth := testutil.GenerateSeparatedBlobs(3, 2)
	sliced := slices.Clone(truth)
	for i := range len(sliced) / 3 {
		sliced[i] = (sliced[i] + 1) % 3
	}
	worse := measure(t, x, sliced)
	for key, value := range measure(t, x, truth).keys {
		if value <= worse.keys[key] {
			t.Errorf("key %d is %v for the true clusters and %v for the mixed ones", key, value, worse.keys[key])
		}
	}
}

func TestCutsMatchNaiveCount(t *testing.T) {
	const k = 19 // With the rows, enough for two passes over two blocks.
	x, labels := testutil.GenerateBlobs(2, 4500, 3, k, 1)
	s := testutil.Must(space.New(x, space.Options{}))
	expected, neighbours := make([]float64, k*k), testutil.Must(s.Neighbours(t.Context(), wideCount))
	for i, label := range labels {
		for _, neighbour := range neighbours.Of(i)[:wideCount] {
			if other := labels[neighbour.Row]; other != label {
				expected[k*label+other]++
				expected[k*other+label]++
			}
		}
	}
	c := newGrouping(labels, new(workspace))
	actual := testutil.Must(buildNeighbourGraph(t.Context(), s)).measureBoundaries(c).pairCuts
	if !slices.Equal(actual, expected) {
		t.Errorf("the cut edges are %v, expected %v", actual, expected)
	}
}

func TestSharedFitMatchesFormula(t *testing.T) {
	// The pooled variance is 4·0.36/(4-2), and the shared model has two more parameters than one Gaussian.
	axes := &principalAxes{axisCount: 1, variances: []float64{1}}
	axes.takeScores(mat.NewDense(4, 1, []float64{-1.4, -0.2, 0.2, 1.4}))
	c := newGrouping(partition.Partition{0, 0, 1, 1}, new(workspace))
	actual, _ := new(Vector).addClassificationFits(axes.computeMoments(c))
	expected := -math.Log(0.72+1e-4)/2 - math.Ln2 - 2*math.Log(4)/8
	if !scalar.EqualWithinAbs(actual/keyScale, expected, 1e-12) {
		t.Errorf("the fit is %v, expected %v", actual/keyScale, expected)
	}
}

func TestAssignNoiseFollowsTheSpanningTree(t *testing.T) {
	x := mat.NewDense(8, 1, []float64{0, 1, 2.1, 3.3, 4.6, 6.6, 7, 8.5})
	g := testutil.Must(NewGeometry(t.Context(), testutil.Must(space.New(x, space.Options{})), nil, 1))
	actual := g.AssignNoise(partition.Partition{0, -1, -1, -1, -1, -1, 1, -1})
	if expected := (partition.Partition{0, 0, 0, 0, 0, 1, 1, 1}); !slices.Equal(actual, expected) {
		t.Errorf("the labels are %v, expected %v", actual, expected)
	}
}

func TestComparerMatchesContingencyTable(t *testing.T) {
	rng := prng.New(1, "labels")
	var comparer Comparer
	for k := 2; k < 9; k++ {
		a, b := make(partition.Partition, 90), make(partition.Partition, 90)
		for i := range a {
			a[i] = int32(i % k)
			b[i] = (a[i] + int32(rng.IntN(2))) % 3
		}
		actual, expected := comparer.ComputeARI(a, b, k, 3), partition.Cross(a, b).ARI()
		if !scalar.EqualWithinAbs(actual, expected, 1e-12) {
			t.Errorf("K=%d: the ARI is %v, expected %v", k, actual, expected)
		}
	}
}
