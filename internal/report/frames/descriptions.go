package frames

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/describe"
	"github.com/clustwise/clustwise/internal/platform/frame"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// FindDescription returns the description of c, from the advice or else from the report's data.
func FindDescription(r *clustwise.Result, c *clustwise.Clustering) (*describe.Description, error) {
	if r.Advice != nil {
		if description, ok := r.Advice.Descriptions[c.Name]; ok {
			return &description, nil
		}
	}
	if r.View != nil {
		for _, drawn := range r.View.Clusterings {
			if drawn.Name == c.Name && drawn.Description != nil {
				return drawn.Description, nil
			}
		}
	}
	return nil, fmt.Errorf("the result does not describe %s; compare it again with Options.Describe=%s",
		text.Quote(c.Name), c.Name)
}

// collect returns one value for each item.
func collect[Item, Value any](items []Item, getValue func(Item) Value) []Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = getValue(item)
	}
	return values
}

// WriteRules writes a row for each cluster of c. The cells of a cluster with no rule are missing.
func WriteRules(w io.Writer, c *clustwise.Clustering, description *describe.Description) error {
	clusters := description.Clusters
	rules := collect(clusters, func(cluster describe.Cluster) describe.Rule {
		if cluster.Rule == nil {
			return describe.Rule{Precision: math.NaN(), Recall: math.NaN()}
		}
		return *cluster.Rule
	})
	return frame.Write(w, len(clusters), []frame.Column{
		newLabelColumn("cluster", indexing.NewRange[int32](len(clusters)), c.ClusterNames, nil),
		frame.NewTextColumn("name", collect(clusters, func(k describe.Cluster) string { return k.Name })),
		frame.NewIntegerColumn("size", collect(c.Sizes, func(size int) int32 { return int32(size) })),
		frame.NewTextColumn("rule", collect(rules, func(r describe.Rule) string { return r.Text })),
		frame.NewFloatColumn("precision", collect(rules, func(r describe.Rule) float64 { return r.Precision })),
		frame.NewFloatColumn("recall", collect(rules, func(r describe.Rule) float64 { return r.Recall })),
		frame.NewBooleanColumn("held_out", collect(rules, func(r describe.Rule) bool { return r.IsHeldOut }), nil),
		frame.NewTextColumn("sql", collect(rules, func(r describe.Rule) string { return r.SQL })),
	})
}

// WriteProfiles writes a row for each statistic of each column, with its value overall and in each cluster. A date is
// in days since 1970, and a duration in seconds.
func WriteProfiles(w io.Writer, c *clustwise.Clustering, description *describe.Description) error {
	type row = describe.ProfileRow
	rows := description.Profile
	columns := []frame.Column{
		frame.NewTextColumn("column", collect(rows, func(r row) string { return r.Column })),
		frame.NewTextColumn("statistic", collect(rows, func(r row) string { return r.Statistic })),
		frame.NewTextColumn("level", collect(rows, func(r row) string { return r.Level })),
		frame.NewBooleanColumn("unused", collect(rows, func(r row) bool { return r.IsUnused }), nil),
		frame.NewFloatColumn("overall", collect(rows, func(r row) float64 { return getOrNaN(r.Overall) })),
	}
	for k := range description.Clusters {
		values := collect(rows, func(r row) float64 { return getOrNaN(r.Values[k]) })
		name := c.FormatLabel(int32(k))
		if slices.Contains([]string{"column", "statistic", "level", "unused", "overall"}, name) {
			name = "cluster " + name
		}
		columns = append(columns, frame.NewFloatColumn(name, values))
	}
	return frame.Write(w, len(rows), columns)
}

func getOrNaN(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}
