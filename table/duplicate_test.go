package table

import (
	"fmt"
	"slices"
	"testing"
)

func TestCopiesCountOnce(t *testing.T) {
	g := newGenerator(1)
	height := generateColumn("height", func(int) any { return 170 + 10*g.NormFloat64() })
	limit := generateColumn("limit", func(int) any { return 1000 * g.Float64() })
	plan := g.generateCategory("plan", "basic", "pro", "team")
	columns := []*Column{
		height, generateColumn("inches", func(i int) any { return fmt.Sprintf("%.2f", height.Numbers[i]/2.54) }),
		limit, generateColumn("available", func(i int) any { return limit.Numbers[i] - 50*g.Float64() }),
		generateColumn("plan_level", func(i int) any { return len(plan.Text[i]) }), plan,
		generateColumn("noise", func(int) any { return g.Float64() }),
	}
	p := prepareAutomatically(t, Options{}, columns...)
	assertEqual(t, "ignored", p.Ignored,
		[]Ignored{{"inches", `it repeats "height"`, false}, {"plan_level", `it repeats "plan"`, false}})
	for name, expected := range map[string]float64{"height": 1, "limit": 0.5, "available": 0.5, "a": 1, "b": 1} {
		assertEqual(t, "weight of "+name, p.Variables[slices.Index(p.Columns, name)].Weight, expected)
	}
	assertReplays(t, p, columns...)

	p = prepareAutomatically(t, Options{NoAuto: []string{AutoCopies}}, columns...)
	assertEqual(t, "ignored without the choice", len(p.Ignored), 0)
	p = prepareAutomatically(t, Options{Roles: map[string]Role{"inches": RoleQuantity}}, columns...)
	assertEqual(t, "a named copy is used", slices.Contains(p.Columns, "inches"), true)
}

func TestSpectrumHasNoCopies(t *testing.T) {
	g := newGenerator(2)
	level := generateColumn("level", func(int) any { return g.NormFloat64() })
	var columns []*Column
	for band := range 8 {
		columns = append(columns, generateColumn(fmt.Sprint("band", band), func(i int) any {
			return level.Numbers[i] + 0.03*g.NormFloat64()
		}))
	}
	p := prepareAutomatically(t, Options{}, columns...)
	assertEqual(t, "notes and ignored columns", len(p.Notes)+len(p.Ignored), 0)
}
