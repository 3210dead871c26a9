package table

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// roundingTolerance is the asymmetry, and the size of a diagonal entry, that is accepted as rounding. It is
// relative to the largest distance, and allows for matrices computed in single precision.
const roundingTolerance = 1e-6

// A distanceTable reads a table as distances. A triangle without its diagonal lacks the first row
// or the first column, and the last of the other.
type distanceTable struct {
	columns               []*Column
	n                     int
	firstRow, firstColumn int
	isLeftAligned         bool // It is an upper triangle whose rows all start in the first column.
}

// locateEntry returns the table's row and column for an entry of the matrix.
func (m distanceTable) locateEntry(i, j int) (row, column int) {
	if m.isLeftAligned {
		j -= i
	}
	return i - m.firstRow, j - m.firstColumn
}

func (m distanceTable) getEntry(i, j int) float64 {
	i, j = m.locateEntry(i, j)
	if i >= 0 && j >= 0 && j < len(m.columns) && i < m.columns[j].Len() {
		return m.columns[j].Numbers[i]
	}
	return math.NaN()
}

func (m distanceTable) cellError(i, j int, problem string) error {
	i, j = m.locateEntry(i, j)
	return m.columns[j].newCellError(i, problem)
}

// loadDistances sets X to the checked and exactly symmetric matrix that the table holds.
func (p *Prepared) loadDistances(requests map[*Column]request, hasSelection bool) error {
	m := distanceTable{columns: p.selectDistanceColumns(requests, hasSelection), n: p.Rows}
	largest, err := checkDistances(m.columns)
	if err != nil {
		return err
	}
	if err := p.inferShape(&m); err != nil {
		return err
	}
	if err := p.alignColumns(&m); err != nil {
		return err
	}
	p.Rows, p.Fitted, p.Columns = m.n, indexing.NewRange[int](m.n), p.listMatrixNames(m)
	p.X, err = m.symmetrise(roundingTolerance * largest)
	return err
}

// selectDistanceColumns returns the columns other than the row names and those that the options exclude.
func (p *Prepared) selectDistanceColumns(requests map[*Column]request, hasSelection bool) (columns []*Column) {
	for _, c := range p.Table.Columns {
		r := requests[c]
		if r.isID || r.isTruth {
			continue
		}
		if reason := r.describeExclusion(hasSelection); reason != "" {
			p.excludeColumn(c.Name, reason)
		} else {
			columns = append(columns, c)
		}
	}
	if len(columns) > 1 && p.IDs == nil {
		if c := columns[0]; c.isText() || c.isRowNames() || len(columns) == p.Rows+1 && c.isDistinct() {
			p.setID(c)
			return columns[1:]
		}
	}
	return columns
}

func checkDistances(columns []*Column) (largest float64, err error) {
	for _, c := range columns {
		if err := c.checkNumbers(); err != nil {
			return 0, err
		}
		for _, d := range c.Numbers {
			if d > largest {
				largest = d
			}
		}
	}
	for _, c := range columns {
		for i, d := range c.Numbers {
			if d < -roundingTolerance*largest {
				return 0, c.newCellError(i, "is negative, which no distance can be")
			}
			if d > largestValue {
				return 0, c.newCellError(i, "is too large: its square would overflow; use a larger unit")
			}
		}
	}
	return largest, nil
}

// inferShape distinguishes a square or a triangle with its diagonal from a triangle without.
func (p *Prepared) inferShape(m *distanceTable) error {
	width := len(m.columns)
	last := width - 1
	m.isLeftAligned = width == m.n && width > 1 && m.hasLeftAlignedRows()
	switch {
	case width == m.n && width > 1 && m.getEntry(0, 0) > 0 && !m.hasConstantDiagonal() &&
		math.IsNaN(m.getEntry(0, last)) != math.IsNaN(m.getEntry(last, 0)):
		if p.Truth != nil {
			return fmt.Errorf("Options.Truth needs a row for each of the %d objects; add the diagonal to the triangle",
				m.n+1)
		}
		m.n++
		if math.IsNaN(m.getEntry(0, last)) {
			m.firstRow = 1
		} else {
			m.firstColumn = 1
		}
		p.addNote("The table is a triangle with no diagonal, so it holds the distances between %d rows.", m.n)
		p.completeIDs(*m)
	case width == m.n-1 && width > 0 && math.IsNaN(m.getEntry(0, 0)): // A lower triangle whose last column was empty.
	case width == m.n+1 && p.IDs == nil && p.Truth == nil && math.IsNaN(m.getEntry(0, 0)):
		m.n++ // An upper triangle whose last row was empty.
	case width != m.n:
		return fmt.Errorf("a matrix of distances is square or a triangle, but this table has %s and %s of numbers",
			text.Count(m.n, "row"), text.Count(width, "column"))
	}
	return nil
}

// hasLeftAlignedRows reports whether each row is one cell shorter than the one before.
func (m distanceTable) hasLeftAlignedRows() bool {
	for i := range m.n {
		if math.IsNaN(m.getEntry(i, m.n-1-i)) || !math.IsNaN(m.getEntry(i, m.n-i)) || math.IsNaN(m.getEntry(i, 0)) {
			return false
		}
	}
	return true
}

// hasConstantDiagonal reports whether the diagonal has one value, as that of a similarity matrix does.
func (m distanceTable) hasConstantDiagonal() bool {
	for i := range m.n {
		if m.getEntry(i, i) != m.getEntry(0, 0) {
			return false
		}
	}
	return true
}

// completeIDs adds the name of the row that a triangle without its diagonal lacks.
func (p *Prepared) completeIDs(m distanceTable) {
	switch {
	case p.IDs == nil:
	case m.firstRow == 1:
		p.IDs = slices.Insert(p.IDs, 0, m.columns[0].Name)
	default:
		p.IDs = append(p.IDs, m.columns[len(m.columns)-1].Name)
	}
}

// alignColumns puts named columns in the order of the rows, if both have the same names.
func (p *Prepared) alignColumns(m *distanceTable) error {
	if len(m.columns) != m.n || m.columns[0].isUnnamed {
		return nil
	}
	if p.IDs == nil {
		p.IDColumn, p.IDs = "id", p.listMatrixNames(*m)
		return nil
	}
	if m.isLeftAligned {
		return nil
	}
	byName := make(map[string]*Column, m.n)
	for _, c := range m.columns {
		byName[c.Name] = c
	}
	aligned := make([]*Column, m.n)
	for i, id := range p.IDs {
		aligned[i] = byName[id]
		if aligned[i] == nil {
			return nil
		}
		delete(byName, id)
	}
	m.columns = aligned
	return nil
}

// listMatrixNames returns the names by which new rows give their distances to each row of m.
func (p *Prepared) listMatrixNames(m distanceTable) []string {
	if len(m.columns) != m.n && p.IDs != nil {
		return p.IDs
	}
	names := make([]string, m.n)
	for i := range names {
		names[i] = fmt.Sprint("V", i+1)
		if j := i - m.firstColumn; j >= 0 && j < len(m.columns) && !m.columns[j].isUnnamed {
			names[i] = m.columns[j].Name
		}
	}
	return names
}

func (m distanceTable) symmetrise(tolerance float64) (*mat.Dense, error) {
	n := m.n
	for i := range n {
		if math.Abs(m.getEntry(i, i)) > tolerance {
			return nil, m.cellError(i, i, "is on the diagonal, which must be 0; turn similarities into distances first")
		}
	}
	x := make([]float64, n*n)
	const tile = 64
	for left := 0; left < n; left += tile {
		for i := left + 1; i < n; i++ {
			for j := left; j < min(left+tile, i); j++ {
				lower, upper := m.getEntry(i, j), m.getEntry(j, i)
				d := (lower + upper) / 2
				switch {
				case math.Abs(lower-upper) > tolerance:
					return nil, m.cellError(i, j, fmt.Sprintf(
						"differs from the transposed entry, %v in row %d; the matrix must be symmetric", upper, j+1))
				case math.IsNaN(lower) && math.IsNaN(upper):
					return nil, fmt.Errorf("the distance between rows %d and %d is missing", j+1, i+1)
				case math.IsNaN(lower):
					d = upper
				case math.IsNaN(upper):
					d = lower
				}
				x[i*n+j], x[j*n+i] = max(d, 0), max(d, 0)
			}
		}
	}
	return mat.NewDense(n, n, x), nil
}

// loadNewDistances sets X to the distances from each new row to the original rows.
func (p *Prepared) loadNewDistances(columns []*Column) error {
	if p.rejections == nil {
		if _, err := checkDistances(columns); err != nil {
			return err
		}
	}
	for _, c := range columns {
		for i, d := range c.Numbers {
			var err error
			if math.IsNaN(d) {
				err = p.reject(i, c.newCellError(i, "is missing; a new row needs its distance to every original row"))
			} else if p.rejections != nil && !(d >= -roundingTolerance && d <= largestValue) {
				err = p.reject(i, c.newCellError(i, "is not a valid distance"))
			}
			if err != nil {
				return err
			}
		}
	}
	for row := range p.Rows {
		if _, isRejected := p.rejections[row]; isRejected {
			p.Dropped = append(p.Dropped, row)
		} else {
			p.Fitted = append(p.Fitted, row)
		}
	}
	if p.Fitted == nil {
		return nil
	}
	p.X = mat.NewDense(len(p.Fitted), len(columns), nil)
	for j, c := range columns {
		for i, row := range p.Fitted {
			p.X.Set(i, j, max(c.Numbers[row], 0))
		}
	}
	return nil
}

// isDistanceMatrix reports whether the table, without its row names and known classes, is square and symmetric or
// triangular, with a zero diagonal and mostly positive entries. An adjacency matrix has mostly zeros.
func (t *Table) isDistanceMatrix(requests map[*Column]request) bool {
	const minOrder, maxZeroShare = 3, 0.25
	n := t.Rows()
	if n < minOrder || len(t.Columns) < n || len(t.Columns) > n+3 {
		return false
	}
	columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool {
		return requests[c].isID || requests[c].isTruth || requests[c].isIgnored
	})
	if len(columns) == n+1 && columns[0].isDistinct() {
		columns = columns[1:]
	}
	if len(columns) != n || columns[0].Numbers[0] != 0 {
		return false
	}
	largest, err := checkDistances(columns)
	if err != nil {
		return false
	}
	tolerance, zeroCount := roundingTolerance*largest, 0
	isUpperEmpty := math.IsNaN(columns[1].Numbers[0])
	isLowerEmpty := !isUpperEmpty && math.IsNaN(columns[0].Numbers[1])
	for j, c := range columns {
		if !(math.Abs(c.Numbers[j]) <= tolerance) {
			return false
		}
		for i, d := range c.Numbers[:j] {
			mirrored := columns[i].Numbers[j]
			if math.IsNaN(d) != isUpperEmpty || math.IsNaN(mirrored) != isLowerEmpty || math.Abs(d-mirrored) > tolerance {
				return false
			}
			if d == 0 || mirrored == 0 {
				zeroCount++
			}
		}
	}
	return float64(zeroCount) <= maxZeroShare*float64(n*(n-1)/2)
}
