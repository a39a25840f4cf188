package linalg

import "github.com/gpx/gpx/sdk/linalg/internal/micro"

// shape says which part of a matrix counts.
type shape int

const (
	dense shape = iota
	lowerHalf
	upperHalf
)

func (s shape) transposed() shape { return [...]shape{dense, upperHalf, lowerHalf}[s] }

// operand is op(m). Its methods take and give indices of op(m).
type operand struct {
	m Matrix
	t Transpose
}

// op checks that m lies within its data, which the assembly takes on trust.
func op(t Transpose, m Matrix) operand {
	if m.Rows < 0 || m.Cols < 0 || m.Stride < 0 ||
		m.Rows > 0 && m.Cols > 0 && len(m.Data) < (m.Rows-1)*m.Stride+m.Cols {
		panic("linalg: matrix is larger than its data")
	}
	return operand{m, t}
}

func mustAgree(ok bool) {
	if !ok {
		panic("linalg: shapes do not agree")
	}
}

func (o operand) dims() (rows, cols int) {
	if o.t {
		return o.m.Cols, o.m.Rows
	}
	return o.m.Rows, o.m.Cols
}

// strides returns the distances between neighbouring rows and neighbouring columns.
func (o operand) strides() (row, col int) {
	if o.t {
		return 1, o.m.Stride
	}
	return o.m.Stride, 1
}

func (o operand) transposed() operand { return operand{o.m, !o.t} }

func (o operand) slice(i, j, k, l int) operand {
	if o.t {
		return operand{o.m.Slice(k, l, i, j), Trans}
	}
	return operand{o.m.Slice(i, j, k, l), NoTrans}
}

func (o operand) rowRange(i, j int) operand {
	_, cols := o.dims()
	return o.slice(i, j, 0, cols)
}

func (o operand) colRange(k, l int) operand {
	rows, _ := o.dims()
	return o.slice(0, rows, k, l)
}

// copyTo sets dst = op(m).
func (o operand) copyTo(dst Matrix) {
	if o.t {
		micro.Transpose(dst.Data, dst.Stride, o.m.Data, o.m.Stride, o.m.Rows, o.m.Cols)
		return
	}
	dst.CopyFrom(o.m)
}

// clearOutside zeroes the elements of the square m that lie outside s.
func clearOutside(s shape, m Matrix) {
	for i := range m.Rows {
		switch s {
		case lowerHalf:
			clear(m.Row(i)[i+1:])
		case upperHalf:
			clear(m.Row(i)[:i])
		}
	}
}

// Symmetrize copies the lower triangle of c to the upper.
func Symmetrize(c Matrix) {
	mustAgree(c.Rows == c.Cols)
	const band = 8 // rows at a time, so that whole cache lines are written
	whole := op(Trans, c)
	for i := 0; i < c.Rows; i += band {
		end := min(i+band, c.Rows)
		whole.slice(0, i, i, end).copyTo(c.Slice(0, i, i, end))
		for j := i; j < end; j++ {
			for k := i; k < j; k++ {
				c.Set(k, j, c.At(j, k))
			}
		}
	}
}
