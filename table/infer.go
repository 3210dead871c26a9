package table

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// inferRole returns the role of a column and the reason for it, or "" for a plain quantity. A column that the options
// name is never given the role of an unused one.
func (pl *planner) inferRole(c *Column, r request, isText bool) (Role, string) {
	if c.isOption {
		return RoleCheckbox, "it is an option of a multi-select column"
	}
	name, isNamed := splitName(c.Name), r.isNamed()
	if !isNamed {
		if c.isRowNames() {
			return RoleID, pl.table.detectRowID(c)
		}
		if pl.isMetadata(c, name) {
			return RoleMetadata, "it describes the response, not the respondent"
		}
	}
	if r.isLog || r.isLog1p {
		return "", ""
	}
	if isCheckbox(c) {
		return RoleCheckbox, "it is either one value or empty"
	}
	if isText || hasManyWords(c) {
		return pl.inferTextRole(c, name, isNamed)
	}
	return pl.inferNumberRole(c, name, isNamed)
}

func (pl *planner) isMetadata(c *Column, name columnName) bool {
	joined := name.join()
	return surveyToolNames[joined] && joined != "responseid" || pl.isSurveyExport && surveyMetadataNames[joined] ||
		joined == "timestamp" && c == pl.table.Columns[0] && c.isText()
}

// isCheckbox reports whether the column has one value and enough empty cells not to be a constant with a few missing.
func isCheckbox(c *Column) bool {
	levels := c.listLevelsUpTo(1)
	if len(levels) != 1 {
		return false
	}
	emptyCount := 0
	for i, number := range c.Numbers {
		if math.IsNaN(number) && c.Category(i) == "" {
			emptyCount++
		}
	}
	emptyShare := float64(emptyCount) / float64(c.Len())
	if checkMarks[strings.ToLower(levels[0])] {
		return emptyShare >= 0.05
	}
	return c.isText() && emptyShare >= 0.2
}

// hasManyWords reports whether a column of mostly numbers has too many different words for them to be typing errors,
// as ticket numbers do.
func hasManyWords(c *Column) bool {
	const minDistinctWords, minShare = 10, 0.05
	if c.Text == nil {
		return false
	}
	words, rowCount := text.WordSet{}, 0
	for i := range sampleRows(c.Len()) {
		rowCount++
		if c.IsWord(i) && strings.ContainsFunc(c.Text[i], unicode.IsLetter) {
			words[c.Text[i]] = true
		}
	}
	return len(words) >= max(minDistinctWords, int(minShare*float64(rowCount))) && !c.hasFraction()
}

func (pl *planner) inferTextRole(c *Column, name columnName, isNamed bool) (Role, string) {
	switch {
	case c.Categorical:
	case c.Type == DateCells || hasDates(c):
		if !isNamed && c == pl.table.Columns[0] && isTimeIndex(c) {
			return RoleID, reasonNamesRows
		}
		return RoleDate, "it holds dates"
	case c.Type == DurationCells || hasDurations(c):
		return RoleDuration, "it holds durations"
	}
	levels := c.listLevelsUpTo(maxLevelCount)
	if ordered, _ := orderLevels(levels); ordered != nil && !name.isPostcode() {
		return RoleOrdinal, describeOrder(ordered)
	}
	if isNamed {
		return RoleCategory, ""
	}
	if levels == nil || 2*len(levels) > c.Len() {
		if reason := pl.table.detectRowID(c); reason != "" {
			return RoleID, reason
		}
	}
	if (name.isIdentifier() || name.isEntityNumber() && len(name) > 1) && (levels == nil || len(levels) > 2) {
		return RoleID, reasonIDName
	}
	if reason := detectNamedCode(name, findMinLength(levels)); reason != "" && findYesNoLevels(levels) == nil {
		return RoleCode, reason
	}
	if levels == nil && !isEmpty(c) || len(levels) > max(2, c.Len()/2) {
		return RoleText, "it has too many distinct values for a category"
	}
	return RoleCategory, ""
}

func isEmpty(c *Column) bool {
	for i := range c.Len() {
		if c.Category(i) != "" {
			return false
		}
	}
	return true
}

// findMinLength returns the length of the shortest level with a digit: 0 if none has one, and no bound for nil.
func findMinLength(levels []string) int {
	length := math.MaxInt
	for _, level := range levels {
		if strings.ContainsFunc(level, unicode.IsDigit) {
			length = min(length, len(level))
		}
	}
	if levels != nil && length == math.MaxInt {
		return 0
	}
	return length
}

func describeOrder(levels []string) string {
	return fmt.Sprintf("it has %d ordered answers, from %s to %s",
		len(levels), text.Quote(levels[0]), text.Quote(levels[len(levels)-1]))
}

// isTimeIndex reports whether the dates increase strictly from row to row, as the key of a time series does.
func isTimeIndex(c *Column) bool {
	order, _, isKnown := inferDateOrder(c)
	if !isKnown {
		return c.isDistinct()
	}
	parse, previous := newDateCellParser(c, order), math.Inf(-1)
	for i := range c.Len() {
		days, ok := parse(i)
		if !ok || !(days > previous) {
			return false
		}
		previous = days
	}
	return true
}

func (pl *planner) inferNumberRole(c *Column, name columnName, isNamed bool) (Role, string) {
	if c.Text != nil && c.checkNumbers() != nil {
		if role, reason := inferMixedRole(c, name, isNamed); role != "" {
			return role, reason
		}
	}
	if c.hasFraction() {
		return "", ""
	}
	if !isNamed {
		if reason := pl.table.detectRowID(c); reason != "" && !isConsecutiveMeasurement(c, name) {
			return RoleID, reason
		}
		if reason := pl.table.detectRepeatingID(c, name); reason != "" {
			return RoleID, reason
		}
	}
	const minUnnamedDates = 20
	isDateName := name.contains(dateWords) && !name.contains(aggregateWords)
	if (isDateName || c.Len() >= minUnnamedDates) && hasOnlyCompactDates(c.Numbers) && !isEmpty(c) {
		return RoleDate, "its numbers are dates of the form yyyymmdd"
	}
	if isDateName && hasOnlyDateSerials(c.Numbers) && !isEmpty(c) {
		return RoleDate, "its numbers are a spreadsheet's dates"
	}
	if reason := detectIntegerCode(c, name); reason != "" {
		if isNamed {
			return RoleCategory, reason
		}
		return RoleCode, reason
	}
	if name.endsWith(categoryWords) && !name.contains(aggregateWords) && !name.contains(measurementWords) {
		levels := c.listLevelsUpTo(maxIndicatorCount)
		if len(levels) > 2 && 2*len(levels) <= c.Len() {
			return RoleCategory, "its name says that its numbers are codes"
		}
		if levels == nil && slices.Contains(name, "code") && !isNamed && !isEmpty(c) {
			return RoleCode, "its name is that of a code"
		}
	}
	return "", ""
}

// inferMixedRole returns the role of a column of mostly numbers that has words too, or "" if the words are missing
// values or may be typing errors in a measurement.
func inferMixedRole(c *Column, name columnName, isNamed bool) (Role, string) {
	const maxMixedLevelCount, minWordRowCount, minWordShare, minRepeatCount = 30, 2, 0.01, 5
	levels := c.listLevelsUpTo(maxLevelCount)
	if ordered, _ := orderLevels(levels); ordered != nil { // Such as 0, 1, 2 and "3 or more".
		return RoleOrdinal, describeOrder(ordered)
	}
	rowCounts, wordRowCount, hasRepeatedWord := map[string]int{}, 0, false
	for i, cell := range c.Text {
		if c.IsWord(i) {
			rowCounts[cell]++
		}
	}
	for word, count := range rowCounts {
		if !isNonAnswer(word) && strings.ContainsFunc(word, unicode.IsLetter) {
			wordRowCount += count
			hasRepeatedWord = hasRepeatedWord || count >= minRepeatCount
		}
	}
	switch {
	case wordRowCount == 0 || c.hasFraction():
	case !isNamed && (name.isIdentifier() || name.isEntityNumber()):
		return RoleID, reasonIDName
	case levels != nil && len(levels) <= min(maxMixedLevelCount, c.Len()/2) && wordRowCount >= minWordRowCount &&
		(hasRepeatedWord || float64(wordRowCount) >= minWordShare*float64(c.Len())):
		return RoleCategory, "it has few values, and some are words"
	}
	return "", ""
}

// sampleRows yields up to 500 evenly spaced indexes below n.
func sampleRows(n int) iter.Seq[int] {
	const maxSampleSize = 500
	return func(yield func(int) bool) {
		size := min(n, maxSampleSize)
		for i := range size {
			if !yield(i * n / size) {
				return
			}
		}
	}
}

// isMostlyParsed reports whether canParse accepts at least 90% of a sample of the filled cells.
func isMostlyParsed(c *Column, canParse func(cell string) bool) bool {
	const minShare, maxEarlyFailures = 0.9, 10
	filledCount, parsedCount := 0, 0
	for i := range sampleRows(c.Len()) {
		if cell := c.Cell(i); !MissingNumber(cell) {
			filledCount++
			if canParse(cell) {
				parsedCount++
			}
		}
		if parsedCount == 0 && filledCount >= maxEarlyFailures {
			break
		}
	}
	return parsedCount > 0 && float64(parsedCount) >= minShare*float64(filledCount)
}
