package page

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/table"
)

func runCompare(t *testing.T) *clustwise.Result {
	t.Helper()
	const n = 40
	x, _ := testutil.GenerateBlobs(1, n, 2, 2, 6)
	cells := make([][]string, 3)
	for i := range n {
		for j, value := range []float64{x.At(i, 0), x.At(i, 1), 7} {
			cells[j] = append(cells[j], fmt.Sprint(value))
		}
	}
	cells[1][3] = ""
	data, err := table.New(table.TextColumn("<b>x", cells[0]), table.TextColumn("y", cells[1]),
		table.TextColumn("seven", cells[2]))
	if err != nil {
		t.Fatal(err)
	}
	r, err := clustwise.Compare(t.Context(), data,
		clustwise.Options{Methods: []string{"kmeans", "ward"}, K: []int{2, 3}, Random: 3, Stability: clustwise.Off})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func renderPage(t *testing.T, r *clustwise.Result) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, r); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func extractBetween(text, start, end string) string {
	_, text, _ = strings.Cut(text, start)
	text, _, _ = strings.Cut(text, end)
	return text
}

func TestAStoredResultGivesTheSamePage(t *testing.T) {
	r := runCompare(t)
	var stored bytes.Buffer
	if err := r.WriteJSON(&stored); err != nil {
		t.Fatal(err)
	}
	again, err := clustwise.ReadResult(&stored)
	if err != nil {
		t.Fatal(err)
	}
	if first := renderPage(t, r); first != renderPage(t, again) || first != renderPage(t, r) {
		t.Error("the pages differ")
	}
}

func TestTheVerdictAndThePreparationNeedNoScript(t *testing.T) {
	r := runCompare(t)
	r.Source = "</title>.csv"
	page := renderPage(t, r)
	body := extractBetween(page, "<main>", "</main>")
	if strings.Contains(body, "<b>") || strings.Count(page, "</title>") != 1 {
		t.Error("a name became markup")
	}
	body = regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, "")
	body = strings.ReplaceAll(html.UnescapeString(body), "\u00a0", " ")
	facts := []string{r.Source, "<b>x, y.", "seven: " + r.Data.Ignored[0].Reason, "1 missing cell filled in"}
	for _, expected := range slices.Concat(r.Advice.Verdict, facts) {
		if !strings.Contains(body, expected) {
			t.Errorf("%q is not in\n%s", expected, body)
		}
	}
}

func TestThePolicyAllowsOnlyThePagesOwnCode(t *testing.T) {
	page := renderPage(t, runCompare(t))
	expected := fmt.Sprintf("default-src 'none'; script-src %s %s; style-src %s;",
		formatHashSource(extractBetween(page, "<script>", "</script>")),
		formatHashSource(extractBetween(page, `<script type="module">`, "</script>")),
		formatHashSource(extractBetween(page, "<style>", "</style>")))
	policy := html.UnescapeString(extractBetween(page, `Policy" content="`, `"`))
	if !strings.HasPrefix(policy, expected) {
		t.Errorf("the policy is %q, expected %q", policy, expected)
	}
}

func TestLabelsTakeTheFewestBytes(t *testing.T) {
	for k, expected := range map[int32][]byte{
		255: {0, 1, 255}, 256: {0, 0, 1, 0, 0, 1}, 65536: {0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0},
	} {
		r := runCompare(t)
		r.Data.Rows, r.Clusterings = 3, r.Clusterings[:1]
		r.Clusterings[0].Labels = partition.Partition{partition.Noise, 0, k - 1}
		packed := extractBetween(renderPage(t, r), `id="labels">`, "</script>")
		unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
		if err != nil {
			t.Fatal(err)
		}
		if actual, err := io.ReadAll(unpacked); err != nil || !bytes.Equal(actual, expected) {
			t.Errorf("%d clusters are packed as %v (%v), expected %v", k, actual, err, expected)
		}
	}
}

func TestAnUnusableResultIsRefused(t *testing.T) {
	for expected, corrupt := range map[string]func(r *clustwise.Result){
		"nothing to draw":      func(r *clustwise.Result) { r.View = nil },
		"2 labels for 40 rows": func(r *clustwise.Result) { r.Rows.Truth = partition.Partition{0, 1} },
		"does not fit": func(r *clustwise.Result) {
			r.Clustering("ward_k2").Fit.Tree[0].Left = method.Branch{Merge: -1, Row: 40}
		},
	} {
		r := runCompare(t)
		corrupt(r)
		if !strings.Contains(fmt.Sprint(Write(io.Discard, r)), expected) {
			t.Errorf("the error is %v, expected %q", Write(io.Discard, r), expected)
		}
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestAFailedWriteIsReported(t *testing.T) {
	if err := Write(failingWriter{}, runCompare(t)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("the error is %v", err)
	}
}

func TestManyGroupsAreTruncated(t *testing.T) {
	var groups subjectGroups
	for i := range 7 {
		groups.add(fmt.Sprint("a", i), "first")
		groups.add("a0", "first")
		groups.add("b", fmt.Sprint("reason ", i))
		groups.add("c", "")
	}
	var list factList
	list.addGroups("Topic", groups, 4)
	expected := []factLine{
		{"a0, a1, a2, a3 and 3 more", "first."}, {"b", "reason 0."}, {"b", "reason 1."}, {"b", "reason 2."},
		{"", "There are 4 more in result.json."},
	}
	if diff := cmp.Diff([]fact{{"Topic", expected}}, list.Facts); diff != "" {
		t.Error(diff)
	}
}

// A carriage return would change the hash that a browser computes.
func TestTheAssetsCanBeInlined(t *testing.T) {
	for i, asset := range []string{resultScript, studyScript, styleSheet} {
		if match := regexp.MustCompile(`</script|</style|<!--|innerHTML|\r`).FindString(asset); match != "" {
			t.Errorf("asset %d holds %q", i, match)
		}
	}
}

func TestSearchCaveatsNameTheirEvidence(t *testing.T) {
	search := &clustwise.SearchResult{
		Points: []clustwise.SearchPoint{
			{Name: "round", Method: "kmeans", K: 9, ARI: new(0.2),
				At: []clustwise.Coordinate{{Param: "k", Edge: "largest"}}},
			{Name: "dense", Method: "dbscan", K: 2, ARI: new(1.0)},
			{Name: "outlier", Method: "single", K: 2, ARI: new(0.0), Flags: []partition.Flag{partition.Lopsided}},
		},
		Agreement: []clustwise.Pair{{A: "asw", B: "dbcv", ARI: 0.2}},
	}
	for name, winners := range map[string]clustwise.Winners{
		"asw": {Best: "round", Unfiltered: "outlier"}, "dbcv": {Best: "dense"},
	} {
		search.Rankings = append(search.Rankings, clustwise.Ranking{Index: index.Info{Name: name}, Overall: winners})
	}
	caveats := listSearchCaveats(search)
	expected := []string{
		"only 0.20 with the known classes, where dbscan reaches 1.00. This index favours round",
		"By asw, the very best score goes to a lopsided clustering from single", "the largest k", "dbcv favours dense",
	}
	if !slices.EqualFunc(caveats, expected, strings.Contains) {
		t.Errorf("the caveats are %q, expected parts %q", caveats, expected)
	}
}
