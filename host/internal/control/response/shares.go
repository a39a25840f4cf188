package response

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
)

// shareSamples are enough for a mean whose error mostly cancels between two runs.
const shareSamples = 16

// Shares returns, by output and input, each input's share of the output's variation in a free run.
// An input's part is the variance of the change in the mean when that input is held at its own mean, on
// the same random numbers. There are none for a model of one input, or if such a run diverges, and they are
// NaN if no input moves.
func Shares(ctx context.Context, r model.Runner, req model.Request) (shares [][]float64, err error) {
	inputs := req.Data.Inputs
	if inputs < 2 {
		return nil, nil
	}
	req.Ahead, req.Samples, req.Keep, req.Bands = 0, 0, false, model.Bands{}
	if _, draws := r.(sampling.Drawer); draws {
		req.Samples = shareSamples
	}
	whole, err := r.Run(ctx, req)
	for input := 0; input < inputs && err == nil; input++ {
		var held *model.Forecast
		if held, err = r.Run(ctx, holding(req, input)); err != nil {
			break
		}
		shares = append(shares, make([][]float64, len(held.Outputs)-len(shares))...)
		for o, out := range held.Outputs {
			change := floats.SubTo(make([]float64, len(out.Mean)), whole.Outputs[o].Mean, out.Mean)
			shares[o] = append(shares[o], score.BaselineOf(change).Variance)
		}
	}
	if _, diverged := errors.AsType[*model.DivergedError](err); diverged {
		return nil, nil
	}
	for _, parts := range shares {
		floats.Scale(1/floats.Sum(parts), parts)
	}
	return shares, err
}

// holding returns the request with one input at its mean in every row that has it.
func holding(req model.Request, input int) model.Request {
	values := req.Data.Column(input)
	seen := model.ColumnOf(model.Signal{}, values)
	mean := min(max(seen.Mean, seen.Min), seen.Max) // Rounding must not move a constant input, and so give it a share.
	req.Data.Values = req.Data.Values.Clone()
	for row, v := range values {
		if !math.IsNaN(v) {
			req.Data.Values.Set(row, input, mean)
		}
	}
	return req
}
