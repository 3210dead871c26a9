package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["quadratic"] = func() {
		kernel("mahalanobis", "dst, blocks, centre, factor []float64, stride int", "", emitMahalanobis)
		kernel("scaledSquares", "dst, blocks, centre, scales []float64", "", emitScaledSquares)
		kernel("project", "dst, blocks, centre, direction []float64", "", emitProject)
	}
}

// forEachStrip emits body for each partCount registers' worth of rows, and stores the sums that it fills.
func (v isa) forEachStrip(partCount int, body func(strip reg.Register, sums []vector)) {
	dst, block, step := loadBase("dst"), loadBase("blocks"), loadLength("centre")
	SHLQ(U8(7), step)
	emitLoop(loadLength("dst"), lanes, func(i reg.Register) {
		for offset := 0; offset < lanes; offset += partCount * v.width {
			sums, strip := newVectors(partCount, v.zero), GP64()
			LEAQ(offsetAddress(block, offset), strip)
			body(strip, sums)
			for part, sum := range sums {
				VMOVUPD(sum, indexedAddress(dst, i, offset+part*v.width))
			}
		}
		ADDQ(step, block)
	})
}

// loadDeviations returns centre - x for a strip's column, and advances to the next column.
func (v isa) loadDeviations(column reg.Register, centre Mem, partCount int) (ys []vector) {
	c := v.broadcast(centre)
	for part := range partCount {
		ys = append(ys, v.subtract(c, offsetAddress(column, part*v.width)))
	}
	advance(column, lanes)
	return ys
}

// emitMahalanobis takes the factor's columns four at a time, after the first p mod 4. Each group has a
// rectangle of rows above the diagonal, and then a triangle.
func emitMahalanobis(v isa) {
	const group = 4
	centre, p, stride := loadBase("centre"), loadLength("centre"), loadInt("stride")
	v.forEachStrip(2, func(strip reg.Register, sums []vector) {
		first := clone(p)
		ANDQ(U8(group-1), first)
		columns := func(width int, rectangle bool) {
			products, column, row := newVectors(2*width, v.zero), clone(strip), loadBase("factor")
			step := func(centre Mem, from int) {
				ys := v.loadDeviations(column, centre, 2)
				for b := from; b < width; b++ {
					u := v.broadcast(offsetAddress(row, b))
					for part, y := range ys {
						VFMADD231PD(u, y, products[2*b+part])
					}
				}
				LEAQ(indexedAddress(row, stride, 0), row)
			}
			corner := func(b int) Mem { return offsetAddress(centre, b) }
			if rectangle {
				LEAQ(indexedAddress(row, first, 0), row)
				emitLoop(first, 1, func(j reg.Register) { step(indexedAddress(centre, j, 0), 0) })
				corner = func(b int) Mem { return indexedAddress(centre, first, b) }
			}
			for b := range width {
				step(corner(b), b)
			}
			for t, product := range products {
				VFMADD231PD(product, product, sums[t%2])
			}
		}
		emitSwitch(first, group, func(width int) {
			if width > 0 {
				columns(width, false)
			}
		})
		emitLoop(subtractConstant(p, group-1), group, func(reg.Register) {
			columns(group, true)
			ADDQ(U8(group), first)
		})
	})
}

// subtractConstant returns r - n in a new register.
func subtractConstant(r reg.Register, n int) reg.Register {
	c := clone(r)
	SUBQ(U32(n), c)
	return c
}

func emitScaledSquares(v isa) {
	centre, scales, p := loadBase("centre"), loadBase("scales"), loadLength("centre")
	v.forEachStrip(v.partCount(), func(column reg.Register, sums []vector) {
		emitLoop(p, 1, func(j reg.Register) {
			scale := v.broadcast(indexedAddress(scales, j, 0))
			for part, y := range v.loadDeviations(column, indexedAddress(centre, j, 0), len(sums)) {
				VMULPD(scale, y, y)
				VFMADD231PD(y, y, sums[part])
			}
		})
	})
}

func emitProject(v isa) {
	centre, direction, p := loadBase("centre"), loadBase("direction"), loadLength("centre")
	v.forEachStrip(v.partCount(), func(column reg.Register, sums []vector) {
		emitLoop(p, 1, func(j reg.Register) {
			component := v.broadcast(indexedAddress(direction, j, 0))
			for part, y := range v.loadDeviations(column, indexedAddress(centre, j, 0), len(sums)) {
				VFNMADD231PD(component, y, sums[part])
			}
		})
	})
}
