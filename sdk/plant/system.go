// Package plant is a plant with hidden states and its disturbance. It runs the mean, whose curves are tabulated
// once so that a step makes no call to a kernel. It filters what that mean leaves unexplained, and so estimates
// the state from measured rows.
package plant

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// runaway is the scaled magnitude at which a run is given up.
const runaway = 1e6

// System is a wiring with the mean of each curve. It is safe for concurrent use.
type System struct {
	sdk.Wiring
	Means []Curve
}

// Open tabulates the curves' means.
func Open(ctx context.Context, expr sdk.KernelExpr, w sdk.Wiring, curves []sdk.Posterior) (*System, error) {
	s := &System{Wiring: w}
	for _, p := range curves {
		k, err := kernel.OpenBound(ctx, expr, p.Params)
		if err != nil {
			return nil, err
		}
		var c Curve
		whitener, err := gp.NewWhitener(k, p, 1)
		if err == nil {
			c, err = Tabulate(k, p.Inducing, whitener.Weights(p.Mean))
		}
		if k.Close(); err != nil {
			return nil, err
		}
		s.Means = append(s.Means, c)
	}
	return s, nil
}

// Rows are consecutive steps of a segment.
type Rows struct {
	Z linalg.Matrix // steps × dim: the regressors
	Y linalg.Matrix // steps × outputs; NaN where nothing was measured
}

// RowsOf returns the steps of a segment from one row, at least the layout's largest lag, up to another.
func RowsOf(l sdk.Layout, segment linalg.Matrix, from, to int) Rows {
	r := Rows{Z: linalg.New(to-from, l.Dim()), Y: linalg.New(to-from, l.Outputs)}
	for t := range r.Len() {
		l.Fill(r.Z.Row(t), segment, from+t)
		copy(r.Y.Row(t), segment.Row(from + t)[l.Inputs:])
	}
	return r
}

// Len returns the number of steps.
func (r Rows) Len() int { return r.Y.Rows }

// Range views some of the steps.
func (r Rows) Range(from, to int) Rows { return Rows{r.Z.RowRange(from, to), r.Y.RowRange(from, to)} }

// Course is what a run went through. Its memory serves again for the next run.
type Course struct {
	States  linalg.Matrix // (steps+1) × states: before each step, and after the last
	Outputs linalg.Matrix // steps × outputs
}

// Run sets the course from the state x, and reports whether it stayed finite. Measured outputs act
// only through the gain, so that with a gain of 0, or with none measured, this is a free run.
func (s *System) Run(c *Course, x []float64, r Rows) bool {
	n, outputs := s.States(), r.Y.Cols
	c.States.Resize(r.Len()+1, n)
	c.Outputs.Resize(r.Len(), outputs)
	v, next := make([]float64, s.M.Cols), make([]float64, s.M.Rows)
	v[len(v)-1] = 1
	copy(v, x)
	copy(c.States.Data, x)
	observes := s.Observes()
	for t := range r.Len() {
		for j, z := range r.Z.Row(t) {
			v[n+j] = z
		}
		s.Step(next, v)
		for o, y := range next[n:] {
			c.Outputs.Data[t*outputs+o] = y
			if !observes {
				continue
			}
			if e := r.Y.At(t, o) - y; !math.IsNaN(e) {
				for i := range n {
					next[i] += s.Gain.At(i, o) * e
				}
			}
		}
		for i, x := range next[:n] {
			if !(math.Abs(x) < runaway) {
				return false
			}
			v[i], c.States.Data[(t+1)*n+i] = x, x
		}
	}
	return true
}

// Step sets next = [x⁺; y] from v = [x; z; 1].
func (s *System) Step(next, v []float64) {
	for i := range next {
		next[i] = dot(s.M.Data[i*s.M.Stride:], v)
	}
	for k := range s.Means {
		w, _ := s.Means[k].At(dot(s.P.Data[k*s.P.Stride:], v))
		for i := range next {
			next[i] += s.B.Data[i*s.B.Stride+k] * w
		}
	}
}

// Linearise returns the derivative of [x⁺; y] by v, which has the shape of M.
func (s *System) Linearise(v []float64) linalg.Matrix {
	slopes := s.M.Clone()
	for k := range s.Means {
		_, slope := s.Means[k].At(dot(s.P.Row(k), v))
		for i := range slopes.Rows {
			for j, p := range s.P.Row(k) {
				slopes.Row(i)[j] += s.B.At(i, k) * slope * p
			}
		}
	}
	return slopes
}

// dot is for vectors too short to repay a call to assembly. It reads the first len(v) of a.
func dot(a, v []float64) (sum float64) {
	a = a[:len(v)]
	for i, x := range v {
		sum += a[i] * x
	}
	return sum
}
