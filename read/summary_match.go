package read

import (
	"math"
	"slices"
	"sort"

	"github.com/clustwise/clustwise/table"
)

// A summaryColumn is a numeric column with the statistics that say how likely a chance match is.
type summaryColumn struct {
	numbers    []float64
	sample     []float64 // Sorted and finite.
	median     float64
	spread     float64 // The interquartile range.
	resolution float64 // The largest power of ten of which most values are multiples.
}

// newSummaryColumn returns nil if the sampled rows of c have fewer than two numbers.
func newSummaryColumn(c *table.Column, rows []int) *summaryColumn {
	s := &summaryColumn{numbers: c.Numbers}
	for _, row := range rows {
		if isFinite(c.Numbers[row]) {
			s.sample = append(s.sample, c.Numbers[row])
		}
	}
	count := len(s.sample)
	if count < 2 {
		return nil
	}
	slices.Sort(s.sample)
	s.median, s.spread = s.sample[count/2], s.sample[count*3/4]-s.sample[count/4]
	var units []float64
	for _, index := range sampleRows(count, 16) {
		if value := s.sample[index]; value != 0 {
			units = append(units, findRoundingUnit(value, 0, 1000))
		}
	}
	if len(units) > 0 {
		slices.Sort(units)
		s.resolution = units[len(units)/4]
	}
	return s
}

func isFinite(value float64) bool { return value-value == 0 }

// findRoundingUnit returns the place value of the last digit of shown, which is not 0, if rounding to that digit
// explains the difference from the exact value; otherwise 0. It tries place values from maxUnit down, and stops at 7
// significant digits.
func findRoundingUnit(shown, difference, maxUnit float64) float64 {
	for unit := maxUnit; 0.500001*unit >= difference && unit > 0; unit /= 10 {
		scaled := math.Abs(shown / unit)
		if scaled > 1e6 || math.Abs(scaled-math.Round(scaled)) <= 1e-10*scaled {
			return unit
		}
	}
	return 0
}

// estimateChance returns the probability that a row of data has a value within a window of the given width around
// shown: the larger of the frequency in the sample and of a smooth density's estimate.
func (s *summaryColumn) estimateChance(shown, width float64) float64 {
	countBelow := func(limit float64) int { return sort.SearchFloat64s(s.sample, limit) }
	nearCount := countBelow(shown+0.501*width) - countBelow(shown-0.501*width)
	chance := width / max(s.spread, math.Abs(shown-s.median))
	if len(s.sample) >= 8 && shown > 0 && len(s.sample)-countBelow(shown/2) <= 2 {
		chance /= float64(min(len(s.sample), 50)) // Few rows of data are outliers.
	}
	return min(1, max(chance, float64(nearCount-1)/float64(len(s.sample))))
}

// An accumulator holds sums over one column in a set of rows.
type accumulator struct {
	sum          float64
	squares      float64 // Of deviations from the column's median.
	count        int
	nonzeroCount int
}

// addAll returns a with the finite values added.
func (a accumulator) addAll(values []float64, median float64) accumulator {
	for _, value := range values {
		if isFinite(value) {
			a.sum += value
			a.squares += (value - median) * (value - median)
			a.count++
			if math.Float64bits(value)<<1 != 0 {
				a.nonzeroCount++
			}
		}
	}
	return a
}

func (a accumulator) subtract(b accumulator) accumulator {
	return accumulator{a.sum - b.sum, a.squares - b.squares, a.count - b.count, a.nonzeroCount - b.nonzeroCount}
}

func (a accumulator) getMean() float64 { return a.sum / float64(a.count) }

// getDeviation returns the standard deviation with divisor n.
func (a accumulator) getDeviation(median float64) float64 {
	offset := a.getMean() - median
	return math.Sqrt(max(0, a.squares/float64(a.count)-offset*offset))
}

// matchSum returns the width of the window in which shown equals the sum, or 0 if it does not. The sum may be of
// values that were rounded afterwards.
func (s *summaryColumn) matchSum(shown float64, a accumulator) (width float64, isExact bool) {
	difference := math.Abs(shown - a.sum)
	if unit := findRoundingUnit(shown, difference, 1); unit > 0 {
		return max(unit, s.resolution), true
	}
	tolerance := max(s.resolution*math.Sqrt(float64(a.count)), 1e-6*math.Abs(shown))
	if difference <= tolerance && tolerance <= 0.01*math.Abs(shown) {
		return 2 * tolerance, false
	}
	return 0, false
}

// isInterpolated reports whether the row's value is the mean of its neighbours, as in an arithmetic sequence.
func (s *summaryColumn) isInterpolated(row int) bool {
	return row > 0 && row+1 < len(s.numbers) &&
		math.Abs(s.numbers[row-1]+s.numbers[row+1]-2*s.numbers[row]) <= 2*s.resolution
}

// A summaryMatch compares one row with the sums and means of a set of other rows. Zeros that match are not counted.
type summaryMatch struct {
	filledCount      int     // Numbers in the row.
	sumCount         int     // Those that equal the sum.
	exactSumCount    int     // Those that do so to their last digit.
	meanCount        int     // Those that equal the mean and not the sum.
	informativeCount int     // Matches that are unlikely by chance.
	evidence         float64 // -log of the probability of the matches by chance, less a penalty for each mismatch.
}

const (
	informativeChance = 0.05
	mismatchPenalty   = 1.5
)

// A summaryHypothesis is that a row summarises the rows whose sums getAccumulator returns for each column.
type summaryHypothesis struct {
	row            int
	neighbor       int  // The nearest of the summarised rows.
	isLabelled     bool // Otherwise only informative matches are evidence, and the comparison stops early.
	getAccumulator func(j int) accumulator
}

func (h summaryHypothesis) match(columns []*summaryColumn) (m summaryMatch) {
	previousRatio := math.NaN()
	for j, s := range columns {
		shown, a := s.numbers[h.row], h.getAccumulator(j)
		if !isFinite(shown) || a.count == 0 || shown == 0 && math.Abs(a.getMean()) <= s.resolution/2 {
			continue
		}
		m.filledCount++
		chance, width := m.addCell(s, h.row, a)
		// In sorted or sequential data a row resembles its neighbour, and columns often grow in proportion.
		if neighbor := s.numbers[h.neighbor]; chance < 1 && isFinite(neighbor) {
			chance = min(1, max(chance, width/math.Abs(shown-neighbor)))
			ratio := shown / neighbor
			if a.count < 8 && math.Abs(ratio-previousRatio) < 0.02*math.Abs(ratio-1) {
				chance = 1
			}
			previousRatio = ratio
		}
		if chance <= informativeChance {
			m.informativeCount++
		}
		if chance <= informativeChance || h.isLabelled && chance < 1 {
			m.evidence -= math.Log(chance)
		}
		if !h.isLabelled && m.filledCount >= 6 && 3*(m.sumCount+m.meanCount) < m.filledCount {
			return summaryMatch{}
		}
	}
	return m
}

// addCell counts one cell's match, and returns its probability by chance and the width of its window.
func (m *summaryMatch) addCell(s *summaryColumn, row int, a accumulator) (chance, width float64) {
	shown := s.numbers[row]
	if shown == 0 {
		m.evidence -= mismatchPenalty
		return 1, 0
	}
	if width, isExact := s.matchSum(shown, a); width > 0 {
		m.sumCount++
		if isExact {
			m.exactSumCount++
		}
		if a.nonzeroCount < 2 {
			return 1, width
		}
		return s.estimateChance(shown, width), width
	}
	width = findRoundingUnit(shown, math.Abs(shown-a.getMean()), 1)
	if width == 0 {
		m.evidence -= mismatchPenalty
		return 1, 0
	}
	m.meanCount++
	if s.isInterpolated(row) {
		return 1, width
	}
	return min(1, max(s.estimateChance(shown, width), width/a.getDeviation(s.median))), width
}
