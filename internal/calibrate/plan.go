package calibrate

import (
	"fmt"
	"math"
	"slices"

	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/methods/random"
)

const maxQuickCovarianceColumns = 64

var errTooWide = fmt.Errorf("the default run computes it for at most %d columns; name Options.Methods to get it",
	maxQuickCovarianceColumns)

// A plan fixes how much work a calibration does. It depends on the sizes of the problem alone.
type plan struct {
	Options                    // Random is the number that each pool really draws.
	indexes      []index.Index // All that are reported.
	exactIndexes []index.Index // With samples: those whose raw values still use all rows.
	sampleCount  int           // 0 means that all rows are used.
	sampleRows   int
	// randomWeight is the number of requested random clusterings that each drawn one represents. The compared
	// clusterings thus keep their share of the pool, which bounds their z-scores.
	randomWeight float64
	// skipRemoteRows saves the passes over all cells that find the remote rows.
	skipRemoteRows bool
}

func newPlan(all sample, indexes []index.Index, options Options) plan {
	const sampleCount, sampleRows = 12, 1800
	p := plan{Options: options, indexes: indexes, randomWeight: 1}
	if all.space.IsLarge() {
		p.sampleCount, p.sampleRows = sampleCount, sampleRows
		p.exactIndexes = filterIndexes(indexes, func(x index.Index) bool { return x.Scope == index.Linear })
	}
	if options.Quick {
		p.reduceWork(all)
	}
	return p
}

// reduceWork implements Options.Quick. Costs are in approximate nanoseconds.
func (p *plan) reduceWork(all sample) {
	const (
		sampleCount    = 4 // The fewest that give a standard error.
		minSampleRows  = 250
		rowsPerCluster = 4
		minRandom      = 3
		poolBudget     = 30e6 // For all random clusterings.
		exactBudget    = 50e6 // For raw values from all rows.
	)
	rowCount, columnCount := float64(all.space.N()), float64(all.space.P())
	ks := listPoolKs(all.partitions)
	sampleRows := max(minSampleRows, rowsPerCluster*slices.Max(append(ks, 0)))
	poolRows, poolCount := rowCount, 1.0
	if all.space.N() > 2*sampleRows || all.space.IsLarge() {
		p.sampleCount, p.sampleRows = sampleCount, sampleRows
		poolRows, poolCount = min(rowCount, float64(sampleRows)), sampleCount
		p.skipRemoteRows = rowCount*columnCount > exactBudget/20
		p.exactIndexes = filterIndexes(p.indexes, func(x index.Index) bool {
			cost := estimateExactCost(x, rowCount, columnCount, float64(len(all.partitions)))
			return cost <= exactBudget && (x.Scope == index.Linear || !all.space.IsLarge())
		})
	}
	p.indexes = slices.Clone(p.indexes)
	for i, x := range p.indexes {
		if x.Needs&index.Covariances != 0 && columnCount > maxQuickCovarianceColumns {
			p.indexes[i].Value = func(*index.Clustering) (float64, error) { return 0, errTooWide }
			p.exactIndexes = filterIndexes(p.exactIndexes, func(other index.Index) bool { return other.Name != x.Name })
		}
	}
	if len(ks) == 0 || p.Random == 0 {
		return
	}
	var drawCost float64 // Of one random clustering of each kind, for each K and sample.
	for _, k := range ks {
		rowCost := 400 + poolRows + 10*float64(k) + 10*min(columnCount, maxQuickCovarianceColumns)
		drawCost += poolCount * float64(random.KindCount) * poolRows * rowCost
	}
	requested := p.Random
	p.Random = min(requested, max(minRandom, int(math.Round(poolBudget/drawCost))))
	p.randomWeight = float64(requested) / float64(p.Random)
}

// estimateExactCost returns the approximate nanoseconds that x's raw values take on all rows. An index that reads
// only the labels counts as free.
func estimateExactCost(x index.Index, rowCount, columnCount, partitionCount float64) float64 {
	switch {
	case x.Scope != index.Linear:
		return rowCount * rowCount * (10 + columnCount/2)
	case x.Needs&index.Covariances != 0:
		return partitionCount * rowCount * (50 + columnCount*(4+columnCount/4))
	case x.Needs&index.Coordinates != 0:
		return partitionCount * rowCount * (10 + 2*columnCount)
	}
	return 0
}

func filterIndexes(indexes []index.Index, keep func(index.Index) bool) []index.Index {
	return slices.DeleteFunc(slices.Clone(indexes), func(x index.Index) bool { return !keep(x) })
}
