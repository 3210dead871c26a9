package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["product"] = func() {
		const params = "groupCount int, c, a, b []float64, cStride, aStride, aColumnStride, bStride, rows, depth int, " +
			"alpha, beta float64"
		kernel("product", params, "", func(v isa) {
			emitSwitch(loadInt("groupCount"), v.width/4+1, func(groupCount int) {
				if groupCount > 0 {
					emitProduct(v, groupCount*columnAlignment/v.width)
				}
			})
		})
		kernel("sparseProduct", "c, b, values []float64, starts, columns []int32, cStride, bStride int", "",
			emitSparseProduct)
		kernel("applyGivensRotations", "z []float64, rowStride int, rotations []float64", "", emitGivensRotations)
		kernel("axpby", "dst, x, y []float64, a, b float64", "", emitAxpby)
		kernel("scaleRows", "dst, x, scale []float64, dstStride, xStride, step, rows, cols int", "", emitScaleRows)
		kernel("addRowSums", "dst, x []float64", "", emitAddRowSums)
	}
}

// loadByteStride loads a step between values, as bytes.
func loadByteStride(name string) reg.Register {
	step := loadInt(name)
	SHLQ(U8(3), step)
	return step
}

// emitProduct processes as many rows at a time as the registers hold, and the remainder in smaller groups. A group of
// fewer than 4 rows takes as long as one of 4, because its additions wait for each other.
func emitProduct(v isa, vectors int) {
	c, a, remaining := loadBase("c"), loadBase("a"), loadInt("rows")
	cStride, aStride := loadByteStride("cStride"), loadByteStride("aStride")
	aColumnStride, bStride := loadByteStride("aColumnStride"), loadByteStride("bStride")
	aStride3 := GP64()
	LEAQ(Mem{Base: aStride, Index: aStride, Scale: 2}, aStride3)
	heights := []int{8, 4, 2, 1}
	if v.width == 4 {
		heights = []int{6, 5, 4, 3, 2, 1}
	}
	for _, height := range heights {
		top, done := newLabel("rows"), newLabel("done")
		Label(top)
		CMPQ(remaining, U8(height))
		JL(LabelRef(done))
		if height == 5 || height == 6 { // Split 7 and 8 rows evenly.
			for _, count := range []int{7, 8} {
				CMPQ(remaining, U8(count))
				JE(LabelRef(done))
			}
		}
		sums, b, rowGroups := newVectors(height*vectors, v.zero), loadBase("b"), []reg.Register{clone(a)}
		if height > 4 {
			rowGroups = append(rowGroups, GP64())
			LEAQ(Mem{Base: a, Index: aStride, Scale: 4}, rowGroups[1])
		}
		depth, step := loadInt("depth"), newLabel("depth")
		Label(step)
		PREFETCHT1(Mem{Base: rowGroups[0], Disp: 16 << 10}) // More than doubles the speed when a streams from main memory.
		row := make([]vector, vectors)
		for j := range row {
			row[j] = v.load(offsetAddress(b, j*v.width))
		}
		for i := range height {
			from := rowGroups[i/4]
			addresses := []Mem{
				{Base: from},
				{Base: from, Index: aStride, Scale: 1},
				{Base: from, Index: aStride, Scale: 2},
				{Base: from, Index: aStride3, Scale: 1},
			}
			x := v.broadcast(addresses[i%4])
			for j := range row {
				VFMADD231PD(row[j], x, sums[i*vectors+j])
			}
		}
		for _, from := range rowGroups {
			ADDQ(aColumnStride, from)
		}
		ADDQ(bStride, b)
		DECQ(depth)
		JNZ(LabelRef(step))

		alpha, beta := v.broadcastParam("alpha"), v.broadcastParam("beta")
		for i := range height {
			for j, sum := range sums[i*vectors:][:vectors] {
				VMULPD(alpha, sum, sum)
				VFMADD231PD(offsetAddress(c, j*v.width), beta, sum)
				VMOVUPD(sum, offsetAddress(c, j*v.width))
			}
			ADDQ(cStride, c)
		}
		offset := GP64()
		IMUL3Q(U32(height), aStride, offset)
		ADDQ(offset, a)
		SUBQ(U8(height), remaining)
		JMP(LabelRef(top))
		Label(done)
	}
}

func emitSparseProduct(v isa) {
	c, b, values := loadBase("c"), loadBase("b"), loadBase("values")
	starts, columns := loadBase("starts"), loadBase("columns")
	cStride, bStride, rows, t := loadByteStride("cStride"), loadByteStride("bStride"), loadLength("starts"), GP64()
	DECQ(rows)
	MOVLQSX(Mem{Base: starts}, t)
	emitLoop(rows, 1, func(i reg.Register) {
		sums, end, top, test := newVectors(columnAlignment/v.width, v.zero), GP64(), newLabel("entry"), newLabel("test")
		MOVLQSX(Mem{Base: starts, Index: i, Scale: 4, Disp: 4}, end)
		JMP(LabelRef(test))
		Label(top)
		offset, x := GP64(), v.broadcast(indexedAddress(values, t, 0))
		MOVLQSX(Mem{Base: columns, Index: t, Scale: 4}, offset)
		IMULQ(bStride, offset)
		for j, sum := range sums {
			VFMADD231PD(Mem{Base: b, Index: offset, Scale: 1, Disp: j * v.bytes()}, x, sum)
		}
		INCQ(t)
		Label(test)
		CMPQ(t, end)
		JL(LabelRef(top))
		for j, sum := range sums {
			VMOVUPD(sum, offsetAddress(c, j*v.width))
		}
		ADDQ(cStride, c)
	})
}

// emitGivensRotations keeps the row that two successive rotations share in registers.
func emitGivensRotations(v isa) {
	z, rowStride, rotations := loadBase("z"), loadByteStride("rowStride"), loadBase("rotations")
	upper := make([]vector, columnAlignment/v.width)
	for j := range upper {
		upper[j] = v.load(offsetAddress(z, j*v.width))
	}
	emitLoop(loadLength("rotations"), 2, func(t reg.Register) {
		cos, sin := v.broadcast(indexedAddress(rotations, t, 0)), v.broadcast(indexedAddress(rotations, t, 1))
		for j, x := range upper {
			y, done := v.load(Mem{Base: z, Index: rowStride, Scale: 1, Disp: j * v.bytes()}), v.newVector()
			VMULPD(y, sin, done)
			VFMADD231PD(x, cos, done)
			VMOVUPD(done, offsetAddress(z, j*v.width))
			VMULPD(y, cos, y)
			VFNMADD213PD(y, sin, x)
		}
		ADDQ(rowStride, z)
	})
	for j, x := range upper {
		VMOVUPD(x, offsetAddress(z, j*v.width))
	}
}

func emitAxpby(v isa) {
	dst, x, y, a, b := loadBase("dst"), loadBase("x"), loadBase("y"), v.broadcastParam("a"), v.broadcastParam("b")
	emitLoop(loadLength("dst"), v.width, func(i reg.Register) {
		sum := v.newVector()
		VMULPD(indexedAddress(x, i, 0), a, sum)
		VFMADD231PD(indexedAddress(y, i, 0), b, sum)
		VMOVUPD(sum, indexedAddress(dst, i, 0))
	})
}

func emitScaleRows(v isa) {
	dst, x, scale, cols := loadBase("dst"), loadBase("x"), loadBase("scale"), loadInt("cols")
	dstStride, xStride, step := loadByteStride("dstStride"), loadByteStride("xStride"), loadByteStride("step")
	emitLoop(loadInt("rows"), 1, func(reg.Register) {
		factor := v.broadcast(offsetAddress(scale, 0))
		emitLoop(cols, v.width, func(j reg.Register) {
			scaled := v.newVector()
			VMULPD(indexedAddress(x, j, 0), factor, scaled)
			VMOVUPD(scaled, indexedAddress(dst, j, 0))
		})
		ADDQ(dstStride, dst)
		ADDQ(xStride, x)
		ADDQ(step, scale)
	})
}

func emitAddRowSums(v isa) {
	dst, x := loadBase("dst"), loadBase("x")
	emitLoop(loadLength("dst"), 1, func(i reg.Register) {
		parts := make([]vector, v.partCount())
		for part := range parts {
			parts[part] = v.load(offsetAddress(x, part*v.width))
		}
		sum := v.reduce(VADDPD, parts...)
		VADDSD(indexedAddress(dst, i, 0), sum, sum)
		VMOVSD(sum, indexedAddress(dst, i, 0))
		advance(x, lanes)
	})
}
