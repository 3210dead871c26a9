package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["group"] = func() {
		kernel("sumRows", "dst, rows []float64, items []int32, rowStride int", "", emitSumRows)
		kernel("projectRows", "dst, rows, direction []float64, items []int32, rowStride int", "", emitProjectRows)
	}
}

// forEachListedRow emits body with the position and the address of each row that the parameter items lists.
func forEachListedRow(rows reg.Register, body func(position, row reg.Register)) {
	items, rowStride := loadBase("items"), loadByteStride("rowStride")
	emitLoop(loadLength("items"), 1, func(t reg.Register) {
		row := GP64()
		MOVLQSX(Mem{Base: items, Index: t, Scale: 4}, row)
		IMULQ(rowStride, row)
		ADDQ(rows, row)
		body(t, row)
	})
}

// emitSumRows passes over the rows once for each range of columns whose sums fit in registers.
func emitSumRows(v isa) {
	const maxGroups = 6 // Of columnAlignment columns.
	dst, rows, groupCount := loadBase("dst"), loadBase("rows"), loadLength("dst")
	SHRQ(U8(3), groupCount)
	forEachColumnGroup(groupCount, maxGroups, func(_ reg.Register, width int) {
		sums := newVectors(width*columnAlignment/v.width, v.zero)
		forEachListedRow(rows, func(_, row reg.Register) {
			for part, sum := range sums {
				VADDPD(offsetAddress(row, part*v.width), sum, sum)
			}
		})
		for part, sum := range sums {
			VMOVUPD(sum, offsetAddress(dst, part*v.width))
		}
		advance(dst, width*columnAlignment)
		advance(rows, width*columnAlignment)
	})
}

// emitProjectRows keeps a direction of lanes columns in registers.
func emitProjectRows(v isa) {
	dst, direction := loadBase("dst"), loadBase("direction")
	var components []vector
	for part := range v.partCount() {
		components = append(components, v.load(offsetAddress(direction, part*v.width)))
	}
	forEachListedRow(loadBase("rows"), func(t, row reg.Register) {
		sum := v.multiply(components[0], offsetAddress(row, 0))
		for part := 1; part < len(components); part++ {
			VFMADD231PD(offsetAddress(row, part*v.width), components[part], sum)
		}
		VMOVSD(v.reduce(VADDPD, sum), indexedAddress(dst, t, 0))
	})
}
