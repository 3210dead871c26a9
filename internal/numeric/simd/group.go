package simd

//go:generate go run -C ../../../tools/simdgen . group

// Groups lists the items of each group contiguously. Kernels do not check its bounds, so its fields are private.
type Groups struct {
	items, ends []int32
	itemCount   int
}

// NewGroups puts item i in group labels[i], of k groups, or in none if the label is negative.
func NewGroups(labels []int32, k int) Groups {
	next := make([]int32, k+1)
	for _, c := range labels {
		if c >= 0 {
			next[c+1]++
		}
	}
	for c := range k {
		next[c+1] += next[c]
	}
	items := make([]int32, next[k])
	for i, c := range labels {
		if c >= 0 {
			items[next[c]] = int32(i)
			next[c]++
		}
	}
	return Groups{items, next[:k], len(labels)}
}

// Len returns the number of groups.
func (g Groups) Len() int { return len(g.ends) }

// GetItems returns the items of a group in ascending order. They must not be changed.
func (g Groups) GetItems(group int) []int32 {
	if group == 0 {
		return g.items[:g.ends[0]]
	}
	return g.items[g.ends[group-1]:g.ends[group]]
}

// SumGroup sets dst to the sum of the rows of x that are items of a group, with the same bits at every level. x must be
// row-major with a multiple of 8 columns.
func (l Level) SumGroup(dst []float64, x Matrix, g Groups, group int) {
	sumRows(l, dst[:x.Cols], x.Data[:g.itemCount*x.RowStride], g.GetItems(group), x.RowStride)
}

func sumRowsGo(dst, rows []float64, items []int32, rowStride int) {
	clear(dst)
	for _, item := range items {
		for j, v := range rows[int(item)*rowStride:][:len(dst)] {
			dst[j] += v
		}
	}
}

// ProjectGroup returns, in dst, the product of direction with each row of x that is an item of a group. x has
// [Lanes] values in each row.
func (l Level) ProjectGroup(dst, x []float64, direction *[Lanes]float64, g Groups, group int) []float64 {
	items := g.GetItems(group)
	projectRows(l, dst[:len(items)], x[:g.itemCount*Lanes], direction[:], items, Lanes)
	return dst[:len(items)]
}

func projectRowsGo(dst, rows, direction []float64, items []int32, rowStride int) {
	for t, item := range items {
		var sum float64
		for j, v := range rows[int(item)*rowStride:][:len(direction)] {
			sum += v * direction[j]
		}
		dst[t] = sum
	}
}
