package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fourRows returns the start of a slice parameter and the addresses of four rows from there.
func (x *x86) fourRows(name string) (base, stride reg.Register, rows [4]operand.Mem) {
	base, stride = x.Load(x.Param(name).Base(), x.GP64()), x.inBytes(x.Param(name+"Stride"))
	triple := x.GP64()
	x.LEAQ(operand.Mem{Base: stride, Index: stride, Scale: 2}, triple)
	first := operand.Mem{Base: base}
	return base, stride, [...]operand.Mem{first, first.Idx(stride, 1), first.Idx(stride, 2), first.Idx(triple, 1)}
}

func (x *x86) transposeFour() {
	x.Implement("transposeFourAVX2")
	x.Attributes(attr.NOSPLIT)
	dst, dstStride, to := x.fourRows("dst")
	src, _, from := x.fourRows("src")
	remaining, again := x.Load(x.Param("cols"), x.GP64()), x.newLabel("loop")
	x.place(again)
	for half := range 2 { // two columns: rows 0 and 2 in one register, rows 1 and 3 in another
		for i := range 2 {
			x.VMOVUPD(from[i].Offset(16*half), xmm(i))
			x.VINSERTF128(operand.U8(1), from[i+2].Offset(16*half), ymm(i), ymm(i))
		}
		x.VUNPCKLPD(ymm(1), ymm(0), ymm(2))
		x.VUNPCKHPD(ymm(1), ymm(0), ymm(3))
		x.VMOVUPD(ymm(2), to[2*half])
		x.VMOVUPD(ymm(3), to[2*half+1])
	}
	x.ADDQ(operand.U8(32), src)
	x.LEAQ(operand.Mem{Base: dst, Index: dstStride, Scale: 4}, dst)
	x.SUBQ(operand.U8(4), remaining)
	x.JG(again)
	x.end()
}

func (x *x86) dotFour() {
	x.Implement("dotFourAVX2")
	x.Attributes(attr.NOSPLIT)
	x.routine.slices, x.pointers = []string{"x", "0", "1", "2", "3"}, map[string]reg.Register{}
	rows := x.routine.slices[1:]
	x.pointers["x"], x.remaining = x.Load(x.Param("x").Base(), x.GP64()), x.Load(x.Param("x").Len(), x.GP64())
	x.pointers[rows[0]] = x.Load(x.Param("l").Base(), x.GP64())
	for i := 1; i < len(rows); i++ { // the row before has len(x) + i elements
		x.pointers[rows[i]] = x.GP64()
		x.LEAQ(operand.Mem{Base: x.pointers[rows[i-1]], Index: x.remaining, Scale: 8, Disp: 8 * i}, x.pointers[rows[i]])
	}
	for i := range 8 {
		x.VXORPD(ymm(i), ymm(i), ymm(i))
	}
	for _, vectors := range []int{2, 1} {
		x.loop(vectors, func() {
			for v := range vectors {
				x.VMOVUPD(x.at(x.pointers["x"], v), ymm(8))
				for i, row := range rows {
					x.VFMADD231PD(x.at(x.pointers[row], v), ymm(8), ymm(4*v+i))
				}
			}
		})
	}
	for i := range rows {
		x.VADDPD(ymm(4+i), ymm(i), ymm(i))
	}
	x.VHADDPD(ymm(1), ymm(0), ymm(0))
	x.VHADDPD(ymm(3), ymm(2), ymm(2))
	x.VPERM2F128(operand.U8(0x20), ymm(2), ymm(0), ymm(1))
	x.VPERM2F128(operand.U8(0x31), ymm(2), ymm(0), ymm(3))
	x.VADDPD(ymm(1), ymm(3), ymm(0))
	x.VMOVUPD(ymm(0), operand.Mem{Base: x.Load(x.Param("sums"), x.GP64())})
	x.end()
}
