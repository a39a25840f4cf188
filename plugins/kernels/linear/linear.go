// Package linear holds the kernels that are polynomials in the dot product of their points.
package linear

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Kernels returns every kernel of the package.
func Kernels() []sdk.Component { return []sdk.Component{Linear, Polynomial, Constant} }

// Linear is variance·x·z.
var Linear sdk.Kernel = family{
	name: "linear", help: "linear functions through the origin: variance·x·z",
	parameters: []sdk.Parameter{slopeVariance(sdk.RoleVariance)},
	offers:     []sdk.Capability{sdk.Bilinear},
	bind:       func(req sdk.BindRequest) sdk.Covariance { return newLinear(req.Params) },
}

// slopeVariance starts at 1/dim, where variance·x·x is about 1.
func slopeVariance(role sdk.Role) sdk.Parameter {
	p := kernelkit.Variance
	p.Help, p.Role, p.DimPower = "variance of the slope along each regressor", role, -1
	return p
}

// family is a kernel whose covariances all offer features.
type family struct {
	name, help string
	options    []sdk.Option
	offers     []sdk.Capability // besides features
	parameters []sdk.Parameter
	bind       func(sdk.BindRequest) sdk.Covariance
}

func (f family) Describe() sdk.Info {
	return sdk.Info{
		Name: f.name, Version: sdk.Version, Help: f.help, Options: f.options, Parameters: f.parameters,
		Offers: append([]sdk.Capability{sdk.Features}, f.offers...),
	}
}

func (f family) Bind(_ context.Context, req sdk.BindRequest) (sdk.Covariance, error) {
	return f.bind(req), nil
}

type linear struct {
	variance float64
	scale    []float64 // √variance for each regressor

	points  linalg.PointSet
	moments linalg.Matrix // points × dim: Weightsᵀ·X
}

func newLinear(params sdk.Params) *linear {
	variance := params.Scalar("variance")
	return &linear{variance: variance, scale: slices.Repeat([]float64{math.Sqrt(variance)}, params.Dim)}
}

func (c *linear) Block(out, x, z linalg.Matrix) {
	c.points.Set(z, c.scale)
	c.points.Dots(out, x)
}

func (c *linear) Diagonal(out []float64, x linalg.Matrix) {
	for i := range out {
		out[i] = c.variance * vec.Dot(x.Row(i), x.Row(i))
	}
}

func (c *linear) Pullback(req sdk.PullbackRequest) {
	c.moments.Resize(req.Z.Rows, req.Z.Cols)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, req.Weights, req.X, 0, c.moments)
	var total float64
	for j := range req.Z.Rows {
		total += vec.Dot(c.moments.Row(j), req.Z.Row(j))
	}
	req.Params.Add("variance", total)
	for j := range req.Points.Rows {
		vec.Axpy(c.variance, c.moments.Row(j), req.Points.Row(j))
	}
}

func (c *linear) DiagonalPullback(params sdk.Params, x linalg.Matrix, weights []float64) {
	var total float64
	for i, w := range weights {
		total += w * vec.Dot(x.Row(i), x.Row(i))
	}
	params.Add("variance", total)
}

// Features are the regressors themselves, which is exact.
func (c *linear) Features(sdk.FeaturesRequest) sdk.Basis {
	dim := len(c.scale)
	return sdk.Basis{
		Degree:     1,
		Amplitudes: slices.Clone(c.scale),
		Slopes:     linalg.Identity(dim),
		Offsets:    make([]float64, dim),
	}
}
