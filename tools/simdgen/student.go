package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tailTerms and skewRows are simd.TailTerms and simd.SkewWorkRows.
const tailTerms, skewRows = 20, 7

func init() {
	families["student"] = func() {
		kernel("reciprocals", "dst, x []float64, shift, scale float64", "", func(v isa) {
			dst, x, shift, scale := loadBase("dst"), loadBase("x"), v.broadcastParam("shift"), v.broadcastParam("scale")
			emitLoop(loadLength("dst"), v.width, func(i reg.Register) {
				VMOVUPD(v.divide(scale, v.add(shift, indexedAddress(x, i, 0))), indexedAddress(dst, i, 0))
			})
		})
		kernel("skewTerms", "c, work, tail []float64, stride int, nu, m, warp, peak float64", "", emitSkewTerms)
	}
}

// emitSkewTerms follows the scalar implementation in short passes, so that the processor overlaps successive rows.
// Intermediate values are stored in c and the rows of work.
func emitSkewTerms(v isa) {
	c, n, rows, stride := loadBase("c"), loadLength("c"), []reg.Register{loadBase("work")}, loadInt("stride")
	for len(rows) < skewRows {
		next := GP64()
		LEAQ(indexedAddress(rows[len(rows)-1], stride, 0), next)
		rows = append(rows, next)
	}
	ts, orthogonals, roots, slopes, fs, halfLogs, logRoots := rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6]
	type cell = func(row reg.Register) Mem
	pass := func(body func(in cell)) {
		emitLoop(n, v.width, func(i reg.Register) { body(func(row reg.Register) Mem { return indexedAddress(row, i, 0) }) })
	}
	nu, warp := v.broadcastParam("nu"), v.broadcastParam("warp")
	pass(func(in cell) {
		t := v.apply(VANDPD, v.load(in(ts)), declareConstantBits(math.MaxInt64))
		square := v.multiply(t, t)
		orthogonal := v.add(nu, v.apply(VMAXPD, v.subtract(v.load(in(c)), square), declareConstant(0)))
		root := v.add(orthogonal, square)
		VSQRTPD(root, root)
		y := v.divide(v.subtract(root, t), v.add(root, v.multiply(warp, t)))
		VMOVUPD(orthogonal, in(orthogonals))
		VMOVUPD(root, in(roots))
		VMOVUPD(v.subtract(v.add(y, y), declareConstant(1)), in(fs))
	})
	tail := loadBase("tail")
	emitLoop(n, lanes, func(i reg.Register) {
		var xs []vector
		for part := range v.partCount() {
			xs = append(xs, v.load(indexedAddress(fs, i, part*v.width)))
		}
		for polynomial, row := range []reg.Register{fs, slopes} {
			coefficient := func(j int) vector { return v.broadcast(offsetAddress(tail, polynomial*tailTerms+j)) }
			for part, y := range v.evaluatePolynomial(xs, tailTerms, coefficient) {
				VMOVUPD(y, indexedAddress(row, i, part*v.width))
			}
		}
	})
	pass(func(in cell) { VMOVUPD(v.multiply(v.log(v.load(in(orthogonals))), declareConstant(0.5)), in(halfLogs)) })
	pass(func(in cell) { VMOVUPD(v.log(v.load(in(roots))), in(logRoots)) })
	m := v.broadcastParam("m")
	pass(func(in cell) {
		VMOVUPD(v.exp(v.multiply(m, v.subtract(v.load(in(halfLogs)), in(logRoots))), softmaxCutoff), in(c))
	})
	peak := v.broadcastParam("peak")
	pass(func(in cell) {
		t, f, halfLog := v.load(in(ts)), v.load(in(fs)), v.load(in(halfLogs))
		selectIfNegative := func(yes Op, no vector) vector { return v.selectWhere(t, less, declareConstant(0), yes, no) }
		power := selectIfNegative(declareConstant(1), v.load(in(c)))
		cdf := selectIfNegative(f, v.subtract(v.load(declareConstant(1)), v.multiply(power, f)))
		hazard := v.divide(power, cdf)
		r := v.divide(v.multiply(peak, hazard), in(roots))
		e1 := v.apply(VMAXPD, v.divide(v.add(m, v.multiply(t, r)), in(orthogonals)), declareConstant(0))
		change := v.multiply(hazard, v.add(v.multiply(v.subtract(halfLog, in(logRoots)), f), in(slopes)))
		half := v.subtract(halfLog, v.multiply(change, selectIfNegative(declareConstant(1), v.load(declareConstant(-1)))))
		VMOVUPD(cdf, in(c))
		VMOVUPD(e1, in(rows[1]))
		VMOVUPD(v.add(r, v.multiply(t, e1)), in(rows[2]))
		VMOVUPD(v.add(e1, v.add(half, half)), in(rows[3]))
		VMOVUPD(v.multiply(m, selectIfNegative(in(logRoots), halfLog)), in(logRoots))
	})
	pass(func(in cell) { VMOVUPD(v.subtract(v.log(v.load(in(c))), in(logRoots)), in(c)) })
}
