package read

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// Options say how to read a file; the zero value detects everything from the file.
type Options struct {
	Sheet     string   `json:"sheet,omitempty"`     // A workbook's sheet, by name or number, or an array of an .npz.
	Delimiter string   `json:"delimiter,omitempty"` // One character, "tab" or "space".
	Decimal   string   `json:"decimal,omitempty"`   // "point" or "comma".
	Encoding  string   `json:"encoding,omitempty"`  // Such as "windows-1251".
	Header    string   `json:"header,omitempty"`    // "yes" or "no": whether the first row names the columns.
	Skip      int      `json:"skip,omitempty"`      // Lines to skip before the table.
	Missing   []string `json:"missing,omitempty"`   // More spellings or values of a missing cell.

	// Transpose says that the file's columns are the rows to cluster.
	Transpose bool `json:"transpose,omitempty"`
	// KeepTotals keeps the rows that are totals or means of other rows.
	KeepTotals bool `json:"keep_totals,omitempty"`
	// Text names the columns whose cells are kept exactly as written; "*" means all.
	Text []string `json:"text,omitempty"`
	// Triangle allows rows of different lengths, as in half a matrix of distances.
	Triangle bool `json:"triangle,omitempty"`

	Memory int64     `json:"-"` // The memory budget in bytes; 0 means half of the machine's memory.
	Stdin  io.Reader `json:"-"` // The reader for the path "-".
	// ClearTotals empties the rows of totals instead of removing them, so that the other rows keep their indexes.
	ClearTotals bool `json:"-"`
	// ClearIrregularRows empties, with a note, the rows of text that have too many or too few cells, unless most do.
	ClearIrregularRows bool `json:"-"`

	budget *budget
}

// For returns o with the settings that the given preparation requires.
func (o Options) For(preparation table.Options) Options {
	o.Text = append(preparation.TextColumns(), o.Text...)
	o.Triangle = preparation.Metric == table.Precomputed
	return o
}

// Check reports options that are invalid whatever the file.
func (o Options) Check() error {
	encoding, _ := charset.Lookup(o.Encoding)
	switch {
	case o.Delimiter != "" && parseDelimiter(o.Delimiter) == 0:
		return fmt.Errorf("Options.Delimiter takes one punctuation mark, tab or space, not %s", text.Quote(o.Delimiter))
	case o.Decimal != "" && o.getDecimalMark() == 0:
		return fmt.Errorf("Options.Decimal takes point or comma, not %s", text.Quote(o.Decimal))
	case o.Header != "" && o.Header != "yes" && o.Header != "no":
		return fmt.Errorf("Options.Header takes yes or no, not %s", text.Quote(o.Header))
	case o.Encoding != "" && encoding == nil:
		return fmt.Errorf("Options.Encoding takes a name such as windows-1251, shift_jis or utf-16le, not %s",
			text.Quote(o.Encoding))
	case o.Skip < 0:
		return fmt.Errorf("Options.Skip takes a number of lines, not %d", o.Skip)
	}
	return nil
}

// parseDelimiter returns the delimiter with the given name, or 0.
func parseDelimiter(name string) byte {
	if len(name) == 1 && strings.ContainsAny(name, ",;\t |:^~!&/*@$") {
		return name[0]
	}
	return map[string]byte{"tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';'}[name]
}

func (o Options) getDecimalMark() byte {
	return map[string]byte{".": '.', "point": '.', ",": ',', "comma": ','}[o.Decimal]
}

func (o Options) keepsText(columnName string) bool {
	return slices.ContainsFunc(o.Text, func(pattern string) bool { return table.Matches(pattern, columnName) })
}

// The significand lengths of floating-point types, in bits.
const (
	float16Precision = 11
	float32Precision = 24
)

// getMissingNumbers returns the numbers among o.Missing, rounded to precision bits unless that is 0.
func (o Options) getMissingNumbers(precision int) (numbers []float64) {
	for _, spelling := range o.Missing {
		value := table.ParseNumber(spelling)
		if precision > 0 {
			fraction, exponent := math.Frexp(value)
			value = math.Ldexp(math.RoundToEven(math.Ldexp(fraction, precision)), exponent-precision)
		}
		if !math.IsNaN(value) {
			numbers = append(numbers, value)
		}
	}
	return numbers
}

// applyMissing empties the cells of c whose text or value is in o.Missing. precision is that of getMissingNumbers.
func (o Options) applyMissing(c *table.Column, precision int) {
	if len(o.Missing) == 0 {
		return
	}
	missingNumbers := o.getMissingNumbers(precision)
	cells := vector{c.Numbers, c.Text}
	for row, value := range c.Numbers {
		if slices.Contains(missingNumbers, value) || c.Text != nil && c.Text[row] != "" &&
			slices.Contains(o.Missing, c.Text[row]) {
			cells.setMissing(row)
		}
	}
}

// replaceWithNaN overwrites the numbers that equal one of missing.
func replaceWithNaN(numbers, missing []float64) {
	for _, sentinel := range missing {
		for i, value := range numbers {
			if value == sentinel {
				numbers[i] = math.NaN()
			}
		}
	}
}
