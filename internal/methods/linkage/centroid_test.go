package linkage

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/space"
)

func TestCachedNeighboursDoNotChangeWard(t *testing.T) {
	blobs, _ := testutil.GenerateBlobs(1, 600, 5, 4, 3)
	for name, x := range map[string]*mat.Dense{"blobs": blobs, "ties": testutil.GenerateLattice(1, 600, 4, 7)} {
		s := testutil.Must(space.New(x, space.Options{}))
		expected := testutil.Must(agglomerateCentroids(t.Context(), s))
		distinct := s.Deduplicate(t.Context())
		if testutil.Must(distinct.Neighbours(t.Context(), 1)) != distinct.GetCachedNeighbours() {
			t.Fatalf("%s: the neighbours are not cached", name)
		}
		if !slices.Equal(testutil.Must(agglomerateCentroids(t.Context(), s)), expected) {
			t.Errorf("%s: the dendrogram depends on cached neighbours", name)
		}
	}
}
