package table

import (
	"maps"
	"math"
	"slices"
)

// Values that commonly stand for a missing cell, by the evidence that they need.
var (
	largeMissingCodes = []float64{
		-99, -99.9, -99.99, -888, -997, -998, -999, -999.25, -999.9, -999.99, -8888, -9998, -9999, -9999.9, -9999.99,
		-32768, -99999, -999999, -9999999, -99999999, -999999999,
		997, 998, 999, 999.9, 999.99, 9997, 9998, 9999, 9999.9, 9999.99, 99998, 99999, 999999, 9999999, 99999999,
		999999999,
	}
	scaleMissingCodes = []float64{8, 9, 77, 88, 96, 97, 98, 99, 777, 888, -66, -77, -88, -97, -98}
	smallMissingCodes = []float64{-1, -7, -8, -9}
	// In days since 1970: 1753-01-01, 1899-12-30, 1899-12-31, 1900-01-01, 1970-01-01 and 2099-12-31.
	placeholderDates = []float64{-79257, -25569, -25568, -25567, 0, 47481}

	numericMissingCodes = slices.Concat(largeMissingCodes, scaleMissingCodes, smallMissingCodes)
)

// A valueProfile describes the values of a column other than the candidates for a missing-value code.
type valueProfile struct {
	count         int
	low, high     float64
	distinct      []float64 // At most maxProfiledValues of them.
	hasFraction   bool
	endsInNine    int // The number of values such as 49 or 19.99.
	candidateRows map[float64]int
}

const maxProfiledValues = 12

// profileValues returns nil if neither the least nor the greatest value is a candidate.
func profileValues(values, candidates []float64) *valueProfile {
	low, high := findRange(values)
	if !slices.Contains(candidates, low) && !slices.Contains(candidates, high) {
		return nil
	}
	isCandidate := make(map[float64]bool, len(candidates))
	for _, candidate := range candidates {
		isCandidate[candidate] = true
	}
	p := &valueProfile{low: math.Inf(1), high: math.Inf(-1), candidateRows: map[float64]int{}}
	for _, v := range values {
		switch {
		case math.IsNaN(v):
		case isCandidate[v]:
			p.candidateRows[v]++
		default:
			p.add(v)
		}
	}
	return p
}

func (p *valueProfile) add(v float64) {
	p.count++
	p.low, p.high = min(p.low, v), max(p.high, v)
	p.hasFraction = p.hasFraction || v != math.Trunc(v)
	if int64(v)%10 == 9 {
		p.endsInNine++
	}
	if len(p.distinct) < maxProfiledValues && !slices.Contains(p.distinct, v) {
		p.distinct = append(p.distinct, v)
	}
}

// computeGap returns the distance from code to the range of the other values, which is negative inside it.
func (p *valueProfile) computeGap(code float64) float64 { return max(p.low-code, code-p.high) }

// isRatingScale reports whether the values are most of the integers of a short scale.
func (p *valueProfile) isRatingScale() bool {
	return !p.hasFraction && p.low >= -5 && p.high <= 10 && float64(len(p.distinct)+1) >= p.high-p.low
}

// isMissingCode reports whether code is too far from the other values to be a measurement like them.
func (p *valueProfile) isMissingCode(code float64, mayBePrice bool) bool {
	const minCount = 30 // Below it, a gap in a small range is often due to chance.
	gap, rowCount := p.computeGap(code), p.candidateRows[code]
	isFar, isFrequent := gap > 2*(p.high-p.low), rowCount >= 3 && p.count >= minCount
	switch {
	case len(p.distinct) < 2 || gap <= 0:
		return false
	case code > 0 && !p.isRatingScale() && (mayBePrice || 2*p.endsInNine > p.count):
		return false
	case slices.Contains(largeMissingCodes, code) && code > 0:
		return isFar
	case slices.Contains(largeMissingCodes, code) && code < -100:
		return isFar || p.low >= 0 || isFrequent && len(p.distinct) == maxProfiledValues
	case slices.Contains(largeMissingCodes, code): // A single -99 may be a loss.
		return isFar && (rowCount > 1 || p.low >= 0) || rowCount > 1 && p.low >= 0
	case code == 8, code == 9: // The doses 1, 2, 4, 8 are no scale.
		return p.isRatingScale() && p.low == 1 && p.high <= 5 && isFrequent &&
			(code == 9 || float64(len(p.distinct)) == p.high)
	case slices.Contains(scaleMissingCodes, code): // A single 99 may be a count, which a scale from 0 can be too.
		return p.isRatingScale() && (rowCount > 1 || code == 99 && p.low > 0) || code >= 98 && isFar && isFrequent
	case code == -1:
		return p.low > 0 && len(p.distinct) >= 3 && isFrequent
	}
	return p.low >= 0 && isFrequent
}

// detectMissingCodes returns, in ascending order, the values of a numeric column that stand for a missing cell.
func detectMissingCodes(values []float64, name columnName) (codes []float64) {
	p := profileValues(values, numericMissingCodes)
	if p == nil {
		return nil
	}
	// A candidate that is no code is a measurement, and may bring the next one within reach of the others.
	candidates := slices.Sorted(maps.Keys(p.candidateRows))
	for {
		codes = nil
		for _, candidate := range candidates {
			if p.isMissingCode(candidate, name.contains(priceWords) && candidate < 9999) {
				codes = append(codes, candidate)
			} else {
				p.add(candidate)
			}
		}
		if len(codes) == len(candidates) {
			return codes
		}
		candidates = codes
	}
}

// detectPlaceholderDates returns the default dates of databases that lie decades away from all other dates.
func detectPlaceholderDates(days []float64) (codes []float64) {
	const minGapDays = 15 * 365
	p := profileValues(days, placeholderDates)
	if p == nil || p.count == 0 {
		return nil
	}
	for _, date := range placeholderDates {
		if p.candidateRows[date] > 0 && p.computeGap(date) > minGapDays {
			codes = append(codes, date)
		}
	}
	return codes
}

// replaceCodes returns a copy of values with NaN for each of the codes.
func replaceCodes(values, codes []float64) []float64 {
	if len(codes) == 0 {
		return values
	}
	replaced := slices.Clone(values)
	for i, v := range replaced {
		if slices.Contains(codes, v) {
			replaced[i] = math.NaN()
		}
	}
	return replaced
}
