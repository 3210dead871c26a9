package describe

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/table"
)

// A column holds a variable's value, in the user's units, for each row of the table.
type column struct {
	*table.Variable
	values   []float64
	isUnused bool

	multiSelect *table.MultiSelect // Not nil if the column stands for option in its lists.
	option      string

	notationOnce sync.Once
	notation     notation
}

// listColumns returns the variables, then the unused columns that the options do not exclude, then the known classes.
// The principal components of a sparse matrix are replaced by the columns with the largest loadings.
func listColumns(data *table.Prepared) []*column {
	var columns []*column
	for j := 0; j < len(data.Variables) && data.Reduction == nil; j++ {
		columns = append(columns, &column{Variable: &data.Variables[j], values: data.TableValues(j)})
	}
	addUnused := func(v *table.Variable, getValue func(fittedRow int) float64) {
		values := slices.Repeat([]float64{math.NaN()}, data.Rows)
		for i, row := range data.Fitted {
			values[row] = getValue(i)
		}
		columns = append(columns, &column{Variable: v, values: values, isUnused: true})
	}
	for _, unused := range data.ListUnusedVariables() {
		addUnused(&unused.Variable, func(i int) float64 { return unused.Values[i] })
		columns[len(columns)-1].isUnused = data.Reduction == nil
	}
	for _, c := range columns {
		c.multiSelect, c.option = data.FindOption(c.Name)
	}
	if data.Truth != nil {
		addUnused(&table.Variable{Name: data.TruthColumn, Kind: table.Categorical, Levels: data.Classes},
			func(i int) float64 {
				if class := data.Truth[data.Fitted[i]]; class >= 0 {
					return float64(class)
				}
				return math.NaN()
			})
	}
	return columns
}

// groupStatistics describe the observed cells of one column in a set of rows. Counts are scaled up from a sample.
type groupStatistics struct {
	count, missingCount float64
	mean, squares       float64   // squares is the sum of squared deviations from mean.
	levelCounts         []float64 // For each of summary.levels.
	median              float64
}

func (s *groupStatistics) add(other *groupStatistics) {
	s.missingCount += other.missingCount
	if other.count == 0 {
		return
	}
	difference, share := other.mean-s.mean, other.count/(s.count+other.count)
	s.squares += other.squares + difference*difference*s.count*share
	s.count += other.count
	s.mean += difference * share
	if s.levelCounts == nil && other.levelCounts != nil {
		s.levelCounts = make([]float64, len(other.levelCounts))
	}
	for level, count := range other.levelCounts {
		s.levelCounts[level] += count
	}
}

func (s *groupStatistics) getDeviation() float64 { return math.Sqrt(s.squares / s.count) }

// A summary holds one column's statistics under one partition.
type summary struct {
	*column
	levels     []int // The indexes in Levels that are counted, ascending: all, or the most frequent.
	groups     []groupStatistics
	overall    groupStatistics
	hasMedians bool
	effects    []float64 // Of each cluster's trait.
}

func (d *describer) summarizeColumns(ctx context.Context, g grouping) ([]*summary, error) {
	const maxColumnsWithMedians, cellsPerTask = 50, 1 << 18
	summaries, rowCount := make([]*summary, len(d.columns)), 0
	for _, rows := range g.members {
		rowCount += len(rows)
	}
	hasMedians := !d.HidesRows && len(d.columns) <= maxColumnsWithMedians
	return summaries, parallel.Blocks(ctx, len(d.columns), max(1, cellsPerTask/rowCount), func(start, end int) {
		buffer := make([]float64, rowCount)
		for j := start; j < end; j++ {
			s := &summary{column: d.columns[j], hasMedians: hasMedians && d.columns[j].Levels == nil}
			d.summarizeColumn(s, g, buffer)
			summaries[j] = s
		}
	})
}

func (d *describer) summarizeColumn(s *summary, g grouping, buffer []float64) {
	var positionOfLevel []int
	if s.Levels != nil {
		s.levels, positionOfLevel = d.selectLevels(s.column, g)
	}
	s.groups = make([]groupStatistics, len(g.members))
	observedCount := 0
	for k, rows := range g.members {
		observed := gatherObserved(buffer[observedCount:], s.values, rows)
		if len(rows) == 0 || d.isHidden(len(rows)) {
			continue
		}
		group, weight := &s.groups[k], float64(g.sizes[k])/float64(len(rows))
		group.missingCount = weight * float64(len(rows)-len(observed))
		if len(observed) > 0 && !d.isHidden(len(observed)) {
			observedCount += len(observed)
			group.count = weight * float64(len(observed))
			group.mean, group.squares = computeMoments(observed)
			group.squares *= weight
			if s.Levels != nil {
				group.levelCounts = countLevels(observed, positionOfLevel, len(s.levels), weight)
			}
			if s.hasMedians {
				group.median = stats.Quantile(observed, 0.5)
			}
		}
		s.overall.add(group)
	}
	s.overall.median = math.NaN() // A stratified sample has no unweighted median.
	if s.hasMedians && observedCount > 0 && s.overall.count == float64(observedCount) {
		s.overall.median = stats.Quantile(buffer[:observedCount], 0.5)
	}
	s.effects = make([]float64, g.countClusters())
	for k := range s.effects {
		s.effects[k] = s.computeTrait(k, &s.overall).Effect
	}
}

// gatherObserved copies the values of rows that are not NaN to the start of buffer, and returns them.
func gatherObserved(buffer, values []float64, rows []int) []float64 {
	count := 0
	for _, row := range rows {
		if value := values[row]; !math.IsNaN(value) {
			buffer[count] = value
			count++
		}
	}
	return buffer[:count]
}

// computeMoments returns the mean of values and the sum of squared deviations from it.
func computeMoments(values []float64) (mean, squares float64) {
	origin, sum := values[0], 0.0 // Subtracting the origin keeps the precision under a large offset.
	for _, value := range values {
		sum += value - origin
		squares += (value - origin) * (value - origin)
	}
	count := float64(len(values))
	return origin + sum/count, max(0, squares-sum*sum/count)
}

// selectLevels returns the levels to count, and each level's position among them or -1.
func (d *describer) selectLevels(c *column, g grouping) (levels, positionOfLevel []int) {
	const maxLevels = 100
	counts := make([]float64, len(c.Levels))
	for _, rows := range g.members {
		for _, row := range rows {
			if value := c.values[row]; !math.IsNaN(value) {
				counts[int(value)]++
			}
		}
	}
	minCount := 0.0
	if d.HidesRows && c.isUnused { // The result lists the levels of the variables in any case.
		minCount = minHiddenGroupSize
	}
	levels = selectTop(len(counts), maxLevels, minCount, func(level int) float64 { return counts[level] })
	slices.Sort(levels)
	positionOfLevel = slices.Repeat([]int{-1}, len(c.Levels))
	for position, level := range levels {
		positionOfLevel[level] = position
	}
	return levels, positionOfLevel
}

func countLevels(observed []float64, positionOfLevel []int, levelCount int, weight float64) []float64 {
	counts := make([]float64, levelCount)
	for _, value := range observed {
		if position := positionOfLevel[int(value)]; position >= 0 {
			counts[position] += weight
		}
	}
	return counts
}
