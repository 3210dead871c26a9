package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lanes is simd.Lanes.
const lanes = 16

// An isa abstracts the differences between the levels. Operands are in Go's order: VSUBPD(b, a, dst) gives a-b, and
// only the first may be in memory.
type isa struct {
	name      string
	width     int // float64 values in a register
	registers int
}

var levels = []isa{{"AVX512", 8, 32}, {"AVX2", 4, 16}}

// Predicates of VCMPPD, all false on NaN.
const (
	equal   = 0x00
	ordered = 0x07
	less    = 0x11
	atMost  = 0x12
)

type vector = reg.VecVirtual

// bytes is the size of a register.
func (v isa) bytes() int { return 8 * v.width }

// partCount is the number of registers that hold one column of a panel.
func (v isa) partCount() int { return lanes / v.width }

func (v isa) newVector() vector {
	if v.width == 8 {
		return ZMM()
	}
	return YMM()
}

func (v isa) zero() vector {
	x := v.newVector()
	VXORPD(x, x, x)
	return x
}

// load reads a whole register from memory, or copies another.
func (v isa) load(from Op) vector {
	x := v.newVector()
	VMOVUPD(from, x)
	return x
}

// broadcast fills a register with one value from memory or from the low end of an XMM register.
func (v isa) broadcast(from Op) vector {
	x := v.newVector()
	VBROADCASTSD(from, x)
	return x
}

func (v isa) broadcastBits(pattern uint64) vector {
	r, x := GP64(), v.newVector()
	MOVQ(U64(pattern), r)
	VMOVQ(r, x.AsX())
	VBROADCASTSD(x.AsX(), x)
	return x
}

func (v isa) constant(value float64) vector { return v.broadcastBits(math.Float64bits(value)) }

// broadcastParam broadcasts a float64 parameter.
func (v isa) broadcastParam(name string) vector {
	param, err := Param(name).Resolve()
	exitOnError(err)
	return v.broadcast(param.Addr)
}

// compare returns the mask of the lanes where "a predicate b" holds. b may be in memory.
func (v isa) compare(a vector, predicate uint8, b Op) reg.Register {
	var mask reg.Register = K()
	if v.width == 4 {
		mask = YMM()
	}
	VCMPPD(U8(predicate), b, a, mask)
	return mask
}

// blend sets dst to yes in the lanes of the mask and to no in the others.
func (v isa) blend(mask reg.Register, yes Op, no, dst vector) {
	if v.width == 8 {
		VBLENDMPD(yes, no, mask, dst)
	} else {
		VBLENDVPD(mask, yes, no, dst)
	}
}

// maskBits returns a mask as one bit a lane.
func (v isa) maskBits(mask reg.Register) reg.GPVirtual {
	r := GP64()
	if v.width == 8 {
		KMOVB(mask, r.As32())
	} else {
		VMOVMSKPD(mask, r.As32())
	}
	return r
}

// expandMask returns a mask as a register of integers: -1 in its lanes and 0 in the others.
func (v isa) expandMask(mask reg.Register) reg.Register {
	if v.width == 4 {
		return mask
	}
	x := v.newVector()
	VPMOVM2Q(mask, x)
	return x
}

// reduce combines all lanes of the registers with op, such as VADDPD, into the low end of an XMM
// register. It overwrites the first of them.
func (v isa) reduce(op func(...Op), xs ...vector) reg.Register {
	x, high := xs[0], v.newVector()
	for _, other := range xs[1:] {
		op(other, x, x)
	}
	if v.width == 8 {
		VEXTRACTF64X4(U8(1), x, high.AsY())
		op(high.AsY(), x.AsY(), x.AsY())
		VEXTRACTF64X2(U8(1), x.AsY(), high.AsX())
	} else {
		VEXTRACTF128(U8(1), x, high.AsX())
	}
	op(high.AsX(), x.AsX(), x.AsX())
	VUNPCKHPD(x.AsX(), x.AsX(), high.AsX())
	op(high.AsX(), x.AsX(), x.AsX())
	return x.AsX()
}

// returnFloat stores the low end of x as the kernel's result.
func returnFloat(x reg.Register) {
	result, err := ReturnIndex(0).Resolve()
	exitOnError(err)
	VMOVSD(x, result.Addr)
}

// newVectors returns n registers from create.
func newVectors(n int, create func() vector) []vector {
	xs := make([]vector, n)
	for i := range xs {
		xs[i] = create()
	}
	return xs
}

// loadBase, loadLength and loadInt load a slice's address, a slice's length and an int parameter.
func loadBase(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func loadLength(name string) reg.Register { return Load(Param(name).Len(), GP64()) }
func loadInt(name string) reg.Register    { return Load(Param(name), GP64()) }

// clone copies a general register.
func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// offsetAddress addresses the float64 at pointer[offset], and indexedAddress that at pointer[i+offset].
func offsetAddress(pointer reg.Register, offset int) Mem { return Mem{Base: pointer, Disp: 8 * offset} }
func indexedAddress(pointer, i reg.Register, offset int) Mem {
	return Mem{Base: pointer, Index: i, Scale: 8, Disp: 8 * offset}
}

// advance increments pointer by n float64 values.
func advance(pointer reg.Register, n int) { ADDQ(U32(8*n), pointer) }

var labelCount int

// newLabel returns a new label.
func newLabel(name string) string {
	labelCount++
	return fmt.Sprintf("%s%d", name, labelCount)
}

// emitLoop emits: for i := 0; i < n; i += step { body(i) }. It returns i.
func emitLoop(n Op, step int, body func(i reg.Register)) reg.Register {
	i, top, test := GP64(), newLabel("loop"), newLabel("test")
	XORQ(i, i)
	JMP(LabelRef(test))
	Label(top)
	body(i)
	ADDQ(U32(step), i)
	Label(test)
	CMPQ(i, n)
	JL(LabelRef(top))
	return i
}

// emitSwitch emits a switch on r, whose cases are 0 to n-1.
func emitSwitch(r reg.Register, n int, body func(value int)) {
	end := newLabel("end")
	for value := range n {
		next := newLabel("next")
		CMPQ(r, U8(value))
		JNE(LabelRef(next))
		body(value)
		JMP(LabelRef(end))
		Label(next)
	}
	Label(end)
}
