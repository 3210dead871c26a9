package features

import (
	"math"
	"slices"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/numeric/stats"
)

// addValleys adds, at each scale, how far the density falls from each cluster's peak to its highest saddle with
// another cluster, and the deepest valley that remains within a cluster.
func (v *Vector) addValleys(g *neighbourGraph, b *boundaries, vertices simd.Groups) {
	c, contacts := b.clusters, g.measureContacts(b)
	for scale, modes := range g.modes {
		levels, unit := g.levels[scale], math.Sqrt(modes.Dimension)
		masses, depths := make([]float64, len(c.sizes)), make([]float64, len(c.sizes))
		for cluster, saddle := range contacts.saddles[scale] {
			var depth, mass float64
			for _, vertex := range vertices.GetItems(cluster) {
				height := levels[vertex] - saddle
				if height > depth {
					depth = height
				}
				mass += (height + math.Abs(height)) / 2 // max(0, height) without a branch.
			}
			depths[cluster] = math.Log(0.03 + unit*min(depth, 5))
			masses[cluster] = math.Log(1e-3 + unit*min(mass/float64(c.sizes[cluster]), 5))
		}
		v.addSummary(Valleys, c, depths)
		v.addSummary(Valleys, c, masses)
		var innerDepth, innerMass, innerMassSum float64
		for _, merge := range modes.Merges {
			if label := c.labels[merge.From]; label == c.labels[merge.To] {
				innerDepth = max(innerDepth, merge.Persistence)
				innerMass = max(innerMass, merge.Mass*float64(len(c.labels))/float64(c.sizes[label]))
				innerMassSum += merge.Mass
			}
		}
		innerDepth, innerMass = math.Log(0.03+unit*innerDepth), math.Log(1e-3+unit*innerMass)
		v.add(Cohesion, innerDepth, innerMass, math.Log(1e-3+unit*innerMassSum))
		v.add(Valleys, slices.Min(depths)-innerDepth)
		v.keys[keyValley] += (slices.Min(masses) - innerMass) / 2
	}
	v.addBoundaryDensity(g, b, vertices, contacts.levelSums)
}

// addBoundaryDensity adds how much sparser each cluster is at its cut edges than on average, and how much of the
// variation in density lies between clusters.
func (v *Vector) addBoundaryDensity(g *neighbourGraph, b *boundaries, vertices simd.Groups, levelSums []float64) {
	const priorCount, priorDrop = 2, 1 // A cluster without cut edges has the drop priorDrop.
	k, levels := vertices.Len(), g.levels[0]
	means, drops := computeGroupMeans(levels, vertices), make([]float64, k)
	var withinSquares float64
	for vertex, label := range b.vertexLabels {
		deviation := levels[vertex] - means[label]
		withinSquares += deviation * deviation
	}
	withinSD := math.Sqrt(withinSquares/float64(len(levels))) + 0.02
	for cluster := range k {
		cutCount := stats.Sum(b.getCuts(cluster))
		drop := (cutCount*means[cluster] - levelSums[cluster]) / withinSD
		drops[cluster] = compress((drop + priorCount*priorDrop) / (cutCount + priorCount))
	}
	v.addSummary(Valleys, b.clusters, drops)
	v.add(Cohesion, math.Log(withinSD), withinSD/(g.levelSD+0.02))
}

// addGaps adds each cluster's distance to the nearest other one over its own spacing, and the widest such gap that
// remains within a cluster.
func (v *Vector) addGaps(g *neighbourGraph, b *boundaries, vertices simd.Groups) {
	spacings, gaps := computeGroupMeans(g.logSpacings, vertices), make([]float64, vertices.Len())
	for cluster, exit := range b.treeExits {
		gaps[cluster] = max(-2, min(exit.logLength-spacings[cluster], 4))
	}
	v.addSummary(Valleys, b.clusters, gaps)
	var innerGaps [3]float64
	found := 0
	for _, edge := range g.internalGaps {
		if found == len(innerGaps) {
			break
		}
		if b.vertexLabels[edge.from] == b.vertexLabels[edge.to] {
			innerGaps[found] = max(0, min(edge.gap, 4))
			found++
		}
	}
	v.keys[keyGap] = slices.Min(gaps) - innerGaps[0]
	v.add(Cohesion, innerGaps[0], innerGaps[2])
}

// computeGroupMeans returns the mean of the values of each group, or 0 for an empty one.
func computeGroupMeans(values []float64, groups simd.Groups) []float64 {
	means := make([]float64, groups.Len())
	for group := range means {
		items, sum := groups.GetItems(group), 0.0
		for _, item := range items {
			sum += values[item]
		}
		means[group] = sum / float64(max(1, len(items)))
	}
	return means
}
