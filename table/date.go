package table

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/clustwise/clustwise/internal/platform/dates"
)

// The orders of day, month and year in a date such as 03/01/25.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
	yearFirst  = "ymd"
)

var (
	unambiguousDateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "02Jan2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Monday, January 2, 2006", "Mon, 2 Jan 2006", "2006-01",
		"Jan 2006", "January 2006", "2.1.2006", "02.01.06",
	}
	dateLayoutsByOrder = map[string][]string{
		dayFirst:   {"2/1/2006", "2-1-2006", "2/1/06", "02-01-06"},
		monthFirst: {"1/2/2006", "1-2-2006", "1/2/06", "01-02-06"},
		yearFirst:  {"06/1/2", "06-01-02", "06.01.02"},
	}
	timeLayouts = []string{
		" 15:04:05", "T15:04:05", " 15:04", "T15:04", "T15:04:05Z07:00", " 15:04:05Z07:00", " 15:04:05Z07",
		"T15:04:05Z0700", " 15:04:05 Z0700", " 15:04:05 UTC", " 3:04:05 PM", " 3:04 PM", " 3:04:05 pm", " 3:04 pm",
		", 3:04:05 PM", ", 15:04:05",
	}
)

// A dateParser converts cells to days since 1970-01-01. It tries the layout of the previous cell first.
type dateParser struct {
	layouts        []string
	previousLayout string
}

func newDateParser(order string) *dateParser {
	return &dateParser{layouts: slices.Concat(dateLayoutsByOrder[order], unambiguousDateLayouts)}
}

// parse returns NaN for a placeholder such as 0000-00-00 or 9999-12-31.
func (p *dateParser) parse(cell string) (days float64, ok bool) {
	if len(cell) < len("1/1/06") || len(cell) > 48 || !strings.ContainsAny(cell, "0123456789") {
		return 0, false
	}
	if strings.HasPrefix(cell, "0000-00-00") {
		return math.NaN(), true
	}
	if date, err := time.Parse(p.previousLayout, cell); err == nil {
		return convertToDays(date, p.previousLayout)
	}
	suffixes := []string{""}
	if strings.Contains(cell, ":") {
		suffixes = timeLayouts
	}
	for _, layout := range p.layouts {
		for _, suffix := range suffixes {
			if date, err := time.Parse(layout+suffix, cell); err == nil {
				p.previousLayout = layout + suffix
				return convertToDays(date, p.previousLayout)
			}
		}
	}
	return 0, false
}

func convertToDays(date time.Time, layout string) (days float64, ok bool) {
	const maxTwoDigitYear = 2039 // The standard library's 2068 would move dates of birth by a century.
	if date.Year() > maxTwoDigitYear && !strings.Contains(layout, "2006") {
		date = date.AddDate(-100, 0, 0)
	}
	if year := date.Year(); year <= 1 || year == 9999 {
		return math.NaN(), true
	}
	days = dates.FromTime(date)
	return days, dates.FirstDay <= days && days < dates.EndDay
}

// parseNumericDate converts yyyymmdd or a spreadsheet's serial number.
func parseNumericDate(number float64) (days float64, ok bool) {
	const maxSerial = 100_000
	if 0 <= number && number < maxSerial {
		return number + dates.SpreadsheetEpoch, true
	}
	return dates.FromCompact(number)
}

func hasOnlyCompactDates(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool {
		_, ok := dates.FromCompact(v)
		return !ok && !math.IsNaN(v)
	})
}

// hasOnlyDateSerials reports whether all values are a spreadsheet's serial numbers of days from 2000 to 2035.
func hasOnlyDateSerials(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v < 36526 || v > 49674 || v > math.Floor(v) })
}

// hasDates reports whether a sample of the column's text consists of dates, in either order of day and month.
func hasDates(c *Column) bool {
	dayFirstParser, monthFirstParser := newDateParser(dayFirst), newDateParser(monthFirst)
	return isMostlyParsed(c, func(cell string) bool {
		if _, ok := dayFirstParser.parse(cell); ok {
			return true
		}
		_, ok := monthFirstParser.parse(cell)
		return ok
	})
}

// inferDateOrder returns the order of day and month that the cells prove, and the share of rows that prove it. ok is
// false if some cell depends on the order, and the cells prove neither or both.
func inferDateOrder(c *Column) (order string, share float64, ok bool) {
	const majorityFactor = 20 // A few cells in the other order are errors.
	var dayFirstCount, monthFirstCount, dependentCount int
	minFirst, maxFirst, minThird, maxThird := math.MaxInt, 0, math.MaxInt, 0
	for _, cell := range c.Text {
		first, rest := cutLeadingNumber(cell)
		if first < 1 || first > 31 || rest == "" || rest[0] != '/' && rest[0] != '-' {
			continue
		}
		second, rest := cutLeadingNumber(rest[1:])
		if second < 1 || second > 31 || rest == "" {
			continue
		}
		third, _ := cutLeadingNumber(rest[1:])
		minFirst, maxFirst = min(minFirst, first), max(maxFirst, first)
		minThird, maxThird = min(minThird, third), max(maxThird, third)
		dependentCount++
		if first > 12 && second <= 12 {
			dayFirstCount++
		} else if second > 12 && first <= 12 {
			monthFirstCount++
		}
	}
	switch {
	case dayFirstCount > majorityFactor*monthFirstCount:
		if maxThird <= 31 && maxThird-minThird > maxFirst-minFirst { // The last field varies as days do: 24-01-15.
			return "", 0, false
		}
		return dayFirst, float64(dayFirstCount) / float64(c.Len()), true
	case monthFirstCount > majorityFactor*dayFirstCount:
		return monthFirst, float64(monthFirstCount) / float64(c.Len()), true
	}
	return "", 0, dependentCount == 0
}

// cutLeadingNumber returns the value of up to four leading digits, and the remaining text.
func cutLeadingNumber(cell string) (number int, rest string) {
	length := 0
	for length < min(len(cell), 4) && '0' <= cell[length] && cell[length] <= '9' {
		number = 10*number + int(cell[length]-'0')
		length++
	}
	return number, cell[length:]
}
