package table

import (
	"slices"
	"testing"
)

// prepareWithLast prepares two measurements of the groups, followed by the columns.
func prepareWithLast(t *testing.T, o Options, columns ...*Column) *Prepared {
	t.Helper()
	g := newGenerator(100)
	return prepareColumns(t, o, append([]*Column{g.generateMeasurement("a"), g.generateMeasurement("b")}, columns...))
}

func TestOutcomesAreInferred(t *testing.T) {
	g := newGenerator(1)
	cycle := func(levels ...any) func(int) any { return func(i int) any { return levels[i%len(levels)] } }
	drawShare := func(int) any { return g.Float64() }
	sorted := func(i int) any { return []string{"north", "south", "west"}[3*i/testRowCount] }
	for _, c := range []struct {
		name      string
		getCell   func(i int) any
		isOutcome bool
	}{
		{"Churn", cycle("Yes", "No", "No"), true}, {"is_churned", cycle(1, 0, 0), true},
		{"Attrition_Flag", cycle("left", "stayed", "stayed"), true}, {"target", cycle(0, 1, 2), true},
		{"Species", cycle("p", "q", "r"), true}, {"Status", cycle("Stayed", "Churned", "Joined"), true},
		{"churn_score", func(int) any { return g.IntN(100) }, true}, {"pred_default_model2", drawShare, true},
		{"shape", sorted, true},
		{"shape", func(i int) any { return []any{"", sorted(i)}[min(i%7, 1)] }, true},

		{"age group", cycle("young", "adult", "old"), false}, {"blood_group", cycle("A", "B", "O"), false},
		{"target", cycle(1000, 2000, 5000), false}, {"response_time", cycle(1, 2, 2), false},
		{"previous_churn", cycle(1, 0, 0), false}, {"class", cycle("low", "middle", "high"), false},
		{"fev1_pct_predicted", func(int) any { return 60 + g.IntN(50) }, false}, {"rain_probability", drawShare, false},
		{"region", sorted, false}, {"shape", cycle("p", "q", "r"), false},
	} {
		p := prepareWithLast(t, Options{}, generateColumn(c.name, c.getCell))
		role := findRole(p, c.name)
		if (role.Role == RoleOutcome) != c.isOutcome || c.isOutcome && len(p.ListUnusedVariables()) != 1 {
			t.Errorf("%s has the role %+v, and the columns are %v", c.name, role, p.Columns)
		}
	}
}

func TestAmbiguousNameAmongCategoriesIsATrait(t *testing.T) {
	g := newGenerator(2)
	p := prepareWithLast(t, Options{}, g.generateCategory("Class", "Eco", "Business", "First"),
		g.generateCategory("channel", "web", "app", "store"))
	assertEqual(t, "columns", p.Columns, []string{"a", "b", "Class", "channel"})
}

func TestOptionsOverrideOutcomes(t *testing.T) {
	for _, o := range []Options{
		{NoAuto: []string{AutoOutcomes}}, {Categorical: []string{"churn"}}, {Weights: map[string]float64{"churn": 2}},
		{Roles: map[string]Role{"churn": RoleCategory}},
	} {
		p := prepareWithLast(t, o, newGenerator(3).generateCategory("churn", "yes", "no"))
		if !slices.Contains(p.Columns, "churn") {
			t.Errorf("%+v leaves out churn: %v", o, p.Ignored)
		}
	}
	p := prepareWithLast(t, Options{Roles: map[string]Role{"spend": RoleOutcome}},
		newGenerator(3).generateMeasurement("spend"))
	assertEqual(t, "given outcome", []any{p.Columns, p.ListUnusedVariables()[0].Name}, []any{[]string{"a", "b"}, "spend"})
}
