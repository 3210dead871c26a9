// Package dates converts between days since 1970-01-01 and the notations of dates.
package dates

import (
	"math"
	"time"
)

const (
	// SecondsPerDay ignores leap seconds, as package time does.
	SecondsPerDay = 86400
	// SpreadsheetEpoch is the day of the serial number 0, which is 1899-12-30.
	SpreadsheetEpoch = -25569
	// FirstDay is 1600-01-01. An earlier date in a table is invalid.
	FirstDay = -135140
	// EndDay is 2301-01-01. A date from it on is invalid.
	EndDay = 120895
)

// ToTime converts days to a time in UTC, to the nearest second.
func ToTime(days float64) time.Time {
	return time.Unix(int64(math.Round(days*SecondsPerDay)), 0).UTC()
}

// FromTime converts a time to days.
func FromTime(t time.Time) float64 {
	return (float64(t.Unix()) + float64(t.Nanosecond())/1e9) / SecondsPerDay
}

// FromCompact converts a number of the form yyyymmdd, from 1900 to 2099, to days.
func FromCompact(number float64) (days float64, ok bool) {
	if !(19000101 <= number && number <= 20991231) || number != math.Trunc(number) {
		return 0, false
	}
	days = FromTime(time.Date(int(number)/10000, time.Month(int(number)/100%100), int(number)%100, 0, 0, 0, 0, time.UTC))
	return days, ToCompact(days) == number
}

// ToCompact converts days to a number of the form yyyymmdd.
func ToCompact(days float64) float64 {
	year, month, day := ToTime(days).Date()
	return float64(10000*year + 100*int(month) + day)
}

// Format returns days in ISO 8601, with a space before the time.
func Format(days float64, hasTime bool) string {
	if hasTime {
		return ToTime(days).Format(time.DateTime)
	}
	return ToTime(days).Format(time.DateOnly)
}
