package plotdata

import (
	"context"
	"math"

	"github.com/clustwise/clustwise/internal/calibrate"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

// A sample is some of the fitted rows, or all.
type sample struct {
	rows    []int
	weights []float64
	space   *space.Space
	data    *table.Prepared       // For the variables' values only.
	labels  []partition.Partition // A cluster may have no row. Nil for a clustering that gets no details.
}

// drawSample draws about size rows. It keeps the small clusters of as many clusterings as fit in twice that.
func (in Input) drawSample(ctx context.Context, size int) (s sample) {
	kept := in.Labels
	for ; s.rows == nil || len(s.rows) > 2*size && len(kept) > 0; kept = kept[:len(kept)/2] {
		s.rows, s.weights = calibrate.Thin(ctx, in.Space, kept, size, in.Seed)
	}
	s.space = in.Space
	if len(s.rows) < in.Space.N() {
		s.space = in.Space.Subset(s.rows)
	}
	s.data = new(*in.Data)
	s.data.Fitted = indexing.Gather(in.Data.Fitted, s.rows)
	s.labels = make([]partition.Partition, len(in.Labels))
	for i, p := range in.Labels {
		if hasDetails(p) {
			s.labels[i] = indexing.Gather(p, s.rows)
		}
	}
	return s
}

// computePairwiseRowLimit returns the largest sample whose pairwise distances fit the operation budget. A pass
// costs rows² × (columns + 16), where 16 is the overhead of each distance.
func (in Input) computePairwiseRowLimit() int {
	const minRows = 500
	operationBudget, columns := 4e9, in.Space.P()
	if in.LowCost {
		operationBudget = 8e7
	}
	if in.Data.Variables == nil {
		columns = 0 // The distances are given.
	}
	return max(minRows, min(maxDrawnRows, int(math.Sqrt(operationBudget/float64(columns+16)))))
}
