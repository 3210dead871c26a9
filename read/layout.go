package read

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
)

var errEmpty = errors.New("the file is empty")

// maxHeaderContinuations is the most rows of units, labels or export metadata between a header and the data.
const maxHeaderContinuations = 4

// A layout says where a table starts in its file, and what its columns are called.
type layout struct {
	names      []string   // "" for a column that has no name.
	titleRows  [][]string // The filled cells of each row above the header.
	headerRows [][]string // The filled cells of the header and of each of its continuation rows.
	bodyStart  int        // The index in the sample of the first row of data.
	notes      []string
}

// A headerDetector finds the header among the first records of a file.
type headerDetector struct {
	rows     []record // None is blank.
	profiles []columnProfile
	width    int // The most cells that a row fills.
	options  Options
}

func detectLayout(sample []record, delimiter byte, o Options) (layout, error) {
	isBlank := func(r record) bool { return r.filledCount == 0 }
	h := headerDetector{options: o, rows: slices.DeleteFunc(slices.Clone(sample), isBlank)}
	if len(h.rows) == 0 {
		return layout{}, errEmpty
	}
	h.profileColumns()
	top, isHeader, err := h.findTop()
	if err != nil {
		return layout{}, err
	}
	var l layout
	if top > 0 {
		l.addNote("Skipped %s above the table, from %s on.",
			text.Count(top, "line"), text.Quote(h.rows[0].getFirstText()))
	}
	findInSample := func(row int) int {
		return slices.IndexFunc(sample, func(r record) bool { return r.line == h.rows[row].line })
	}
	if !isHeader {
		l.names, l.bodyStart = make([]string, getModalWidth(h.rows[top:])), findInSample(top)
		if o.Header == "" && !o.Triangle {
			l.addNote("There is no header, so the columns are called V1, V2 and so on; "+
				"if line %d is one, give Options.Header=yes.", h.rows[top].line)
		}
		return l, nil
	}
	header := h.rows[top]
	words, numbers := h.countKinds(header)
	if numbers > words && o.Header == "" && !o.Triangle && header.getCell(0).text != "" {
		l.addNote("The numbers in line %d are taken as column names; if they are data, give Options.Header=no.",
			header.line)
	}
	end := top + 1
	for ; end <= top+maxHeaderContinuations && h.continuesHeader(end); end++ {
		l.addNote("Skipped line %d, which gives units or continues the header.", h.rows[end].line)
	}
	for _, r := range h.rows[:top] {
		l.titleRows = append(l.titleRows, r.listTexts())
	}
	for _, r := range h.rows[top:end] {
		l.headerRows = append(l.headerRows, r.listTexts())
	}
	l.bodyStart = findInSample(end-1) + 1
	l.names, err = h.getNames(header, h.rows[end:], delimiter)
	return l, err
}

// countRequiredCells returns how many cells a row must have: all, except unnamed ones after the last name.
func (l *layout) countRequiredCells() int {
	for j, name := range slices.Backward(l.names) {
		if name != "" {
			return j + 1
		}
	}
	return len(l.names)
}

func (l *layout) addNote(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// profileColumns profiles the columns on the later rows, which exclude titles and headers.
func (h *headerDetector) profileColumns() {
	longest := 0
	for _, r := range h.rows {
		longest = max(longest, len(r.cells))
		if !isComment(r.getFirstText()) {
			h.width = max(h.width, r.filledCount)
		}
	}
	later := h.rows[min(len(h.rows)/2, 20):]
	h.profiles = profileColumns(later, longest)
	if h.options.Triangle { // The later rows may not reach every column.
		for j := 1; j < longest; j++ {
			h.profiles[j].numbers += h.profiles[j].words + 1
		}
		return
	}
	// A footer may have more cells than the table.
	modalWidth := getModalWidth(later)
	if slices.IndexFunc(h.rows, func(r record) bool { return len(r.cells) > modalWidth }) > len(h.rows)/2 {
		h.width = min(h.width, modalWidth)
	}
}

// countKinds returns how many words and numbers r has in the numeric columns.
func (h *headerDetector) countKinds(r record) (words, numbers int) {
	for j, c := range r.cells {
		if h.profiles[j].isNumeric() && c.isWord() {
			words++
		} else if h.profiles[j].isNumeric() && c.isNumber() {
			numbers++
		}
	}
	return words, numbers
}

// findTop returns the table's first row, and whether it is a header.
func (h *headerDetector) findTop() (top int, isHeader bool, err error) {
	o := h.options
	if o.Triangle && o.Header == "" && h.startsAsTriangle() {
		return 0, false, nil
	}
	if o.Skip == 0 {
		if row := h.findTextHeader(); row >= 0 && o.Header != "no" {
			return row, true, nil
		}
		top = max(0, slices.IndexFunc(h.rows, func(r record) bool { return !h.isTitle(r) }))
	}
	if o.Header != "" {
		return top, o.Header == "yes", nil
	}
	isHeader, err = h.looksLikeHeader(h.rows[top], h.rows[top+1:])
	return top, isHeader, err
}

// startsAsTriangle reports whether the first rows grow or shrink by one cell each, which excludes a header.
func (h *headerDetector) startsAsTriangle() bool {
	if len(h.rows) < 3 {
		return false
	}
	a, b, c := h.rows[0].filledCount, h.rows[1].filledCount, h.rows[2].filledCount
	_, numbers := h.countKinds(h.rows[0])
	return a == 1 && b == 2 && c == 3 ||
		a == b+1 && b == c+1 && numbers > 0 && len(h.rows[0].cells) > len(h.rows[1].cells)
}

// findTextHeader returns the row before the data that best names the numeric columns, or -1. Titles, export details
// and group names have fewer distinct names than the header does.
func (h *headerDetector) findTextHeader() int {
	best, bestScore := -1, 0
	for i, r := range h.rows[:min(len(h.rows), 100)] {
		words, numbers := h.countKinds(r)
		coversHalf := 2*r.filledCount > h.width
		isFull := r.filledCount == h.width || r.filledCount > 2 && coversHalf
		if numbers > words && isFull && !isComment(r.getFirstText()) {
			break
		}
		hasCorner := r.getCell(0).text == ""
		if words <= numbers || h.isPreamble(i) || !coversHalf && !hasCorner && h.width > 2 {
			continue
		}
		distinct := map[string]bool{"": true}
		for _, c := range r.cells {
			distinct[c.text] = true
		}
		if score := len(distinct); score > bestScore {
			best, bestScore = i, score
		}
		if len(distinct) == h.width && hasCorner && h.width > 2 { // It names all but the row names.
			break
		}
	}
	if best >= 0 && h.width == 2 {
		if r := h.rows[best]; r.filledCount == 1 && len(r.cells) > 1 && h.isTitle(r) {
			return -1
		}
	}
	return best
}

// isPreamble reports whether row i is a comment, or text that an empty line separates from the header. A comment
// directly above the data that names every column, as NumPy writes it, is a header.
func (h *headerDetector) isPreamble(i int) bool {
	if i+1 == len(h.rows) {
		return false
	}
	r, next := h.rows[i], h.rows[i+1]
	words, numbers := h.countKinds(next)
	if isComment(r.getFirstText()) {
		return len(r.cells) != len(next.cells) || words > numbers || strings.HasPrefix(r.getFirstText(), "```")
	}
	return words > numbers && next.line > r.line+1 && next.filledCount == h.width
}

// isTitle reports whether r is text that covers too little of the table to be part of it.
func (h *headerDetector) isTitle(r record) bool {
	if isComment(r.getFirstText()) && (r.filledCount != h.width || h.width == 1) {
		return true
	}
	if r.getCell(0).text == "" && r.filledCount == h.width-1 && h.profiles[0].numbers+h.profiles[0].words > 0 {
		return false // The header over row names.
	}
	return !h.options.Triangle && 2*r.filledCount <= h.width && newCell(r.getFirstText(), h.options).isWord()
}

// continuesHeader reports whether row i, below the header, holds units, labels or export metadata: it has only words
// in the numeric columns, and none of them recurs below.
func (h *headerDetector) continuesHeader(i int) bool {
	if i+2 >= len(h.rows) || h.options.Triangle || h.options.Transpose {
		return false
	}
	words, numbers := h.countKinds(h.rows[i])
	bracketedCount, numericCount, hasLabel := 0, 0, false
	distinctWords := map[string]bool{}
	for j, c := range h.rows[i].cells {
		if h.profiles[j].isNumeric() {
			numericCount++
		}
		switch {
		case c.text != "" && strings.Trim(c.text, "-–—") == "": // No unit, or a rule under the header.
			words++
		case !c.isWord():
		case strings.ContainsAny(c.text[:1], "([{"):
			bracketedCount++
		case recursInData(c.text, j, h.rows[i+1:]):
			return false
		case h.profiles[j].isNumeric():
			distinctWords[c.text] = true
		default:
			hasLabel = true
		}
	}
	switch {
	case numbers > 0:
		return false
	case hasLabel: // A row of data has a label too, and may have one word in all its numeric columns.
		lacksID := h.rows[i].getCell(0).text == "" && hasDistinctFirstCells(h.rows[i:])
		return words > 1 && (lacksID || 2*words > numericCount && (len(distinctWords) > 1 || bracketedCount > 1))
	}
	return words > 1 || words == 1 && (bracketedCount > 0 || h.width > 2) ||
		numericCount == 0 && bracketedCount == h.width && !strings.ContainsAny(h.rows[i+1].getFirstText()[:1], "([{")
}

// recursInData reports whether column j holds the word in one of the rows that has a number.
func recursInData(word string, j int, rows []record) bool {
	return slices.ContainsFunc(rows, func(r record) bool {
		return r.getCell(j).text == word && slices.ContainsFunc(r.cells, cell.isNumber)
	})
}

// getModalWidth returns the most frequent number of cells in the rows, the larger if there is a tie.
func getModalWidth(rows []record) int {
	counts, mode := map[int]int{}, 0
	for _, r := range rows {
		width := len(r.cells)
		counts[width]++
		if cmp.Or(cmp.Compare(counts[width], counts[mode]), cmp.Compare(width, mode)) > 0 {
			mode = width
		}
	}
	return mode
}

// getNames returns the header's cells. R's write.table omits the one above the row names.
func (h *headerDetector) getNames(header record, body []record, delimiter byte) ([]string, error) {
	var names []string
	for _, c := range header.cells {
		names = append(names, c.text)
	}
	if name, ok := strings.CutPrefix(names[0], "# "); ok && !strings.HasPrefix(name, "of ") {
		names[0] = name
	}
	fillsExtraCell := func(r record) bool { return r.getCell(len(names)).text != "" }
	if getModalWidth(body) != len(names)+1 || !hasDistinctFirstCells(body) ||
		!slices.ContainsFunc(body, fillsExtraCell) {
		return names, nil
	}
	hasQuotedNames := header.isQuoted && body[0].isQuoted && !body[0].getCell(0).isWord() // As R writes "1", "2".
	if delimiter == ',' && h.options.Decimal == "" && !h.options.Triangle && !hasQuotedNames {
		if j := findSplitNumber(body, len(names)+1); j >= 0 {
			return nil, lineError{body[0].line, fmt.Errorf("the rows have %d cells, but the header has %d; "+
				"if %s is one number with a decimal or thousands comma, save the file with quotes or semicolons; "+
				"if the first cells are row names, give Options.Decimal=point", len(names)+1, len(names),
				text.Quote(body[0].getCell(j).text+","+body[0].getCell(j+1).text))}
		}
	}
	return append([]string{""}, names...), nil
}

// findSplitNumber returns a column j such that cells j and j+1 could be one number with a comma in each row of the
// given width, or -1.
func findSplitNumber(rows []record, width int) int {
	for j := range width - 1 {
		contradicts := func(r record) bool {
			left, right := r.getCell(j), r.getCell(j+1)
			isSplitNumber := left.isNumber() && right.isNumber() && parseFormattedNumber(left.text+","+right.text).isNumber()
			return len(r.cells) == width && !isSplitNumber
		}
		if !slices.ContainsFunc(rows, contradicts) {
			return j
		}
	}
	return -1
}
