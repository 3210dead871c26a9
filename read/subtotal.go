package read

import (
	"math"
	"slices"
)

// maxBoundaries is the number of recent group boundaries from which a subtotal's range may start.
const maxBoundaries = 32

// A boundary is a position in a scan, with the sums over the rows of data before it.
type boundary struct {
	accumulators []accumulator
	termCount    int // The number of those rows.
}

// A subtotal is a row that may summarise the rows before it in a scan.
type subtotal struct {
	row          int
	label        rowLabel
	termCount    int
	evidence     float64
	isConclusive bool // The row's own evidence suffices.
}

// A subtotalScan reads the rows from the top or the bottom, and compares each with the groups that end before it.
type subtotalScan struct {
	*summaryFinder
	step        int        // 1 or -1.
	current     boundary   // At the scan index position.
	position    int        // The rows before this scan index are in current, or are subtotals.
	boundaries  []boundary // The start of the table, and the latest positions after a subtotal or a label.
	groupStart  int        // The scan index of the last boundary.
	subtotals   []subtotal
	lastTerm    int            // The last row of data in current.
	labelCounts map[string]int // Of the examined rows whose label is not ordinary.
}

// findSubtotals finds the subtotals that follow their groups (step 1) or precede them (step -1).
func (f *summaryFinder) findSubtotals(step int) {
	s := &subtotalScan{summaryFinder: f, step: step, labelCounts: map[string]int{}}
	s.current.accumulators = make([]accumulator, len(f.columns))
	s.addBoundary(0)
	outlierLimit := math.Inf(1)
	probe := f.probes[0]
	if f.rowCount > fullScanRows {
		outlierLimit = 100 * (math.Abs(probe.median) + probe.spread)
	}
	lastIndex := 0
	for i := range f.rowCount {
		row := f.getRow(i, step)
		isNearSubtotal := i-lastIndex <= fullScanRows
		if !isNearSubtotal && !(math.Abs(probe.numbers[row]) > outlierLimit) || f.found[row] {
			continue
		}
		s.advance(i)
		label := f.labels.getLabel(row)
		if label.statistic > meanStatistic { // Such as N or Max, which does not suggest a subtotal.
			label = rowLabel{}
		}
		if label.strength > ordinaryLabel {
			s.labelCounts[label.text]++
		}
		if candidate, ok := s.matchRow(i, label); ok {
			s.subtotals = append(s.subtotals, candidate)
			s.position, lastIndex = i+1, i
			s.addBoundary(i + 1)
		} else if i == 0 || label.strength >= partialLabel { // It may be a grand total.
			s.advance(i + 1)
			s.addBoundary(i + 1)
		}
	}
	s.acceptSubtotals(f.rowCount - 1 - lastIndex)
}

// advance adds the rows before scan index i to the current sums.
func (s *subtotalScan) advance(i int) {
	if i <= s.position {
		return
	}
	first, last := s.getRow(s.position, s.step), s.getRow(i-1, s.step)
	s.addRange(s.current.accumulators, min(first, last), max(first, last)+1)
	s.current.termCount += i - s.position
	s.position, s.lastTerm = i, last
}

func (s *subtotalScan) addBoundary(i int) {
	s.groupStart = i
	if count := len(s.boundaries); count > 0 && s.boundaries[count-1].termCount == s.current.termCount {
		return
	}
	if len(s.boundaries) > maxBoundaries {
		s.boundaries = slices.Delete(s.boundaries, 1, 2)
	}
	s.boundaries = append(s.boundaries, boundary{slices.Clone(s.current.accumulators), s.current.termCount})
}

// matchRow returns the best match of the row at scan index i with a range that starts at a boundary.
func (s *subtotalScan) matchRow(i int, label rowLabel) (best subtotal, ok bool) {
	row, isLabelled := s.getRow(i, s.step), label.strength >= partialLabel
	followsSubtotal := i == s.groupStart && len(s.subtotals) > 0
	for index, start := range slices.Backward(s.boundaries) {
		termCount := s.current.termCount - start.termCount
		isOutermost := index == 0 || index == len(s.boundaries)-1
		if termCount == 0 || !isOutermost && !isLabelled && !followsSubtotal {
			continue
		}
		m := summaryHypothesis{row, s.lastTerm, isLabelled, func(j int) accumulator {
			return s.current.accumulators[j].subtract(start.accumulators[j])
		}}.match(s.columns)
		isExpected := index == len(s.boundaries)-1 || followsSubtotal && m.meanCount == 0
		hypothesisCount := s.rowCount
		if isLabelled {
			hypothesisCount = len(s.boundaries) - index
		}
		isConclusive := m.isConclusive(label, termCount, hypothesisCount) && (isLabelled || m.informativeCount > 2)
		if (isConclusive || s.isTentative(m, label, termCount, isExpected)) && (!ok || m.evidence > best.evidence) {
			best, ok = subtotal{row, label, termCount, m.evidence, isConclusive}, true
		}
	}
	if isLabelled && !ok {
		return s.matchAnyRange(i, label)
	}
	return best, ok
}

// isTentative reports whether the match is good enough to be accepted if the other groups have subtotals too.
// isExpected says that the range is the one that a subtotal in this position usually has.
func (s *subtotalScan) isTentative(m summaryMatch, label rowLabel, termCount int, isExpected bool) bool {
	switch {
	case termCount == 1:
		return isExpected && m.filledCount > 0 && m.exactSumCount == m.filledCount &&
			(label.strength > ordinaryLabel || len(s.subtotals) > 0)
	case !m.isPlausible(label):
		return false
	case label.strength >= partialLabel:
		return isExpected && m.agreesWithLabel(label) || m.evidence >= requiredEvidence[exactLabel]
	case m.sumCount > 0:
		return m.evidence >= 4 || label.strength == blankLabel && m.exactSumCount == m.filledCount
	}
	return m.evidence >= 4+2*math.Log(float64(termCount))
}

// matchAnyRange compares a labelled row with every range that ends before it and starts after the last boundary.
func (s *subtotalScan) matchAnyRange(i int, label rowLabel) (subtotal, bool) {
	row, maxTerms := s.getRow(i, s.step), min(i-s.groupStart, fullScanRows)
	accumulators := make([]accumulator, len(s.columns))
	h := summaryHypothesis{row, s.lastTerm, true, func(j int) accumulator { return accumulators[j] }}
	for termCount := 1; termCount < maxTerms; termCount++ {
		s.addRow(accumulators, s.getRow(i-termCount, s.step), 1)
		m := h.match(s.columns)
		if m.isConclusive(label, termCount, maxTerms) {
			return subtotal{row, label, termCount, m.evidence, true}, true
		}
	}
	return subtotal{}, false
}

// acceptSubtotals accepts all subtotals if they partition the table and their joint evidence suffices, and otherwise
// the conclusive ones. remainingCount rows follow the last.
func (s *subtotalScan) acceptSubtotals(remainingCount int) {
	if len(s.subtotals) == 0 {
		return
	}
	// A label such as Average is a category if many rows that have it do not match.
	matchCounts := map[string]int{}
	for _, candidate := range s.subtotals {
		if candidate.label.strength > ordinaryLabel {
			matchCounts[candidate.label.text]++
		}
	}
	isCategory := func(label rowLabel) bool {
		return label.strength > ordinaryLabel && 3*matchCounts[label.text] < 2*(s.labelCounts[label.text]-1)
	}
	evidence, weakest := 0.0, exactLabel
	for _, candidate := range s.subtotals {
		evidence += candidate.evidence
		weakest = min(weakest, candidate.label.strength)
		if isCategory(candidate.label) {
			evidence = math.Inf(-1)
		} else if candidate.label.strength == ordinaryLabel {
			evidence -= 2 + math.Log(float64(candidate.termCount)) // Any row of the group could have matched.
		}
	}
	// In a Fibonacci sequence every third row is the sum of the two before it.
	hasLongGroups := weakest > ordinaryLabel || s.current.termCount > 2*len(s.subtotals)+1
	isPartition := len(s.subtotals) > 1 && remainingCount <= 2 && hasLongGroups && evidence >= requiredEvidence[weakest]
	for _, candidate := range s.subtotals {
		needsLabel := candidate.termCount < 3 || candidate.evidence < 2*requiredEvidence[ordinaryLabel]
		// Among repeated rows any row is the mean of those before it, so a frequent label is no proof by itself.
		hasProof := candidate.evidence >= requiredEvidence[exactLabel] ||
			s.labelCounts[candidate.label.text] <= maxUniqueCount
		if isPartition || candidate.isConclusive && hasProof && (!needsLabel || !isCategory(candidate.label)) {
			s.found[candidate.row] = true
		}
	}
}
