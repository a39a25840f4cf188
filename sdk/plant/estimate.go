package plant

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
)

// Whiten turns the successive errors of one output into independent ones of variance 1, in place.
// It is linear. NaN is a gap, which it leaves or sets to 0.
type Whiten func(output int, errors []float64)

// Estimate returns the most probable state before the rows, under a Gaussian prior with the moments of
// the visited states. The search starts from the visited state that explains the rows best, since a
// nonlinear model can have several states that fit. A nil whiten takes the errors as white noise.
func (s *System) Estimate(r Rows, whiten Whiten) []float64 {
	const steps, tolerance = 12, 1e-4
	e := estimator{System: s, rows: r, whiten: whiten}
	e.mean, e.root = Moments(s.Visited)
	best := make([]float64, s.States())
	least := e.cost(best)
	for i := 0; i < s.Visited.Rows && len(s.Means) > 0; i++ {
		u := slices.Clone(s.Visited.Row(i))
		vec.Axpy(-1, e.mean, u)
		linalg.Trsm(linalg.Right, linalg.Trans, e.root, linalg.Wrap(1, len(u), u))
		if cost := e.cost(u); cost < least {
			best, least = u, cost
		}
	}
	// It fails only where every start runs away, and the mean is then as good as any state.
	descent := minimise.Marquardt{Ridge: 1, Tolerance: tolerance}
	if found, err := descent.Minimise(minimise.Residuals(e.residuals), best, steps); err == nil {
		best = found.X
	}
	return e.state(best)
}

// Moments returns the mean of some rows, and the lower Cholesky factor of their covariance.
func Moments(rows linalg.Matrix) (mean []float64, root linalg.Matrix) {
	mean, root = make([]float64, rows.Cols), linalg.New(rows.Cols, rows.Cols)
	for t := range rows.Rows {
		vec.Axpy(1/float64(rows.Rows), rows.Row(t), mean)
	}
	centred := rows.Clone()
	for t := range rows.Rows {
		vec.Axpy(-1, mean, centred.Row(t))
	}
	linalg.Syrk(linalg.Trans, 1/float64(rows.Rows), centred, 0, root)
	root.AddDiagonal(1e-10*root.Trace() + 1e-12) // for a state that never moves
	if linalg.Cholesky(root) != nil {
		root = linalg.Identity(rows.Cols)
	}
	return mean, root
}

// estimator works on u, with x = mean + root·u, whose prior is standard normal.
type estimator struct {
	*System
	rows   Rows
	whiten Whiten
	mean   []float64
	root   linalg.Matrix
	course Course
}

func (e *estimator) state(u []float64) []float64 {
	x := slices.Clone(e.mean)
	linalg.Gemv(linalg.NoTrans, 1, e.root, u, 1, x)
	return x
}

// residuals returns the whitened errors, with 0 for a gap.
func (e *estimator) residuals(u []float64) ([]float64, error) {
	if !e.Run(&e.course, e.state(u), e.rows) {
		return nil, minimise.ErrNotFinite
	}
	errors := linalg.New(e.rows.Y.Cols, e.rows.Len())
	for o := range errors.Rows {
		own := errors.Row(o)
		for t := range own {
			own[t] = e.rows.Y.At(t, o) - e.course.Outputs.At(t, o)
		}
		if e.whiten != nil {
			e.whiten(o, own)
		} else {
			vec.Scale(own, 1/math.Sqrt(e.Innovations()[o]), own)
		}
	}
	for i, v := range errors.Data {
		if math.IsNaN(v) {
			errors.Data[i] = 0
		}
	}
	return errors.Data, nil
}

func (e *estimator) cost(u []float64) float64 {
	r, err := e.residuals(u)
	if err != nil {
		return math.Inf(1)
	}
	return vec.Dot(r, r) + vec.Dot(u, u)
}
