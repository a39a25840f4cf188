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
