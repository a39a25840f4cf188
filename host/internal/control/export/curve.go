package export

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// curveStyle says how a curve is tabulated.
type curveStyle int

const (
	// straight is the table that gpx itself runs, since a sensitive plant shows the least change to it. It has one
	// column, the values at the ends of its pieces.
	straight curveStyle = iota
	// smooth has quintics over the same range, and so the derivatives that an optimiser needs.
	smooth
)

// table returns that of a curve's mean.
func (style curveStyle) table(ctx context.Context, expr sdk.KernelExpr, p sdk.Posterior) (table, error) {
	const tolerance = 1e-7
	k, err := kernel.OpenBound(ctx, expr, p.Params)
	if err != nil {
		return table{}, err
	}
	defer k.Close()
	whitener, err := gp.NewWhitener(k, p, 1)
	if err != nil {
		return table{}, err
	}
	weights := whitener.Weights(p.Mean)
	own, err := plant.Tabulate(k, p.Inducing, weights)
	if err != nil || style == straight {
		return table{Low: own.Low, Density: own.Density, Pieces: linalg.Wrap(own.Points, 1, own.Values)}, err
	}
	return tabulate(own.Low, own.Arguments().Data[own.Points-1], tolerance, func(z []float64) ([]float64, error) {
		block, err := gp.Gram(k, linalg.Wrap(len(z), 1, z), p.Inducing)
		if err != nil {
			return nil, err
		}
		values := make([]float64, len(z))
		linalg.Gemv(linalg.NoTrans, 1, block, weights, 0, values)
		return values, nil
	})
}
