package main

// A NEON tile has the shape of an AVX2 tile, with a pair of registers for each vector.
const (
	neonRows   = 4
	neonFirstB = 2 * tileVectors * neonRows // the registers before it hold the sums
	neonSpare  = neonFirstB + 2*tileVectors
)

// neonTile writes one function with a branch for each height and width of a tile. R0 points to the
// Tile, R1 to B, R2 to C and R4 to R7 to the rows of A. R8 is AStep, R9 CStride and R10 BStep, in bytes.
type neonTile struct {
	*neon
	rows, vectors int
}

func (n *neon) tile() {
	n.function("tileNEON", 8)
	n.line("MOVD t+0(FP), R0")
	n.line("MOVD Tile_B(R0), R1")
	n.line("MOVD Tile_C(R0), R2")
	n.line("MOVD Tile_A(R0), R4")
	n.line("MOVD Tile_AStride(R0), R3")
	for i := 1; i < neonRows; i++ {
		n.line("ADD R3<<3, R%d, R%d", 3+i, 4+i)
	}
	n.line("MOVD Tile_AStep(R0), R8")
	n.line("LSL $3, R8")
	n.line("MOVD Tile_CStride(R0), R9")
	n.line("LSL $3, R9")
	n.line("MOVD Tile_BStep(R0), R10")
	n.line("LSL $3, R10")
	t := neonTile{neon: n}
	for t.vectors = tileVectors; t.vectors > 0; t.vectors-- {
		narrower := t.unlessAbove("Cols", 4*(t.vectors-1))
		for t.rows = neonRows; t.rows > 0; t.rows-- {
			lower := t.unlessAbove("Rows", t.rows-1)
			t.body()
			n.place(lower)
		}
		n.place(narrower)
	}
	n.end()
}

// unlessAbove jumps to the returned label unless the field exceeds limit.
func (t *neonTile) unlessAbove(field string, limit int) string {
	label := t.newLabel("fewer" + field)
	t.line("MOVD Tile_%s(R0), R3", field)
	t.line("CMP $%d, R3", limit)
	t.line("BLE %s", label)
	return label
}

func (t *neonTile) eachSum(visit func(sum int)) {
	for i := range t.rows {
		for half := range 2 * t.vectors {
			visit(2*tileVectors*i + half)
		}
	}
}

// eachPair visits the first register of each vector of sums, whose place in C is offset(R3).
func (t *neonTile) eachPair(visit func(sum, offset int)) {
	t.line("MOVD R2, R3")
	for i := range t.rows {
		if i > 0 {
			t.line("ADD R9, R3")
		}
		for v := range t.vectors {
			visit(2*(tileVectors*i+v), 32*v)
		}
	}
}

func (t *neonTile) body() {
	t.line("// %d rows, %d vectors", t.rows, t.vectors)
	t.eachSum(func(sum int) { t.bitwise("VEOR", sum, sum, sum) })
	distance, finish := t.newLabel("distance"), t.newLabel("finish")
	t.line("MOVBU Tile_Distance(R0), R3")
	t.line("CBNZ R3, %s", distance)
	for run := range tileRuns {
		t.run(run, func(sum, b int) { t.lanewise("VFMLA", sum, neonSpare, b) })
	}
	t.place(finish)
	t.finish()
	t.place(distance)
	t.run(denseRun, func(sum, b int) {
		t.encode("FSUB", neonSpare+1, neonSpare, b)
		t.lanewise("VFMLA", sum, neonSpare+1, neonSpare+1)
	})
	t.line("B %s", finish)
}

// run calls accumulate with the element of A in the first spare register.
func (t *neonTile) run(run int, accumulate func(sum, b int)) {
	active := activeIn(run, t.vectors)
	if active == nil {
		return
	}
	again, done := t.newLabel("loop"), t.newLabel("done")
	t.line("MOVD (Tile_Steps+%d)(R0), R3", 8*run)
	t.line("CBZ R3, %s", done)
	t.place(again)
	for _, v := range active {
		t.line("FLDPQ %d(R1), (F%d, F%d)", 32*v, neonFirstB+2*v, neonFirstB+2*v+1)
	}
	for i := range t.rows {
		t.line("VLD1R.P (R%d)(R8), [V%d.D2]", 4+i, neonSpare)
		for _, v := range active {
			for half := 2 * v; half < 2*v+2; half++ {
				accumulate(2*tileVectors*i+half, neonFirstB+half)
			}
		}
	}
	t.line("ADD R10, R1")
	t.line("SUB $1, R3")
	t.line("CBNZ R3, %s", again)
	t.place(done)
}

// finish applies Alpha and Beta, and stores.
func (t *neonTile) finish() {
	added := t.newLabel("added")
	t.line("MOVD Tile_Alpha(R0), R3")
	t.line("VDUP R3, V%d.D2", neonSpare)
	t.eachSum(func(sum int) { t.encode("FMUL", sum, sum, neonSpare) })
	t.line("MOVD Tile_Beta(R0), R3")
	t.line("VDUP R3, V%d.D2", neonSpare)
	t.line("LSL $1, R3 // drops the sign of zero")
	t.line("CBZ R3, %s", added)
	t.eachPair(func(sum, offset int) {
		t.line("FLDPQ %d(R3), (F%d, F%d)", offset, neonFirstB, neonFirstB+1)
		t.lanewise("VFMLA", sum, neonSpare, neonFirstB)
		t.lanewise("VFMLA", sum+1, neonSpare, neonFirstB+1)
	})
	t.place(added)
	t.eachPair(func(sum, offset int) { t.line("FSTPQ (F%d, F%d), %d(R3)", sum, sum+1, offset) })
	t.end()
}
