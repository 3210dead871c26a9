package read

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type labelledRow struct {
	label  string
	values []float64
}

func roundTo(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}

func generateRows(rowCount, columnCount int, generate func(i, j int) float64) []labelledRow {
	rows := make([]labelledRow, rowCount)
	for i := range rows {
		rows[i].label = fmt.Sprint("r", i)
		for j := range columnCount {
			rows[i].values = append(rows[i].values, generate(i, j))
		}
	}
	return rows
}

// summarizeRows returns one row of the sums divided by divisor, rounded to two decimals.
func summarizeRows(label string, rows []labelledRow, divisor int) []labelledRow {
	return []labelledRow{{label, generateRows(1, len(rows[0].values), func(_, j int) (sum float64) {
		for _, row := range rows {
			sum += row.values[j]
		}
		return roundTo(sum/float64(divisor), 2)
	})[0].values}}
}

func formatRows(rows []labelledRow) string {
	var content strings.Builder
	content.WriteString("name")
	for j := range rows[0].values {
		fmt.Fprint(&content, ",x", j)
	}
	for _, row := range rows {
		content.WriteString("\n" + row.label)
		for _, value := range row.values {
			content.WriteString("," + strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
	return content.String()
}

func TestSummaryRowsAreSkipped(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, rowCount := range []int{12, 90, 6300} {
		rows := generateRows(rowCount, 4, func(_, j int) float64 { return roundTo(30+200*rng.Float64(), j%3) })
		expected := formatTable(parseContent(t, formatRows(rows), Options{KeepTotals: true}))
		a, b, c := rows[:rowCount/3], rows[rowCount/3:rowCount*3/4], rows[rowCount*3/4:]
		for _, label := range []string{"Total", "North total", "", "World"} {
			sum := func(rows []labelledRow) []labelledRow { return summarizeRows(label, rows, 1) }
			mean := func(rows []labelledRow) []labelledRow { return summarizeRows(label, rows, len(rows)) }
			for name, parts := range map[string][][]labelledRow{
				"last":                  {rows, sum(rows)},
				"first":                 {sum(rows), rows},
				"inner":                 {a, sum(rows), b, c},
				"mean":                  {rows, mean(rows)},
				"inner mean":            {a, mean(rows), b, c},
				"both":                  {mean(rows), rows, sum(rows), mean(rows)},
				"subtotals":             {a, sum(a), b, sum(b), c, sum(c), sum(rows)},
				"subtotals above":       {sum(a), a, sum(b), b, sum(c), c, sum(rows)},
				"total above subtotals": {sum(rows), a, sum(a), b, sum(b), c, sum(c)},
				"nested": {a, sum(a), b, sum(b), sum(slices.Concat(a, b)), c, sum(c), sum(c),
					sum(rows)},
				"group of a single row":   {a, sum(a), b, sum(b), c[:1], sum(c[:1]), c[1:], sum(c[1:])},
				"means of smaller groups": {a, mean(a), b, mean(b), c, mean(c)},
			} {
				isWeak := rowCount == 12 && (name == "nested" || name == "both") && (label == "" || label == "World")
				if isWeak || rowCount > fullScanRows && (label != "World" || strings.Contains(name, "group")) {
					continue
				}
				actual := parseContent(t, formatRows(slices.Concat(parts...)), Options{})
				if formatTable(actual) != expected || len(actual.Notes) != 1 {
					t.Errorf("%s, labelled %q: %d rows, expected %d; %q", name, label, actual.Rows(), rowCount,
						actual.Notes)
				}
			}
		}
	}
}

func TestLabelledStatisticsAreSkipped(t *testing.T) {
	const body = "name,x,y\na,1,20\nb,2,50\nc,6,20\n"
	for _, footer := range []string{
		"Total,9,90\nAverage,3,30\nMedian,2,20\nStd. dev.,2.65,17.3\nMax,6,50\n", "Total,15,170\n", "Gesamt,9,\n",
	} {
		assertTable(t, parseContent(t, body+footer, Options{}), "name|x|y / a|1|20 / b|2|50 / c|6|20")
	}
	for _, row := range []string{"Total,4,30", "Max,6,50", "Average,5,41", "d,9,90", "All Saints,3,30"} {
		if actual := parseContent(t, body+row, Options{}); actual.Rows() != 4 {
			t.Errorf("the row %s was skipped", row)
		}
	}
}

func TestDataRowsAreKept(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	fibonacci := func(i int) float64 { return math.Round(math.Pow(math.Phi, float64(i%60+1)) / math.Sqrt(5)) }
	generators := map[string]func(i, j int) float64{
		"ratings":        func(_, _ int) float64 { return float64(1 + rng.IntN(5)) },
		"rare events":    func(_, _ int) float64 { return math.Floor(rng.ExpFloat64() / 3) },
		"heavy tails":    func(_, _ int) float64 { return math.Round(1 / (1e-6 + math.Pow(rng.Float64(), 2))) },
		"centred":        func(_, _ int) float64 { return roundTo(rng.NormFloat64(), 1) },
		"tight clusters": func(i, j int) float64 { return roundTo(float64(i/7*(j+1))+0.01*rng.NormFloat64(), 2) },
		"linear":         func(i, j int) float64 { return roundTo(float64(i+1)*(1.25+float64(j)), 2) },
		"duplicates":     func(i, j int) float64 { return roundTo(100*math.Sin(float64(i/4*7+j)), 3) },
		"grid":           func(i, j int) float64 { return 2.5 + float64(i/int(math.Pow(5, float64(j%3)))%5) },
		"Fibonacci":      func(i, j int) float64 { return fibonacci(i) * float64(j+1) },
	}
	labels := []string{"", "Average", "Total", "Mean Girls", "All", "Good", "Poor", "Fair"}
	for _, name := range slices.Sorted(maps.Keys(generators)) {
		generate := generators[name]
		for trial := range 20 {
			rowCount := []int{9, 25, 125, 301}[trial%4]
			rows := generateRows(rowCount, []int{1, 2, 3, 8, 30}[trial%5], generate)
			for i := 0; trial%2 == 1 && rowCount > 100 && name != "Fibonacci" && i < rowCount; i++ {
				rows[i].label = labels[rng.IntN(len(labels))]
			}
			if actual := parseContent(t, formatRows(rows), Options{}); actual.Rows() != rowCount {
				t.Errorf("%s, trial %d: %d of %d rows; %q", name, trial, actual.Rows(), rowCount, actual.Notes)
			}
		}
	}
}

func TestRowsThatResembleTheirNeighborsAreKept(t *testing.T) {
	labels := []string{"Average", "Total", "All", "Good", "Poor"}
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 5))
		repeated := generateRows(101, 2, func(i, j int) float64 { return roundTo(100*math.Sin(float64(i/4*7+j)), 3) })
		for i := range repeated {
			repeated[i].label = labels[rng.IntN(len(labels))]
		}
		clustered := generateRows(9, 8, func(i, j int) float64 {
			return roundTo(float64(i/7*(j+1))+0.01*rng.NormFloat64(), 2)
		})
		for _, rows := range [][]labelledRow{repeated, clustered} {
			if actual := parseContent(t, formatRows(rows), Options{}); actual.Rows() != len(rows) {
				t.Errorf("seed %d: %d of %d rows; %q", seed, actual.Rows(), len(rows), actual.Notes)
			}
		}
	}
}

func TestOutputOfDescribeIsSkipped(t *testing.T) {
	const body = "name,x,y\na,1,20\nb,2,50\nc,6,20\nd,11,34\n"
	const footer = "count,4,4\nmean,5,31\nstd,4.546,14.283\nmin,1,20\n25%,1.75,20\n50%,4,27\n75%,7.25,38\nmax,11,50\n"
	assertTable(t, parseContent(t, body+footer, Options{}), formatTable(parseContent(t, body, Options{})))
}

func TestNoteOnTotalsQuotesNoCellOfTheData(t *testing.T) {
	actual := parseContent(t, "name,x,y\na,1.5,20\nb,2.25,51\nc,6,23\nd,3,7\nsecret total,12.75,101\n", Options{})
	if actual.Rows() != 4 || strings.Contains(strings.Join(actual.Notes, " "), "secret") {
		t.Errorf("%d rows, with the notes %q", actual.Rows(), actual.Notes)
	}
}

func TestSurveyHeaderWithOneRepeatedWordIsSkipped(t *testing.T) {
	const header, body = "id,town,x,y\n", "a,Rome,1,2\nb,Oslo,5,3\nc,Rome,4,9\n"
	assertTable(t, parseContent(t, header+",Response,Number,Number\n"+body, Options{}),
		formatTable(parseContent(t, header+body, Options{})))
}
