package read

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// A statistic is what a row's label says that the row holds.
type statistic uint8

const (
	noStatistic statistic = iota
	sumStatistic
	meanStatistic
	medianStatistic
	deviationStatistic
	minStatistic
	maxStatistic
	countStatistic
	lowerQuartileStatistic
	upperQuartileStatistic
)

// quartileLabels are those of pandas' describe. They are also doses, so they are no evidence of a sum or a mean.
var quartileLabels = map[string]statistic{
	"25%": lowerQuartileStatistic, "50%": medianStatistic, "75%": upperQuartileStatistic,
}

var getStatisticWords = sync.OnceValue(func() map[string]statistic {
	words := map[string]statistic{}
	for kind, list := range map[statistic]string{
		sumStatistic: `total totals subtotal subtotals sum all overall summe gesamt gesamtergebnis gesamtsumme
			zwischensumme insgesamt ergebnis totale totaal totalt totaux somme suma summa soma razem celkem toplam
			yhteensä итого всего 合计 合計 小计 小計 总计 総計 합계`,
		meanStatistic: `mean means average averages avg mittelwert durchschnitt moyenne promedio gemiddelde
			среднее 平均`,
		medianStatistic:    "median",
		deviationStatistic: "sd std stdev stddev deviation",
		minStatistic:       "min minimum",
		maxStatistic:       "max maximum",
		countStatistic:     "count n",
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = kind
		}
	}
	return words
})

// qualifierWords may accompany a statistic's name in a label that has no other meaning.
var qualifierWords = text.NewWordSet("grand sub sous général general column standard dev")

// A labelStrength orders labels by how strongly they suggest a summary.
type labelStrength uint8

const (
	ordinaryLabel labelStrength = iota
	blankLabel                  // A cell is empty that nearly all rows fill.
	partialLabel                // A cell contains the word for a sum or mean, as "North Total" does.
	exactLabel                  // A cell is the name of a statistic.
)

type rowLabel struct {
	strength  labelStrength
	statistic statistic
	text      string
}

// isAmbiguous reports whether a row of data may well have the label: Max is also a name, N a code, and 50% a dose.
func (l rowLabel) isAmbiguous() bool { return l.strength != exactLabel || l.statistic >= minStatistic }

// parseLabel classifies one cell.
func parseLabel(cell string) rowLabel {
	label := rowLabel{text: cell}
	if len(cell) > 2*longCellBytes {
		return label
	}
	isExact := !hasDigit(cell)
	for _, word := range splitWords(cell) {
		if kind := getStatisticWords()[word]; kind != noStatistic {
			label.statistic = kind
		} else if !qualifierWords[word] {
			isExact = false
		}
	}
	switch {
	case label.statistic == noStatistic:
	case isExact:
		label.strength = exactLabel
	case label.statistic <= meanStatistic:
		label.strength = partialLabel
	}
	return label
}

// A labelReader classifies the labels of rows.
type labelReader struct {
	textColumns []*table.Column
	fullColumns []*table.Column // The text columns, and the first, that nearly all rows fill.
	cache       map[string]rowLabel
	counts      map[string]int
}

func newLabelReader(columns []*table.Column, sample []int) *labelReader {
	const maxLabelColumns = 4
	r := &labelReader{cache: map[string]rowLabel{}, counts: map[string]int{}}
	for j, c := range columns {
		if c.Text != nil && len(r.textColumns) < maxLabelColumns {
			r.textColumns = append(r.textColumns, c)
		} else if j > 0 {
			continue
		}
		emptyRows := slices.DeleteFunc(slices.Clone(sample), func(row int) bool { return !isEmptyCell(c, row) })
		if 4*len(emptyRows) <= len(sample) && (j == 0 || !isNumericColumn(c)) {
			r.fullColumns = append(r.fullColumns, c)
		}
	}
	return r
}

func isEmptyCell(c *table.Column, row int) bool {
	return math.IsNaN(c.Numbers[row]) && (c.Text == nil || c.Text[row] == "")
}

// getLabel returns the strongest label in the row.
func (r *labelReader) getLabel(row int) (best rowLabel) {
	if slices.ContainsFunc(r.fullColumns, func(c *table.Column) bool { return isEmptyCell(c, row) }) {
		best.strength = blankLabel
	}
	for _, c := range r.textColumns {
		label, ok := r.cache[c.Text[row]]
		if !ok {
			label = parseLabel(c.Text[row])
			if len(r.cache) < 1024 {
				r.cache[label.text] = label
			}
		}
		if label.strength > best.strength {
			best = label
		}
	}
	return best
}

// getStatistic returns the statistic that a cell of the row names exactly, or noStatistic.
func (r *labelReader) getStatistic(row int) statistic {
	if label := r.getLabel(row); label.strength == exactLabel {
		return label.statistic
	}
	if len(r.textColumns) == 0 {
		return noStatistic
	}
	return quartileLabels[r.textColumns[0].Text[row]]
}

// countLabel returns how many cells have the text.
func (r *labelReader) countLabel(text string) int {
	count, ok := r.counts[text]
	if !ok {
		for _, c := range r.textColumns {
			for _, cell := range c.Text {
				if cell == text {
					count++
				}
			}
		}
		r.counts[text] = count
	}
	return count
}
