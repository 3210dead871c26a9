package terminal

import (
	"regexp"
	"strings"
	"testing"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/read"
	"github.com/clustwise/clustwise/table"
)

func TestDefaultSearchFitsOneScreen(t *testing.T) {
	data := testutil.Must(read.File(t.Context(), "../../../examples/iris.csv", read.Options{}))
	summary, _ := renderSummary(t, testutil.Must(clustwise.Search(t.Context(), data, clustwise.Options{
		K: []int{2, 3}, Random: 2, Stability: clustwise.Off, Lean: true,
	})))
	for _, expected := range []string{"Each classic index's best", "asw, silhouette", "Cluster ", "--details"} {
		if !strings.Contains(summary, expected) {
			t.Errorf("the summary lacks %q:\n%s", expected, summary)
		}
	}
}

func TestSearchPrintsWinnersDisagreementsAndProfiles(t *testing.T) {
	data, err := read.File(t.Context(), "../../../examples/moons.csv", read.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		methods  []string
		grids    map[string]string
		expected []string
	}{
		{[]string{"ward", "meanshift", "hdbscan"}, map[string]string{"bandwidth": "0.04,5"}, []string{
			`asw, silhouette +A ward k=10 +10 `,
			`with the flagged ones +meanshift bandwidth=0.04 +fragmented`,
			`A is on its grid's edge: k=10 is the largest`,
			`(?s)Where the indexes disagree.*B +dbcv +2 +0\.\d\d\n`,
			`ward +A k=10 \^ .*\*`,
			`A ward +B hdbscan`,
			`(?m)^dbcv favours dense clusters`,
			`\ATake the `,
		}},
		{[]string{"meanshift"}, map[string]string{"bandwidth": "0.04"}, []string{"none that is not flagged"}},
		{[]string{"dbscan"}, map[string]string{"eps": "9"}, []string{"No winner for dbcv"}},
	} {
		result, err := clustwise.Search(t.Context(), data, clustwise.Options{
			Data: table.Options{Truth: "shape"}, Methods: c.methods, Search: clustwise.SearchOptions{Grids: c.grids},
			Random: 2, Stability: clustwise.Off, Lean: true,
		})
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		p := NewPrinter(&out, false)
		p.PrintResult(result, false)
		if err := p.Flush(); err != nil {
			t.Fatal(err)
		}
		for _, pattern := range c.expected {
			if !regexp.MustCompile(pattern).MatchString(out.String()) {
				t.Errorf("no match for %s in:\n%s", pattern, &out)
			}
		}
		for line := range strings.Lines(out.String()) {
			if measureWidth(line) > lineWidth {
				t.Errorf("too wide: %s", line)
			}
		}
	}
}
