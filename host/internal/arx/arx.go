// Package arx fits and runs linear ARX models: the baseline that a GP-NARX model must beat, and a
// cheap way to screen lags. A segment is a gap-free matrix of standardised values, rows × columns, with
// the inputs first and then the outputs.
package arx

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Model is y(t) = Intercepts + Weights·z(t) + e(t), with z the regressor of the Layout and e white.
type Model struct {
	Layout     sdk.Layout  `json:"layout"`
	Weights    [][]float64 `json:"weights"`    // outputs × regressors
	Intercepts []float64   `json:"intercepts"` // outputs
	// Noise is the covariance of e, outputs × outputs.
	Noise [][]float64 `json:"noise_covariance"`
}

// Fit minimises the squared one-step error. Memory does not grow with the rows.
func Fit(layout sdk.Layout, segments []linalg.Matrix) (Model, error) {
	if err := checkLayout(layout); err != nil {
		return Model{}, err
	}
	rows, d := layout.Rows(segments), layout.Dim()
	if rows == 0 {
		return Model{}, fmt.Errorf("a linear model with lags up to %d needs more rows than that without a gap: "+
			"use shorter lags or more data", layout.MaxLag())
	}
	coefficients, err := solve(moments(layout, segments), d+1)
	if err != nil {
		return Model{}, err
	}
	m := Model{Layout: layout}
	for o := range layout.Outputs {
		column := mat.Col(nil, o, coefficients)
		m.Weights, m.Intercepts = append(m.Weights, column[:d:d]), append(m.Intercepts, column[d])
	}
	m.Noise = m.residualCovariance(segments, float64(max(rows-d-1, 1)))
	return m, nil
}

// moments returns Σ w·wᵀ over the rows w = [z, 1, y].
func moments(layout sdk.Layout, segments []linalg.Matrix) *mat.SymDense {
	d, lag := layout.Dim(), layout.MaxLag()
	chunk := linalg.New(min(1024, layout.Rows(segments)), d+1+layout.Outputs)
	sum, filled := mat.NewSymDense(chunk.Cols, nil), 0
	flush := func() {
		sum.SymRankK(sum, 1, chunk.RowRange(0, filled).Dense().T())
		filled = 0
	}
	for _, segment := range segments {
		for t := lag; t < segment.Rows; t++ {
			if filled == chunk.Rows {
				flush()
			}
			w := chunk.Row(filled)
			layout.Fill(w, segment, t)
			w[d] = 1
			copy(w[d+1:], segment.Row(t)[layout.Inputs:])
			filled++
		}
	}
	flush()
	return sum
}

// solve returns the n × outputs solution of the normal equations. The ridge is the least that outweighs
// rounding: it settles identical or constant columns, and leaves the poles of a slow plant where they are.
func solve(sum *mat.SymDense, n int) (*mat.Dense, error) {
	size := sum.SymmetricDim()
	if trace := sum.Trace(); math.IsNaN(trace) || math.IsInf(trace, 0) {
		return nil, errors.New("cannot fit a linear model to values that are NaN or infinite")
	}
	gram, right := mat.NewSymDense(n, nil), mat.DenseCopyOf(sum).Slice(0, n, n, size)
	gram.CopySym(sum)
	mean := gram.Trace() / float64(n)
	for ridge := 1e-12; ridge < 1; ridge *= 100 {
		for i := range n {
			gram.SetSym(i, i, sum.At(i, i)+ridge*mean)
		}
		var factor mat.Cholesky
		var coefficients mat.Dense
		if factor.Factorize(gram) && factor.SolveTo(&coefficients, right) == nil {
			return &coefficients, nil
		}
	}
	return nil, errors.New("the equations of the linear model have no stable solution")
}

// residualCovariance takes a second pass, since the moments lose a small residual to cancellation.
func (m Model) residualCovariance(segments []linalg.Matrix, freedom float64) [][]float64 {
	covariance := make([][]float64, m.Layout.Outputs)
	for o := range covariance {
		covariance[o] = make([]float64, m.Layout.Outputs)
	}
	e, lag := make([]float64, m.Layout.Outputs), m.Layout.MaxLag()
	for _, segment := range segments {
		for t := lag; t < segment.Rows; t++ {
			m.step(e, segment, t, m.Intercepts)
			floats.Sub(e, segment.Row(t)[m.Layout.Inputs:])
			for o, row := range covariance {
				floats.AddScaled(row, e[o]/freedom, e)
			}
		}
	}
	return covariance
}

// Validate checks the shapes of a model that was read from a file.
func (m Model) Validate() error {
	if err := checkLayout(m.Layout); err != nil {
		return err
	}
	outputs := m.Layout.Outputs
	ok := len(m.Weights) == outputs && len(m.Intercepts) == outputs && len(m.Noise) == outputs
	for o := 0; ok && o < outputs; o++ {
		ok = len(m.Weights[o]) == m.Layout.Dim() && len(m.Noise[o]) == outputs
	}
	if !ok {
		return fmt.Errorf("the linear model's coefficients do not fit its %d outputs and %d regressors", outputs, m.Layout.Dim())
	}
	return nil
}

func checkLayout(l sdk.Layout) error {
	if l.Inputs < 0 || l.Outputs < 1 {
		return fmt.Errorf("a linear model cannot have %d inputs and %d outputs", l.Inputs, l.Outputs)
	}
	for _, r := range l.Regressors {
		if r.Column < 0 || r.Column >= l.Inputs+l.Outputs || r.Lag < 0 || r.Lag == 0 && r.Column >= l.Inputs {
			return fmt.Errorf("a linear model with %d inputs and %d outputs cannot read column %d at lag %d",
				l.Inputs, l.Outputs, r.Column, r.Lag)
		}
	}
	return nil
}
