package read

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// normalizeText returns a cell without padding, in Unicode normalization form C.
func normalizeText(cell string) string {
	if !isASCII(cell) {
		cell = strings.ReplaceAll(norm.NFC.String(strings.ToValidUTF8(cell, "\ufffd")), "\u00a0", " ")
	}
	return text.UnescapeFormula(strings.TrimFunc(cell, isPadding))
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\u200b' || r == '\ufeff'
}

func isDigit(c byte) bool { return c-'0' <= 9 }

const decimalDigits = "0123456789"

func hasDigit(s string) bool { return strings.ContainsAny(s, decimalDigits) }

// hasOnlyDigits reports whether every byte of s is a decimal digit, which is true if s is empty.
func hasOnlyDigits(s string) bool { return strings.Trim(s, decimalDigits) == "" }

// maxExactDigits is the number of decimal digits that a float64 always preserves.
const maxExactDigits = 15

// isLongInteger reports whether s is an integer, perhaps negative, that a float64 may round.
func isLongInteger(s string) bool {
	digits := strings.TrimPrefix(s, "-")
	return len(digits) > maxExactDigits && hasOnlyDigits(digits)
}

// splitWords returns the runs of letters in s, in lower case.
func splitWords(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
}

// A cell is a parsed cell of the sample from which a file's layout is detected.
type cell struct {
	text      string
	isMissing bool
	formattedNumber
}

var emptyCell = cell{isMissing: true, point: math.NaN(), comma: math.NaN()}

func newCell(raw string, o Options) cell {
	c := emptyCell
	c.text = normalizeText(raw)
	c.isMissing = table.MissingNumber(c.text) || slices.Contains(o.Missing, c.text)
	if !c.isMissing {
		c.formattedNumber = parseFormattedNumber(c.text)
	}
	return c
}

// isWord reports whether the cell is neither a number nor missing.
func (c cell) isWord() bool { return !c.isMissing && !c.isNumber() }

// getNumber returns the cell's value under whichever decimal mark gives it one.
func (c cell) getNumber() float64 { return style{unit: c.unit}.getValue(c.formattedNumber) }

// A record is a row of the sample.
type record struct {
	cells       []cell
	filledCount int
	line        int  // Its first line in the file, from 1.
	offset      int  // Its first byte.
	isQuoted    bool // It starts with a quotation mark.
}

func newRecord(raw []string, o Options) record {
	r := record{cells: make([]cell, len(raw))}
	for j, s := range raw {
		r.cells[j] = newCell(s, o)
		if r.cells[j].text != "" {
			r.filledCount++
		}
	}
	return r
}

// getCell returns cell j, which is empty if the record ends before it.
func (r record) getCell(j int) cell {
	if j >= 0 && j < len(r.cells) {
		return r.cells[j]
	}
	return emptyCell
}

// listTexts returns the text of the cells that are not empty.
func (r record) listTexts() (texts []string) {
	for _, c := range r.cells {
		if c.text != "" {
			texts = append(texts, c.text)
		}
	}
	return texts
}

// getFirstText returns the text of the first cell that is not empty.
func (r record) getFirstText() string {
	return r.getCell(slices.IndexFunc(r.cells, func(c cell) bool { return c.text != "" })).text
}

// isComment reports whether a row that does not fit the table is a comment or a Markdown fence.
func isComment(firstText string) bool {
	return strings.HasPrefix(firstText, "#") && !table.MissingNumber(firstText) || strings.HasPrefix(firstText, "```")
}
