package main

import (
	"fmt"
	"slices"
	"strings"
)

// neon is the machine for arm64, and its assembly file. In a routine, R0 to R2 point into the
// slices, R3 counts the remaining elements and R4 points to the constants.
type neon struct {
	text      strings.Builder
	constants pool
	labels    int
	routine   routine
	inTail    bool
}

// encodings holds the instructions on two float64 lanes that Go's assembler lacks.
var encodings = map[string]uint32{
	"FADD": 0x4e60d400, "FSUB": 0x4ee0d400, "FMUL": 0x6e60dc00, "FDIV": 0x6e60fc00,
	"FMIN": 0x4ee0f400, "FMAX": 0x4e60f400, "FCMGT": 0x6ee0e400, "FCMEQ": 0x4e60e400,
	"FSQRT": 0x6ee1f800, "FADDP": 0x7e70d800,
}

func (n *neon) line(format string, args ...any) { fmt.Fprintf(&n.text, "\t"+format+"\n", args...) }

// encode writes an instruction whose registers are in Arm's order, the destination first.
func (n *neon) encode(name string, registers ...int) {
	word, names := encodings[name], make([]string, len(registers))
	for i, r := range registers {
		word |= uint32(r) << [...]int{0, 5, 16}[i]
		names[i] = fmt.Sprint("v", r)
	}
	n.line("WORD $%#08x // %s %s", word, strings.ToLower(name), strings.Join(names, ", "))
}

func (n *neon) newLabel(stem string) string {
	n.labels++
	return fmt.Sprint(stem, n.labels)
}

func (n *neon) place(label string) { fmt.Fprintf(&n.text, "\n%s:\n", label) }

func (n *neon) function(name string, argumentBytes int) {
	fmt.Fprintf(&n.text, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, argumentBytes)
}

func (n *neon) save(path string) {
	for i := range 2 * len(n.constants) {
		fmt.Fprintf(&n.text, "\nDATA constants<>+%d(SB)/8, $%#016x", 8*i, n.constants[i/2])
	}
	if n.constants != nil {
		fmt.Fprintf(&n.text, "\nGLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 16*len(n.constants))
	}
	save(path, "#include \"go_asm.h\"\n#include \"textflag.h\"\n"+n.text.String())
}

func (*neon) name() string   { return "NEON" }
func (*neon) registers() int { return 32 }
func (*neon) hasRsqrt() bool { return false }

func (*neon) mayOverwrite(op opcode, arg int) bool {
	if op == opFMA || op == opFNMA {
		return arg == 2
	}
	return op != opIfLess && op != opIfEqual
}

// scalarOffset is the place in the frame of that argument or result, counted after the slices.
func (n *neon) scalarOffset(index int) int { return 24*len(n.routine.slices) + 8*index }

func (n *neon) begin(r routine) {
	n.routine = r
	n.function(r.name+n.name(), n.scalarOffset(len(r.scalars)+len(r.results)))
	for i, slice := range r.slices {
		n.line("MOVD %s_base+%d(FP), R%d", slice, 24*i, i)
	}
	n.line("MOVD %s_len+8(FP), R3", r.slices[0])
	n.line("MOVD $constants<>(SB), R4")
}

func (n *neon) end() { n.line("RET") }

func (n *neon) loop(vectors int, body func()) {
	again, done := n.newLabel("loop"), n.newLabel("done")
	n.line("CMP $%d, R3", 2*vectors)
	n.line("BLT %s", done)
	n.place(again)
	body()
	for i := range n.routine.slices {
		n.line("ADD $%d, R%d", 16*vectors, i)
	}
	n.line("SUB $%d, R3", 2*vectors)
	n.line("CMP $%d, R3", 2*vectors)
	n.line("BGE %s", again)
	n.place(done)
}

func (n *neon) tail(body func()) {
	done := n.newLabel("done")
	n.line("CBZ R3, %s", done)
	n.inTail = true
	body()
	n.inTail = false
	n.place(done)
}

func (n *neon) move() string {
	if n.inTail {
		return "FMOVD"
	}
	return "FMOVQ"
}

func (n *neon) store(src, vector int) { n.line("%s F%d, %d(R0)", n.move(), src, 16*vector) }

func (n *neon) bitwise(name string, dst, a, b int) {
	n.line("%s V%d.B16, V%d.B16, V%d.B16", name, b, a, dst)
}

func (n *neon) lanewise(name string, dst, a, b int) {
	n.line("%s V%d.D2, V%d.D2, V%d.D2", name, b, a, dst)
}

func (n *neon) emit(s step) {
	name := map[opcode]string{
		opAdd: "FADD", opSub: "FSUB", opMul: "FMUL", opDiv: "FDIV", opMin: "FMIN", opMax: "FMAX", opSqrt: "FSQRT",
		opAnd: "VAND", opOr: "VORR", opXor: "VEOR", opShiftLeft: "VSHL", opShiftRight: "VUSHR",
		opFMA: "VFMLA", opFNMA: "VFMLS", opIfLess: "FCMGT", opIfEqual: "FCMEQ",
	}[s.op]
	switch s.op {
	case opLoad:
		n.line("%s %d(R%d), F%d", n.move(), 16*s.vector, slices.Index(n.routine.slices, s.name), s.dst)
	case opConstant:
		n.line("FMOVQ %d(R4), F%d", 16*n.constants.index(s.bits), s.dst)
	case opScalar:
		n.line("FMOVD %s+%d(FP), F%d", s.name, n.scalarOffset(slices.Index(n.routine.scalars, s.name)), s.dst)
		n.line("VDUP V%d.D[0], V%[1]d.D2", s.dst)
	case opAnd, opOr, opXor:
		n.bitwise(name, s.dst, s.src[0], s.src[1])
	case opAddBits:
		n.lanewise("VADD", s.dst, s.src[0], s.src[1])
	case opShiftLeft, opShiftRight:
		n.line("%s $%d, V%d.D2, V%d.D2", name, s.bits, s.src[0], s.dst)
	case opFMA, opFNMA:
		if s.dst != s.src[2] {
			n.line("VMOV V%d.B16, V%d.B16", s.src[2], s.dst)
		}
		n.lanewise(name, s.dst, s.src[0], s.src[1])
	case opIfLess, opIfEqual:
		n.encode(name, s.dst, s.src[1], s.src[0])
		n.bitwise("VBSL", s.dst, s.src[2], s.src[3])
	default:
		n.encode(name, append([]int{s.dst}, s.src...)...)
	}
}

func (n *neon) result(src, index int) {
	n.encode("FADDP", src, src)
	n.line("FMOVD F%d, %s+%d(FP)", src, n.routine.results[index], n.scalarOffset(index))
}
