package predict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

// A reference holds what the models of all clusterings share.
type reference struct {
	space *space.Space // Of the kept prepared rows; nil for given distances.
	reach float64
}

// A model assigns new rows to one clustering.
type model struct {
	Clustering
	reference
	keptFit *method.Fit // Of the kept rows.

	// isUndersampled is set for a density-based rule on a sample, in which few rows would have enough neighbours.
	isUndersampled bool

	// With a transform or a noise radius: the clustered rows in the method's space, and their fit.
	clusteredSpace *space.Space
	clusteredFit   *method.Fit
}

type (
	referenceKey struct{}
	modelKey     string
)

// getModel returns the model of c for prepared rows of p columns. It builds the model on the first call.
func (t *Training) getModel(ctx context.Context, c Clustering, p int, o space.Options) (*model, error) {
	return parallel.Once(ctx, &t.cache, modelKey(c.Name), func(ctx context.Context) (m *model, err error) {
		m = &model{Clustering: c}
		m.keptFit, err = t.restoreFit(c, c.ListFittedRows(), p)
		if err != nil {
			return nil, err
		}
		m.reference, err = parallel.Once(ctx, &t.cache, referenceKey{}, func(ctx context.Context) (reference, error) {
			return t.buildReference(ctx, len(m.keptFit.Labels), p, o)
		})
		if err != nil || m.space == nil {
			return m, err
		}
		m.isUndersampled = t.Kept != nil && c.Method.ChoosesK && m.keptFit.Centres == nil && c.NoiseRadius == 0
		isScreened := c.Transform != nil || c.NoiseRadius != 0
		if m.isUndersampled || isScreened && !m.keptFit.HasModel() {
			m.Method.Assign = nil
		}
		if isScreened {
			err = m.buildClusteredSpace(ctx)
		}
		return m, err
	})
}

func (t *Training) buildReference(ctx context.Context, n, p int, o space.Options) (r reference, err error) {
	r.reach = t.Reach
	if o.Metric == table.Precomputed {
		return r, nil
	}
	rows, err := t.decodeCells(n, p)
	if err != nil {
		return r, err
	}
	o.Imputed = nil // It refers to the new rows.
	r.space, err = space.New(rows, o)
	if err == nil && r.reach == 0 {
		r.reach, err = computeReach(ctx, r.space, maxProbes)
	}
	return r, err
}

// needsNoRows reports whether the fit's parameters alone label a row in the method's space.
func (m *model) needsNoRows() bool {
	return m.Method.Assign != nil && !m.Method.ChoosesK && m.NoiseRadius == 0
}

func (m *model) buildClusteredSpace(ctx context.Context) error {
	var rows []int
	m.clusteredFit = new(*m.keptFit)
	m.clusteredFit.Labels = nil
	for row, label := range m.keptFit.Labels {
		if label != partition.Noise && (rows == nil || !m.needsNoRows()) {
			rows = append(rows, row)
			m.clusteredFit.Labels = append(m.clusteredFit.Labels, label)
		}
	}
	if rows == nil {
		return errCorruptResult
	}
	s := m.space
	if len(rows) < s.N() {
		s = s.Subset(rows)
	}
	s, err := s.Transform(ctx, m.Transform)
	if err != nil {
		return err
	}
	if !hasCentresOfLength(m.keptFit, s.P()) {
		return errCorruptResult
	}
	m.clusteredSpace = s
	return nil
}

func (m *model) isFar(distance float64) bool { return m.reach > 0 && distance > m.reach }

// assign returns the label of each row of x, and its distance to the nearest kept row after preparation. An incomplete
// row takes the label of that row.
func (m *model) assign(ctx context.Context, x *mat.Dense) (labels []int32, distances []float64, err error) {
	switch {
	case m.space == nil:
		return assignByGivenDistances(m.keptFit, x)
	case m.clusteredSpace == nil:
		labels, distances, err = m.Method.Predict(ctx, m.space, m.keptFit, x.RawMatrix().Data)
	default:
		labels, distances, err = method.Method{}.Predict(ctx, m.space, m.keptFit, x.RawMatrix().Data)
		if err == nil {
			err = m.relabelCompleteRows(ctx, x, labels)
		}
	}
	for i, distance := range distances {
		if err == nil && m.isUndersampled && m.isFar(distance) {
			labels[i] = partition.Noise
		}
	}
	return labels, distances, err
}

// relabelCompleteRows labels the rows without missing cells as the screening labels the rows outside its sample.
func (m *model) relabelCompleteRows(ctx context.Context, x *mat.Dense, labels []int32) (err error) {
	var complete []int
	cells := make([]float64, 0, len(x.RawMatrix().Data))
	for i := range labels {
		if row := x.RawRowView(i); !slices.ContainsFunc(row, math.IsNaN) {
			complete, cells = append(complete, i), append(cells, row...)
		}
	}
	if complete == nil {
		return nil
	}
	x = mat.NewDense(len(complete), m.space.P(), cells)
	if m.Transform != nil {
		if x, err = m.Transform(ctx, x); err != nil {
			return err
		}
	}
	var assigned []int32
	var distances []float64
	if m.needsNoRows() {
		assigned, err = m.Method.Assign(ctx, m.clusteredSpace, m.clusteredFit, x.RawMatrix().Data)
	} else {
		assigned, distances, err = m.Method.Predict(ctx, m.clusteredSpace, m.clusteredFit, x.RawMatrix().Data)
	}
	for t, label := range assigned {
		if m.NoiseRadius > 0 && distances[t] > m.NoiseRadius {
			label = partition.Noise
		}
		labels[complete[t]] = label
	}
	return err
}

func hasCentresOfLength(fit *method.Fit, length int) bool {
	return !slices.ContainsFunc(fit.Centres, func(centre []float64) bool { return len(centre) != length })
}

// restoreFit returns the fit restricted to the kept rows, and validates its indexes and sizes.
func (t *Training) restoreFit(c Clustering, fitted []int, p int) (*method.Fit, error) {
	fit := *cmp.Or(c.Fit, &method.Fit{})
	fit.Labels, fit.Medoids = nil, slices.Clone(fit.Medoids)
	isOutOfRange := func(i int) bool { return i < 0 || i >= len(fitted) }
	if slices.ContainsFunc(t.Kept, isOutOfRange) || slices.ContainsFunc(fit.Medoids, isOutOfRange) ||
		len(fit.Centres) > c.Labels.K() ||
		c.Transform == nil && !hasCentresOfLength(&fit, p) ||
		fit.Mixture != nil && len(fit.Mixture.Components) > c.Labels.K() {
		return nil, errCorruptResult
	}
	if t.Kept == nil {
		for _, row := range fitted {
			fit.Labels = append(fit.Labels, c.Labels[row])
		}
		return &fit, nil
	}
	for _, i := range t.Kept {
		fit.Labels = append(fit.Labels, c.Labels[fitted[i]])
	}
	for k, medoid := range fit.Medoids {
		fit.Medoids[k] = slices.Index(t.Kept, medoid)
		if fit.Medoids[k] < 0 {
			return nil, errCorruptResult
		}
	}
	return &fit, nil
}

// assignByGivenDistances takes each row of x to hold its distances to the training rows. It goes to the
// nearest medoid if there are any, and otherwise to the nearest row.
func assignByGivenDistances(fit *method.Fit, x *mat.Dense) (labels []int32, distances []float64, err error) {
	n, p := x.Dims()
	if p != len(fit.Labels) {
		return nil, nil, errCorruptResult
	}
	for i := range n {
		row := x.RawRowView(i)
		nearest := slices.Index(row, slices.Min(row))
		distances = append(distances, row[nearest])
		if row[nearest] > 0 && len(fit.Medoids) > 0 {
			nearest = slices.MinFunc(fit.Medoids, func(a, b int) int {
				return cmp.Or(cmp.Compare(row[a], row[b]), a-b)
			})
		}
		labels = append(labels, fit.Labels[nearest])
	}
	return labels, distances, nil
}
