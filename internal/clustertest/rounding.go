package clustertest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/partition"
)

// A roundedColumn holds, for each cell of a column, the interval of values that rounding could have mapped to it.
// Drawing from these intervals turns a lattice into a piecewise constant density, so that the gaps between
// consecutive integers are not valleys.
type roundedColumn struct {
	lower, upper []float64
	isRounded    bool // If false, every interval is a single point.
}

// newRoundedColumn treats values as rounded if a quarter or more of them repeat an earlier one. An interval reaches
// halfway to the adjacent distinct values, except across a gap that is much wider than the gaps next to it.
func newRoundedColumn(values []float64, rng *rand.Rand) roundedColumn {
	const maxGapRatio = 2
	getCell := func(i int) []float64 { return values[i : i+1] }
	groups, firstRows := indexing.GroupEqualRows(len(values), getCell, len(values))
	sizes := partition.Partition(groups).Sizes()
	if 4*len(sizes) > 3*len(values) && 20*slices.Max(sizes) <= max(len(values), 80) {
		return roundedColumn{lower: values, upper: values}
	}
	slices.SortFunc(firstRows, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	distinct, counts, ranks := indexing.Gather(values, firstRows), make([]int, len(sizes)), make([]int, len(sizes))
	for rank, row := range firstRows {
		counts[rank], ranks[groups[row]] = sizes[groups[row]], rank
	}
	gaps := floats.SubTo(make([]float64, len(distinct)-1), distinct[1:], distinct[:len(distinct)-1])
	steps := slices.Clone(gaps)
	for t := range steps {
		adjacent := 0.0
		if t > 0 {
			adjacent = gaps[t-1]
		}
		if t+1 < len(gaps) {
			adjacent = max(adjacent, gaps[t+1])
		}
		if adjacent > 0 {
			steps[t] = min(gaps[t], maxGapRatio*adjacent)
		}
	}
	column := roundedColumn{make([]float64, len(values)), make([]float64, len(values)), true}
	for i, group := range groups {
		t := ranks[group]
		for attempt := 0; attempt < 8 && isImputedValue(counts, t); attempt++ {
			t = ranks[groups[rng.IntN(len(values))]]
		}
		column.lower[i] = distinct[t] - steps[max(t-1, 0)]/2
		column.upper[i] = distinct[t] + steps[min(t, len(steps)-1)]/2
	}
	return column
}

// isImputedValue reports whether distinct value t is an interior point mass in a finely resolved column, as filling
// missing cells with the mean or median produces. Such a mass is not a mode of the data.
func isImputedValue(counts []int, t int) bool {
	const minDistinct = 15
	return len(counts) >= minDistinct && t > 0 && t+1 < len(counts) && counts[t] > 3*max(counts[t-1], counts[t+1])+2
}

// dequantize draws each cell uniformly from its interval.
func (c roundedColumn) dequantize(rng *rand.Rand) []float64 {
	if !c.isRounded {
		return c.lower
	}
	values := make([]float64, len(c.lower))
	for i := range values {
		values[i] = c.lower[i] + rng.Float64()*(c.upper[i]-c.lower[i])
	}
	return values
}

// compressTail returns the dequantized column. If it has a long tail, it first applies the weakest shifted logarithm
// that makes it nearly symmetric, and then restores its standard deviation. Otherwise a few remote rows would
// determine the principal axes and the k-means centres.
func (c roundedColumn) compressTail(rng *rand.Rand) []float64 {
	const minSkewness, acceptedSkewness, maxShift, minShift = 0.75, 0.2, 4, 0.125
	values := c.dequantize(rng)
	_, deviation, skewness := stats.ComputeMoments(values)
	if !(math.Abs(skewness) > minSkewness) {
		return values
	}
	origin, scale := floats.Min(c.lower), 1/deviation
	if skewness < 0 {
		origin, scale = floats.Max(c.upper), -scale
	}
	transform := func(source []float64, shift float64) []float64 {
		logs := make([]float64, len(source))
		for i, value := range source {
			logs[i] = (value - origin) * scale
		}
		simd.Best.Log(logs, logs, shift)
		return logs
	}
	shift := float64(maxShift)
	for ; shift > minShift; shift /= 2 {
		if _, _, remaining := stats.ComputeMoments(transform(values, shift)); !(remaining > acceptedSkewness) {
			break
		}
	}
	// Transforming the intervals, not the draws, keeps the density constant within each interval.
	values = roundedColumn{transform(c.lower, shift), transform(c.upper, shift), c.isRounded}.dequantize(rng)
	_, logDeviation, _ := stats.ComputeMoments(values)
	floats.Scale(deviation/logDeviation, values)
	return values
}

// spreadDuplicates dequantizes rows whose lattice is not aligned with the columns, as after classical scaling. If a
// quarter or more of the rows repeat another, it adds Gaussian noise whose standard deviation is 0.6 of the median
// distance to the nearest different row. An equal mixture on a lattice is then flat.
func spreadDuplicates(x *mat.Dense, rng *rand.Rand) {
	const probeCount, noiseRatio = 100, 0.6
	raw := x.RawMatrix()
	tolerance := math.Pow(1e-6*floats.Norm(raw.Data, math.Inf(1)), 2)
	probes, duplicateCount := prng.SampleIndexes(rng, raw.Rows, probeCount), 0
	var squaredSteps []float64
	for _, i := range probes {
		nearest, equalCount := math.Inf(1), 0
		for row := range slices.Chunk(raw.Data, raw.Cols) {
			if square := simd.SquaredDistance(row, x.RawRowView(i)); square > tolerance {
				nearest = min(nearest, square)
			} else {
				equalCount++
			}
		}
		duplicateCount += min(1, equalCount-1)
		squaredSteps = append(squaredSteps, nearest)
	}
	deviation := noiseRatio * math.Sqrt(stats.Select(squaredSteps, len(probes)/2))
	if 4*duplicateCount >= len(probes) && !math.IsInf(deviation, 1) {
		for i := range raw.Data {
			raw.Data[i] += deviation * rng.NormFloat64()
		}
	}
}
