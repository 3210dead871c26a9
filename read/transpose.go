package read

import (
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

const transposeHint = "The columns look like samples and the rows like variables; " +
	"if so, Options.Transpose clusters the columns."

// tileRows is the number of rows that a transposition writes to each column at a time.
const tileRows = 32

// scatterRows copies row-major cells, with width cells in each row, into the first width columns from firstRow on.
func scatterRows(columns [][]float64, firstRow int, cells []float64, width int) {
	for tile := range slices.Chunk(cells, tileRows*width) {
		rowCount := len(tile) / width
		for j, column := range columns[:width] {
			destination := column[firstRow:][:rowCount]
			for i := range destination {
				destination[i] = tile[i*width+j]
			}
		}
		firstRow += rowCount
	}
}

// transpose exchanges rows and columns. The header becomes the row names, and a first column of labels becomes the
// header. Other text columns describe the variables, and are dropped.
func (d *draft) transpose() error {
	rowCount, samples := d.countRows(), d.columns
	names := make([]string, rowCount)
	first := samples[0]
	hasHeader := slices.ContainsFunc(samples, func(c *table.Column) bool { return c.Name != "" })
	labels := slices.IndexFunc(samples, func(c *table.Column) bool { return c.IsIndex })
	if labels < 0 && (!isNumericColumn(first) || hasHeader && (first.Name == "" || isVariableColumnName(first.Name))) {
		labels = 0
	}
	if labels >= 0 {
		for row := range names {
			names[row] = samples[labels].Cell(row)
		}
		samples = slices.Delete(slices.Clone(samples), labels, labels+1)
	}
	samples = d.dropAnnotations(samples)
	if len(samples) == 0 || rowCount == 0 {
		return errors.New("Options.Transpose leaves no cells: the file has only names")
	}
	numbers, err := d.options.budget.allocateColumns(len(samples), rowCount)
	if err != nil {
		return err
	}
	d.columns, d.blankRows, d.isTransposed = nil, nil, true
	for row, name := range names {
		d.columns = append(d.columns, &table.Column{Name: name, Numbers: numbers[row]})
	}
	if err := d.copyTransposed(samples); err != nil {
		return err
	}
	if hasHeader {
		sampleNames := make([]string, len(samples))
		for i, c := range samples {
			sampleNames[i] = c.Name
		}
		d.columns = slices.Insert(d.columns, 0, newRowNamesColumn(sampleNames))
		if labels < 0 {
			d.numberUnnamedColumns()
		}
	}
	return nil
}

// dropAnnotations removes the columns that hold only text, if most columns are numeric.
func (d *draft) dropAnnotations(columns []*table.Column) []*table.Column {
	var numeric []*table.Column
	var names []string
	for _, c := range columns {
		if isNumericColumn(c) {
			numeric = append(numeric, c)
		} else {
			names = append(names, c.Name)
		}
	}
	if len(names) == 0 || len(numeric) <= len(names) {
		return columns
	}
	d.addNote("Left out before transposing, since they are text: %s.", text.List(names))
	return numeric
}

func (d *draft) copyTransposed(samples []*table.Column) (err error) {
	for start := 0; start < len(samples); start += tileRows {
		tile := samples[start:min(start+tileRows, len(samples))]
		for row, destination := range d.columns {
			for i, sample := range tile {
				destination.Numbers[start+i] = sample.Numbers[row]
				if sample.Text == nil || sample.Text[row] == "" {
					continue
				}
				if destination.Text == nil {
					if destination.Text, err = d.options.budget.allocateTexts(len(samples)); err != nil {
						return err
					}
				}
				destination.Text[start+i] = sample.Text[row]
			}
		}
	}
	return nil
}

// numberUnnamedColumns names the columns after the row names V1, V2 and so on, as in a file with no row names.
func (d *draft) numberUnnamedColumns() {
	for j, c := range d.columns[1:] {
		c.Name = getDefaultName(j)
	}
}

// variableColumnWords name a column whose cells are the names of variables.
var variableColumnWords = text.NewWordSet(`gene genes geneid symbol probe probeset transcript protein metabolite
	otu asv taxon feature features variable variables attribute metric measure parameter wavelength`)

func isVariableColumnName(name string) bool {
	return slices.ContainsFunc(splitWords(name), func(word string) bool { return variableColumnWords[word] })
}

var getSampleNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^((sample|patient|subject|cell|customer|respondent|participant|donor|specimen|` +
		`person|user|mouse|gsm|srr|err)[ _.-]?\d+|tcga[.-].*|[acgt]{12,}([._-]\d+)?)$`)
})

// looksTransposed reports whether t has a column of labels followed by numbers, and names that suggest that its
// columns are samples.
func looksTransposed(t *table.Table) bool {
	const minSampleCount = 3
	columns := t.Columns
	if len(columns) <= minSampleCount || t.Rows() < 2 || isNumericColumn(columns[0]) {
		return false
	}
	matchCount, numericCount := 0, 0
	indexes := sampleRows(len(columns)-1, 20)
	for _, j := range indexes {
		if c := columns[j+1]; isNumericColumn(c) {
			numericCount++
			if c.Name != "" && getSampleNamePattern().MatchString(c.Name) {
				matchCount++
			}
		}
	}
	return 4*matchCount >= 3*len(indexes) || 4*numericCount >= 3*len(indexes) && isVariableColumnName(columns[0].Name)
}
