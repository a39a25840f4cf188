package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// scale is an axis with the range of the data seen so far.
type scale struct {
	Axis
	min, max float64
	// names label the rows of a category axis, which lie at 0, −1, −2, …
	names []string
}

// extent is the two scales of a panel.
type extent struct {
	x, y scale
}

func newScale(a Axis) scale {
	return scale{Axis: a, min: math.Inf(1), max: math.Inf(-1)}
}

func (s *scale) fixed() bool {
	return s.Range.Min < s.Range.Max && s.drawable(s.Range.Min) && s.drawable(s.Range.Max)
}

// drawable leaves out NaN, and values so large that the width of a range would overflow.
func (s *scale) drawable(v float64) bool {
	return math.Abs(v) < 1e300 && (!s.Log || v > 1e-300)
}

func (s *scale) add(v float64) {
	if s.drawable(v) {
		s.min, s.max = min(s.min, v), max(s.max, v)
	}
}

// add takes in a series. Only what a fixed x range shows counts for y.
func (e *extent) add(xs, ys []float64) {
	fixed := e.x.fixed()
	for i, y := range ys {
		x := at(xs, i)
		e.x.add(x)
		if e.x.drawable(x) && (!fixed || e.x.Range.Min <= x && x <= e.x.Range.Max) {
			e.y.add(y)
		}
	}
}

func at(xs []float64, i int) float64 {
	if xs == nil {
		return float64(i)
	}
	return xs[i]
}

// settle ends with a range that is not empty, with a share of it as a margin at each end.
func (s *scale) settle(margin float64) {
	switch {
	case s.fixed():
		s.min, s.max, margin = s.Range.Min, s.Range.Max, 0
	case len(s.names) > 0:
		s.min, s.max, margin = 0.4-float64(len(s.names)), 0.6, 0
	case s.min > s.max:
		s.min, s.max = 1, 1
	}
	lo, hi := s.warp(s.min), s.warp(s.max)
	pad := margin * (hi - lo)
	if size := max(math.Abs(lo), math.Abs(hi)); hi-lo <= max(1e-13*size, 1e-300) {
		if pad = size / 10; s.Date || s.Log || size < 1e-290 {
			pad = max(1, 1e-9*size)
		}
	}
	if s.Log {
		s.min, s.max = s.min*math.Exp(-min(pad, 10)), s.max*math.Exp(min(pad, 10))
	} else {
		s.min, s.max = lo-pad, hi+pad
	}
}

func (s *scale) warp(v float64) float64 {
	if s.Log {
		return math.Log(max(v, 0))
	}
	return v
}

// position maps v onto the length from lo to hi. What lies far outside is pulled in to where clipping
// is still exact.
func (s *scale) position(v float64, lo, hi vg.Length) vg.Length {
	share := (s.warp(v) - s.warp(s.min)) / (s.warp(s.max) - s.warp(s.min))
	// A tenth of a point is finer than the eye, and short to write.
	return vg.Length(math.Round(10*(float64(lo)+float64(hi-lo)*max(-1e4, min(share, 1e4)))) / 10)
}

// apply sets up a gonum axis that has room for about count labels.
func (s *scale) apply(a *plot.Axis, count float64) {
	a.Min, a.Max = s.min, s.max
	if s.Log {
		a.Scale = plot.LogScale{}
	}
	a.Tick.Marker = s.ticks(count)
	a.Tick.Label.Font, a.Label.TextStyle.Font = lettering(9).Font, lettering(10).Font
	a.Tick.Label.Color, a.Label.TextStyle.Color = Black.ink(1), Black.ink(1)
	a.Color, a.Tick.Color = Grey.ink(1), Grey.ink(1)
	a.Padding, a.Label.Padding, a.Tick.Length = 0, 4, 3
}
