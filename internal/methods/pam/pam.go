// Package pam chooses K rows as medoids, so that the total distance (TD) from each row to its
// nearest medoid is least (Kaufman and Rousseeuw 1990).
package pam

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

var (
	algorithmParam = method.Choice("algorithm",
		"pam makes the best swap, fasterpam the first improving one, and clara works on samples",
		"pam", "fasterpam", "clara")
	startsParam  = method.Int("starts", "0", 0, "random starts, in addition to the greedy or given one; the best is kept")
	medoidsParam = method.Param{Name: "medoids", Help: "the K starting medoids, as rows counted from 1: 3,17,40"}
	swapsParam   = method.Int("iterations", "10000", 0, "swaps in each start, at most")
	samplesParam = method.Int("samples", "10", 1, "CLARA's samples")
	sizeParam    = method.Int("size", "1000", 1, "rows in each of CLARA's samples; it takes at least 40 + 2K")
)

// Method is PAM, or CLARA on a large table.
var Method = method.Method{
	Name:    "pam",
	Aliases: []string{"clara"},
	Summary: "partitioning around medoids: each cluster is represented by one of its rows",
	Params:  []method.Param{algorithmParam, startsParam, medoidsParam, swapsParam, samplesParam, sizeParam},
	Fit:     fitSpace,
	Assign:  assignNewRows,
}

// searchOptions configures the search for medoids.
type searchOptions struct {
	k, maxK          int
	starts, maxSwaps int
	eager            bool
	seed             uint64
	initialMedoids   []int
}

// A searchResult is a set of medoids with its TD and swap count.
type searchResult struct {
	medoids   []int
	total     float64
	swaps     int
	converged bool
}

func fitSpace(ctx context.Context, s *space.Space, r method.Request) (f *method.Fit, err error) {
	algorithm := r.Params.Text(algorithmParam)
	p := searchOptions{k: r.K, maxK: max(r.K, min(r.MaxK, s.N())), eager: algorithm == "fasterpam", seed: r.Seed}
	p.starts, p.maxSwaps = r.Params.Int(startsParam), r.Params.Int(swapsParam)
	if p.initialMedoids, err = r.Params.Rows(medoidsParam, s.N(), r.K); err != nil {
		return nil, err
	}
	f = &method.Fit{Params: map[string]any{algorithmParam.Name: algorithm}}
	var best searchResult
	samples, size := r.Params.Int(samplesParam), max(r.Params.Int(sizeParam), 40+2*r.K)
	if size < s.N() && (s.IsLarge() || algorithm == "clara") {
		best, err = p.searchSamples(ctx, s, samples, size)
		f.Params[samplesParam.Name], f.Params[sizeParam.Name] = samples, size
		f.Approximation = fmt.Sprintf("medoids from the best of %d samples of %d rows, judged on all rows", samples, size)
		if algorithm != "clara" {
			f.Fallbacks = []method.Fallback{{Name: "clara", Reason: fmt.Sprintf("%d rows are too many for exact PAM", s.N())}}
		}
	} else {
		best, err = p.search(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	f.Medoids, f.Iterations, f.Converged = slices.Sorted(slices.Values(best.medoids)), best.swaps, &best.converged
	f.Labels, f.Objective = make(partition.Partition, s.N()), &best.total
	best.total, err = computeTotalDistance(ctx, s, f.Medoids, f.Labels)
	return f, err
}

// search runs each start on all rows of s, and keeps the earliest with the least TD.
func (p searchOptions) search(ctx context.Context, s *space.Space) (searchResult, error) {
	if err := s.Store(ctx); err != nil {
		return searchResult{}, err
	}
	results, err := parallel.Map(ctx, 1+p.starts, func(ctx context.Context, start int) (searchResult, error) {
		medoids, err := p.selectInitialMedoids(ctx, s, start)
		if err != nil {
			return searchResult{}, err
		}
		st := newState(s, medoids)
		if p.eager {
			return st.swapEagerly(ctx, p.maxSwaps)
		}
		return st.swapBest(ctx, p.maxSwaps)
	})
	return slices.MinFunc(results, func(a, b searchResult) int { return cmp.Compare(a.total, b.total) }), err
}

type buildKey int

func (p searchOptions) selectInitialMedoids(ctx context.Context, s *space.Space, start int) ([]int, error) {
	switch {
	case start > 0:
		return prng.SampleIndexes(prng.New(p.seed, "pam", p.k, start), s.N(), p.k), nil
	case p.initialMedoids != nil:
		return p.initialMedoids, nil
	}
	medoids, err := space.Shared(ctx, s, buildKey(p.maxK),
		func(ctx context.Context) ([]int, error) { return buildMedoids(ctx, s, p.maxK) })
	if err != nil {
		return nil, err
	}
	return medoids[:p.k], nil
}

// searchSamples implements CLARA. Each sample contains the best medoids so far, and results are compared by their TD on
// all rows.
func (p searchOptions) searchSamples(
	ctx context.Context, s *space.Space, samples, size int,
) (best searchResult, err error) {
	best.medoids, p.initialMedoids, p.maxK = p.initialMedoids, slices.Clone(p.initialMedoids), p.k
	for i := range samples {
		rows := mergeSorted(
			prng.SampleIndexes(prng.New(p.seed, "clara", p.k, i), s.N(), size-len(best.medoids)),
			best.medoids,
		)
		if i == 0 && s.Subset(rows).GroupEqualRows(p.k-1) != nil {
			rows = mergeSorted(rows, s.FindDistinctRows(p.k))
		}
		for m := range p.initialMedoids {
			p.initialMedoids[m], _ = slices.BinarySearch(rows, best.medoids[m])
		}
		found, err := p.search(ctx, s.Subset(rows))
		if err != nil {
			return best, err
		}
		for m, row := range found.medoids {
			found.medoids[m] = rows[row]
		}
		if found.total, err = computeTotalDistance(ctx, s, found.medoids, nil); err != nil {
			return best, err
		}
		if i == 0 || found.total < best.total {
			best = found
		}
	}
	return best, nil
}

func mergeSorted(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// computeTotalDistance returns TD. If labels is not nil, it also labels each medoid with its own cluster, and every
// other row with that of the first nearest medoid.
func computeTotalDistance(
	ctx context.Context, s *space.Space, medoids []int, labels partition.Partition,
) (total float64, err error) {
	const chunk = 512
	totals := make([]float64, (s.N()+chunk-1)/chunk)
	newScratch := func() [2][]float64 { return [2][]float64{s.NewBuffer(), make([]float64, chunk)} }
	assignBlock := func(_ context.Context, scratch [2][]float64, lo, hi int) error {
		minimum := scratch[1][:copy(scratch[1], s.DistancesInRange(medoids[0], lo, hi, scratch[0]))]
		for m := 1; m < len(medoids); m++ {
			distances := s.DistancesInRange(medoids[m], lo, hi, scratch[0])
			for i := 0; labels != nil && i < len(minimum); i++ {
				if distances[i] < minimum[i] {
					labels[lo+i] = int32(m)
				}
			}
			simd.Best.Combine(simd.OpMin, minimum, distances)
		}
		totals[lo/chunk] = stats.Sum(minimum)
		return nil
	}
	err = parallel.BlocksWith(ctx, s.N(), chunk, newScratch, assignBlock)
	for m := 0; labels != nil && m < len(medoids); m++ {
		labels[medoids[m]] = int32(m)
	}
	return stats.Sum(totals), err
}

// assignNewRows labels each new row with its nearest medoid.
func assignNewRows(ctx context.Context, s *space.Space, f *method.Fit, rows []float64) ([]int32, error) {
	if len(f.Medoids) == 0 {
		return nil, nil
	}
	medoids := slices.Sorted(slices.Values(f.Medoids))
	labels, _, err := s.Subset(medoids).Nearest(ctx, rows)
	for i, m := range labels {
		labels[i] = f.Labels[medoids[m]]
	}
	return labels, err
}
