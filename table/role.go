package table

import "slices"

// A Role says what a column means, and hence how it is prepared.
type Role string

// The roles of variables.
const (
	RoleQuantity  Role = "quantity"
	RoleCategory  Role = "category"
	RoleOrdinal   Role = "ordinal"
	RoleCheckbox  Role = "checkbox" // An empty cell means "no".
	RoleDate      Role = "date"     // Its values are days since 1970-01-01.
	RoleDuration  Role = "duration" // Its values are seconds.
	RoleLatitude  Role = "latitude"
	RoleLongitude Role = "longitude"

	RoleMultiSelect Role = "multiselect" // See [MultiSelect].
	RoleOutcome     Role = "outcome"     // It describes the clusters, but takes no part in finding them.
)

// The roles of columns that are left out.
const (
	RoleID       Role = "id"
	RoleCode     Role = "code" // A postcode, a telephone number or the like.
	RoleMetadata Role = "metadata"
	RoleText     Role = "text"
)

// Values of Options.Roles that also give the order of day and month.
const (
	roleDayFirstDate   = RoleDate + "-" + dayFirst
	roleMonthFirstDate = RoleDate + "-" + monthFirst
	roleYearFirstDate  = RoleDate + "-" + yearFirst
)

// RoleNames lists the values of Options.Roles.
func RoleNames() []string {
	var names []string
	for _, role := range []Role{
		RoleQuantity, RoleCategory, RoleOrdinal, RoleCheckbox, RoleMultiSelect, RoleDate, roleDayFirstDate,
		roleMonthFirstDate, roleYearFirstDate, RoleDuration, RoleLatitude, RoleLongitude, RoleOutcome, RoleID,
		RoleCode, RoleMetadata, RoleText,
	} {
		names = append(names, string(role))
	}
	return names
}

func (r Role) isUnused() bool {
	return slices.Contains([]Role{RoleID, RoleCode, RoleMetadata, RoleText}, r)
}

// A ColumnRole records the role of a column that is not a plain quantity.
type ColumnRole struct {
	Column string  `json:"column"`
	Role   Role    `json:"role"`
	Reason string  `json:"reason"`
	Weight float64 `json:"weight"` // Of its term in the distance; 0 if the column is left out.
}

// The automatic choices, which Options.NoAuto turns off.
const (
	AutoRoles          = "roles"           // Infer identifiers, codes, dates, ordered answers and so on.
	AutoOutcomes       = "outcomes"        // Leave out known classes, outcomes and predictions.
	AutoCopies         = "copies"          // Count variables that repeat each other once.
	AutoSkips          = "skips"           // Tell cells that do not apply from missing ones.
	AutoMissingCodes   = "missing-codes"   // Read values such as -999 as missing.
	AutoCategories     = "categories"      // Give categories coordinates.
	AutoBalance        = "balance"         // Weight variables by their association with the others.
	AutoImputation     = "imputation"      // Estimate missing cells from the rest of their row.
	AutoDistanceMatrix = "distance-matrix" // Recognise a matrix of distances.
	autoAll            = "all"
)

// AutomaticChoices lists the values of Options.NoAuto.
func AutomaticChoices() []string {
	return []string{
		AutoRoles, AutoOutcomes, AutoCopies, AutoSkips, AutoMissingCodes, AutoCategories, AutoBalance, AutoImputation,
		AutoDistanceMatrix, autoAll,
	}
}

// isAutomatic reports whether an automatic choice is in effect.
func (o Options) isAutomatic(choice string) bool {
	if !o.Automatic || slices.Contains(o.NoAuto, choice) || slices.Contains(o.NoAuto, autoAll) {
		return false
	}
	switch choice {
	case AutoDistanceMatrix:
		return o.Metric == ""
	case AutoOutcomes:
		return o.isAutomatic(AutoRoles)
	case AutoRoles, AutoMissingCodes:
		return o.getMetric() != Gower && o.getMetric() != Precomputed
	}
	return o.getMetric() == Euclidean
}

// recordRoles fills Roles from the plans, once the variables and their weights are final.
func (p *Prepared) recordRoles(plans []columnPlan) {
	variables, reasons := make(map[string]*Variable, len(p.Variables)), make(map[string]string, len(p.Ignored))
	for j := range p.Variables {
		variables[p.Variables[j].Name] = &p.Variables[j]
	}
	for _, ignored := range p.Ignored {
		reasons[ignored.Column] = ignored.Reason
	}
	for i := range plans {
		plan := &plans[i]
		entry := ColumnRole{Column: plan.column.Name, Role: plan.role, Reason: plan.reason}
		if v := variables[entry.Column]; v != nil {
			entry.Weight = v.Weight
			if v.Sphere != nil {
				entry.Role, entry.Reason = v.Role, "it is a position on the globe, with "+v.Sphere.describePartner()
			}
		} else if reason := reasons[entry.Column]; reason != "" {
			entry.Reason = reason
		}
		if entry.Role != "" && entry.Reason != "" {
			p.Roles = append(p.Roles, entry)
		}
	}
}
