package describe

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/table"
)

const (
	averageName       = "near the average"
	maxNamePartLength = 32
)

// A nameTerm is the part of a cluster's name that comes from one column.
type nameTerm struct {
	source *summary
	text   string
}

// assignNames gives the clusters distinct names.
func (d *describer) assignNames(clusters []Cluster, summaries []*summary) {
	terms := make([][]nameTerm, len(clusters))
	for k := range clusters {
		switch c := &clusters[k]; {
		case len(clusters) == 1 && c.Size == len(d.data.Fitted):
			c.Name = "all rows"
		case d.kind == KindUnnamed && c.Examples != nil:
			e := c.Examples[0]
			c.Name = "like " + truncateText(cmp.Or(e.Text, e.ID, fmt.Sprint("row ", e.Row+1)), maxNamePartLength)
		case d.isHidden(c.Size):
			c.Name = "too small to describe"
		default:
			terms[k] = d.listNameTerms(summaries, k)
			c.Name = joinTerms(terms[k])
		}
	}
	for _, namesakes := range groupNamesakes(clusters) {
		if terms[namesakes[0]] == nil {
			continue
		}
		populations := make([]groupStatistics, len(summaries))
		for j, s := range summaries {
			for _, k := range namesakes {
				populations[j].add(&s.groups[k])
			}
		}
		for _, k := range namesakes {
			clusters[k].Name = joinTerms(addDistinguishingTerm(terms[k], summaries, populations, k))
		}
	}
	for duplicates := groupNamesakes(clusters); duplicates != nil; duplicates = groupNamesakes(clusters) {
		for _, k := range slices.Concat(duplicates...) {
			clusters[k].Name += fmt.Sprintf(" (%d)", k+1)
		}
	}
}

// groupNamesakes returns each set of two or more clusters that have the same name, in no particular order.
func groupNamesakes(clusters []Cluster) (groups [][]int) {
	clustersByName := map[string][]int{}
	for k, c := range clusters {
		clustersByName[c.Name] = append(clustersByName[c.Name], k)
	}
	for group := range maps.Values(clustersByName) {
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}

func joinTerms(terms []nameTerm) string {
	var texts []string
	for _, term := range terms {
		texts = append(texts, term.text)
	}
	return cmp.Or(strings.Join(texts, ", "), averageName)
}

// listNameTerms returns the terms of the first two traits of cluster k, or of its markers on a wide table. It prefers
// traits that hold for most of the rows.
func (d *describer) listNameTerms(summaries []*summary, k int) (terms []nameTerm) {
	const maxTerms, minRelativeEffect = 2, 0.5
	getStrength := func(j int) float64 { return summaries[j].measureStrength(k) }
	ranked := indexing.Gather(summaries, selectTop(len(summaries), maxTraits, minEffect, getStrength))
	isOfMinority := func(s *summary) bool { return s.computeTrait(k, &s.overall).isOfMinority() }
	if slices.ContainsFunc(ranked, func(s *summary) bool { return !isOfMinority(s) }) {
		ranked = slices.DeleteFunc(ranked, isOfMinority)
	}
	ranked = ranked[:min(len(ranked), maxTerms)]
	if d.kind == KindMarkers {
		getScore := func(j int) float64 { return summaries[j].effects[k] }
		if markers := selectTop(len(summaries), maxTerms, 2*minEffect, getScore); markers != nil {
			ranked = indexing.Gather(summaries, markers)
		}
	}
	for _, s := range ranked {
		if s.measureStrength(k) >= minRelativeEffect*ranked[0].measureStrength(k) {
			terms = append(terms, nameTerm{s, s.formatTerm(k, s.computeTrait(k, &s.overall))})
		}
	}
	if terms != nil {
		return terms
	}
	// With no difference in means, as between concentric rings, the spread may differ.
	const minLogRatio = 0.15
	getScore := func(j int) float64 { return math.Abs(math.Log(summaries[j].getSpreadRatio(k))) }
	for _, s := range indexing.Gather(summaries, selectTop(len(summaries), maxTerms, minLogRatio, getScore)) {
		adjective := "medium"
		if s.getSpreadRatio(k) > 1 {
			adjective = "varied"
		}
		terms = append(terms, nameTerm{s, adjective + " " + s.getShortName()})
	}
	return terms
}

// measureStrength returns the absolute effect in cluster k. A narrow cluster between others has hardly any, so its
// strength is instead up to 1, the more the narrower it is.
func (s *summary) measureStrength(k int) float64 {
	const maxSpreadRatio, minRowCount = 0.6, 5
	strength := math.Abs(s.effects[k])
	if ratio := s.getSpreadRatio(k); ratio < maxSpreadRatio && s.groups[k].count >= minRowCount && s.isMedium(k) {
		strength = max(strength, 1-ratio)
	}
	return strength
}

// getSpreadRatio returns the standard deviation in cluster k over that in all rows. It is NaN for levels.
func (s *summary) getSpreadRatio(k int) float64 {
	if s.Levels != nil {
		return math.NaN()
	}
	return s.groups[k].getDeviation() / s.overall.getDeviation()
}

// getShortName cuts the middle out of a long name, since survey questions and generated names often differ only at
// the end. It cuts at the ends of words where that loses little. An option in words stands for itself.
func (c *column) getShortName() string {
	const headLength, tailLength, maxLostLength = 12, maxNamePartLength - 12 - 1, 6
	if len(c.option) > 1 && strings.ContainsFunc(c.option, unicode.IsLetter) {
		return truncateText(c.option, maxNamePartLength)
	}
	name := []rune(strings.Join(strings.Fields(c.Name), " "))
	if len(name) <= maxNamePartLength {
		return string(name)
	}
	isSeparator := func(r rune) bool { return r == ' ' || r == '_' }
	headEnd, tailStart := headLength, len(name)-tailLength
	for lost := maxLostLength; lost >= 0; lost-- {
		if isSeparator(name[headLength-lost]) {
			headEnd = headLength - lost
		}
		if start := len(name) - tailLength + lost; isSeparator(name[start-1]) {
			tailStart = start
		}
	}
	return string(name[:headEnd]) + "…" + string(name[tailStart:])
}

// isOfMinority reports whether the trait is a level that most of the cluster's rows lack.
func (t Trait) isOfMinority() bool { return t.Level != "" && t.Inside < 0.5 }

// formatTerm returns a trait of cluster k without its figures.
func (s *summary) formatTerm(k int, t Trait) string {
	if t.isOfMinority() {
		return "more often " + s.formatBareTerm(k, t)
	}
	return s.formatBareTerm(k, t)
}

func (s *summary) formatBareTerm(k int, t Trait) string {
	name := s.getShortName()
	switch {
	case s.Levels == nil && s.isMedium(k):
		return "medium " + name
	case s.Levels == nil:
		return getAdjective(s.Variable, t.Effect > 0) + " " + name
	case t.Operator != "" && strings.HasSuffix(s.Name, "?"): // An adjective cannot precede a question.
		return name + " " + t.Operator + " " + truncateText(t.Level, maxNamePartLength)
	case t.Operator != "":
		return getAdjective(s.Variable, t.Operator == ">=") + " " + name
	case s.Role == table.RoleCheckbox && t.Level == s.Levels[0]:
		return "no " + name
	case s.Role == table.RoleCheckbox:
		return name
	}
	return name + " = " + truncateText(t.Level, maxNamePartLength)
}

// isMedium reports whether the mean of cluster k is near the overall mean, with other clusters clearly on both sides.
func (s *summary) isMedium(k int) bool {
	const maxDistance, minGap = 0.5, 0.4 // In standard deviations of the column.
	const minPooledGap = 1.0             // In pooled standard deviations of two clusters.
	mean, deviation := s.groups[k].mean, s.overall.getDeviation()
	hasLower, hasHigher := false, false
	for _, other := range s.groups[:len(s.effects)] {
		if other.count == 0 {
			continue
		}
		// The tail of a skewed column inflates its standard deviation, which hides the gaps between its low clusters.
		pooledDeviation := math.Sqrt((s.groups[k].squares + other.squares) / (s.groups[k].count + other.count))
		gap := min(minGap*deviation, minPooledGap*pooledDeviation)
		hasLower = hasLower || other.mean < mean-gap
		hasHigher = hasHigher || other.mean > mean+gap
	}
	return hasLower && hasHigher && math.Abs(mean-s.overall.mean) < maxDistance*deviation
}

// addDistinguishingTerm extends the name of cluster k by the column in which it differs most from its namesakes.
// populations holds each column's statistics of them all.
func addDistinguishingTerm(terms []nameTerm, summaries []*summary, populations []groupStatistics, k int) []nameTerm {
	getScore := func(j int) float64 { return math.Abs(summaries[j].computeTrait(k, &populations[j]).Effect) }
	best := selectTop(len(summaries), 1, minEffect/2, getScore)
	if best == nil {
		return terms
	}
	s := summaries[best[0]]
	t := s.computeTrait(k, &populations[best[0]])
	position := slices.IndexFunc(terms, func(term nameTerm) bool { return term.source == s })
	switch {
	case s.Levels != nil && position < 0:
		return append(terms, nameTerm{s, s.formatTerm(k, t)})
	case s.Levels != nil:
		terms[position].text = s.formatTerm(k, t)
	case position < 0:
		comparatives := map[string]string{"early": "earlier", "late": "later"}
		adjective := getAdjective(s.Variable, t.Effect > 0)
		return append(terms, nameTerm{s, cmp.Or(comparatives[adjective], adjective+"er") + " " + s.getShortName()})
	case strings.HasPrefix(terms[position].text, getAdjective(s.Variable, t.Effect > 0)):
		terms[position].text = "very " + terms[position].text
	}
	return terms
}
