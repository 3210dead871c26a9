package table

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// minSectionSize is the number of variables that one filter must skip for them to count as a section of a
// questionnaire. The filter of a section is never unrelated, and its variables may be over half missing.
const minSectionSize = 3

var (
	// A flag with one of these words marks cells that are unknown, not inapplicable.
	availabilityWords = text.NewWordSet(`measured recorded observed reported tested known available answered`)
	recencyWords      = text.NewWordSet(`since ago recency`)
)

// A Skip says in which rows a variable does not apply, as a count of 0 orders leaves no mean order value. Its missing
// cells in those rows all take one value, since estimates would scatter the rows over the others' clusters.
type Skip struct {
	Filters []Filter `json:"filters"` // A row must match one.
	// Fill is the value after the transform. For a category it is len(Levels)+1, which has an indicator of its own.
	Fill float64 `json:"fill"`
}

// A Filter matches the rows in which another variable has a value that means "none".
type Filter struct {
	Column string  `json:"column"`
	Value  float64 `json:"value"`
}

func (s *Skip) isConsistent(v *Variable, names []string) bool {
	return (v.Indicators == nil || s.Fill >= 0 && s.Fill < float64(len(v.Indicators))) &&
		!slices.ContainsFunc(s.Filters, func(f Filter) bool { return !slices.Contains(names, f.Column) })
}

// A rowSet has a bit for each row of a sample.
type rowSet struct{ big.Int }

func newRowSet(values []float64, rows []int, isMember func(value float64) bool) *rowSet {
	words := make([]big.Word, (len(rows)+bits.UintSize-1)/bits.UintSize)
	for i, row := range rows {
		if isMember(values[row]) {
			words[i/bits.UintSize] |= 1 << (i % bits.UintSize)
		}
	}
	set := new(rowSet)
	set.SetBits(words)
	return set
}

func (s *rowSet) countRows() (count int) {
	for _, word := range s.Bits() {
		count += bits.OnesCount(uint(word))
	}
	return count
}

func (s *rowSet) countSharedRows(other *rowSet) int {
	var shared rowSet
	shared.And(&s.Int, &other.Int)
	return shared.countRows()
}

// A filterCandidate is a filter and the sampled rows that it matches.
type filterCandidate struct {
	Filter
	rows *rowSet
}

// detectSkips gives a Skip to each variable whose missing cells are explained by filters, and returns the filters'
// columns of sections. It restores the variables of sections that are over half missing.
func detectSkips(plans []columnPlan, rowCount int) (sectionFilters []*Column) {
	const maxColumnCount, maxSampleSize, minApplicableShare = 500, 20_000, 0.2
	if len(plans) > maxColumnCount {
		return nil
	}
	rows := prng.SampleIndexes(prng.New(0, "skips"), rowCount, maxSampleSize)
	var candidates []filterCandidate
	sectionSizes := map[string]int{}
	for i := range plans {
		plan := &plans[i]
		values := plan.getObservedValues()
		if values == nil || plan.isAngle() {
			continue
		}
		missing := newRowSet(values, rows, math.IsNaN)
		if count := missing.countRows(); count == 0 || float64(count) > (1-minApplicableShare)*float64(len(rows)) {
			continue
		}
		if candidates == nil {
			candidates = listFilterCandidates(plans, rows)
		}
		if filters := selectFilters(missing, candidates, len(rows)); filters != nil {
			plan.variable.Skip = &Skip{Filters: filters}
			sectionSizes[filters[0].Column]++
		}
	}
	for i := range plans {
		plan := &plans[i]
		if sectionSizes[plan.column.Name] >= minSectionSize {
			sectionFilters = append(sectionFilters, plan.column)
		}
		skip := plan.variable.Skip
		if plan.values == nil && skip != nil && sectionSizes[skip.Filters[0].Column] >= minSectionSize {
			plan.values, plan.reason = plan.mostlyMissingValues, plan.roleReason
		}
	}
	return sectionFilters
}

// getObservedValues returns the values of a variable, or of a column that is left out only for being over half missing.
func (plan *columnPlan) getObservedValues() []float64 {
	if plan.values != nil {
		return plan.values
	}
	return plan.mostlyMissingValues
}

// isAngle reports whether the column may become part of a position, whose missing cells are always estimated.
func (plan *columnPlan) isAngle() bool {
	name := splitName(plan.column.Name)
	return plan.role == RoleLatitude || plan.role == RoleLongitude || name.contains(latitudeWords) ||
		name.contains(longitudeWords)
}

// listFilterCandidates returns a filter for each 0 of a non-negative number and each level such as "No" or "Never".
// Other values do not qualify: cells that are missing at one site or in one year are unknown, not inapplicable.
func listFilterCandidates(plans []columnPlan, rows []int) []filterCandidate {
	candidates := []filterCandidate{}
	for i := range plans {
		plan := &plans[i]
		if plan.values == nil || plan.role == RoleCheckbox || splitName(plan.column.Name).contains(availabilityWords) {
			continue
		}
		addCandidate := func(value float64) {
			matching := newRowSet(plan.values, rows, func(cell float64) bool { return cell == value })
			candidates = append(candidates, filterCandidate{Filter{plan.column.Name, value}, matching})
		}
		if low, _ := findRange(plan.values); low == 0 && plan.variable.Kind == Numeric {
			addCandidate(0)
		}
		for index, level := range plan.variable.Levels {
			if level == "0" || plan.variable.Kind == YesNo && index == 0 || isNegativeAnswer(level) {
				addCandidate(float64(index))
			}
		}
	}
	return candidates
}

// selectFilters greedily chooses filters under which the variable is nearly always missing. It returns nil unless they
// cover half of its missing cells and the variable is mostly filled in the other rows.
func selectFilters(missing *rowSet, candidates []filterCandidate, rowCount int) (filters []Filter) {
	const minRowCount, minMissingShare, maxRemainingShare = 10, 0.98, 0.25
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c filterCandidate) bool {
		return float64(missing.countSharedRows(c.rows)) < minMissingShare*float64(c.rows.countRows())
	})
	remaining := new(rowSet)
	remaining.Set(&missing.Int)
	for len(candidates) > 0 {
		best := slices.MaxFunc(candidates, func(a, b filterCandidate) int {
			return remaining.countSharedRows(a.rows) - remaining.countSharedRows(b.rows)
		})
		if remaining.countSharedRows(best.rows) < minRowCount {
			break
		}
		filters = append(filters, best.Filter)
		remaining.AndNot(&remaining.Int, &best.rows.Int)
	}
	remainingCount := remaining.countRows()
	coveredCount := missing.countRows() - remainingCount
	if coveredCount < remainingCount || float64(remainingCount) > maxRemainingShare*float64(rowCount-coveredCount) {
		return nil
	}
	return filters
}

func (p *Prepared) findVariable(name string) int {
	return slices.IndexFunc(p.Variables, func(v Variable) bool { return v.Name == name })
}

// removeUnusedFilters removes the filters whose columns are no longer variables, so that their cells are estimated.
func (p *Prepared) removeUnusedFilters() {
	for j := range p.Variables {
		v := &p.Variables[j]
		if v.Skip == nil {
			continue
		}
		v.Skip.Filters = slices.DeleteFunc(v.Skip.Filters, func(f Filter) bool { return p.findVariable(f.Column) < 0 })
		if len(v.Skip.Filters) == 0 {
			v.Skip = nil
		}
	}
}

// fillSkippedCells returns the columns, one for each variable, with [Skip].Fill in the cells that do not apply.
func (p *Prepared) fillSkippedCells(columns [][]float64) [][]float64 {
	filled := slices.Clone(columns)
	for j := range p.Variables {
		skip := p.Variables[j].Skip
		if skip == nil {
			continue
		}
		filled[j] = slices.Clone(columns[j])
		for _, filter := range skip.Filters {
			for row, value := range p.values[p.findVariable(filter.Column)] {
				if value == filter.Value && math.IsNaN(filled[j][row]) {
					filled[j][row] = skip.Fill
				}
			}
		}
	}
	return filled
}

// fitSkips sets each [Skip].Fill from the variables' transformed values.
func (p *Prepared) fitSkips(transformed [][]float64) {
	for j := range p.Variables {
		switch v := &p.Variables[j]; {
		case v.Skip == nil, v.Kind == YesNo:
		case v.Kind == Categorical:
			// The new indicator comes first, because the last one takes pooled and unseen levels.
			for level := range v.Indicators {
				v.Indicators[level]++
			}
			v.Indicators = append(v.Indicators, slices.Max(v.Indicators), 0)
			v.Skip.Fill = float64(len(v.Levels) + 1)
		default:
			v.Skip.Fill = v.chooseFill(sortObserved(transformed[j]))
		}
	}
}

// chooseFill returns the end of the range that is nearest to "never" or "nothing" for a date, a time since an event
// and an amount, and otherwise the median.
func (v *Variable) chooseFill(sorted []float64) float64 {
	const minAmountSkewness = 0.5
	low, high := sorted[0], sorted[len(sorted)-1]
	mean, _, skewness := stats.ComputeMoments(sorted)
	name := splitName(v.Name)
	switch {
	case v.Role == RoleDate:
		return low
	case name.contains(recencyWords):
		return high
	case v.Transform != "", v.Kind == Numeric && low >= 0 && 2*low <= mean && skewness > minAmountSkewness:
		return low
	}
	return sorted[len(sorted)/2]
}

// noteSkips adds a note for each set of filters.
func (p *Prepared) noteSkips() {
	p.noteGroups(func(v *Variable) string {
		if v.Skip == nil {
			return ""
		}
		var conditions []string
		for _, filter := range v.Skip.Filters {
			value := p.Variables[p.findVariable(filter.Column)].FormatValue(filter.Value)
			conditions = append(conditions, text.Quote(filter.Column)+" is "+text.Printable(value))
		}
		return strings.Join(conditions, " or ")
	}, func(conditions string, names []string) {
		subject := text.List(names)
		if len(names) > minSectionSize {
			subject = text.Count(len(names), "column")
		}
		p.addNote("Where %s, empty cells of %s mean \"does not apply\".", conditions, subject)
	})
}
