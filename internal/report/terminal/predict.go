package terminal

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/internal/predict"
	"github.com/clustwise/clustwise/partition"
)

// Prediction prints the clusters' shares beside those in training, the first rows, and the rows that need attention.
func (p *Printer) Prediction(r *clustwise.Prediction) {
	p.printParagraph("%s assigned to the %s of %s.",
		text.Count(r.Drift.Rows, "row"), text.Count(r.K, "cluster"), r.Clustering)
	for _, note := range r.Notes {
		p.printParagraph("%s", note)
	}
	p.printPredictedShares(r)
	p.printPredictedRows(r)
	p.printRowStatuses(r)
}

func (p *Printer) printPredictedShares(r *clustwise.Prediction) {
	const maxClusters = 30
	rows := [][]cell{newCells("cluster", "", "rows", "share", "in training")}
	for k, c := range r.Drift.Clusters[:min(maxClusters, len(r.Drift.Clusters))] {
		label, name := c.Cluster, ""
		if k == r.K {
			label = "noise"
		} else if r.SegmentNames != nil {
			name = r.SegmentNames[k]
		}
		rows = append(rows, newCells(label, name, strconv.Itoa(c.Rows),
			fmt.Sprintf("%.1f%%", 100*c.Share), fmt.Sprintf("%.1f%%", 100*c.TrainingShare)))
	}
	p.startSection()
	p.printTable(2, rows)
	if omittedCount := len(r.Drift.Clusters) - maxClusters; omittedCount > 0 {
		p.printParagraph("and %d more; --json and --out give them all.", omittedCount)
	}
}

func (p *Printer) printPredictedRows(r *clustwise.Prediction) {
	const maxRows = 20
	rows := [][]cell{newCells(cmp.Or(r.IDColumn, "row"), "cluster", "")}
	for i, k := range r.Labels[:min(maxRows, len(r.Labels))] {
		label, remark := formatClusterName(r.ClusterNames, int(k)), cell{r.Status[i], cautionary}
		switch r.Status[i] {
		case predict.StatusOK:
			remark = cell{}
		case predict.StatusRejected:
			label = ""
		}
		rows = append(rows, append(newCells(formatRowName(r.IDs, i), label), remark))
	}
	p.startSection()
	p.printTable(3, rows)
	if len(r.Labels) > maxRows {
		p.printParagraph("and %d more; --csv, --json and --out give them all.", len(r.Labels)-maxRows)
	}
}

func (p *Printer) printRowStatuses(r *clustwise.Prediction) {
	const maxReasons, maxFarRows = 5, 10
	if r.Drift.RejectedRows+r.Drift.FarRows+len(r.Drift.Warnings) > 0 {
		p.startSection()
	}
	if len(r.Dropped) > 0 {
		p.printParagraph("Rejected, so without a label: %s.", text.Count(len(r.Dropped), "row"))
	}
	for _, row := range r.Dropped[:min(maxReasons, len(r.Dropped))] {
		p.printItem("  ", formatRowName(r.IDs, row)+": "+r.Reason[row])
	}
	var farRows []string
	for row, isFar := range r.Far {
		if isFar {
			farRows = append(farRows, formatRowName(r.IDs, row))
		}
	}
	if farRows != nil {
		p.printParagraph("Far from every cluster, so that the label says little: %s (%s), or %.1f%%.",
			text.Count(len(farRows), "row"), text.JoinFirst(farRows, maxFarRows), 100*r.Drift.FarShare)
	}
	for _, warning := range r.Drift.Warnings {
		p.printItem("Warning: ", warning)
	}
}

// formatRowName returns a row's id, or else its number from 1.
func formatRowName(ids []string, row int) string {
	if ids != nil {
		return ids[row]
	}
	return fmt.Sprint(row + 1)
}

// formatClusterName returns the user's own name of cluster k, or else its number from 1.
func formatClusterName(names []string, k int) string {
	switch {
	case k == partition.Noise:
		return "noise"
	case k < len(names):
		return names[k]
	}
	return fmt.Sprint(k + 1)
}
