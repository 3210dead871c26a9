package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The functions here write formulas: each returns a new register, and takes its last operand from a
// register or from memory.

func (v isa) apply(op func(...Op), a vector, b Op) vector {
	x := v.newVector()
	op(b, a, x)
	return x
}

func (v isa) add(a vector, b Op) vector      { return v.apply(VADDPD, a, b) }
func (v isa) subtract(a vector, b Op) vector { return v.apply(VSUBPD, a, b) }
func (v isa) multiply(a vector, b Op) vector { return v.apply(VMULPD, a, b) }
func (v isa) divide(a vector, b Op) vector   { return v.apply(VDIVPD, a, b) }

// selectWhere returns yes in the lanes of the mask and no in the others.
func (v isa) selectWhere(a vector, predicate uint8, b, yes Op, no vector) vector {
	x := v.newVector()
	v.blend(v.compare(a, predicate, b), yes, no, x)
	return x
}

var declaredConstants = map[uint64]Mem{}

// declareConstantBits returns a memory operand that repeats pattern in every lane, which saves a register.
func declareConstantBits(pattern uint64) Mem {
	if _, known := declaredConstants[pattern]; !known {
		declaredConstants[pattern] = GLOBL(fmt.Sprintf("constant%d", len(declaredConstants)), RODATA|NOPTR)
		for lane := range levels[0].width {
			DATA(8*lane, U64(pattern))
		}
	}
	return declaredConstants[pattern]
}

func declareConstant(value float64) Mem { return declareConstantBits(math.Float64bits(value)) }

// evaluatePolynomial returns Σ coefficient(j)·x^j over j < termCount for each of xs, by Horner's rule. The evaluations
// are interleaved, since each is a long chain of dependent instructions.
func (v isa) evaluatePolynomial(xs []vector, termCount int, coefficient func(j int) vector) []vector {
	sums := newVectors(len(xs), func() vector { return coefficient(termCount - 1) })
	for j := termCount - 2; j >= 0; j-- {
		term := coefficient(j)
		for i, sum := range sums {
			VFMADD213PD(term, xs[i], sum)
		}
	}
	return sums
}

// exp returns e^x, or 0 below the cutoff. It overwrites x.
func (v isa) exp(x vector, cutoff float64) vector { return v.expAll([]vector{x}, cutoff)[0] }

// expAll is exp for several registers. With x = n·log 2 + r, e^x is 2^n times a series in r.
func (v isa) expAll(xs []vector, cutoff float64) (ys []vector) {
	const rounder, log2High = 0x1.8p52 + 1023, 0x1.62e42fee00000p-1 // Adding rounder leaves n+1023 in the low bits.
	const termCount = 13
	coefficient := func(j int) vector { return v.load(declareConstant(1 / math.Gamma(float64(j+1)))) }
	var powers []vector
	for _, r := range xs {
		isZero := v.compare(r, less, declareConstant(cutoff))
		VMINPD(declareConstant(709), r, r)
		VMAXPD(declareConstant(cutoff), r, r)
		power := v.load(declareConstant(rounder))
		VFMADD231PD(declareConstant(math.Log2E), r, power)
		n := v.subtract(power, declareConstant(rounder))
		VFNMADD231PD(declareConstant(log2High), n, r)
		VFNMADD231PD(declareConstant(math.Ln2-log2High), n, r)
		VPSLLQ(U8(52), power, power)
		v.blend(isZero, declareConstant(0), power, power)
		powers = append(powers, power)
	}
	ys = v.evaluatePolynomial(xs, termCount, coefficient)
	for i, y := range ys {
		VMULPD(powers[i], y, y)
	}
	return ys
}

// log returns the logarithm of a positive normal x. With x = 2^n·m and m between √½ and √2, it is
// n·log 2 + 2·atanh((m-1)/(m+1)).
func (v isa) log(x vector) vector {
	minValue := math.Float64bits(math.Sqrt2 / 2)
	n := v.apply(VPADDQ, x, declareConstantBits(math.Float64bits(1)-minValue))
	m := v.apply(VPADDQ, v.apply(VANDPD, n, declareConstantBits(1<<52-1)), declareConstantBits(minValue))
	VPSRLQ(U8(52), n, n)
	n = v.subtract(v.apply(VORPD, n, declareConstant(0x1p52)), declareConstant(0x1p52+1023))
	s := v.divide(v.subtract(m, declareConstant(1)), v.add(m, declareConstant(1)))
	coefficient := func(j int) vector { return v.load(declareConstant(2 / float64(2*j+1))) }
	y := v.multiply(s, v.evaluatePolynomial([]vector{v.multiply(s, s)}, 10, coefficient)[0])
	VFMADD231PD(declareConstant(math.Ln2), n, y)
	return y
}
