package describe

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/clustwise/clustwise/internal/platform/dates"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// listRoundThresholds returns values near the middle of the gap of p, the roundest first. cells holds the column's
// values in ascending order. Each threshold is exactly the value that its text denotes.
func listRoundThresholds(p *predicate, cells []sampleCell) (thresholds []float64) {
	middle, gap := p.gapStart/2+p.gapEnd/2, p.gapEnd-p.gapStart
	// A coarser unit could move the threshold to the edge of a wide gap, or far within the data.
	maxUnit := max(gap/2, (cells[len(cells)-1].value-cells[0].value)/20)
	roundTo := func(value, unit float64) float64 { return math.Floor(value/unit+0.5) * unit }
	switch {
	case p.column.Levels != nil:
		return []float64{math.Ceil(middle)}
	case p.column.Role == table.RoleDate:
		if maxUnit >= 30 {
			year, month, _ := dates.ToTime(middle + 15).Date()
			monthStart := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
			thresholds = append(thresholds, dates.FromTime(monthStart))
		}
		thresholds = append(thresholds, roundTo(middle, 1))
		for _, unit := range []float64{3600, 60, 1} {
			thresholds = append(thresholds, roundTo(middle*dates.SecondsPerDay, unit)/dates.SecondsPerDay)
		}
		return thresholds
	case p.column.Role == table.RoleDuration:
		for _, unit := range []float64{3600, 600, 60, 10, 1} {
			if unit <= max(1, maxUnit) {
				thresholds = append(thresholds, roundTo(middle, unit))
			}
		}
		return thresholds
	case !slices.ContainsFunc(cells, func(c sampleCell) bool { return c.value != math.Trunc(c.value) }):
		maxUnit = max(1, maxUnit)
	}
	unit := math.Pow(10, math.Floor(math.Log10(maxUnit)))
	for range 15 {
		threshold := table.ParseNumber(strconv.FormatFloat(roundTo(middle, unit), 'g', 15, 64))
		if !math.IsNaN(threshold) && !math.IsInf(threshold, 0) {
			thresholds = append(thresholds, threshold+0)
		}
		unit /= 10
	}
	return append(thresholds, p.gapEnd)
}

func formatNumber(value float64) string { return string(text.AppendNumber(nil, value)) }
