package describe

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/dates"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/table"
)

// A Rule approximates a cluster by at most three conditions, which must all hold. A missing cell meets no condition.
type Rule struct {
	Text       string      `json:"text"` // As in "income >= 52000 and plan is Pro or Team".
	Conditions []Condition `json:"conditions"`
	SQL        string      `json:"sql"` // The predicate.

	Precision float64 `json:"precision"` // The share of the matching rows that are in the cluster.
	Recall    float64 `json:"recall"`    // The share of the cluster's rows that match.
	IsHeldOut bool    `json:"held_out"`  // Both were measured on rows that the rule was not fitted to.

	sqlNotes []string // What the predicate assumes of the columns.
}

// A Condition compares a column with a value, or with a list of levels.
type Condition struct {
	Column   string   `json:"column"`
	Operator string   `json:"operator"`         // "<", ">=" or "in".
	Value    string   `json:"value,omitempty"`  // In the user's notation.
	Levels   []string `json:"levels,omitempty"` // For "in".
}

// FormatAccuracy returns a phrase such as "precision 97%, recall 91% on held-out rows".
func (r *Rule) FormatAccuracy() string {
	rows := "the rows it was fitted to"
	if r.IsHeldOut {
		rows = "held-out rows"
	}
	return fmt.Sprintf("precision %s, recall %s on %s", formatPercentage(r.Precision), formatPercentage(r.Recall), rows)
}

// formatPercentage rounds no share below 1 to 100%.
func formatPercentage(share float64) string {
	if share < 1 {
		share = min(share, 0.99)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// A predicate is a condition on a column's values.
type predicate struct {
	column    *summary
	threshold float64
	isAbove   bool   // The value must be at least the threshold, and otherwise below it.
	hasLevel  []bool // If it is not nil, it replaces the threshold: the value must be one of these levels.

	gapStart, gapEnd float64 // The fitted values on either side of the threshold.
}

func (p *predicate) matches(value float64) bool {
	switch {
	case math.IsNaN(value):
		return false
	case p.hasLevel != nil:
		return p.hasLevel[int(value)]
	}
	return (value >= p.threshold) == p.isAbove
}

// assignRules fits and measures a rule for each cluster. A cluster that is large enough is measured on held-out rows.
func (d *describer) assignRules(ctx context.Context, clusters []Cluster, summaries []*summary, g grouping) error {
	const maxClusters, minHeldOutTableSize, minHeldOutClusterSize = 100, 200, 30
	summaries = slices.DeleteFunc(slices.Clone(summaries), func(s *summary) bool { return !s.isExpressibleInSQL() })
	if len(clusters) > maxClusters || len(summaries) == 0 {
		return nil
	}
	heldOut, inSample := d.splitRows(g, true), d.splitRows(g, false)
	return parallel.For(ctx, len(clusters), func(_ context.Context, k int) error {
		if d.isHidden(clusters[k].Size) {
			return nil
		}
		split := inSample
		if len(d.data.Fitted) >= minHeldOutTableSize && len(g.members[k]) >= minHeldOutClusterSize {
			split = heldOut
		}
		if predicates := newRuleSearch(split.training, selectRuleColumns(summaries, k), k).run(); predicates != nil {
			clusters[k].Rule = d.newRule(predicates)
			clusters[k].Rule.IsHeldOut = split == heldOut
			clusters[k].Rule.Precision, clusters[k].Rule.Recall = measureRule(predicates, split.test, k)
		}
		return nil
	})
}

// selectRuleColumns returns the columns in which cluster k differs most from the rest, in mean or by a narrow spread.
func selectRuleColumns(summaries []*summary, k int) []*summary {
	const maxColumns = 12
	return indexing.Gather(summaries, selectTop(len(summaries), maxColumns, 0, func(j int) float64 {
		score := math.Abs(summaries[j].effects[k])
		if ratio := summaries[j].getSpreadRatio(k); ratio < 1 && len(summaries) < maxBriefColumns {
			score += 1 - ratio
		}
		return score
	}))
}

// A rowSplit holds the rows that rules are fitted to, and those on which they are measured.
type rowSplit struct {
	training *trainingSample
	test     grouping
}

// splitRows draws a stratified training sample. If isHeldOut, it takes at most two thirds of each group and the test
// rows are the others; otherwise they are all rows.
func (d *describer) splitRows(g grouping, isHeldOut bool) *rowSplit {
	tableSize := len(d.data.Fitted)
	sampleSize := min(max(1000, tableSize/10), 8000)
	minPerGroup := min(max(2000/len(g.members), 20), 100)
	split := &rowSplit{&trainingSample{}, grouping{slices.Clone(g.members), g.sizes}}
	for k, rows := range g.members {
		if d.isHidden(len(rows)) {
			continue
		}
		count := max(minPerGroup, g.sizes[k]*sampleSize/tableSize)
		if isHeldOut {
			count = min(count, 2*len(rows)/3)
		}
		chosen := prng.SampleIndexes(prng.New(d.Seed, "rule", k), len(rows), count)
		split.training.addGroup(indexing.Gather(rows, chosen), k, float64(g.sizes[k])/float64(len(chosen)))
		if isHeldOut {
			split.test.members[k] = omitIndexes(rows, chosen)
		}
	}
	return split
}

// omitIndexes returns values without those at the ascending indexes.
func omitIndexes(values, indexes []int) []int {
	kept, start := make([]int, 0, len(values)-len(indexes)), 0
	for _, i := range indexes {
		kept = append(kept, values[start:i]...)
		start = i + 1
	}
	return append(kept, values[start:]...)
}

func matchesAll(predicates []predicate, row int) bool {
	for i := range predicates {
		if p := &predicates[i]; !p.matches(p.column.values[row]) {
			return false
		}
	}
	return true
}

// measureRule returns the precision and recall for cluster k, with each group's rows weighted up to its size.
func measureRule(predicates []predicate, test grouping, k int) (precision, recall float64) {
	var matchingSize float64
	for group, rows := range test.members {
		matchCount := 0
		for _, row := range rows {
			if matchesAll(predicates, row) {
				matchCount++
			}
		}
		if matchCount == 0 {
			continue
		}
		share := float64(matchCount) / float64(len(rows))
		matchingSize += share * float64(test.sizes[group])
		if group == k {
			recall = share
		}
	}
	if recall == 0 {
		return 0, 0
	}
	return recall * float64(test.sizes[k]) / matchingSize, recall
}

func (d *describer) newRule(predicates []predicate) *Rule {
	rule := &Rule{}
	var clauses []string
	for _, p := range predicates {
		rule.Conditions = append(rule.Conditions, p.getCondition())
		notation := p.column.getNotation(d.data.Table)
		for _, clause := range p.formatSQL(notation) {
			if !slices.Contains(clauses, clause) {
				clauses = append(clauses, clause)
			}
		}
		if notation.note != "" {
			rule.sqlNotes = append(rule.sqlNotes, notation.note)
		}
	}
	rule.Text, rule.SQL = formatPredicates(predicates), strings.Join(clauses, " AND ")
	return rule
}

// formatPredicates writes a lower and an upper bound of one column as a range, as in "18 <= age < 30".
func formatPredicates(predicates []predicate) string {
	var texts []string
	for _, group := range indexing.GroupBy(predicates, func(p predicate) *summary { return p.column }) {
		if len(group) == 2 && group[0].column.Levels == nil && group[0].isAbove != group[1].isAbove {
			lower, upper := group[0], group[1]
			if upper.isAbove {
				lower, upper = upper, lower
			}
			texts = append(texts, lower.getCondition().Value+" <= "+upper.format(upper.getCondition()))
			continue
		}
		for _, p := range group {
			texts = append(texts, p.format(p.getCondition()))
		}
	}
	return strings.Join(texts, " and ")
}

// listLevels returns the indexes of the levels that match or, if isMatching is false, of those that do not.
func (p *predicate) listLevels(isMatching bool) (levels []int) {
	for level := range p.column.Levels {
		if p.matches(float64(level)) == isMatching {
			levels = append(levels, level)
		}
	}
	return levels
}

func (p *predicate) getCondition() Condition {
	c := p.column
	if c.Levels != nil {
		return Condition{Column: c.Name, Operator: "in", Levels: indexing.Gather(c.Levels, p.listLevels(true))}
	}
	condition := Condition{Column: c.Name, Operator: "<", Value: formatNumber(p.threshold)}
	if p.isAbove {
		condition.Operator = ">="
	}
	switch c.Role {
	case table.RoleDate:
		condition.Value = dates.Format(p.threshold, p.threshold != math.Trunc(p.threshold))
	case table.RoleDuration:
		condition.Value = c.FormatValue(p.threshold)
	}
	return condition
}

func (p *predicate) format(c Condition) string {
	switch {
	case c.Levels == nil:
		return c.Column + " " + c.Operator + " " + c.Value
	case p.column.Role == table.RoleCheckbox:
		return c.Column + " " + formatCheckbox(p.matches(1))
	case len(c.Levels) > 1 && p.hasLevel == nil && p.isAbove:
		return c.Column + " >= " + c.Levels[0]
	case len(c.Levels) > 1 && p.hasLevel == nil:
		return c.Column + " <= " + c.Levels[len(c.Levels)-1]
	case len(c.Levels) > maxListedLevels:
		return c.Column + " is not " + strings.Join(indexing.Gather(p.column.Levels, p.listLevels(false)), " or ")
	}
	return c.Column + " is " + strings.Join(c.Levels, " or ")
}
