package linalg

import "github.com/gpx/gpx/sdk/linalg/internal/micro"

// Trmm sets b = op(l)·b (Left) or b·op(l) (Right), in place. Only the lower triangle of l counts.
func Trmm(side Side, t Transpose, l, b Matrix) { Parallel{}.Trmm(side, t, l, b) }

// Trsm sets b = op(l)⁻¹·b (Left) or b·op(l)⁻¹ (Right), in place. Only the lower triangle of l counts.
func Trsm(side Side, t Transpose, l, b Matrix) { Parallel{}.Trsm(side, t, l, b) }

// triangle is a square operand of which one half counts.
type triangle struct {
	operand
	half shape // of op(m)
}

func newTriangle(t Transpose, m Matrix, stored shape) triangle {
	mustAgree(m.Rows == m.Cols)
	tri := triangle{op(NoTrans, m), stored}
	if t {
		return tri.transposed()
	}
	return tri
}

func lowerTriangle(t Transpose, l Matrix) triangle { return newTriangle(t, l, lowerHalf) }

func (t triangle) transposed() triangle { return triangle{t.operand.transposed(), t.half.transposed()} }

func (t triangle) size() int { return t.m.Rows }

// onLeft restates b·t as tᵀ·bᵀ, so that only products from the left remain.
func (t triangle) onLeft(side Side, b Matrix) (triangle, operand) {
	right := op(Transpose(side == Right), b)
	rows, _ := right.dims()
	mustAgree(rows == t.size())
	if side == Right {
		return t.transposed(), right
	}
	return t, right
}

// halves is t·b in block form: the free rows become free.t·free.b, and the
// coupled rows coupling·free.b + coupled.t·coupled.b.
type halves struct {
	free, coupled struct {
		t triangle
		b operand
	}
	coupling operand
}

func (t triangle) halve(b operand) (h halves) {
	n := t.size()
	mid := splitPoint(n)
	h.free.t, h.free.b = triangle{t.slice(0, mid, 0, mid), t.half}, b.rowRange(0, mid)
	h.coupled.t, h.coupled.b = triangle{t.slice(mid, n, mid, n), t.half}, b.rowRange(mid, n)
	h.coupling = t.slice(mid, n, 0, mid)
	if t.half == upperHalf {
		h.free, h.coupled, h.coupling = h.coupled, h.free, t.slice(0, mid, mid, n)
	}
	return h
}

// splitPoint is near n/2 and fills whole tiles. n must exceed the width of a tile.
func splitPoint(n int) int {
	width := micro.Width()
	return (n/2 + width/2) / width * width
}

// couple adds sign·coupling·free.b to coupled.b.
func (h *halves) couple(sign float64) {
	update := product{alpha: sign, beta: 1, c: h.coupled.b.m}
	if h.coupled.b.t {
		update.run(h.free.b.transposed(), h.coupling.transposed())
	} else {
		update.run(h.coupling, h.free.b)
	}
}

// multiply sets b = t·b.
func (t triangle) multiply(b operand) {
	n := t.size()
	if n > maxDepth {
		h := t.halve(b)
		h.coupled.t.multiply(h.coupled.b)
		h.couple(1)
		h.free.t.multiply(h.free.b)
		return
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	if b.t {
		w.right.pack(t.operand.transposed(), t.half.transposed(), 0, n, 0, n)
		update := product{alpha: 1, c: b.m}
		update.rows(b.transposed(), &w.right, 0, b.m.Rows)
		return
	}
	w.square.Resize(n, n)
	t.copyTo(w.square)
	clearOutside(t.half, w.square)
	for j, cols := 0, 4*micro.Width(); j < b.m.Cols; j += cols {
		w.right.pack(b, dense, 0, n, j, min(j+cols, b.m.Cols))
		multiplyBlock(w.square, t.half, &w.right, b.m)
	}
}

// multiplyBlock sets the block's columns of c to square·b. square is zero outside the given half.
func multiplyBlock(square Matrix, half shape, b *block, c Matrix) {
	n, lanes, width := square.Rows, micro.Lanes(), micro.Width()
	tile := micro.Tile{AStride: square.Stride, AStep: 1, BStep: micro.Width(), CStride: c.Stride, Alpha: 1}
	for i := 0; i < n; i += lanes {
		tile.Rows = min(lanes, n-i)
		from, to := 0, i+tile.Rows
		if half == upperHalf {
			from, to = i, n
		}
		tile.A, tile.Steps[2] = square.Data[i*square.Stride+from:], to-from
		for j := range b.panels {
			p := &b.panels[j]
			tile.B, tile.C, tile.Cols = p.data[from*width:], c.Data[i*c.Stride+p.col:], p.cols
			tile.Run()
		}
	}
}

// solve sets b = t⁻¹·b.
func (t triangle) solve(b operand) {
	n, cols := b.dims()
	if n > maxDepth {
		h := t.halve(b)
		h.free.t.solve(h.free.b)
		h.couple(-1)
		h.coupled.t.solve(h.coupled.b)
		return
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for j, width := 0, micro.Width(); j < cols; j += width {
		end := min(j+width, cols)
		w.right.pack(b, dense, 0, n, j, end)
		p := &w.right.panels[0]
		t.solvePanel(p)
		operand{p.matrix(), b.t}.copyTo(b.colRange(j, end).m)
	}
}

// solvePanel substitutes a tile of rows at a time: one product with all the rows solved before,
// then row by row within the tile.
func (t triangle) solvePanel(p *panel) {
	n, lanes, width := t.size(), micro.Lanes(), micro.Width()
	stride, step := t.strides()
	cols := (p.cols + lanes - 1) / lanes * lanes
	tile := micro.Tile{Cols: cols, AStride: stride, AStep: step, BStep: width, CStride: width}
	// eliminate sets x[rows] = scale·(x[rows] − t[rows, from:to]·x[from:to]).
	eliminate := func(row, rows, from, to int, scale float64) {
		if from == to {
			from, to = 0, 0 // an empty range may start past the end of t
		}
		tile.A, tile.B, tile.C = t.m.Data[row*stride+from*step:], p.data[from*width:], p.data[row*width:]
		tile.Rows, tile.Steps[2], tile.Alpha, tile.Beta = rows, to-from, -scale, scale
		tile.Run()
	}
	for done := 0; done < n; done += lanes {
		rows := min(lanes, n-done)
		if t.half == lowerHalf {
			eliminate(done, rows, 0, done, 1)
			for i := done; i < done+rows; i++ {
				eliminate(i, 1, done, i, 1/t.m.At(i, i))
			}
			continue
		}
		end := n - done
		eliminate(end-rows, rows, end, n, 1)
		for i := end - 1; i >= end-rows; i-- {
			eliminate(i, 1, i+1, end, 1/t.m.At(i, i))
		}
	}
}
