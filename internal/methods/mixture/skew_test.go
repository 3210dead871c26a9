package mixture

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/method"
)

// The density and the E-step's four expectations are integrals over the latent W and U.
func TestSkewEStepEqualsQuadrature(t *testing.T) {
	mean, skew := []float64{1, -2}, []float64{1.5, -0.7}
	var precision mat.Dense
	sigma := mat.NewSymDense(2, []float64{2, 0.6, 0.6, 1})
	if err := precision.Inverse(sigma); err != nil {
		t.Fatal(err)
	}
	rootDet := math.Sqrt(mat.Det(sigma))
	for _, nu := range []float64{2, 4.5, 31, 200} {
		stored := &method.Mixture{Components: []method.Component{{
			Weight: 1, Mean: mean, Skew: skew, DF: nu, Covariance: [][]float64{{2}, {0.6, 1}},
		}}}
		for _, row := range [][]float64{{1, -2}, {3, -2.5}, {-2, 1}, {6, 0}} {
			var sums [5]float64 // Of 1, W, WU, WU² and log W.
			forEachNode(-60/nu-14/math.Sqrt(nu), math.Log(1+14/math.Sqrt(nu)+80/nu), 12, func(logW, step float64) {
				w := math.Exp(logW)
				outer := step * w * distuv.Gamma{Alpha: nu / 2, Beta: nu / 2}.Prob(w) * w / (2 * math.Pi * rootDet)
				y := mat.NewVecDense(2, nil)
				forEachNode(0, 10, 3, func(v, width float64) { // v = U·√W is half-normal.
					u := v / math.Sqrt(w)
					y.SetVec(0, row[0]-mean[0]-u*skew[0])
					y.SetVec(1, row[1]-mean[1]-u*skew[1])
					density := outer * width * 2 * distuv.UnitNormal.Prob(v) * math.Exp(-w*mat.Inner(y, &precision, y)/2)
					for i, value := range []float64{1, w, w * u, w * u * u, logW} {
						sums[i] += density * value
					}
				})
			})
			expected := []float64{math.Log(sums[0]), sums[1] / sums[0], sums[2] / sums[0], sums[3] / sums[0], sums[4] / sums[0]}
			for i, actual := range computeSkewExpectations(t, stored, row) {
				if limit := []float64{1e-11, 1e-11, 1e-11, 1e-11, 1e-8}[i]; math.Abs(actual-expected[i]) > limit {
					t.Errorf("ν=%v, row %v: term %d is %v, expected %v", nu, row, i, actual, expected[i])
				}
			}
		}
	}
}

// forEachNode visits the nodes and weights of a composite Gauss-Legendre rule.
func forEachNode(lo, hi float64, intervalCount int, visit func(index, width float64)) {
	const order = 24
	var nodes, widths [order]float64
	for interval, length := 0.0, (hi-lo)/float64(intervalCount); interval < float64(intervalCount); interval++ {
		from := lo + length*interval
		quad.Legendre{}.FixedLocations(nodes[:], widths[:], from, from+length)
		for i, index := range nodes {
			visit(index, widths[i])
		}
	}
}

// computeSkewExpectations returns log f, E[W], E[WU], E[WU²] and E[log W] from the sufficient statistics of one row.
func computeSkewExpectations(t *testing.T, stored *method.Mixture, row []float64) []float64 {
	m, transform, err := restoreMixture(stored, len(row))
	x := transform.pack(row, len(row))
	if err != nil {
		t.Fatal(err)
	}
	ch, sums := m.newChunk(1), newSufficientStats(m.layout)
	if err := m.computeMemberships(t.Context(), ch, x, 0, 1, func() { m.accumulate(ch, sums) }); err != nil {
		t.Fatal(err)
	}
	parameters := m.skewParameters[0]
	e1, e2 := sums.weightSums[0], parameters.s*sums.shiftSums[0]
	e4 := e1 - sums.dofSums[0] + mathext.Digamma(parameters.M/2) + math.Ln2
	return []float64{sums.logLik, e1, e2, parameters.s*ch.scratch[0]*e2 + parameters.s*parameters.s, e4}
}

func TestTailPolynomialsEqualTheDistributionFunction(t *testing.T) {
	for _, p := range []int{1, 4, 60, 768, 20000} {
		for _, nu := range []float64{2, 2.3, 7, 55, 200} {
			var d simd.SkewT
			getTailTable(p).interpolate(&d, nu)
			var worst float64
			for y := 0.0; y <= 1; y += 1.0 / 64 {
				var f float64
				for j := simd.TailTerms - 1; j >= 0; j-- {
					f = f*(2*y-1) + d.Tail[j]
				}
				u := (1 - y) / (1 + d.Warp*y)
				expected := computeTailFactor(u, d.M)
				if power := math.Pow(1-u*u, d.M/2); power > 1e-200 {
					expected = distuv.StudentsT{Sigma: 1, Nu: d.M}.CDF(-u*math.Sqrt(d.M/(1-u*u))) / power
				}
				worst = max(worst, math.Abs(f/expected-1))
			}
			if !(worst < 1e-11+2e-14*d.M) {
				t.Errorf("p=%d, ν=%v: a relative error of %.1e", p, nu, worst)
			}
		}
	}
}
