package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// chooseVariables decides which columns are variables, their weights, and which rows are fitted.
func (p *Prepared) chooseVariables(ctx context.Context, requests map[*Column]request, o Options) error {
	if err := p.splitMultiSelects(requests, o); err != nil {
		return err
	}
	pl := &planner{table: p.Table, options: o, isSurveyExport: p.Table.isSurveyExport()}
	plans, err := parallel.Map(ctx, len(p.Table.Columns), func(_ context.Context, j int) (columnPlan, error) {
		return pl.planColumn(p.Table.Columns[j], requests[p.Table.Columns[j]]), nil
	})
	if err != nil {
		return err
	}
	if o.isAutomatic(AutoOutcomes) {
		removeOutcomes(plans)
	}
	if o.isAutomatic(AutoSkips) && !o.DropIncomplete {
		for _, c := range detectSkips(plans, p.Rows) {
			// Its association with the section shows only in the missing cells, which balancing ignores.
			r := requests[c]
			r.hasWeight = true
			requests[c] = r
		}
	}
	if err := p.applyPlans(plans); err != nil {
		return err
	}
	if o.isAutomatic(AutoCategories) {
		p.convertBinaryVariables(plans)
	}
	if err := p.chooseRows(requests); err != nil {
		return err
	}
	if o.isAutomatic(AutoCopies) {
		p.discountCopies(requests)
	}
	if o.isAutomatic(AutoBalance) {
		if err := p.balanceVariables(ctx, requests); err != nil {
			return err
		}
	}
	if err := p.chooseRows(requests); err != nil {
		return err
	}
	if p.Metric == Euclidean {
		if err := p.pairLocations(requests, o.isAutomatic(AutoRoles)); err != nil {
			return err
		}
	}
	p.limitIndicators()
	for _, v := range p.Variables {
		p.Columns = append(p.Columns, v.Name)
	}
	p.recordRoles(plans)
	p.noteMissingCodes()
	p.noteSkips()
	p.noteRows()
	return nil
}

// isPreferredID reports whether a column names the rows in preference to earlier ones: the options give it that role,
// or the file declares it as the index and it holds more than row numbers.
func isPreferredID(plan columnPlan) bool {
	return plan.namesRows &&
		(plan.reason == reasonGiven || plan.column.IsIndex && (plan.isText || isIDName(plan.column.Name)))
}

func (p *Prepared) applyPlans(plans []columnPlan) error {
	if i := slices.IndexFunc(plans, isPreferredID); i >= 0 && p.IDs == nil {
		p.setID(plans[i].column)
	}
	var categoryNames []string
	for i := range plans {
		plan := &plans[i]
		if plan.err != nil {
			return plan.err
		}
		if plan.namesRows && p.IDs == nil {
			p.setID(plan.column)
		}
		p.Notes = append(p.Notes, plan.notes...)
		switch {
		case plan.values != nil:
			p.Variables, p.values = append(p.Variables, plan.variable), append(p.values, plan.values)
		case plan.isExcluded:
			p.excludeColumn(plan.column.Name, plan.reason)
		case plan.reason != "":
			p.ignoreColumn(plan.column.Name, plan.reason)
			isAmbiguousDate := plan.role == RoleDate && plan.variable.Role == ""
			if plan.variable.Name != "" && !isAmbiguousDate && !plan.role.isUnused() {
				p.unused = append(p.unused, plan.variable)
			}
			if isUnsupportedCategory(plan.reason) {
				categoryNames = append(categoryNames, plan.column.Name)
			}
		}
	}
	if categoryNames != nil {
		p.addNote("Options.Metric=gower would use %s as categories.", text.List(categoryNames))
	}
	return nil
}

// convertBinaryVariables makes columns of 0 and 1 yes/no variables if the table has other categories.
func (p *Prepared) convertBinaryVariables(plans []columnPlan) {
	if !slices.ContainsFunc(p.Variables, func(v Variable) bool { return v.Indicators != nil }) {
		return
	}
	j := 0
	for i := range plans {
		plan := &plans[i]
		if plan.values == nil {
			continue
		}
		v := &p.Variables[j]
		j++
		if v.Kind != Numeric || v.Role != "" || v.Transform != "" || v.MissingCodes != nil ||
			!isBinaryCoded(plan.values) {
			continue
		}
		if low, high := findRange(plan.values); low == 0 && high == 1 {
			v.Kind, v.Role, v.Levels, v.Indicators = YesNo, RoleCategory, []string{"0", "1"}, []int{0, 1}
			plan.role, plan.reason = RoleCategory, "it is 0 or 1"
		}
	}
}

func (p *Prepared) ignoreColumn(name, reason string) {
	p.Ignored = append(p.Ignored, Ignored{Column: name, Reason: reason})
}

func (p *Prepared) excludeColumn(name, reason string) {
	p.Ignored = append(p.Ignored, Ignored{Column: name, Reason: reason, IsExcluded: true})
}

// removeVariables leaves out each variable that has a reason.
func (p *Prepared) removeVariables(reasons []string) {
	keptCount := 0
	for j, v := range p.Variables {
		if reasons[j] != "" {
			p.ignoreColumn(v.Name, reasons[j])
			p.unused = append(p.unused, v)
			continue
		}
		p.Variables[keptCount], p.values[keptCount] = v, p.values[j]
		keptCount++
	}
	p.Variables, p.values = p.Variables[:keptCount], p.values[:keptCount]
	p.removeUnusedFilters()
}

// chooseRows classifies the rows, and removes the variables that are useless in the fitted ones, until both are stable.
func (p *Prepared) chooseRows(requests map[*Column]request) error {
	for p.classifiedVariableCount != len(p.Variables) || len(p.Variables) == 0 {
		if len(p.Variables) == 0 {
			return p.newNoVariablesError()
		}
		p.classifyRows()
		if len(p.Fitted) == 0 && p.DropIncomplete {
			return errors.New("every row has a missing cell, so Options.DropIncomplete leaves none")
		}
		if len(p.Fitted) == 0 {
			return errors.New("every row is over half missing; choose more complete columns with Options.Columns")
		}
		if len(p.Fitted) == p.Rows {
			break
		}
		reasons := make([]string, len(p.Variables))
		for j, v := range p.Variables {
			r := requests[p.getColumn(v.Name)]
			if reason := describeUselessValues(p.Values(j), r.isSelected || r.role != "" || v.Skip != nil); reason != "" {
				reasons[j] = reason + " in the fitted rows"
			}
		}
		p.removeVariables(reasons)
	}
	return nil
}

func (p *Prepared) getColumn(name string) *Column { return p.Table.findByName(name)[0] }

func (p *Prepared) newNoVariablesError() error {
	const maxListedColumns = 5
	if p.Rows == 1 {
		return errors.New("the table has only one row")
	}
	parts := []string{"no column is left to cluster on"}
	for _, c := range p.Ignored[:min(len(p.Ignored), maxListedColumns)] {
		parts = append(parts, text.Quote(c.Column)+": "+c.Reason)
	}
	remedy := "Options.Columns names the variables"
	if slices.ContainsFunc(p.Ignored, func(c Ignored) bool { return isUnsupportedCategory(c.Reason) }) {
		remedy = `Options.Metric=gower uses text as categories, and so does Options.Roles="*=category"`
	}
	return fmt.Errorf("%s (%s)", strings.Join(parts, "; "), remedy)
}

// noteMissingCodes adds a note for each set of codes and labels that are read as missing.
func (p *Prepared) noteMissingCodes() {
	const maxListedLabels = 3
	p.noteGroups(func(v *Variable) string {
		var items []string
		for _, code := range v.MissingCodes {
			items = append(items, v.FormatValue(code))
		}
		for _, label := range v.MissingLabels[:min(len(v.MissingLabels), maxListedLabels)] {
			items = append(items, text.Quote(label))
		}
		if excess := len(v.MissingLabels) - maxListedLabels; excess > 0 {
			items = append(items, text.Count(excess, "other value"))
		}
		return strings.Join(items, ", ")
	}, func(description string, names []string) {
		p.addNote("Read as missing: %s in %s.", description, text.List(names))
	})
}

// noteGroups groups the variables by their description, and calls addNote for each that is not empty.
func (p *Prepared) noteGroups(describe func(v *Variable) string, addNote func(description string, names []string)) {
	var descriptions []string
	namesByDescription := map[string][]string{}
	for j := range p.Variables {
		v := &p.Variables[j]
		if description := describe(v); description != "" {
			if namesByDescription[description] == nil {
				descriptions = append(descriptions, description)
			}
			namesByDescription[description] = append(namesByDescription[description], v.Name)
		}
	}
	for _, description := range descriptions {
		addNote(description, namesByDescription[description])
	}
}
