package predict

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/table"
)

// The parameters of the 64-bit FNV-1a hash, which stored results depend on.
const (
	fnvOffset = 14695981039346656037
	fnvPrime  = 1099511628211
)

// computeFingerprints hashes each prepared row of a table. A dropped row has 0.
func computeFingerprints(ctx context.Context, data *table.Prepared) ([]uint64, error) {
	hashes := make([]uint64, data.Rows)
	hashRows := func(x *mat.Dense, rows []int) error {
		return parallel.Blocks(ctx, len(rows), 1024, func(start, end int) {
			for i := start; i < end; i += 4 {
				getRow := func(offset int) []float64 { return x.RawRowView(min(i+offset, end-1)) }
				group := hashFourRows(getRow(0), getRow(1), getRow(2), getRow(3))
				for offset, row := range rows[i:min(i+4, end)] {
					hashes[row] = group[offset]
				}
			}
		})
	}
	return hashes, errors.Join(hashRows(data.X, data.Fitted), hashRows(data.SparseX, data.Sparse))
}

// hashFourRows returns the FNV-1a hash of the bytes that [appendCells] gives for each row. One hash is a serial chain
// of multiplications, so interleaving four hides their latency.
func hashFourRows(a, b, c, d []float64) [4]uint64 {
	var hashA, hashB, hashC, hashD uint64 = fnvOffset, fnvOffset, fnvOffset, fnvOffset
	for j := range a {
		bitsA, bitsB, bitsC, bitsD := getCellBits(a[j]), getCellBits(b[j]), getCellBits(c[j]), getCellBits(d[j])
		for range wordSize {
			hashA, bitsA = (hashA^bitsA&0xff)*fnvPrime, bitsA>>8
			hashB, bitsB = (hashB^bitsB&0xff)*fnvPrime, bitsB>>8
			hashC, bitsC = (hashC^bitsC&0xff)*fnvPrime, bitsC>>8
			hashD, bitsD = (hashD^bitsD&0xff)*fnvPrime, bitsD>>8
		}
	}
	return [4]uint64{hashA, hashB, hashC, hashD}
}

// getCellBits returns the bits of a value, which are the same for every NaN.
func getCellBits(value float64) uint64 {
	if math.IsNaN(value) {
		value = math.NaN()
	}
	return math.Float64bits(value)
}
