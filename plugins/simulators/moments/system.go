package moments

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// system is a model of either form. With v = [state; regressor; 1], process k has the value w_k at the point
// reads[k]·v, and [next state; outputs] = m·v + b·w.
type system struct {
	states int
	m, b   linalg.Matrix
	reads  []linalg.Matrix // dim × len(v)
	lags   []sdk.Regressor // what each state is, in a model with lags
}

func newSystem(req sdk.SimulateRequest) system {
	w := req.Wiring
	if w == nil {
		return lagSystem(req.Layout)
	}
	s := system{states: w.States(), m: w.M, b: w.B}
	for k := range w.Curves() {
		s.reads = append(s.reads, w.P.RowRange(k, k+1))
	}
	return s
}

// lagSystem takes as the state each output's earlier values, the latest first.
func lagSystem(l sdk.Layout) (s system) {
	depth, first := make([]int, l.Outputs), make([]int, l.Outputs)
	for _, r := range l.Regressors {
		if o := r.Column - l.Inputs; o >= 0 {
			depth[o] = max(depth[o], r.Lag)
		}
	}
	for o := range depth {
		first[o] = len(s.lags)
		for lag := 1; lag <= depth[o]; lag++ {
			s.lags = append(s.lags, sdk.Regressor{Column: l.Inputs + o, Lag: lag})
		}
	}
	s.states = len(s.lags)
	width := s.states + l.Dim() + 1
	s.m, s.b = linalg.New(s.states+l.Outputs, width), linalg.New(s.states+l.Outputs, l.Outputs)
	for i, r := range s.lags {
		if r.Lag == 1 {
			s.b.Set(i, r.Column-l.Inputs, 1)
		} else {
			s.m.Set(i, i-1, 1)
		}
	}
	read := linalg.New(l.Dim(), width)
	for j, r := range l.Regressors {
		if o := r.Column - l.Inputs; o >= 0 {
			read.Set(j, first[o]+r.Lag-1, 1)
		} else {
			read.Set(j, s.states+j, 1)
		}
	}
	for o := range l.Outputs {
		s.b.Set(s.states+o, o, 1)
		s.reads = append(s.reads, read)
	}
	return s
}

// start returns v with the state before a run.
func (s system) start(req sdk.SimulateRequest, run int) []float64 {
	v := make([]float64, s.m.Cols)
	if v[len(v)-1] = 1; req.Wiring != nil {
		copy(v, req.States.Row(run))
	} else {
		sdk.Layout{Regressors: s.lags}.Fill(v, req.Segments[req.Runs[run].Segment], req.Runs[run].Start)
	}
	return v
}

// load sets the inputs in v to those of a row.
func (s system) load(v []float64, l sdk.Layout, segment linalg.Matrix, row int) {
	for j, r := range l.Regressors {
		if r.Column < l.Inputs {
			v[s.states+j] = segment.At(row-r.Lag, r.Column)
		}
	}
}

// product returns op(a)·op(b), of which any side may be empty.
func product(ta, tb linalg.Transpose, a, b linalg.Matrix) linalg.Matrix {
	rows, inner, cols := a.Rows, a.Cols, b.Cols
	if ta == linalg.Trans {
		rows, inner = inner, rows
	}
	if tb == linalg.Trans {
		cols = b.Rows
	}
	c := linalg.New(rows, cols)
	if rows*inner*cols > 0 {
		linalg.Gemm(ta, tb, 1, a, b, 0, c)
	}
	return c
}

// mapped returns a·covariance·aᵀ.
func mapped(a, covariance linalg.Matrix) linalg.Matrix {
	return product(linalg.NoTrans, linalg.Trans, product(linalg.NoTrans, linalg.NoTrans, a, covariance), a)
}

// part returns a copy of the rows from i to j and the columns from k to l, of which there may be none.
func part(m linalg.Matrix, i, j, k, l int) linalg.Matrix {
	if i == j || k == l {
		return linalg.New(j-i, l-k)
	}
	return m.Slice(i, j, k, l).Clone()
}
