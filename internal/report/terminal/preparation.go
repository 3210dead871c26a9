package terminal

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

// A preparationView says what was done to the table.
type preparationView struct {
	heading string
	roles   []roleRow
	notes   []string // They may warn of a misread file, so each one is always printed.
}

// A roleRow lists the variables of one role.
type roleRow struct {
	label string
	names []string
}

// A preparationLayout sets how much space a preparationView takes.
type preparationLayout struct {
	showsRoles       bool
	joinsNotes       bool // In one paragraph.
	abbreviatesLists bool // Keep only the first two names of each quoted list in a note.
}

var detailedPreparation = preparationLayout{showsRoles: true}

var (
	scaleDescriptions = map[string]string{
		"standard": "standardised", "robust": "scaled by median and interquartile range",
		"range": "scaled from 0 to 1", "none": "not scaled",
	}
	roleLabels = map[string]string{
		string(table.Numeric): "numbers", string(table.RoleQuantity): "numbers",
		string(table.Categorical): "categories", string(table.RoleCategory): "categories",
		string(table.RoleOrdinal): "ordered", string(table.RoleCheckbox): "tick boxes",
		string(table.RoleDate): "dates", string(table.RoleDuration): "durations",
		string(table.RoleLatitude): "location", string(table.RoleLongitude): "location",
	}
)

func describePreparation(r *clustwise.Result) preparationView {
	const maxListedNames, maxNameWidth = 4, 30
	d := r.Data
	view := preparationView{heading: text.Count(d.Rows, "row") + " with given distances"}
	if d.Variables != nil {
		view.heading = fmt.Sprintf("%s and %s", text.Count(d.Rows, "row"), text.Count(len(d.Columns), "column"))
		if scale := scaleDescriptions[d.Scale]; scale != "" && getRepresentationSentence(r) == "" {
			view.heading += ", " + scale
		}
		if d.Metric != table.Euclidean {
			view.heading += ", with " + d.Metric + " distance"
		}
	}
	for _, variables := range indexing.GroupBy(d.Variables, getRoleLabel) {
		row := roleRow{label: getRoleLabel(variables[0])}
		for _, v := range variables {
			name := v.Name
			if source, _ := d.FindOption(name); source != nil {
				name = source.Column
			}
			row.names = append(row.names, name)
		}
		row.names = slices.Compact(row.names)
		view.roles = append(view.roles, row)
	}
	if d.Reduction != nil { // The variables are principal components, which a note describes.
		view.heading = fmt.Sprintf("%s and %s",
			text.Count(d.Rows, "row"), text.Count(len(d.Reduction.Columns), "column"))
		view.roles = []roleRow{{roleLabels[string(table.Numeric)], d.Reduction.Columns}}
	} else if c := r.Clustering(getPickName(r)); c != nil && c.Representation > 0 {
		representation := r.Representations[c.Representation-1]
		isUnnamed := func(name string) bool { return !strings.Contains(representation.Description, name) }
		if slices.ContainsFunc(representation.SelectedColumns, isUnnamed) {
			view.roles = append(view.roles, roleRow{"selected", representation.SelectedColumns})
		}
	}
	for _, columns := range indexing.GroupBy(d.Ignored, func(column table.Ignored) string { return column.Reason }) {
		reason := columns[0].Reason
		var names []string
		for _, column := range columns {
			names = append(names, truncateToWidth(column.Column, maxNameWidth))
		}
		if predicate, hasPronoun := strings.CutPrefix(reason, "it "); hasPronoun && len(names) > 1 {
			reason = "each " + predicate
		}
		view.notes = append(view.notes, fmt.Sprintf("Left out %s: %s.", text.JoinFirst(names, maxListedNames), reason))
	}
	view.notes = slices.Concat(view.notes, d.Notes, r.Notes,
		[]string{d.DescribeImputation(), getRepresentationSentence(r)})
	view.notes = slices.DeleteFunc(view.notes, func(note string) bool { return note == "" })
	return view
}

func getRoleLabel(v table.Variable) string {
	role := cmp.Or(string(v.Role), string(v.Kind))
	return cmp.Or(roleLabels[role], role)
}

func getPickName(r *clustwise.Result) string {
	if r.Advice == nil {
		return ""
	}
	return r.Advice.Pick()
}

// getRepresentationSentence describes the representation of the pick. It returns "" for the prepared table.
func getRepresentationSentence(r *clustwise.Result) string {
	if c := r.Clustering(getPickName(r)); c != nil && c.Representation > 0 {
		return r.Representations[c.Representation-1].Description
	}
	return ""
}

func (p *Printer) printPreparation(view preparationView, layout preparationLayout) {
	const labelWidth = 12
	p.printHeading("%s", view.heading)
	if layout.showsRoles {
		for _, row := range view.roles {
			p.printItem("  "+padToWidth(row.label, labelWidth), joinToWidth(row.names, lineWidth-labelWidth-2))
		}
	}
	notes := slices.Clone(view.notes)
	if layout.abbreviatesLists {
		for i, note := range notes {
			notes[i] = longQuotedList.ReplaceAllString(note, "$1 and others")
		}
	}
	if layout.joinsNotes && len(notes) > 0 {
		notes = []string{strings.Join(notes, " ")}
	}
	for _, note := range notes {
		p.printItem("  ", note)
	}
}

// longQuotedList matches what [text.List] returns for three or more items, and captures the first two.
var longQuotedList = regexp.MustCompile(`("[^"]*", "[^"]*")(?:, "[^"]*")+(?: and \d+ more)?`)

// joinToWidth joins as many names as fit in width, and counts the others.
func joinToWidth(names []string, width int) string {
	const maxNameWidth = 40
	var joined, longestFit string
	for i, name := range names {
		if i > 0 {
			joined += ", "
		}
		joined += truncateToWidth(name, maxNameWidth)
		if measureWidth(joined) > width {
			return longestFit
		}
		if candidate := fmt.Sprintf("%s and %d more", joined, len(names)-i-1); measureWidth(candidate) <= width {
			longestFit = candidate
		}
	}
	return joined
}
