// Package frames converts results to the data frames of the Python and R packages.
package frames

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/pipeline"
	"github.com/clustwise/clustwise/internal/platform/frame"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/schema"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/table"
)

// newLabelColumn returns the labels as the user's clusterNames or, if those are nil, as 1 to K. Noise is -1, and a
// dropped row is missing. The column holds integers unless a name is not one.
func newLabelColumn(name string, labels partition.Partition, clusterNames []string, droppedRows []int) frame.Column {
	integers := make([]int32, len(clusterNames))
	for k, clusterName := range clusterNames {
		value, _ := strconv.ParseInt(clusterName, 10, 32)
		if strconv.FormatInt(value, 10) != clusterName || value == frame.MissingInt32 {
			return frame.NewTextColumn(name, mapLabels(labels, clusterNames, "-1", "", droppedRows))
		}
		integers[k] = int32(value)
	}
	if clusterNames == nil {
		integers = indexing.NewRange[int32](labels.K() + 1)[1:]
	}
	return frame.NewIntegerColumn(name, mapLabels(labels, integers, -1, frame.MissingInt32, droppedRows))
}

// mapLabels returns for each row the value of its cluster, or else noise, or missing if the row was dropped.
func mapLabels[T any](labels partition.Partition, values []T, noise, missing T, droppedRows []int) []T {
	cells := make([]T, len(labels))
	for row, label := range labels {
		cells[row] = noise
		if label >= 0 {
			cells[row] = values[label]
		}
	}
	for _, row := range droppedRows {
		cells[row] = missing
	}
	return cells
}

// WriteLabels writes a column of labels for each clustering.
func WriteLabels(w io.Writer, r *clustwise.Result) error {
	var columns []frame.Column
	for _, c := range schema.ListLabelledClusterings(r) {
		columns = append(columns, newLabelColumn(c.Name, c.Labels, c.ClusterNames, r.Rows.Dropped))
	}
	return frame.Write(w, r.Data.Rows, columns)
}

// WriteProbabilities writes a column of posterior probabilities for each cluster of each mixture, with missing cells
// in the rows that were not fitted. data is the table of r.
func WriteProbabilities(ctx context.Context, w io.Writer, r *clustwise.Result, data *table.Table) error {
	isUnfitted := make([]bool, r.Data.Rows)
	for _, row := range slices.Concat(r.Rows.Sparse, r.Rows.Dropped) {
		isUnfitted[row] = true
	}
	var columns []frame.Column
	for _, c := range schema.ListMixtures(r) {
		computePosterior, err := pipeline.NewPosteriorFunc(ctx, r, &c, data)
		if err != nil {
			return err
		}
		posterior, err := computePosterior(ctx, 0, r.Data.Rows-len(r.Rows.Sparse)-len(r.Rows.Dropped))
		if err != nil {
			return err
		}
		for k := range c.K {
			cells, offset := make([]float64, r.Data.Rows), k
			for row := range cells {
				if isUnfitted[row] {
					cells[row] = math.NaN()
					continue
				}
				cells[row] = posterior[offset]
				offset += c.K
			}
			columns = append(columns, frame.NewFloatColumn(fmt.Sprintf("%s_%d", c.Name, k+1), cells))
		}
	}
	return frame.Write(w, r.Data.Rows, columns)
}

// WritePrediction writes each new row's cluster, its distance to the nearest training row, whether that is far, and
// its status with the reason.
func WritePrediction(w io.Writer, p *clustwise.Prediction) error {
	distances := slices.Clone(p.Distance)
	for _, row := range p.Dropped {
		distances[row] = math.NaN()
	}
	clusters := newLabelColumn("cluster", p.Labels, p.ClusterNames, p.Dropped)
	return frame.Write(w, len(p.Labels), []frame.Column{
		clusters, frame.NewFloatColumn("distance", distances), frame.NewBooleanColumn("far", p.Far, p.Dropped),
		frame.NewTextColumn("status", p.Status), frame.NewTextColumn("reason", p.Reason),
	})
}

// ListClusterNames returns the text of each cluster's label.
func ListClusterNames(c *clustwise.Clustering) []string {
	names := make([]string, c.Labels.K())
	for k := range names {
		names[k] = c.FormatLabel(int32(k))
	}
	return names
}
