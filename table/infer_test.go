package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestInferredRoles(t *testing.T) {
	g := newGenerator(1)
	formatDay := func(layout string) func(int) any {
		return func(int) any {
			return time.Date(2022, 1, 1+g.IntN(900), 0, g.IntN(1440), 0, 0, time.UTC).Format(layout)
		}
	}
	drawInteger := func(low, high int) func(int) any { return func(int) any { return low + g.IntN(high-low+1) } }
	drawLevel := func(levels ...string) func(int) any { return func(int) any { return levels[g.IntN(len(levels))] } }
	for _, c := range []struct {
		name     string
		getCell  func(i int) any
		expected Role
	}{
		{"store_id", drawInteger(1, 12), RoleID},
		{"CustomerID", func(i int) any { return fmt.Sprint("C", i/4) }, RoleID},
		{"InvoiceNo", drawInteger(536000, 536100), RoleID},
		{"ACCOUNTNUM", drawInteger(700_000_000, 800_000_000), RoleID},
		{"storeid", drawInteger(1, 12), RoleID},
		{"specimen", func(i int) any { return i%70 + 1 }, RoleID},
		{"plant", func(i int) any { return i%50 + 1 }, RoleID},
		{"trial", func(i int) any { return i%4 + 1 }, RoleID},
		{"subject", func(i int) any { return i/5 + 1 }, RoleID},
		{"Postal Code", drawInteger(10000, 99999), RoleCode},
		{"postcode", drawLevel("SW1A 1AA", "M1 1AE", "B33 8TH"), RoleCode},
		{"mobile_number", drawInteger(5550000, 5550100), RoleCode},
		{"contact", drawInteger(2_000_000_000, 9_000_000_000), RoleCode},
		{"area", drawLevel("02139", "60614", "94110", "73301"), RoleCode},
		{"comment", func(i int) any { return fmt.Sprint("remark ", i%200) }, RoleText},
		{"ticket", func(i int) any { return []string{"PC ", "", ""}[i%3] + fmt.Sprint(1000+i%250) }, RoleText},
		{"RecordedDate", formatDay(time.DateTime), RoleMetadata},
		{"Timestamp", formatDay("1/2/2006 15:04:05"), RoleMetadata},
		{"joined", formatDay(time.DateOnly), RoleDate},
		{"joined", formatDay(time.RFC3339), RoleDate},
		{"joined", formatDay("02/01/2006"), RoleDate},
		{"joined", formatDay("1/2/06 3:04 PM"), RoleDate},
		{"joined", formatDay("2 Jan 2006"), RoleDate},
		{"joined", formatDay("20060102"), RoleDate},
		{"order_date", drawInteger(44000, 45000), RoleDate},
		{"finish", func(i int) any { return fmt.Sprintf("%d:%02d:07", 2+i%3, g.IntN(60)) }, RoleDuration},
		{"use", drawLevel("Never", "Sometimes", "Often", "Don't know"), RoleOrdinal},
		{"noise", drawLevel("No, not loud at all", "Yes, somewhat loud", "Yes, very loud"), RoleOrdinal},
		{"risk", drawLevel("Low risk", "Medium risk", "High risk"), RoleOrdinal},
		{"arm", drawLevel("Group one", "Group two", "Group three"), RoleCategory},
		{"band", drawLevel("18-24", "25-34", "65+"), RoleOrdinal},
		{"children", drawLevel("0", "1", "2", "3+"), RoleOrdinal},
		{"tv", drawLevel("do not watch", "<1", "1", "2", "3", "4", "5+"), RoleOrdinal},
		{"stature", drawLevel(`5'2"`, `5'11"`, `6'`, "Under 5 ft."), RoleOrdinal},
		{"flights", drawLevel("Never", "Once a year or less", "A few times per month"), RoleOrdinal},
		{"frage", drawLevel("nie", "Häufig", "selten", "Weiß nicht"), RoleOrdinal},
		{"avis", drawLevel("Tres satisfait(e)", "Satisfait(e)", "Insatisfait(e)"), RoleOrdinal},
		{"opinión", drawLevel("De acuerdo", "En desacuerdo", "Totalmente de acuerdo"), RoleOrdinal},
		{"nps", drawLevel("Extremely likely", "1", "2", "3", "Not at all likely"), RoleOrdinal},
		{"account", drawInteger(10_000_000, 90_000_000), RoleID},
		{"household", func(i int) any { return 1001 + i/3 }, RoleID},
		{"first", func(i int) any { return 1 + 7*i%testRowCount }, RoleID},
		{"code_postal", drawInteger(10000, 99999), RoleCode},
		{"cell", drawInteger(7_000_000_000, 8_000_000_000), RoleCode},
		{"form", drawLevel("K", "1", "2", "3"), RoleCategory},
		{"sample", func(i int) any { return fmt.Sprint(i/2, map[int]string{7: "b"}[i]) }, RoleID},
		{"Q3_1", drawLevel("1", ""), RoleCheckbox},
		{"Q3_2", drawLevel("Television", ""), RoleCheckbox},
		{"colour", drawLevel("red", "blue", "green"), RoleCategory},
		{"depth", drawLevel("5m", "10m", "30m"), RoleCategory},
		{"region", drawInteger(1, 5), RoleCategory},

		// Measurements that resemble the above.
		{"household", drawInteger(1, 6), RoleQuantity},
		{"phone_calls", drawInteger(0, 40), RoleQuantity},
		{"mobile", drawInteger(0, 500), RoleQuantity},
		{"transaction_number", func(int) any { return int(8 * g.ExpFloat64()) }, RoleQuantity},
		{"number_of_orders", drawInteger(1, 30), RoleQuantity},
		{"sales_by_region", drawInteger(1, 9), RoleQuantity},
		{"lipid", drawInteger(100, 300), RoleQuantity},
		{"ordernum", func(int) any { return int(8 * g.ExpFloat64()) }, RoleQuantity},
		{"brand", drawInteger(1, 5), RoleQuantity},
		{"Id2", drawInteger(0, 30), RoleQuantity},
		{"key", drawInteger(0, 11), RoleQuantity},
		{"day", func(i int) any { return i%30 + 1 }, RoleQuantity},
		{"years_old", func(i int) any { return 18 + i%12 }, RoleQuantity},
		{"sorted", func(i int) any { return i / 7 }, RoleQuantity},
		{"population", drawInteger(19_000_000, 21_000_000), RoleQuantity},
		{"created", drawInteger(1_600_000_000, 1_700_000_000), RoleQuantity},
		{"padded", func(int) any { return fmt.Sprintf("%05d", g.IntN(2000)) }, RoleQuantity},
		{"progress", drawInteger(0, 100), RoleQuantity},
		{"long", drawInteger(10, 90), RoleQuantity},
	} {
		column := generateColumn(c.name, c.getCell)
		role := findRole(prepareAutomatically(t, Options{}, column), c.name)
		if role.Role != c.expected {
			t.Errorf("%s with %q has the role %+v, expected %s", c.name, column.Text[:3], role, c.expected)
		}
	}
}

func TestTypingErrorInMeasurementIsAnError(t *testing.T) {
	for _, limit := range []int{5, 100} {
		cells := generateColumn("visits", func(i int) any { return 7 * i % limit }).Text
		cells[9] = "4o"
		table, _ := New(TextColumn("visits", cells))
		_, err := Prepare(table, Options{Automatic: true})
		assertError(t, err, `row 10: "4o" is not a number`)
	}
}

func TestRareRepeatedWordMakesACategory(t *testing.T) {
	cells := append(slices.Repeat([]string{"9", "10", "11"}, 300), slices.Repeat([]string{"other"}, 5)...)
	table, _ := New(TextColumn("grade", cells))
	p, err := Prepare(table, Options{Automatic: true})
	if err != nil || findRole(p, "grade").Role != RoleCategory {
		t.Errorf("the result is %+v, and the error %v", p, err)
	}
}

func TestTriangleIsADistanceMatrix(t *testing.T) {
	for expected, columns := range map[string][]string{
		Precomputed: {"a:0,3,4", "b:,0,5", "c:,,0"}, Euclidean: {"a:0,3,4", "b:,0,5", "c:4,1,0"},
	} {
		assertEqual(t, "metric", mustPrepare(t, Options{Automatic: true}, columns...).Metric, expected)
	}
}

func TestConsecutiveMeasurementIsNotAnID(t *testing.T) {
	const x = "x:5,1,7,2"
	for column, expected := range map[string][]string{
		"age:18,19,20,21": {"age", "x"}, "level:4,5,6,7": {"level", "x"}, "n:1,2,3,4": {"x"},
		"year:2001,2002,2003,2004": {"x"}, "patient:18,19,20,21": {"x"},
	} {
		assertEqual(t, column, mustPrepare(t, Options{Automatic: true}, column, x).Columns, expected)
	}
}

func TestExportedRowNumbersAreNotVariables(t *testing.T) {
	const x = "x:5.5,1,7,2"
	for _, c := range []struct{ columns, expected []string }{
		{[]string{"Unnamed: 0.1:1,0,14,3", x}, []string{"x"}},
		{[]string{"level_0:3,9,1,4", "index:8,2,5,7", x}, []string{"x"}},
		{[]string{":1,2,3,4", "X.1:4,9,2,7", "X:10,7,28,3", x}, []string{"x"}},
		{[]string{"X:10,7,28,3", "Y:1,5,2,2"}, []string{"X", "Y"}},
		{[]string{x, "X:3,1,4,2"}, []string{"x", "X"}},
	} {
		assertEqual(t, c.columns[0], mustPrepare(t, Options{}, c.columns...).Columns, c.expected)
	}
}

func TestMissingCodes(t *testing.T) {
	g := newGenerator(2)
	rating := func() float64 { return float64(1 + g.IntN(5)) }
	for _, c := range []struct {
		name            string
		drawValue       func() float64
		extra, expected []float64
	}{
		{"price", rating, []float64{99, 98, 99, 98}, []float64{98, 99}},
		{"item", rating, []float64{99}, []float64{99}},
		{"item", rating, []float64{9, 9, 9}, []float64{9}},
		{"item", rating, []float64{8, 8, 8, 9, 9, 9}, []float64{8, 9}},
		{"dose", func() float64 { return float64(int(1) << g.IntN(4)) }, nil, nil},
		{"item", rating, []float64{-1, -1, -1}, []float64{-1}},
		{"item", func() float64 { return float64(1 + g.IntN(10)) }, []float64{99, 99}, []float64{99}},
		{"temperature", g.NormFloat64, []float64{-999}, []float64{-999}},
		{"balance", func() float64 { return 200 * g.NormFloat64() }, []float64{-999, -999, -999}, []float64{-999}},
		{"age", func() float64 { return float64(18 + g.IntN(70)) }, []float64{999, 99}, []float64{999}},
		{"age", func() float64 { return float64(18 + g.IntN(70)) }, []float64{99, 99, 99}, nil},
		{"item", func() float64 { return float64(g.IntN(3)) }, []float64{-1, -1, -1}, nil},
		{"visits", func() float64 { return float64(g.IntN(6)) }, []float64{9, 9, 9}, nil},
		{"plan", func() float64 { return []float64{19, 49, 99, 199}[g.IntN(4)] }, []float64{999, 999}, nil},
		{"balance", func() float64 { return 200 * g.NormFloat64() }, []float64{-999}, nil},
	} {
		values := slices.Clone(c.extra)
		for range 100 {
			values = append(values, c.drawValue())
		}
		assertEqual(t, fmt.Sprint(c.name, c.extra), detectMissingCodes(values, splitName(c.name)), c.expected)
	}
}

func TestMissingCodeGivesTheResultOfAnEmptyCell(t *testing.T) {
	newColumn := func(code string) *Column {
		c := newGenerator(3).generateMeasurement("depth")
		c.Text[4], c.Text[90] = code, code
		return TextColumn(c.Name, c.Text)
	}
	p := prepareAutomatically(t, Options{}, newColumn("-999"))
	assertEqual(t, "X", getCells(p.X), getCells(prepareAutomatically(t, Options{}, newColumn("")).X))
	assertEqual(t, "notes", p.Notes, []string{`Read as missing: -999 in "depth".`})
	for _, o := range []Options{{NoAuto: []string{AutoMissingCodes}}, {Roles: map[string]Role{"depth": RoleQuantity}}} {
		assertEqual(t, "value", prepareAutomatically(t, o, newColumn("-999")).Values(0)[4], -999.0)
	}
}

func TestOrderedAnswers(t *testing.T) {
	for _, scale := range []string{
		"Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly Agree",
		"Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
		"Not at all important|Slightly important|Moderately important|Very important|Extremely important",
		"never|rarely|sometimes|often|always", "Poor|Fair|Good|Very_good|Excellent", "S|M|L|XL",
		"Under 18|18-24|25 to 34|65 or older", "Less than $10,000|$10,000-$49,999|50k-99k|$100,000+",
		"1 - Not for me|2|3|4|5 - Perfect", "0-5kg|6-11kg|12+ kg",
	} {
		expected := strings.Split(scale, "|")
		shuffled := append(slices.Clone(expected), "Prefer not to say")
		slices.Reverse(shuffled)
		ordered, nonAnswers := orderLevels(shuffled)
		assertEqual(t, scale, [][]string{ordered, nonAnswers}, [][]string{expected, {"Prefer not to say"}})
	}
	for _, levels := range []string{"low|high|blue", "1|2|3", "S|M|W"} {
		ordered, _ := orderLevels(strings.Split(levels, "|"))
		assertEqual(t, levels, ordered, []string(nil))
	}
}

func TestDatesAndDurations(t *testing.T) {
	const x = "x:5,1,7"
	for column, expected := range map[string][]string{
		"d:13/01/2024,02/03/2023,":                {"2024-01-13", "2023-03-02", ""},
		"d:1/13/55,2/3/23,0000-00-00":             {"1955-01-13", "2023-02-03", ""},
		"d:02.03.2024,01.04.2023,01.01.1900":      {"2024-03-02", "2023-04-01", ""},
		"date:20240229,20231231,20240229":         {"2024-02-29", "2023-12-31", "2024-02-29"},
		"d:59:30,1:02:10,1 day 02:00:00":          {"0:59:30", "1:02:10", "26:00:00"},
		"d:PT5400S,1h 30min,45 minutes":           {"1:30:00", "1:30:00", "0:45:00"},
		"d:4:05,3:59,4:05":                        {"4:05", "3:59", "4:05"},
		"d:2024-05-01T10:00:00+02:00,2024-05-02,": {"2024-05-01 08:00:00", "2024-05-02 00:00:00", ""},
	} {
		name, cells, _ := strings.Cut(column, ":")
		table, _ := New(parseTable(t, x).Columns[0], TextColumn(name, strings.Split(cells, ",")))
		p, err := Prepare(table, Options{Automatic: true})
		if err != nil || len(p.Variables) != 2 {
			t.Fatalf("%s: %+v, %v", column, p, err)
		}
		var actual []string
		for _, value := range p.Values(1) {
			actual = append(actual, p.Variables[1].FormatValue(value))
		}
		assertEqual(t, column, actual, expected)
	}
}

func TestAmbiguousDatesAreAQuestion(t *testing.T) {
	columns := []string{"x:5,1,7", "d:01/02/2024,03/02/2024,01/03/2024"}
	for _, dates := range []string{columns[1], "d:24-01-15,24-02-28,23-11-03"} {
		p := mustPrepare(t, Options{Automatic: true}, columns[0], dates)
		if len(p.Ignored) != 1 || !strings.Contains(p.Ignored[0].Reason, `Options.Roles="d=date-dmy"`) {
			t.Errorf("%s: the ignored columns are %v, expected a question about d", dates, p.Ignored)
		}
	}
	_, err := Prepare(parseTable(t, columns...), Options{Automatic: true, Columns: []string{"*"}})
	assertError(t, err, "is ambiguous")
	for role, expected := range map[Role]float64{"date-dmy": 2, "date-mdy": 60} {
		days := mustPrepare(t, Options{Roles: map[string]Role{"d": role}}, columns...).Values(1)
		assertEqual(t, string(role), days[1]-days[0], expected)
	}
}

func TestPositionsHaveChordDistances(t *testing.T) {
	for _, c := range []struct {
		latitudes, longitudes string
		degrees, tolerance    float64 // Between the first two rows.
		width                 int
	}{
		{"0,0,40.5", "179.5,-179.5,20", 1, 1e-9, 3},
		{"89.5,89.5,10", "0,180,77", 1, 1e-9, 3},
		{"48.5,48.75,48.6", "2.3,2.3,2.5", 0.25, 1e-5, 2},
	} {
		p := mustPrepare(t, Options{Automatic: true, Scale: None}, "pickup_lat:"+c.latitudes,
			"pickup_lng:"+c.longitudes)
		assertEqual(t, "width", len(p.Coordinates()), c.width)
		actual := 0.0
		for j := range c.width {
			actual = math.Hypot(actual, p.X.At(0, j)-p.X.At(1, j))
		}
		expected := 2 * earthRadiusKilometres * math.Sin(c.degrees*math.Pi/360)
		if math.Abs(actual/expected-1) > c.tolerance {
			t.Errorf("%s / %s: the distance is %v km, expected %v", c.latitudes, c.longitudes, actual, expected)
		}
	}
	_, err := Prepare(parseTable(t, "a:1.5,2"), Options{Roles: map[string]Role{"a": RoleLatitude}})
	assertError(t, err, "needs both a latitude and a longitude")
}

func TestDistanceMatrixIsRecognised(t *testing.T) {
	distances := []string{":a,b,c", "a:0,1.5,2", "b:1.5,0,3", "c:2,3,0"}
	assertEqual(t, "metric", mustPrepare(t, Options{Automatic: true}, distances...).Metric, Precomputed)
	for _, o := range []Options{{}, {Automatic: true, Metric: Euclidean}, {Automatic: true, NoAuto: []string{"all"}}} {
		assertEqual(t, "metric", mustPrepare(t, o, distances...).Metric, Euclidean)
	}
	for _, columns := range []string{"a:0,1,2 b:1,0,3 c:2,4,0", "a:0,1,0 b:1,0,1 c:0,1,0"} {
		assertEqual(t, columns, mustPrepare(t, Options{Automatic: true}, strings.Fields(columns)...).Metric, Euclidean)
	}
}
