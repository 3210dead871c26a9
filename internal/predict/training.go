// Package predict assigns new rows to the clusters of a stored clustering.
package predict

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/progress"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

// Training is what a result keeps of its table. In JSON, bytes are base64.
type Training struct {
	// Cells holds prepared rows as little-endian float64s. Given distances need none.
	Cells []byte `json:"cells,omitempty"`
	Kept  []int  `json:"kept,omitempty"` // Which of the fitted rows they are, ascending; nil for all.

	// Fingerprints has a 64-bit hash of each row of the table, which identifies the row in new data.
	Fingerprints []byte `json:"fingerprints"`

	// Reach is [Assignment].Reach. If it is 0 and there are cells, it is computed from them.
	Reach float64 `json:"reach,omitempty"`

	cache parallel.Memo // What later calls of Assign reuse.
}

// A Clustering is what prediction needs of one.
type Clustering struct {
	Name   string              // Unique among those of one Training.
	Method method.Method       // The zero value assigns by the nearest row.
	Fit    *method.Fit         // It may be nil.
	Labels partition.Partition // Of all rows of the table.

	Transform   Transform // Nil if the method ran on the prepared rows.
	NoiseRadius float64   // If it is not 0, a row farther than this from every clustered row is noise.

	ListFittedRows func() []int // The table rows that Fit refers to.
}

// A Transform maps prepared rows to the Euclidean space in which a method ran.
type Transform func(ctx context.Context, x *mat.Dense) (*mat.Dense, error)

const (
	wordSize      = 8       // Bytes in a cell or a fingerprint.
	maxSampleRows = 5000    // Kept of a large table: the size of the sample that distance-based methods were fitted to.
	maxKeptCells  = 4 << 20 // Limits the rows kept of a wide table.
	minKeptRows   = 200     // Overrides maxKeptCells.
	maxProbes     = 1000    // Rows from which the reach is estimated.
)

var errCorruptResult = errors.New("the result is damaged: its training rows do not fit its clusterings")

// NewTraining returns what [Training.Assign] needs for the clusterings of data, whose fitted rows make up s.
func NewTraining(
	ctx context.Context, data *table.Prepared, s *space.Space, clusterings []Clustering, seed uint64,
) (t *Training, err error) {
	t = &Training{Fingerprints: make([]byte, 0, wordSize*data.Rows)}
	hashes, err := computeFingerprints(ctx, data)
	if err != nil {
		return nil, err
	}
	for _, hash := range hashes {
		t.Fingerprints = binary.LittleEndian.AppendUint64(t.Fingerprints, hash)
	}
	if data.Metric == table.Precomputed {
		t.Reach, err = computeReach(ctx, s, maxProbes)
		return t, err
	}
	size := max(minKeptRows, maxKeptCells/s.P())
	if s.IsLarge() {
		size = min(size, maxSampleRows)
	}
	if size < s.N() {
		t.Kept = extendSample(s.Sample(ctx, seed, size).Origin, data.Fitted, clusterings)
		s = s.Subset(t.Kept)
	}
	t.Cells = appendCells(make([]byte, 0, wordSize*len(s.Rows())), s.Rows())
	const cellBudget, minProbes = 400_000_000, 300
	t.Reach, err = computeReach(ctx, s, min(max(cellBudget/len(s.Rows()), minProbes), maxProbes))
	return t, err
}

// extendSample adds to a sample of the fitted rows the medoids, and rows of the clusters that it has few of.
func extendSample(sample, fitted []int, clusterings []Clustering) []int {
	const minRowsPerCluster = 10
	kept := slices.Clone(sample)
	for _, c := range clusterings {
		if c.Fit != nil {
			kept = append(kept, c.Fit.Medoids...)
		}
		counts, minCount := make([]int, c.Labels.K()), min(minRowsPerCluster, 1+maxSampleRows/max(1, c.Labels.K()))
		for _, i := range sample {
			if k := c.Labels[fitted[i]]; k != partition.Noise {
				counts[k]++
			}
		}
		for i, row := range fitted {
			if k := c.Labels[row]; k != partition.Noise && counts[k] < minCount {
				kept = append(kept, i)
				counts[k]++
			}
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// computeReach returns the threshold for far rows. Of the distances from probes rows to their nearest other row, it is
// the 0.99 quantile plus the greater of its excess over the median and a quarter of it. Equal rows count as one. It is
// 0 if all rows are equal.
func computeReach(ctx context.Context, s *space.Space, probes int) (float64, error) {
	nearestDistances, err := findNearestDistances(ctx, s, prng.SampleIndexes(prng.New(0, "reach"), s.N(), probes))
	nearestDistances = slices.DeleteFunc(nearestDistances, func(nearest float64) bool { return math.IsInf(nearest, 1) })
	if len(nearestDistances) == 0 {
		return 0, err
	}
	high := stats.Quantile(nearestDistances, 0.99)
	return high + max(high-stats.Quantile(nearestDistances, 0.5), high/4), err
}

// findNearestDistances returns each listed row's least positive distance, or +Inf. It scans all distances only for the
// rows that a neighbour search does not settle.
func findNearestDistances(ctx context.Context, s *space.Space, rows []int) ([]float64, error) {
	const neighbourCount = 4
	distances := slices.Repeat([]float64{math.Inf(1)}, len(rows))
	record := func(t int, distance float64) {
		if distance > 0 && distance < distances[t] {
			distances[t] = distance
		}
	}
	if s.HasCoordinates() {
		visit := func(t int, found []space.Neighbour) {
			for _, neighbour := range found {
				record(t, neighbour.Distance)
			}
		}
		if err := s.FindNearest(progress.Part(ctx, 0), s.Subset(rows).Rows(), neighbourCount, visit); err != nil {
			return nil, err
		}
	}
	scanRow := func(_ context.Context, buffer []float64, t int) error {
		if math.IsInf(distances[t], 1) {
			for _, distance := range s.Distances(rows[t], buffer) {
				record(t, distance)
			}
		}
		return nil
	}
	return distances, parallel.ForWith(ctx, len(rows), s.NewBuffer, scanRow)
}

func appendCells(bytes []byte, cells []float64) []byte {
	for _, v := range cells {
		bytes = binary.LittleEndian.AppendUint64(bytes, getCellBits(v))
	}
	return bytes
}

// decodeCells returns the kept rows, which should be n by p.
func (t *Training) decodeCells(n, p int) (*mat.Dense, error) {
	if n == 0 || len(t.Cells) != wordSize*n*p {
		return nil, errCorruptResult
	}
	cells := make([]float64, n*p)
	for i := range cells {
		cells[i] = math.Float64frombits(binary.LittleEndian.Uint64(t.Cells[wordSize*i:]))
	}
	return mat.NewDense(n, p, cells), nil
}

// findTrainingRows returns the training row that each fingerprint belongs to, or -1. Of equal training rows,
// which need not share a label, it takes the one in the same position, or else the first.
func (t *Training) findTrainingRows(hashes []uint64) []int {
	n := len(t.Fingerprints) / wordSize
	getStored := func(row int) uint64 { return binary.LittleEndian.Uint64(t.Fingerprints[wordSize*row:]) }
	first := make(map[uint64]int, len(hashes)) // The row plus one.
	for i, hash := range hashes {
		if i >= n || getStored(i) != hash {
			first[hash] = 0
		}
	}
	for row := n - 1; row >= 0 && len(first) > 0; row-- {
		if _, isQueried := first[getStored(row)]; isQueried {
			first[getStored(row)] = row + 1
		}
	}
	rows := make([]int, len(hashes))
	for i, hash := range hashes {
		rows[i] = i
		if i >= n || getStored(i) != hash {
			rows[i] = first[hash] - 1
		}
	}
	return rows
}
