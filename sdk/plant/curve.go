package plant

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// Grid is evenly spaced values of a curve's argument.
type Grid struct {
	Low     float64
	Density float64 // points in a unit of the argument
	Points  int     // at least 2
}

// GridAround returns a grid over some inducing inputs, and on each side a multiple of their range.
func GridAround(inducing linalg.Matrix, margin float64, points int) Grid {
	low, high := inducing.At(0, 0), inducing.At(0, 0)
	for i := range inducing.Rows {
		low, high = min(low, inducing.At(i, 0)), max(high, inducing.At(i, 0))
	}
	width := high - low
	if width == 0 {
		width = 1
	}
	return Grid{Low: low - margin*width, Density: float64(points-1) / ((1 + 2*margin) * width), Points: points}
}

// Locate returns the point below z and how far z is towards the next. Beyond the grid, that share
// lies outside 0 to 1, so that a curve goes on as a straight line.
func (g Grid) Locate(z float64) (below int, share float64) {
	place := (z - g.Low) * g.Density
	if place > 0 { // false for NaN
		below = int(min(place, float64(g.Points-2)))
	}
	return below, place - float64(below)
}

// Covers reports whether z lies between the first point and the last.
func (g Grid) Covers(z float64) bool { return z >= g.Low && (z-g.Low)*g.Density <= float64(g.Points-1) }

// Arguments returns the points, as a column.
func (g Grid) Arguments() linalg.Matrix {
	z := linalg.New(g.Points, 1)
	for i := range z.Data {
		z.Data[i] = g.Low + float64(i)/g.Density
	}
	return z
}

// Basis returns a(z) = L⁻¹k(Z, z) at each point: points × inducing. The evaluator is bound to the
// posterior's parameters.
func (g Grid) Basis(k *kernel.Evaluator, p sdk.Posterior) (linalg.Matrix, error) {
	whitener, err := gp.NewWhitener(k, p, 1)
	if err != nil {
		return linalg.Matrix{}, err
	}
	block, err := gp.Gram(k, g.Arguments(), p.Inducing)
	if err != nil {
		return block, err
	}
	basis := linalg.New(block.Rows, block.Cols)
	whitener.Whiten(basis, block)
	return basis, nil
}

// Curve is a function of one variable, as a table.
type Curve struct {
	Grid
	Values []float64
}

// Tabulate returns the curve k(z, Z)·weights, well beyond the range of the inducing inputs Z. The evaluator is bound.
func Tabulate(k *kernel.Evaluator, inducing linalg.Matrix, weights []float64) (Curve, error) {
	const margin, points = 1.5, 8192
	c := Curve{Grid: GridAround(inducing, margin, points), Values: make([]float64, points)}
	z := c.Arguments()
	for from := 0; from < points; from += gp.Chunk {
		to := min(from+gp.Chunk, points)
		block, err := k.Block(z.RowRange(from, to), inducing)
		if err != nil {
			return c, err
		}
		linalg.Gemv(linalg.NoTrans, 1, block, weights, 0, c.Values[from:to])
	}
	return c, nil
}

// At returns the value and the slope at z.
func (c *Curve) At(z float64) (value, slope float64) {
	i, share := c.Locate(z)
	rise := c.Values[i+1] - c.Values[i]
	return c.Values[i] + share*rise, rise * c.Density
}
