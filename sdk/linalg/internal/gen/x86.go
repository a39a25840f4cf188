package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// pool numbers the distinct constants of a file.
type pool []uint64

func (p *pool) index(bits uint64) int {
	if !slices.Contains(*p, bits) {
		*p = append(*p, bits)
	}
	return slices.Index(*p, bits)
}

// x86File is an assembly file for amd64.
type x86File struct {
	*build.Context
	constants pool
	labels    int
}

func newX86File() *x86File { return &x86File{Context: build.NewContext()} }

func (f *x86File) newLabel(stem string) operand.LabelRef {
	f.labels++
	return operand.LabelRef(fmt.Sprint(stem, f.labels))
}

func (f *x86File) place(label operand.LabelRef) { f.Label(string(label)) }

func (f *x86File) save(path string) {
	if f.constants != nil {
		f.data("constants", f.constants)
		f.data("masks", []uint64{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 0, 0, 0})
	}
	file := must(f.Result())
	check(pass.Compile.Execute(file))
	_, text, _ := strings.Cut(string(must(printer.NewGoAsm(printer.Config{}).Print(file))), "\n\n") // drop avo's header
	save(path, text)
}

func (f *x86File) data(name string, values []uint64) {
	f.StaticGlobal(name)
	f.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, v := range values {
		f.AppendDatum(operand.U64(v))
	}
}

// x86 is the machine for AVX2 (4 lanes) and AVX-512 (8 lanes).
type x86 struct {
	*x86File
	lanes int

	routine   routine
	pointers  map[string]reg.Register
	remaining reg.Register
	masked    bool
}

func (x *x86) wide() bool     { return x.lanes == 8 }
func (x *x86) hasRsqrt() bool { return x.wide() }

func (x *x86) name() string {
	if x.wide() {
		return "AVX512"
	}
	return "AVX2"
}

func (x *x86) registers() int {
	if x.wide() {
		return 32
	}
	return 15 // Y15 holds the mask
}

func (x *x86) mayOverwrite(op opcode, _ int) bool { return op != opIfLess && op != opIfEqual }

func (x *x86) vec(i int) reg.Physical {
	if x.wide() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	return ymm(i)
}

func ymm(i int) reg.Physical { return reg.Vector.Lookup(reg.Index(i), reg.S256) }
func xmm(i int) reg.Physical { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

// at addresses the vector of that index from base.
func (x *x86) at(base reg.Register, vector int) operand.Mem {
	return operand.Mem{Base: base, Disp: 8 * x.lanes * vector}
}

func (x *x86) begin(r routine) {
	x.Function(r.name + x.name())
	x.Attributes(attr.NOSPLIT)
	x.SignatureExpr("func" + r.signature())
	x.routine, x.pointers = r, map[string]reg.Register{}
	for _, slice := range r.slices {
		x.pointers[slice] = x.Load(x.Param(slice).Base(), x.GP64())
	}
	x.remaining = x.Load(x.Param("x").Len(), x.GP64())
}

func (x *x86) end() {
	x.VZEROUPPER()
	x.RET()
}

func (x *x86) loop(vectors int, body func()) {
	again, done, elements := x.newLabel("loop"), x.newLabel("done"), operand.U32(vectors*x.lanes)
	x.CMPQ(x.remaining, elements)
	x.JL(done)
	x.place(again)
	body()
	for _, slice := range x.routine.slices {
		x.ADDQ(8*elements, x.pointers[slice])
	}
	x.SUBQ(elements, x.remaining)
	x.CMPQ(x.remaining, elements)
	x.JGE(again)
	x.place(done)
}

func (x *x86) tail(body func()) {
	done := x.newLabel("done")
	x.TESTQ(x.remaining, x.remaining)
	x.JZ(done)
	if x.wide() {
		x.maskFirst(x.remaining)
	} else {
		masks := x.GP64()
		x.LEAQ(operand.NewDataAddr(operand.NewStaticSymbol("masks"), 24), masks)
		x.NEGQ(x.remaining)
		x.VMOVUPD(operand.Mem{Base: masks, Index: x.remaining, Scale: 8}, reg.Y15)
	}
	x.masked = true
	body()
	x.masked = false
	x.place(done)
}

// maskFirst makes K1 select the first count lanes.
func (x *x86) maskFirst(count reg.Register) {
	bits := x.GP64()
	x.MOVQ(operand.U32(0xff), bits)
	x.BZHIQ(count, bits, bits)
	x.KMOVB(bits.As32(), reg.K1)
}

func (x *x86) load(from operand.Mem, dst reg.Register, masked bool) {
	switch {
	case !masked:
		x.VMOVUPD(from, dst)
	case x.wide():
		x.VMOVUPD_Z(from, reg.K1, dst)
	default:
		x.VMASKMOVPD(from, reg.Y15, dst)
	}
}

func (x *x86) storeTo(to operand.Mem, src reg.Register, masked bool) {
	switch {
	case !masked:
		x.VMOVUPD(src, to)
	case x.wide():
		x.VMOVUPD(src, reg.K1, to)
	default:
		x.VMASKMOVPD(src, reg.Y15, to)
	}
}

func (x *x86) store(src, vector int) {
	x.storeTo(x.at(x.pointers["dst"], vector), x.vec(src), x.masked)
}

func (x *x86) emit(s step) {
	dst, src := x.vec(s.dst), func(i int) reg.Register { return x.vec(s.src[i]) }
	switch s.op {
	case opLoad:
		x.load(x.at(x.pointers[s.name], s.vector), dst, x.masked)
	case opConstant:
		x.VBROADCASTSD(operand.NewDataAddr(operand.NewStaticSymbol("constants"), 8*x.constants.index(s.bits)), dst)
	case opScalar:
		x.VBROADCASTSD(must(x.Param(s.name).Resolve()).Addr, dst)
	case opSqrt:
		x.VSQRTPD(src(0), dst)
	case opRsqrt:
		x.VRSQRT14PD(src(0), dst)
	case opShiftLeft:
		x.VPSLLQ(operand.U8(s.bits), src(0), dst)
	case opShiftRight:
		x.VPSRLQ(operand.U8(s.bits), src(0), dst)
	case opMin: // given a NaN, these two return the operand that is written first
		x.VMINPD(src(0), src(1), dst)
	case opMax:
		x.VMAXPD(src(0), src(1), dst)
	case opFMA:
		fuse(x.VFMADD213PD, x.VFMADD231PD, x.VMOVAPD, src(0), src(1), src(2), dst)
	case opFNMA:
		fuse(x.VFNMADD213PD, x.VFNMADD231PD, x.VMOVAPD, src(0), src(1), src(2), dst)
	case opIfEqual:
		x.choose(0x00, src(0), src(1), src(2), src(3), dst)
	case opIfLess:
		x.choose(0x11, src(0), src(1), src(2), src(3), dst)
	default:
		map[opcode]instruction{
			opAdd: x.VADDPD, opSub: x.VSUBPD, opMul: x.VMULPD, opDiv: x.VDIVPD,
			opAnd: x.VANDPD, opOr: x.VORPD, opXor: x.VXORPD, opAddBits: x.VPADDQ,
		}[s.op](src(1), src(0), dst)
	}
}

type instruction func(...operand.Op)

// fuse picks the form of a fused a·b + c that overwrites dst.
func fuse(overFactor, overAddend, move instruction, a, b, c, dst reg.Register) {
	switch dst {
	case c:
		overAddend(a, b, dst)
	case a:
		overFactor(c, b, dst)
	case b:
		overFactor(c, a, dst)
	default:
		move(c, dst)
		overAddend(a, b, dst)
	}
}

func (x *x86) choose(predicate operand.U8, a, b, then, otherwise, dst reg.Register) {
	if x.wide() {
		x.VCMPPD(predicate, b, a, reg.K2)
		x.VBLENDMPD(then, otherwise, reg.K2, dst)
		return
	}
	x.VCMPPD(predicate, b, a, dst)
	x.VBLENDVPD(dst, then, otherwise, dst)
}

func (x *x86) result(src, index int) {
	const spare = 14
	if x.wide() {
		x.VEXTRACTF64X4(operand.U8(1), x.vec(src), ymm(spare))
		x.VADDPD(ymm(spare), ymm(src), ymm(src))
	}
	x.VEXTRACTF128(operand.U8(1), ymm(src), xmm(spare))
	x.VADDPD(xmm(spare), xmm(src), xmm(src))
	x.VUNPCKHPD(xmm(src), xmm(src), xmm(spare))
	x.VADDSD(xmm(spare), xmm(src), xmm(src))
	x.VMOVSD(xmm(src), must(x.ReturnIndex(index).Resolve()).Addr)
}
