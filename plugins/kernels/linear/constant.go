package linear

import (
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Constant is variance at every pair of points.
var Constant sdk.Kernel = family{
	name: "constant", help: "an unknown offset: variance",
	parameters: []sdk.Parameter{kernelkit.Variance},
	bind: func(req sdk.BindRequest) sdk.Covariance {
		return constant{variance: req.Params.Scalar("variance"), dim: req.Params.Dim}
	},
}

type constant struct {
	variance float64
	dim      int
}

func (c constant) Block(out, _, z linalg.Matrix) {
	c.Diagonal(out.Row(0), z)
	for i := 1; i < out.Rows; i++ {
		copy(out.Row(i), out.Row(0))
	}
}

func (c constant) Diagonal(out []float64, _ linalg.Matrix) {
	for i := range out {
		out[i] = c.variance
	}
}

func (c constant) Pullback(req sdk.PullbackRequest) {
	for i := range req.Weights.Rows {
		c.DiagonalPullback(req.Params, req.Z, req.Weights.Row(i))
	}
}

func (constant) DiagonalPullback(params sdk.Params, _ linalg.Matrix, weights []float64) {
	params.Add("variance", vec.Sum(weights))
}

// Features is the one function √variance, which is exact.
func (c constant) Features(sdk.FeaturesRequest) sdk.Basis {
	return sdk.Basis{
		Degree:     1,
		Amplitudes: []float64{math.Sqrt(c.variance)},
		Slopes:     linalg.New(1, c.dim),
		Offsets:    []float64{1},
	}
}
