package linalg

import "github.com/gpx/gpx/sdk/linalg/internal/micro"

// Strips is a matrix of few rows that is kept in the form in which a product reads its right operand.
// It suits a recursion X⁺ = A·X with a small A, in which [Gemm] would spend most of its time copying X.
type Strips struct {
	rows, cols, width int
	data              []float64 // strips of width columns, each with its rows one after the other
}

// NewStrips returns a matrix of zeros.
func NewStrips(rows, cols int) *Strips {
	var aligned block
	width := micro.Width()
	aligned.panels = []panel{{last: (cols + width - 1) / width * rows}}
	aligned.allocate()
	return &Strips{rows, cols, width, aligned.panels[0].data}
}

// Zero clears every element.
func (s *Strips) Zero() { clear(s.data) }

// Place returns where an element lies, in any matrix of this shape.
func (s *Strips) Place(i, j int) int { return (j/s.width*s.rows+i)*s.width + j%s.width }

// Set stores values in row i, from column j on.
func (s *Strips) Set(i, j int, values []float64) {
	at, room := s.Place(i, j), s.width-j%s.width
	for len(values) > 0 {
		values = values[copy(s.data[at:at+room], values):]
		at, room = at+room+(s.rows-1)*s.width, s.width
	}
}

// Add adds alpha·values to the elements in some places.
func (s *Strips) Add(places []int, alpha float64, values []float64) {
	data, values := s.data, values[:len(places)]
	for k, at := range places {
		data[at] += alpha * values[k]
	}
}

// Row copies row i to dst.
func (s *Strips) Row(dst []float64, i int) {
	for at := i * s.width; len(dst) > 0; at += s.rows * s.width {
		dst = dst[copy(dst, s.data[at:at+s.width]):]
	}
}

// Mul sets the rows of s from first on to a times the leading rows of x, another matrix of the same shape.
func (s *Strips) Mul(first int, a Matrix, x *Strips) {
	mustAgree(s.rows == x.rows && s.cols == x.cols && first+a.Rows <= s.rows && a.Cols <= x.rows && a.Cols > 0)
	lanes := micro.Lanes()
	t := micro.Tile{AStride: a.Stride, AStep: 1, BStep: micro.Width(), CStride: s.width, Alpha: 1}
	t.Steps[micro.Vectors-1] = a.Cols
	for from, tiles := 0, (a.Rows+lanes-1)/lanes; tiles > 0; from, tiles = from+t.Rows, tiles-1 {
		t.A, t.Rows = a.Data[from*a.Stride:], (a.Rows-from+tiles-1)/tiles
		for j := 0; j < s.cols; j += s.width {
			t.B, t.C = x.data[j*s.rows:], s.data[j*s.rows+(first+from)*s.width:]
			t.Cols = min(s.width, (s.cols-j+lanes-1)&-lanes)
			t.Run()
		}
	}
}
