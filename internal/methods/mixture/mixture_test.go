package mixture

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/methods/defaultgrid"
	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

var methods = []method.Method{Gaussian, T, SkewT}

func newSpace(x *mat.Dense) *space.Space { return testutil.Must(space.New(x, space.Options{})) }

func selectRows(x *mat.Dense, rows []int) *mat.Dense {
	part := newSpace(x).Subset(rows)
	return mat.NewDense(part.N(), part.P(), part.Rows())
}

// generateEllipses returns k clusters that differ in volume, shape and orientation.
func generateEllipses(seed uint64, n, p, k int) (*mat.Dense, partition.Partition) {
	x, labels := testutil.GenerateBlobs(seed, n, p, k, 4)
	rng := prng.New(seed, "ellipses")
	for _, members := range labels.Members() {
		rotation := mat.NewDense(p, p, nil)
		rotation.Apply(func(int, int, float64) float64 { return rng.NormFloat64() / math.Sqrt(float64(p)) }, rotation)
		for _, i := range members {
			noise := mat.NewDense(1, p, nil)
			noise.Apply(func(int, int, float64) float64 { return 2 * rng.NormFloat64() }, noise)
			floats.Add(x.RawRowView(i), multiplyMatrices(noise, rotation).RawRowView(0))
		}
	}
	return x, labels
}

func loadIris() *space.Space {
	var cells []float64
	text := string(testutil.Must(os.ReadFile("../../../examples/iris.csv")))
	for _, record := range testutil.Must(csv.NewReader(strings.NewReader(text)).ReadAll())[1:] {
		for _, cell := range record[:4] {
			cells = append(cells, testutil.Must(strconv.ParseFloat(cell, 64)))
		}
	}
	return newSpace(mat.NewDense(150, 4, cells))
}

// The values are those that mclust 6.0.0 prints for Mclust(iris[, 1:4], G = k).
func TestIrisEqualsMclust(t *testing.T) {
	for _, expected := range []struct {
		k           int
		model       string
		logLik, bic float64
		sizes       []int
	}{
		{1, "EEE", -379.9146, -829.9782, []int{150}},
		{2, "VEV", -215.7260, -561.7285, []int{50, 100}},
		{3, "VEV", -186.0740, -562.5522, []int{50, 45, 55}},
	} {
		fit := testutil.Must(Gaussian.Run(t.Context(), loadIris(), method.Request{K: expected.k}))
		if fit.Model != expected.model || math.Abs(*fit.LogLik-expected.logLik) > 0.005 ||
			math.Abs(*fit.BIC-expected.bic) > 0.01 ||
			!slices.Equal(fit.Labels.Sizes(), expected.sizes) {
			t.Errorf("actual %s, l = %v, BIC = %v, sizes %v; expected %v",
				fit.Model, *fit.LogLik, *fit.BIC, fit.Labels.Sizes(), expected)
		}
	}
}

func TestHeavyTailsAndSkewsAreRecovered(t *testing.T) {
	const n, nu, skew = 3000, 5, 3
	for _, m := range []method.Method{T, SkewT} {
		rng, x := prng.New(1, "tails"), mat.NewDense(n, 2, nil)
		for i := range n {
			var w float64
			for range nu {
				w += math.Pow(rng.NormFloat64(), 2) / nu
			}
			x.SetRow(i, []float64{rng.NormFloat64() / math.Sqrt(w), rng.NormFloat64()/math.Sqrt(w) + float64(i%2*30)})
			if m.Name == SkewT.Name {
				x.RawRowView(i)[0] += skew * math.Abs(rng.NormFloat64()) / math.Sqrt(w)
			}
		}
		for _, c := range testutil.Must(m.Run(t.Context(), newSpace(x), method.Request{K: 2})).Mixture.Components {
			if math.Abs(c.DF-nu) > 1 || math.Abs(c.Mean[0]) > 0.25 ||
				m.Name == SkewT.Name && !floats.EqualApprox(c.Skew, []float64{skew, 0}, 0.25) {
				t.Errorf("%s: actual %+v", m.Name, c)
			}
		}
	}
}

func listFallbackNames(fit *method.Fit) (names []string) {
	for _, f := range fit.Fallbacks {
		names = append(names, f.Name)
	}
	return names
}

func TestDegenerateTablesReportFallbacks(t *testing.T) {
	blobs := func(n, p int, change func(i int, row []float64)) *mat.Dense {
		x, _ := testutil.GenerateBlobs(1, n, p, 3, 5)
		for i := 0; i < n && change != nil; i++ {
			change(i, x.RawRowView(i))
		}
		return x
	}
	constant := blobs(90, 3, func(_ int, row []float64) { row[1] = 0.1 })
	collinear := blobs(90, 3, func(_ int, row []float64) { row[1] = row[0] - row[2] })
	outlier := blobs(90, 2, func(i int, row []float64) { row[0] += float64(i / 89 * 1e9) })
	for name, c := range map[string]struct {
		x        *mat.Dense
		k        int
		expected []string // The fallbacks of each method.
	}{
		"equal rows":      {mat.NewDense(9, 2, nil), 1, []string{"drop-constant", "drop-constant", "drop-constant"}},
		"duplicates":      {testutil.GenerateLattice(1, 200, 2, 2), 3, nil},
		"constant column": {constant, 3, []string{"drop-constant", "drop-constant", "drop-constant"}},
		"collinear":       {collinear, 3, []string{"", "", "covariance:VVI"}},
		"one column":      {blobs(90, 1, nil), 3, []string{"", "", ""}},
		"wide":            {blobs(12, 40, nil), 3, nil},
		"far outlier":     {outlier, 3, []string{"ridge", "restart ridge gaussian ridge", "t restart ridge gaussian ridge"}},
		"huge":            {blobs(90, 3, func(_ int, row []float64) { floats.Scale(1e100, row) }), 3, []string{"", "", ""}},
		"tiny":            {blobs(90, 3, func(_ int, row []float64) { floats.Scale(1e-100, row) }), 3, []string{"", "", ""}},
		"K=1":             {blobs(90, 3, nil), 1, []string{"", "", ""}},
		"K=n-1":           {blobs(12, 2, nil), 11, []string{"", "restart ridge gaussian", "t restart ridge gaussian"}},
		"K=n":             {blobs(12, 2, nil), 12, []string{"", "", ""}},
	} {
		for index, m := range methods {
			fit, err := m.Run(t.Context(), newSpace(c.x), method.Request{K: c.k})
			if err != nil {
				t.Fatalf("%s, %s: %v", name, m.Name, err)
			}
			if actual := strings.Join(listFallbackNames(fit),
				" "); c.expected != nil && actual != c.expected[index] ||
				strings.Contains(actual, "kmeans") {
				t.Errorf("%s, %s: fallbacks %q", name, m.Name, fit.FallbackText())
			}
			if _, err := json.Marshal(fit); err != nil {
				t.Errorf("%s, %s: %v", name, m.Name, err)
			}
		}
	}
}

func TestEmptyComponentsGetMostProbableRow(t *testing.T) {
	stored := &method.Mixture{Variances: []float64{1}, Components: []method.Component{
		{Weight: 0.5, Mean: []float64{0}}, {Weight: 1e-9, Mean: []float64{3}}, {Weight: 0.5, Mean: []float64{5}},
	}}
	m, transform, err := restoreMixture(stored, 1)
	x := transform.pack([]float64{-1, 1, 0, 3}, 1)
	labels := testutil.Must(testutil.Must(m, err).classify(t.Context(), x, nil))
	if moved := testutil.Must(
		m.fillEmptyComponents(t.Context(), x, labels),
	); moved != 1 ||
		!slices.Equal(labels, partition.Partition{0, 1, 0, 2}) {
		t.Errorf("moved %d rows, giving %v", moved, labels)
	}
}

func TestStoredFitsAssignRowsAndRejectCorruption(t *testing.T) {
	x, _ := generateEllipses(8, 200, 4, 3)
	x.SetCol(2, make([]float64, 200))
	s := newSpace(x)
	for _, m := range methods {
		for _, letters := range []string{"EII", "VVI", "EEE", "VVE", "VVV"} {
			fit, stored := testutil.Must(
				m.Run(t.Context(), s, method.Request{K: 3, Params: method.Params{"models": letters, "starts": "1"}}),
			), method.Fit{}
			testutil.Must(0, json.Unmarshal(testutil.Must(json.Marshal(fit)), &stored))
			if !slices.Equal(testutil.Must(m.Assign(t.Context(), s, &stored, s.Rows())), fit.Labels) ||
				!floats.EqualApprox(
					testutil.Must(ComputePosterior(t.Context(), stored.Mixture, s.Rows(), 4)),
					fit.Posterior,
					1e-6,
				) {
				t.Errorf("%s %s: the stored fit gives other labels or probabilities", m.Name, letters)
			}
			stored.Mixture.Components[1].Mean = nil
			if _, err := m.Assign(t.Context(), s, &stored, s.Rows()); !errors.Is(err, errCorrupt) {
				t.Errorf("%s %s: a missing mean gave %v", m.Name, letters, err)
			}
		}
	}
}

func TestSampledFitIsIndependentOfThreadCount(t *testing.T) {
	x, truth := testutil.GenerateBlobs(1, sampleRows+3000, 3, 2, 6)
	for _, m := range methods {
		var texts []string
		for _, threads := range []int{1, 3} {
			r := method.Request{
				K:      2,
				Params: method.Params{"models": "VVV", "start": "kmeans", "starts": "1", "iterations": "15"},
			}
			fit := testutil.Must(m.Run(parallel.WithThreads(t.Context(), threads), newSpace(x), r))
			if partition.Agree(fit.Labels, truth).ARI < 0.99 || !strings.Contains(fit.Approximation, "20000 of 23000 rows") {
				t.Errorf("%s: sizes %v, approximation %q", m.Name, fit.Labels.Sizes(), fit.Approximation)
			}
			texts = append(texts, string(testutil.Must(json.Marshal(fit))))
		}
		if texts[0] != texts[1] {
			t.Errorf("%s: one thread gives %s, three give %s", m.Name, texts[0], texts[1])
		}
	}
}

func TestWideTablesReportSkippedModels(t *testing.T) {
	x, truth := testutil.GenerateBlobs(1, 150, defaultgrid.MaxFullCovarianceColumns+1, 2, 1)
	for _, m := range methods {
		fit := testutil.Must(
			m.Run(t.Context(), newSpace(x), method.Request{K: 2, Params: method.Params{"starts": "1", "iterations": "30"}}),
		)
		if partition.Agree(fit.Labels, truth).ARI < 0.99 || !strings.Contains(fit.Approximation, "only diagonal") {
			t.Errorf("%s: model %s, sizes %v, approximation %q", m.Name, fit.Model, fit.Labels.Sizes(), fit.Approximation)
		}
	}
}

func TestParamsAndEarlierFitsChooseTheModels(t *testing.T) {
	s := loadIris()
	for _, c := range []struct {
		method.Method
		method.Request
		expected string
	}{
		{Gaussian, method.Request{Params: method.Params{"models": "vvv, EII"}}, "VVV EII"},
		{Gaussian, method.Request{Like: &method.Fit{Model: "EVE"}}, "EVE"},
		{T, method.Request{Params: method.Params{"models": "VEV,CIUC"}}, "UUCC UUCU CIUC"},
		{T, method.Request{Like: &method.Fit{Model: "UCUU"}}, "UCUU"},
		{SkewT, method.Request{Like: &method.Fit{Model: "EEI"}}, "EEI"},
	} {
		c.K = 3
		var names []string
		for _, trial := range testutil.Must(c.Run(t.Context(), s, c.Request)).Tried {
			names = append(names, trial.Model)
		}
		if actual := strings.Join(names, " "); actual != c.expected {
			t.Errorf("%s tried %s, expected %s", c.Name, actual, c.expected)
		}
	}
	for _, params := range []method.Params{{"models": "VVV,UUUU"}, {"start": "random"}, {"start": "1,2,3"}} {
		if _, err := Gaussian.Run(t.Context(), s, method.Request{K: 3, Params: params}); err == nil {
			t.Errorf("%v was accepted", params)
		}
	}
	species := strings.Repeat("1,", 50) + strings.Repeat("2,", 50) + strings.Repeat("3,", 49) + "3"
	fit := testutil.Must(
		Gaussian.Run(t.Context(), s,
			method.Request{K: 3, Params: method.Params{"models": "EEE", "start": species, "iterations": "1"}}),
	)
	if mean := fit.Mixture.Components[1].Mean; !floats.EqualApprox(mean, []float64{5.936, 2.77, 4.26, 1.326}, 1e-12) ||
		*fit.Converged {
		t.Errorf("one iteration from the species gives the mean %v", mean)
	}
}

func TestPruningKeepsTheBestRun(t *testing.T) {
	rows, _ := generateEllipses(9, 600, 4, 3)
	x := getTable(t.Context(), newSpace(rows))
	j := &job{K: 5, allRows: x, x: x}
	e := estimateFromLabels(x, testutil.Must(j.newRandomStarter(0)(t.Context())).labels, layout{j.K, x.P, true})
	var pruned, complete []*run
	for _, md := range listModels(covarianceModels, 0) {
		config := emConfig{maxIterations: 300, stop: newRelativeChangeRule(1e-8)}
		r := newRun(gaussian{}, md, x, e, config)
		testutil.Must(0, r.iterate(t.Context(), r.maxIterations))
		pruned, complete = append(pruned, newRun(gaussian{}, md, x, e, config)), append(complete, r)
	}
	testutil.Must(0, j.iterateWithPruning(t.Context(), pruned))
	if actual, expected := rankRuns(pruned)[0], rankRuns(complete)[0]; actual.computeBIC() != expected.computeBIC() {
		t.Errorf("best run %s has BIC %v, expected %s with %v",
			actual.name(), actual.computeBIC(), expected.name(), expected.computeBIC())
	}
	if pruned[0].isFinished() || len(j.approximations) != 1 {
		t.Errorf("model EII was not stopped early; approximations %q", j.approximations)
	}
}

func TestCancellationIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, m := range methods {
		if _, err := m.Run(ctx, loadIris(), method.Request{K: 3}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: actual %v", m.Name, err)
		}
	}
}
