package screening

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/representation"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

// proposeRepresentations returns the representations that the options of the table's preparation leave open.
func proposeRepresentations(ctx context.Context, sample *space.Space, input Input) ([]representation.Fitted, error) {
	options, preparation := input.Options, input.Preparation
	isProjected := preparation.Components != nil || preparation.Reduction != nil
	request := representation.Input{
		X: mat.NewDense(sample.N(), sample.P(), sample.Rows()), Blocks: sample.Blocks(), Seed: input.Seed,
		PreparedOnly:    input.PreparedOnly || input.OmittedColumns != nil,
		FixedScale:      isProjected || options.Scale != "" || len(options.Weights) > 0,
		FixedTransforms: isProjected || len(options.Log)+len(options.Log1p) > 0,
		FixedColumns:    isProjected || len(options.Columns)+len(options.Weights) > 0,
	}
	if !isProjected {
		request.Columns, request.OmittedColumns = listColumns(preparation), input.OmittedColumns
	}
	return representation.Propose(ctx, request)
}

func listColumns(preparation *table.Preparation) (columns []representation.Column) {
	for _, coordinate := range preparation.Coordinates() {
		column := representation.Column{Name: coordinate.Name, Center: coordinate.Center, Spread: coordinate.Spread}
		if sphere := preparation.Variables[coordinate.Variable].Sphere; sphere != nil {
			column.Partner = sphere.Partner
		}
		columns = append(columns, column)
	}
	return columns
}

// deriveGeometry returns the options for the space of a representation of the sample.
func deriveGeometry(proposal representation.Fitted, sample *space.Space) space.Options {
	options := space.Options{Memory: sample.Memory(), Blocks: proposal.Blocks}
	if sources := proposal.Representation.ListSourceColumns(); len(sources) == sample.P() {
		options.Imputed = sample.Imputed()
	}
	return options
}
