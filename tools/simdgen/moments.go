package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["moments"] = func() {
		kernel("weigh", "dst, x, weights []float64", "float64", emitWeigh)
		kernel("gatherWeighted", "sums, centred, weighted, rows, weights, centre []float64, selected []int32",
			"", emitGatherWeighted)
		kernel("columnMoments", "sums, squares, blocks, weights, centre []float64", "", emitColumnMoments)
		kernel("crossMoments", "sums, products, blocks, weights, centre []float64, stride int", "", emitCrossMoments)
	}
}

// forEachColumnGroup emits body for groups of at most size that cover [0, n), each from the position first.
func forEachColumnGroup(n reg.Register, size int, body func(first reg.Register, width int)) {
	first := emitLoop(subtractConstant(n, size-1), size, func(first reg.Register) { body(first, size) })
	remainder := clone(n)
	SUBQ(first, remainder)
	emitSwitch(remainder, size, func(width int) {
		if width > 0 {
			body(first, width)
		}
	})
}

// forEachWeight emits body for each register of weights, with the matching cells of the columns.
func (v isa) forEachWeight(
	body func(part int, weight Mem, cell func(groupIndex, column int) Mem), firsts ...reg.Register,
) {
	weights, step := loadBase("weights"), loadLength("centre")
	SHLQ(U8(7), step)
	var columns []reg.Register
	for _, first := range firsts {
		column := clone(first)
		SHLQ(U8(7), column)
		ADDQ(loadBase("blocks"), column)
		columns = append(columns, column)
	}
	emitLoop(loadLength("weights"), lanes, func(i reg.Register) {
		for part := range v.partCount() {
			body(part, indexedAddress(weights, i, part*v.width), func(groupIndex, column int) Mem {
				return offsetAddress(columns[groupIndex], column*lanes+part*v.width)
			})
		}
		for _, column := range columns {
			ADDQ(step, column)
		}
	})
}

// accumulate applies op, such as VADDSD, to a value in memory and the sum of all lanes of xs.
func (v isa) accumulate(op func(...Op), to Mem, xs ...vector) {
	sum, old := v.reduce(VADDPD, xs...), XMM()
	VMOVSD(to, old)
	op(sum, old, old)
	VMOVSD(old, to)
}

// broadcastCentres broadcasts the centre's columns from first on.
func (v isa) broadcastCentres(first reg.Register, width int) (cs []vector) {
	centre := loadBase("centre")
	for b := range width {
		cs = append(cs, v.broadcast(indexedAddress(centre, first, b)))
	}
	return cs
}

// emitColumnMoments and emitCrossMoments compute centre - x, so that x can be a memory operand, and therefore subtract
// the first moments.
func emitColumnMoments(v isa) {
	forEachColumnGroup(loadLength("centre"), 4, func(first reg.Register, width int) {
		centres, sums, squares := v.broadcastCentres(first, width), newVectors(width, v.zero), newVectors(width, v.zero)
		v.forEachWeight(func(_ int, weight Mem, cell func(int, int) Mem) {
			w := v.load(weight)
			for b, c := range centres {
				y := v.subtract(c, cell(0, b))
				wy := v.multiply(w, y)
				VADDPD(wy, sums[b], sums[b])
				VFMADD231PD(wy, y, squares[b])
			}
		}, first)
		toSums, toSquares := loadBase("sums"), loadBase("squares")
		for b := range width {
			v.accumulate(VSUBSD, indexedAddress(toSums, first, b), sums[b])
			v.accumulate(VADDSD, indexedAddress(toSquares, first, b), squares[b])
		}
	})
}

// emitCrossMoments pairs column a with groups of the columns up to a. Each product has two accumulators if registers
// allow, so that short groups are not bound by the latency of addition.
func emitCrossMoments(v isa) {
	row := loadBase("products")
	emitLoop(loadLength("centre"), 1, func(a reg.Register) {
		count := clone(a)
		INCQ(count)
		forEachColumnGroup(count, v.registers/4+1, func(first reg.Register, width int) {
			copies := 2
			if 3*width+6 > v.registers || width > 6 {
				copies = 1
			}
			own, centres := v.broadcastCentres(a, 1)[0], v.broadcastCentres(first, width)
			sum, products := newVectors(copies, v.zero), newVectors(copies*width, v.zero)
			v.forEachWeight(func(part int, weight Mem, cell func(int, int) Mem) {
				wy := v.multiply(v.subtract(own, cell(0, 0)), weight)
				VADDPD(wy, sum[part%copies], sum[part%copies])
				for b, c := range centres {
					VFMADD231PD(v.subtract(c, cell(1, b)), wy, products[b*copies+part%copies])
				}
			}, a, first)
			for b := range width {
				v.accumulate(VADDSD, indexedAddress(row, first, b), products[b*copies:][:copies]...)
			}
			emitSwitch(first, 1, func(int) { v.accumulate(VSUBSD, indexedAddress(loadBase("sums"), a, 0), sum...) })
		})
		LEAQ(indexedAddress(row, loadInt("stride"), 0), row)
	})
}

func emitWeigh(v isa) {
	dst, x, weights, sums := loadBase("dst"), loadBase("x"), loadBase("weights"), newVectors(v.partCount(), v.zero)
	emitLoop(loadLength("dst"), lanes, func(i reg.Register) {
		for part, sum := range sums {
			product := v.multiply(v.load(indexedAddress(x, i, part*v.width)), indexedAddress(weights, i, part*v.width))
			VMOVUPD(product, indexedAddress(dst, i, part*v.width))
			VADDPD(product, sum, sum)
		}
	})
	returnFloat(v.reduce(VADDPD, sums...))
}

// emitGatherWeighted iterates over the selected rows once for each register of columns.
func emitGatherWeighted(v isa) {
	weights, selected := loadBase("weights"), loadBase("selected")
	count, rowStride := loadLength("selected"), loadLength("centre")
	emitLoop(rowStride, v.width, func(j reg.Register) {
		rows, centred, weighted := loadBase("rows"), loadBase("centred"), loadBase("weighted")
		sums, to := loadBase("sums"), clone(j)
		centre, sum := v.load(indexedAddress(loadBase("centre"), j, 0)), v.load(indexedAddress(sums, j, 0))
		LEAQ(indexedAddress(rows, j, 0), rows)
		emitLoop(count, 1, func(t reg.Register) {
			i := GP64()
			MOVLQSX(Mem{Base: selected, Index: t, Scale: 4}, i)
			w := v.broadcast(indexedAddress(weights, i, 0))
			IMULQ(rowStride, i)
			y := v.subtract(v.load(indexedAddress(rows, i, 0)), centre)
			wy := v.multiply(w, y)
			VMOVUPD(y, indexedAddress(centred, to, 0))
			VMOVUPD(wy, indexedAddress(weighted, to, 0))
			VADDPD(wy, sum, sum)
			ADDQ(rowStride, to)
		})
		VMOVUPD(sum, indexedAddress(sums, j, 0))
	})
}
