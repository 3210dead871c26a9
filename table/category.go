package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/text"
)

const (
	maxLevelCount = 1000 // Text with more distinct cells is not inferred to be a category.

	// A categorical variable has at most maxIndicatorCount coordinates, and fewer, down to minIndicatorCount, if X
	// would exceed maxCoordinateCells. Levels that do not fit, or are rarer than minLevelShare, share one coordinate.
	maxIndicatorCount  = 24
	minIndicatorCount  = 4
	maxCoordinateCells = 48_000_000
	minLevelShare      = 0.005

	uncheckedLevel = "(empty)"
)

var checkMarks = text.NewWordSet("1 x y yes t true on checked selected ticked ✓ ✔ ☑")

// listLevels returns the column's categories in order of first appearance.
func (c *Column) listLevels() []string { return c.listLevelsUpTo(math.MaxInt) }

// listLevelsUpTo is [Column.listLevels] that stops early, and returns nil, if there are more than limit.
func (c *Column) listLevelsUpTo(limit int) (levels []string) {
	seenText, seenNumbers := text.WordSet{}, map[float64]bool{}
	for i, number := range c.Numbers {
		if c.Text != nil && c.Text[i] != "" {
			if seenText[c.Text[i]] {
				continue
			}
		} else {
			if math.IsNaN(number) || seenNumbers[number] {
				continue
			}
			seenNumbers[number] = true
		}
		if level := c.Category(i); level != "" && !seenText[level] {
			levels = append(levels, level)
		}
		seenText[c.Cell(i)] = true
		if len(levels) > limit {
			return nil
		}
	}
	return levels
}

// normaliseLevel returns a key that is equal for spellings of one category. Codes of one or two characters keep their
// letter case, which may be significant.
func normaliseLevel(level string) string {
	level = strings.Join(strings.Fields(norm.NFKC.String(level)), " ")
	if utf8.RuneCountInString(level) <= 2 {
		return level
	}
	return strings.TrimRight(strings.ToLower(level), ".")
}

// findYesNoLevels returns the first spelling of no and of yes, or nil unless the levels are just such spellings. Three
// single letters, such as f, n and t, are codes.
func findYesNoLevels(levels []string) []string {
	spellings, letters := make([]string, 2), text.WordSet{}
	for _, level := range levels {
		value := parseYesNo(level)
		if math.IsNaN(value) {
			return nil
		}
		spellings[int(value)] = cmp.Or(spellings[int(value)], level)
		if len(level) == 1 {
			letters[strings.ToLower(level)] = true
		}
	}
	if slices.Contains(spellings, "") || len(letters) > 2 {
		return nil
	}
	return spellings
}

// describeSimilarLevels returns a note on the first two categories that may be one, typed in two ways.
func describeSimilarLevels(column string, levels []string) (notes []string) {
	firstSpelling := make(map[string]string, len(levels))
	for _, level := range levels {
		key := strings.TrimRight(strings.ToLower(norm.NFKC.String(level)), ".")
		if other, isSeen := firstSpelling[key]; isSeen {
			return []string{fmt.Sprintf("In column %s, %s and %s count as different, though they look alike.",
				text.Quote(column), text.Quote(other), text.Quote(level))}
		}
		firstSpelling[key] = level
	}
	return nil
}

// countLevels returns the number of rows of each level.
func countLevels(values []float64, levelCount int) []float64 {
	counts := make([]float64, levelCount)
	for _, value := range values {
		if !math.IsNaN(value) {
			counts[int(value)]++
		}
	}
	return counts
}

// assignIndicators sets Indicators and HasPooledLevels for at most limit coordinates, most frequent level first. It
// returns the share of the filled cells whose level has a coordinate of its own.
func (v *Variable) assignIndicators(values []float64, limit int) (coverage float64) {
	if v.Kind == YesNo {
		v.Indicators = []int{0, 1}
		return 1
	}
	counts := countLevels(values, len(v.Levels))
	total := stats.Sum(counts)
	firstLevel, groups := map[string]int{}, []int(nil)
	groupOfLevel := make([]int, len(v.Levels))
	for level, name := range v.Levels {
		key := normaliseLevel(name)
		group, isSeen := firstLevel[key]
		if isSeen {
			counts[group] += counts[level]
		} else {
			group, firstLevel[key] = level, level
			groups = append(groups, level)
		}
		groupOfLevel[level] = group
	}
	slices.SortStableFunc(groups, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	keptCount := 1
	for keptCount < min(len(groups), limit-1) && counts[groups[keptCount]] >= max(2, minLevelShare*total) {
		keptCount++
	}
	v.HasPooledLevels = keptCount+1 < len(groups)
	indicatorOfGroup := make([]int, len(v.Levels))
	for rank, group := range groups {
		indicatorOfGroup[group] = min(rank, keptCount)
		if rank < keptCount || !v.HasPooledLevels {
			coverage += counts[group] / total
		}
	}
	v.Indicators = make([]int, len(v.Levels))
	for level, group := range groupOfLevel {
		v.Indicators[level] = indicatorOfGroup[group]
	}
	return coverage
}

// countIndicators returns the number of levels after pooling.
func (v *Variable) countIndicators() int { return slices.Max(v.Indicators) + 1 }

// limitIndicators pools more levels if X would otherwise exceed maxCoordinateCells.
func (p *Prepared) limitIndicators() {
	countCells := func(limit int) (count int) {
		for j := range p.Variables {
			count += p.Rows * min(p.Variables[j].countCoordinates(), limit)
		}
		return count
	}
	limit := maxIndicatorCount
	for limit > minIndicatorCount && countCells(limit) > maxCoordinateCells {
		limit--
	}
	for j := range p.Variables {
		if v := &p.Variables[j]; v.countCoordinates() > limit {
			v.assignIndicators(p.values[j], limit)
		}
	}
}

// fitIndicators sets Spread so that the coordinates' variances sum to variance × Weight. A variable with one dominant
// level gets less: the distance between its levels is that of an even yes/no variable, or its rare levels would be
// outliers.
func (v *Variable) fitIndicators(values []float64, variance float64) {
	shares := make([]float64, v.countIndicators())
	counts := countLevels(values, len(v.Levels))
	total := max(stats.Sum(counts), 1)
	for level, count := range counts {
		shares[v.Indicators[level]] += count / total
	}
	impurity := 1.0
	for _, share := range shares {
		impurity -= share * share
	}
	squaredIndicator := variance * v.Weight / max(impurity, 0.5)
	if len(shares) <= 2 {
		squaredIndicator *= 2 // One coordinate replaces two.
	}
	v.Spread = 1 / math.Sqrt(squaredIndicator)
	v.Shares = shares
	if v.Kind == YesNo {
		v.Mean = shares[1]
	}
}
