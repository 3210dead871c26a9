package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["selection"] = func() {
		const params = "dst []int32, x []float64, limit float64"
		kernel("selectAbove", params, "int", func(v isa) {
			emitSelection(v, func(x Mem, limit vector) reg.Register { return v.compare(limit, less, x) })
		})
		kernel("selectAtMost", params, "int", func(v isa) {
			emitSelection(v, func(x Mem, limit vector) reg.Register { return v.compare(v.load(x), atMost, limit) })
		})
		kernel("countBelow", "dst []int64, thresholds, x []float64", "", emitCountBelow)
		kernel("foldMinima", "dst, x []float64", "", emitFoldMinima)
	}
}

// emitSelection collects the matches of 64 values in one word, since each loop over a word's bits ends with a
// mispredicted branch.
func emitSelection(v isa, match func(x Mem, limit vector) reg.Register) {
	dst, x, limit, count := loadBase("dst"), loadBase("x"), v.broadcastParam("limit"), GP64()
	blockCount := loadLength("x")
	SHRQ(U8(4), blockCount)
	XORQ(count, count)
	forEachColumnGroup(blockCount, 64/lanes, func(firstBlock reg.Register, width int) {
		first, matches, next, done := clone(firstBlock), GP64(), newLabel("next"), newLabel("done")
		SHLQ(U8(4), first)
		XORQ(matches, matches)
		for part := range width * v.partCount() {
			bits := v.maskBits(match(indexedAddress(x, first, part*v.width), limit))
			SHLQ(U8(part*v.width), bits)
			ORQ(bits, matches)
		}
		JZ(LabelRef(done))
		Label(next)
		position := GP64()
		TZCNTQ(matches, position)
		ADDQ(first, position)
		MOVL(position.As32(), Mem{Base: dst, Index: count, Scale: 4})
		INCQ(count)
		BLSRQ(matches, matches)
		JNZ(LabelRef(next))
		Label(done)
	})
	Store(count, ReturnIndex(0))
}

func emitCountBelow(v isa) {
	dst, thresholds, x, n := loadBase("dst"), loadBase("thresholds"), loadBase("x"), loadLength("x")
	emitLoop(loadLength("dst"), lanes, func(i reg.Register) {
		counts := newVectors(v.partCount(), v.zero)
		var limits []vector
		for part := range counts {
			limits = append(limits, v.load(indexedAddress(thresholds, i, part*v.width)))
		}
		emitLoop(n, 1, func(j reg.Register) {
			value := v.broadcast(indexedAddress(x, j, 0))
			for part, count := range counts {
				VPSUBQ(v.expandMask(v.compare(value, less, limits[part])), count, count)
			}
		})
		for part, count := range counts {
			VMOVUPD(count, indexedAddress(dst, i, part*v.width))
		}
	})
}

func emitFoldMinima(v isa) {
	dst, x, width, n := loadBase("dst"), loadBase("x"), loadLength("dst"), loadLength("x")
	emitLoop(width, lanes, func(first reg.Register) {
		var minima []vector
		for part := range v.partCount() {
			minima = append(minima, v.load(indexedAddress(x, first, part*v.width)))
		}
		i, next := clone(first), newLabel("next")
		Label(next)
		for part, minimum := range minima {
			VMINPD(indexedAddress(x, i, part*v.width), minimum, minimum)
		}
		ADDQ(width, i)
		CMPQ(i, n)
		JL(LabelRef(next))
		for part, minimum := range minima {
			VMOVUPD(minimum, indexedAddress(dst, first, part*v.width))
		}
	})
}
