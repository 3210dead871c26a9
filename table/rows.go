package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// classifyRows puts each row into Fitted, Sparse or Dropped by its number of missing cells.
func (p *Prepared) classifyRows() {
	missingCounts := make([]int32, p.Rows)
	for _, values := range p.fillSkippedCells(p.values) {
		for i, v := range values {
			if math.IsNaN(v) {
				missingCounts[i]++
			}
		}
	}
	for _, row := range p.listBlankRows() {
		missingCounts[row] = int32(len(p.values))
	}
	for row := range p.rejections {
		missingCounts[row] = int32(len(p.values))
	}
	p.Fitted, p.Sparse, p.Dropped = make([]int, 0, p.Rows), nil, nil
	for i, count := range missingCounts {
		switch {
		case int(count) == len(p.values), count > 0 && p.DropIncomplete:
			p.Dropped = append(p.Dropped, i)
		case 2*int(count) > len(p.values):
			p.Sparse = append(p.Sparse, i)
		default:
			p.Fitted = append(p.Fitted, i)
		}
	}
	p.SparseRows, p.DroppedRows, p.classifiedVariableCount = len(p.Sparse), len(p.Dropped), len(p.values)
}

// listBlankRows returns the rows whose only values are empty checkboxes, and which have no id. In a table of only
// checkboxes, such a row is an answer.
func (p *Prepared) listBlankRows() (rows []int) {
	checkboxCount := 0
	for j := range p.Variables {
		if p.Variables[j].Role == RoleCheckbox {
			checkboxCount++
		}
	}
	if checkboxCount == 0 || checkboxCount == len(p.Variables) && p.IDs == nil {
		return nil
	}
	for row := range p.Rows {
		isBlank := p.IDs == nil || p.IDs[row] == ""
		for j := 0; isBlank && j < len(p.values); j++ {
			value := p.values[j][row]
			isBlank = math.IsNaN(value) || value == 0 && p.Variables[j].Role == RoleCheckbox
		}
		if isBlank {
			rows = append(rows, row)
		}
	}
	return rows
}

func (p *Prepared) noteRows() {
	if count := len(p.Sparse); count > 0 {
		p.addNote("Over half missing, so not fitted but assigned from the cells that are there: %s, from %s on.",
			text.Count(count, "row"), p.describeRow(p.Sparse[0]))
	}
	incomplete := slices.DeleteFunc(slices.Clone(p.Dropped), func(row int) bool { return p.rejections[row] != "" })
	if count := len(incomplete); count > 0 {
		cause := "Missing in every variable"
		if p.DropIncomplete {
			cause = "Incomplete"
		}
		p.addNote("%s, so left without a label: %s, from %s on.",
			cause, text.Count(count, "row"), p.describeRow(incomplete[0]))
	}
}

func (p *Prepared) describeRow(i int) string {
	if p.IDs != nil {
		return fmt.Sprintf("row %d (%s)", i+1, text.Quote(p.IDs[i]))
	}
	return fmt.Sprintf("row %d", i+1)
}
