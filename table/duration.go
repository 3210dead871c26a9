package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/clustwise/clustwise/internal/platform/dates"
)

var (
	// clockPattern matches 59:30, 1:02:10.5 and pandas' "3 days 04:05:06".
	clockPattern = regexp.MustCompile(`^(?:(-?\d+) days?,? \+?)?(-)?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)$`)
	// isoDurationPattern matches ISO 8601 durations without years and months, whose lengths vary.
	isoDurationPattern = regexp.MustCompile(`^(-)?P(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:(-?[\d.]+)S)?)?$`)
	unitAbbreviator    = strings.NewReplacer(
		" ", "", "hours", "h", "hour", "h", "hrs", "h", "hr", "h", "minutes", "m", "minute", "m", "mins", "m", "min",
		"m",
		"seconds", "s", "second", "s", "secs", "s", "sec", "s")
)

// parseDuration converts a cell to seconds. Two fields, as in 59:30, are read as minutes and seconds; if they are hours
// and minutes, the values differ by a constant factor, and are formatted as they were written.
func parseDuration(cell string) (seconds float64, ok bool) {
	parseField := func(field string) float64 {
		value, _ := strconv.ParseFloat(field, 64) // An absent field is 0.
		return value
	}
	sumFields := func(sign, hours, minutes, seconds string) float64 {
		sum := 3600*parseField(hours) + 60*parseField(minutes) + parseField(seconds)
		if sign == "-" {
			return -sum
		}
		return sum
	}
	if f := clockPattern.FindStringSubmatch(cell); f != nil {
		return dates.SecondsPerDay*parseField(f[1]) + sumFields(f[2], f[3], f[4], f[5]), true
	}
	if f := isoDurationPattern.FindStringSubmatch(cell); f != nil {
		days := parseField(f[1] + f[2])
		return dates.SecondsPerDay*days + sumFields(f[1], f[3], f[4], f[5]), strings.ContainsAny(cell, "0123456789")
	}
	duration, err := time.ParseDuration(unitAbbreviator.Replace(cell))
	return duration.Seconds(), err == nil
}

// hasDurations reports whether a sample of the column's text consists of durations. A bare "5m" may be metres or
// millions, so some cell must be unambiguous.
func hasDurations(c *Column) bool {
	isUnambiguous := false
	return isMostlyParsed(c, func(cell string) bool {
		isUnambiguous = isUnambiguous || strings.ContainsAny(cell, ":Phi")
		_, ok := parseDuration(cell)
		return ok
	}) && isUnambiguous
}

func formatDuration(seconds float64, hasHours bool) string {
	sign, whole := "", int64(math.Round(math.Abs(seconds)))
	if seconds < 0 {
		sign = "-"
	}
	if hasHours {
		return fmt.Sprintf("%s%d:%02d:%02d", sign, whole/3600, whole/60%60, whole%60)
	}
	return fmt.Sprintf("%s%d:%02d", sign, whole/60, whole%60)
}
