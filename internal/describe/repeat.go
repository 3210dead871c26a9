package describe

import (
	"cmp"
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/table"
)

// FindRepeatedColumns returns the one or two columns whose values alone reproduce a partition, or nil. labels belong
// to the given indexes of data's fitted rows, or to all of them if rows is nil.
//
// It reports categories and numbers with few values, unless several other columns confirm the clusters. It reports a
// continuous column only if no other column differs between the clusters, and never two, which can hold real clusters
// that no single column shows. It returns nil for a table of fewer than four variables.
func FindRepeatedColumns(data *table.Prepared, rows []int, labels partition.Partition) []string {
	const minVariableCount, minRowCount, maxCandidates = 4, 20, 4
	if len(data.Variables) < minVariableCount {
		return nil
	}
	sample := drawLabelledSample(data, rows, labels)
	if len(sample.rows) < minRowCount || sample.changeRate == 0 {
		return nil
	}
	associations := make([]float64, len(data.Variables))
	for j := range associations {
		associations[j] = sample.computeAssociation(&data.Variables[j], data.TableValues(j))
	}
	candidates := selectTop(len(associations), maxCandidates, 0.1, func(j int) float64 { return associations[j] })
	var subsets [][]int
	for _, j := range candidates {
		subsets = append(subsets, []int{j})
	}
	for i, first := range candidates {
		for _, second := range candidates[i+1:] {
			subsets = append(subsets, []int{first, second})
		}
	}
	for _, subset := range subsets {
		var discrete, continuous [][]float64
		var names []string
		for _, j := range subset {
			names = append(names, data.Variables[j].Name)
			values := indexing.Gather(data.TableValues(j), sample.rows)
			if data.Variables[j].Levels != nil || hasFewValues(values) {
				discrete = append(discrete, values)
			} else {
				continuous = append(continuous, values)
			}
		}
		if len(continuous) < 2 && !isConfirmedByOthers(associations, subset, continuous != nil) &&
			sample.isDeterminedBy(discrete, continuous) {
			return names
		}
	}
	return nil
}

// FormatRepeatWarning returns the warning for the result of [FindRepeatedColumns]. alternative names a clustering
// that repeats no column, or is empty.
func FormatRepeatWarning(columns []string, alternative string) string {
	var quoted []string
	for _, name := range columns {
		quoted = append(quoted, text.Quote(name))
	}
	warning := "The clusters only repeat " + text.JoinWords(quoted, "and") +
		", so they add little to what the table shows. "
	if alternative != "" {
		return warning + "The best clustering that does not is " + alternative + "."
	}
	if len(columns) > 1 {
		return warning + "To find other groups, leave them out (Options.Ignore)."
	}
	return warning + "To find other groups, leave it out (Options.Ignore)."
}

func isConfirmedByOthers(associations []float64, subset []int, hasContinuous bool) bool {
	minAssociation, minCount := 0.5, 3
	if hasContinuous {
		minAssociation, minCount = 0.15, 1
	}
	count := 0
	for j, association := range associations {
		if association >= minAssociation && !slices.Contains(subset, j) {
			count++
		}
	}
	return count >= minCount
}

func hasFewValues(values []float64) bool {
	const maxDistinctCount = 12
	var distinct []float64
	for _, value := range values {
		if !math.IsNaN(value) && !slices.Contains(distinct, value) {
			distinct = append(distinct, value)
		}
		if len(distinct) > maxDistinctCount {
			return false
		}
	}
	return true
}

// A labelledSample holds clustered rows in random order.
type labelledSample struct {
	rows       []int // Table rows.
	labels     partition.Partition
	k          int
	changeRate float64 // The probability that two random rows have different labels.
}

func drawLabelledSample(data *table.Prepared, rows []int, labels partition.Partition) (s labelledSample) {
	const cellBudget, minSize, maxSize = 200_000, 200, 1000
	rng := prng.New(0, "repeated columns")
	chosen := prng.SampleIndexes(rng, len(labels), min(max(cellBudget/len(data.Variables), minSize), maxSize))
	rng.Shuffle(len(chosen), func(a, b int) { chosen[a], chosen[b] = chosen[b], chosen[a] })
	for _, i := range chosen {
		if labels[i] == partition.Noise {
			continue
		}
		s.labels = append(s.labels, labels[i])
		if rows != nil {
			i = rows[i]
		}
		s.rows = append(s.rows, data.Fitted[i])
	}
	s.labels = partition.New(s.labels)
	s.k = s.labels.K()
	for _, size := range s.labels.Sizes() {
		share := float64(size) / float64(len(s.rows))
		s.changeRate += share * (1 - share)
	}
	return s
}

// computeAssociation returns the adjusted share of variance that the clusters explain in a numeric column. For
// categories it returns the squared Cramér's V, less its expectation under independence.
func (s labelledSample) computeAssociation(v *table.Variable, values []float64) float64 {
	if v.Kind == table.Categorical {
		return s.computeCramersV(values)
	}
	counts, sums := make([]float64, s.k), make([]float64, s.k)
	var origin, count, sum, squares float64
	for i, row := range s.rows {
		if value := values[row]; !math.IsNaN(value) {
			if count == 0 {
				origin = value
			}
			counts[s.labels[i]]++
			sums[s.labels[i]] += value - origin
			count++
			sum += value - origin
			squares += (value - origin) * (value - origin)
		}
	}
	withinSquares := squares
	for k := range counts {
		withinSquares -= sums[k] * sums[k] / max(1, counts[k])
	}
	return 1 - withinSquares/max(1, count-float64(s.k))/((squares-sum*sum/count)/(count-1))
}

func (s labelledSample) computeCramersV(values []float64) float64 {
	cellCounts, levelCounts, clusterCounts := map[[2]int]float64{}, map[int]float64{}, map[int]float64{}
	var cells [][2]int
	for i, row := range s.rows {
		if value := values[row]; !math.IsNaN(value) {
			cell := [2]int{int(value), int(s.labels[i])}
			cells = append(cells, cell)
			cellCounts[cell]++
			levelCounts[cell[0]]++
			clusterCounts[cell[1]]++
		}
	}
	degrees := min(len(levelCounts), len(clusterCounts)) - 1
	if degrees < 1 {
		return 0
	}
	phiSquared := -1.0
	for _, cell := range cells {
		phiSquared += cellCounts[cell] / (levelCounts[cell[0]] * clusterCounts[cell[1]])
	}
	expected := float64((len(levelCounts)-1)*(len(clusterCounts)-1)) / float64(len(cells))
	return (phiSquared - expected) / float64(degrees)
}

// isDeterminedBy sorts the rows by the columns, and reports whether adjacent rows with equal discrete values nearly
// always share a label. Along a continuous column, k-1 changes are the cuts between the clusters.
func (s labelledSample) isDeterminedBy(discrete, continuous [][]float64) bool {
	const maxRelativeRate = 0.08 // About 2% of the rows may be exceptions.
	compareBy := func(columns [][]float64, a, b int) (order int) {
		for _, values := range columns {
			order = cmp.Or(order, cmp.Compare(values[a], values[b]))
		}
		return order
	}
	var order []int
	keys := slices.Concat(discrete, continuous)
	for i := range s.rows {
		if !slices.ContainsFunc(keys, func(values []float64) bool { return math.IsNaN(values[i]) }) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compareBy(keys, a, b), a-b) })
	pairCount, changeCount := 0, 0
	if continuous != nil {
		changeCount = 1 - s.k
	}
	for t := 1; t < len(order); t++ {
		if compareBy(discrete, order[t-1], order[t]) == 0 {
			pairCount++
			if s.labels[order[t-1]] != s.labels[order[t]] {
				changeCount++
			}
		}
	}
	return 2*pairCount >= len(s.rows) && float64(changeCount) <= maxRelativeRate*s.changeRate*float64(pairCount)
}
