// Package plotdata computes what the HTML report draws: projections of the rows, colours that match
// across clusterings, silhouettes, distributions by cluster and the agreement between clusterings.
//
// Coordinates are quantised, and on a large table the statistics come from a sample.
package plotdata

import (
	"context"

	"github.com/clustwise/clustwise/internal/calibrate"
	"github.com/clustwise/clustwise/internal/describe"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/representation"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

const (
	maxDrawnRows = 5000 // Larger tables are thinned to about this many.
	maxDetailedK = 60   // Clusterings with more clusters get nothing that is shown cluster by cluster.
)

// A View holds what is drawn of one table.
type View struct {
	Rows    []int `json:"rows"`              // The table's rows that are drawn, from 0. Each [Column] follows them.
	Thinned bool  `json:"thinned,omitempty"` // They are a sample of the fitted rows.

	Axes      []Axis     `json:"axes,omitempty"`      // From the greatest variance down; none if all rows are equal.
	Scaling   bool       `json:"scaling,omitempty"`   // The axes come from distances, by classical scaling.
	Embedding *Embedding `json:"embedding,omitempty"` // Only if the first two axes hide the clusters.
	// Represented says that Axes and Embedding are of the rows in the first clustering's representation.
	Represented bool `json:"represented,omitempty"`
	// Variables holds, of a wide table, those that best separate the first clusterings' clusters.
	Variables []Variable `json:"variables,omitempty"`

	SilhouetteRows int `json:"silhouette_rows,omitempty"` // The sample size, if silhouettes are estimates.

	Clusterings []Clustering       `json:"clusterings"`
	Agreement   *Agreement         `json:"agreement,omitempty"`
	Random      map[int]RandomBand `json:"random,omitempty"` // By K.
}

// A Clustering holds what is drawn of one partition. Whatever is listed by cluster follows its labels.
type Clustering struct {
	Name string `json:"name"`
	// Colours numbers the clusters from 0 so that alike clusters of different clusterings are equal.
	// The known classes have their own numbers.
	Colours []int `json:"colours"`
	// Discriminant holds the coefficients on the axes of the two directions that best separate the clusters.
	Discriminant  [][]float32    `json:"discriminant,omitempty"`
	Silhouettes   []Silhouette   `json:"silhouettes,omitempty"`
	Distributions []Distribution `json:"distributions,omitempty"` // By descending explained variance.

	Description *describe.Description `json:"description,omitempty"`
}

// Input is a table and its clusterings, the most important first.
type Input struct {
	Data     *table.Prepared
	Space    *space.Space  // Of the fitted rows.
	Geometry space.Options // What Space was made with.
	Names    []string
	Labels   []partition.Partition // Of the fitted rows.
	Pools    []calibrate.Pool
	Seed     uint64
	// LowCost limits the view's pass over the distances and omits the embedding, for a run that is itself cheap.
	LowCost bool
	// Representations map Data.X to the coordinates in which each clustering was fitted. A nil or missing entry
	// is the identity.
	Representations []*representation.Representation

	Described map[string]describe.Description // By name: those that need not be made again.
}

func (in Input) getRepresentation(clusteringIndex int) *representation.Representation {
	if clusteringIndex < len(in.Representations) {
		return in.Representations[clusteringIndex]
	}
	return nil
}

// Make computes the view. It does not depend on the number of threads.
func Make(ctx context.Context, in Input) (*View, error) {
	drawn := in.drawSample(ctx, maxDrawnRows)
	v := &View{
		Rows: drawn.data.Fitted, Thinned: drawn.space != in.Space,
		Clusterings: make([]Clustering, len(in.Names)), Random: computeRandomBands(in.Pools),
	}
	for i, name := range in.Names {
		v.Clusterings[i].Name = name
	}
	// Each part writes fields of its own.
	parts := []func(context.Context, Input, sample) error{
		v.addProjections, v.addDescriptions, v.addSilhouettes, v.addVariables, v.addColours, v.addAgreement,
	}
	return v, parallel.For(ctx, len(parts), func(ctx context.Context, i int) error { return parts[i](ctx, in, drawn) })
}

func hasDetails(p partition.Partition) bool {
	k := p.K()
	return k > 0 && k <= maxDetailedK
}
