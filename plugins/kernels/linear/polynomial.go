package linear

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Degree is the option of [Polynomial].
var Degree = sdk.Int("degree", 2, 1, 10, "highest power of the regressors")

// Polynomial is (offset + variance·x·z)^degree.
var Polynomial sdk.Kernel = family{
	name: "polynomial", help: "polynomials of the regressors: (offset + variance·x·z)^degree",
	options: []sdk.Option{Degree.Option},
	parameters: []sdk.Parameter{
		slopeVariance(""),
		{Name: "offset", Help: "weight of the lower powers", Default: 1, Min: 1e-10, Max: 1e5},
	},
	bind: func(req sdk.BindRequest) sdk.Covariance {
		return &polynomial{
			inner:  newLinear(req.Params),
			offset: req.Params.Scalar("offset"),
			degree: Degree.In(req.Options),
		}
	},
}

type polynomial struct {
	inner  *linear
	offset float64
	degree int

	offsets []float64 // offset, repeated
	tile    linalg.Matrix
}

// shift adds the offset to dots.
func (c *polynomial) shift(dots []float64) {
	for len(c.offsets) < len(dots) {
		c.offsets = append(c.offsets, c.offset)
	}
	vec.Add(dots, dots, c.offsets[:len(dots)])
}

// power sets dst = (offset + dots)^degree, and overwrites dots.
func (c *polynomial) power(dst, dots []float64) {
	c.shift(dots)
	copy(dst, dots)
	for range c.degree - 1 {
		vec.Mul(dst, dst, dots)
	}
}

// eachRow calls visit with each row of the linear kernel's block, a tile at a time.
func (c *polynomial) eachRow(x, z linalg.Matrix, visit func(i int, dots []float64)) {
	c.inner.points.Set(z, c.inner.scale)
	step := kernelkit.TileRows(z.Rows)
	for first := 0; first < x.Rows; first += step {
		c.tile.Resize(min(step, x.Rows-first), z.Rows)
		c.inner.points.Dots(c.tile, x.RowRange(first, first+c.tile.Rows))
		for row := range c.tile.Rows {
			visit(first+row, c.tile.Row(row))
		}
	}
}

func (c *polynomial) Block(out, x, z linalg.Matrix) {
	c.eachRow(x, z, func(i int, dots []float64) { c.power(out.Row(i), dots) })
}

func (c *polynomial) Diagonal(out []float64, x linalg.Matrix) {
	c.tile.Resize(1, x.Rows)
	c.inner.Diagonal(c.tile.Data, x)
	c.power(out, c.tile.Data)
}

// chain multiplies the weights by the derivative of the power, which leaves a pullback
// of the linear kernel, and returns their sum: the gradient for the offset.
func (c *polynomial) chain(weights, dots []float64) float64 {
	c.shift(dots)
	vec.Scale(weights, float64(c.degree), weights)
	for range c.degree - 1 {
		vec.Mul(weights, weights, dots)
	}
	return vec.Sum(weights)
}

func (c *polynomial) Pullback(req sdk.PullbackRequest) {
	c.eachRow(req.X, req.Z, func(i int, dots []float64) { req.Params.Add("offset", c.chain(req.Weights.Row(i), dots)) })
	c.inner.Pullback(req)
}

func (c *polynomial) DiagonalPullback(params sdk.Params, x linalg.Matrix, weights []float64) {
	c.tile.Resize(2, x.Rows)
	chained, dots := c.tile.Row(0), c.tile.Row(1)
	copy(chained, weights)
	c.inner.Diagonal(dots, x)
	params.Add("offset", c.chain(chained, dots))
	c.inner.DiagonalPullback(params, x, chained)
}

// Features multiplies independent affine forms t with random signs, each with E[t(x)·t(z)] = offset + variance·x·z.
func (c *polynomial) Features(req sdk.FeaturesRequest) sdk.Basis {
	n, random := max(req.Count, 1), req.Key.Rand()
	sign := func() float64 { return float64(2*random.IntN(2) - 1) }
	b := sdk.Basis{
		Degree: c.degree, Amplitudes: slices.Repeat([]float64{1 / math.Sqrt(float64(n))}, n),
		Slopes: linalg.New(n*c.degree, len(c.inner.scale)), Offsets: make([]float64, n*c.degree),
	}
	for i := range b.Offsets {
		b.Offsets[i] = sign() * math.Sqrt(c.offset)
		for d, scale := range c.inner.scale {
			b.Slopes.Set(i, d, sign()*scale)
		}
	}
	return b
}
