package linalg

import "slices"

// Packed is a right-hand operand, packed once for many products and read-only afterwards.
type Packed struct {
	rows, cols int
	blocks     []block
}

// Pack packs a copy of op(b).
func Pack(t Transpose, b Matrix) *Packed {
	p := new(Packed)
	p.pack(op(t, b), dense)
	return p
}

// PackLower packs a copy of op(l), with l lower triangular. Its products skip the zero half,
// whatever l holds there.
func PackLower(t Transpose, l Matrix) *Packed {
	tri, p := lowerTriangle(t, l), new(Packed)
	p.pack(tri.operand, tri.half)
	return p
}

// pack reuses the buffers of an earlier call.
func (p *Packed) pack(b operand, s shape) {
	p.rows, p.cols = b.dims()
	p.blocks = p.blocks[:0]
	if p.rows == 0 {
		return
	}
	step, cols := evenStep(p.rows, maxDepth), blockCols()
	for j := 0; j < p.cols; j += cols {
		for k := 0; k < p.rows; k += step {
			n := len(p.blocks)
			p.blocks = slices.Grow(p.blocks, 1)[:n+1]
			p.blocks[n].pack(b, s, k, min(k+step, p.rows), j, min(j+cols, p.cols))
		}
	}
}

// Mul sets dst = a·op(b). A row of dst has the same bits whatever other rows are in the call.
func (p *Packed) Mul(dst, a Matrix) { p.apply(product{alpha: 1, c: dst}, a) }

func (p *Packed) apply(update product, a Matrix) {
	left, dst := op(NoTrans, a), op(NoTrans, update.c).m
	mustAgree(a.Rows == dst.Rows && a.Cols == p.rows && dst.Cols == p.cols)
	if p.rows == 0 && p.cols > 0 {
		dst.Zero()
	}
	for i := range p.blocks {
		update.rows(left, &p.blocks[i], 0, a.Rows)
	}
}
