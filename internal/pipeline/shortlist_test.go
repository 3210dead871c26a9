package pipeline

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/ranking"
	"github.com/clustwise/clustwise/internal/ranking/ranker"
	"github.com/clustwise/clustwise/internal/schema"
	"github.com/clustwise/clustwise/internal/testutil"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/table"
)

// A rowSampler draws row i of a table, with its class.
type rowSampler func(rng *rand.Rand, i int) (row []float64, class int)

func sampleTable(rowCount int, seed uint64, sample rowSampler) (*table.Table, partition.Partition) {
	rng, rows, classes := prng.New(seed, "test table"), make([][]float64, rowCount), make([]int, rowCount)
	for i := range rows {
		rows[i], classes[i] = sample(rng, i)
	}
	return testutil.Must(table.FromRows(rows)), partition.New(classes)
}

func sampleRings(rng *rand.Rand, i int) ([]float64, int) {
	radius, angle := float64(1+i%3)+0.06*rng.NormFloat64(), 2*math.Pi*rng.Float64()
	return []float64{radius * math.Cos(angle), radius * math.Sin(angle)}, i % 3
}

// sampleGrid returns a sampler of k round clusters on a grid, in which every noisePeriod-th row is uniform noise in a
// box that is margin wider on each side.
func sampleGrid(k, noisePeriod int, margin float64) rowSampler {
	width := int(math.Ceil(math.Sqrt(float64(k))))
	return func(rng *rand.Rand, i int) ([]float64, int) {
		if noisePeriod > 0 && i%noisePeriod == noisePeriod-1 {
			side := float64(width-1) + 2*margin
			return []float64{side*rng.Float64() - margin, side*rng.Float64() - margin}, partition.Noise
		}
		class := rng.IntN(k)
		return []float64{float64(class%width) + 0.05*rng.NormFloat64(), float64(class/width) + 0.05*rng.NormFloat64()}, class
	}
}

// sampleHidden draws three clusters in two columns, beside 60 columns of noise.
func sampleHidden(rng *rand.Rand, i int) ([]float64, int) {
	row := make([]float64, 62)
	for j := range row {
		row[j] = rng.NormFloat64()
	}
	row[7] += 8 * float64(i%3%2)
	row[30] += 8 * float64(i%3/2)
	return row, i % 3
}

func getPick(r *schema.Result) *schema.Clustering { return r.Clustering(r.Advice.Pick()) }

// measureRecovery returns the ARI on the rows that have a class, and the share of the others that are noise.
func measureRecovery(labels, classes partition.Partition) (ari, noiseRecall float64) {
	var classified, others []int
	for row, class := range classes {
		if class == partition.Noise {
			others = append(others, row)
		} else {
			classified = append(classified, row)
		}
	}
	ari = partition.Cross(labels.Subset(classified), classes.Subset(classified)).ARI()
	return ari, float64(labels.Subset(others).NoiseRows()) / float64(max(1, len(others)))
}

func TestDefaultRunRecoversClustersAndAssignsNewRows(t *testing.T) {
	for name, c := range map[string]struct {
		sample         rowSampler
		rowCount, k    int
		minNoiseRecall float64
	}{
		"rings":              {sampleRings, 900, 3, 0},
		"many clusters":      {sampleGrid(37, 0, 0), 1200, 37, 0},
		"outliers":           {sampleGrid(4, 25, 20), 500, 4, 0.9},
		"background":         {sampleGrid(4, 3, 0.5), 900, 4, 0.7},
		"sampled":            {sampleGrid(5, 0, 0), 2600, 5, 0},
		"irrelevant columns": {sampleHidden, 450, 3, 0},
	} {
		t.Run(name, func(t *testing.T) {
			data, classes := sampleTable(c.rowCount, 1, c.sample)
			var stored bytes.Buffer
			if err := testutil.Must(Compare(t.Context(), data, schema.Options{})).WriteJSON(&stored); err != nil {
				t.Fatal(err)
			}
			r := testutil.Must(schema.ReadResult(&stored))
			pick := getPick(r)
			if pick.K != c.k || !*r.Advice.Structure || r.Advice.Picks[ranking.Classes].Confidence == ranker.Low {
				t.Errorf("the pick is %+v, and the test %+v", r.Advice.Picks[ranking.Classes], r.Advice.Test)
			}
			newData, newClasses := sampleTable(300, 2, c.sample)
			newLabels := testutil.Must(Predict(t.Context(), r, "", newData)).Labels
			for _, pair := range [][2]partition.Partition{{pick.Labels, classes}, {newLabels, newClasses}} {
				if ari, recall := measureRecovery(pair[0], pair[1]); ari < 0.95 || recall < c.minNoiseRecall {
					t.Errorf("%s on %d rows has ARI %.2f and noise recall %.2f", pick.Name, len(pair[0]), ari, recall)
				}
			}
			if name == "irrelevant columns" && (pick.Representation == 0 ||
				!slices.Equal(r.Representations[pick.Representation-1].SelectedColumns, []string{"V8", "V31"})) {
				t.Errorf("the verdict does not name the two relevant columns: %q", r.Advice.Verdict)
			}
			if c.minNoiseRecall == 0 && pick.Noise > 0 {
				t.Errorf("%d rows of ordinary clusters are noise", pick.Noise)
			}
		})
	}
}

func TestOneCloudGetsLowConfidence(t *testing.T) {
	data, _ := sampleTable(600, 1, func(rng *rand.Rand, _ int) ([]float64, int) {
		return []float64{rng.Float64(), rng.NormFloat64(), rng.ExpFloat64()}, 0
	})
	advice := testutil.Must(Compare(t.Context(), data, schema.Options{Lean: true})).Advice
	if pick := advice.Picks[ranking.Classes]; *advice.Structure || pick.Confidence != ranker.Low {
		t.Errorf("the pick is %+v, and the test %+v", pick, advice.Test)
	}
}

func TestGivenKAndScaleAreBinding(t *testing.T) {
	data, _ := sampleTable(300, 1, sampleGrid(9, 0, 0))
	o := schema.Options{K: []int{3, 4}, Data: table.Options{Scale: table.Range}, Lean: true}
	r := testutil.Must(Compare(t.Context(), data, o))
	for _, c := range r.Clusterings {
		if !slices.Contains(o.K, c.K) || c.Representation != 0 {
			t.Errorf("%s has K=%d and representation %d", c.Name, c.K, c.Representation)
		}
	}
	o.K = []int{9}
	r = testutil.Must(Compare(t.Context(), data, o))
	for _, name := range []string{"kmeans", "skewt", "spectral"} {
		if r.Clustering(name) == nil {
			t.Errorf("one K gives no clustering %s", name)
		}
	}
}

func TestGivenKIsNotFilledWithOutliers(t *testing.T) {
	data, _ := sampleTable(300, 1, sampleGrid(2, 150, 30))
	pick := getPick(testutil.Must(Compare(t.Context(), data, schema.Options{K: []int{3}, Lean: true})))
	if sizes := pick.Labels.Sizes(); len(sizes) != 3 || slices.Min(sizes) < 3 {
		t.Errorf("%s has the cluster sizes %v", pick.Name, sizes)
	}
}

func TestRepeatedColumnIsNamedWithAnAlternative(t *testing.T) {
	data, _ := sampleTable(300, 1, func(rng *rand.Rand, _ int) ([]float64, int) {
		factor := rng.NormFloat64()
		bimodal := 20*float64(rng.IntN(2)) + rng.NormFloat64()
		return []float64{bimodal, factor + rng.NormFloat64(), factor + rng.NormFloat64(), rng.NormFloat64()}, 0
	})
	r := testutil.Must(Compare(t.Context(), data, schema.Options{Lean: true}))
	testutil.AssertContains(t, r.Advice.Warnings, `only repeat "V1"`)
	if r.Clustering(r.Screening.NonRepeating) == nil || r.Advice.Picks[ranking.Classes].Confidence == ranker.High {
		t.Errorf("the screening is %+v, and the pick %+v", r.Screening, r.Advice.Picks[ranking.Classes])
	}
}

func TestMinSizeIsBinding(t *testing.T) {
	data, _ := sampleTable(400, 1, sampleGrid(9, 0, 0))
	for _, minSize := range []float64{80, 0.2} {
		r := testutil.Must(Compare(t.Context(), data, schema.Options{Advice: ranking.Options{MinSize: minSize}, Lean: true}))
		if sizes := getPick(r).Sizes; slices.Min(sizes) < 80 {
			t.Errorf("MinSize %v gives the sizes %v", minSize, sizes)
		}
	}
}

func TestShortlistOffersBothGranularities(t *testing.T) {
	data, _ := sampleTable(750, 1, func(rng *rand.Rand, i int) ([]float64, int) {
		group, member := 2*math.Pi*float64(i%3)/3, 2*math.Pi*float64(i%5)/5
		x, y := 30*math.Cos(group)+6*math.Cos(member), 30*math.Sin(group)+6*math.Sin(member)
		return []float64{x + rng.NormFloat64(), y + rng.NormFloat64()}, i % 15
	})
	var ks []int
	for _, c := range testutil.Must(Compare(t.Context(), data, schema.Options{Lean: true})).Clusterings {
		ks = append(ks, c.K)
	}
	if !slices.Contains(ks, 3) || !slices.Contains(ks, 15) {
		t.Errorf("the shortlist has K = %v, expected 3 and 15 among them", ks)
	}
}

func TestDefaultRunDoesNotDependOnThreads(t *testing.T) {
	data, _ := sampleTable(200, 1, sampleHidden)
	encode := func(threads int) []byte {
		r := testutil.Must(Compare(t.Context(), data, schema.Options{Threads: threads}))
		r.Seconds = nil
		return testutil.Must(json.Marshal(r))
	}
	if !bytes.Equal(encode(1), encode(5)) {
		t.Error("1 and 5 threads give different results")
	}
}

func TestDefaultRunOnDegenerateTables(t *testing.T) {
	for rowCount := 2; rowCount < 14; rowCount++ {
		for _, levelCount := range []int{2, 3, 1000} {
			data, _ := sampleTable(rowCount, 1, func(_ *rand.Rand, i int) ([]float64, int) {
				return []float64{1.5 * float64(i*i%levelCount), 1.5 * float64(i*i*i%levelCount)}, 0
			})
			r, err := Compare(t.Context(), data, schema.Options{})
			if err == nil && len(r.Clusterings[0].Labels) != rowCount || err != nil && rowCount > 3 {
				t.Errorf("%d rows of %d levels: %v", rowCount, levelCount, err)
			}
		}
	}
}

func TestEveryAimFindsSeparatedBlobs(t *testing.T) {
	for _, metric := range []string{table.Euclidean, table.Manhattan, table.Gower} {
		for k, methods := range map[int][]string{2: nil, 3: {"pam", "average", "single"}, 7: nil} {
			x, expected := testutil.GenerateSeparatedBlobs(k, 3)
			o := schema.Options{Methods: methods, Data: table.Options{Metric: metric}, Random: 10, Stability: schema.Off}
			r := testutil.Must(Compare(t.Context(), testutil.Must(table.FromMatrix(x)), o))
			for _, aim := range ranking.ListAims() {
				if pick := r.Advice.Picks[aim.Name]; pick.Edge || !slices.Equal(r.Clustering(pick.Name).Labels, expected) {
					t.Errorf("%s, %d blobs: the aim %s picks %s", metric, k, aim.Name, pick.Name)
				}
			}
		}
	}
}

func TestScoreRanksLabelsWithoutIndexesOrCoordinates(t *testing.T) {
	x, truth := testutil.GenerateSeparatedBlobs(4, 3)
	var columns []*table.Column
	for name, getLabel := range map[string]func(i int) int32{
		"merged": func(i int) int32 { return min(2, truth[i]) },
		"split":  func(i int) int32 { return int32(i % 8) },
		"mixed":  func(i int) int32 { return int32(i / 30) },
		"noisy":  func(i int) int32 { return truth[i] - 1 },
		"single": func(int) int32 { return 0 },
		"truth":  func(i int) int32 { return truth[i] },
	} {
		labels := make([]int32, len(truth))
		for i := range labels {
			labels[i] = getLabel(i)
		}
		columns = append(columns, table.NumberColumn(name, labels))
	}
	distances := mat.NewDense(len(truth), len(truth), nil)
	distances.Apply(
		func(i, j int, _ float64) float64 { return floats.Distance(x.RawRowView(i), x.RawRowView(j), 2) },
		distances,
	)
	for metric, cells := range map[string]*mat.Dense{table.Euclidean: x, table.Precomputed: distances} {
		o := schema.Options{Data: table.Options{Metric: metric}, Random: schema.Off}
		r := testutil.Must(
			Score(t.Context(), testutil.Must(table.FromMatrix(cells)), testutil.Must(table.New(columns...)), "", o),
		)
		if pick := r.Advice.Picks[ranking.Classes]; pick.Name != "truth" || !strings.Contains(pick.TradeOff, "because") {
			t.Errorf("%s: the pick is %+v", metric, pick)
		}
	}
}
