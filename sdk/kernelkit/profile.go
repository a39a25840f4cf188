package kernelkit

import (
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Profile gives a kernel's value at the distance r ≥ 0, before the variance multiplies it.
// It must depend on its arguments alone. It need not be fast: it is tabulated, to within 1e-12.
type Profile func(r float64, s Settings) float64

// ProfileGradient returns the derivative of a [Profile] by r, and sets params to its derivatives by
// the kernel's listed parameters, in their order. The slope need not be finite at r = 0, nor at r = 1 in a
// [Periodic].
type ProfileGradient func(r float64, s Settings, params []float64) (slope float64)

const (
	tableTolerance = 1e-12
	// differenceTolerance lies above the noise of a finite difference.
	differenceTolerance = 1e-9
	// Below leastDistance a difference drowns in rounding, and the slope there stands in.
	leastDistance = 1e-7
)

// newCurve returns the curve of a kernel that is given in either of the two ways. Its profile is never
// called beyond the farthest distance, which rounding in s and the nodes of a table would otherwise pass.
func newCurve(
	curve func(Settings) Curve, profile Profile, gradient ProfileGradient, s Settings, farthest float64,
) (Curve, error) {
	if (curve == nil) == (profile == nil) {
		return nil, errors.New("the kernel must set exactly one of Profile and Curve")
	}
	if curve != nil {
		return curve(s), nil
	}
	s.Values = slices.Clone(s.Values) // finite differences move them
	t := &tabulated{profile: profile, gradient: gradient, settings: s, farthest: farthest}
	t.value = table{
		f:         func(squared float64) float64 { return profile(t.distance(squared), s) },
		tolerance: tableTolerance, floor: math.Abs(profile(0, s)),
	}
	return t, nil
}

// tabulated is the curve of a scalar profile.
type tabulated struct {
	profile  Profile
	gradient ProfileGradient // may be nil
	settings Settings
	farthest float64

	value    table
	slope    *table   // by s; nil until the first pullback
	partials []*table // by each parameter

	scratch, supplied []float64
}

func (*tabulated) Smooth() bool { return false }

func (t *tabulated) Values(s []float64, scale float64) { t.value.values(s, s, scale) }

func (t *tabulated) Pullback(params, w, s []float64) float64 {
	if t.slope == nil {
		t.differentiate()
	}
	f := sized(&t.scratch, len(s))
	for i, partial := range t.partials {
		partial.values(f, s, 1)
		params[i] += vec.Dot(w, f)
	}
	t.value.values(f, s, 1)
	total := vec.Dot(w, f)
	t.slope.values(f, s, 1)
	vec.Mul(w, w, f)
	return total
}

func (t *tabulated) differentiate() {
	tolerance := differenceTolerance
	if t.gradient != nil {
		tolerance, t.supplied = tableTolerance, make([]float64, len(t.settings.Values))
	}
	t.slope = &table{f: t.bySquare, tolerance: tolerance, floor: t.value.floor}
	for i, p := range t.settings.Declared {
		t.partials = append(t.partials, &table{
			f:         func(s float64) float64 { return t.byParameter(i, t.distance(s)) },
			tolerance: tolerance, floor: t.value.floor / magnitude(p, t.settings.Values[i]),
		})
	}
}

func (t *tabulated) distance(s float64) float64 { return min(math.Sqrt(s), t.farthest) }

// bySquare returns ∂f/∂s = (∂f/∂r)/2r. At 0 and at the farthest distance, where it may be infinite, it only
// ever multiplies a zero derivative of s.
func (t *tabulated) bySquare(s float64) float64 {
	r := t.distance(s)
	f := func(r float64) float64 { return t.profile(r, t.settings) }
	switch {
	case r == 0:
		return 0
	case t.gradient != nil:
		if slope := t.gradient(r, t.settings, t.supplied); r < t.farthest || math.Abs(slope) <= math.MaxFloat64 {
			return slope / (2 * r)
		}
		return 0
	case t.farthest-r < leastDistance:
		return oneSided(f, r, -relativeStep) / (2 * r)
	}
	at := max(r, leastDistance)
	return central(f, at, min(at/256, (t.farthest-at)/64, relativeStep)) / (2 * r)
}

func (t *tabulated) byParameter(i int, r float64) float64 {
	if t.gradient != nil {
		clear(t.supplied)
		t.gradient(r, t.settings, t.supplied)
		return t.supplied[i]
	}
	return partial(func() float64 { return t.profile(r, t.settings) }, t.settings.Declared[i], &t.settings.Values[i])
}
