package describe

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/stats"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

// ListClassCodeWarnings names the variables that look like class codes. pick, the recommended partition, may be nil.
func ListClassCodeWarnings(data *table.Prepared, pick partition.Partition) (warnings []string) {
	const maxWarnings, maxProbedColumns = 3, 100
	for j, v := range data.Variables {
		if len(data.Variables) == 1 || len(warnings) == maxWarnings {
			break
		}
		if j >= maxProbedColumns/2 && j < len(data.Variables)-maxProbedColumns/2 {
			continue // In a wide table, a class code is among the first or last columns.
		}
		if reason := detectClassCode(data, j, pick); reason != "" {
			warnings = append(warnings, fmt.Sprintf(
				"%s looks like a class code: %s. If it is one, leave it out (Options.Ignore).",
				text.Quote(v.Name), reason))
		}
	}
	return warnings
}

// ListDominanceWarnings names the variable that decides the distances of s nearly alone, if there is one.
func ListDominanceWarnings(data *table.Prepared, s *space.Space) []string {
	const dominantShare, dominantShareOfTwo = 0.75, 0.9
	shares := computeDistanceShares(data, s)
	if len(shares) < 2 {
		return nil
	}
	j := floats.MaxIdx(shares)
	if isDominant := shares[j] >= dominantShareOfTwo || shares[j] >= dominantShare && len(shares) > 2; !isDominant {
		return nil
	}
	warning := fmt.Sprintf("%s dominates the distances, with %.0f%% of the spread; the other variables count "+
		"for little.",
		text.Quote(data.Variables[j].Name), math.Floor(100*shares[j]))
	if data.Scale != table.Standard {
		warning += " If that is not meant, use Options.Scale=standard."
	}
	return []string{warning}
}

// detectClassCode says why variable j looks like a class code, if it does.
func detectClassCode(data *table.Prepared, j int, pick partition.Partition) string {
	const minARI, maxProbedRows = 0.95, 2000
	// The rows are evenly spaced, so that a file that is sorted by the variable stays sorted.
	step := 1 + (len(data.Fitted)-1)/maxProbedRows
	codes := groupByCode(data.TableValues(j), data.Fitted, step)
	if codes == nil {
		return ""
	}
	repeatsLabels := func(getLabel func(fittedRow int) int32) bool {
		labels := make([]int32, len(codes))
		for i := range labels {
			labels[i] = getLabel(i * step)
		}
		return partition.Cross(codes, partition.New(labels)).ARI() >= minARI
	}
	switch count := text.Count(codes.K(), "value"); {
	case data.Truth != nil && repeatsLabels(func(i int) int32 { return data.Truth[data.Fitted[i]] }):
		return "it repeats the known classes"
	case table.HasClassName(data.Variables[j].Name):
		return "it has such a name, and only " + count
	case pick != nil && repeatsLabels(func(i int) int32 { return pick[i] }):
		return "the picked clusters only repeat its " + count
	case slices.IsSorted(codes) && slices.Min(codes.Sizes()) >= 5:
		return "it has only " + count + ", and the rows come in one block for each"
	}
	return ""
}

// groupByCode groups every step-th of rows by value if the values are a few integers, and otherwise returns nil.
func groupByCode(values []float64, rows []int, step int) partition.Partition {
	const maxCodes, minRowsPerCode = 30, 4
	var seen []float64
	var codes partition.Partition
	for i := 0; i < len(rows); i += step {
		v := values[rows[i]]
		code := slices.Index(seen, v)
		if code < 0 && !math.IsNaN(v) {
			if v != math.Trunc(v) || len(seen) >= min(maxCodes, len(rows)/minRowsPerCode) {
				return nil
			}
			code, seen = len(seen), append(seen, v)
		}
		codes = append(codes, int32(code))
	}
	if len(seen) < 2 {
		return nil
	}
	return codes
}

// computeDistanceShares returns each variable's part in the Euclidean or Manhattan spread about the mean.
func computeDistanceShares(data *table.Prepared, s *space.Space) []float64 {
	metric := s.Metric()
	if metric != table.Euclidean && metric != table.Manhattan {
		return nil
	}
	coordinates := data.Coordinates()
	shares := make([]float64, len(coordinates))
	if c := data.Components; c != nil {
		for k, axis := range c.Loadings {
			for j, loading := range axis {
				shares[j] += c.Variances[k] * loading * loading
			}
		}
	} else {
		means := make([]float64, len(shares))
		for i := range s.N() {
			floats.AddScaled(means, 1/float64(s.N()), s.Row(i))
		}
		for i := range s.N() {
			for j, v := range s.Row(i) {
				v = math.Abs(v - means[j])
				if metric == table.Euclidean {
					v *= v
				}
				shares[j] += v
			}
		}
	}
	byVariable := make([]float64, len(data.Variables))
	for j, coordinate := range coordinates {
		byVariable[coordinate.Variable] += shares[j]
	}
	if total := stats.Sum(byVariable); total > 0 {
		floats.Scale(1/total, byVariable)
	}
	return byVariable
}
