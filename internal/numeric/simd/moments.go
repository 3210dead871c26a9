package simd

//go:generate go run -C ../../../tools/simdgen . moments

// MultiplyAndSum sets dst[i] = weights[i]·x[i] and returns their sum. dst may be x.
func (l Level) MultiplyAndSum(dst, x, weights []float64) float64 {
	n, x, weights := roundDownToLanes(len(dst)), x[:len(dst)], weights[:len(dst)]
	return weigh(l, dst[:n], x, weights) + weighGo(dst[n:], x[n:], weights[n:])
}

func weighGo(dst, x, weights []float64) (sum float64) {
	for i := range dst {
		dst[i] = weights[i] * x[i]
		sum += dst[i]
	}
	return sum
}

// ColumnMoments adds Σ w·y to sums and Σ w·y² to squares, column by column, where y is a row of x minus centre. weights
// must be padded with zeros to a multiple of [Lanes].
func (l Level) ColumnMoments(sums, squares []float64, x Panels, weights, centre []float64) {
	n := RoundUpToLanes(x.N)
	columnMoments(l, sums[:x.P], squares[:x.P], x.Data[:n*x.P], weights[:n], centre[:x.P])
}

func columnMomentsGo(sums, squares, blocks, weights, centre []float64) {
	for j, c := range centre {
		var sum, square float64
		for i := 0; i < len(weights); i += Lanes {
			column := blocks[i*len(centre)+j*Lanes:][:Lanes]
			for lane, w := range weights[i:][:Lanes] {
				y := column[lane] - c
				sum, square = sum+w*y, square+w*y*y
			}
		}
		sums[j], squares[j] = sums[j]+sum, squares[j]+square
	}
}

// CrossMoments is like [Level.ColumnMoments], but adds Σ w·y[a]·y[b] to products[a*stride+b] for all b ≤ a.
func (l Level) CrossMoments(sums, products []float64, stride int, x Panels, weights, centre []float64) {
	const maxCachedValues = 4096 // The kernel reads each row many times.
	rowBlockSize := max(4*Lanes, roundDownToLanes(maxCachedValues/x.P))
	for lo, n := 0, RoundUpToLanes(x.N); lo < n; lo += rowBlockSize {
		hi := min(n, lo+rowBlockSize)
		crossMoments(l, sums[:x.P], products[:(x.P-1)*stride+x.P], x.Data[lo*x.P:hi*x.P], weights[lo:hi],
			centre[:x.P], stride)
	}
}

func crossMomentsGo(sums, products, blocks, weights, centre []float64, stride int) {
	for i := 0; i < len(weights); i += Lanes {
		block := blocks[i*len(centre):]
		for a := range centre {
			var wy [Lanes]float64
			for lane, x := range block[a*Lanes:][:Lanes] {
				wy[lane] = weights[i+lane] * (x - centre[a])
				sums[a] += wy[lane]
			}
			for b, c := range centre[:a+1] {
				var sum float64
				for lane, x := range block[b*Lanes:][:Lanes] {
					sum += wy[lane] * (x - c)
				}
				products[a*stride+b] += sum
			}
		}
	}
}

// SelectedMoments is [Level.CrossMoments] for the selected rows of x, in ascending order. It is faster with many
// columns or few selected rows. x is contiguous and row-major with a multiple of 8 columns, and products is square and
// equally wide. It also adds to some elements above the diagonal. scratch must hold twice the selected rows.
func (l Level) SelectedMoments(
	sums []float64, products, x Matrix, selected []int32, weights, centre, scratch []float64,
) {
	n, p := len(selected), x.Cols
	if n == 0 {
		return
	}
	rows := int(selected[n-1]) + 1
	centred, weighted := Matrix{n, p, p, 1, scratch[:n*p]}, Matrix{n, p, p, 1, scratch[n*p : 2*n*p]}
	gatherWeighted(
		l,
		sums[:RoundUpTo8(p)],
		centred.Data,
		weighted.Data,
		x.Data[:rows*p],
		weights[:rows],
		centre[:p],
		selected,
	)
	for hi := ColumnAlignment; hi <= p; hi += ColumnAlignment {
		l.Product(
			products.SliceRows(hi-ColumnAlignment, hi).SliceColumns(0, hi),
			1,
			weighted.SliceColumns(hi-ColumnAlignment, hi).T(),
			centred.SliceColumns(0, hi),
			1,
		)
	}
}

func gatherWeightedGo(sums, centred, weighted, rows, weights, centre []float64, selected []int32) {
	p := len(centre)
	for t, i := range selected {
		for j, v := range rows[int(i)*p:][:p] {
			y := v - centre[j]
			centred[t*p+j], weighted[t*p+j] = y, weights[i]*y
			sums[j] += weights[i] * y
		}
	}
}
