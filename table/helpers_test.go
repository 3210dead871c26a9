package table

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
)

const testRowCount = 300

// A generator makes columns whose rows belong to three groups in turn.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func generateColumn(name string, getCell func(i int) any) *Column {
	cells := make([]string, testRowCount)
	for i := range cells {
		cells[i] = fmt.Sprint(getCell(i))
	}
	return TextColumn(name, cells)
}

func (g generator) generateMeasurement(name string) *Column {
	return generateColumn(name, func(i int) any { return 20*float64(i%3) + g.NormFloat64() })
}

// generateCategory gives each group its own levels, except in one row in ten.
func (g generator) generateCategory(name string, levels ...string) *Column {
	return generateColumn(name, func(i int) any {
		if g.IntN(10) == 0 {
			return levels[g.IntN(len(levels))]
		}
		return levels[(i%3+3*g.IntN((len(levels)+2)/3))%len(levels)]
	})
}

func (g generator) generateUnrelated(name string, levels ...string) *Column {
	return generateColumn(name, func(int) any { return levels[g.IntN(len(levels))] })
}

// prepareAutomatically prepares the columns, followed by two measurements of the groups.
func prepareAutomatically(t *testing.T, o Options, columns ...*Column) *Prepared {
	t.Helper()
	g := newGenerator(100)
	return prepareColumns(t, o, append(columns, g.generateMeasurement("a"), g.generateMeasurement("b")))
}

// prepareColumns prepares exactly these columns, with Options.Automatic.
func prepareColumns(t *testing.T, o Options, columns []*Column) *Prepared {
	t.Helper()
	table, err := New(columns...)
	if err != nil {
		t.Fatal(err)
	}
	o.Automatic = true
	p, err := Prepare(table, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func storeAndRestore(t *testing.T, p *Prepared) *Preparation {
	t.Helper()
	stored, err := json.Marshal(p.Preparation)
	if err != nil {
		t.Fatal(err)
	}
	restored := new(Preparation)
	if err := json.Unmarshal(stored, restored); err != nil {
		t.Fatal(err)
	}
	return restored
}

func findRole(p *Prepared, column string) ColumnRole {
	for _, role := range p.Roles {
		if role.Column == column {
			return role
		}
	}
	return ColumnRole{Column: column, Role: RoleQuantity}
}
