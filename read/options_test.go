package read

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/clustwise/clustwise/internal/platform/frame"
	"github.com/clustwise/clustwise/table"
)

func assertCells(t *testing.T, c *table.Column, expected ...string) {
	t.Helper()
	var actual []string
	for row := range c.Len() {
		actual = append(actual, c.Cell(row))
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("column %s has the cells %q, expected %q", c.Name, actual, expected)
	}
}

func TestLongIntegersKeepTheirDigits(t *testing.T) {
	const first, second = "-9007199254740993", "9007199254740995"
	type row struct{ A, B int64 }
	for _, content := range []string{
		"a,b\n1," + first + "\n2," + second + "\n",
		"@attribute a numeric\n@attribute b numeric\n@data\n1," + first + "\n2," + second + "\n",
		buildWorkbook(t, "<sheetData><row><c><v>1</v></c><c><v>"+first+"</v></c></row>"+
			"<row><c><v>2</v></c><c><v>"+second+"</v></c></row></sheetData>", "", "", ""),
		writeParquet(t, []row{{1, -1<<53 - 1}, {2, 1<<53 + 3}}),
		buildNPY("<i8", "False", "2, 2", []int64{1, -1<<53 - 1, 2, 1<<53 + 3}),
		buildNPY(">i8", "True", "2, 2", []int64{1, 2, -1<<53 - 1, 1<<53 + 3}),
	} {
		assertCells(t, parseContent(t, content, Options{}).Columns[1], first, second)
	}
	unsigned := buildNPY("<u8", "False", "1, 3", []uint64{1<<64 - 1, 1<<53 + 1, 5})
	actual := parseContent(t, unsigned, Options{Transpose: true, Missing: []string{"18446744073709551615"}})
	assertCells(t, actual.Columns[0], "", "9007199254740993", "5")
}

func TestArrayOfStringsHonoursMissingAndTranspose(t *testing.T) {
	content := buildNPY("|S2", "False", "3,", []byte("11-922"))
	assertTable(t, parseContent(t, content, Options{Missing: []string{"-9"}}), "V1 / 11 /  / 22")
	assertTable(t, parseContent(t, content, Options{Transpose: true}), "V1|V2|V3 / 11|-9|22")
}

func TestMissingValueEmptiesTheTextToo(t *testing.T) {
	type row struct{ S string }
	actual := parseContent(t, writeParquet(t, []row{{"-999.0"}, {"a"}}), Options{Missing: []string{"-999"}})
	assertCells(t, actual.Columns[0], "", "a")
}

// buildSparseFrame returns the matrix with the rows (0, 0, 7) and (-999.9, 0, 0), in float32 precision.
func buildSparseFrame() string {
	const header = `{"row_count": 2, "sparse_names": ["x", "y", "z"], "entry_count": 2}`
	content := append(binary.LittleEndian.AppendUint32([]byte(frame.Magic), uint32(len(header))), header...)
	content, _ = binary.Append(content, binary.LittleEndian, []int32{0, 1, 2, 0})
	content, _ = binary.Append(content, binary.LittleEndian, []float64{7, float64(float32(-999.9))})
	return string(content)
}

func TestSparseMatrixHonoursMissingAndTranspose(t *testing.T) {
	actual := parseContent(t, buildSparseFrame(), Options{Transpose: true, Missing: []string{"-999.9"}})
	assertTable(t, actual, "row_name|V1|V2 / x|0| / y|0|0 / z|7|0")
	assertTable(t, parseContent(t, buildSparseNPZ(t), Options{Missing: []string{"0"}}), "x|y|é / ||7 / 5||6")
}

func TestTypedFormatsSkipOrClearTotals(t *testing.T) {
	type row struct {
		Name string
		X, Y float64
	}
	content := writeParquet(t, []row{{"a", 1.5, 20}, {"b", 4.25, 31}, {"c", 2, 17}, {"All", 7.75, 68}})
	const body = "Name|X|Y / a|1.5|20 / b|4.25|31 / c|2|17"
	actual := parseContent(t, content, Options{})
	assertTable(t, actual, body)
	if !strings.Contains(strings.Join(actual.Notes, " "), "Options.KeepTotals") {
		t.Errorf("the notes are %q", actual.Notes)
	}
	assertTable(t, parseContent(t, content, Options{ClearTotals: true}), body+" / ||")
	assertTable(t, parseContent(t, content, Options{KeepTotals: true}), body+" / All|7.75|68")
}

func TestLineOfDelimitersIsARowOnlyIfNoColumnIsComplete(t *testing.T) {
	assertTable(t, parseContent(t, "a,b\ny,1\n,2\n,\nn,\ny,5\n,\n", Options{}), "a|b / y|1 / |2 / | / n| / y|5")
	assertTable(t, parseContent(t, "a,b\ny,1\n,2\n,\nn,4\n", Options{}), "a|b / y|1 / |2 / n|4")
}

func TestParquetOverTheBudgetStatesItsMinimum(t *testing.T) {
	content := writeParquet(t, make([]struct{ A, B, C int32 }, 200_000), parquet.Compression(&parquet.Zstd))
	assertReadError(t, content, Options{Memory: 2_000_000}, "at least 5 MB, and the memory budget is 2 MB")
}
