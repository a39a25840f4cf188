package kernelkit

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Periodic is the kernel variance·Π_d f(r_d), with r_d = |sin(π·(x_d − z_d)/period_d)|.
//
// r_d is the chord between two phases on a circle of diameter 1, so any profile that is valid in the
// plane gives a valid periodic kernel. A formula in the lag reads it as 2·asin(r), an angle from 0 to π.
type Periodic struct {
	Name, Version, Help string
	Options             []sdk.Option
	// Parameters are those that f reads. They follow "variance" and "period". Of one that is
	// PerRegressor, each factor sees its own value as a scalar.
	Parameters []sdk.Parameter

	Profile  Profile         // f, which is called with 0 ≤ r ≤ 1
	Gradient ProfileGradient // optional

	// Curve takes the place of Profile, and is given s = r². Rounding can put that a few parts in 10¹⁶ above 1.
	Curve func(Settings) Curve
}

// The default period spans ±π standard deviations, so that training starts from a function that
// hardly repeats within the data.
var period = sdk.Parameter{
	Name: "period", Help: "distance along each regressor after which the function repeats",
	Role: sdk.RolePeriod, PerRegressor: true, Default: 2 * math.Pi, Min: 1e-6, Max: 1e9,
}

// Describe implements [sdk.Component].
func (k Periodic) Describe() sdk.Info {
	return sdk.Info{
		Name: k.Name, Version: k.Version, Help: k.Help, Options: k.Options,
		Parameters: append([]sdk.Parameter{Variance, period}, k.Parameters...),
		Offers:     []sdk.Capability{sdk.Periodic},
	}
}

// Bind implements [sdk.Kernel].
func (k Periodic) Bind(_ context.Context, req sdk.BindRequest) (sdk.Covariance, error) {
	dim, values := req.Params.Dim, req.Params.Values
	c := &periodic{variance: values[0], factors: make([]factor, dim), own: make([]float64, len(k.Parameters))}
	for d := range c.factors {
		f := &c.factors[d]
		f.period = values[1+d]
		settings := Settings{Params: sdk.Params{Declared: k.Parameters, Dim: 1}, Options: req.Options}
		at := 1 + dim
		for _, p := range k.Parameters {
			place := at + min(d, p.Len(dim)-1)
			f.places, settings.Values = append(f.places, place), append(settings.Values, values[place])
			at += p.Len(dim)
		}
		var err error
		if f.curve, err = newCurve(k.Curve, k.Profile, k.Gradient, settings, 1); err != nil {
			return nil, err
		}
	}
	return c, nil
}

type periodic struct {
	variance float64
	factors  []factor

	own, w, term []float64
	mass         linalg.Matrix
}

// factor is the part of the product that reads one regressor.
type factor struct {
	curve  Curve
	period float64
	places []int // of the profile's parameters in the kernel's

	x, z phases
	// Along one row of a block: s, f(s), and the product of the later factors.
	s, f, after []float64
	pull        []float64 // gradient with respect to z
}

// phases holds a column of points, and the sine and cosine of π·point/period up to a common sign.
type phases struct{ at, sin, cos []float64 }

func (p *phases) set(points linalg.Matrix, column int, period float64) {
	at, sin, cos := sized(&p.at, points.Rows), sized(&p.sin, points.Rows), sized(&p.cos, points.Rows)
	for i := range at {
		at[i] = points.At(i, column)
		// The remainder is exact, so points a whole number of periods apart share their phase.
		cos[i] = math.FMA(-math.Floor(at[i]/period), period, at[i]) * (math.Pi / period)
		sin[i] = cos[i] - math.Pi/2
	}
	vec.Cos(sin, sin)
	vec.Cos(cos, cos)
}

// sines sets dst_j = ±sin(π·(x_i − z_j)/period). Both products are rounded before
// they are subtracted, which keeps the result antisymmetric, and 0 for equal phases.
func (f *factor) sines(dst, scratch []float64, i int) {
	vec.Scale(dst, f.x.sin[i], f.z.cos)
	vec.Scale(scratch, -f.x.cos[i], f.z.sin)
	vec.Add(dst, dst, scratch)
}

// evaluate sets s and scale·f(s) for row i.
func (f *factor) evaluate(i int, scale float64) {
	f.sines(f.s, f.f, i)
	vec.Mul(f.s, f.s, f.s)
	copy(f.f, f.s)
	f.curve.Values(f.f, scale)
}

func (c *periodic) set(x, z linalg.Matrix) {
	for d := range c.factors {
		f := &c.factors[d]
		f.x.set(x, d, f.period)
		f.z.set(z, d, f.period)
		sized(&f.s, z.Rows)
		sized(&f.f, z.Rows)
	}
}

func (c *periodic) Block(out, x, z linalg.Matrix) {
	c.set(x, z)
	for i := range x.Rows {
		row := out.Row(i)
		c.factors[0].evaluate(i, c.variance)
		copy(row, c.factors[0].f)
		for d := 1; d < len(c.factors); d++ {
			c.factors[d].evaluate(i, 1)
			vec.Mul(row, row, c.factors[d].f)
		}
	}
}

func (c *periodic) Diagonal(out []float64, x linalg.Matrix) {
	first := x.RowRange(0, 1)
	c.Block(linalg.Wrap(1, 1, out), first, first)
	fill(out, out[0])
}

func (c *periodic) DiagonalPullback(params sdk.Params, x linalg.Matrix, weights []float64) {
	first := x.RowRange(0, 1)
	c.mass.Resize(1, 1)
	c.mass.Set(0, 0, vec.Sum(weights))
	c.Pullback(sdk.PullbackRequest{X: first, Z: first, Weights: c.mass, Params: params})
}

func (c *periodic) Pullback(req sdk.PullbackRequest) {
	c.set(req.X, req.Z)
	n := req.Z.Rows
	sized(&c.w, n)
	sized(&c.term, n)
	for d := range c.factors {
		clear(sized(&c.factors[d].pull, n))
		fill(sized(&c.factors[d].after, n), 1)
	}
	for i := range req.X.Rows {
		c.pullRow(req.Params.Values, req.Weights.Row(i), i)
	}
	for d := range c.factors {
		f := &c.factors[d]
		req.Params.Values[1+d] -= vec.Dot(f.pull, f.z.at) / f.period
		for j := range req.Points.Rows {
			req.Points.Row(j)[d] += f.pull[j]
		}
	}
}

// pullRow gives each factor the weights times all other factors, formed without
// a division because a factor may be 0.
func (c *periodic) pullRow(gradient, weights []float64, i int) {
	for d := len(c.factors) - 1; d >= 0; d-- {
		f := &c.factors[d]
		f.evaluate(i, 1)
		if d > 0 {
			vec.Mul(c.factors[d-1].after, f.after, f.f)
		}
	}
	for d := range c.factors {
		f := &c.factors[d]
		vec.Mul(c.w, weights, f.after)
		vec.Mul(weights, weights, f.f)
		clear(c.own)
		f.curve.Pullback(c.own, c.w, f.s)
		for p, place := range f.places {
			gradient[place] += c.variance * c.own[p]
		}
		// With a = π·(x − z)/period, ∂s/∂z = −(2π/period)·sin a·cos a and ∂s/∂period = (∂s/∂z)·(x − z)/period.
		f.sines(c.term, f.f, i)
		vec.Mul(c.w, c.w, c.term)
		rate := -2 * math.Pi * c.variance / f.period
		vec.Scale(c.term, rate*f.x.cos[i], f.z.cos)
		vec.Axpy(rate*f.x.sin[i], f.z.sin, c.term)
		vec.Mul(c.w, c.w, c.term)
		vec.Add(f.pull, f.pull, c.w)
		gradient[1+d] += vec.Sum(c.w) * f.x.at[i] / f.period
	}
	gradient[0] += vec.Sum(weights)
}
