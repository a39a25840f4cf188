package linalg

import (
	"github.com/gpx/gpx/sdk/linalg/internal/micro"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Gemm sets c = alpha·op(a)·op(b) + beta·c. With beta 0 it never reads c.
func Gemm(tA, tB Transpose, alpha float64, a, b Matrix, beta float64, c Matrix) {
	Parallel{}.Gemm(tA, tB, alpha, a, b, beta, c)
}

// Syrk sets the lower triangle of c to alpha·aᵀa (Trans) or alpha·a·aᵀ (NoTrans), plus beta·c.
// It leaves the upper triangle alone, and with beta 0 never reads c.
func Syrk(t Transpose, alpha float64, a Matrix, beta float64, c Matrix) {
	Parallel{}.Syrk(t, alpha, a, beta, c)
}

// Gemv sets y = alpha·op(a)·x + beta·y. With beta 0 it never reads y.
func Gemv(t Transpose, alpha float64, a Matrix, x []float64, beta float64, y []float64) {
	rows, cols := op(t, a).dims()
	mustAgree(len(y) == rows && len(x) == cols)
	rescale(beta, y)
	if rows == 0 || cols == 0 {
		return
	}
	for i := range a.Rows {
		if t {
			vec.Axpy(alpha*x[i], a.Row(i), y)
		} else {
			y[i] += alpha * vec.Dot(a.Row(i), x)
		}
	}
}

func rescale(beta float64, x []float64) {
	switch beta {
	case 0:
		clear(x)
	case 1:
	default:
		vec.Scale(x, beta, x)
	}
}

// product is the update c = alpha·a·b + beta·c.
type product struct {
	alpha, beta float64
	c           Matrix
	part        shape // of c; anything but dense requires that b be the leading columns of aᵀ
	distance    bool  // sum (a − b)² in place of a·b
}

func (p product) mustFit(a, b operand) {
	m, k := a.dims()
	depth, n := b.dims()
	rows, cols := op(NoTrans, p.c).dims()
	mustAgree(m == rows && n == cols && k == depth)
}

// run packs b block by block and multiplies. The bits of an element depend only on its row of a
// and its column of b, so c can be divided in any way.
func (p product) run(a, b operand) {
	if p.c.Rows == 0 || p.c.Cols == 0 {
		return
	}
	depth, _ := b.dims()
	if depth == 0 || p.alpha == 0 {
		p.rescale()
		return
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	step, cols := evenStep(depth, maxDepth), blockCols()
	for j := 0; j < p.c.Cols; j += cols {
		end := min(j+cols, p.c.Cols)
		from, to := 0, p.c.Rows
		switch p.part {
		case lowerHalf:
			from = j
		case upperHalf:
			to = end
		}
		for k := 0; k < depth; k += step {
			w.right.pack(b, dense, k, min(k+step, depth), j, end)
			if a.t == Trans && len(w.right.panels) > 2 { // enough reuse to repay a copy of a
				p.packedRows(a, w, from, to)
			} else {
				p.rows(a, &w.right, from, to)
			}
		}
	}
}

func (p *product) rescale() {
	for i := range p.c.Rows {
		row := p.c.Row(i)
		switch p.part {
		case lowerHalf:
			row = row[:min(i+1, len(row))]
		case upperHalf:
			row = row[i:]
		}
		rescale(p.beta, row)
	}
}

// strip is the part of a left operand that a row of tiles shares.
type strip struct {
	data         []float64 // from column first on
	first        int
	stride, step int
	row, rows    int
	more         bool // another strip follows in memory
}

// rows updates a range of rows of c with one block, reading a where it lies. Its tiles are of
// nearly equal height, because a tile of one or two rows cannot keep the processor busy.
func (p *product) rows(a operand, b *block, from, to int) {
	stride, step := a.strides()
	lanes := micro.Lanes()
	for tiles := (to - from + lanes - 1) / lanes; tiles > 0; tiles-- {
		rows := (to - from + tiles - 1) / tiles
		s := strip{data: a.m.Data[from*stride:], stride: stride, step: step, row: from, rows: rows, more: tiles > 1}
		p.tiles(&s, b)
		from += rows
	}
}

// packedRows is rows for a transposed a, whose tiles would touch a new page at every step.
func (p *product) packedRows(a operand, w *workspace, from, to int) {
	lanes, width := micro.Lanes(), micro.Width()
	corner := &w.right.panels[0]
	for from < to {
		left := &w.right // a symmetric product has these rows packed already
		if p.part == dense || from != corner.col {
			left = &w.left
			left.pack(a.transposed(), dense, corner.first, corner.last, from, min(from+2*width, to))
		}
		for i := range left.panels {
			source := &left.panels[i]
			for r := 0; r < source.cols; r += lanes {
				rows := min(lanes, source.cols-r)
				s := strip{data: source.data[r:], first: source.first, stride: 1, step: width, row: from, rows: rows}
				p.tiles(&s, &w.right)
				from += rows
			}
		}
	}
}

// tiles multiplies a strip with every panel of a block.
func (p *product) tiles(a *strip, b *block) {
	t := micro.Tile{
		Rows:     a.rows,
		AStride:  a.stride,
		AStep:    a.step,
		BStep:    micro.Width(),
		CStride:  p.c.Stride,
		Alpha:    p.alpha,
		Distance: p.distance,
	}
	c := p.c.Data[a.row*p.c.Stride:]
	for i := 0; i < len(b.panels); i++ {
		panel := &b.panels[i]
		t.A, t.B, t.C = a.data[(panel.first-a.first)*a.step:], panel.data, c[panel.col:]
		t.Cols, t.Beta = panel.cols, p.beta
		for run := range t.Steps { // A whole-array copy overlaps its moves, and stalls on the last tile's stores.
			t.Steps[run] = panel.steps[run]
		}
		if panel.continues {
			t.Beta = 1
		}
		if a.more && i < a.rows { // each of the first tiles fetches one row of the next strip
			t.Ahead = (2*a.rows - 1 - i) * a.stride
		}
		if p.part == dense {
			if i < b.thin {
				t.More, i = b.thin-1, b.thin-1
			}
			t.Run()
		} else {
			runWithin(&t, p.part, a.row-panel.col)
		}
	}
}

// runWithin computes the part of a tile that lies in one half of c. The diagonal meets the tile's
// first row in the given column.
func runWithin(t *micro.Tile, half shape, diagonal int) {
	allBelow, allAbove := diagonal >= t.Cols, diagonal+t.Rows <= 0
	switch {
	case allBelow || allAbove:
		if allBelow == (half == lowerHalf) {
			t.Run()
		}
	case half == lowerHalf:
		t.Cols = min(t.Cols, diagonal+t.Rows)
		t.RunPart(-t.Rows, diagonal+1)
	default:
		t.RunPart(diagonal, t.Cols)
	}
}
