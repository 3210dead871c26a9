package table

import (
	"math"
	"slices"
	"testing"
)

// generateSkipped returns a column that is empty in the first group.
func generateSkipped(name string, getCell func(i int) any) *Column {
	return generateColumn(name, func(i int) any {
		if i%3 == 0 {
			return ""
		}
		return getCell(i)
	})
}

func assertReplays(t *testing.T, p *Prepared, columns ...*Column) {
	t.Helper()
	table, _ := New(append(columns, p.getColumn("a"), p.getColumn("b"))...)
	q, err := storeAndRestore(t, p).Apply(table)
	if err != nil || !slices.Equal(getCells(q.X), getCells(p.X)) {
		t.Errorf("the replay gives the error %v or other coordinates", err)
	}
}

func TestSkippedCellsTakeOneValue(t *testing.T) {
	g := newGenerator(1)
	columns := []*Column{
		generateColumn("orders", func(i int) any { return i % 3 * (1 + g.IntN(9)) }),
		generateSkipped("order_value", func(int) any { return 1 + 50*g.ExpFloat64() }),
		generateSkipped("days_since_order", func(int) any { return 50 * g.ExpFloat64() }),
		generateSkipped("rating", func(int) any { return 1 + g.IntN(5) }),
		generateSkipped("payment", func(i int) any { return []string{"", "card", "cash"}[i%3] }),
	}
	columns[3].Text[1], columns[3].Numbers[1] = "", math.NaN()
	p := prepareAutomatically(t, Options{Scale: None, NoAuto: []string{AutoCopies}}, columns...)
	lowestValue, _ := findRange(columns[1].Numbers)
	_, longestTime := findRange(columns[2].Numbers)
	for row := 0; row < testRowCount; row += 3 {
		assertEqual(t, "coordinates", p.X.RawRowView(row)[:7],
			[]float64{0, lowestValue, longestTime, 3, p.Blocks()[0].Indicator, 0, 0})
	}
	assertEqual(t, "imputed cells and sparse rows", []int{p.Imputed, p.SparseRows}, []int{1, 0})
	assertEqual(t, "the described value is missing", math.IsNaN(p.Values(1)[0]), true)
	assertEqual(t, "notes", p.Notes, []string{`Where "orders" is 0, empty cells of 4 columns mean "does not apply".`})
	assertReplays(t, p, columns...)

	p = prepareAutomatically(t, Options{NoAuto: []string{AutoSkips}}, columns...)
	assertEqual(t, "skip", p.Variables[1].Skip == nil, true)
}

func TestMostlySkippedSectionIsUsed(t *testing.T) {
	g := newGenerator(2)
	filter := g.generateUnrelated("drives", "No", "No", "Yes")
	columns := []*Column{filter}
	for _, name := range []string{"comfort", "speed", "safety"} {
		columns = append(columns, generateColumn(name, func(i int) any {
			return map[string]any{"No": "", "Yes": 1 + g.IntN(5)}[filter.Text[i]]
		}))
	}
	p := prepareAutomatically(t, Options{}, columns...)
	assertEqual(t, "columns", p.Columns, []string{"drives", "comfort", "speed", "safety", "a", "b"})
	assertEqual(t, "fitted rows", len(p.Fitted), testRowCount)
}

func TestUnknownCellsAreNotSkipped(t *testing.T) {
	for name, levels := range map[string][]string{
		"site": {"Paris", "Rome", "Oslo"}, "weight_measured": {"no", "yes", "yes"}, "smoker": {"Not sure", "Yes", "No"},
	} {
		g := newGenerator(3)
		p := prepareAutomatically(t, Options{}, generateSkipped("weight", func(int) any { return g.NormFloat64() }),
			generateColumn(name, func(i int) any { return levels[i%3] }))
		assertEqual(t, "imputed cells beside "+name, p.Imputed, testRowCount/3)
	}
}

func TestUnrelatedFilterIsLeftOut(t *testing.T) {
	g := newGenerator(4)
	filter := g.generateUnrelated("has_pet", "no", "yes", "yes")
	p := prepareAutomatically(t, Options{}, filter, generateColumn("pet_age", func(i int) any {
		return map[string]any{"no": "", "yes": 15 * g.Float64()}[filter.Text[i]]
	}))
	assertEqual(t, "columns", []any{p.Columns, p.Imputed > 0}, []any{[]string{"pet_age", "a", "b"}, true})
}
