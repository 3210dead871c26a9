package read

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// labelColumnWords are usual names of a column that labels the rows.
var labelColumnWords = text.NewWordSet(`id name label sample samples subject patient specimen well compound drug gene
	country region state county city site station area location company product item category customer land pays país`)

// looksLikeHeader classifies a first row that has no more words than numbers in the numeric columns.
func (h *headerDetector) looksLikeHeader(r record, below []record) (bool, error) {
	words, numbers := h.countKinds(r)
	recurringCount, textCount := 0, 0
	var values []float64
	for j, c := range r.cells {
		if h.profiles[j].isNumeric() && c.isNumber() {
			values = append(values, c.getNumber())
		} else if c.isWord() {
			textCount++
			// A copy of the whole row is a repeated header.
			repeatsCell := func(other record) bool {
				return other.getCell(j).text == c.text &&
					(len(r.cells) < 3 || !slices.EqualFunc(r.cells, other.cells, haveEqualText))
			}
			if slices.ContainsFunc(below, repeatsCell) {
				recurringCount++
			}
		}
	}
	switch {
	case numbers == 0:
		return textCount == 0 && !r.getCell(0).isMissing || recurringCount < textCount, nil
	case words > 0 && (r.getCell(0).isWord() || isIncreasing(values) && numbers > 1), hasEmptyCorner(r, below):
		return true, nil
	case recurringCount > 0 || len(below) == 0:
		return false, nil
	case h.options.Triangle: // Under a header, the second row starts on the diagonal.
		j := slices.IndexFunc(r.cells, cell.isNumber)
		return len(values) > 1 && values[1] != 0 && below[0].getCell(j).getNumber() == 0, nil
	}
	return h.areNumbersNames(r, values, below)
}

func haveEqualText(a, b cell) bool { return a.text == b.text }

// hasEmptyCorner reports whether r starts with the empty cell above a column of row names.
func hasEmptyCorner(r record, below []record) bool {
	lacksName := func(other record) bool {
		return other.getCell(0).text == "" || hasFraction(other.getCell(0).getNumber())
	}
	return r.getCell(0).text == "" && !slices.ContainsFunc(below, lacksName) &&
		(r.filledCount == 1 && r.getCell(1).text == "0" || len(below) > 0 && hasDistinctFirstCells(below))
}

func hasFraction(value float64) bool { return math.Abs(value-math.Trunc(value)) > 0 }

func hasDistinctFirstCells(rows []record) bool {
	seen := map[string]bool{}
	for _, r := range rows {
		seen[r.getCell(0).text] = true
	}
	return len(seen) == len(rows)
}

// areNumbersNames recognises years, doses, wavelengths and pandas' 0, 1, 2: monotonic numbers that are atypical of
// their columns. It returns an error if the evidence is weak.
func (h *headerDetector) areNumbersNames(r record, values []float64, below []record) (bool, error) {
	below = slices.DeleteFunc(slices.Clone(below), func(other record) bool {
		return slices.EqualFunc(r.cells, other.cells, haveEqualText)
	})
	count := len(values)
	if !isMonotonic(values) || len(below) == 0 {
		return false, nil
	}
	outsideCount, integerAmongFractionsCount := compareWithColumns(r, below)
	isAtypical := outsideCount == count || integerAmongFractionsCount == count
	hasLabel := r.getCell(0).isWord()
	isUniquelyYears := areYears(values) && !anyRowMatches(below, areYears)
	if hasLabel && isColumnName(r.getCell(0).text, below) && (count > 2 || isAtypical || isUniquelyYears) {
		return true, nil
	}
	if count < 2 {
		return false, nil
	}
	isConsecutive := isArithmetic(values) && values[1]-values[0] == 1
	isUniquelyRegular := count > 2 && len(below) >= 5 && isRegular(values) && !anyRowMatches(below, isRegular)
	isUniquelyIncreasing := count > 2 && isIncreasing(values) && !anyRowMatches(below, isIncreasing)
	isSuspect := isUniquelyIncreasing && 2*outsideCount >= count
	switch {
	case isUniquelyRegular && outsideCount == count,
		hasLabel && (isSuspect || isUniquelyRegular) && breaksLabelPattern(r.getCell(0).text, below),
		isConsecutive && (count >= 6 || 2*integerAmongFractionsCount > count),
		isUniquelyYears && (isAtypical || isConsecutive || count > 2 && isArithmetic(values)),
		count >= 4 && isAtypical && (isIncreasing(values) || isUniquelyRegular),
		count >= 5 && isUniquelyRegular,
		count >= 12 && !anyRowMatches(below, isMonotonic):
		return true, nil
	case isSuspect, isConsecutive && count > 2, isUniquelyYears && hasLabel,
		outsideCount == count && (hasLabel || count > 2) && isIncreasing(values),
		isUniquelyRegular && (outsideCount > 0 || 2*integerAmongFractionsCount >= count):
		return false, fmt.Errorf("line %d, which starts with %s, could be a header or data; "+
			"give Options.Header=yes or Options.Header=no", r.line, text.Quote(r.getFirstText()))
	}
	return false, nil
}

// compareWithColumns counts the numbers of r that lie far outside the range of the rows below, and those that are
// integers where most numbers below are not.
func compareWithColumns(r record, below []record) (outsideCount, integerAmongFractionsCount int) {
	for j, c := range r.cells {
		low, high, fractionCount := math.Inf(1), math.Inf(-1), 0
		for _, other := range below {
			if value := other.getCell(j).getNumber(); !math.IsNaN(value) {
				low, high = min(low, value), max(high, value)
				if hasFraction(value) {
					fractionCount++
				}
			}
		}
		value, margin := c.getNumber(), (high-low)/2
		if len(below) >= 5 && (value < low-margin || value > high+margin || low > 0 && value < low/10) {
			outsideCount++
		}
		if value == math.Trunc(value) && 2*fractionCount > len(below) {
			integerAmongFractionsCount++
		}
	}
	return outsideCount, integerAmongFractionsCount
}

// isColumnName reports whether label names the first column: it consists of usual words for that, or it has one and
// is the only cell of the column with no digit.
func isColumnName(label string, below []record) bool {
	if hasDigit(label) {
		return false
	}
	hasUsualWord := func(s string) bool {
		return slices.ContainsFunc(splitWords(s), func(word string) bool { return labelColumnWords[word] })
	}
	usualCount, numberedCount := 0, 0
	for _, r := range below {
		if hasDigit(r.getCell(0).text) {
			numberedCount++
		} else if hasUsualWord(r.getCell(0).text) {
			usualCount++
		}
	}
	words := splitWords(label)
	isUsual := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !labelColumnWords[word] })
	return isUsual && usualCount == 0 || len(below) >= 5 && numberedCount == len(below) && hasUsualWord(label)
}

// breaksLabelPattern reports whether the first cells of the rows share a prefix of two bytes, or all have a digit, and
// label does not.
func breaksLabelPattern(label string, rows []record) bool {
	first := rows[0].getCell(0).text
	hasPrefix := func(s string) bool { return len(first) >= 2 && strings.HasPrefix(s, first[:2]) }
	return slices.ContainsFunc([]func(string) bool{hasPrefix, hasDigit}, func(matches func(string) bool) bool {
		return !matches(label) && !slices.ContainsFunc(rows, func(r record) bool { return !matches(r.getCell(0).text) })
	})
}

// anyRowMatches reports whether the numbers of some row satisfy the predicate.
func anyRowMatches(rows []record, predicate func([]float64) bool) bool {
	return slices.ContainsFunc(rows, func(r record) bool {
		var values []float64
		for _, c := range r.cells {
			if c.isNumber() {
				values = append(values, c.getNumber())
			}
		}
		return len(values) > 0 && predicate(values)
	})
}

func isIncreasing(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return false
		}
	}
	return true
}

func isMonotonic(values []float64) bool {
	reversed := slices.Clone(values)
	slices.Reverse(reversed)
	return isIncreasing(values) || isIncreasing(reversed)
}

func areYears(values []float64) bool {
	return isMonotonic(values) &&
		!slices.ContainsFunc(values, func(value float64) bool {
			return value < 1800 || value > 2200 ||
				hasFraction(value)
		})
}

// isArithmetic reports whether successive values have the same difference, within 2%, and it is not 0.
func isArithmetic(values []float64) bool {
	for i := 2; i < len(values); i++ {
		step := values[1] - values[0]
		if !(math.Abs(values[i]-values[i-1]-step) < 0.02*math.Abs(step)) {
			return false
		}
	}
	return len(values) > 1
}

// isRegular reports whether values are an arithmetic sequence or, zeros aside, a geometric one such as doses.
func isRegular(values []float64) bool {
	var logarithms []float64
	for _, value := range values {
		if value != 0 {
			logarithms = append(logarithms, math.Log(value))
		}
	}
	return len(values) > 2 && isArithmetic(values) || len(logarithms) > 2 && isArithmetic(logarithms)
}
