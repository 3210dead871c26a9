package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// isConsecutiveMeasurement reports whether consecutive integers are a measurement, such as the ages 18 to 29.
// Identifiers start at 0 or 1 or at a large number, and calendar years name the rows.
func isConsecutiveMeasurement(c *Column, name columnName) bool {
	const maxValue = 100
	if !c.isConsecutive() || isIDName(c.Name) || c.isRowNames() || name.isIdentifier() || name.isEntityNumber() {
		return false
	}
	first, last := c.Numbers[0], c.Numbers[c.Len()-1]
	if name.contains(measurementWords) && len(name.join()) > 1 {
		return last <= 2*maxValue && (first > 1 || first < 0 || slices.Contains(name, "age"))
	}
	return (first > 1 || first < 0) && last <= maxValue && !exportedIndexPattern.MatchString(c.Name)
}

// detectRepeatingID returns why a column of integers identifies or counts something although it is not a plain row
// number, or "".
func (t *Table) detectRepeatingID(c *Column, name columnName) (reason string) {
	const (
		minNamedRunLength, minRunLength = 3, 10
		minColumnCount                  = 3 // A grid in two dimensions has columns that restart too.
	)
	// Genes have names such as ID2.
	isNumbered := strings.ContainsFunc(c.Name, unicode.IsDigit)
	switch runLength := measureCounterRuns(c.Numbers); {
	case name.isIdentifier() && !isNumbered && !isBinaryCoded(c.Numbers):
		return reasonIDName
	case name.contains(measurementWords) || name.contains(aggregateWords):
	case runLength >= minRunLength && len(t.Columns) >= minColumnCount,
		runLength >= minNamedRunLength && (name.endsWith(counterWords) || name.endsWith(numberWords)):
		return "it counts rows, with gaps or restarts"
	case name.isEntityNumber() && !isNumbered && hasIDValues(c, len(name) > 1):
		return reasonIDName
	case c == t.Columns[0] && len(t.Columns) >= minColumnCount && isShuffledRange(c.Numbers):
		return reasonNumbersRows
	}
	return ""
}

// isShuffledRange reports whether the values are all integers from 0 or 1 in any order, as in a table that was sorted
// after its rows were numbered.
func isShuffledRange(values []float64) bool {
	const minRowCount = 30
	low, high := findRange(values)
	return len(values) >= minRowCount && (low == 0 || low == 1) && high-low+1 == float64(len(values)) &&
		len(slices.Compact(sortObserved(values))) == len(values)
}

// measureCounterRuns returns the mean length of the runs of consecutive integers, each of which restarts at 0 or 1 or
// continues after a gap. It returns 0 for a single run, and for any other step, such as a sorted measurement has.
func measureCounterRuns(values []float64) float64 {
	const minRowCount = 12
	runCount := 1
	for i := 1; i < len(values); i++ {
		switch step := values[i] - values[i-1]; {
		case step == 1:
		case step > 1, step < 0 && (values[i] == 0 || values[i] == 1):
			runCount++
		default:
			return 0
		}
	}
	if runCount == 1 || len(values) < minRowCount {
		return 0
	}
	return float64(len(values)) / float64(runCount)
}

// hasIDValues distinguishes the numbers of entities, such as orders, from counts of them. They are distinct, or fill
// their range or, if the name ends with a word such as "number", are all large.
func hasIDValues(c *Column, hasNumberWord bool) bool {
	const minDistinctCount, minDensity, minLargeValue, minLongValue = 20, 0.95, 1000, 1e6
	low, high := findRange(c.Numbers)
	if hasNumberWord && low >= minLargeValue {
		return true
	}
	sorted := sortObserved(c.Numbers)
	filledCount := len(sorted)
	count := len(slices.Compact(sorted))
	return count >= minDistinctCount &&
		(count == filledCount && (hasNumberWord || low >= minLongValue) ||
			low >= 1 && float64(count) >= minDensity*(high-low+1))
}

// integerFormat describes how the non-negative integers in a sample of a column are written.
type integerFormat struct {
	count, zeroPaddedCount int
	minDigits, maxDigits   int
	leadingDigitCount      int // The number of different first digits.
}

// describeIntegerFormat returns the zero value if the sample has a negative number.
func describeIntegerFormat(c *Column) integerFormat {
	format := integerFormat{minDigits: math.MaxInt}
	var isLeadingDigit [256]bool
	for i := range sampleRows(c.Len()) {
		if c.Numbers[i] < 0 {
			return integerFormat{}
		}
		if math.IsNaN(c.Numbers[i]) {
			continue
		}
		cell := c.Cell(i)
		format.count++
		format.minDigits, format.maxDigits = min(format.minDigits, len(cell)), max(format.maxDigits, len(cell))
		if cell[0] == '0' && len(cell) > 1 {
			format.zeroPaddedCount++
		}
		if !isLeadingDigit[cell[0]] {
			isLeadingDigit[cell[0]] = true
			format.leadingDigitCount++
		}
	}
	return format
}

// detectNamedCode returns why the name marks a column of text or integers as a code, or "". minDigits is the length of
// the shortest cell, which tells a telephone number from a count of telephones.
func detectNamedCode(name columnName, minDigits int) (reason string) {
	switch {
	case name.isPostcode() && minDigits >= 3:
		return "it holds postcodes"
	case name.denotes(telephoneWords) && minDigits >= 7:
		return "it holds telephone numbers"
	case name.denotes(codeWords) && minDigits >= 3:
		return "its name is that of a code"
	}
	return ""
}

// detectIntegerCode returns why a column of integers is a code, or "".
func detectIntegerCode(c *Column, name columnName) (reason string) {
	const minCount = 20
	// Formatting a sample of each column of a wide table of counts would take most of the time.
	first := slices.IndexFunc(c.Numbers, func(v float64) bool { return !math.IsNaN(v) })
	if first < 0 || c.Text == nil && c.Numbers[first] < 1e9 && detectNamedCode(name, math.MaxInt) == "" {
		return ""
	}
	format := describeIntegerFormat(c)
	if reason := detectNamedCode(name, format.minDigits); reason != "" && format.count > 0 {
		return reason
	}
	if format.count < minCount || format.minDigits != format.maxDigits || name.contains(measurementWords) {
		return ""
	}
	switch {
	// In a measurement that is padded to a fixed width, most values have a leading zero.
	case format.minDigits >= 5 && format.zeroPaddedCount > 0 && 2*format.zeroPaddedCount < format.count:
		return "its numbers have a fixed length and leading zeros"
	// Timestamps have a fixed length too, but share their first digit.
	case format.minDigits >= 10 && (format.leadingDigitCount >= 5 || name.contains(contactWords)) && c.isDistinct():
		return "its numbers are distinct, long and of a fixed length"
	}
	return ""
}
