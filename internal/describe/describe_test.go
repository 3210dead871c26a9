package describe

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

func TestDescribeByHand(t *testing.T) {
	grams := []float64{100, 110, 120, 190, 110, 200, 210, 220, 900, 910, 920}
	r := newFixture(mat.NewDense(len(grams), 1, grams), table.Options{}, "grams")
	actual := testutil.Must(Describe(t.Context(), r.Data, r.Space,
		[]partition.Partition{testutil.NewPartition(5, 3, 3)}, 1))[0].Clusters
	for k, expected := range []struct {
		summary          string
		typical, nearest int
		doubtful         []int
	}{
		{"5 rows: low grams (126 against 560)", 1, 2, []int{3}},
		{"3 rows: low grams (210 against 420)", 6, 1, nil},
		{"3 rows: high grams (910 against 158)", 9, 2, nil},
	} {
		c := actual[k]
		if c.Summary() != expected.summary || c.Typical != expected.typical || c.Nearest != expected.nearest ||
			!slices.Equal(c.DoubtfulRows, expected.doubtful) {
			t.Errorf("got %+v, expected %+v", c, expected)
		}
	}
}

func TestMiddleClusterOfSkewedColumnIsMedium(t *testing.T) {
	incomes := []float64{8, 10, 12, 180, 200, 220, 800, 1000, 1600}
	r := newFixture(mat.NewDense(len(incomes), 1, incomes), table.Options{}, "income")
	clusters := testutil.Must(Describe(t.Context(), r.Data, r.Space,
		[]partition.Partition{testutil.NewPartition(3, 3, 3)}, 1))[0].Clusters
	for k, expected := range []string{"low income", "medium income", "high income"} {
		if clusters[k].Name != expected {
			t.Errorf("cluster %d is named %q, expected %q", k+1, clusters[k].Name, expected)
		}
	}
}

func TestOrderedQuestionIsNamedByItsAnswer(t *testing.T) {
	answers := table.TextColumn("Do you cook?",
		[]string{"never", "rarely", "never", "rarely", "often", "always", "often", "always"})
	data := testutil.Must(table.Prepare(testutil.Must(table.New(answers)), table.Options{Automatic: true}))
	s := testutil.Must(space.New(data.X, space.Options{}))
	clusters := testutil.Must(Describe(t.Context(), data, s, []partition.Partition{testutil.NewPartition(4, 4)},
		1))[0].Clusters
	if expected := "Do you cook? >= often"; clusters[1].Name != expected {
		t.Errorf("got %q, expected %q", clusters[1].Name, expected)
	}
}

func TestNameClaimsNoLevelOfAMinority(t *testing.T) {
	const rowCount = 100
	phone := generateColumn("phone", rowCount, func(i int) any { return []string{"no", "yes"}[min(i/20, 1)] })
	age := generateColumn("age", rowCount, func(i int) any { return 30 + 3*(i/50) + i%10 })
	for expected, columns := range map[string][]*table.Column{"more often phone = no": {phone}, "low age": {phone, age}} {
		data := prepareColumns(table.Options{NoAuto: []string{table.AutoBalance}}, columns...)
		d := describeLabels(t, Options{}, data, func(i int) int { return i / 50 })
		if actual := d.Clusters[0].Name; actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestOptionNamesItsCluster(t *testing.T) {
	lists := generateColumn("Which media do you use?", 120, func(i int) any {
		return [][]string{{"TV", "TV;Web", "TV;Mail", "TV;Web;Mail"}, {"", "Web", "Mail", "Web;Mail"}}[i/60][i%4]
	})
	d := describeLabels(t, Options{}, prepareColumns(table.Options{}, lists), func(i int) int { return i / 60 })
	if first, second := d.Clusters[0].Name, d.Clusters[1].Name; first != "TV" || second != "no TV" {
		t.Errorf("the names are %q and %q, expected TV and no TV", first, second)
	}
}

func TestMiddleClusterIsNotNamedAfterNoise(t *testing.T) {
	const rowCount = 60
	sales := generateColumn("sales", rowCount, func(i int) any { return 100*(i/20) + i%7 })
	rate := generateColumn("rate", rowCount, func(i int) any { return float64(i%10) - 1.2*float64(i/20%2) })
	d := describeLabels(t, Options{}, prepareColumns(table.Options{}, sales, rate), func(i int) int { return i / 20 })
	if actual, expected := d.Clusters[1].Name, "medium sales"; actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
	if actual := d.Clusters[1].Rule.Text; !strings.Contains(actual, " <= sales < ") {
		t.Errorf("the rule is %q, expected a range of sales", actual)
	}
}

func TestLongNamesKeepBothEnds(t *testing.T) {
	c := column{Variable: &table.Variable{Name: "Is it rude to ask someone to move so as to sit by your family?"}}
	if actual, expected := c.getShortName(), "Is it rude…sit by your family?"; actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestCramersVOfOneLevelIsZero(t *testing.T) {
	for rowCount := 2; rowCount < 40; rowCount++ {
		s := labelledSample{rows: indexing.NewRange[int](rowCount), labels: testutil.NewPartition(1, rowCount-1)}
		if actual := s.computeCramersV(make([]float64, rowCount)); actual != 0 {
			t.Fatalf("%d rows give %v, expected 0", rowCount, actual)
		}
	}
}

func TestCategoriesAreDescribedByTheirShares(t *testing.T) {
	colours := table.TextColumn("colour", []string{"red", "red", "red", "blue", "blue", "blue", "green", ""})
	sizes := &table.Column{Name: "size", Numbers: []float64{1, 2, 2, 1, 2, 1, 1, 2}}
	data := testutil.Must(table.Prepare(testutil.Must(table.New(colours, sizes)), table.Options{Metric: table.Gower}))
	s := testutil.Must(space.New(data.X, space.Options{Metric: table.Gower, Weights: data.Weights}))
	actual := testutil.Must(Describe(t.Context(), data, s, []partition.Partition{testutil.NewPartition(4, 4)},
		1))[0].Clusters
	if expected := "4 rows: colour = red (75% against 0%)"; actual[0].Summary() != expected {
		t.Errorf("got %q, expected %q", actual[0].Summary(), expected)
	}
}

func TestSampledDescriptionIsNearTheExactOne(t *testing.T) {
	x, labels := testutil.GenerateBlobs(1, 4000, 2, 3, 3)
	labels = partition.New(labels)
	r := newFixture(x, table.Options{})
	exact := testutil.Must(Describe(t.Context(), r.Data, r.Space, []partition.Partition{labels}, 1))[0]
	sampled := testutil.Must(Describe(t.Context(), r.Data,
		testutil.Must(space.New(r.Data.X, space.Options{ExactRows: 1000})), []partition.Partition{labels}, 1))[0]
	if exact.Sampled != 0 || sampled.Sampled == 0 {
		t.Fatalf("the samples have %d and %d rows", exact.Sampled, sampled.Sampled)
	}
	for k, expected := range exact.Clusters {
		actual := sampled.Clusters[k]
		if actual.Size != expected.Size || int(labels[actual.Typical]) != k ||
			math.Abs(actual.Silhouette-expected.Silhouette) > 0.03 ||
			math.Abs(actual.Traits[0].Inside-expected.Traits[0].Inside) > 0.1 ||
			math.Abs(float64(actual.Doubtful-expected.Doubtful)) > 30 {
			t.Errorf("got %+v, expected about %+v", actual, expected)
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		name, scale, expected string
		value                 func(row int) float64
	}{
		{"batch", table.Standard, "only repeat its 3 values", func(i int) float64 { return float64(i % 3) }},
		{"true_label", table.Standard, "has such a name", func(i int) float64 { return float64(i % 2) }},
		{"Churn", table.Standard, "has such a name", func(i int) float64 { return float64(i % 2) }},
		{"site", table.Standard, "one block for each", func(i int) float64 { return float64(i / 45) }},
		{"income", table.None, "dominates the distances", func(i int) float64 { return 1000 * math.Sin(float64(i)) }},
		{"income", table.Standard, "", func(i int) float64 { return 1000 * math.Sin(float64(i)) }},
		{"rating", table.Standard, "", func(i int) float64 { return float64(i % 5) }},
	} {
		x, truth := testutil.GenerateSeparatedBlobs(3, 4)
		for i := range truth {
			x.Set(i, 3, c.value(i))
		}
		r := newFixture(x, table.Options{Scale: c.scale}, "a", "b", "c", c.name)
		actual := append(ListClassCodeWarnings(r.Data, truth), ListDominanceWarnings(r.Data, r.Space)...)
		if c.expected != "" {
			testutil.AssertContains(t, actual, c.name)
			testutil.AssertContains(t, actual, c.expected)
		} else if actual != nil {
			t.Errorf("%s: got %q", c.name, actual)
		}
	}
}

type fixture struct {
	Data  *table.Prepared
	Space *space.Space
}

func newFixture(x *mat.Dense, o table.Options, names ...string) fixture {
	data := testutil.Must(table.Prepare(testutil.Must(table.FromMatrix(x, names...)), o))
	return fixture{data, testutil.Must(space.New(data.X, space.Options{}))}
}
