package read

import (
	"maps"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// A summary row is a total, subtotal or mean of other rows. It is recognised by its arithmetic: the evidence is -log of
// the probability that a row of data matches as well by chance. A label only lowers the evidence that is required.
const (
	maxSummaryColumns = 64     // Columns that are compared.
	maxProbeColumns   = 4      // Columns that preselect rows in a long table.
	fullScanRows      = 2000   // Rows that are examined with no preselection.
	labelScanRows     = 50_000 // The longest table in which every label is read.
	maxEdgeRows       = 8      // Summary rows in one block above or below the data.
	maxUniqueCount    = 3      // Rows that may share a label before it can be a category.
)

// requiredEvidence is indexed by labelStrength. The logarithm of the number of hypotheses is added to it.
var requiredEvidence = [...]float64{ordinaryLabel: 12, blankLabel: 9, partialLabel: 7, exactLabel: 4}

type summaryFinder struct {
	columns  []*summaryColumn
	probes   []*summaryColumn // The columns with the most distinct values.
	labels   *labelReader
	rowCount int
	found    map[int]bool
}

func (d *draft) removeSummaryRows() {
	if len(d.columns) < 2 || d.options.KeepTotals || d.options.Triangle {
		return
	}
	f := newSummaryFinder(d)
	if f == nil {
		return
	}
	statisticRows := f.findLabelledStatistics()
	f.findSubtotals(1)
	f.findSubtotals(-1)
	f.findGrandSummaries()
	if len(f.found) == 1 && len(statisticRows) == 1 && f.labels.getLabel(statisticRows[0]).isAmbiguous() {
		return
	}
	for _, row := range []int{0, f.rowCount - 1} {
		if label := f.labels.getLabel(row); !f.found[row] && f.isUniqueTotalLabel(label) {
			d.addNote("The row %s is kept as data, since it is not the sum of the other rows.", text.Quote(label.text))
		}
	}
	rows := slices.Sorted(maps.Keys(f.found))
	if len(rows) == 0 {
		return
	}
	d.addNote("Skipped %s of totals or other summaries%s, the first at row %d; Options.KeepTotals keeps such rows.",
		text.Count(len(rows), "row"), f.formatLabels(rows), rows[0]+1)
	if d.options.ClearTotals {
		d.clearRows(rows)
	} else {
		d.removeRows(rows)
	}
}

// formatLabels lists in parentheses the rows' labels that only name a statistic. Any other cell may belong to a column
// that the user excludes, and must then reach no output.
func (f *summaryFinder) formatLabels(rows []int) string {
	var names []string
	for _, row := range rows[:min(len(rows), 100)] {
		if label := f.labels.getLabel(row); label.strength == exactLabel && !slices.Contains(names, label.text) {
			names = append(names, label.text)
		}
	}
	if names == nil {
		return ""
	}
	return " (" + text.List(names) + ")"
}

// newSummaryFinder returns nil if the table is too short or has no numbers.
func newSummaryFinder(d *draft) *summaryFinder {
	f := &summaryFinder{rowCount: d.countRows(), found: map[int]bool{}}
	if f.rowCount < 3 {
		return nil
	}
	sample := sampleRows(f.rowCount, 256)
	for _, j := range sampleRows(len(d.columns), maxSummaryColumns) {
		if c := d.columns[j]; isNumericColumn(c) {
			if s := newSummaryColumn(c, sample); s != nil {
				f.columns = append(f.columns, s)
			}
		}
	}
	if len(f.columns) == 0 {
		return nil
	}
	distinctCounts := map[*summaryColumn]int{}
	for _, s := range f.columns {
		distinctCounts[s] = len(slices.Compact(slices.Clone(s.sample)))
	}
	f.probes = slices.Clone(f.columns)
	slices.SortStableFunc(f.probes, func(a, b *summaryColumn) int { return distinctCounts[b] - distinctCounts[a] })
	f.probes = f.probes[:min(len(f.probes), maxProbeColumns)]
	f.labels = newLabelReader(d.columns, sample)
	return f
}

// isPlausible reports whether enough of the row's numbers match, whatever the evidence. A total may hold ratios.
func (m summaryMatch) isPlausible(label rowLabel) bool {
	matchCount := m.sumCount + m.meanCount
	switch {
	case matchCount == 0:
		return false
	case label.strength >= partialLabel:
		return 3*matchCount >= m.filledCount
	case m.sumCount == 0:
		return 5*matchCount >= 4*m.filledCount || label.strength == blankLabel && 3*matchCount >= 2*m.filledCount
	}
	return 2*matchCount >= m.filledCount
}

// agreesWithLabel reports whether every number of the row is the statistic that its label names.
func (m summaryMatch) agreesWithLabel(label rowLabel) bool {
	return m.filledCount > 0 && (label.statistic == sumStatistic && m.exactSumCount == m.filledCount ||
		label.statistic == meanStatistic && m.exactSumCount+m.meanCount == m.filledCount)
}

// isConclusive reports whether the match with termCount rows, one of hypothesisCount that are tried, proves a summary.
func (m summaryMatch) isConclusive(label rowLabel, termCount, hypothesisCount int) bool {
	if !m.isPlausible(label) || termCount < 2 {
		return false
	}
	if label.strength == exactLabel && hypothesisCount == 1 && m.agreesWithLabel(label) {
		return true
	}
	hasEnoughColumns := m.informativeCount > 1 || m.filledCount == 1 && m.sumCount == 1 && termCount >= 5
	return m.evidence >= requiredEvidence[label.strength]+math.Log(float64(hypothesisCount)) &&
		(label.strength >= partialLabel || termCount >= 3 && hasEnoughColumns)
}

// addRow adds the row to the accumulators if sign is 1, and removes it if sign is -1.
func (f *summaryFinder) addRow(accumulators []accumulator, row, sign int) {
	for j, s := range f.columns {
		if sign > 0 {
			accumulators[j] = accumulators[j].addAll(s.numbers[row:row+1], s.median)
		} else {
			accumulators[j] = accumulators[j].subtract(accumulator{}.addAll(s.numbers[row:row+1], s.median))
		}
	}
}

// addRange adds the rows in [start, end) that are not summaries to the accumulators.
func (f *summaryFinder) addRange(accumulators []accumulator, start, end int) {
	for j, s := range f.columns {
		accumulators[j] = accumulators[j].addAll(s.numbers[start:end], s.median)
	}
	if len(f.found) == 0 {
		return
	}
	if end-start < len(f.found) {
		for row := start; row < end; row++ {
			if f.found[row] {
				f.addRow(accumulators, row, -1)
			}
		}
		return
	}
	for _, row := range slices.Sorted(maps.Keys(f.found)) {
		if row >= start && row < end {
			f.addRow(accumulators, row, -1)
		}
	}
}

// findGrandSummaries finds the rows that summarise all other rows.
func (f *summaryFinder) findGrandSummaries() {
	all := make([]accumulator, len(f.columns))
	f.addRange(all, 0, f.rowCount)
	for _, findRows := range []func([]accumulator) []int{
		f.findEdgeBlocks, f.findLabelledSummaries, f.findSingleSummaries, f.findInexactTotals,
	} {
		for _, row := range findRows(all) {
			if !f.found[row] {
				f.found[row] = true
				f.addRow(all, row, -1)
			}
		}
	}
}

// selectSummaries returns those of the rows that summarise all rows outside this set.
func (f *summaryFinder) selectSummaries(all []accumulator, rows []int, hypothesisCount int) (summaries []int) {
	body := slices.Clone(all)
	for _, row := range rows {
		f.addRow(body, row, -1)
	}
	getAccumulator := func(j int) accumulator { return body[j] }
	for _, row := range rows {
		label := f.getUniqueLabel(row)
		isConclusive := func(step int) bool { // A row of data may resemble its neighbour on either side.
			h := summaryHypothesis{row, f.findNeighbor(row, step, rows), label.strength >= partialLabel, getAccumulator}
			return h.match(f.columns).isConclusive(label, f.rowCount-len(f.found)-len(rows), hypothesisCount)
		}
		if isConclusive(-1) && isConclusive(1) {
			summaries = append(summaries, row)
		}
	}
	return summaries
}

// findNeighbor returns the nearest row that is neither found nor excluded. A tie goes to the row before it
// (step -1) or after it (step 1).
func (f *summaryFinder) findNeighbor(row, step int, excluded []int) int {
	for distance := 1; distance < f.rowCount; distance++ {
		for _, other := range []int{row + step*distance, row - step*distance} {
			if other >= 0 && other < f.rowCount && !f.found[other] && !slices.Contains(excluded, other) {
				return other
			}
		}
	}
	return row
}

// getUniqueLabel returns the row's label, which is ordinary if it is a category that many rows of data have.
func (f *summaryFinder) getUniqueLabel(row int) rowLabel {
	label := f.labels.getLabel(row)
	if label.strength >= partialLabel && f.labels.countLabel(label.text) > maxUniqueCount+len(f.found) {
		return rowLabel{}
	}
	return label
}

// listEdgeRows returns up to maxEdgeRows rows that are not yet found, from the top (step 1) or the bottom (step -1).
func (f *summaryFinder) listEdgeRows(step int) (rows []int) {
	for i := 0; i < f.rowCount && len(rows) < maxEdgeRows; i++ {
		if row := f.getRow(i, step); !f.found[row] {
			rows = append(rows, row)
		}
	}
	return rows
}

// getRow returns the row with index i in a scan from the top (step 1) or the bottom (step -1).
func (f *summaryFinder) getRow(i, step int) int {
	if step < 0 {
		return f.rowCount - 1 - i
	}
	return i
}

// findEdgeBlocks returns the most rows at the top and bottom that all summarise the rows between them.
func (f *summaryFinder) findEdgeBlocks(all []accumulator) (best []int) {
	const maxBlockRows = 3
	top, bottom := f.listEdgeRows(1), f.listEdgeRows(-1)
	for topCount := range min(len(top), maxBlockRows) + 1 {
		for bottomCount := range min(len(bottom), maxBlockRows) + 1 {
			rows := slices.Concat(top[:topCount], bottom[:bottomCount])
			if len(rows) > len(best) && len(rows)+len(f.found)+2 <= f.rowCount &&
				len(f.selectSummaries(all, rows, 1)) == len(rows) {
				best = rows
			}
		}
	}
	return best
}

// findLabelledSummaries tests the rows with a suggestive label, at any position, against all the other rows.
func (f *summaryFinder) findLabelledSummaries(all []accumulator) []int {
	var rows []int
	for row := 0; row < f.rowCount && f.rowCount <= labelScanRows && len(rows) <= maxEdgeRows; row++ {
		if f.labels.getLabel(row).strength >= partialLabel && !f.found[row] {
			rows = append(rows, row)
		}
	}
	if len(rows) > maxEdgeRows {
		return nil
	}
	return f.selectSummaries(all, rows, max(1, len(rows)*len(rows)))
}

// findSingleSummaries returns the rows, at any position, that are the sum or the mean of all others.
func (f *summaryFinder) findSingleSummaries(all []accumulator) (summaries []int) {
	var candidates []int
	for _, s := range f.probes {
		a := all[slices.Index(f.columns, s)]
		// A row is the sum of the others if it is half of the whole sum, and their mean if it is the whole mean.
		half, sumTolerance := a.sum/2, max(s.resolution*math.Sqrt(float64(a.count)), 1e-6*math.Abs(a.sum))
		mean, meanTolerance := a.getMean(), min(0.5, informativeChance*a.getDeviation(s.median)/2)
		for row, value := range s.numbers {
			isSum := math.Abs(value-half) <= sumTolerance && sumTolerance <= 0.02*math.Abs(value)
			if isSum || math.Abs(value-mean) <= meanTolerance &&
				findRoundingUnit(value, math.Abs(value-mean)/2, 1) > 0 {
				candidates = append(candidates, row)
			}
		}
	}
	slices.Sort(candidates)
	for _, row := range slices.Compact(candidates) {
		if !f.found[row] {
			summaries = append(summaries, f.selectSummaries(all, []int{row}, f.rowCount)...)
		}
	}
	return summaries
}

// findInexactTotals returns an outermost row that is labelled as a total and is at least about the sum in most
// columns, as when the table shows only some of the rows that were summed.
func (f *summaryFinder) findInexactTotals(all []accumulator) (rows []int) {
	for _, step := range []int{1, -1} {
		edge := f.listEdgeRows(step)
		if len(edge) < 3 || !f.isUniqueTotalLabel(f.labels.getLabel(edge[0])) {
			continue
		}
		filledCount, largeCount := 0, 0
		for j, s := range f.columns {
			if value := s.numbers[edge[0]]; isFinite(value) {
				filledCount++
				if others := all[j].sum - value; others != 0 && value/others >= 0.9 {
					largeCount++
				}
			}
		}
		if 2*largeCount > filledCount || filledCount == 0 {
			rows = append(rows, edge[0])
		}
	}
	return rows
}

func (f *summaryFinder) isUniqueTotalLabel(label rowLabel) bool {
	return label.strength == exactLabel && label.statistic == sumStatistic &&
		f.labels.countLabel(label.text) == 1
}

// findLabelledStatistics finds quartiles, deviations, extremes and counts among the labelled rows at either end.
func (f *summaryFinder) findLabelledStatistics() (rows []int) {
	isLabelled := func(row int) bool { return f.labels.getStatistic(row) != noStatistic }
	start, end := 0, f.rowCount
	for start < min(end, maxEdgeRows) && isLabelled(start) {
		rows = append(rows, start)
		start++
	}
	for end > max(start, f.rowCount-maxEdgeRows) && isLabelled(end-1) {
		end--
		rows = append(rows, end)
	}
	rows = slices.DeleteFunc(rows, func(row int) bool {
		kind := f.labels.getStatistic(row)
		return kind <= meanStatistic || end-start < 3 || !f.matchesStatistic(row, kind, start, end)
	})
	for _, row := range rows {
		f.found[row] = true
	}
	return rows
}

// matchesStatistic reports whether at least 2/3 of the row's numbers are the statistic of the rows in [start, end).
func (f *summaryFinder) matchesStatistic(row int, kind statistic, start, end int) bool {
	filledCount, matchCount := 0, 0
	for _, s := range f.columns[:min(len(f.columns), 8)] {
		shown := s.numbers[row]
		values := slices.DeleteFunc(slices.Clone(s.numbers[start:end]), math.IsNaN)
		if !isFinite(shown) || len(values) < 2 {
			continue
		}
		filledCount++
		matches := func(exact float64) bool {
			return shown == exact || shown != 0 && findRoundingUnit(shown, math.Abs(shown-exact), 1) > 0
		}
		if slices.ContainsFunc(computeStatistic(values, kind), matches) {
			matchCount++
		}
	}
	return matchCount > 0 && 3*matchCount >= 2*filledCount
}

// computeStatistic returns the statistic under each of its usual definitions. It reorders values.
func computeStatistic(values []float64, kind statistic) []float64 {
	count := float64(len(values))
	switch kind {
	case minStatistic:
		return []float64{slices.Min(values)}
	case maxStatistic:
		return []float64{slices.Max(values)}
	case medianStatistic:
		return []float64{stats.Quantile(values, 0.5)}
	case lowerQuartileStatistic:
		return []float64{stats.Quantile(values, 0.25)}
	case upperQuartileStatistic:
		return []float64{stats.Quantile(values, 0.75)}
	case deviationStatistic:
		mean, squares := stats.Mean(values), 0.0
		for _, value := range values {
			squares += (value - mean) * (value - mean)
		}
		return []float64{math.Sqrt(squares / (count - 1)), math.Sqrt(squares / count)}
	}
	return []float64{count}
}
