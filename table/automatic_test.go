package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/space"
)

func TestPlainTableIsUnchanged(t *testing.T) {
	g := newGenerator(1)
	p := prepareAutomatically(t, Options{}, generateColumn("count", func(int) any { return g.IntN(100) }),
		g.generateCategory("flag", "0", "1"), g.generateUnrelated("rating", "1", "2", "3", "4", "5"))
	expected, err := Prepare(p.Table, Options{})
	assertEqual(t, "preparation", []any{p.Preparation, err}, []any{expected.Preparation, nil})
	assertEqual(t, "equal bits", slices.Equal(getCells(p.X), getCells(expected.X)), true)
}

func TestUnrelatedCategoriesAreLeftOut(t *testing.T) {
	newColumns := func() []*Column {
		g := newGenerator(2)
		sex := g.generateUnrelated("sex", "F", "M")
		title := generateColumn("title",
			func(i int) any { return map[string]string{"F": "Ms", "M": "Mr"}[sex.Text[i]] })
		return []*Column{
			g.generateCategory("channel", "web", "app", "store"), g.generateUnrelated("owner", "yes", "no"), sex, title,
		}
	}
	p := prepareAutomatically(t, Options{}, newColumns()...)
	assertEqual(t, "columns", p.Columns, []string{"channel", "a", "b"})
	assertEqual(t, "role", findRole(p, "owner"), ColumnRole{"owner", RoleCategory, reasonUnrelated, 0})
	assertEqual(t, "unused variables", len(p.ListUnusedVariables()), 3)
	p = prepareAutomatically(t, Options{}, newGenerator(3).generateUnrelated("flag", "0", "1"))
	assertEqual(t, "columns beside a numeric flag", p.Columns, []string{"a", "b"})

	for expected, o := range map[float64]Options{
		1: {NoAuto: []string{AutoBalance}}, 3: {Weights: map[string]float64{"owner": 3}},
		minBalanceWeight: {Columns: []string{"owner", "a", "b"}},
	} {
		assertEqual(t, "weight", findRole(prepareAutomatically(t, o, newColumns()...), "owner").Weight, expected)
	}
}

// The statistic and Williams' correction are computed by hand from 2 Σ O log(O/E).
func TestGTest(t *testing.T) {
	a, b := []uint8{missingBin}, []uint8{0}
	for cell, count := range []int{30, 10, 15, 45} {
		a = append(a, slices.Repeat([]uint8{uint8(cell / 2)}, count)...)
		b = append(b, slices.Repeat([]uint8{uint8(cell % 2)}, count)...)
	}
	statistic := 2 * (30*math.Log(30.0/18) + 10*math.Log(10.0/22) + 15*math.Log(15.0/27) + 45*math.Log(45.0/33))
	correction := 1 + (100.0/40+100.0/60-1)*(100.0/45+100.0/55-1)/600
	actual := computeGTest(a, b)
	assertEqual(t, "test", []float64{actual.statistic, actual.degrees, actual.rowCount},
		[]float64{statistic / correction, 1, 100})
}

func TestIndicatorCoordinates(t *testing.T) {
	g := newGenerator(4)
	channel := g.generateCategory("channel", "web", "app", "store")
	channel.Text[0], channel.Text[1], channel.Text[2] = "Web", "fax", "post"
	p := prepareAutomatically(t, Options{NoAuto: []string{AutoBalance}}, channel,
		generateColumn("member", func(i int) any { return []string{"N", "Y"}[i%2] }))
	var names []string
	for _, coordinate := range p.Coordinates() {
		names = append(names, coordinate.Name)
	}
	assertEqual(t, "names", names, []string{"channel", "channel", "channel", "channel", "member", "a", "b"})
	assertEqual(t, "yes/no block", p.Blocks()[1], space.Block{Start: 4, End: 5, Indicator: 2})
	assertEqual(t, "pooled levels", p.X.RawRowView(1)[:4], p.X.RawRowView(2)[:4])
	variance := 0.0
	for j := range 4 {
		variance += stat.PopVariance(mat.Col(nil, j, p.X), nil)
	}
	assertEqual(t, "variance of the block", variance, 1.0)
}

func TestImputedCellsFollowTheirGroup(t *testing.T) {
	g := newGenerator(5)
	income, channel := g.generateMeasurement("income"), g.generateCategory("channel", "web", "app", "store")
	for i := 0; i < testRowCount; i += 4 {
		income.Text[i], channel.Text[i+1] = "", ""
	}
	p := prepareAutomatically(t, Options{Scale: None}, TextColumn("income", income.Text), channel)
	assertEqual(t, "imputed", p.Imputed, testRowCount/2)
	assertEqual(t, "imputed cells", p.ImputedCells[:3], [][]int32{{0}, {1, 2, 3}, nil})
	var residuals []float64
	for i := 0; i < testRowCount; i += 4 {
		residuals = append(residuals, p.X.At(i, 0)-20*float64(i%3))
		block := slices.Sorted(slices.Values(p.X.RawRowView(i + 1)[1:4]))
		assertEqual(t, "imputed category", block, []float64{0, 0, p.Blocks()[0].Indicator})
	}
	// The observed residuals have a standard deviation of 1, and the groups are 20 apart.
	if mean, sd := stat.MeanStdDev(residuals, nil); math.Abs(mean) > 0.6 || sd < 0.5 || sd > 2.5 {
		t.Errorf("the imputed residuals have mean %v and standard deviation %v", mean, sd)
	}
}

func generateSurvey() []*Column {
	g := newGenerator(6)
	drawWithGaps := func(gap string, getCell func(i int) any) func(int) any {
		return func(i int) any {
			if g.IntN(15) == 0 {
				return gap
			}
			return getCell(i)
		}
	}
	return []*Column{
		generateColumn("email", func(i int) any { return fmt.Sprintf("person%d@example.org", i) }),
		g.generateCategory("channel", "web", "app", "store", ""),
		g.generateCategory("use", "Never", "Sometimes", "Often", "Don't know"),
		g.generateCategory("app", "x", "", ""),
		generateColumn("joined", drawWithGaps("", func(i int) any { return fmt.Sprintf("%d/5/202%d", 1+i%28, i%3) })),
		generateColumn("rating", drawWithGaps("99", func(i int) any { return 1 + i%3 })),
		generateColumn("lat", drawWithGaps("", func(i int) any { return 30*float64(i%3) + g.Float64() })),
		generateColumn("lon", func(int) any { return 100 * g.Float64() }),
	}
}

func TestAutomaticPreparationReplays(t *testing.T) {
	for _, o := range []Options{{}, {Scale: Robust, Components: 4}, {NoAuto: []string{AutoImputation}}} {
		p := prepareAutomatically(t, o, generateSurvey()...)
		assertEqual(t, "variables", len(p.Variables), 9)
		var reversed []*Column
		for _, c := range p.Table.Columns {
			cells := slices.Clone(c.Text[:100])
			slices.Reverse(cells)
			reversed = append(reversed, TextColumn(c.Name, cells))
		}
		table, _ := New(reversed...)
		q, err := storeAndRestore(t, p).Apply(table)
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range q.Fitted {
			if expected := p.X.RawRowView(slices.Index(p.Fitted, 99-row)); !slices.Equal(q.X.RawRowView(i), expected) {
				t.Fatalf("%+v: row %d is %v, expected %v", o, row, q.X.RawRowView(i), expected)
			}
		}
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	table, _ := New(generateSurvey()...)
	var results [][]float64
	for _, threads := range []int{1, 3} {
		p, err := PrepareContext(parallel.WithThreads(t.Context(), threads), table, Options{Automatic: true})
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, getCells(p.X))
	}
	assertEqual(t, "equal bits", slices.Equal(results[0], results[1]), true)
}

func TestApplyTolerantRejectsRowsAndCountsUnseenCategories(t *testing.T) {
	g := newGenerator(7)
	p := storeAndRestore(t, prepareAutomatically(t, Options{Log: []string{"spend"}},
		g.generateCategory("channel", "web", "app", "store"),
		generateColumn("spend", func(i int) any { return 1 + i%3 })))
	table := parseTable(t, "channel:WEB,kiosk,web,web,web,kiosk", "spend:1,2,0,1,1,3", "a:1,2,3,oops,1e300,4",
		"b:1,2,3,4,5,6")
	_, err := p.Apply(table)
	assertError(t, err, `"oops" is not a number`)
	q, err := p.ApplyTolerant(table)
	if err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "rows", [][]int{q.Fitted, q.Dropped}, [][]int{{0, 1, 5}, {2, 3, 4}})
	for i, expected := range []string{"has no logarithm", "is not a finite number", "is too large"} {
		if actual := q.Rejected[i]; actual.Row != i+2 || !strings.Contains(actual.Reason, expected) {
			t.Errorf("rejection %d is %v, expected %q", i, actual, expected)
		}
	}
	assertEqual(t, "unseen", q.Unseen,
		[]UnseenCategories{{Column: "channel", RowCount: 2, Examples: []string{"kiosk"}, Rows: []int{1, 5}}})

	q, err = mustPrepare(t, Options{Metric: Precomputed}, "a:0,1",
		"b:1,0").ApplyTolerant(parseTable(t, "a:4,,2", "b:5,1,-3"))
	assertEqual(t, "distances", []any{getCells(q.X), q.Dropped, err}, []any{[]float64{4, 5}, []int{1, 2}, nil})
}

func TestExcludedColumnIsNeverTheID(t *testing.T) {
	columns := []string{"email:p@x,q@x,r@x", "a:5,1,7"}
	newRows := parseTable(t, append(columns, "email2:s@x,t@x,u@x")...)
	for _, o := range []Options{
		{Ignore: []string{"email*"}}, {Columns: []string{"a"}}, {Weights: map[string]float64{"email": 0}},
		{Automatic: true, Ignore: []string{"email"}}, {Roles: map[string]Role{"email": RoleText}},
	} {
		p := mustPrepare(t, o, columns...)
		q, err := storeAndRestore(t, p).Apply(newRows)
		assertEqual(t, fmt.Sprintf("%+v", o), []any{p.IDs, q.IDs, len(p.ListUnusedVariables()), err},
			[]any{[]string(nil), []string(nil), 0, nil})
	}
	p := mustPrepare(t, Options{ID: "email", Ignore: []string{"email"}}, columns...)
	assertEqual(t, "ids of Options.ID", p.IDs, []string{"p@x", "q@x", "r@x"})

	p.HasExclusions, p.Ignored = false, []Ignored{{Column: "email", Reason: "it is in --ignore"}}
	q, err := p.Apply(newRows)
	assertEqual(t, "ids under format 1", []any{q.IDs, err}, []any{[]string(nil), nil})

	p = mustPrepare(t, Options{Ignore: []string{"email"}}, columns...)
	_, _, err = p.Labellings(parseTable(t, "email:p@x,z@x,r@x", "l:1,1,2"), LabelOptions{})
	assertError(t, err, "lacks the id of the data's row 2")
}

func TestDamagedPreparationIsAnError(t *testing.T) {
	p := prepareAutomatically(t, Options{}, generateSurvey()...)
	for description, damage := range map[string]func(stored *Preparation){
		"indicators": func(stored *Preparation) { stored.Variables[0].Indicators[0] = 40 },
		"partner":    func(stored *Preparation) { stored.Variables[5].Sphere.Partner = "other" },
		"imputation": func(stored *Preparation) { stored.Imputation.Classes[0].Means = nil },
	} {
		stored := storeAndRestore(t, p)
		damage(stored)
		if _, err := stored.Apply(p.Table); err == nil {
			t.Errorf("damaged %s give no error", description)
		}
	}
}

func BenchmarkPrepareMixed(b *testing.B) {
	const rowCount = 1_000_000
	var columns []*Column
	g := newGenerator(8)
	for copyIndex := range 3 {
		for _, c := range generateSurvey()[1:] {
			large := &Column{Name: fmt.Sprint(c.Name, "_", strings.Repeat("z", copyIndex+1))}
			isText := c.isText()
			for i := range rowCount {
				row := 3*g.IntN(testRowCount/3) + i%3
				large.Numbers = append(large.Numbers, c.Numbers[row])
				if isText {
					large.Text = append(large.Text, c.Text[row])
				}
			}
			columns = append(columns, large)
		}
	}
	benchmarkPrepare(b, columns)
}

func BenchmarkPrepareNumeric(b *testing.B) {
	for _, shape := range [][2]int{{2000, 100}, {100, 10_000}, {100_000, 384}} {
		g, columns := newGenerator(9), []*Column(nil)
		for j := range shape[1] {
			c := &Column{Name: fmt.Sprint("gene", j), Numbers: make([]float64, shape[0])}
			for i := range c.Numbers {
				c.Numbers[i] = g.NormFloat64()
			}
			columns = append(columns, c)
		}
		b.Run(fmt.Sprint(shape), func(b *testing.B) { benchmarkPrepare(b, columns) })
	}
}

func benchmarkPrepare(b *testing.B, columns []*Column) {
	table, _ := New(columns...)
	for _, isAutomatic := range []bool{false, true} {
		b.Run(fmt.Sprint("automatic=", isAutomatic), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Prepare(table, Options{Automatic: isAutomatic}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Each table has random cells of a few kinds. Preparing it must fail, or give finite coordinates that replay.
func TestRandomTablesGiveFiniteCoordinates(t *testing.T) {
	vocabularies := [][]string{
		{"0", "1", ""}, {"1", "2", "3", "99", "Don't know"}, {"x", ""}, {"yes", "no", "N", "NA"},
		{"a", "b", "B", "c", ""},
		{"low", "medium", "high", ""}, {"2024-01-31", "13/02/2020", "1900-01-01", ""}, {"1:30", "2h", ""},
		{"1.5", "-80", "7.25", "-999", "1e-9", "33", "12", "45", ""}, {"5"}, {""}, {"1e200", "-1e200", "3", ""},
	}
	names := []string{"lat", "lon", "id", "zip", "date", "type", "age", "X", "Timestamp", "v"}
	roles, g := RoleNames(), newGenerator(10)
	successCount := 0
	for range 1000 {
		var columns []*Column
		rowCount := 1 + g.IntN(40)
		for range 1 + g.IntN(5) {
			vocabulary, cells := vocabularies[g.IntN(len(vocabularies))], make([]string, rowCount)
			for i := range cells {
				cells[i] = vocabulary[g.IntN(len(vocabulary))]
			}
			columns = append(columns, TextColumn(names[g.IntN(len(names))], cells))
		}
		table, _ := New(columns...)
		o := Options{Automatic: true, Scale: Scales()[g.IntN(4)], DropIncomplete: g.IntN(10) == 0}
		switch g.IntN(4) {
		case 0:
			o.Columns = []string{"*"}
		case 1:
			o.Roles = map[string]Role{columns[0].Name: Role(roles[g.IntN(len(roles))])}
		}
		p, err := Prepare(table, o)
		if err != nil {
			continue
		}
		successCount++
		q, err := storeAndRestore(t, p).Apply(table)
		if err != nil || !slices.Equal(getCells(q.X), getCells(p.X)) || len(p.Coordinates()) != p.X.RawMatrix().Cols {
			t.Fatalf("%+v: the replay of %+v gives the error %v or other coordinates", o, p.Preparation, err)
		}
		p.ListUnusedVariables()
	}
	if successCount < 500 {
		t.Errorf("only %d tables were prepared", successCount)
	}
}
