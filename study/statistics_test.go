package study

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// simulateResults returns results in which ARI rises with entropy alone and pamcrit copies withinss.
func simulateResults(datasets, methods int) *Results {
	rng, results := rand.New(rand.NewPCG(1, 2)), &Results{}
	for d := range datasets {
		name, level := fmt.Sprint("set", d), rng.Float64()/2
		results.Datasets = append(results.Datasets,
			Dataset{Name: name, Rows: 100 * (d + 1), Columns: 4, K: 3, EqualClasses: d%4 == 0})
		for m := range methods {
			values := map[string]float64{}
			for _, index := range listKnownIndexes() {
				values[index.Name] = rng.NormFloat64()
			}
			values["ari"] = level + 0.1*values["entropy"] + 0.01*rng.NormFloat64()
			values["pamcrit"] = values["withinss"] + 0.01*rng.NormFloat64()
			results.Rows = append(results.Rows, Row{name, fmt.Sprint("method", m), 3, values})
		}
	}
	return results
}

func mustSummarise(t *testing.T, results *Results) *Summary {
	t.Helper()
	s, err := Summarise(t.Context(), results)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestMeansIntervalsAndWins(t *testing.T) {
	results := &Results{}
	for d, ari := range [][]float64{{0.5, 0.5 + 1e-11, 0.1}, {0.2, 0.4, 0.3}, {0.8, 0.6}} {
		for m, value := range ari {
			results.Rows = append(results.Rows,
				Row{fmt.Sprint(d), "abc"[m : m+1], 2, map[string]float64{"ari": value, "vi": value}})
		}
	}
	s := mustSummarise(t, results)
	actual := []any{s.Means["ari"], s.Intervals["ari"]["a"], s.Wins, *s.Recovery, s.Best[0]}
	expected := []any{
		map[string]float64{"a": 0.35, "b": 0.45, "c": 0.2},
		Interval{-1.555931, 2.255931, 2}, // R: t.test(c(.5, .2))
		map[string]map[string]float64{"ari": {"a": 1.5, "b": 1.5, "c": 0}, "vi": {"a": 1, "b": 1, "c": 1}},
		Recovery{Datasets: 3, MeanARI: 3.4 / 8, BestARI: 1.7 / 3},
		BestMethods{"0", 0.5, []string{"a", "b"}},
	}
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

func TestRegressionFindsThePlantedEffect(t *testing.T) {
	results := simulateResults(12, 6)
	delete(results.Rows[7].Values, "kdnorm")
	s := mustSummarise(t, results)
	all, unequal := s.Models[0], s.Models[1]
	if all.Rows != 71 || all.Dropped != 1 || unequal.Datasets != 9 || all.RatioP > 1e-6 {
		t.Errorf("%d rows, %d dropped, %d unequal sets, p %g; expected 71, 1, 9 and a tiny p",
			all.Rows, all.Dropped, unequal.Datasets, all.RatioP)
	}
	if term := s.Regression["ari"]["entropy"]; math.Abs(term.Coefficient-0.1) > 0.01 || term.DF != 71-12-10 {
		t.Errorf("entropy is %+v, expected a coefficient near 0.1 with 49 degrees of freedom", term)
	}
	assertFindings(t, s, `closer to the known classes when it does better on "even sizes" (entropy, +0.1`, "1 left out",
		"100 to 1200 rows (median 650)", "VI with its sign reversed", "is a coefficient", "fitted a second time")
}

func assertFindings(t *testing.T, s *Summary, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(s.Findings), phrase) {
			t.Errorf("no finding says %q: %v", phrase, s.Findings)
		}
	}
}

// makeARIResults returns a row for each value of each method. A negative value is a failure.
func makeARIResults(valuesByMethod map[string][]float64) *Results {
	results := &Results{}
	for _, method := range slices.Sorted(maps.Keys(valuesByMethod)) {
		for d, value := range valuesByMethod[method] {
			if value >= 0 {
				results.Rows = append(results.Rows, Row{fmt.Sprint(d), method, 2, map[string]float64{"ari": value}})
			}
		}
	}
	return results
}

func TestAMethodThatMostlyFailsIsNotTheBest(t *testing.T) {
	s := mustSummarise(t, makeARIResults(map[string][]float64{
		"flaky": {1, 1, -1, -1, -1, -1, -1},
		"good":  {0.9, 0.9, 0.5, 0.5, 0.5, 0.5, 0.4},
		"poor":  {0.8, 0.8, 0.1, 0.1, 0.1, 0.1, 0.1},
	}))
	expected := []any{
		map[string]float64{"good": 0.6, "poor": 0.3},
		Coverage{7, map[string]int{"flaky": 2, "good": 7, "poor": 7}, 7, []string{"flaky"}},
		[]string{"good", "poor", "flaky"},
	}
	actual := []any{s.Means["ari"], s.Coverage["ari"], s.RankTests["ari"].Methods}
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
	assertFindings(t, s, "best for good (0.60)", "flaky has a value on only 2 of 7", "is 1.00 against 0.90")
}

func TestMeansUseTheCommonDatasets(t *testing.T) {
	s := mustSummarise(t, makeARIResults(map[string][]float64{"flaky": {0.8, 0.8, -1}, "good": {0.9, 0.9, 0}}))
	assertFindings(t, s, "2 of 3 for ARI", "On the 2 data sets in common, the mean ARI is best for good (0.90)",
		"There is no regression: the study has no calibrated index")
}

func TestNegativeCorrelationsAreNotRedundancy(t *testing.T) {
	results := simulateResults(6, 4)
	for _, row := range results.Rows {
		row.Values["pamcrit"] = -row.Values["withinss"]
	}
	s := mustSummarise(t, results)
	for _, finding := range s.Findings {
		if strings.Contains(finding.Text, "(-1.00)") != strings.HasPrefix(finding.Text, "These conflict") {
			t.Errorf("a correlation of -1 is misreported: %s", finding.Text)
		}
	}
	assertFindings(t, s, "These conflict")
}

func TestFailuresAreGroupedWithoutDirectories(t *testing.T) {
	actual := GroupFailures([]Failure{
		{Dataset: "a", File: "a.csv", Reason: "open /home/me/a.csv: no such file"},
		{Dataset: "c", Method: "mine", Reason: `File "/home/my code/run.py": 1/2 in C:\tmp\x.R`},
		{Dataset: "b", File: "b.csv", Reason: "open /data/b.csv: no such file"},
	})
	expected := []FailureGroup{
		{"", "open the file: no such file", []string{"a", "b"}},
		{"mine", `File "run.py": 1/2 in x.R`, []string{"c"}},
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestCorrelationPutsRedundantIndexesSideBySide(t *testing.T) {
	c := mustSummarise(t, simulateResults(12, 6)).Correlation
	i, j := slices.Index(c.Indexes, "withinss"), slices.Index(c.Indexes, "pamcrit")
	if (i-j)*(i-j) != 1 || *c.Values[i][j] < 0.99 {
		t.Errorf("order %v, r = %v; expected withinss beside pamcrit with r near 1", c.Indexes, *c.Values[i][j])
	}
}

func TestMapOfAPlaneKeepsDistances(t *testing.T) {
	x, y := map[string]float64{"a": 0, "b": 3, "c": 0}, map[string]float64{"a": 0, "b": 0, "c": 4}
	m, err := computeMap(t.Context(), []string{"a", "b", "c"}, []map[string]float64{x, y, {"a": 7, "c": 7}},
		[]string{"x", "y", "flat"})
	if err != nil {
		t.Fatal(err)
	}
	b, c, flat := m.Methods[1], m.Methods[2], m.Loadings[2]
	actual := []float64{math.Hypot(b.X-c.X, b.Y-c.Y), m.Explained[0] + m.Explained[1], math.Hypot(flat.X, flat.Y),
		b.X*m.Loadings[0].X + b.Y*m.Loadings[0].Y}
	if diff := cmp.Diff([]float64{5, 1, 0, 2}, actual, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}

func TestSummariesOfAnyShapeSurviveJSON(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		results := simulateResults(1+rng.IntN(5), 1+rng.IntN(6))
		missing, flat := rng.Float64()/2, rng.IntN(3) == 0
		for _, row := range results.Rows {
			for _, index := range listKnownIndexes() {
				if flat {
					row.Values[index.Name] = 0.1
				}
				if rng.Float64() < missing*missing {
					delete(row.Values, index.Name)
				}
			}
		}
		s := mustSummarise(t, results)
		text, err := json.Marshal(s)
		if err != nil {
			t.Fatal(err)
		}
		back, err := ReadSummary(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(s, back, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestStatisticsDoNotDependOnSliceAddresses(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for length := 3; length < 100; length++ {
		aligned, shifted := make([]float64, 256)[:length], make([]float64, 256)[1:][:length]
		for i := range aligned {
			aligned[i] = rng.Float64()
		}
		copy(shifted, aligned)
		others := slices.Sorted(slices.Values(aligned))
		if computePearson(aligned, others) != computePearson(shifted, others) ||
			computeStandardError(aligned) != computeStandardError(shifted) {
			t.Errorf("the statistics of %d values depend on their address", length)
		}
	}
}
