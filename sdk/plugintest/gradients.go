package plugintest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// gradients compares a pullback with central differences.
func (b *bound) gradients() error {
	p := kernel.Pullback{
		X: b.x, Z: b.z, Weights: Points(3, b.x.Rows, b.z.Rows), DiagonalWeights: Points(4, 1, b.x.Rows).Data,
		Params: make([]float64, len(b.Params)), Points: linalg.New(b.z.Rows, b.z.Cols),
	}
	if err := b.Pullback(p); err != nil {
		return err
	}
	d := differences{bound: b, pullback: p, step: 1e-6, tolerance: 1e-6}
	if b.Formula == nil {
		d.step, d.tolerance = 4e-6, 1e-4
	}
	if err := cmp.Or(d.byParameters(), d.byPoints(), b.Bind(b.Params)); err != nil {
		return err
	}
	want := slices.Clone(p.Params)
	clear(p.Params)
	p.Points = linalg.Matrix{}
	if err := b.Pullback(p); err != nil {
		return err
	}
	return Near("the gradient by the parameters, when that by the points is not wanted", p.Params, want, 1e-12)
}

type differences struct {
	*bound
	pullback        kernel.Pullback
	step, tolerance float64
}

// values returns k(x, z), from the formula if there is one.
func (d differences) values(z linalg.Matrix, params []float64) (linalg.Matrix, error) {
	if d.Formula != nil {
		return d.byFormula(d.x, z, params), nil
	}
	if err := d.Bind(params); err != nil {
		return linalg.Matrix{}, err
	}
	return d.block(d.x, z)
}

// objective is the sum whose gradient the pullback gives.
func (d differences) objective(params []float64) (float64, error) {
	cross, errCross := d.values(d.z, params)
	gram, errGram := d.values(d.x, params)
	if err := cmp.Or(errCross, errGram); err != nil {
		return 0, err
	}
	sum := floats.Dot(d.pullback.Weights.Data, cross.Data)
	for i, w := range d.pullback.DiagonalWeights {
		sum += w * gram.At(i, i)
	}
	return sum, nil
}

func (d differences) byParameters() error {
	for i, h := range d.Expr.Hypers() {
		if h.Value = d.Params[i]; d.Formula != nil {
			h = sdk.Hyper{Value: h.Value, Min: math.Inf(-1), Max: math.Inf(1)}
		}
		if h.Min == h.Max {
			continue
		}
		params := slices.Clone(d.Params)
		want, err := slope(h, d.step, func(v float64) (float64, error) {
			params[i] = v
			return d.objective(params)
		})
		what := fmt.Sprintf("parameter %q", names(d.Expr)[i])
		if err := cmp.Or(err, d.agree(what, d.pullback.Params[i], want)); err != nil {
			return err
		}
	}
	return nil
}

// byPoints moves all points at once, since each column of a block depends on one of them.
func (d differences) byPoints() error {
	for column := range d.z.Cols {
		above, errAbove := d.values(shifted(d.z, column, d.step), d.Params)
		below, errBelow := d.values(shifted(d.z, column, -d.step), d.Params)
		if err := cmp.Or(errAbove, errBelow); err != nil {
			return err
		}
		for j := range d.z.Rows {
			var want float64
			for i := range d.x.Rows {
				want += d.pullback.Weights.At(i, j) * (above.At(i, j) - below.At(i, j)) / (2 * d.step)
			}
			if err := d.agree("a point", d.pullback.Points.At(j, column), want); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d differences) agree(by string, got, want float64) error {
	if Near("", []float64{got}, []float64{want}, d.tolerance) != nil {
		return fmt.Errorf("the gradient by %s is %.8g, and finite differences give %.8g", by, got, want)
	}
	return nil
}
