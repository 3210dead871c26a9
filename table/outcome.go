package table

import (
	"math"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
)

const (
	reasonClasses       = "it looks like an outcome or class"
	reasonSortedClasses = "it is sorted and last, as classes are"
	reasonModelScore    = "it looks like a model's prediction"
)

// Words of column names, in lower case.
var (
	eventWords = text.NewWordSet(`churn churned attrition attrited exited converted defaulted survived fraud fraudulent
		canceled cancelled responded response`)
	classWords = text.NewWordSet(`target outcome cluster truth`)
	// These words can name a trait too, as the class of a ticket does.
	ambiguousClassWords = text.NewWordSet(`class classes label labels group segment species diagnosis`)
	// These words leave the meaning of the others unchanged, as in "is_churned" and "true label".
	qualifierWords = text.NewWordSet(`is has did will customer user client employee flag status label value yn indicator
		binary true known actual ground name variable`)
	modelWords = text.NewWordSet(`pred predicted prediction proba propensity classifier yhat`)
	scoreWords = text.NewWordSet(`score probability prob risk likelihood`)
	// Exports are often sorted by a column with one of these words.
	sortKeyWords = text.NewWordSet(`region country state city store branch department channel plan gender sex year month`)
)

// isOnly reports whether the name has a word of the set, and otherwise only qualifiers.
func (n columnName) isOnly(set text.WordSet) bool {
	isOther := func(word string) bool { return !set[word] && !qualifierWords[word] }
	return n.contains(set) && !slices.ContainsFunc(n, isOther)
}

// HasClassName reports whether a column is named as columns of known classes tend to be.
func HasClassName(name string) bool {
	n := splitName(name)
	return n.isOnly(eventWords) || n.isOnly(classWords) || n.isOnly(ambiguousClassWords)
}

// removeOutcomes leaves out the variables that look like results rather than traits: clusters that were fitted to them
// would only repeat them. If over a quarter of the variables do, they are the subject of the table, and all stay.
func removeOutcomes(plans []columnPlan) {
	const minRemainingCount, edgeWidth = 2, 50
	var used []*columnPlan
	categoryCount := 0
	for i := range plans {
		if plan := &plans[i]; plan.values != nil {
			used = append(used, plan)
			if plan.variable.Kind != Numeric {
				categoryCount++
			}
		}
	}
	reasons := map[*columnPlan]string{}
	for j, plan := range used {
		// In a wide table, such as one of word counts, an outcome is among the first or last columns.
		if plan.request.isNamed() || min(j, len(used)-1-j) >= edgeWidth {
			continue
		}
		position := outcomePosition{
			isFirst: j == 0, isLast: j == len(used)-1,
			isOnlyCategory: categoryCount == 1 && plan.variable.Kind != Numeric,
		}
		if reason := plan.detectOutcome(position); reason != "" {
			reasons[plan] = reason
		}
	}
	if len(reasons) > max(2, len(used)/4) || len(used)-len(reasons) < minRemainingCount {
		return
	}
	for plan, reason := range reasons {
		plan.markAsOutcome(reason + " (Options.NoAuto=outcomes keeps it)")
	}
}

// An outcomePosition says where a variable stands among the others.
type outcomePosition struct{ isFirst, isLast, isOnlyCategory bool }

// detectOutcome returns why the variable looks like an outcome, or "".
func (plan *columnPlan) detectOutcome(position outcomePosition) (reason string) {
	v, name := &plan.variable, splitName(plan.column.Name)
	if v.Role == RoleDate || v.Role == RoleDuration || plan.column.isOption {
		return ""
	}
	isAtEdge := position.isFirst || position.isLast
	isEventLevel := func(level string) bool { return strings.EqualFold(level, "churned") }
	switch {
	case name.isOnly(modelWords),
		name.contains(modelWords) && (name.contains(eventWords) || v.Kind == Numeric && isProbability(plan.values)),
		name.contains(eventWords) && name.endsWith(scoreWords) && len(name) == 2 && name[0] != "response":
		return reasonModelScore
	case (name.isOnly(eventWords) || position.isLast && name.join() == "y") && plan.countClasses() == 2,
		name.isOnly(classWords) && plan.countClasses() > 0,
		name.isOnly(ambiguousClassWords) && (isAtEdge || position.isOnlyCategory) && v.Kind != Ordinal &&
			plan.countClasses() > 0,
		v.Kind == Categorical && len(v.Levels) <= 3 && slices.ContainsFunc(v.Levels, isEventLevel):
		return reasonClasses
	case position.isLast && position.isOnlyCategory && v.Kind != Ordinal && !name.contains(sortKeyWords) &&
		plan.countClasses() > 0 && isSortedInBlocks(plan.values):
		return reasonSortedClasses
	}
	return ""
}

func (plan *columnPlan) markAsOutcome(reason string) {
	plan.role, plan.reason, plan.values = RoleOutcome, reason, nil
}

// countClasses returns the number of distinct values if they are a few levels or small integers, and otherwise 0.
func (plan *columnPlan) countClasses() int {
	const maxClassCount, minRowsPerClass = 30, 4
	seen := map[float64]bool{}
	for _, value := range plan.values {
		if math.IsNaN(value) {
			continue
		}
		if value != math.Trunc(value) || math.Abs(value) > maxClassCount {
			return 0
		}
		seen[value] = true
	}
	if minRowsPerClass*len(seen) > len(plan.values) {
		return 0
	}
	return len(seen)
}

func isProbability(values []float64) bool {
	low, high := findRange(values)
	return low >= 0 && high <= 1
}

// isSortedInBlocks reports whether the rows of each level are adjacent, missing cells aside. Levels are numbered in
// order of appearance, except that "no" precedes "yes".
func isSortedInBlocks(levels []float64) bool {
	blocks := slices.Compact(slices.DeleteFunc(slices.Clone(levels), math.IsNaN))
	return len(blocks) == 2 || slices.IsSorted(blocks)
}
