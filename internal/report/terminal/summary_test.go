package terminal

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/table"
)

// compareBlobs returns a default run on blobCount separate groups. The column names start with prefix.
func compareBlobs(t *testing.T, blobCount int, prefix string) *clustwise.Result {
	t.Helper()
	const rowsPerBlob, gridWidth = 6, 13
	x, _ := testutil.GenerateBlobs(1, rowsPerBlob*blobCount, 2, 1, 0)
	x.Apply(func(i, j int, v float64) float64 {
		blob := i % blobCount
		return v + 50*float64([]int{blob % gridWidth, blob / gridWidth}[j])
	}, x)
	data := testutil.Must(table.FromMatrix(x, prefix+"a", prefix+"b"))
	return testutil.Must(clustwise.Compare(t.Context(), data, clustwise.Options{
		K: []int{blobCount - 1, blobCount}, Random: clustwise.Off, Stability: 2,
	}))
}

// renderSummary returns the summary and its overflow, and checks the summary's size.
func renderSummary(t *testing.T, r *clustwise.Result) (summary, overflow string) {
	t.Helper()
	var stdout, stderr strings.Builder
	p := NewPrinter(&stdout, false)
	p.Invocation.Overflow = &stderr
	p.PrintResult(r, false)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	summary = stdout.String()
	if lineCount := strings.Count(summary, "\n"); lineCount > maxSummaryLines {
		t.Errorf("the summary has %d lines:\n%s", lineCount, summary)
	}
	for line := range strings.SplitSeq(summary, "\n") {
		if measureWidth(line) > lineWidth || strings.Contains(line, "\x1b") {
			t.Errorf("the line is too wide or has an escape character: %q", line)
		}
	}
	return summary, stderr.String()
}

func TestSummaryFitsOneScreen(t *testing.T) {
	for blobCount, prefix := range map[int]string{
		3: "\x1b[2J", 8: strings.Repeat("long_name", 30), 14: strings.Repeat("顧客 ", 40), 150: "x",
	} {
		r := compareBlobs(t, blobCount, prefix)
		summary, overflow := renderSummary(t, r)
		if !strings.Contains(summary, "ake the ") || !strings.Contains(summary, "Next: ") || overflow != "" {
			t.Errorf("%d blobs: the overflow is %q, and the summary:\n%s", blobCount, overflow, summary)
		}
		if blobCount == 150 && !strings.Contains(summary, "more clusters of at most") {
			t.Errorf("the omitted clusters are not counted:\n%s", summary)
		}
	}
}

func TestSummaryOmitsNoNote(t *testing.T) {
	r := compareBlobs(t, 4, "x")
	for i := range 5000 {
		r.Data.Variables = append(r.Data.Variables, table.Variable{Name: fmt.Sprint("gene", i), Kind: table.Numeric})
	}
	for _, noteCount := range []int{10, 300} {
		r.Data.Notes = nil
		for i := range noteCount {
			r.Data.Notes = append(r.Data.Notes, fmt.Sprintf("Skipped the row at line_%d, which holds totals.", i))
		}
		summary, overflow := renderSummary(t, r)
		if hasOverflow := overflow != ""; hasOverflow != (noteCount == 300) {
			t.Errorf("%d notes: the overflow is %q", noteCount, overflow)
		}
		for i := range noteCount {
			if count := strings.Count(summary+overflow, fmt.Sprintf("line_%d,", i)); count != 1 {
				t.Errorf("note %d of %d is printed %d times", i, noteCount, count)
			}
		}
	}
}

func TestSharesLeaveOutUnlabelledRows(t *testing.T) {
	var rows [][]float64
	for i := range 20 {
		rows = append(rows, []float64{float64(100*(i%2) + i%7), float64(100*(i%2) + i%5)}, []float64{math.NaN(), math.NaN()})
	}
	r := testutil.Must(clustwise.Compare(t.Context(), testutil.Must(table.FromRows(rows)), clustwise.Options{
		K: []int{2}, Random: clustwise.Off, Stability: 2,
	}))
	if summary, _ := renderSummary(t, r); strings.Count(summary, " 10   50% ") != 2 {
		t.Errorf("expected two clusters of 10 rows and 50%%:\n%s", summary)
	}
}

func TestFormatShare(t *testing.T) {
	for share, expected := range map[float64]string{0: "0%", 0.001: "<1%", 0.256: "26%", 0.999: "99%", 1: "100%"} {
		if actual := formatShare(share); actual != expected {
			t.Errorf("formatShare(%v) = %q, expected %q", share, actual, expected)
		}
	}
}

func TestTruncatedNameIsFollowedByTrait(t *testing.T) {
	r := compareBlobs(t, 3, "How satisfied were you with the time that it took to deliver part ")
	clusters := r.Advice.Descriptions[r.Advice.Pick()].Clusters
	for k := range clusters {
		clusters[k].Rule = nil
	}
	summary, _ := renderSummary(t, r)
	if expected := clusters[0].Traits[0].Text; !strings.Contains(strings.Join(strings.Fields(summary), " "), expected) {
		t.Errorf("the summary lacks %q:\n%s", expected, summary)
	}
}

func TestSummaryListsColumnsOfSparseMatrix(t *testing.T) {
	r := compareBlobs(t, 3, "PC")
	r.Data.Reduction = &table.SparseReduction{Columns: []string{"apple", "pear", "plum"}}
	summary, _ := renderSummary(t, r)
	if !strings.Contains(summary, "18 rows and 3 columns\n  numbers     apple, pear, plum\n") {
		t.Errorf("the summary does not list Reduction.Columns:\n%s", summary)
	}
}
