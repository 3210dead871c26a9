package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/clustwise/clustwise/internal/numeric/stats"
)

// Limits on a study's size, far above any published one.
const (
	maxDatasets = 10_000
	maxMethods  = 100
)

// Summarise computes the statistics across data sets.
func Summarise(ctx context.Context, results *Results) (*Summary, error) {
	s := &Summary{Format: Format, Datasets: results.Datasets, Failures: results.Failures, Results: results.Rows}
	s.Sizes = summariseSizes(s.Datasets)
	if results.Search != nil {
		s.summariseSearch(*results.Search)
		return s, nil
	}
	if len(s.Results) == 0 {
		return nil, errors.New("there are no results to summarise")
	}
	s.Methods = listDistinct(s.Results, func(r Row) string { return r.Method })
	if len(s.Methods) > maxMethods || len(s.Datasets) > maxDatasets {
		return nil, fmt.Errorf("the study has %d methods and %d data sets; the limits are %d and %d",
			len(s.Methods), len(s.Datasets), maxMethods, maxDatasets)
	}
	s.Indexes = filter(listKnownIndexes(), func(x Index) bool { return len(collectValues(s.Results, x.Name)) > 0 })
	if len(s.Indexes) == 0 {
		return nil, errors.New("no index has a value: a study needs calibrated indexes or known classes")
	}
	for _, step := range []func(){s.compareMethods, s.measureRecovery, s.correlateIndexes} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step()
	}
	if err := s.projectMethods(ctx); err != nil {
		return nil, err
	}
	if err := s.fitRegressions(ctx); err != nil {
		return nil, err
	}
	s.Findings = s.listFindings()
	return s, nil
}

func summariseSizes(datasets []Dataset) map[string]Spread {
	sizesByName := map[string][]float64{}
	for _, d := range datasets {
		for name, size := range map[string]int{"rows": d.Rows, "columns": d.Columns, "k": d.K} {
			if size > 0 {
				sizesByName[name] = append(sizesByName[name], float64(size))
			}
		}
	}
	spreads := map[string]Spread{}
	for name, sizes := range sizesByName {
		slices.Sort(sizes)
		n := len(sizes)
		median := (sizes[(n-1)/2] + sizes[n/2]) / 2
		spreads[name] = Spread{Min: sizes[0], Median: median, Mean: stats.Mean(sizes), Max: sizes[n-1]}
	}
	return spreads
}

// compareMethods sets the coverage, means, intervals, wins and rank tests.
func (s *Summary) compareMethods() {
	s.Coverage, s.RankTests = map[string]Coverage{}, map[string]RankTest{}
	s.Means, s.Wins = map[string]methodScores{}, map[string]methodScores{}
	s.Intervals = map[string]map[string]Interval{}
	datasets := groupByDataset(s.Results)
	for _, x := range s.Indexes {
		scoreTable := collectScores(datasets, x.Name)
		coverage, compared := measureCoverage(s.Methods, scoreTable)
		s.Coverage[x.Name] = coverage
		s.Means[x.Name], s.Intervals[x.Name] = computeMeans(compared, selectComplete(scoreTable, compared))
		if x.Kind == KindExternal {
			s.Wins[x.Name] = countWins(s.Methods, scoreTable, x.SmallerBetter)
		}
		if len(s.Methods) > 1 && len(scoreTable) > 1 {
			s.RankTests[x.Name] = runRankTest(s.Methods, scoreTable, x.SmallerBetter)
		}
	}
}

// measureCoverage chooses the methods to compare on their common data sets. While those are under half
// of all, it excludes the method with the fewest values, so that one that mostly fails does not discard
// the others' results. It excludes the last of equally covered methods first, and always keeps one.
func measureCoverage(methods []string, scoreTable []methodScores) (coverage Coverage, compared []string) {
	coverage = Coverage{Datasets: len(scoreTable), Methods: map[string]int{}}
	for _, method := range methods {
		coverage.Methods[method] = len(selectComplete(scoreTable, []string{method}))
	}
	compared = slices.Clone(methods)
	slices.SortStableFunc(compared, func(a, b string) int { return coverage.Methods[b] - coverage.Methods[a] })
	common := selectComplete(scoreTable, compared[:1])
	comparedCount := 1
	for ; comparedCount < len(compared); comparedCount++ {
		narrowed := selectComplete(common, compared[comparedCount:][:1])
		if 2*len(narrowed) < len(scoreTable) && len(narrowed) < len(common) {
			break
		}
		common = narrowed
	}
	coverage.Common = len(common)
	if comparedCount < len(compared) {
		coverage.Excluded = compared[comparedCount:]
	}
	return coverage, compared[:comparedCount]
}

// selectComplete returns the data sets on which all the methods have a score.
func selectComplete(scoreTable []methodScores, methods []string) []methodScores {
	return filter(scoreTable, func(scores methodScores) bool {
		return !slices.ContainsFunc(methods, func(method string) bool {
			_, ok := scores[method]
			return !ok
		})
	})
}

// computeMeans returns each method's mean and, given two data sets, its 95% t-interval. Every method
// must have a score on every data set of scoreTable.
func computeMeans(methods []string, scoreTable []methodScores) (methodScores, map[string]Interval) {
	means, intervals := methodScores{}, map[string]Interval{}
	values, n := make([]float64, len(scoreTable)), float64(len(scoreTable))
	for _, method := range methods {
		for i, scores := range scoreTable {
			values[i] = scores[method]
		}
		mean := stats.Mean(values)
		means[method] = mean
		if n > 1 {
			radius := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * computeStandardError(values)
			intervals[method] = Interval{Low: mean - radius, High: mean + radius, Datasets: len(values)}
		}
	}
	return means, intervals
}

// computeStandardError returns s/√n, where s is the sample standard deviation of n > 1 values.
func computeStandardError(values []float64) float64 {
	_, deviation, _ := stats.ComputeMoments(values) // Its divisor is n.
	return deviation / math.Sqrt(float64(len(values)-1))
}

// countWins counts the data sets on which each method has the best score. Methods that tie share the win.
func countWins(methods []string, scoreTable []methodScores, smallerBetter bool) methodScores {
	wins := methodScores{}
	for _, scores := range scoreTable {
		winners := findBest(methods, scores, smallerBetter)
		for _, winner := range winners {
			wins[winner] += 1 / float64(len(winners))
		}
	}
	for _, method := range methods {
		wins[method] = math.Round(wins[method]*1e12) / 1e12 // So that 1/3 + 1/3 + 1/3 is exactly 1.
	}
	return wins
}

// getComparisonKey returns a method's score rounded to nine decimals and signed so that larger is
// better, or -Inf if it has none.
func getComparisonKey(scores methodScores, method string, smallerBetter bool) float64 {
	score, ok := scores[method]
	switch {
	case !ok:
		return math.Inf(-1)
	case smallerBetter:
		return -math.Round(score * 1e9)
	}
	return math.Round(score * 1e9)
}

// findBest returns, in the given order, the methods whose score is the best to nine decimals.
func findBest(methods []string, scores methodScores, smallerBetter bool) (best []string) {
	bestKey := -math.MaxFloat64
	for _, method := range methods {
		switch key := getComparisonKey(scores, method, smallerBetter); {
		case key > bestKey:
			bestKey, best = key, []string{method}
		case key == bestKey:
			best = append(best, method)
		}
	}
	return best
}

// measureRecovery sets Best and Recovery.
func (s *Summary) measureRecovery() {
	var bestValues []float64
	for _, rows := range groupByDataset(s.Results) {
		for _, scores := range collectScores([][]Row{rows}, ariName) {
			ari := slices.Max(collectValues(rows, ariName))
			s.Best = append(s.Best, BestMethods{rows[0].Dataset, ari, findBest(s.Methods, scores, false)})
			bestValues = append(bestValues, ari)
		}
	}
	if len(bestValues) > 0 {
		meanARI := stats.Mean(collectValues(s.Results, ariName))
		s.Recovery = &Recovery{Datasets: len(bestValues), MeanARI: meanARI, BestARI: stats.Mean(bestValues)}
	}
}
