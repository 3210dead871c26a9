package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// The cutoffs of simd.Level.Exp and simd.Level.Softmax.
const expCutoff, softmaxCutoff = -708, -200

func init() {
	families["exp"] = func() {
		kernel("exponentials", "dst, src []float64, scale float64", "", func(v isa) {
			scale := v.broadcastParam("scale")
			dst, src := loadBase("dst"), loadBase("src")
			emitLoop(loadLength("dst"), lanes, func(i reg.Register) {
				var xs []vector
				for part := range v.partCount() {
					xs = append(xs, v.multiply(scale, indexedAddress(src, i, part*v.width)))
				}
				for part, y := range v.expAll(xs, expCutoff) {
					VMOVUPD(y, indexedAddress(dst, i, part*v.width))
				}
			})
		})
		kernel("logarithms", "dst, src []float64, shift float64", "", func(v isa) {
			shift := v.broadcastParam("shift")
			v.mapValues(func(x vector) vector { return v.log(v.add(x, shift)) })
		})
		kernel("softmax", "dst, src, logSums, scales, offsets, sums []float64, stride int", "", emitSoftmax)
	}
}

// mapValues emits dst[i] = f(src[i]).
func (v isa) mapValues(f func(vector) vector) {
	dst, src := loadBase("dst"), loadBase("src")
	emitLoop(loadLength("dst"), v.width, func(i reg.Register) {
		VMOVUPD(f(v.load(indexedAddress(src, i, 0))), indexedAddress(dst, i, 0))
	})
}

// emitSoftmax makes short passes along the rows, since the steps of one row depend on each other.
func emitSoftmax(v isa) {
	maxima, sums, n, stride := loadBase("logSums"), loadBase("sums"), loadLength("logSums"), loadInt("stride")
	forEachVector := func(body func(i reg.Register)) { emitLoop(n, v.width, body) }
	forEachRow := func(body func(dst, src, k reg.Register)) {
		dst, src := loadBase("dst"), loadBase("src")
		emitLoop(loadLength("scales"), 1, func(k reg.Register) {
			body(dst, src, k)
			LEAQ(indexedAddress(dst, stride, 0), dst)
			LEAQ(indexedAddress(src, stride, 0), src)
		})
	}
	forEachVector(func(i reg.Register) {
		VMOVUPD(v.load(declareConstant(-math.MaxFloat64)), indexedAddress(maxima, i, 0))
		VMOVUPD(v.zero(), indexedAddress(sums, i, 0))
	})
	forEachRow(func(dst, src, k reg.Register) {
		scale := v.broadcast(indexedAddress(loadBase("scales"), k, 0))
		offset := v.broadcast(indexedAddress(loadBase("offsets"), k, 0))
		forEachVector(func(i reg.Register) {
			term := v.load(indexedAddress(src, i, 0))
			VFMADD213PD(offset, scale, term)
			VMOVUPD(term, indexedAddress(dst, i, 0))
			VMOVUPD(v.apply(VMAXPD, term, indexedAddress(maxima, i, 0)), indexedAddress(maxima, i, 0))
		})
	})
	forEachRow(func(dst, _, _ reg.Register) {
		emitLoop(n, lanes, func(i reg.Register) {
			var xs []vector
			for offset := 0; offset < lanes; offset += v.width {
				xs = append(xs, v.subtract(v.load(indexedAddress(dst, i, offset)), indexedAddress(maxima, i, offset)))
			}
			for part, e := range v.expAll(xs, softmaxCutoff) {
				VMOVUPD(e, indexedAddress(dst, i, part*v.width))
				VMOVUPD(v.add(e, indexedAddress(sums, i, part*v.width)), indexedAddress(sums, i, part*v.width))
			}
		})
	})
	forEachVector(func(i reg.Register) {
		sum := v.load(indexedAddress(sums, i, 0))
		VMOVUPD(v.add(v.log(sum), indexedAddress(maxima, i, 0)), indexedAddress(maxima, i, 0))
		VMOVUPD(v.divide(v.load(declareConstant(1)), sum), indexedAddress(sums, i, 0))
	})
	forEachRow(func(dst, _, _ reg.Register) {
		forEachVector(func(i reg.Register) {
			VMOVUPD(v.multiply(v.load(indexedAddress(dst, i, 0)), indexedAddress(sums, i, 0)), indexedAddress(dst, i, 0))
		})
	})
}
