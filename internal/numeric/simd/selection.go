package simd

import "slices"

//go:generate go run -C ../../../tools/simdgen . selection

// SelectAbove returns the indexes of the values above limit, in dst. len(x) must be a multiple of [Lanes].
func (l Level) SelectAbove(dst []int32, x []float64, limit float64) []int32 {
	return dst[:selectAbove(l, dst[:len(x)], x[:roundDownToLanes(len(x))], limit)]
}

func selectAboveGo(dst []int32, x []float64, limit float64) (count int) {
	for i, v := range x {
		if v > limit {
			dst[count] = int32(i)
			count++
		}
	}
	return count
}

// SelectAtMost returns the indexes i with x[i] ≤ limit, in dst, which must be as long as x.
func (l Level) SelectAtMost(dst []int32, x []float64, limit float64) []int32 {
	n := roundDownToLanes(len(x))
	dst = dst[:selectAtMost(l, dst[:len(x)], x[:n], limit)]
	for i := n; i < len(x); i++ {
		if x[i] <= limit {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

func selectAtMostGo(dst []int32, x []float64, limit float64) (count int) {
	for i, v := range x {
		if v <= limit {
			dst[count] = int32(i)
			count++
		}
	}
	return count
}

// CountBelow sets dst[i] to the number of values of x that are less than x[i], in O(n²) steps without a branch. Both
// slices need the capacity for whole blocks of [Lanes] values.
func (l Level) CountBelow(dst []int64, x []float64) {
	n := RoundUpToLanes(len(x))
	countBelow(l, dst[:n], x[:n], x)
}

func countBelowGo(dst []int64, _, x []float64) {
	for i, threshold := range x {
		var count int64
		for _, v := range x {
			var step int64
			if v < threshold {
				step = 1
			}
			count += step
		}
		dst[i] = count
	}
}

// FoldMinima sets dst[i] to the least x[j] with j mod len(dst) = i. len(dst) must be a positive multiple of [Lanes],
// and at most len(x). No value may be NaN.
func (l Level) FoldMinima(dst, x []float64) {
	n := roundDownToLanes(len(x))
	foldMinima(l, dst[:roundDownToLanes(len(dst))], x[:max(n, len(dst)):len(x)])
	combineGo(int(OpMin), dst[n%len(dst):][:len(x)-n], x[n:])
}

func foldMinimaGo(dst, x []float64) {
	copy(dst, x)
	for chunk := range slices.Chunk(x[len(dst):], len(dst)) {
		combineGo(int(OpMin), dst[:len(chunk)], chunk)
	}
}
