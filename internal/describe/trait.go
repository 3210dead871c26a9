package describe

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/table"
)

// A Trait is a variable that sets a cluster apart. Its values are means in the user's own units or,
// for a level, shares of the rows. Missing cells take no part.
type Trait struct {
	Variable string  `json:"variable"`
	Level    string  `json:"level,omitempty"`
	Operator string  `json:"operator,omitempty"` // ">=" or "<=" if the shares include the levels beyond Level.
	Inside   float64 `json:"inside"`
	Outside  float64 `json:"outside"` // In all other fitted rows, noise included.
	Effect   float64 `json:"effect"`  // Inside - Outside, in standard deviations of the variable.
	Text     string  `json:"text"`    // As in "high width (2.03 against 0.79)".
}

const (
	minEffect = 0.3
	maxTraits = 5
)

// rankColumns returns the at most count summaries in which cluster k has the largest absolute effects of at least
// minEffect.
func rankColumns(summaries []*summary, k, count int) []*summary {
	getScore := func(j int) float64 { return math.Abs(summaries[j].effects[k]) }
	return indexing.Gather(summaries, selectTop(len(summaries), count, minEffect, getScore))
}

func listTraits(summaries []*summary, k int) []Trait {
	return buildTraits(rankColumns(summaries, k, maxTraits), k)
}

func listMarkers(summaries []*summary, k int) []Trait {
	const maxMarkers = 10
	getScore := func(j int) float64 { return summaries[j].effects[k] }
	return buildTraits(indexing.Gather(summaries, selectTop(len(summaries), maxMarkers, minEffect, getScore)), k)
}

func buildTraits(summaries []*summary, k int) (traits []Trait) {
	for _, s := range summaries {
		t := s.computeTrait(k, &s.overall)
		t.Text = t.format(s.Variable)
		traits = append(traits, t)
	}
	return traits
}

// computeTrait contrasts cluster k with the other rows of population, which includes it. It leaves Text empty, and
// returns the zero value if there is no contrast.
func (s *summary) computeTrait(k int, population *groupStatistics) Trait {
	group := &s.groups[k]
	restCount := population.count - group.count
	if group.count == 0 || restCount < 0.5 {
		return Trait{}
	}
	if s.Levels != nil {
		return s.computeLevelTrait(group, population)
	}
	deviation := s.overall.getDeviation()
	if !(deviation > 0) || math.IsInf(deviation, 0) {
		return Trait{}
	}
	outside := population.mean + (population.mean-group.mean)*group.count/restCount
	return Trait{Variable: s.Name, Inside: group.mean, Outside: outside, Effect: (group.mean - outside) / deviation}
}

// computeLevelTrait returns the trait of the level that is most in excess or, for an ordinal variable, of the range
// of levels up to or from one.
func (s *summary) computeLevelTrait(group, population *groupStatistics) (best Trait) {
	tryLevels := func(operator string, level int, groupCount, populationCount float64) {
		share := populationCount / population.count
		inside := groupCount / group.count
		outside := max(0, populationCount-groupCount) / (population.count - group.count)
		effect := (inside - outside) / math.Sqrt(share*(1-share))
		if share > 0 && share < 1-1e-9 && effect > best.Effect+1e-9 {
			best = Trait{
				Variable: s.Name, Level: s.Levels[level], Operator: operator,
				Inside: inside, Outside: outside, Effect: effect,
			}
		}
	}
	for position, level := range s.levels {
		tryLevels("", level, group.levelCounts[position], population.levelCounts[position])
	}
	if s.Kind != table.Ordinal || len(s.levels) < len(s.Levels) {
		return best
	}
	var groupCount, populationCount float64
	for level := range len(s.Levels) - 1 {
		groupCount += group.levelCounts[level]
		populationCount += population.levelCounts[level]
		tryLevels("<=", level, groupCount, populationCount)
		tryLevels(">=", level+1, group.count-groupCount, population.count-populationCount)
	}
	return best
}

func (t Trait) format(v *table.Variable) string {
	if t.Level != "" {
		relation := cmp.Or(t.Operator, "=") + " " + t.Level
		if v.Role == table.RoleCheckbox {
			relation = formatCheckbox(t.Level == v.Levels[1])
		}
		return fmt.Sprintf("%s %s (%.0f%% against %.0f%%)", t.Variable, relation, 100*t.Inside, 100*t.Outside)
	}
	// The decimals are those that show two digits of the difference.
	decimals := 1 - int(math.Floor(math.Log10(math.Abs(t.Inside-t.Outside))))
	formatMean := func(mean float64) string {
		switch {
		case v.Role == table.RoleDate, v.Role == table.RoleDuration:
			return v.FormatValue(mean)
		case decimals > 8 || decimals < -9:
			return strconv.FormatFloat(mean, 'g', 4, 64)
		}
		unit := math.Pow10(max(0, decimals))
		return strconv.FormatFloat(math.Round(mean*unit)/unit+0, 'f', max(0, decimals), 64)
	}
	return fmt.Sprintf("%s %s (%s against %s)",
		getAdjective(v, t.Effect > 0), t.Variable, formatMean(t.Inside), formatMean(t.Outside))
}

// getAdjective returns the word for a high or a low value of v.
func getAdjective(v *table.Variable, isHigh bool) string {
	low, high := "low", "high"
	switch v.Role {
	case table.RoleDate:
		low, high = "early", "late"
	case table.RoleDuration:
		low, high = "short", "long"
	}
	if isHigh {
		return high
	}
	return low
}

func formatCheckbox(isChecked bool) string {
	if isChecked {
		return "is checked"
	}
	return "is not checked"
}
