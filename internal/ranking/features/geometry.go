package features

import (
	"context"
	"math"

	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
)

// A Geometry holds what the features of all partitions of one space share.
type Geometry struct {
	graph      *neighbourGraph
	axes       *principalAxes
	silhouette *silhouetteSample
	context    []float64
}

// NewGeometry prepares a space that has at least two distinct rows. descriptors say how the space was derived from
// the table; they are passed on as features.
func NewGeometry(ctx context.Context, s *space.Space, descriptors []float64, seed uint64) (*Geometry, error) {
	graph, err := buildNeighbourGraph(ctx, s)
	if err != nil {
		return nil, err
	}
	axes, err := findPrincipalAxes(ctx, s, false, seed)
	if err != nil {
		return nil, err
	}
	distinctShare := float64(len(graph.vertexRows)) / float64(s.N())
	context := []float64{
		math.Log(float64(s.N())), distinctShare, math.Log(graph.modes[0].Dimension), graph.levelSD, graph.hubness,
		math.Log(float64(axes.columnCount)), 1 / float64(axes.columnCount), axes.discreteShare, axes.skewness,
		math.Log(axes.effectiveDimension), axes.variances[0] / axes.totalVariance,
	}
	return &Geometry{graph, axes, newSilhouetteSample(s), append(context, descriptors...)}, nil
}

// GetDimension returns the intrinsic dimension of the rows.
func (g *Geometry) GetDimension() float64 { return g.graph.modes[0].Dimension }

// A Reference is the space in which partitions from different geometries are compared.
type Reference struct {
	graph *neighbourGraph
	axes  *principalAxes // Of columns whose long tails are drawn in.
}

// NewReference takes the space of which g was made.
func (g *Geometry) NewReference(ctx context.Context, s *space.Space, seed uint64) (*Reference, error) {
	axes, err := findPrincipalAxes(ctx, s, true, seed)
	return &Reference{g.graph, axes}, err
}

// Measure returns the features of a partition of the space into at least two clusters, without noise. noiseShare is the
// share of the table's rows that the clustering calls noise. referenceLabels is the same partition on the rows of the
// reference.
func (g *Geometry) Measure(
	labels partition.Partition, noiseShare float64, reference *Reference, referenceLabels partition.Partition,
) *Vector {
	const capacity = 240
	v := &Vector{Values: make([]float32, 0, capacity), Groups: make([]Group, 0, capacity)}
	w := workspaces.Get().(*workspace)
	defer w.release()
	c := newGrouping(labels, w)
	v.add(Context, g.context...)
	v.addSizes(c.clusters, noiseShare)
	boundaries := g.graph.measureBoundaries(c)
	v.keys[keyCut] = v.addCuts(boundaries)
	vertices := g.graph.groupVertices(c, boundaries)
	v.addValleys(g.graph, boundaries, vertices)
	v.addGaps(g.graph, boundaries, vertices)
	v.addSilhouette(g.silhouette, c.clusters)
	moments := g.axes.computeMoments(c)
	v.addLikelihoods(g.axes, moments)
	v.addPairSeparations(g.axes, moments, boundaries.partners)
	v.addBimodality(g.axes, moments)
	if reference.graph != g.graph {
		c = newGrouping(referenceLabels, w)
		boundaries = reference.graph.measureBoundaries(c)
	}
	v.keys[keyReferenceCut] = v.addCuts(boundaries)
	v.addColumns(reference.axes, c)
	v.keys[keyReferenceSharedFit], v.keys[keyReferenceOwnFit] = v.addClassificationFits(reference.axes.computeMoments(c))
	return v
}

// AssignNoise returns labels in which each noise row has joined the cluster that it reaches first along the minimum
// spanning tree. labels must have a cluster.
func (g *Geometry) AssignNoise(labels partition.Partition) partition.Partition {
	return g.graph.assignNoise(labels)
}
