package kernelkit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Radial is the kernel variance·f(r), with r² = Σ_d ((x_d − z_d)/lengthscale_d)².
type Radial struct {
	Name, Version, Help string
	Options             []sdk.Option
	// Parameters are the scalars that f reads. They follow "variance" and "lengthscales".
	Parameters []sdk.Parameter

	Profile  Profile         // f
	Gradient ProfileGradient // optional

	// Curve takes the place of Profile, and is given s = (Stretch·r)². A Stretch of 0 means 1.
	Curve   func(Settings) Curve
	Stretch float64

	// Tail is optional, and makes the kernel offer random features. It returns the probability that
	// |ω| > radius, for ω in s.Dim dimensions with E[cos ω·δ] = f(|δ|)/f(0).
	Tail func(radius float64, s Settings) float64
}

var lengthscales = sdk.Parameter{
	Name: "lengthscales", Help: "distance along each regressor over which the function varies",
	Role: sdk.RoleLengthscale, PerRegressor: true, Default: 1, DimPower: 0.5, Min: 1e-3, Max: 1e5,
}

// Describe implements [sdk.Component].
func (k Radial) Describe() sdk.Info {
	info := sdk.Info{
		Name: k.Name, Version: k.Version, Help: k.Help, Options: k.Options,
		Parameters: append([]sdk.Parameter{Variance, lengthscales}, k.Parameters...),
	}
	if k.Tail != nil {
		info.Offers = []sdk.Capability{sdk.Features}
	}
	return info
}

// Bind implements [sdk.Kernel].
func (k Radial) Bind(_ context.Context, req sdk.BindRequest) (sdk.Covariance, error) {
	if i := slices.IndexFunc(k.Parameters, func(p sdk.Parameter) bool { return p.PerRegressor }); i >= 0 {
		return nil, fmt.Errorf("parameter %q of a radial profile cannot be PerRegressor; use kernelkit.Pairwise",
			k.Parameters[i].Name)
	}
	dim, values := req.Params.Dim, slices.Clone(req.Params.Values)
	settings := Settings{
		Params:  sdk.Params{Declared: k.Parameters, Dim: dim, Values: values[1+dim:]},
		Options: req.Options,
	}
	curve, err := newCurve(k.Curve, k.Profile, k.Gradient, settings, math.Inf(1))
	if err != nil {
		return nil, err
	}
	stretch := 1.0
	if k.Curve != nil {
		stretch = cmp.Or(k.Stretch, 1)
	}
	c := &radial{
		curve:        curve,
		variance:     values[0],
		lengthscales: values[1 : 1+dim],
		own:          make([]float64, len(k.Parameters)),
	}
	for _, l := range c.lengthscales {
		c.scale = append(c.scale, stretch/l)
	}
	c.peak = peak(curve, c.variance)
	if k.Tail == nil {
		return c, nil
	}
	return &spectral{radial: c, tail: func(radius float64) float64 { return k.Tail(radius, settings) }}, nil
}

// peak returns scale·f(0).
func peak(curve Curve, scale float64) float64 {
	s := []float64{0}
	curve.Values(s, scale)
	return s[0]
}

type radial struct {
	curve               Curve
	variance, peak      float64
	lengthscales, scale []float64 // s = Σ_d (scale_d·(x_d − z_d))²

	points linalg.PointSet

	// Scratch space of a pullback, with G = weights·f′(s).
	squares      linalg.Matrix // a tile of s
	extended     linalg.Matrix // rows × (dim + 1): [X, 1]
	moments      linalg.Matrix // points × (dim + 1): Gᵀ·[X, 1]
	spread, own  []float64     // Σ G·(x_d − z_d)², and the gradient for the profile's parameters
	origin, mass [1]float64
}

func (c *radial) Block(out, x, z linalg.Matrix) {
	c.points.Set(z, c.scale)
	step := TileRows(z.Rows)
	for i := 0; i < x.Rows; i += step {
		end := min(i+step, x.Rows)
		tile := out.RowRange(i, end)
		c.points.SquaredDistances(tile, x.RowRange(i, end))
		if tile.Stride == tile.Cols {
			c.curve.Values(tile.Data, c.variance)
			continue
		}
		for row := range tile.Rows {
			c.curve.Values(tile.Row(row), c.variance)
		}
	}
}

func (c *radial) Diagonal(out []float64, _ linalg.Matrix) { fill(out, c.peak) }

func (c *radial) DiagonalPullback(params sdk.Params, _ linalg.Matrix, weights []float64) {
	clear(c.own)
	c.mass[0] = vec.Sum(weights)
	params.Values[0] += c.curve.Pullback(c.own, c.mass[:], c.origin[:])
	vec.Axpy(c.variance, c.own, params.Values[1+len(c.scale):])
}

// Pullback expands Σ_ij G_ij·(x_id − z_jd)² and Σ_i G_ij·(x_id − z_jd), so that
// the sums over i are one thin matrix product.
func (c *radial) Pullback(req sdk.PullbackRequest) {
	dim := len(c.scale)
	clear(c.own)
	clear(sized(&c.spread, dim))
	c.weighSlopes(req)

	c.extended.Resize(req.X.Rows, dim+1)
	for i := range req.X.Rows {
		row := c.extended.Row(i)
		row[copy(row, req.X.Row(i))] = 1
	}
	c.moments.Resize(req.Z.Rows, dim+1)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, req.Weights, c.extended, 0, c.moments)
	for j := range req.Z.Rows {
		moments := c.moments.Row(j)
		for d, z := range req.Z.Row(j) {
			pull := moments[d] - moments[dim]*z
			c.spread[d] -= z * (pull + moments[d])
			if req.Points.Rows > 0 {
				req.Points.Row(j)[d] += c.factor(d) * pull
			}
		}
	}
	for d, l := range c.lengthscales {
		req.Params.Values[1+d] += c.factor(d) * c.spread[d] / l
	}
	vec.Axpy(c.variance, c.own, req.Params.Values[1+dim:])
}

// factor is variance·(∂s/∂z_d)/(x_d − z_d).
func (c *radial) factor(d int) float64 { return -2 * c.variance * c.scale[d] * c.scale[d] }

// weighSlopes turns the weights into G, and takes the sums that run along its rows.
func (c *radial) weighSlopes(req sdk.PullbackRequest) {
	c.points.Set(req.Z, c.scale)
	step := TileRows(req.Z.Rows)
	for first := 0; first < req.X.Rows; first += step {
		c.squares.Resize(min(step, req.X.Rows-first), req.Z.Rows)
		c.points.SquaredDistances(c.squares, req.X.RowRange(first, first+c.squares.Rows))
		for row := range c.squares.Rows {
			i, s := first+row, c.squares.Row(row)
			g := req.Weights.Row(i)
			req.Params.Values[0] += c.curve.Pullback(c.own, g, s)
			if !c.curve.Smooth() {
				c.takeClosePairs(req, i, s)
			}
			sum := vec.Sum(g)
			for d, x := range req.X.Row(i) {
				c.spread[d] += sum * x * x
			}
		}
	}
}

// takeClosePairs moves out of row i of G the pairs at which a slope like 1/r would
// magnify the rounding errors of the expansion, and sums their differences directly.
func (c *radial) takeClosePairs(req sdk.PullbackRequest, i int, s []float64) {
	const near = 1e-8
	x, g := req.X.Row(i), req.Weights.Row(i)
	for j, v := range s {
		if v >= near {
			continue
		}
		for d, z := range req.Z.Row(j) {
			pull := g[j] * (x[d] - z)
			c.spread[d] += pull * (x[d] - z)
			if req.Points.Rows > 0 {
				req.Points.Row(j)[d] += c.factor(d) * pull
			}
		}
		g[j] = 0
	}
}
