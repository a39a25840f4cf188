package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/priormean"
)

// Mean checks a running mean function near its default parameters. It cannot know the data's units, so it tries
// positive variables of many sizes, and allows NaN at some of them.
func Mean(ctx context.Context, term sdk.Term) (r Report) {
	const rows = 400
	dim := len(term.Info.Variables)
	expr := alone(term, dim)
	mean := sdk.PriorMean{
		Term: expr.Terms[0], Params: expr.Hypers(),
		Offsets: make([]float64, dim+1), Scales: slices.Repeat([]float64{1}, dim+1),
	}
	x, params := Points(1, rows, dim), mean.Term.Defaults().Values
	for i, normal := range x.Data {
		x.Data[i] = math.Exp(1 + 3*normal)
	}
	for i, h := range mean.Params { // A default of 0 would hide a factor.
		params[i] = h.Nearest(h.Value + 0.1*cmp.Or(h.Value, 1))
	}
	values := func(x linalg.Matrix, params []float64) ([]float64, error) {
		e, err := priormean.Open(ctx, []sdk.PriorMean{mean}, 0)
		if err != nil {
			return nil, err
		}
		defer e.Close()
		all := make([]float64, x.Rows)
		err = cmp.Or(e.Bind(params), e.Add(all, x))
		for i, v := range all {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				all[i] = math.Inf(1) // which equals itself
			}
		}
		return all, err
	}
	var first []float64
	if !r.check("finite values", func() (err error) {
		if first, err = values(x, params); err == nil && math.IsInf(slices.Min(first), 1) {
			err = errors.New("it is NaN or infinite at every point tried")
		}
		return err
	}) {
		return r
	}
	r.check("independent rows", func() error {
		part, err := values(x.RowRange(rows/2, rows), params)
		return cmp.Or(err, Near("some rows alone against the same among others", part, first[rows/2:], 0))
	})
	matters := func(name string, x linalg.Matrix, params []float64) error {
		other, err := values(x, params)
		if err == nil && slices.Equal(other, first) {
			err = fmt.Errorf("%q has no effect", name)
		}
		return err
	}
	r.check("use of variables", func() (err error) {
		for j, name := range term.Info.Variables {
			moved := x.Clone()
			for i := range rows {
				moved.Row(i)[j] *= 1.5
			}
			err = cmp.Or(err, matters(name, moved, params))
		}
		return err
	})
	r.check("use of parameters", func() (err error) {
		for i, h := range mean.Params {
			moved := slices.Clone(params)
			if moved[i] = h.Nearest(h.Value - 0.1*cmp.Or(h.Value, 1)); moved[i] != params[i] {
				err = cmp.Or(err, matters(term.Info.Parameters[i].Name, x, moved))
			}
		}
		return err
	})
	return r
}

// knownMean returns the mean function gain·sin(variable) + 5, over a regressor whose variable is 1 + 2·z. The output
// has the offset 5 and the scale 4, so the scaled mean is gain·sin(1 + 2·z)/4.
func knownMean(regressor int, gain float64) sdk.PriorMean {
	info := sdk.Info{Variables: []string{"x"}, Parameters: []sdk.Parameter{{Name: "gain"}}}
	return sdk.PriorMean{
		Term: sdk.Term{Info: info, Columns: []int{regressor}}, Params: []sdk.Hyper{{Value: gain, Min: -100, Max: 100}},
		Formula: []sdk.Instruction{
			{Op: sdk.PushParameter},
			{Op: sdk.PushVariable},
			{Op: "sin"},
			{Op: "*"},
			{Op: sdk.PushNumber, Operand: 5},
			{Op: "+"},
		},
		Offsets: []float64{1, 5}, Scales: []float64{2, 4},
	}
}

// meanFunction requires a model whose Gaussian process is next to nothing to follow its mean function.
func (s simulation) meanFunction() error {
	req := s.certain()
	clear(req.Posteriors[0].Mean)
	req.Means = []sdk.PriorMean{knownMean(1, 2)}
	y, want := req.Segments[0].At(0, 1), make([]float64, req.Reported())
	for step := range want {
		y = math.Sin(1+2*y) / 2
		want[step] = y
	}
	got, err := s.run(req)
	return cmp.Or(err, Near("the path of a mean function", got[0].Row(0), want, 1e-3))
}

// recoversMean requires an approximation to find the parameter of the mean function that made the data.
func recoversMean(ctx context.Context, a sdk.Approximation, term sdk.Term) error {
	const gain, rows, noise = 3, 120, 0.02
	data, expr := Points(1, rows, 2), alone(term, 1)
	for i := range rows {
		data.Set(i, 1, gain*math.Sin(1+2*data.At(i, 0))/4+noise*data.At(i, 1))
	}
	resp, err := a.Fit(ctx, sdk.FitRequest{
		Job: firstJob, Kernel: expr, Layout: sdk.NewLayout(1, 1, 0, 1, 0), Segments: []linalg.Matrix{data},
		Params: expr.Hypers(), Noise: sdk.Hyper{Value: 0.1, Min: 1e-8, Max: 10}, Jitter: 1e-6, Inducing: 10,
		Means: []sdk.PriorMean{knownMean(0, 1)},
	})
	if err != nil {
		return err
	}
	if len(resp.Outputs) != 1 || len(resp.Outputs[0].Estimates) != 1 {
		return errors.New("it gave no estimate of the mean function's parameter")
	}
	if e := resp.Outputs[0].Estimates[0]; !(math.Abs(e.Value-gain) <= 4*e.StandardError && e.StandardError < 0.1) {
		return fmt.Errorf("the parameter is %.4g ± %.2g, want %d", e.Value, e.StandardError, gain)
	}
	return nil
}
