package features

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/stats"
)

// boundaries describes the edges of the neighbour graph and of the spanning tree that join different clusters.
type boundaries struct {
	clusters     clusters
	vertexLabels []int32
	degree       int

	volumes      []float64 // By cluster: the edges that start in it.
	pairCuts     []float64 // K × K: the edges between two clusters, in either direction.
	nearCutCount float64   // The cut edges among those to the nearCount nearest neighbours.
	outvoted     float64   // The vertices that have most of their neighbours in other clusters.
	partners     []int32   // By cluster: the one with which it has the most edges, or else the nearest.
	cutVertices  []int32   // Those that have a neighbour in another cluster.

	treeCutCount int
	treeExits    []treeEdge // By cluster: the shortest edge of the tree that leaves it.
}

func (g *neighbourGraph) measureBoundaries(c grouping) *boundaries {
	k := len(c.sizes)
	b := &boundaries{
		clusters: c.clusters, vertexLabels: g.gatherVertexLabels(c.labels), degree: g.degree, volumes: make([]float64, k),
		pairCuts: make([]float64, k*k), partners: slices.Repeat([]int32{-1}, k), treeExits: make([]treeEdge, k),
	}
	b.countCuts(g, c.workspace)
	labels := b.vertexLabels
	for _, edge := range slices.Backward(g.tree) {
		if from, to := labels[edge.from], labels[edge.to]; from != to {
			b.treeCutCount++
			b.treeExits[from], b.treeExits[to] = edge, edge
			b.partners[from], b.partners[to] = to, from
		}
	}
	for cluster := range k {
		cuts := b.getCuts(cluster)
		if heaviest := floats.MaxIdx(cuts); cuts[heaviest] > 0 {
			b.partners[cluster] = int32(heaviest)
		} else if b.partners[cluster] < 0 { // All of its rows have copies in other clusters.
			b.partners[cluster] = int32((cluster + 1) % k)
		}
	}
	return b
}

// countCuts counts the edges between clusters. A label has the code 1 << 4·label, so the sum of the codes of a vertex's
// 15 neighbours is a histogram of their labels, computed without a branch. One pass covers 16 clusters.
func (b *boundaries) countCuts(g *neighbourGraph, w *workspace) {
	const (
		clustersPerPass = 16
		blockSize       = math.MaxUint16 / wideCount // Vertices whose histograms can be added in 16 bits.
		fieldMask       = 0x000f_000f_000f_000f
	)
	labels, k := b.vertexLabels, len(b.volumes)
	w.codes = slices.Grow(w.codes[:0], len(labels))
	codes, totals := w.codes[:len(labels)], make([][4]uint64, k)
	cutVertices := make([]int32, len(labels)+1)
	var cutVertexCount, nearCutCount, outvotedCount int
	for first := 0; first < k; first += clustersPerPass {
		for vertex, label := range labels {
			codes[vertex] = 1 << (4 * uint(int(label)-first))
		}
		for start := 0; start < len(labels); start += blockSize {
			for vertex := start; vertex < min(start+blockSize, len(labels)); vertex++ {
				n, label := &g.neighbours[vertex], labels[vertex]
				near := codes[n[0]] + codes[n[1]] + codes[n[2]] + codes[n[3]] + codes[n[4]]
				all := near + codes[n[5]] + codes[n[6]] + codes[n[7]] + codes[n[8]] + codes[n[9]] +
					codes[n[10]] + codes[n[11]] + codes[n[12]] + codes[n[13]] + codes[n[14]]
				total := &totals[label]
				total[0] += all & fieldMask
				total[1] += all >> 4 & fieldMask
				total[2] += all >> 8 & fieldMask
				total[3] += all >> 12 & fieldMask
				if shift := 4 * uint(int(label)-first); shift < 64 {
					cutCount := wideCount - int(all>>shift&0xf)
					nearCutCount += nearCount - int(near>>shift&0xf)
					outvotedCount += int(uint(g.degree-2*cutCount) >> (bits.UintSize - 1))
					cutVertices[cutVertexCount] = int32(vertex)
					cutVertexCount += (cutCount + 0xf) >> 4
				}
			}
			for cluster, total := range totals {
				for field := range min(clustersPerPass, k-first) {
					b.addEdges(cluster, first+field, float64(uint16(total[field%4]>>(field/4*16))))
				}
			}
			clear(totals)
		}
	}
	for cluster, edgeCount := range b.volumes { // It includes the padding of the lists.
		b.volumes[cluster] = edgeCount / wideCount * float64(g.degree)
	}
	b.cutVertices, b.nearCutCount, b.outvoted = cutVertices[:cutVertexCount], float64(nearCutCount), float64(outvotedCount)
}

// addEdges records count edges from one cluster to another or to itself.
func (b *boundaries) addEdges(from, to int, count float64) {
	b.volumes[from] += count
	if from != to {
		b.getCuts(from)[to] += count
		b.getCuts(to)[from] += count
	}
}

// contacts describes the density where clusters touch.
type contacts struct {
	levelSums []float64    // By cluster: the sum of the log density at the inner ends of its cut edges.
	saddles   [2][]float64 // By scale and cluster: the highest log density at which it touches another.
}

func (g *neighbourGraph) measureContacts(b *boundaries) contacts {
	k, labels := len(b.volumes), b.vertexLabels
	c := contacts{levelSums: make([]float64, k)}
	for scale, modes := range g.modes {
		c.saddles[scale] = slices.Repeat([]float64{g.minLevels[scale] - 10}, k)
		for _, merge := range modes.Merges {
			if from, to := b.clusters.labels[merge.From], b.clusters.labels[merge.To]; from != to {
				raiseSaddles(c.saddles[scale], from, to, merge.Saddle)
			}
		}
	}
	narrow, wide := g.levels[0], g.levels[1]
	for _, vertex := range b.cutVertices {
		label, neighbours, cutRanks := labels[vertex], &g.neighbours[vertex], uint32(0)
		for _, neighbour := range slices.Backward(neighbours[:]) { // Without a branch, which could not be predicted.
			cutRanks = 2*cutRanks + uint32(-(labels[neighbour]^label))>>31
		}
		c.levelSums[label] += float64(bits.OnesCount32(cutRanks)) * narrow[vertex]
		for ; cutRanks != 0; cutRanks &= cutRanks - 1 {
			rank := bits.TrailingZeros32(cutRanks)
			neighbour := neighbours[rank]
			other := labels[neighbour]
			c.levelSums[other] += narrow[neighbour]
			if rank < touchingCount {
				raiseSaddles(c.saddles[0], label, other, min(narrow[vertex], narrow[neighbour]))
				raiseSaddles(c.saddles[1], label, other, min(wide[vertex], wide[neighbour]))
			}
		}
	}
	return c
}

// raiseSaddles records that clusters a and b touch at a level.
func raiseSaddles(saddles []float64, a, b int32, level float64) {
	if level > saddles[a] {
		saddles[a] = level
	}
	if level > saddles[b] {
		saddles[b] = level
	}
}

// getCuts returns the number of edges between a cluster and each other one.
func (b *boundaries) getCuts(cluster int) []float64 {
	k := len(b.volumes)
	return b.pairCuts[cluster*k : (cluster+1)*k]
}

// addCuts adds the features of the cut edges, and returns minus the log of their share relative to chance.
func (v *Vector) addCuts(b *boundaries) float64 {
	const floor = 5e-4
	k, vertexCount := len(b.volumes), float64(len(b.vertexLabels))
	edgeCount := vertexCount * float64(b.degree)
	var cutShare, chanceShare float64
	purities, pairPurities := make([]float64, k), make([]float64, k)
	for cluster, volume := range b.volumes {
		cuts, share := b.getCuts(cluster), volume/edgeCount
		cutCount := stats.Sum(cuts)
		cutShare += cutCount / (2 * edgeCount)
		chanceShare += share * (1 - share)
		purities[cluster] = -math.Log(floor + cutCount/(2*volume*(1-share)+1))
		partner := b.partners[cluster]
		pairPurities[cluster] = -math.Log(floor + cuts[partner]/(min(volume, b.volumes[partner])+1))
	}
	v.addSummary(Neighbours, b.clusters, purities)
	v.addSummary(Neighbours, b.clusters, pairPurities)
	nearShare := b.nearCutCount / (vertexCount * float64(min(nearCount, b.degree)))
	purity := -math.Log(floor + cutShare/(chanceShare+1e-9))
	v.add(Neighbours, purity, -math.Log(floor+nearShare/(chanceShare+1e-9)), chanceShare-cutShare,
		math.Sqrt(b.outvoted/vertexCount), math.Log1p(max(0, float64(b.treeCutCount+1-k))/float64(k)))
	return purity
}
