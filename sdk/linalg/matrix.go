package linalg

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// Matrix is a row-major view of Data. Copies of a Matrix share their elements.
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return Wrap(rows, cols, make([]float64, rows*cols)) }

// Wrap views the first rows·cols elements of data as a matrix.
func Wrap(rows, cols int, data []float64) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// FromRows copies rows of equal length into a matrix.
func FromRows(rows [][]float64) Matrix {
	if len(rows) == 0 {
		return Matrix{}
	}
	m := New(len(rows), len(rows[0]))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m
}

// Identity returns the n × n identity matrix.
func Identity(n int) Matrix {
	m := New(n, n)
	m.AddDiagonal(1)
	return m
}

// At returns the element in row i and column j.
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set stores the element in row i and column j.
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Row views row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride : i*m.Stride+m.Cols] }

// RowRange views the rows from i up to, but without, j.
func (m Matrix) RowRange(i, j int) Matrix { return m.Slice(i, j, 0, m.Cols) }

// Slice views the rows from i to j and the columns from k to l, ends excluded.
func (m Matrix) Slice(i, j, k, l int) Matrix {
	if i == j || k == l {
		return Matrix{Rows: j - i, Cols: l - k}
	}
	return Matrix{Rows: j - i, Cols: l - k, Data: m.Data[i*m.Stride+k : (j-1)*m.Stride+l], Stride: m.Stride}
}

// Resize gives m a new shape with no gaps between rows, allocating only when it must grow.
// The elements are then undefined.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = make([]float64, rows*cols)
	}
	*m = Wrap(rows, cols, m.Data)
}

// CopyFrom copies the elements of src, which has the shape of m.
func (m Matrix) CopyFrom(src Matrix) {
	if m.Stride == m.Cols && src.Stride == m.Cols {
		copy(m.Data[:m.Rows*m.Cols], src.Data)
		return
	}
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Clone returns a copy with no gaps between rows.
func (m Matrix) Clone() Matrix {
	c := New(m.Rows, m.Cols)
	c.CopyFrom(m)
	return c
}

// Transposed returns a transposed copy.
func (m Matrix) Transposed() Matrix {
	t := New(m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			t.Data[j*t.Stride+i] = v
		}
	}
	return t
}

// Zero clears every element.
func (m Matrix) Zero() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Trace returns the sum of the diagonal.
func (m Matrix) Trace() (sum float64) {
	for i := range m.Rows {
		sum += m.At(i, i)
	}
	return sum
}

// AddDiagonal adds v to each diagonal element.
func (m Matrix) AddDiagonal(v float64) {
	for i := range min(m.Rows, m.Cols) {
		m.Data[i*m.Stride+i] += v
	}
}

// Dense views m as a gonum matrix.
func (m Matrix) Dense() *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(m))
	return &d
}
