// Package arx fits and runs linear ARX models: the baseline that a GP-NARX model must beat, and a
// cheap way to screen lags. A segment is a gap-free matrix of standardised values, rows × columns, with
// the inputs first and then the outputs.
package arx

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/regress"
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
	sum := moments(layout, segments)
	if !vec.Finite(sum.Data) {
		return Model{}, errors.New("cannot fit a linear model to values that are NaN or infinite")
	}
	// The ridge is the least that outweighs rounding, and leaves the poles of a slow plant where they are.
	coefficients := sum.Slice(d+1, sum.Rows, 0, d+1).Clone()
	if regress.Solve(sum.Slice(0, d+1, 0, d+1), coefficients, 1e-12) != nil {
		return Model{}, errors.New("the equations of the linear model have no stable solution")
	}
	m := Model{Layout: layout}
	for o := range layout.Outputs {
		row := coefficients.Row(o)
		m.Weights, m.Intercepts = append(m.Weights, row[:d:d]), append(m.Intercepts, row[d])
	}
	m.Noise = m.residualCovariance(segments, float64(max(rows-d-1, 1)))
	return m, nil
}

// moments returns the lower triangle of Σ w·wᵀ over the rows w = [z, 1, y].
func moments(layout sdk.Layout, segments []linalg.Matrix) linalg.Matrix {
	d, lag := layout.Dim(), layout.MaxLag()
	chunk := linalg.New(min(1024, layout.Rows(segments)), d+1+layout.Outputs)
	sum, filled := linalg.New(chunk.Cols, chunk.Cols), 0
	flush := func() {
		linalg.Syrk(linalg.Trans, 1, chunk.RowRange(0, filled), 1, sum)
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
		return fmt.Errorf("the linear model's coefficients do not fit its %d outputs and %d regressors",
			outputs, m.Layout.Dim())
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
