package describe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/table"
)

// sqliteScript loads each column in three ways, and prints the value of its expression for each row.
const sqliteScript = `
import json, sqlite3, sys
results = []
for query in json.load(sys.stdin):
    for affinity, empty in (("TEXT", ""), ("NUMERIC", ""), ("NUMERIC", None)):
        database = sqlite3.connect(":memory:")
        name = query["Name"].replace('"', '""')
        database.execute(f'CREATE TABLE t ("{name}" {affinity})')
        database.executemany("INSERT INTO t VALUES (?)", [(cell or empty,) for cell in query["Cells"]])
        rows = database.execute(f'SELECT {query["SQL"]} AS cluster FROM t ORDER BY rowid')
        results.append([row[0] or 0 for row in rows])
json.dump(results, sys.stdout)
`

// An sqlCase is a column whose value decides between two clusters. It is missing in every tenth row, if it has
// missingCells.
type sqlCase struct {
	name         string
	formatCell   func(cluster int, rng *rand.Rand) any
	missingCells []string
}

func newDateCase(name, layout string, step time.Duration, missingCells ...string) sqlCase {
	return sqlCase{name, func(cluster int, rng *rand.Rand) any {
		start := time.Date(2023, 11, 5, 0, 0, 0, 0, time.UTC)
		return start.Add(step * time.Duration(400*cluster+rng.IntN(300))).Format(layout)
	}, missingCells}
}

func newLevelCase(name string, first, second []string, missingCells ...string) sqlCase {
	return sqlCase{name, func(cluster int, rng *rand.Rand) any {
		levels := [][]string{first, second}[cluster]
		return levels[rng.IntN(len(levels))]
	}, missingCells}
}

func listSQLCases() []sqlCase {
	const day = 24 * time.Hour
	formatAmount := func(cluster int, rng *rand.Rand) any { return float64(4+80*cluster) + 40*rng.Float64() }
	return []sqlCase{
		{"amount", formatAmount, nil},
		{"net \"amount\"\n-- it's; here", formatAmount, []string{"", "NA"}},
		{"level", formatAmount, []string{"-999"}},
		newLevelCase("score", []string{"1", "2"}, []string{"3", "4", "5"}, "99", "Don't know"),
		newLevelCase("opinion", []string{"Strongly disagree", "Disagree"}, []string{"Agree", "Strongly agree"}, ""),
		newLevelCase("owner", []string{"O'Brien", `a\`, "x'); --"}, []string{"Zoë", "two\nlines"}, "", "NA"),
		newLevelCase("newsletter", []string{""}, []string{"1"}),
		newLevelCase("active", []string{"False"}, []string{"True"}, ""),
		newLevelCase("tools", []string{"it's 50%", "a;it's 50%", "it's 50%; b", "a;it's 50%;b"},
			[]string{"", "a", "b", "a;b", "a;it's 50% off", "b;IT'S 50%", "it's 50% off;b"}),
		newDateCase("signup", time.DateOnly, day, "", "1900-01-01", "9999-12-31"),
		newDateCase("login", "2006-01-02T15:04:05", 17*time.Second, ""),
		newDateCase("ordered", "02/01/2006", day, ""),
		newDateCase("shipped", "1/2/2006", day, "NA"),
		newDateCase("birth_date", "20060102", day, ""),
	}
}

func TestCaseExpressionInSQLite(t *testing.T) {
	if exec.Command("python3", "-c", "import sqlite3").Run() != nil {
		t.Skip("python3 with the sqlite3 module is not installed")
	}
	const rowCount = 180 // All rows are fitted to and measured, so the rules are exact.
	type query struct {
		Name, SQL string
		Cells     []string
		expected  []int
	}
	var queries []query
	for _, c := range listSQLCases() {
		rng, expected := rand.New(rand.NewPCG(1, 2)), make([]int, rowCount)
		column := generateColumn(c.name, rowCount, func(i int) any {
			if i%20 >= 18 && c.missingCells != nil {
				return c.missingCells[i/20%len(c.missingCells)]
			}
			expected[i] = i%2 + 1
			return c.formatCell(i%2, rng)
		})
		data := prepareColumns(table.Options{NoAuto: []string{table.AutoBalance}},
			column, generateNoiseColumn("noise", rowCount, rng))
		d := describeLabels(t, Options{}, data, func(i int) int { return i % 2 })
		labelledShare := 1.0
		if c.missingCells != nil {
			labelledShare = 0.9
		}
		for _, cluster := range d.Clusters {
			if rule := cluster.Rule; len(rule.Conditions) != 1 ||
				!strings.HasPrefix(rule.Conditions[0].Column, c.name) ||

				rule.Precision != 1 || math.Abs(rule.Recall-labelledShare) > 1e-9 {
				t.Fatalf("%q: cluster %d has the rule %+v", c.name, cluster.Label, rule)
			}
		}
		queries = append(queries, query{c.name, d.SQL, column.Text, expected})
	}
	var stderr bytes.Buffer
	command := exec.Command("python3", "-X", "utf8", "-c", sqliteScript)
	command.Stdin, command.Stderr = bytes.NewReader(testutil.Must(json.Marshal(queries))), &stderr
	output, err := command.Output()
	var results [][]int
	if err != nil || json.Unmarshal(output, &results) != nil || len(results) != 3*len(queries) {
		t.Fatalf("SQLite failed: %v\n%s", err, &stderr)
	}
	for i, actual := range results {
		if q := queries[i/3]; !slices.Equal(actual, q.expected) {
			t.Errorf("table %d of %q gave %s, expected %s, from\n%s",
				i%3, q.Name, fmt.Sprint(actual[:40]), fmt.Sprint(q.expected[:40]), q.SQL)
		}
	}
}
