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
	wiring *sdk.Wiring     // of any other
}

func newSystem(req sdk.SimulateRequest) system {
	if req.Wiring == nil {
		return lagSystem(req.Layout)
	}
	return wiredSystem(req.Wiring)
}

// wiredSystem takes as the state the wiring's, followed by the standard normal draws behind its M. Those never
// change, and move the rest to first order, as [system.load] sets it.
func wiredSystem(w *sdk.Wiring) system {
	own, draws := w.States(), w.Spread.Rows
	s := system{states: own + draws, wiring: w}
	s.m, s.b = linalg.New(w.M.Rows+draws, w.M.Cols+draws), linalg.New(w.M.Rows+draws, w.Curves())
	for i := range w.M.Rows {
		for j, v := range w.M.Row(i) {
			s.m.Set(s.place(i), s.place(j), v)
		}
		for k := range w.Curves() {
			s.b.Set(s.place(i), k, w.B.At(i, k))
		}
	}
	for i := own; i < s.states; i++ {
		s.m.Set(i, i, 1)
	}
	for k := range w.Curves() {
		s.reads = append(s.reads, linalg.New(1, s.m.Cols))
		for j, v := range w.P.Row(k) {
			s.reads[k].Set(0, s.place(j), v)
		}
	}
	return s
}

// place returns where a row or a column of the wiring's M lies in m.
func (s system) place(i int) int {
	if i < s.wiring.States() {
		return i
	}
	return i + s.wiring.Spread.Rows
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

// start returns v with the mean of the state before a run, and an orthonormal root of its covariance.
func (s system) start(req sdk.SimulateRequest, run int) (v []float64, root linalg.Matrix) {
	v = make([]float64, s.m.Cols)
	if v[len(v)-1] = 1; s.wiring == nil {
		sdk.Layout{Regressors: s.lags}.Fill(v, req.Segments[req.Runs[run].Segment], req.Runs[run].Start)
		return v, linalg.New(0, s.states)
	}
	copy(v, req.States.Row(run))
	root = linalg.New(s.wiring.Spread.Rows, s.states)
	for k := range root.Rows {
		root.Set(k, s.wiring.States()+k, 1)
	}
	return v, root
}

// load sets the inputs in v to those of a row, and the columns of m for the draws to their effect at v.
func (s system) load(v []float64, l sdk.Layout, segment linalg.Matrix, row int) {
	for j, r := range l.Regressors {
		if r.Column < l.Inputs {
			v[s.states+j] = segment.At(row-r.Lag, r.Column)
		}
	}
	for k, w := 0, s.wiring; w != nil && k < w.Spread.Rows; k++ {
		for i := range w.M.Rows {
			var effect float64
			for j, move := range w.Spread.Row(k)[i*w.M.Cols:][:w.M.Cols] {
				effect += move * v[s.place(j)]
			}
			s.m.Set(s.place(i), w.States()+k, effect)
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

// part returns a copy of the first columns of the rows from i to j, of which there may be none.
func part(m linalg.Matrix, i, j, columns int) linalg.Matrix {
	if i == j || columns == 0 {
		return linalg.New(j-i, columns)
	}
	return m.Slice(i, j, 0, columns).Clone()
}
