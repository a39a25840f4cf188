// Package paths is the approximation for ordinary process logs. Each output is a sum of low-order paths, one for each
// input, and a disturbance:
//
//	y = Σ_i G_i(q)·f_i(u_i[t − delay_i]) + offset + slope·t + autoregression + wandering level + white noise.
//
// One likelihood, that of the disturbance's Kalman filter, trains the paths, chooses their shapes and weighs them. This
// is the direct prediction-error method, so it holds under feedback too (Forssell and Ljung, 1999). Gains, curves,
// offsets and transients enter linearly, and are integrated out; the other parameters go by Laplace's method and
// Metropolis steps. A model holds only the likeliest shape, so each draw becomes the change of that shape with the
// nearest step response.
package paths

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var mostRows = sdk.Int("rows", 5000, 100, sdk.Unbounded,
	"about the most rows to train on, from where the inputs move most")

// fewestValues of an output are needed to tell a path from a disturbance.
const fewestValues = 16

// Approximation is the component paths.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name: "paths", Version: sdk.Version,
		Offers:  []sdk.Capability{sdk.Wired, sdk.Disturbs, sdk.Delays, sdk.Known},
		Options: []sdk.Option{mostRows.Option},
		Help:    "a low-order path with a delay from each input, and a disturbance, all chosen by their evidence",
	}
}

// Size implements [sdk.Sizer].
func (Approximation) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	const columns, states, directions = 40, 6, 10 // of a path at most, with the copies that a worker makes
	rows, paths := int64(min(req.Rows, 2*mostRows.In(req.Options))), int64(req.Dim*req.Outputs)
	spread := 3 * paths * directions * paths * states * paths * (states + tapCount)
	each := rows * int64(columns*(req.Dim+1))
	return 8 * (int64(req.Rows*(req.Dim+req.Outputs)) + int64(max(req.Workers, 1))*each + spread), nil
}

// Fit implements [sdk.Approximation]. The objective is the log evidence.
func (Approximation) Fit(ctx context.Context, req sdk.FitRequest) (resp sdk.FitResponse, err error) {
	switch {
	case req.Layout.FeedsBack():
		return resp, errors.New("its hidden states take the place of lags of the outputs, so its layout may have none")
	case req.Layout.Dim() == 0:
		return resp, errors.New("it needs an input")
	case req.Kernel.Dim != 1:
		return resp, fmt.Errorf("a curve has one variable, and the kernel reads %d", req.Kernel.Dim)
	}
	pieces := piecesOf(req.Segments, req.Layout.Inputs, mostRows.In(req.Options))
	inputs := inputsOf(req, pieces)
	var starts []start
	if req.StartWired != nil {
		if starts, err = decode(req.StartWired.Resume, len(inputs), req.Layout.Outputs); err != nil {
			return resp, err
		}
	}
	outputs := make([]posterior, req.Layout.Outputs)
	for o := range outputs {
		d, err := newData(inputs, pieces, req.Layout.Inputs+o)
		if err == nil {
			err = d.know(req, o)
		}
		if err != nil {
			return resp, fmt.Errorf("output %d: %w", o+1, err)
		}
		s := newSearch(d, req.Workers)
		var models []trained
		count := draws
		switch {
		case starts == nil:
			models = s.run(ctx)
		case req.Hold:
			models, count = s.resume(ctx, starts[o].model), draws/4
		default:
			models = s.goOn(ctx, starts[o])
		}
		if s.err != nil || math.IsInf(models[0].evidence, -1) || !slices.ContainsFunc(models[0].paths, path.acts) {
			none := fmt.Errorf("output %d: no path could be fitted; choose another approximation", o+1)
			return resp, cmp.Or(s.err, none)
		}
		if outputs[o] = s.posterior(ctx, models, count, sdk.Key(req.Seed).With(o)); s.err != nil {
			return resp, s.err
		}
		if starts == nil || !req.Hold {
			outputs[o].first.drifts = outputs[o].isDrifting()
		}
	}
	fit, err := newExport(req, outputs).fit(ctx, pieces)
	return sdk.FitResponse{Wired: []sdk.WiredFit{fit}}, err
}

// column returns one of all pieces, end to end.
func column(pieces []linalg.Matrix, j int) (values []float64) {
	for _, piece := range pieces {
		for t := range piece.Rows {
			values = append(values, piece.At(t, j))
		}
	}
	return values
}

// inputsOf returns those that the layout reads, each from its least lag on.
func inputsOf(req sdk.FitRequest, pieces []linalg.Matrix) (all []input) {
	for j := range req.Layout.Inputs {
		least := math.MaxInt
		for _, r := range req.Layout.Regressors {
			if r.Column == j {
				least = min(least, r.Lag)
			}
		}
		if least < math.MaxInt {
			l := lags{least: float64(least), most: float64(max(least, req.LongestLag))}
			all = append(all, newInput(j, l, column(pieces, j)))
		}
	}
	return all
}

func newData(inputs []input, pieces []linalg.Matrix, output int) (*data, error) {
	d := &data{inputs: inputs, whole: column(pieces, output)}
	measured := slices.DeleteFunc(slices.Clone(d.whole), math.IsNaN)
	if len(measured) < fewestValues {
		return nil, fmt.Errorf("the rows in use hold %d of its values, and %d are needed", len(measured), fewestValues)
	}
	d.mean, d.size = stat.MeanStdDev(measured, nil)
	d.size = cmp.Or(d.size, 1)
	for t, y := range d.whole {
		d.whole[t] = (y - d.mean) / d.size
	}
	d.y = d.whole
	for i, end := 0, 0; i < len(pieces); i++ {
		end += pieces[i].Rows
		d.ends = append(d.ends, end)
	}
	return d, nil
}
