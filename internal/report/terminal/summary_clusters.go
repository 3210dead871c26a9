package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/describe"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// printClusters prints the size, name and rule of the largest clusters of c, in label order.
func (p *Printer) printClusters(r *clustwise.Result, c *clustwise.Clustering, layout summaryLayout) {
	description := r.Advice.Descriptions[c.Name]
	labels := make([]int, len(description.Clusters))
	for k := range labels {
		labels[k] = k
	}
	slices.SortStableFunc(labels, func(a, b int) int { return cmp.Compare(c.Sizes[b], c.Sizes[a]) })
	shownCount := min(len(labels), layout.clusterCount)
	shown, omitted := labels[:shownCount], labels[shownCount:]
	slices.Sort(shown)

	countWidth := max(len("rows"), len(fmt.Sprint(r.Data.Rows)))
	formatPrefix := func(label, rowCount, share string) string {
		return fmt.Sprintf("%7s  %*s %5s  ", label, countWidth, rowCount, share)
	}
	labelledCount := float64(r.Data.Rows - r.Data.DroppedRows)
	formatCounts := func(label string, rowCount int) string {
		return formatPrefix(label, fmt.Sprint(rowCount), formatShare(float64(rowCount)/labelledCount))
	}
	indent := formatPrefix("", "", "")
	var rules []*describe.Rule
	for _, k := range shown {
		if rule := getShownRule(description, k); rule != nil && layout.showsRules {
			rules = append(rules, rule)
		}
	}
	titleWidth, header := lineWidth-len(indent), "what sets it apart"
	if rules != nil {
		titleWidth -= len(formatAccuracyColumns("", ""))
		header = padToWidth("name and rule", titleWidth) + formatAccuracyColumns("precision", "recall")
	}
	p.startSection()
	p.printLine(p.applyStyle(formatPrefix("Cluster", "rows", "")+header, bold))
	for _, k := range shown {
		title := formatTitle(description, description.Clusters[k], r.Rows.IDs)
		line := formatCounts(c.FormatLabel(int32(k)), c.Sizes[k]) + padToWidth(title, titleWidth)
		if rule := getShownRule(description, k); rule != nil && layout.showsRules {
			p.printLine(line + formatAccuracyColumns(formatShare(rule.Precision), formatShare(rule.Recall)))
			p.printStyledItem(indent+"  ", rule.Text, faint)
			continue
		}
		p.printLine(line)
		traits := description.Clusters[k].Traits
		if layout.showsTraits && description.Kind != describe.KindUnnamed && len(traits) > 0 &&
			strings.Contains(line, "…") {
			p.printStyledItem(indent+"  ", traits[0].Text, faint)
		}
	}
	if len(omitted) > 0 {
		rowCount := 0
		for _, k := range omitted {
			rowCount += c.Sizes[k]
		}
		p.printItem(formatCounts("others", rowCount), fmt.Sprintf("%s of at most %s; --details lists them",
			text.Count(len(omitted), "more cluster"), text.Count(c.Sizes[omitted[0]], "row")))
	}
	if c.Noise > 0 {
		p.printItem(formatCounts("-1", c.Noise), "noise: rows that fit no cluster")
	}
	if rules != nil {
		p.printStyledItem("  ", formatRuleLegend(rules), faint)
	}
}

// formatTitle returns a cluster's name or, if the columns have no meaningful names, its most typical rows.
func formatTitle(description describe.Description, cluster describe.Cluster, ids []string) string {
	if description.Kind != describe.KindUnnamed && cluster.Name != "" {
		return cluster.Name
	}
	var examples []string
	for _, example := range cluster.Examples {
		examples = append(examples, cmp.Or(example.Text, example.ID, formatRowName(ids, example.Row)))
	}
	if examples == nil {
		return "typical row " + formatRowName(ids, cluster.Typical)
	}
	return "typical rows: " + strings.Join(examples, "; ")
}

// getShownRule returns the rule of cluster k, or nil if it has none or the columns have no meaningful names.
func getShownRule(description describe.Description, k int) *describe.Rule {
	if description.Kind == describe.KindUnnamed {
		return nil
	}
	return description.Clusters[k].Rule
}

func formatAccuracyColumns(precision, recall string) string {
	return fmt.Sprintf("%10s%7s", precision, recall)
}

func formatRuleLegend(rules []*describe.Rule) string {
	legend := "Precision: share of the rule's rows that are in the cluster. Recall: share of the cluster found."
	if slices.ContainsFunc(rules, func(rule *describe.Rule) bool { return !rule.IsHeldOut }) {
		legend += " Both are optimistic, being measured on the rows that the rule was fitted to."
	}
	return legend
}

// formatShare returns a whole percentage. It rounds only 0 to 0% and only 1 to 100%.
func formatShare(share float64) string {
	switch {
	case share > 0 && share < 0.005:
		return "<1%"
	case share < 1:
		share = min(share, 0.99)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
