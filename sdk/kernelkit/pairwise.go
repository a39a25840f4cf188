package kernelkit

import (
	"context"
	"errors"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Pairwise is any kernel, given as a function of two points. It adds no parameter of its own,
// so list [Variance] if the formula has one.
type Pairwise struct {
	Name, Version, Help string
	Options             []sdk.Option
	Parameters          []sdk.Parameter

	// Value returns k(x, z).
	Value func(x, z []float64, s Settings) float64
	// Gradient is optional. It adds the derivatives of k(x, z) to params, and those by z to byZ.
	// Without it, a pullback calls Value four times a pair for each parameter value and each regressor.
	Gradient func(x, z []float64, s Settings, params sdk.Params, byZ []float64)
}

// Describe implements [sdk.Component].
func (k Pairwise) Describe() sdk.Info {
	return sdk.Info{Name: k.Name, Version: k.Version, Help: k.Help, Options: k.Options, Parameters: k.Parameters}
}

// Bind implements [sdk.Kernel].
func (k Pairwise) Bind(_ context.Context, req sdk.BindRequest) (sdk.Covariance, error) {
	if k.Value == nil {
		return nil, errors.New("the kernel must set Value")
	}
	c := &pairwise{
		kernel: k, settings: Settings{Params: req.Params, Options: req.Options},
		byParams: req.Params, point: make([]float64, req.Params.Dim),
	}
	c.settings.Values = slices.Clone(req.Params.Values)
	c.byParams.Values = make([]float64, len(req.Params.Values))
	return c, nil
}

type pairwise struct {
	kernel   Pairwise
	settings Settings

	byParams sdk.Params
	point    []float64 // the gradient by z, or z as a finite difference moves it
}

func (c *pairwise) Block(out, x, z linalg.Matrix) {
	for i := range x.Rows {
		for j := range z.Rows {
			out.Set(i, j, c.kernel.Value(x.Row(i), z.Row(j), c.settings))
		}
	}
}

func (c *pairwise) Diagonal(out []float64, x linalg.Matrix) {
	for i := range out {
		out[i] = c.kernel.Value(x.Row(i), x.Row(i), c.settings)
	}
}

func (c *pairwise) Pullback(req sdk.PullbackRequest) {
	for j := range req.Z.Rows {
		var byZ []float64
		if req.Points.Rows > 0 {
			byZ = req.Points.Row(j)
		}
		for i := range req.X.Rows {
			c.pull(req.X.Row(i), req.Z.Row(j), req.Weights.At(i, j), req.Params.Values, byZ)
		}
	}
}

func (c *pairwise) DiagonalPullback(params sdk.Params, x linalg.Matrix, weights []float64) {
	for i, w := range weights {
		c.pull(x.Row(i), x.Row(i), w, params.Values, nil)
	}
}

// pull adds the gradient of weight·k(x, z) to params, and to byZ unless that is nil.
func (c *pairwise) pull(x, z []float64, weight float64, params, byZ []float64) {
	if c.kernel.Gradient == nil {
		c.differences(x, z, weight, params, byZ)
		return
	}
	clear(c.byParams.Values)
	clear(c.point)
	c.kernel.Gradient(x, z, c.settings, c.byParams, c.point)
	vec.Axpy(weight, c.byParams.Values, params)
	vec.Axpy(weight, c.point[:len(byZ)], byZ)
}

func (c *pairwise) differences(x, z []float64, weight float64, params, byZ []float64) {
	copy(c.point, z)
	value := func() float64 { return c.kernel.Value(x, c.point, c.settings) }
	at := 0
	for _, p := range c.settings.Declared {
		for range p.Len(len(z)) {
			params[at] += weight * partial(value, p, &c.settings.Values[at])
			at++
		}
	}
	coordinate := sdk.Parameter{Min: -sdk.Unbounded, Max: sdk.Unbounded}
	for d := range byZ {
		byZ[d] += weight * partial(value, coordinate, &c.point[d])
	}
}
