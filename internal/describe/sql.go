package describe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// formatCaseExpression returns the rules in standard SQL, the most precise first, or "" if there are none. The user's
// text appears only in delimited identifiers, in string literals and, with control characters escaped, in comments.
func formatCaseExpression(clusters []Cluster, clusterNames []string) string {
	clusters = slices.DeleteFunc(slices.Clone(clusters), func(c Cluster) bool { return c.Rule == nil })
	if len(clusters) == 0 {
		return ""
	}
	slices.SortStableFunc(clusters, func(a, b Cluster) int { return cmp.Compare(b.Rule.Precision, a.Rule.Precision) })
	var notes []string
	var branches strings.Builder
	for _, c := range clusters {
		notes = append(notes, c.Rule.sqlNotes...)
		label := strconv.Itoa(c.Label)
		if clusterNames != nil {
			label = quoteString(text.Printable(clusterNames[c.Label-1]))
		}
		fmt.Fprintf(&branches, "  -- %s: %s.\n", text.Printable(c.Name), c.Rule.FormatAccuracy())
		fmt.Fprintf(&branches, "  WHEN %s THEN %s\n", c.Rule.SQL, label)
	}
	slices.Sort(notes)
	var header strings.Builder
	header.WriteString("-- An approximation of the clusters. A row that meets no rule gets NULL.\n")
	for _, note := range slices.Compact(notes) {
		header.WriteString("-- " + note + "\n")
	}
	return header.String() + "CASE\n" + branches.String() + "END"
}

func quoteIdentifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// isExpressibleInSQL reports whether the column's name and levels are free of NUL, which SQL text cannot hold.
func (c *column) isExpressibleInSQL() bool {
	hasNUL := func(s string) bool { return strings.Contains(s, "\x00") }
	return !hasNUL(c.Name) && !slices.ContainsFunc(c.Levels, hasNUL)
}

// A notation says how the table writes a column's cells, and hence what a database that loaded it may hold.
type notation struct {
	spellings     [][]string // The cells of each level.
	hasNonNumbers bool       // Some cell of a numeric column is empty or is text.
	date          dateNotation
	note          string // For the user, if SQL cannot read the cells as they are written.
}

// getNotation returns the notation of c in t, its table.
func (c *column) getNotation(t *table.Table) *notation {
	c.notationOnce.Do(func() {
		cells, err := t.Column(c.Name)
		if err != nil {
			cells = &table.Column{Numbers: c.values}
		}
		switch {
		case c.Levels != nil:
			c.notation.spellings = c.listSpellings(cells)
		case c.Role == table.RoleDate:
			c.notation = c.detectDateNotation(cells)
		default:
			c.notation = c.detectNumberNotation(cells)
		}
	})
	return &c.notation
}

func (c *column) listSpellings(cells *table.Column) [][]string {
	spellings, lastNumbers := make([][]string, len(c.Levels)), slices.Repeat([]float64{math.NaN()}, len(c.Levels))
	add := func(level int, spelling string) {
		if spelling != "" && !slices.Contains(spellings[level], spelling) && !strings.Contains(spelling, "\x00") {
			spellings[level] = append(spellings[level], spelling)
		}
	}
	for row, value := range c.values {
		hasText := cells.Text != nil && cells.Text[row] != ""
		if !math.IsNaN(value) && (hasText || cells.Numbers[row] != lastNumbers[int(value)]) {
			add(int(value), cells.Cell(row))
			lastNumbers[int(value)] = cells.Numbers[row]
		}
	}
	for level, name := range c.Levels {
		if spellings[level] == nil {
			add(level, name)
		}
		for digit, word := range []string{"false", "true"} { // Databases without booleans store 0 and 1.
			isWord := func(spelling string) bool { return strings.EqualFold(spelling, word) }
			if c.Kind == table.YesNo && slices.ContainsFunc(spellings[level], isWord) {
				add(level, strconv.Itoa(digit))
			}
		}
	}
	return spellings
}

func (c *column) detectNumberNotation(cells *table.Column) (n notation) {
	n.hasNonNumbers = slices.ContainsFunc(cells.Numbers, math.IsNaN)
	for row, cell := range cells.Text {
		if cell != "" && !math.IsNaN(c.values[row]) && table.ParseNumber(cell) != c.values[row] {
			unit := "plain numbers"
			if c.Role == table.RoleDuration {
				unit = "seconds"
			}
			return notation{hasNonNumbers: true, note: "Column " + text.Quote(c.Name) + " must hold " + unit + "."}
		}
	}
	return n
}

// formatSQL returns the clauses whose conjunction is the predicate.
func (p *predicate) formatSQL(n *notation) []string {
	name := quoteIdentifier(p.column.Name)
	formatList := func(levels []int) string {
		var literals []string
		for _, spelling := range slices.Concat(indexing.Gather(n.spellings, levels)...) {
			literals = append(literals, quoteString(spelling))
		}
		return "(" + strings.Join(literals, ", ") + ")"
	}
	switch {
	case p.column.multiSelect != nil:
		return []string{formatOptionSQL(p.column.multiSelect, p.column.option, p.matches(1))}
	case p.column.Role == table.RoleCheckbox && p.matches(0):
		return []string{fmt.Sprintf("(%s IS NULL OR %s NOT IN %s)", name, name, formatList([]int{1}))}
	case p.column.Levels != nil:
		return []string{name + " IN " + formatList(p.listLevels(true))}
	case p.column.Role == table.RoleDate && n.date.convertToNumber == nil:
		return p.formatDateSQL(n.date)
	case p.column.Role == table.RoleDate:
		return p.formatNumberSQL(n, n.date.convertToNumber)
	}
	return p.formatNumberSQL(n, func(value float64) float64 { return value })
}

// formatOptionSQL tests whether a list has the option, spaces aside. It avoids LIKE, which has wildcards and, in some
// databases, ignores letter case.
func formatOptionSQL(m *table.MultiSelect, option string, isChecked bool) string {
	separator, operator := quoteString(m.Separator), "="
	if isChecked {
		operator = "<>"
	}
	list := fmt.Sprintf("(%s || REPLACE(COALESCE(CAST(%s AS VARCHAR(4000)), ''), ' ', '') || %s)",
		separator, quoteIdentifier(m.Column), separator)
	item := quoteString(m.Separator + table.NormaliseOption(option) + m.Separator)
	return fmt.Sprintf("REPLACE(%s, %s, '') %s %s", list, item, operator, list)
}

// formatNumberSQL casts the column, because SQLite compares a column of type TEXT as text. It casts other text to 0,
// but such a cell then differs from its cast.
func (p *predicate) formatNumberSQL(n *notation, convert func(value float64) float64) []string {
	name := quoteIdentifier(p.column.Name)
	number, operator := "CAST("+name+" AS DOUBLE PRECISION)", " < "
	if p.isAbove {
		operator = " >= "
	}
	clauses := []string{number + operator + formatNumber(convert(p.threshold))}
	for _, code := range p.column.MissingCodes {
		if p.matches(code) {
			clauses = append(clauses, number+" <> "+formatNumber(convert(code)))
		}
	}
	if n.hasNonNumbers {
		clauses = append(clauses, number+" = "+name)
	}
	return clauses
}
