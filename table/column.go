package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// A Column is a named list of cells. A cell may have a number, a text, both (007) or neither.
type Column struct {
	Name    string
	Numbers []float64 // NaN where the cell is missing or is not a number.
	Text    []string  // The cells as written; nil, or "" in a cell, where the number is sufficient.

	Categorical bool // The file declares the cells to be categories, even if they are numbers.

	// Type is the type that the file declares for the cells, if it declares one.
	Type CellType
	// IsIndex is set if the file declares the column to be the row index, as pandas does.
	IsIndex bool
	// IsLabelling is set if the file declares the column to be a clustering, so that it is never taken for an id.
	IsLabelling bool

	isUnnamed bool
	isOption  bool // The column is the checkbox of an option of a [MultiSelect].
}

// A CellType is a column's declared type.
type CellType uint8

// The declared types. Under DateCells and DurationCells, Numbers is NaN and Text holds each cell in ISO 8601:
// 2024-01-31, 2024-01-31 01:30:00.5, PT5400S or -PT0.5S.
const (
	UndeclaredCells CellType = iota
	TextCells                // Strings, even where one reads like a number or a missing value.
	DateCells
	DurationCells
)

// TextColumn makes a column of cells as written. Those that are plain numbers get their value too.
func TextColumn(name string, cells []string) *Column {
	c := &Column{Name: name, Numbers: make([]float64, len(cells)), Text: cells}
	for i, cell := range cells {
		c.Numbers[i] = ParseNumber(cell)
	}
	return c
}

// NumberColumn makes a column of numbers or of labels. NaN marks a missing cell.
func NumberColumn[T ~int | ~int32 | ~int64 | ~float32 | ~float64](name string, values []T) *Column {
	c := &Column{Name: name, Numbers: make([]float64, len(values))}
	for i, v := range values {
		c.Numbers[i] = float64(v)
	}
	return c
}

// ParseNumber returns the value of a decimal number such as -1.5e3 or Inf, and NaN for other text.
func ParseNumber(cell string) float64 {
	if cell == "" || strings.IndexByte("0123456789+-.iI", cell[0]) < 0 || strings.ContainsAny(cell, "_xX/:") {
		return math.NaN()
	}
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return math.NaN()
	}
	return v
}

// Len returns the number of cells.
func (c *Column) Len() int { return len(c.Numbers) }

// Cell returns row i as text: as written if that was kept, and "" if it is empty.
func (c *Column) Cell(i int) string {
	if c.Text != nil && c.Text[i] != "" {
		return c.Text[i]
	}
	return formatNumber(c.Numbers[i])
}

func formatNumber(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return string(text.AppendNumber(make([]byte, 0, 32), v))
}

// Category returns row i as the name of a category, or "" if the cell is missing. Among declared
// text and categories only ? means missing, since NA may be Namibia.
func (c *Column) Category(i int) string {
	isDeclared := c.Categorical || c.Type == TextCells
	if cell := c.Cell(i); isDeclared && cell != "?" || !isMissingCategory(cell) {
		return cell
	}
	return ""
}

func (c *Column) formatCells() []string {
	if c.Text != nil && !slices.Contains(c.Text, "") {
		return c.Text
	}
	cells := make([]string, c.Len())
	for i := range cells {
		cells[i] = c.Cell(i)
	}
	return cells
}

// MissingNumber reports whether a cell is a usual spelling of "missing" in a column of numbers.
func MissingNumber(cell string) bool {
	if len(cell) > len("not applicable") {
		return false
	}
	switch strings.ToLower(cell) {
	case "none", "nil", "-", "--", "---", "–", "—", ".", "..", "...", "…", "missing", "unknown",
		"not available", "not applicable", "(blank)", "undefined", "-nan", "1.#qnan", "-1.#ind", "nat":
		return true
	}
	return isMissingCategory(cell)
}

// isMissingCategory is stricter than [MissingNumber]: "none" and "-" are real categories.
func isMissingCategory(cell string) bool {
	if len(cell) > len("#null!") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "#null!", `\n`, "?":
		return true
	}
	return false
}

// IsWord reports whether row i is text that is neither a number nor missing.
func (c *Column) IsWord(i int) bool {
	return c.Text != nil && math.IsNaN(c.Numbers[i]) && !MissingNumber(c.Text[i])
}

// isText reports whether the column has a declared non-numeric type, or at least half of the cells that are not
// missing are not numbers.
func (c *Column) isText() bool {
	if c.Categorical || c.Type != UndeclaredCells {
		return true
	}
	words, numbers := 0, 0
	for i := range c.Text {
		if 2*words >= c.Len() || 2*numbers > c.Len() {
			break
		}
		if c.IsWord(i) {
			words++
		} else if !math.IsNaN(c.Numbers[i]) {
			numbers++
		}
	}
	return words > 0 && words >= numbers
}

// checkNumbers refuses a column that has a word or an infinite value.
func (c *Column) checkNumbers() error {
	for i, v := range c.Numbers {
		if math.IsInf(v, 0) {
			return c.newCellError(i, "is infinite; correct or empty the cell, or exclude the column with Options.Ignore")
		}
		if !c.IsWord(i) {
			continue
		}
		problem := "is not a number"
		if strings.ContainsAny(c.Text[i], "0123456789") && strings.Trim(c.Text[i], "0123456789+-.,% $€£¥") == "" {
			problem = "is not a number written like the others in its column"
		}
		return c.newCellError(i, problem+"; correct the cell, declare it missing with Options.Missing, "+
			"or exclude the column with Options.Ignore")
	}
	return nil
}

func (c *Column) newCellError(i int, problem string) error {
	return fmt.Errorf("column %s, row %d: %s %s", text.Quote(c.Name), i+1, text.Quote(c.Cell(i)), problem)
}

// parseYesNo returns 1 or 0 for a usual spelling of yes or no, and NaN for other text.
func parseYesNo(cell string) float64 {
	switch strings.ToLower(cell) {
	case "yes", "y", "true", "t", "present", "1":
		return 1
	case "no", "n", "false", "f", "absent", "0":
		return 0
	}
	return math.NaN()
}

func (c *Column) isYesNo() bool {
	for i := range c.Len() {
		if cell := c.Category(i); cell != "" && math.IsNaN(parseYesNo(cell)) {
			return false
		}
	}
	return true
}
