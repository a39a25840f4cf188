package train

import (
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/minimise"
)

// Space lays out what is trained as one vector: the free parameters and the noise, as logarithms
// where their bounds are positive, and then the inducing inputs if those are trained.
type Space struct {
	minimise.Bounds

	start  sdk.Posterior
	hypers []sdk.Hyper
	free   []int // indices in hypers
}

// Space returns the task's space. It is empty when everything is held or fixed.
func (t Task) Space(inducing bool) Space {
	s := Space{start: t.Start, hypers: t.hypers}
	for i, h := range t.hypers {
		if !h.Fixed {
			s.free = append(s.free, i)
			s.Low, s.High = append(s.Low, coordinate(h, h.Min)), append(s.High, coordinate(h, h.Max))
		}
	}
	if inducing && !t.held {
		for range t.Start.Inducing.Rows * t.Start.Inducing.Cols {
			s.Low, s.High = append(s.Low, math.Inf(-1)), append(s.High, math.Inf(1))
		}
	}
	return s
}

func coordinate(h sdk.Hyper, v float64) float64 {
	if h.Min > 0 {
		return math.Log(v)
	}
	return v
}

// Len returns the length of the vector.
func (s Space) Len() int { return len(s.Low) }

// Hypers returns how many coordinates come before the inducing inputs.
func (s Space) Hypers() int { return len(s.free) }

// Want asks an objective for the gradient in this space.
func (s Space) Want() Want { return Want{Gradient: true, Inducing: s.Len() > len(s.free)} }

// Vector returns the coordinates of p.
func (s Space) Vector(p sdk.Posterior) []float64 {
	x, values := make([]float64, s.Len()), valuesOf(p.Params, p.Noise)
	for j, i := range s.free {
		x[j] = coordinate(s.hypers[i], values[i])
	}
	if s.Want().Inducing {
		s.inducing(x).CopyFrom(p.Inducing)
	}
	return x
}

// Point returns the task's start moved to x.
func (s Space) Point(x []float64) sdk.Posterior {
	values := valuesOf(s.start.Params, s.start.Noise)
	for j, i := range s.free {
		if values[i] = x[j]; s.hypers[i].Min > 0 {
			values[i] = clamp(math.Exp(x[j]), s.hypers[i].Min, s.hypers[i].Max) // exp(log b) may round past b
		}
	}
	p := withValues(s.start, values)
	if s.Want().Inducing {
		p.Inducing = s.inducing(x).Clone()
	}
	return p
}

// Slope turns a gradient with respect to the plain values at p into one with respect to the vector.
func (s Space) Slope(p sdk.Posterior, g sdk.Gradient) []float64 {
	slope, values, plain := make([]float64, s.Len()), valuesOf(p.Params, p.Noise), valuesOf(g.Params, g.Noise)
	for j, i := range s.free {
		if slope[j] = plain[i]; s.hypers[i].Min > 0 {
			slope[j] *= values[i]
		}
	}
	if s.Want().Inducing {
		s.inducing(slope).CopyFrom(g.Inducing)
	}
	return slope
}

func (s Space) inducing(x []float64) linalg.Matrix {
	return linalg.Wrap(s.start.Inducing.Rows, s.start.Inducing.Cols, x[len(s.free):])
}
