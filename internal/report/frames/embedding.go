package frames

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/platform/frame"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/plotdata"
)

// WriteEmbedding writes the rows that the report draws: their numbers from 1, their coordinates in its default
// picture, and their labels in c. It returns the titles of the two axes.
func WriteEmbedding(w io.Writer, r *clustwise.Result, c *clustwise.Clustering) (titles []string, err error) {
	view := r.View
	if view == nil {
		return nil, errors.New("the result has no embedding; make it again without Options.Lean")
	}
	x, y := make([]float64, len(view.Rows)), make([]float64, len(view.Rows))
	titles = []string{"principal component 1", "principal component 2"}
	if view.Scaling {
		titles = []string{"principal coordinate 1", "principal coordinate 2"}
	}
	if view.Embedding != nil && view.Embedding.Preferred {
		titles = []string{"neighbour embedding 1", "neighbour embedding 2"}
		decodeColumn(x, view.Embedding.Axes[0])
		decodeColumn(y, view.Embedding.Axes[1])
	} else {
		for a, coordinates := range [][]float64{x, y}[:min(2, len(view.Axes))] {
			decodeColumn(coordinates, view.Axes[a].Column)
		}
	}
	rowNumbers := collect(view.Rows, func(row int) int32 { return int32(row + 1) })
	return titles, frame.Write(w, len(view.Rows), []frame.Column{
		frame.NewIntegerColumn("row", rowNumbers), frame.NewFloatColumn("x", x), frame.NewFloatColumn("y", y),
		newLabelColumn("cluster", indexing.Gather(c.Labels, view.Rows), c.ClusterNames, nil),
	})
}

// decodeColumn sets values to the numbers of a column with no missing cell.
func decodeColumn(values []float64, column plotdata.Column) {
	for i := range values {
		share := float64(binary.LittleEndian.Uint16(column.Steps[2*i:])) / (math.MaxUint16 - 1)
		values[i] = (1-share)*column.Min + share*column.Max
	}
}
