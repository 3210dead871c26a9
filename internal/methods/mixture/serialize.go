package mixture

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/gauss"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/space"
)

// serialize returns the parameters in the units of the table's space.
func (m *mixture) serialize(x *table) *method.Mixture {
	stored := &method.Mixture{Components: make([]method.Component, m.k)}
	if x.P < x.space.P() {
		stored.Columns = x.columns
	}
	if m.hasCommonCovariance() {
		stored.Spread = m.serializeCovariance(0)
	}
	for c := range stored.Components {
		component := method.Component{Weight: m.weights[c], Mean: floats.AddTo(make([]float64, m.p), m.means[c], x.centre)}
		if !m.hasCommonCovariance() {
			component.Spread = m.serializeCovariance(c)
		}
		if m.dof != 0 {
			component.DF = m.dofs[c]
		}
		if m.skewParameters != nil {
			component.Skew = slices.Clone(m.skews[c])
		}
		stored.Components[c] = component
	}
	return stored
}

func (m *mixture) serializeCovariance(c int) (s method.Spread) {
	if m.isDiagonal() {
		return method.Spread{Variances: slices.Clone(m.variances[c])}
	}
	sigma := m.buildMatrix(c)
	for j := range m.p {
		s.Covariance = append(s.Covariance, sigma.Row(j)[:j+1])
	}
	return s
}

var errCorrupt = errors.New("the stored mixture is corrupt, or belongs to another table")

// restoreMixture returns a stored mixture, and the transform that selects its columns from rows of p columns.
func restoreMixture(stored *method.Mixture, p int) (*mixture, columnTransform, error) {
	columns := stored.Columns
	if columns == nil {
		for j := range p {
			columns = append(columns, j)
		}
	}
	if len(stored.Components) == 0 || len(columns) == 0 || slices.Min(columns) < 0 || slices.Max(columns) >= p {
		return nil, columnTransform{}, errCorrupt
	}
	first, zeros := stored.Components[0], make([]float64, len(columns))
	f, md := family(gaussian{}), newModel("VVI", 0)
	switch {
	case first.Skew != nil:
		f = skewT{getTailTable(len(columns))}
	case first.DF > 0:
		f = student{}
	}
	if first.Covariance != nil || stored.Covariance != nil {
		md.orientation = variable
	}
	m := newMixture(f, md, len(stored.Components), zeros)
	for c, component := range stored.Components {
		if component.Covariance == nil && component.Variances == nil {
			component.Spread = stored.Spread
		}
		if !m.loadComponent(c, component) {
			return nil, columnTransform{}, errCorrupt
		}
	}
	if md.isDiagonal() && m.computeScales(0) != nil {
		return nil, columnTransform{}, errCorrupt
	}
	m.precomputeConstants()
	return m, columnTransform{columns: columns, centre: zeros}, nil
}

// loadComponent sets component c, and reports whether its parameters are valid.
func (m *mixture) loadComponent(c int, from method.Component) bool {
	m.weights[c], m.dofs[c] = from.Weight, min(max(from.DF, minDof), maxDof)
	copy(m.skews[c], from.Skew)
	copy(m.means[c], from.Mean)
	if len(from.Mean) != m.p || !(from.Weight > 0) {
		return false
	}
	if m.isDiagonal() {
		return copy(m.variances[c], from.Variances) == m.p
	}
	sigma, f := gauss.NewMatrix(m.p), m.factors[c]
	for j, row := range from.Covariance[:min(m.p, len(from.Covariance))] {
		copy(sigma.Row(j), row)
	}
	sigma.Mirror()
	if !f.Decompose(sigma, 0, nil) {
		return false
	}
	f.Invert()
	m.logDets[c] = f.LogDet
	return true
}

// assignNewRows labels each new row with its most probable component.
func assignNewRows(ctx context.Context, s *space.Space, fit *method.Fit, rows []float64) ([]int32, error) {
	if fit.Mixture == nil {
		return nil, nil
	}
	return classifyRows(ctx, fit.Mixture, rows, s.P(), nil)
}

// ComputePosterior returns the probability of each cluster, row by row, for row-major rows of p columns.
func ComputePosterior(ctx context.Context, stored *method.Mixture, rows []float64, p int) ([]float64, error) {
	posterior := make([]float64, len(rows)/p*len(stored.Components))
	_, err := classifyRows(ctx, stored, rows, p, posterior)
	return posterior, err
}

// classifyRows is [mixture.classify] for a stored mixture and row-major rows of p columns.
func classifyRows(
	ctx context.Context, stored *method.Mixture, rows []float64, p int, posterior []float64,
) ([]int32, error) {
	const blockSize = 1024
	m, transform, err := restoreMixture(stored, p)
	if err != nil {
		return nil, err
	}
	labels := make([]int32, len(rows)/p)
	return labels, parallel.For(ctx, (len(labels)+blockSize-1)/blockSize, func(ctx context.Context, block int) error {
		lo, hi := block*blockSize, min(len(labels), (block+1)*blockSize)
		var blockPosterior []float64
		if posterior != nil {
			blockPosterior = posterior[lo*m.k:]
		}
		blockLabels, err := m.classify(ctx, transform.pack(rows[lo*p:hi*p], p), blockPosterior)
		copy(labels[lo:], blockLabels)
		return err
	})
}
