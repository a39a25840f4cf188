package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileVectors = 3               // micro.Vectors
	tileRuns    = tileVectors + 2 // the length of Tile.Steps
	denseRun    = tileVectors - 1
	oneBits     = 0x3ff0000000000000
)

// activeIn lists the vectors of a tile that take part in a run of Tile.Steps.
func activeIn(run, vectors int) (active []int) {
	for v := max(run-denseRun, 0); v <= min(run, vectors-1); v++ {
		active = append(active, v)
	}
	return active
}

// x86Tile writes one function with a branch for each height and width of a tile.
type x86Tile struct {
	*x86
	fields              gotypes.Component
	a, b, c             reg.Register
	aStep, bStep        reg.Register
	cStride             reg.Register
	ahead, count        reg.Register
	aStrides            [8]reg.Register // the odd multiples of AStride
	rows, vectors, free int             // free is the first vector register after the sums
}

func (x *x86) tile() {
	x.Implement("tile" + x.name())
	x.Attributes(attr.NOSPLIT)
	t := x86Tile{x86: x, fields: x.Dereference(x.Param("t")), count: x.GP64(), free: x.lanes * tileVectors}
	pointer := func(name string) reg.Register { return x.Load(t.fields.Field(name).Base(), x.GP64()) }
	t.a, t.b, t.c = pointer("A"), pointer("B"), pointer("C")
	t.aStep, t.bStep = x.inBytes(t.fields.Field("AStep")), x.inBytes(t.fields.Field("BStep"))
	t.cStride = x.inBytes(t.fields.Field("CStride"))
	t.ahead, t.aStrides[1] = x.inBytes(t.fields.Field("Ahead")), x.inBytes(t.fields.Field("AStride"))
	for i := 3; i < x.lanes; i += 2 {
		t.aStrides[i] = x.GP64()
		x.LEAQ(operand.Mem{Base: t.aStrides[i-2], Index: t.aStrides[1], Scale: 2}, t.aStrides[i])
	}
	if x.wide() { // the last vector has (Cols − 1) mod 8 + 1 lanes
		x.MOVQ(t.field("Cols"), t.count)
		x.DECQ(t.count)
		x.ANDQ(operand.U8(7), t.count)
		x.INCQ(t.count)
		x.maskFirst(t.count)
	}
	for t.vectors = tileVectors; t.vectors > 0; t.vectors-- {
		narrower := t.unlessAbove("Cols", (t.vectors-1)*x.lanes)
		for t.rows = x.lanes; t.rows > 0; t.rows-- {
			lower := t.unlessAbove("Rows", t.rows-1)
			t.body()
			x.place(lower)
			if t.rows == 1 {
				x.RET()
			}
		}
		x.place(narrower)
	}
	x.RET()
}

func (x *x86) inBytes(elements gotypes.Component) reg.Register {
	r := x.Load(elements, x.GP64())
	x.SHLQ(operand.U8(3), r)
	return r
}

func (t *x86Tile) field(name string) operand.Mem { return must(t.fields.Field(name).Resolve()).Addr }

// unlessAbove jumps to the returned label unless the field exceeds limit.
func (t *x86Tile) unlessAbove(field string, limit int) operand.LabelRef {
	label := t.newLabel("fewer" + field)
	t.CMPQ(t.field(field), operand.U8(limit))
	t.JLE(label)
	return label
}

func (t *x86Tile) sum(row, vector int) reg.Register { return t.vec(row*tileVectors + vector) }

// eachSum visits the sums with their places in C.
func (t *x86Tile) eachSum(visit func(sum reg.Register, place operand.Mem, masked bool)) {
	t.MOVQ(t.c, t.count)
	for i := range t.rows {
		if i > 0 {
			t.ADDQ(t.cStride, t.count)
		}
		for v := range t.vectors {
			visit(t.sum(i, v), t.at(t.count, v), t.wide() && v == t.vectors-1)
		}
	}
}

func (t *x86Tile) body() {
	t.Commentf("%d rows, %d vectors", t.rows, t.vectors)
	again := t.newLabel("tile")
	t.place(again)
	t.eachSum(func(sum reg.Register, place operand.Mem, _ bool) {
		t.VXORPD(sum, sum, sum)
		t.PREFETCHT0(place.Offset(8*t.lanes - 8))
	})
	distance, finish := t.newLabel("distance"), t.newLabel("finish")
	t.CMPB(t.field("Distance"), operand.U8(0))
	t.JNE(distance)
	for run := range tileRuns {
		t.run(run, t.multiply)
	}
	t.place(finish)
	t.finish()
	if t.vectors == tileVectors {
		t.follow(again)
	}
	t.end()
	t.place(distance)
	t.run(denseRun, t.subtractAndSquare)
	t.JMP(finish)
}

func (t *x86Tile) run(run int, accumulate func(active []int)) {
	active := activeIn(run, t.vectors)
	if active == nil {
		return
	}
	again, done := t.newLabel("loop"), t.newLabel("done")
	t.Load(t.fields.Field("Steps").Index(run), t.count)
	t.TESTQ(t.count, t.count)
	t.JZ(done)
	t.place(again)
	accumulate(active)
	t.ADDQ(t.aStep, t.a)
	t.ADDQ(t.bStep, t.b)
	t.DECQ(t.count)
	t.JNZ(again)
	t.place(done)
}

// broadcast loads the current element of a row of A.
func (t *x86Tile) broadcast(row int) reg.Register {
	from, dst := operand.Mem{Base: t.a}, t.vec(t.free+tileVectors)
	if row > 0 {
		even := row & -row
		from.Index, from.Scale = t.aStrides[row/even], uint8(even)
	}
	t.VBROADCASTSD(from, dst)
	return dst
}

func (t *x86Tile) multiply(active []int) {
	const stepsAhead = 8 // B streams from the second cache
	for _, v := range active {
		t.VMOVUPD(t.at(t.b, v), t.vec(t.free+v))
	}
	for i := range t.rows {
		a := t.broadcast(i)
		for _, v := range active {
			t.VFMADD231PD(t.vec(t.free+v), a, t.sum(i, v))
		}
		if i < len(active) && (t.wide() || i%2 == 0) {
			t.PREFETCHT0(t.at(t.b, stepsAhead*tileVectors+active[i]))
		}
	}
	t.PREFETCHT0(operand.Mem{Base: t.a, Index: t.ahead, Scale: 1})
}

func (t *x86Tile) subtractAndSquare(active []int) {
	var b [tileVectors]operand.Op
	for _, v := range active {
		b[v] = t.at(t.b, v)
		if t.wide() { // AVX2 has no registers left for B
			b[v] = t.vec(t.free + tileVectors + 1 + v)
			t.VMOVUPD(t.at(t.b, v), b[v])
		}
	}
	for i := range t.rows {
		a := t.broadcast(i)
		for _, v := range active {
			difference := t.vec(t.free + v)
			t.VSUBPD(b[v], a, difference)
			t.VFMADD231PD(difference, difference, t.sum(i, v))
		}
	}
}

// finish applies Alpha and Beta, and stores.
func (t *x86Tile) finish() {
	factor, old := t.vec(t.free), t.vec(t.free+1)
	scaled, added := t.newLabel("scaled"), t.newLabel("added")
	t.MOVQ(operand.U64(oneBits), t.count)
	t.CMPQ(t.field("Alpha"), t.count)
	t.JE(scaled)
	t.VBROADCASTSD(t.field("Alpha"), factor)
	for i := range t.rows {
		for v := range t.vectors {
			t.VMULPD(factor, t.sum(i, v), t.sum(i, v))
		}
	}
	t.place(scaled)
	t.MOVQ(t.field("Beta"), t.count)
	t.ADDQ(t.count, t.count) // drops the sign of −0
	t.JZ(added)
	t.VBROADCASTSD(t.field("Beta"), factor)
	t.eachSum(func(sum reg.Register, place operand.Mem, masked bool) {
		t.load(place, old, masked)
		t.VFMADD231PD(old, factor, sum)
	})
	t.place(added)
	t.eachSum(func(sum reg.Register, place operand.Mem, masked bool) { t.storeTo(place, sum, masked) })
}

// follow moves on to the next tile, if More is above 0. B is there already.
func (t *x86Tile) follow(again operand.LabelRef) {
	done := t.newLabel("done")
	t.CMPQ(t.field("More"), operand.U8(0))
	t.JLE(done)
	t.DECQ(t.field("More"))
	t.Load(t.fields.Field("A").Base(), t.a)
	t.ADDQ(operand.U32(8*t.lanes*tileVectors), t.c)
	t.JMP(again)
	t.place(done)
}
