package read

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/table"
)

// formatTable formats a table as "name|name / cell|cell", with each number's value and each text.
func formatTable(t *table.Table) string {
	lines := []string{strings.Join(t.Names(), "|")}
	for i := range t.Rows() {
		var cells []string
		for _, c := range t.Columns {
			if v := c.Numbers[i]; math.IsNaN(v) {
				cells = append(cells, c.Cell(i))
			} else {
				cells = append(cells, strconv.FormatFloat(v, 'f', -1, 64))
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, " / ")
}

func parseContent(t *testing.T, content string, o Options) *table.Table {
	t.Helper()
	actual, err := From(t.Context(), strings.NewReader(content), "file", o)
	if err != nil {
		t.Fatalf("%.200q: %v", content, err)
	}
	return actual
}

func compressGzip(content string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return compressed.String()
}

const (
	cleanFile  = "name,x,y\nCafé,1234.5,-2\nb c,0.25,\nd,3,40\ne,7,8\n"
	cleanTable = "name|x|y / Café|1234.5|-2 / b c|0.25| / d|3|40 / e|7|8"
)

// listSavedForms returns the clean file as people save it.
func listSavedForms() map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian,
		unicode.UseBOM).NewEncoder().String(replace(",", "\t", "\n", "\r\n"))
	return map[string]string{
		"clean":                cleanFile,
		"tabs":                 replace(",", "\t"),
		"bars":                 replace(",", "|"),
		"decimal commas":       replace(",", ";", ".", ","),
		"thousands points":     replace(",", ";", "1234.5", "1.234,5", ".", ","),
		"thousands spaces":     replace(",", "\t", "1234.5", "1\u202f234,5", ".", ","),
		"thousands commas":     replace("1234.5", `"1,234.5"`),
		"Swiss thousands":      replace("1234.5", "1’234.5"),
		"currency":             replace("1234.5", `"$1,234.50"`, "0.25", "$0.25", "-2", "(2 €)"),
		"percent":              replace("1234.5", "123450%", "0.25", "25 %", ",3,", ",300%,", "7", "700%"),
		"other signs":          replace("-2", "−2", "40", "+４０"),
		"trailing minus":       replace("-2", "2-"),
		"exponents":            replace("1234.5", "1.2345E+03", "0.25", "25e-2"),
		"missing marker":       replace(",\n", ",#N/A\n"),
		"missing dash":         replace(",\n", ", - \n"),
		"byte-order mark":      "\ufeff" + cleanFile,
		"UTF-16":               utf16,
		"Windows-1252":         replace("é", "\xe9"),
		"decomposed":           replace("é", "e\u0301", " ", "\u00a0"),
		"CRLF":                 replace("\n", "\r\n"),
		"CR":                   replace("\n", "\r"),
		"CR CR LF":             replace("\n", "\r\r\n"),
		"no last line end":     strings.TrimSpace(cleanFile),
		"padded":               replace(",", " , "),
		"all quoted":           `"` + strings.TrimSuffix(replace(",", `","`, "\n", "\"\n\""), `"`),
		"empty rows":           "\n" + replace("d,", " \n,,\nd,") + ",,\n\n",
		"empty columns":        "," + replace(",", ",,", "\n", ",\n,"),
		"header's comma":       replace("y\n", "y,\n"),
		"title":                "Sales, by site\n\n" + cleanFile,
		"padded title":         "Sales,,\n,,\n" + cleanFile,
		"export details":       "Exported by,Ann\nRows,4\n" + cleanFile,
		"comments":             "# a, b and c\n# more\n" + replace("d,", "# later\nd,"),
		"Markdown fence":       "```csv\n" + cleanFile + "```\n",
		"Excel's sep line":     "sep=;\n" + replace(",", ";"),
		"group names":          "site,size,size\n" + cleanFile,
		"units":                replace("y\n", "y\n,cm,kg\n"),
		"dashes for units":     replace("y\n", "y\n,-,-\n"),
		"total":                cleanFile + "Total,1244.75,46\n",
		"total first":          replace("y\n", "y\nAll,1244.75,46\n"),
		"footer":               cleanFile + "Source: survey\n",
		"padded footer":        cleanFile + "Source: survey,,\nInternal,,\n",
		"footer with commas":   cleanFile + "Made by Ann, Bo, Cy, and Di\n",
		"footer with a number": cleanFile + "Rows:,4\n",
		"repeated header":      replace("d,", "\ufeff\"name\",x,y\nd,"),
		"repeated title":       "Sales\n" + replace("d,", "Sales\nname,x,y\nd,"),
		"row count":            cleanFile + "Total rows,4\n",
		"survey header":        replace("y\n", "y\nYour name,How tall?,How old?\n{id},{q1},{q2}\n"),
		"unit suffixes":        replace("1234.5", "1234.5 kg", "0.25", "0.25kg", ",3,", ",3 kg,", "7", "7 kg"),
		"padded row count":     cleanFile + "Records,4,\n",
		"footnote":             cleanFile + "\nSource: survey\n",
		"gzip":                 compressGzip(cleanFile),
		"spaces and quotes":    "\"name\" \"x\" \"y\"\n\"Café\"  1234.5 -2\n\"b c\" 0.25 NA\n\"d\" 3 40\n\"e\" 7 8\n",
		"ARFF": "% note\n@RELATION r\n@attribute name string\n@attribute 'x' real\n@attribute y NUMERIC\n@data\n" +
			"Café,1234.5,-2\n'b c', 0.25, ?\n% more\n{0 d, 1 3, 2 40}\ne,7,8 % last\n",
	}
}

func TestSavedFormsGiveTheCleanTable(t *testing.T) {
	for form, content := range listSavedForms() {
		t.Run(form, func(t *testing.T) {
			if actual := formatTable(parseContent(t, content, Options{})); actual != cleanTable {
				t.Errorf("got %s", actual)
			}
		})
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		name, content, expected string
		options                 Options
	}{
		{name: "write.csv", content: "\"\",\"x\"\n\"1\",5.5\n\"2\",NA\n", expected: "row_name|x / 1|5.5 / 2|"},
		{name: "write.table", content: "\"x\" \"y\"\n\"a\" 1 2\n\"b\" 3 4\n", expected: "row_name|x|y / a|1|2 / b|3|4"},
		{name: "pandas with no names", content: ",0,1\n0,5,6\n1,7,2\n", expected: "row_name|0|1 / 0|5|6 / 1|7|2"},
		{name: "pandas with no index", content: "0,1\n0.5,6.5\n1.5,7.5\n", expected: "0|1 / 0.5|6.5 / 1.5|7.5"},
		{name: "years", content: "land,2019,2020\na,1.5,2.5\nb,3.5,4.5\n",
			expected: "land|2019|2020 / a|1.5|2.5 / b|3.5|4.5"},
		{name: "spaces", content: "  1.5   2\n 3\t 4e1 \n", expected: "V1|V2 / 1.5|2 / 3|40"},
		{name: "NumPy", content: "# made today\n# x y\n1 2\n3 4\n", expected: "x|y / 1|2 / 3|4"},
		{name: "UCI", content: "5.1,3,a\n4.9,2,a\n7,3,b\n", expected: "V1|V2|V3 / 5.1|3|a / 4.9|2|a / 7|3|b"},
		{name: "gap in the first row", content: ",2.5,1\n3.5,1,7\n4,2,2\n",
			expected: "V1|V2|V3 / |2.5|1 / 3.5|1|7 / 4|2|2"},
		{name: "typing error in the first row", content: "x\n1.2.3\n4\n5\n", expected: "x / 1.2.3 / 4 / 5"},
		{name: "typing error under R's header", content: ",kind,x\nr,a,oops\ns,b,1\nt,a,2\n",
			expected: "row_name|kind|x / r|a|oops / s|b|1 / t|a|2"},
		{name: "title as wide as the table", content: "Made by,Ann\n\nx,y\n1,2\n3,5\n", expected: "x|y / 1|2 / 3|5"},
		{name: "repeated names", content: "a,a,a.1\n1,2,3\n", expected: "a|a.2|a.1 / 1|2|3"},
		{name: "one column with a gap", content: "l\n1\n\n2\n\"\"\n\n", expected: "l / 1 /  / 2 / "},
		{name: "one column of decimal commas", content: "x\n1,5\n2,25\n3\n", expected: "x / 1.5 / 2.25 / 3"},
		{name: "one column of words", content: "my label\ngroup 1\ngroup 2\n", options: Options{Delimiter: ","},
			expected: "my label / group 1 / group 2"},
		{name: "words with no header", content: "a\nb\na\n", expected: "V1 / a / b / a"},
		{name: "quotes", content: "a,b\n\"x,\"\"y\"\"\nz\",1\n5\" nail,2\n",
			expected: "a|b / x,\"y\"\nz|1 / 5\" nail|2"},
		{name: "hash in a cell", content: "colour,x\n#f00,1\n#0f0,2\n", expected: "colour|x / #f00|1 / #0f0|2"},
		{name: "Total as a category", content: "a,x\nTotal,1\nb,2\nc,3\nTotal,4\n",
			expected: "a|x / Total|1 / b|2 / c|3 / Total|4"},
		{name: "mixed units", content: "a,b\n5%,$1\n6%,$2\n7,€3\n", expected: "a|b / 0.05|1 / 0.06|2 / 7|€3"},
		{name: "lists", content: "x,a\n1.5,\"1,2\"\n2.125,\"3,4\"\n", expected: "x|a / 1.5|1,2 / 2.125|3,4"},
		{name: "escaped formula", content: "a,x\n'=1+1,1\n", expected: "a|x / =1+1|1"},
		{name: "NumPy's footer", content: "# x y\n1 2\n3 4\n# end\n", expected: "x|y / 1|2 / 3|4"},
		{
			name:     "R's escapes",
			content:  `"x" "n"` + "\n" + `"a" 1 "5\" pipe"` + "\n" + `"b" 2 "\"hi\", you"` + "\n",
			expected: `row_name|x|n / a|1|5" pipe / b|2|"hi", you`,
		},
		{name: "final backslash", content: "p,x\n\"C:\\\",1\n\"D:\\\",2\n", expected: `p|x / C:\|1 / D:\|2`},
		{name: "delimiters in two lines", content: "n,t,x\n1,\"a, b\nc, d\",2\n", expected: "n|t|x / 1|a, b\nc, d|2"},
		{name: "accounting zero", content: "a,b\n $-  ,1\n$5.00,2\n", expected: "a|b / 0|1 / 5|2"},
		{name: "thousands of euros", content: "a\tb\n372 €\t1\n1.198 €\t2\n", expected: "a|b / 372|1 / 1198|2"},
		{name: "prices of three decimals", content: "a,b\n1.799 €,1.5\n1.659 €,2\n",
			expected: "a|b / 1.799|1.5 / 1.659|2"},
		{name: "codes with letters", content: "a,b\n12A,1\n14A,2\n", expected: "a|b / 12A|1 / 14A|2"},
		{name: "different units", content: "a,b\n1 kg,1\n5 g,2\n", expected: "a|b / 1 kg|1 / 5 g|2"},
		{name: "years over integers", content: "k,2021,2020,2019\na,5,2500,3\n",
			expected: "k|2021|2020|2019 / a|5|2500|3"},
		{name: "doses", content: "drug,0.1,1,10\na,9.5,5.5,1\nb,8,7,2\n",
			expected: "drug|0.1|1|10 / a|9.5|5.5|1 / b|8|7|2"},
		{name: "years as data", content: "a,1901,1902\nb,1905,1970\n",
			expected: "V1|V2|V3 / a|1901|1902 / b|1905|1970"},
		{name: "last row with no numbers", content: "n,x,y\nAnn,1,2\nBo,3,5\nCy Lee,,\n",
			expected: "n|x|y / Ann|1|2 / Bo|3|5 / Cy Lee||"},
		{name: "last row with a colon", content: "n,x,y\nAnn,1,2\nBo,3,5\nNote: a,2,2\n",
			expected: "n|x|y / Ann|1|2 / Bo|3|5 / Note: a|2|2"},
		{name: "text with a colon", content: "film,kind\nUp,a\nIt,b\nAlien: 3,a\n",
			expected: "film|kind / Up|a / It|b / Alien: 3|a"},
		{name: "units and thousands", content: "a,b\n\"1,200 km\",1.5 h\n", expected: "a|b / 1200|1.5"},
		{"transposed", "gene,a,b\ng1,1,2\nkind,u,v\ng2,3,4\ng3,5,7\n",
			"row_name|g1|kind|g2|g3 / a|1|u|3|5 / b|2|v|4|7", Options{Transpose: true}},
		{"transposed with no names", "1.5,0.5,3\n4,5,6\n", "V1|V2 / 1.5|4 / 0.5|5 / 3|6", Options{Transpose: true}},
		{"--decimal", "a;b\n1.234;2\n", "a|b / 1234|2", Options{Decimal: "comma"}},
		{"--header no", "1,2,3\n4,4,4\n", "V1|V2|V3 / 1|2|3 / 4|4|4", Options{Header: "no"}},
		{"--header yes", "7,3\n4,4\n", "7|3 / 4|4", Options{Header: "yes"}},
		{"--skip", "a,b\n1,2\nc,d\n3,4\n", "c|d / 3|4", Options{Skip: 2}},
		{"--missing", "a,b\n-999.0,x\n1,2\n", "a|b / | / 1|2", Options{Missing: []string{"-999", "x"}}},
		{"--encoding", "\xe4\xe0,b\n1,2\n", "да|b / 1|2", Options{Encoding: "windows-1251"}},
		{"lower triangle", "0\n1 0\n2 3 0\n", "V1|V2|V3 / 0|| / 1|0| / 2|3|0", Options{Triangle: true}},
		{"upper triangle", "0,1,2\n0,3\n0\n", "V1|V2|V3 / 0|1|2 / 0|3| / 0||", Options{Triangle: true}},
		{"names beside a triangle", "a\nb,1\nc,2,3\n", "V1|V2|V3 / a|| / b|1| / c|2|3", Options{Triangle: true}},
		{"named triangle", ",a,b\na,0\nb,1,0\n", "row_name|a|b / a|0| / b|1|0", Options{Triangle: true}},
		{"bare matrix", "0,1,2\n1,0,1\n2,1,0\n", "V1|V2|V3 / 0|1|2 / 1|0|1 / 2|1|0", Options{Triangle: true}},
		{"numbered matrix", "0,1\n0,5\n5,0\n", "0|1 / 0|5 / 5|0", Options{Triangle: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if actual := formatTable(parseContent(t, c.content, c.options)); actual != c.expected {
				t.Errorf("got %q, expected %q", actual, c.expected)
			}
		})
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	long := "a,b\n" + strings.Repeat("1,2\n", 100_000)
	for content, expected := range map[string]string{
		"":                                              "empty",
		"a,b\n":                                         "no rows",
		"a;b\n1.234;2\n":                                `line 2: "1.234" in column "a" could be 1.234 or 1234`,
		"1,2,3\n4,4,4\n":                                "Options.Header",
		"n,x\na,56,8\nb,26,0\n":                         `if "56,8" is one number`,
		"t\tx\n\"a\t1\nb 7\"\t2\nc\t3\n":                "line 2: a quotation mark opens a cell that ends in line 3",
		"a\tb\n372\t1\n1.198\t2\n":                      "could be 1.198 or 1198",
		"n,x,y\nshopA,1,2\nshopB,3,4\nsho":              "line 4: the row has 1 cell",
		"é,b\n" + long[4:] + "\xe9,1\n":                 "line 100002: the file starts as UTF-8",
		"a,b\n1,2\n3,4,5\n6,7\n":                        "line 3: the row has 3 cells",
		"a,b\n\"x\ny\",2\nz\n6,7\n":                     "line 4: the row has 1 cell, but the table has 2 columns",
		"a,b\nx,1\n\"y,2\nz,3\n":                        "line 3: a quotation mark",
		"a,b\n\"x,1\ny,2\n\"z\" w,3\n":                  "line 2: a quotation mark",
		long + "3\n" + long[4:] + "1,2,3":               "line 100002: the row has 1 cell",
		compressGzip(long)[:300]:                        "truncated",
		"a\x00,\x00b\x00\n\x00":                         "Options.Encoding",
		"\xd0\xcf\x11\xe0":                              "old or password-protected",
		"PK\x03\x04":                                    "damaged",
		"PAR1\x15\x00":                                  "damaged",
		"@relation r\n@attribute a real\n@data\n1,2\n":  "line 4",
		"a,b\n1," + strings.Repeat("x", maxCellBytes+1): "bytes in one cell",
		strings.Repeat("1,", maxColumns+1):              "columns, which is the limit",
	} {
		assertReadError(t, content, Options{}, expected)
	}
}

func TestNamesKeepTheirText(t *testing.T) {
	actual := parseContent(t, "a,b,code,land,x\n007,12345678901234567891,1.10,NA,1.50\n"+
		"8,12345678901234567892,1.1,DE,NA\n", Options{Text: []string{"CODE"}})
	for j, expected := range []string{"007", "12345678901234567891", "1.10", "NA", "1.5"} {
		if cell := actual.Columns[j].Cell(0); cell != expected {
			t.Errorf("column %d starts with %q, expected %q", j, cell, expected)
		}
	}
	if late := parseContent(t, "x,pain\n"+strings.Repeat("1,None\n", 3000)+"2,Mild\n",
		Options{}); late.Columns[1].Cell(0) != "None" {
		t.Error("a category that looks like a missing number was lost")
	}
	if actual.Columns[4].Text != nil {
		t.Error("a column of numbers holds text")
	}
}

func TestLargeFilesAgreeWithTheirSource(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var content strings.Builder
	var names []string
	var numbers []float64
	content.WriteString("name,x\r\n")
	for i := range 30_000 {
		name := fmt.Sprint("row ", i, []string{"", "\n\"two\",\r\nlines"}[rng.IntN(2)],
			strings.Repeat("x", 50*(1-min(i/3000, 1))))
		names, numbers = append(names, name), append(numbers, rng.NormFloat64())
		fmt.Fprintf(&content, "\"%s\",%v\r\n%s", strings.ReplaceAll(name, `"`, `""`), numbers[i],
			[]string{"", "\n"}[rng.IntN(2)])
	}
	path := filepath.Join(t.TempDir(), "large.csv")
	if err := os.WriteFile(path, []byte(content.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	for threads, path := range map[int]string{1: path, 3: path, 4: "-"} {
		actual, err := File(parallel.WithThreads(t.Context(), threads), path,
			Options{Stdin: strings.NewReader(content.String())})
		if err != nil || !slices.Equal(actual.Columns[0].Text, names) ||
			!slices.Equal(actual.Columns[1].Numbers, numbers) {
			t.Errorf("%d threads: the table differs (error %v)", threads, err)
		}
	}
}

func TestBlockedReadIsCancelled(t *testing.T) {
	blocked, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(w, "a,b\n")
		cancel()
	}()
	if _, err := From(ctx, blocked, "pipe", Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEncodingIsDetectedAtTheFirstNonASCIIByte(t *testing.T) {
	prefix := "x,name\n" + strings.Repeat("1,a\n", 100_000)
	for suffix, expectedNoteCount := range map[string]int{"2,é": 0, "2,\xe9": 1} {
		actual := parseContent(t, prefix+suffix, Options{})
		if cell := actual.Columns[1].Cell(100_000); cell != "é" || len(actual.Notes) != expectedNoteCount {
			t.Errorf("%q gives %q and the notes %q", suffix, cell, actual.Notes)
		}
	}
}

func TestAtypicalIncreasingNumbersAreAHeader(t *testing.T) {
	const body = "\nm1,90,42,7.5\nm2,81,55,9\nm3,77,31,8.5\nm4,95,64,6\nm5,88,47,7\n"
	for firstRow, expectedRows := range map[string]int{"line,0,0.5,7": 5, "nm,400,410,420": 5, "control,70,50,8": 6} {
		if actual := parseContent(t, firstRow+body, Options{}); actual.Rows() != expectedRows {
			t.Errorf("%s gives %d rows, expected %d", firstRow, actual.Rows(), expectedRows)
		}
	}
	assertReadError(t, "m0,0,0.5,7"+body, Options{}, "could be a header or data")
}

func TestTransposedLayoutGetsAHint(t *testing.T) {
	for header, expected := range map[string]bool{
		"gene,a,b,c": true, "x,sample_1,sample_2,sample_3": true, "name,x1,x2,x3": false,
	} {
		notes := parseContent(t, header+"\np,1,5,3\nq,4,2,6\n", Options{}).Notes
		if slices.Contains(notes, transposeHint) != expected {
			t.Errorf("the header %s gives the notes %q", header, notes)
		}
	}
}

func TestTextStaysWithinTheMemoryBudget(t *testing.T) {
	numbers, words := strings.Repeat("1,2\n", 200_000), strings.Repeat(strings.Repeat("w", 1000)+",1\n", 3000)
	for _, content := range []string{numbers, words, compressGzip(numbers)} {
		assertReadError(t, content, Options{Memory: 2 << 20, Header: "no"}, "memory budget is 2 MB")
		parseContent(t, content, Options{Memory: 8 << 20, Header: "no"})
	}
}

func assertReadError(t *testing.T, content string, o Options, expected string) {
	t.Helper()
	_, err := From(t.Context(), strings.NewReader(content), "file", o)
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("%.40q: the error is %v, expected %q", content, err, expected)
	}
}

func assertTable(t *testing.T, actual *table.Table, expected string) {
	t.Helper()
	if formatted := formatTable(actual); formatted != expected {
		t.Errorf("the table is %q, expected %q", formatted, expected)
	}
}

func assertNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
