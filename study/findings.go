package study

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// strongCorrelation is the least |r| at which a finding names a pair of indexes.
const strongCorrelation = 0.9

func (s *Summary) listFindings() []Finding {
	return slices.Concat(
		newFindings("The data sets", append(s.describeDatasets(), s.describeCoverage()...)),
		newFindings("What each method is good at", s.describeMethods()),
		newFindings("Finding the known classes", s.describeRecovery()),
		newFindings("What goes with finding the classes", s.describeModels()),
		newFindings("Related indexes", s.describeCorrelations()))
}

func newFindings(topic string, sentences []string) (findings []Finding) {
	for _, sentence := range sentences {
		findings = append(findings, Finding{topic, sentence})
	}
	return findings
}

func countDatasets(n int) string { return text.Count(n, "data set") }

// formatIndex returns an internal index's title and name, as in `"even sizes" (entropy)`, or an
// external one's display name.
func formatIndex(name string) string {
	if x := findInternalIndex(name); x.Title != "" {
		return fmt.Sprintf("%q (%s)", x.Title, name)
	}
	return FormatIndexName(name)
}

func (s *Summary) describeDatasets() []string {
	sentence := fmt.Sprintf("The study has %s on %s", text.Count(len(s.Methods), "method"),
		countDatasets(len(s.Datasets)))
	var ranges []string
	for _, size := range []struct{ key, unit string }{{"rows", "rows"}, {"columns", "columns"}, {"k", "clusters"}} {
		switch spread, ok := s.Sizes[size.key]; {
		case ok && spread.Min == spread.Max:
			ranges = append(ranges, fmt.Sprintf("%.0f %s", spread.Min, size.unit))
		case ok:
			ranges = append(ranges,
				fmt.Sprintf("%.0f to %.0f %s (median %.10g)", spread.Min, spread.Max, size.unit, spread.Median))
		}
	}
	if len(ranges) > 0 {
		sentence += ", with " + text.JoinWords(ranges, "and")
	}
	sentences := []string{sentence + "."}
	for _, failures := range indexing.GroupBy(s.Failures, func(f Failure) string { return f.Method }) {
		if method, count := failures[0].Method, countDatasets(len(failures)); method == "" {
			sentences = append(sentences, fmt.Sprintf("A further %s failed and took no part.", count))
		} else {
			sentences = append(sentences, fmt.Sprintf("%s gave no clustering on %s.", method, count))
		}
	}
	return sentences
}

// describeCoverage says which data sets the means use, if any value is missing.
func (s *Summary) describeCoverage() (sentences []string) {
	isIncomplete := func(x Index) bool { return s.Coverage[x.Name].Common < s.Coverage[x.Name].Datasets }
	incomplete := filter(s.Indexes, isIncomplete)
	var counts []string
	getCounts := func(x Index) string {
		return fmt.Sprintf("%d of %d", s.Coverage[x.Name].Common, s.Coverage[x.Name].Datasets)
	}
	for _, indexes := range indexing.GroupBy(incomplete, getCounts) {
		counts = append(counts, getCounts(indexes[0])+" for "+s.formatIndexList(indexes))
	}
	if counts != nil {
		sentences = append(sentences, "So that methods are compared on the same data sets, the means use only those "+
			"on which every compared method has a value: "+strings.Join(counts, "; ")+".")
	}
	for _, method := range s.Methods {
		indexes := filter(s.Indexes, func(x Index) bool { return slices.Contains(s.Coverage[x.Name].Excluded, method) })
		if len(indexes) > 0 {
			sentences = append(sentences, fmt.Sprintf("%s has too few data sets in common with the other methods, "+
				"so it is left out of the means of %s and cannot be the best there.", method, s.formatIndexList(indexes)))
		}
	}
	return sentences
}

// formatIndexList names some of the study's indexes, or counts them if they are many.
func (s *Summary) formatIndexList(indexes []Index) string {
	const maxNames = 4
	switch {
	case len(indexes) == len(s.Indexes) && len(indexes) > 1:
		return "every index"
	case len(indexes) > maxNames:
		return fmt.Sprintf("%d indexes", len(indexes))
	}
	return text.JoinWords(listDistinct(indexes, func(x Index) string { return FormatIndexName(x.Name) }), "and")
}

// describeMethods names, for each method, the indexes of the profile on which its mean is extreme.
func (s *Summary) describeMethods() (sentences []string) {
	bestOn, worstOn, isCompared := map[string][]string{}, map[string][]string{}, map[string]bool{}
	for _, name := range s.IndexNames(KindProfile) {
		best, worst := findBest(s.Methods, s.Means[name], false), findBest(s.Methods, s.Means[name], true)
		if slices.Equal(best, worst) {
			continue
		}
		for method := range s.Means[name] {
			isCompared[method] = true
		}
		for _, method := range best {
			bestOn[method] = append(bestOn[method], formatIndex(name))
		}
		for _, method := range worst {
			worstOn[method] = append(worstOn[method], formatIndex(name))
		}
	}
	var neverExtreme []string
	for _, method := range s.Methods {
		var clauses []string
		if len(bestOn[method]) > 0 {
			clauses = append(clauses, "the best mean on "+text.JoinWords(bestOn[method], "and"))
		}
		if len(worstOn[method]) > 0 {
			clauses = append(clauses, "the worst mean on "+text.JoinWords(worstOn[method], "and"))
		}
		if len(clauses) > 0 {
			sentences = append(sentences, fmt.Sprintf("%s has %s.", method, strings.Join(clauses, ", and ")))
		} else if isCompared[method] {
			neverExtreme = append(neverExtreme, method)
		}
	}
	if len(neverExtreme) > 0 {
		sentences = append(sentences, fmt.Sprintf("No index has %s as its best or worst.",
			text.JoinWords(neverExtreme, "or")))
	}
	return sentences
}

func (s *Summary) describeRecovery() (sentences []string) {
	if r := s.Recovery; r != nil {
		sentences = append(sentences, fmt.Sprintf("On the %s with known classes the mean ARI is %.2f. "+
			"Choosing the best method for each in hindsight gives %.2f.", countDatasets(r.Datasets), r.MeanARI,
			r.BestARI))
	}
	external := filter(s.Indexes, func(x Index) bool { return x.Kind == KindExternal })
	if len(s.Methods) < 2 || len(external) == 0 {
		return sentences
	}
	for _, x := range external {
		sentences = append(sentences, s.describeExtremes(x))
	}
	sentences = append(sentences, s.describeExcluded(external[0])...)
	if test, ok := s.RankTests[external[0].Name]; ok {
		sentences = append(sentences, test.describe(external[0].Title))
	}
	return sentences
}

// describeExtremes names the methods with the best and worst mean and the most wins on an external index.
func (s *Summary) describeExtremes(x Index) string {
	means, wins, coverage := s.Means[x.Name], s.Wins[x.Name], s.Coverage[x.Name]
	best, worst := findBest(s.Methods, means, x.SmallerBetter), findBest(s.Methods, means, !x.SmallerBetter)
	subject := "mean " + x.Title
	if x.SmallerBetter {
		subject += ", where smaller is better,"
	}
	comparison := fmt.Sprintf("is best for %s (%.2f) and worst for %s (%.2f)",
		text.JoinWords(best, "and"), means[best[0]], text.JoinWords(worst, "and"), means[worst[0]])
	if slices.Equal(best, worst) {
		comparison = fmt.Sprintf("is %.2f for %s", means[best[0]], text.JoinWords(best, "and"))
	}
	opening := "The"
	if coverage.Common < coverage.Datasets {
		opening = fmt.Sprintf("On the %s in common, the", countDatasets(coverage.Common))
	}
	winners := findBest(s.Methods, wins, false)
	return fmt.Sprintf("%s %s %s. The most wins go to %s (%.3g of %d).",
		opening, subject, comparison, text.JoinWords(winners, "and"), wins[winners[0]], coverage.Datasets)
}

// describeExcluded compares each excluded method with the best compared one on the data sets that both have.
func (s *Summary) describeExcluded(x Index) (sentences []string) {
	coverage, scoreTable := s.Coverage[x.Name], collectScores(groupByDataset(s.Results), x.Name)
	best := findBest(s.Methods, s.Means[x.Name], x.SmallerBetter)[0]
	for _, method := range coverage.Excluded {
		pair := []string{method, best}
		if shared := selectComplete(scoreTable, pair); len(shared) > 0 {
			means, _ := computeMeans(pair, shared)
			sentences = append(sentences, fmt.Sprintf("%s has a value on only %d of %s. "+
				"On the %d that it shares with %s, its mean %s is %.2f against %.2f.",
				method, coverage.Methods[method], countDatasets(coverage.Datasets),
				len(shared), best, x.Title, means[method], means[best]))
		}
	}
	return sentences
}

func (t RankTest) describe(indexTitle string) string {
	opening := fmt.Sprintf("Ranked by %s on each of the %s, with a failure last,", indexTitle,
		countDatasets(t.Datasets))
	statistics := fmt.Sprintf("Friedman's test: χ² = %.1f, df = %d, %s", t.Statistic, t.DF, formatPValue(t.P))
	if t.P >= significanceLevel {
		return fmt.Sprintf("%s the methods differ no more than chance allows (%s), so none is shown to be the best.",
			opening, statistics)
	}
	bestRank := t.MeanRanks[t.Methods[0]]
	best := findBest(t.Methods, t.MeanRanks, true)
	worse := filter(t.Methods, func(method string) bool { return t.MeanRanks[method]-bestRank >= t.CriticalDifference })
	conclusion := "No method is that far behind, so no single pair is shown to differ."
	if len(worse) > 0 {
		conclusion = fmt.Sprintf("By that measure it beats %s.", text.JoinWords(worse, "and"))
	}
	return fmt.Sprintf("%s the methods differ (%s). The best mean rank is %.2f, of %s. "+
		"Two methods differ significantly if their mean ranks are %.2f apart. %s",
		opening, statistics, bestRank, text.JoinWords(best, "and"), t.CriticalDifference, conclusion)
}

func formatPValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}

// describeModels states each regression's significant terms with their direction, and how to read them.
func (s *Summary) describeModels() (sentences []string) {
	if len(s.Models) == 0 {
		return nil
	}
	if !slices.ContainsFunc(s.Models, func(m Model) bool { return m.Undefined == "" }) {
		return []string{fmt.Sprintf("There is no regression: %s.", s.Models[0].Undefined)}
	}
	reversed := map[string]bool{}
	for _, m := range s.Models {
		sentences = append(sentences, m.describe())
		for _, term := range m.listSignificantTerms() {
			if !findInternalIndex(term.Name).Larger {
				reversed[term.Name] = true
			}
		}
	}
	key := "Each figure in brackets is a coefficient: the change in agreement when that index is better by one " +
		"standard deviation of the random clusterings, the other indexes being equal."
	if len(reversed) > 0 {
		key += fmt.Sprintf(" For %s, better means a smaller raw value.",
			text.JoinWords(slices.Sorted(maps.Keys(reversed)), "and"))
	}
	sentences = append(sentences, key)
	if slices.ContainsFunc(s.Models, func(m Model) bool { return m.Unequal }) {
		sentences = append(sentences, "Each model is fitted a second time without the data sets whose classes are of "+
			"equal size, because those favour any clustering with even sizes. Trust an effect that both fits show.")
	}
	return sentences
}

func (m Model) describe() string {
	response := FormatIndexName(m.Response)
	opening := "By " + response
	if x, _ := findExternalIndex(m.Response); x.SmallerBetter && !m.Unequal {
		opening += fmt.Sprintf(" (%s with its sign reversed, so that larger is better)", x.Title)
	}
	if m.Unequal {
		opening += ", without the data sets whose classes are of equal size"
	}
	if m.Undefined != "" {
		return fmt.Sprintf("%s, there is no regression: %s.", opening, m.Undefined)
	}
	var positive, negative, clauses []string
	for _, term := range m.listSignificantTerms() {
		effect := fmt.Sprintf("%q (%s, %+.2g)", findInternalIndex(term.Name).Title, term.Name, term.Coefficient)
		if term.Coefficient > 0 {
			positive = append(positive, effect)
		} else {
			negative = append(negative, effect)
		}
	}
	if positive != nil {
		clauses = append(clauses, "closer to the known classes when it does better on "+text.JoinWords(positive, "or"))
	}
	if negative != nil {
		clauses = append(clauses, "further from the known classes when it does better on "+text.JoinWords(negative, "or"))
	}
	effects := "a clustering is " + strings.Join(clauses, ", and ")
	if clauses == nil {
		effects = fmt.Sprintf("no index has an effect at p < %g", significanceLevel)
	}
	sample := text.Count(m.Rows, "clustering") + " of " + countDatasets(m.Datasets)
	if m.Dropped > 0 {
		sample += fmt.Sprintf(", with %d left out for an undefined index", m.Dropped)
	}
	return fmt.Sprintf("%s, %s. This rests on %s.", opening, effects, sample)
}

// listSignificantTerms returns the significant terms other than the intercept, by descending |t|.
func (m Model) listSignificantTerms() []Term {
	terms := filter(m.Terms[min(1, len(m.Terms)):], func(term Term) bool { return term.P < significanceLevel })
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(math.Abs(b.T), math.Abs(a.T)) })
	return terms
}

func (s *Summary) describeCorrelations() (sentences []string) {
	if s.Correlation == nil {
		return nil
	}
	var positive, negative []string
	names := s.Correlation.Indexes
	for i, row := range s.Correlation.Values {
		for j, r := range row[:i] {
			if r == nil || math.Abs(*r) < strongCorrelation {
				continue
			}
			pair := fmt.Sprintf("%s with %s (%.2f)", FormatIndexName(names[j]), FormatIndexName(names[i]), *r)
			if *r > 0 {
				positive = append(positive, pair)
			} else {
				negative = append(negative, pair)
			}
		}
	}
	if positive != nil {
		sentences = append(sentences,
			"These correlate so strongly that they say nearly the same: "+text.JoinWords(positive, "and")+".")
	}
	if negative != nil {
		sentences = append(sentences, "These conflict, so that a clustering that does better on one does worse on "+
			"the other: "+text.JoinWords(negative, "and")+".")
	}
	if sentences == nil {
		return []string{fmt.Sprintf("No two indexes correlate as strongly as ±%g.", strongCorrelation)}
	}
	return sentences
}
