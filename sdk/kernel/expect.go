package kernel

import (
	"errors"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/internal/frame"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
)

// Uncertain is a block at a Gaussian point, with an evaluator that is bound to the block's parameters.
type Uncertain struct {
	sdk.UncertainBlock
	Kernel *Evaluator
	// Extra, if set, adds to dst one more function of each row of x. Its value follows the block's.
	Extra func(dst []float64, x linalg.Matrix) error
}

// Len returns how many values the block has.
func (u Uncertain) Len() int {
	if u.Extra != nil {
		return u.Z.Rows + 1
	}
	return u.Z.Rows
}

// Moments are those of the vector k that holds some blocks end to end.
type Moments struct {
	Diagonal   []float64     // E k(x, x), by block
	Mean       []float64     // E k
	Cross      linalg.Matrix // Cov(ε, k): len(ε) × len(k)
	Covariance linalg.Matrix // len(k) × len(k)
}

// Expect returns the moments of blocks of one expression that share a standard normal vector ε. They are in
// closed form if the expression is one kernel that offers [sdk.Expects], and otherwise by quadrature.
func (q *Quadrature) Expect(blocks ...Uncertain) (Moments, error) {
	size, rank, closed := 0, 0, true
	for _, b := range blocks {
		size, rank = size+b.Len(), b.Root.Rows
		closed = closed && rank > 0 && b.Extra == nil && len(b.Kernel.terms) == 1 && b.Kernel.expr.Has(sdk.Expects)
	}
	m := Moments{make([]float64, len(blocks)), make([]float64, size), linalg.New(rank, size), linalg.New(size, size)}
	if closed {
		return m, m.ask(blocks)
	}
	return m, q.integrate(m, blocks)
}

// ask has the kernel fill in the moments, a pair of blocks at a time.
func (m Moments) ask(blocks []Uncertain) error {
	row := 0
	for i, first := range blocks {
		column := 0
		for j, second := range blocks[:i+1] {
			e, err := first.Kernel.terms[0].expect(first.UncertainBlock, second.UncertainBlock)
			if err != nil {
				return err
			}
			m.Covariance.Slice(row, row+first.Len(), column, column+second.Len()).CopyFrom(e.Covariance)
			if column += second.Len(); i == j {
				m.Diagonal[i] = e.Diagonal
				copy(m.Mean[row:], e.Mean)
				m.Cross.Slice(0, m.Cross.Rows, row, column).CopyFrom(e.Cross)
			}
		}
		row += first.Len()
	}
	linalg.Symmetrize(m.Covariance)
	return nil
}

func (t *term) expect(first, second sdk.UncertainBlock) (e sdk.Expectations, err error) {
	req := &pb.ExpectRequest{
		First:  encodeUncertainBlock(t.narrow(first)),
		Second: encodeUncertainBlock(t.narrow(second)),
	}
	ask := func(t *term) error { return frame.Encode(t.line, frame.OpExpect, req) }
	if err := exchange([]*term{t}, ask); err != nil {
		return e, err
	}
	var answer pb.Expectations
	if err := frame.Decode(t.line, &answer); err != nil {
		return e, t.fault(err)
	}
	e = decodeExpectations(&answer)
	shapes := []int{len(e.Mean), e.Cross.Rows, e.Cross.Cols, e.Covariance.Rows, e.Covariance.Cols}
	if n := first.Z.Rows; !slices.Equal(shapes, []int{n, first.Root.Rows, n, n, second.Z.Rows}) {
		return e, t.fault(errors.New("returned expectations of the wrong shape"))
	}
	for _, values := range [][]float64{{e.Diagonal}, e.Mean, e.Cross.Data, e.Covariance.Data} {
		if !vec.Finite(values) {
			return e, t.fault(ErrNotFinite)
		}
	}
	return e, nil
}

// narrow keeps the regressors that the term reads.
func (t *term) narrow(b sdk.UncertainBlock) sdk.UncertainBlock {
	own := func(points linalg.Matrix) linalg.Matrix {
		dst := linalg.New(points.Rows, len(t.Columns))
		t.gather(dst, points)
		return dst
	}
	b.Mean, b.Root, b.Z = own(linalg.Wrap(1, len(b.Mean), b.Mean)).Data, own(b.Root), own(b.Z)
	return b
}
