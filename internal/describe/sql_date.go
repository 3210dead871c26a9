package describe

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/clustwise/clustwise/internal/platform/dates"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

var (
	isoDatePattern      = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	yearLastDatePattern = regexp.MustCompile(`^\d\d?([/.-])\d\d?[/.-]\d{4}$`)
)

// A dateNotation says how a column writes dates. The zero value is ISO 8601.
type dateNotation struct {
	convertToNumber func(days float64) float64 // Not nil if the cells are numbers.

	separator  string // Not empty for dates such as 31/01/2024.
	isDayFirst bool
	isPadded   bool // Day and month always have two digits.

	isUnsupported bool
}

func (c *column) detectDateNotation(cells *table.Column) notation {
	first := slices.IndexFunc(c.values, func(days float64) bool { return !math.IsNaN(days) })
	n := notation{hasNonNumbers: slices.ContainsFunc(cells.Numbers, math.IsNaN)}
	match := yearLastDatePattern.FindStringSubmatch(cells.Cell(first))
	switch _, isCompact := dates.FromCompact(cells.Numbers[first]); {
	case isCompact:
		n.date.convertToNumber = func(days float64) float64 { return dates.ToCompact(math.Ceil(days)) }
	case !math.IsNaN(cells.Numbers[first]):
		n.date.convertToNumber = func(days float64) float64 { return days - dates.SpreadsheetEpoch }
	case match != nil:
		n.date = dateNotation{separator: match[1], isDayFirst: match[1] == "." || c.DateOrder == "dmy", isPadded: true}
		for row, cell := range cells.Text {
			n.date.isPadded = n.date.isPadded && (math.IsNaN(c.values[row]) || len(cell) == len("dd/mm/yyyy"))
		}
	case !isoDatePattern.MatchString(cells.Cell(first)):
		n.date.isUnsupported = true
		n.note = "Column " + text.Quote(c.Name) + " must hold dates, or text such as 2024-01-31."
	}
	return n
}

// formatDateSQL compares ISO 8601 text, which a column of dates yields too. The outer bound excludes empty cells,
// words and placeholder dates.
func (p *predicate) formatDateSQL(n dateNotation) []string {
	start, end := float64(dates.FirstDay), p.threshold
	if p.isAbove {
		start, end = p.threshold, dates.EndDay
	}
	for _, code := range p.column.MissingCodes {
		if p.matches(code) && p.isAbove {
			end = min(end, code)
		} else if p.matches(code) {
			start = max(start, code+1)
		}
	}
	cell := "CAST(" + quoteIdentifier(p.column.Name) + " AS VARCHAR(40))"
	expression, layout := "SUBSTR("+n.formatISOExpression(cell)+", 1, 10)", time.DateOnly
	if p.threshold != math.Trunc(p.threshold) {
		expression, layout = "REPLACE("+n.formatISOExpression(cell)+", 'T', ' ')", time.DateTime
	}
	clauses := []string{fmt.Sprintf("%s BETWEEN '%s' AND '%s'", expression,
		strings.TrimSuffix(dates.ToTime(start).Format(layout), ":00"), // A cell may lack the seconds.
		dates.ToTime(end).Add(-time.Second).Format(layout))}
	if n.isUnsupported {
		clauses = append(clauses, cell+" LIKE '____-__-__%'")
	}
	return clauses
}

// formatISOExpression returns an expression that reorders the text expression cell to ISO 8601, unless it already is.
func (n dateNotation) formatISOExpression(cell string) string {
	if n.separator == "" {
		return cell
	}
	formatField := func(start, length int) string {
		field := fmt.Sprintf("SUBSTR(%s, %d, %d)", cell, start, length)
		if length == 1 {
			return "'0' || " + field
		}
		return field
	}
	var expression strings.Builder
	expression.WriteString("CASE")
	for _, lengths := range [][2]int{{2, 2}, {1, 2}, {2, 1}, {1, 1}} {
		month, day := formatField(1, lengths[0]), formatField(lengths[0]+2, lengths[1])
		if n.isDayFirst {
			month, day = day, month
		}
		fields := []string{strings.Repeat("_", lengths[0]), strings.Repeat("_", lengths[1]), "____"}
		fmt.Fprintf(&expression, " WHEN %s LIKE '%s' THEN %s || '-' || %s || '-' || %s",
			cell, strings.Join(fields, n.separator), formatField(lengths[0]+lengths[1]+3, 4), month, day)
		if n.isPadded {
			break
		}
	}
	return expression.String() + " ELSE " + cell + " END"
}
