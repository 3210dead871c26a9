package browsertest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/clustwise/clustwise/internal/testutil"
)

// A labelledTable is a table with 60 columns, known classes and two clusterings. Its last rows are
// mostly empty and mislabelled, and some rows are noise or of unknown class.
type labelledTable struct {
	rows                    [][]float64
	classes, named, numbers []string
}

const (
	columnCount    = 60
	fittedRowCount = 90
	noiseLabel     = "-1"
)

func newLabelledTable() (table labelledTable) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range fittedRowCount + 12 {
		row, group := make([]float64, columnCount), i%3
		for j := range row {
			row[j] = math.Round(1000*(rng.NormFloat64()+float64(group*(j%5)))) / 100
			if i >= fittedRowCount && j > 5 {
				row[j] = math.NaN()
			}
		}
		class := fmt.Sprint("class", group)
		if i%29 == 5 {
			class = ""
		}
		if i >= fittedRowCount || i%31 == 7 {
			group = (group + 1) % 3
		}
		name := fmt.Sprintf("customers of the %s region, by annual spend", []string{"north", "south", "east"}[group])
		if i%17 == 3 {
			name = noiseLabel
		}
		table.rows = append(table.rows, row)
		table.classes = append(table.classes, class)
		table.named = append(table.named, name)
		table.numbers = append(table.numbers, []string{"7", "3"}[min(group, 1)])
	}
	return table
}

func (table labelledTable) score(t *testing.T) (directory string) {
	header := []string{"class"}
	for j := range columnCount {
		header = append(header, fmt.Sprint("spend", j))
	}
	data := writeCSV(t, filepath.Join(t.TempDir(), "data.csv"), header, len(table.rows), func(i int) []any {
		cells := []any{table.classes[i]}
		for _, value := range table.rows[i] {
			cells = append(cells, strings.TrimPrefix(fmt.Sprint(value), "NaN"))
		}
		return cells
	})
	labels := writeCSV(t, filepath.Join(t.TempDir(), "labels.csv"), []string{"named", "numbers"}, len(table.rows),
		func(i int) []any { return []any{table.named[i], table.numbers[i]} })
	return runCommand(t, withCheapOptions("score", data, "--labels", labels, "--truth", "class", "--scale", "none")...)
}

// selectValues returns the fitted rows' sorted values in one column, for the clusters that pass the predicate.
func (table labelledTable) selectValues(column string, predicate func(cluster string) bool) (values []float64) {
	j := testutil.Must(strconv.Atoi(strings.TrimPrefix(column, "spend")))
	for i, row := range table.rows[:fittedRowCount] {
		if predicate(table.named[i]) {
			values = append(values, row[j])
		}
	}
	slices.Sort(values)
	return values
}

var indicator = map[bool]float64{true: 1}

// computePairARI returns the adjusted Rand index by counting pairs of the rows that have a label in b.
func computePairARI(a, b []string) float64 {
	var pairs, inA, inB, inBoth float64
	for i := range a {
		for j := range i {
			if b[i] != "" && b[j] != "" {
				pairs++
				inA += indicator[a[i] == a[j]]
				inB += indicator[b[i] == b[j]]
				inBoth += indicator[a[i] == a[j] && b[i] == b[j]]
			}
		}
	}
	return (inBoth - inA*inB/pairs) / ((inA+inB)/2 - inA*inB/pairs)
}

func (table labelledTable) computeMeanSilhouette(cluster string) float64 {
	var widths []float64
	for i, row := range table.rows[:fittedRowCount] {
		distances := map[string][]float64{}
		for j, other := range table.rows[:fittedRowCount] {
			if j != i && table.named[j] != noiseLabel {
				distances[table.named[j]] = append(distances[table.named[j]], floats.Distance(row, other, 2))
			}
		}
		own, nearest := stat.Mean(distances[cluster], nil), math.Inf(1)
		for other, values := range distances {
			if other != cluster {
				nearest = min(nearest, stat.Mean(values, nil))
			}
		}
		if table.named[i] == cluster {
			widths = append(widths, (nearest-own)/max(own, nearest))
		}
	}
	return stat.Mean(widths, nil)
}

var numberPattern = regexp.MustCompile(`[-−]?\d+(\.\d+)?`)

// assertRounded checks that the numbers in a text are the expected ones, rounded to the decimals shown.
func (b tab) assertRounded(subject, text string, expected ...float64) {
	b.Helper()
	matches := numberPattern.FindAllStringSubmatch(text, -1)
	isRounded := func(match []string, value float64) bool {
		shown := testutil.Must(strconv.ParseFloat(strings.Replace(match[0], "−", "-", 1), 64))
		return math.Abs(shown-value) <= 0.50001*math.Pow10(-max(0, len(match[1])-1))
	}
	if !slices.EqualFunc(matches, expected, isRounded) {
		b.Errorf("%s: the page shows %q, expected %v", subject, text, expected)
	}
}

func TestDisplayedNumbersFollowFromTheTableAndLabels(t *testing.T) {
	b, table := newTab(t), newLabelledTable()
	directory := table.score(t)
	b.openReport(directory)
	b.selectClustering("named")
	b.runScript(`document.querySelectorAll("#clusters .expander").forEach((button) => button.click())`)

	t.Run("sizes", func(t *testing.T) { tab{t, b.ctx}.assertSizes(table) })
	t.Run("traits", func(t *testing.T) { tab{t, b.ctx}.assertTraits(table) })
	t.Run("profile", func(t *testing.T) { tab{t, b.ctx}.assertProfile(table) })
	t.Run("rules", func(t *testing.T) { tab{t, b.ctx}.assertRules(table) })
	t.Run("box plots", func(t *testing.T) { tab{t, b.ctx}.assertBoxPlots(table) })
	for _, lines := range evaluate[[][]string](b, `probe.readTooltips(".silhouettes > g")`) {
		b.assertRounded(lines[0], lines[1], table.computeMeanSilhouette(lines[0]))
	}
	b.assertCrossTable(table.named, table.classes)
	caption := b.getText("figure:has(.cross) figcaption")
	if !strings.Contains(caption, "leaves out 12 rows with over") {
		t.Errorf("the caption does not explain the other ARI: %s", caption)
	}
	b.runScript("probe.setControl(%q, %q)", `select[name="Columns"]`, "numbers")
	b.assertCrossTable(table.named, table.numbers)

	for column, labels := range [][]string{table.named, table.numbers} {
		b.selectClustering([]string{"named", "numbers"}[column])
		for i, row := range b.assertDownloadMatches(directory, column+1)[1:] {
			if row[1] != labels[i] {
				t.Fatalf("row %d is downloaded as %q, expected the user's label %q", i, row[1], labels[i])
			}
		}
	}
}

func (b tab) assertSizes(table labelledTable) {
	sizes := map[string]float64{}
	for _, name := range table.named {
		sizes[strings.Replace(name, noiseLabel, "noise", 1)]++
	}
	rows := b.getRows(".clusters tbody tr")
	if len(rows) != len(sizes) {
		b.Errorf("%d clusters are listed, expected %d", len(rows), len(sizes))
	}
	for _, cells := range rows {
		b.assertRounded(cells[0], cells[1], sizes[cells[0]], 100*sizes[cells[0]]/float64(len(table.rows)))
	}
}

func (b tab) assertTraits(table labelledTable) {
	cluster, traits := b.getText(".clusters tbody tr:first-child th .tag"),
		b.getTexts(".clusters tbody tr:first-child .traits span")
	if len(traits) == 0 {
		b.Fatal("the first cluster has no trait")
	}
	for _, trait := range traits {
		words := strings.SplitN(trait, " ", 3) // As in "high spend3 (2.1 against 0.4)".
		inside := table.selectValues(words[1], func(name string) bool { return name == cluster })
		outside := table.selectValues(words[1], func(name string) bool { return name != cluster })
		b.assertRounded(trait, words[2], stat.Mean(inside, nil), stat.Mean(outside, nil))
	}
}

func (b tab) assertProfile(table labelledTable) {
	clusters, rows := b.getTexts(".clusters tbody th"), b.getRows(".cluster-profile tbody tr")
	if len(rows) < columnCount {
		b.Errorf("the profile has %d rows for %d columns", len(rows), columnCount)
	}
	for _, cells := range rows {
		column, statistic, _ := strings.Cut(cells[0], " ")
		if statistic != "mean" {
			continue
		}
		var expected []float64
		for _, cluster := range clusters[:3] {
			values := table.selectValues(column, func(name string) bool { return name == cluster })
			expected = append(expected, stat.Mean(values, nil))
		}
		expected = append(expected, stat.Mean(table.selectValues(column, func(string) bool { return true }), nil))
		b.assertRounded(cells[0], strings.Join(cells[1:], " "), expected...)
	}
}

var conditionPattern = regexp.MustCompile(`spend(\d+) (<|>=|≥) (\S+)`)

func (b tab) assertRules(table labelledTable) {
	clusters, rules := b.getTexts(".clusters tbody th"), b.getRows(".clusters .rule")
	if len(rules) != 3 {
		b.Fatalf("the rules are %q, expected three", rules)
	}
	for k, rule := range rules {
		var matchCount, clusterSize, hitCount float64
		for i, row := range table.rows[:fittedRowCount] {
			fails := slices.ContainsFunc(conditionPattern.FindAllStringSubmatch(rule[0], -1),
				func(match []string) bool {
					isBelow := row[testutil.Must(strconv.Atoi(match[1]))] < testutil.Must(strconv.ParseFloat(match[3],
						64))
					return isBelow != (match[2] == "<")
				})
			isMember := table.named[i] == clusters[k]
			matchCount += indicator[!fails]
			clusterSize += indicator[isMember]
			hitCount += indicator[isMember && !fails]
		}
		b.assertRounded(rule[0], rule[1], 100*hitCount/clusterSize, 100*hitCount/matchCount)
	}
}

func (b tab) assertBoxPlots(table labelledTable) {
	boxes := evaluate[[][]string](b, `probe.readTooltips(".distributions .box")`)
	if len(boxes) != 3*columnCount {
		b.Errorf("there are %d boxes, expected three for each of %d columns", len(boxes), columnCount)
	}
	for _, lines := range boxes {
		column, cluster, _ := strings.Cut(lines[0], " in ")
		values := table.selectValues(column, func(name string) bool { return name == cluster })
		var expected []float64
		for _, level := range []float64{0.5, 0.25, 0.75, 0.05, 0.95} {
			rank, fraction := math.Modf(level * float64(len(values)-1))
			expected = append(expected, (1-fraction)*values[int(rank)]+fraction*values[int(rank)+1])
		}
		b.assertRounded(lines[0], strings.Join(lines[1:], " "), expected...)
	}
	labels := b.getTexts(".distributions > :first-child text.end")
	slices.Sort(labels)
	if len(slices.Compact(labels)) != 3 {
		b.Errorf("the three clusters have the labels %q", labels)
	}
	const tickCounts = `[...document.querySelectorAll(".distributions svg")]
		.map((plot) => plot.querySelectorAll(":scope > line").length)`
	if counts := evaluate[[]int](b, tickCounts); slices.Min(counts) < 2 {
		b.Errorf("the box plots have %v ticks, expected at least two each", counts)
	}
}

func (b tab) assertCrossTable(rowLabels, columnLabels []string) {
	b.Helper()
	expected, actual := map[[2]string]int{}, map[[2]string]int{}
	for i, label := range rowLabels {
		if columnLabels[i] != "" {
			expected[[2]string{strings.Replace(label, noiseLabel, "noise", 1), columnLabels[i]}]++
		}
	}
	rows := b.getRows(".cross tr")
	for _, cells := range rows[1:] {
		for j, cell := range cells[1 : len(cells)-1] {
			if count, err := strconv.Atoi(cell); err == nil {
				actual[[2]string{cells[0], rows[0][j+1]}] = count
			}
		}
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		b.Errorf("-labels +cross-table\n%s", diff)
	}
	ari := fmt.Sprintf("ARI\u00a0%.2f", computePairARI(rowLabels, columnLabels))
	if caption := b.getText("figure:has(.cross) figcaption"); !strings.Contains(caption, ari) {
		b.Errorf("the caption is %q, expected %s", caption, ari)
	}
}

func TestTiesRoundAsInTheTerminalAndLongNamesWrap(t *testing.T) {
	b := newTab(t)
	header := []string{"systolic_blood_pressure_at_admission", "group"}
	data := writeCSV(t, filepath.Join(t.TempDir(), "data.csv"), header, 16, func(i int) []any {
		return []any{float64(i*i%7) + 20.5*float64(min(i/2, 1)), min(i/2, 1)}
	})
	b.openReport(runCommand(t, withCheapOptions("score", data, "--label-columns", "group")...))
	if actual := b.getText(".clusters tbody .size .muted"); actual != " 12%\n 88%" {
		t.Errorf("the shares 12.5%% and 87.5%% are shown as %q", actual)
	}
	if !evaluate[bool](b, `document.querySelector(".cluster-profile tbody th wbr") !== null`) {
		t.Error("the long column name cannot wrap")
	}
}
