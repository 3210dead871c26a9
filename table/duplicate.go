package table

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// A similarity says how nearly one variable repeats another.
type similarity int

const (
	dissimilar similarity = iota
	correlated
	nearCopy
	exactCopy // The same values in another unit or under other names.
)

// discountCopies makes a measurement count once however many variables repeat it. It leaves out exact copies. Near
// copies share one weight, since their difference can still matter.
//
// It changes nothing if over a third of the variables are copies, nor for a variable that is correlated with most of
// the others: in spectra, in measurements of size and between distant clusters, the repetition is the structure.
func (p *Prepared) discountCopies(requests map[*Column]request) {
	const minVariableCount, maxVariableCount = 4, 100
	count := len(p.Variables)
	if count < minVariableCount || count > maxVariableCount {
		return
	}
	similarities := p.compareVariables()
	var eligible []int
	for j := range p.Variables {
		similarCount := 0
		for _, s := range similarities[j] {
			if s != dissimilar {
				similarCount++
			}
		}
		if 2*similarCount < count && !requests[p.getColumn(p.Variables[j].Name)].isNamed() {
			eligible = append(eligible, j)
		}
	}
	// The first of a group stays, and a category describes clusters better than its numeric code does.
	hasLevels := func(j int) bool { return p.Variables[j].Levels != nil }
	eligible = append(slices.DeleteFunc(slices.Clone(eligible), func(j int) bool { return !hasLevels(j) }),
		slices.DeleteFunc(eligible, hasLevels)...)
	reasons, groups, copyCount := make([]string, count), [][]int(nil), 0
	for _, j := range eligible {
		g := slices.IndexFunc(groups, func(group []int) bool { return similarities[j][group[0]] >= nearCopy })
		if g < 0 {
			groups = append(groups, []int{j})
			continue
		}
		copyCount++
		if i := slices.IndexFunc(groups[g], func(other int) bool { return similarities[j][other] == exactCopy }); i >= 0 {
			reasons[j] = "it repeats " + text.Quote(p.Variables[groups[g][i]].Name)
		} else {
			groups[g] = append(groups[g], j)
		}
	}
	if 3*copyCount > count {
		return
	}
	p.shareWeights(groups)
	p.removeVariables(reasons)
}

// shareWeights divides the weight of each variable by the size of its group.
func (p *Prepared) shareWeights(groups [][]int) {
	var lists []string
	for _, group := range groups {
		var names []string
		for _, j := range group {
			p.Variables[j].Weight /= float64(len(group))
			names = append(names, p.Variables[j].Name)
		}
		if len(group) > 1 {
			lists = append(lists, text.List(names))
		}
	}
	if lists != nil {
		p.addNote("Near copies share the weight of one column: %s.", strings.Join(lists, "; "))
	}
}

// compareVariables returns the similarity of each pair of variables in a sample of the fitted rows.
func (p *Prepared) compareVariables() [][]similarity {
	const maxSampleSize, probeSize, maxDissimilarCorrelation = 1000, 64, 0.5
	rng := prng.New(0, "copies")
	rows := indexing.Gather(p.Fitted, prng.SampleIndexes(rng, len(p.Fitted), maxSampleSize))
	rng.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	samples, similarities := make([][]float64, len(p.Variables)), make([][]similarity, len(p.Variables))
	bufferX, bufferY := make([]float64, 0, len(rows)), make([]float64, 0, len(rows))
	probeCount := min(probeSize, len(rows))
	for j := range p.Variables {
		samples[j], similarities[j] = indexing.Gather(p.values[j], rows), make([]similarity, len(p.Variables))
		for other := range j {
			a, b := &p.Variables[j], &p.Variables[other]
			isOrdered := a.Indicators == nil && b.Indicators == nil
			// A few rows rule out most pairs. A missing cell among them gives NaN, which rules out nothing.
			if isOrdered && math.Abs(stat.Correlation(samples[j][:probeCount], samples[other][:probeCount], nil)) <
				maxDissimilarCorrelation {
				continue
			}
			var s similarity
			switch x, y := selectSharedRows(samples[j], samples[other], bufferX, bufferY); {
			case x == nil:
			case isOrdered:
				s = compareNumbers(x, y)
			default:
				s = compareLevels(x, y)
			}
			if s == nearCopy && (a.isBalanced() || b.isBalanced()) {
				s = correlated
			}
			similarities[j][other], similarities[other][j] = s, s
		}
	}
	return similarities
}

// selectSharedRows appends to x and y the rows that both a and b have. It returns nil if those are few, or if many rows
// have only one of the two.
func selectSharedRows(a, b, x, y []float64) (_, _ []float64) {
	const minRowCount, maxUnsharedShare = 30, 0.05
	unsharedCount := 0
	for i := range a {
		switch isMissing := math.IsNaN(a[i]); {
		case isMissing != math.IsNaN(b[i]):
			unsharedCount++
		case !isMissing:
			x, y = append(x, a[i]), append(y, b[i])
		}
	}
	if len(x) < minRowCount || float64(unsharedCount) > maxUnsharedShare*float64(len(x)) {
		return nil, nil
	}
	return x, y
}

// compareLevels reports an exact copy if the values correspond one to one, and enough rows differ from the commonest
// value for that not to be chance.
func compareLevels(x, y []float64) similarity {
	const minMinorityCount = 10
	forward, backward, counts := map[float64]float64{}, map[float64]float64{}, map[float64]int{}
	maxCount := 0
	for i := range x {
		image, hasImage := forward[x[i]]
		_, hasOrigin := backward[y[i]]
		if hasImage && image != y[i] || hasImage != hasOrigin {
			return dissimilar
		}
		forward[x[i]], backward[y[i]] = y[i], x[i]
		counts[x[i]]++
		maxCount = max(maxCount, counts[x[i]])
	}
	if len(x)-maxCount < minMinorityCount {
		return dissimilar
	}
	return exactCopy
}

// compareNumbers uses Pearson's correlation, and Spearman's to rule out that a few outliers or clusters cause it.
func compareNumbers(x, y []float64) similarity {
	const minCorrelated, minNear, minExact, minNearRank, minExactRank = 0.95, 0.995, 0.99999, 0.92, 0.999
	correlation := math.Abs(stat.Correlation(x, y, nil))
	if !(correlation >= minCorrelated) {
		return dissimilar
	}
	if correlation < minNear {
		return correlated
	}
	switch rankCorrelation := math.Abs(stat.Correlation(computeRanks(x), computeRanks(y), nil)); {
	case correlation >= minExact && rankCorrelation >= minExactRank:
		return exactCopy
	case rankCorrelation >= minNearRank:
		return nearCopy
	}
	return correlated
}

// computeRanks returns each value's rank, with the mean rank for ties.
func computeRanks(values []float64) []float64 {
	sorted, ranks := sortObserved(values), make([]float64, len(values))
	for i, value := range values {
		start, _ := slices.BinarySearch(sorted, value)
		end, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
		ranks[i] = float64(start+end) / 2
	}
	return ranks
}
