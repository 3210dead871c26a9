package predict

import (
	"hash/fnv"
	"math"
	"testing"

	"github.com/clustwise/clustwise/internal/testutil"
)

func TestFingerprintsAreFNV1a(t *testing.T) {
	var rows [][]float64
	for i := range 7 {
		rows = append(rows, []float64{math.Sqrt(float64(i)), -0.1 * float64(i*i)})
	}
	data := prepareRows(rows...)
	data.X.Set(5, 1, math.Float64frombits(0xfff8000000000123))
	for i, actual := range testutil.Must(computeFingerprints(t.Context(), data)) {
		hash := fnv.New64a()
		hash.Write(appendCells(nil, data.X.RawRowView(i)))
		if actual != hash.Sum64() {
			t.Errorf("row %d has the fingerprint %x, expected %x", i, actual, hash.Sum64())
		}
	}
}
