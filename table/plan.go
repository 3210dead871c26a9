package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
)

const (
	reasonIgnored       = "it is in Options.Ignore"
	reasonNotSelected   = "it is not in Options.Columns"
	reasonZeroWeight    = "its weight is 0"
	reasonText          = "it is text"
	reasonYesNo         = "it is yes/no, not numbers"
	reasonCategorical   = "it is categorical"
	reasonMostlyMissing = "it is over half missing"
	reasonGiven         = "Options.Roles says so"
)

// A planner decides the use of each column, independently of the decisions on the others.
type planner struct {
	table          *Table
	options        Options
	isSurveyExport bool
}

// A columnPlan is the decision on one column.
type columnPlan struct {
	column  *Column
	request request
	isText  bool
	role    Role
	reason  string // For the role or, if values is nil, for leaving the column out.

	variable Variable
	values   []float64

	// If the column is left out only for being over half missing: its values, and the reason for its role.
	mostlyMissingValues []float64
	roleReason          string

	isExcluded bool // The options leave it out.
	namesRows  bool
	notes      []string
	err        error
}

// describeExclusion returns why the options exclude the column, or "".
func (r request) describeExclusion(hasSelection bool) (reason string) {
	switch {
	case r.isIgnored:
		return reasonIgnored
	case hasSelection && !r.isSelected:
		return reasonNotSelected
	case r.hasWeight && r.weight == 0:
		return reasonZeroWeight
	}
	return ""
}

func (pl *planner) planColumn(c *Column, r request) columnPlan {
	plan := columnPlan{column: c, request: r}
	if r.isID || r.isTruth {
		return plan
	}
	plan.reason = r.describeExclusion(len(pl.options.Columns) > 0)
	if plan.reason != "" {
		plan.isExcluded = true
		return plan
	}
	if r.role == RoleOutcome {
		r.role = ""
		plan = pl.planColumn(c, r)
		if !plan.role.isUnused() {
			plan.markAsOutcome(reasonGiven)
		}
		return plan
	}
	plan.isText = c.isText()
	isInferred := pl.options.isAutomatic(AutoRoles) && !r.isOrdinal && !r.isCategorical
	switch {
	case r.role != "":
		plan.role, plan.reason = r.role, reasonGiven
		plan.namesRows = r.role == RoleID && c.isDistinct()
	case isInferred:
		plan.role, plan.reason = pl.inferRole(c, r, plan.isText)
		plan.namesRows = plan.reason == reasonNamesRows || plan.reason == reasonNumbersRows
	case !r.isRequired():
		plan.reason = pl.table.detectRowID(c)
		plan.namesRows = plan.reason != ""
	}
	if !plan.namesRows && !plan.role.isUnused() {
		plan.err = pl.planVariable(&plan)
	}
	return plan
}

// planVariable sets the variable and its values, or else the reason for leaving the column out.
func (pl *planner) planVariable(plan *columnPlan) error {
	c, r, v := plan.column, plan.request, &plan.variable
	r.isCategorical = r.isCategorical || plan.role == RoleCategory
	var err error
	*v, err = newVariable(c, r, plan.isText)
	if err != nil {
		return err
	}
	if isUsable, err := plan.applyRole(); !isUsable {
		return err
	}
	hasIndicators := (v.Kind == Categorical || v.Kind == YesNo) && pl.options.getMetric() == Euclidean &&
		(pl.options.isAutomatic(AutoCategories) || r.role != "")
	if !hasIndicators && !supportsKind(pl.options.getMetric(), v.Kind) {
		return pl.rejectCategories(plan)
	}
	if hasIndicators {
		plan.useSpelledLevels()
	} else if v.Kind == Categorical {
		v.Levels = c.listLevels()
		plan.notes = append(plan.notes, describeSimilarLevels(c.Name, v.Levels)...)
	}
	detectsCodes := pl.options.isAutomatic(AutoMissingCodes) && v.Kind == Numeric && r.role != RoleQuantity
	if detectsCodes && v.Role != RoleDate && v.Role != RoleDuration {
		v.MissingCodes = detectMissingCodes(c.Numbers, splitName(c.Name))
		v.MissingLabels = listNonAnswers(c)
	}
	values, _, err := v.readValues(c, plan.handleCellError)
	if err != nil {
		return err
	}
	if detectsCodes && v.Role == RoleDate {
		v.MissingCodes = detectPlaceholderDates(values)
		values = replaceCodes(values, v.MissingCodes)
	}
	plan.setValues(values, hasIndicators)
	return nil
}

// setValues completes the variable and sets its values, or else the reason why they are useless.
func (plan *columnPlan) setValues(values []float64, hasIndicators bool) {
	const minCoverage = 0.2
	r, v := plan.request, &plan.variable
	reason := describeUselessValues(values, r.isSelected || r.role != "")
	if reason != "" && reason != reasonMostlyMissing {
		plan.reason = reason
		return
	}
	isRare := hasIndicators && v.assignIndicators(values, maxIndicatorCount) < minCoverage && !r.isRequired()
	v.setFormat(plan.column, values)
	switch {
	case reason != "":
		plan.roleReason, plan.reason = plan.reason, reason
		if low, high := findRange(values); low < high && !isRare {
			plan.mostlyMissingValues = values
		}
	case isRare:
		plan.role, plan.reason = RoleText, "nearly all of its values are rare"
	default:
		plan.values = values
		if v.Role == "" && !r.isSelected && hasOnlyDateSerials(values) {
			plan.notes = append(plan.notes, fmt.Sprintf("Column %s is used as a variable, but may be a spreadsheet's "+
				"serial numbers of dates; Options.Ignore leaves it out.", text.Quote(v.Name)))
		}
	}
}

// applyRole adapts the variable to its role. If isUsable is false and err is nil, it has set the reason.
func (plan *columnPlan) applyRole() (isUsable bool, err error) {
	c, v := plan.column, &plan.variable
	switch plan.role {
	case RoleQuantity, RoleDuration, RoleLatitude, RoleLongitude:
		v.Kind, v.Levels = Numeric, nil
	case RoleDate, roleDayFirstDate, roleMonthFirstDate, roleYearFirstDate:
		order, isKnown := strings.CutPrefix(string(plan.role), string(RoleDate)+"-")
		if !isKnown {
			order, _, isKnown = inferDateOrder(c)
		}
		plan.role = RoleDate
		if !isKnown {
			plan.reason = fmt.Sprintf("the order of day and month in its dates is ambiguous; give it with "+
				"Options.Roles=%s, %s or %s", text.Quote(c.Name+"="+string(roleDayFirstDate)), roleMonthFirstDate,
				roleYearFirstDate)
			if plan.request.isRequired() {
				return false, fmt.Errorf("column %s: %s", text.Quote(c.Name), plan.reason)
			}
			return false, nil
		}
		v.Kind, v.Levels, v.DateOrder = Numeric, nil, order
	case RoleCheckbox:
		levels := slices.DeleteFunc(c.listLevelsUpTo(maxLevelCount), func(level string) bool { return level == "0" })
		v.Kind, v.Levels = YesNo, []string{uncheckedLevel, "checked"}
		if c.isOption {
			v.Levels = []string{"no", "yes"}
		} else if len(levels) == 1 {
			v.Levels[1] = levels[0]
		}
	case RoleOrdinal:
		if v.Kind == Ordinal {
			return true, nil // Options.Ordinal has given the levels.
		}
		v.Kind = Ordinal
		v.Levels, v.MissingLabels = orderLevels(c.listLevelsUpTo(maxLevelCount))
		if v.Levels == nil && plan.isText {
			return false, newUnknownOrderError(c)
		}
		if v.Levels == nil {
			v.Levels = c.listNumericLevels()
			err = c.checkNumbers()
			return err == nil, err
		}
	}
	v.Role = plan.role
	return true, nil
}

// handleCellError reads an invalid cell as missing in a column that was only inferred to hold dates or durations.
func (plan *columnPlan) handleCellError(row int, err error) error {
	v := &plan.variable
	if plan.request.role != "" || v.Role != RoleDate && v.Role != RoleDuration ||
		len(v.MissingLabels) == maxLevelCount {
		return err
	}
	v.MissingLabels = append(v.MissingLabels, plan.column.Cell(row))
	return nil
}

// listNonAnswers returns the distinct cells such as "Don't know" among a column's numbers.
func listNonAnswers(c *Column) (cells []string) {
	for i, cell := range c.Text {
		if c.IsWord(i) && !slices.Contains(cells, cell) {
			if !isNonAnswer(cell) {
				break
			}
			cells = append(cells, cell)
		}
	}
	return cells
}

// useSpelledLevels gives a variable with indicators its levels as the file spells them.
func (plan *columnPlan) useSpelledLevels() {
	v := &plan.variable
	if v.Role == RoleCheckbox {
		return
	}
	plan.role, v.Role, v.Kind = RoleCategory, RoleCategory, Categorical
	v.Levels = plan.column.listLevels()
	if levels := findYesNoLevels(v.Levels); levels != nil {
		v.Kind, v.Levels = YesNo, levels
	}
	plan.reason = cmp.Or(plan.reason, "it has "+text.Count(len(v.Levels), "distinct value"))
}

// isUnsupportedCategory reports whether the reason is one that [planner.rejectCategories] gives.
func isUnsupportedCategory(reason string) bool {
	return reason == reasonText || reason == reasonYesNo || reason == reasonCategorical
}

func supportsKind(metric string, kind Kind) bool {
	return kind == Numeric || kind == Ordinal || metric == Gower || kind == YesNo && metric == Jaccard
}

// rejectCategories leaves out a categorical column that the metric cannot use.
func (pl *planner) rejectCategories(plan *columnPlan) error {
	plan.reason = reasonText
	if plan.request.isCategorical || plan.column.Categorical || !plan.isText {
		plan.reason = reasonCategorical
	} else if plan.variable.Kind == YesNo {
		plan.reason = reasonYesNo
	}
	if plan.request.isSelected || plan.request.role != "" {
		return fmt.Errorf("column %s %s, which %s distance cannot use; Options.Metric=gower can",
			text.Quote(plan.column.Name), strings.TrimPrefix(plan.reason, "it "), pl.options.getMetric())
	}
	return nil
}

func (v *Variable) setFormat(c *Column, values []float64) {
	const minDaysWithoutTime = 10
	switch v.Role {
	case RoleDate:
		v.Format = dateFormat
		hasTime := slices.ContainsFunc(values, func(days float64) bool { return days > math.Floor(days) })
		if low, high := findRange(values); hasTime && high-low < minDaysWithoutTime {
			v.Format = timeFormat
		}
	case RoleDuration:
		v.Format = minutesFormat
		if slices.ContainsFunc(c.Text, func(cell string) bool { return cell != "" && strings.Count(cell, ":") != 1 }) {
			v.Format = hoursFormat
		}
	}
}

// describeUselessValues returns why the values cannot be a variable, or "". Required ones only need to exist.
func describeUselessValues(values []float64, isRequired bool) (reason string) {
	missingCount, varies, first := 0, false, math.NaN()
	for _, v := range values {
		switch {
		case math.IsNaN(v):
			missingCount++
		case math.IsNaN(first):
			first = v
		case v != first:
			varies = true
		}
	}
	switch {
	case missingCount == len(values):
		return "it is empty"
	case isRequired:
		return ""
	case 2*missingCount > len(values):
		return reasonMostlyMissing
	case !varies:
		return "it is constant"
	}
	return ""
}
