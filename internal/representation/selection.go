package representation

import (
	"context"
	"fmt"
	"slices"

	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// listSelections returns the subsets of the columns that carry structure.
func (p *proposer) listSelections(ctx context.Context) ([]*recipe, error) {
	if p.FixedColumns || p.columnCount < 3 {
		return nil, nil
	}
	multimodal := p.profile.findMultimodalColumns()
	if len(multimodal) > maxColumns {
		multimodal = nil // So many are a property of the measurements, such as saturated pixels.
	}
	related, err := p.profile.expandSelection(ctx, multimodal, p.Seed)
	if err != nil {
		return nil, err
	}
	// In a narrow table whose columns are all related, the multimodal ones often separate the clusters best.
	if p.profile.isSelective(related) || len(multimodal) < 2 || p.columnCount > maxColumns {
		multimodal = related
	}
	dependent, err := p.profile.findDependentColumns(ctx, p.Seed)
	if err == nil && len(dependent) > 0 {
		dependent, err = p.profile.expandSelection(ctx, p.profile.includeBlocks(append(dependent, related...)), p.Seed)
	}
	if err != nil {
		return nil, err
	}
	var recipes []*recipe
	if p.profile.isSelective(multimodal) {
		recipes = append(recipes, p.buildSelection(Multimodal, multimodal))
	}
	if p.profile.isSelective(dependent) {
		recipes = append(recipes, p.buildSelection(Dependent, dependent))
	}
	return recipes, nil
}

func (p *proposer) buildSelection(name string, columns []int) *recipe {
	const maxNames = 6
	columns = p.includePartners(columns)
	names := p.listNames(columns)
	r := p.newRecipe(name, fmt.Sprintf("the %d columns that carry structure", len(names)))
	switch {
	case len(names) == 1:
		r.phrase = fmt.Sprintf("the column that carries structure (%s)", joinNames(names))
	case len(names) <= maxNames:
		r.phrase += fmt.Sprintf(" (%s)", joinNames(names))
	}
	r.steps.Selection = columns
	return r
}

// includePartners adds to the ascending columns all coordinates of the positions that they touch.
func (p *proposer) includePartners(columns []int) []int {
	var names []string
	for _, j := range columns {
		if column := p.Columns[j]; column.Partner != "" {
			names = append(names, column.Name, column.Partner)
		}
	}
	return slices.DeleteFunc(indexing.NewRange[int](p.columnCount), func(j int) bool {
		_, isSelected := slices.BinarySearch(columns, j)
		return !isSelected && !slices.Contains(names, p.Columns[j].Name)
	})
}

// listNames returns the distinct names of columns.
func (p *proposer) listNames(columns []int) (names []string) {
	for _, j := range columns {
		names = append(names, p.Columns[j].Name)
	}
	return slices.Compact(names)
}

func joinNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = text.Quote(name)
	}
	return text.JoinWords(quoted, "and")
}

// includeBlocks adds to columns the rest of each categorical block that they touch, and sorts them.
func (p *profile) includeBlocks(columns []int) []int {
	isSelected := make([]bool, len(p.columns))
	for _, j := range columns {
		isSelected[j] = true
		if block := p.columns[j].block; block >= 0 {
			isSelected[block] = true
		}
	}
	return slices.DeleteFunc(indexing.NewRange[int](len(p.columns)), func(j int) bool {
		block := p.columns[j].block
		return !isSelected[j] && (block < 0 || !isSelected[block])
	})
}

// isSelective reports whether columns is not empty and leaves out a substantial share of all columns.
func (p *profile) isSelective(columns []int) bool {
	maxShare := 0.7
	if len(columns) > maxColumns {
		maxShare = 0.25 // Otherwise the principal components of all columns are about the same.
	}
	return len(columns) > 0 && float64(len(columns)) <= maxShare*float64(len(p.columns))
}
