package sdk

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Wiring joins a linear system with a hidden state x to some curves: Gaussian processes f_k of one
// variable, each with a [Posterior]. With z the regressor of the layout, which reads only inputs, and
// v = [x; z; 1], a step is
//
//	w_k = f_k(P_k·v),   [x⁺; y] = M·v + B·w.
//
// Where an output is measured, or drawn with its noise, x⁺ also gains Gain·(measured − y).
type Wiring struct {
	M     linalg.Matrix // (states + outputs) × len(v)
	P     linalg.Matrix // curves × len(v)
	B     linalg.Matrix // (states + outputs) × curves
	Gain  linalg.Matrix // states × outputs
	Noise []float64     // by output, the variance of measured − y
	// Innovation is, by output, the variance of that error given those before it. It weighs the rows from which
	// a state is estimated. If it is empty, the errors are white and it is the same as Noise.
	Innovation []float64

	// Spread is the uncertainty of M. A trajectory adds to M's elements, taken row by row, each row of
	// Spread times a standard normal draw. It may have no rows.
	Spread linalg.Matrix
	// Visited holds some states of the training runs, from which that of a new run is estimated.
	Visited linalg.Matrix // at least one row × states
}

// States returns the length of x.
func (w *Wiring) States() int { return w.Gain.Rows }

// Curves returns the number of curves, which may be 0.
func (w *Wiring) Curves() int { return w.P.Rows }

// Observes reports whether measured outputs correct the state.
func (w *Wiring) Observes() bool {
	return slices.ContainsFunc(w.Gain.Clone().Data, func(gain float64) bool { return gain != 0 })
}

// Innovations returns Innovation, or else Noise.
func (w *Wiring) Innovations() []float64 {
	if len(w.Innovation) == 0 {
		return w.Noise
	}
	return w.Innovation
}

// Check reports a wiring that does not fit a layout and a number of curves, or is not finite.
func (w *Wiring) Check(l Layout, curves int) error {
	if l.FeedsBack() {
		return errors.New("a model with hidden states reads no lags of its outputs")
	}
	states := w.States()
	rows, cols := states+l.Outputs, states+l.Dim()+1
	for _, part := range []struct {
		name string
		linalg.Matrix
		rows, cols int
	}{
		{"M", w.M, rows, cols},
		{"P", w.P, curves, cols},
		{"B", w.B, rows, curves},
		{"Gain", w.Gain, max(states, 1), l.Outputs},
		{"Spread", w.Spread, w.Spread.Rows, rows * cols},
		{"Visited", w.Visited, max(w.Visited.Rows, 1), states},
	} {
		filled := part.Cols == part.cols && len(part.Data) >= (part.rows-1)*part.Stride+part.cols
		if part.Rows != part.rows || part.rows > 0 && !filled {
			return fmt.Errorf("the wiring's %s is %d × %d, want %d × %d",
				part.name, part.Rows, part.Cols, part.rows, part.cols)
		}
		if !vec.Finite(part.Clone().Data) {
			return fmt.Errorf("the wiring's %s holds NaN or infinity", part.name)
		}
	}
	for _, noise := range [][]float64{w.Noise, w.Innovations()} {
		if len(noise) != l.Outputs || !vec.Finite(noise) || slices.Min(noise) <= 0 {
			return fmt.Errorf("the wiring needs a noise variance above 0 for each of %d outputs, and has %v",
				l.Outputs, noise)
		}
	}
	return nil
}

// WiredFit is a trained model with hidden states.
type WiredFit struct {
	Wiring     Wiring
	Curves     []Posterior // whose Noise is not used
	Objective  float64     // on all rows; higher is better
	Iterations int
	Stop       Stop

	// Regressors are for an approximation that offers [Delays], and take the place of the layout's. They may leave
	// out an input that has no effect.
	Regressors []Regressor

	// The rest is for one that offers [Disturbs].

	// Disturbances are by output, and so are Drifts: the steady change in one row that the wiring follows and no
	// input drives, or 0. No log says that a drift goes on, so the host's bands allow for its end.
	Disturbances []Disturbance
	Drifts       []float64
	// Widened, unless it is empty, takes their place in bands. It holds the doubt about their parameters too.
	Widened []Disturbance
	// Resume is the approximation's own, and comes back to it in [FitRequest.StartWired].
	Resume []float64
}

// Disturbance is the error of one output in a free run: white noise + a + level, with
//
//	a[t] = Weights[0]·a[t−1] + Weights[1]·a[t−2] + a draw of variance Drive,
//	level[t] = Pole·level[t−1] + a draw of variance Drift.
//
// Package plant has its filter.
type Disturbance struct {
	White   float64    `json:"white"` // variance
	Weights [2]float64 `json:"weights"`
	Drive   float64    `json:"drive"`
	Pole    float64    `json:"pole"` // 1 for a random walk
	Drift   float64    `json:"drift"`
	Level   float64    `json:"level"` // the level's variance before anything is known of it
}
