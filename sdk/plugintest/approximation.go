package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// plantNoise is the standard deviation with which the plant's outputs are measured.
const plantNoise = 0.1

// knownPlant returns rows of u, y and w, where y' = y/2 + sin u' and w' = w/4 − y/2 + u'/2.
func knownPlant(key sdk.Key, rows int) linalg.Matrix {
	m := Points(key, rows, 3)
	var y, w float64
	for t := range rows {
		row := m.Row(t)
		row[0] = 1.5 * math.Tanh(row[0])
		y, w = y/2+math.Sin(row[0]), w/4-y/2+row[0]/2
		row[1], row[2] = y+plantNoise*row[1], w+plantNoise*row[2]
	}
	return m
}

// fitting is an approximation under check.
type fitting struct {
	ctx           context.Context
	approximation sdk.Approximation
	req           sdk.FitRequest
}

func checkApproximation(ctx context.Context, a sdk.Approximation, term sdk.Term) (r Report) {
	layout := sdk.NewLayout(1, 2, 1, 1, 0)
	req := sdk.FitRequest{
		Job:      firstJob,
		Kernel:   alone(term, layout.Dim()),
		Layout:   layout,
		Segments: []linalg.Matrix{knownPlant(1, 70), knownPlant(2, 50)},
		Noise:    sdk.Hyper{Value: 0.1, Min: 1e-6, Max: 10},
		Jitter:   1e-6,
		Inducing: 20,
	}
	f := fitting{ctx, a, req}
	if a.Describe().Has(sdk.Wired) {
		return f.checkWired(term)
	}
	f.req.Params = f.req.Kernel.Hypers()
	var first []sdk.Fitted
	if !r.check("posterior", func() (err error) { first, err = f.fit(); return err }) {
		return r
	}
	repeats(&r, "", first, false, func(job sdk.Job) ([]sdk.Fitted, error) {
		again := f
		again.req.Job = job
		return again.fit()
	})
	r.check("predictions", func() error { return f.predicts(first) })
	r.check("fixed and bounded parameters", f.keepsBounds)
	if r.check("hold", f.holds) {
		f.gradient(&r)
	}
	return r
}

// fit returns a well-formed result for each output.
func (f fitting) fit() ([]sdk.Fitted, error) {
	resp, err := f.approximation.Fit(f.ctx, f.req)
	if err == nil && len(resp.Outputs) != f.req.Layout.Outputs {
		err = fmt.Errorf("%d posteriors were returned for %d outputs", len(resp.Outputs), f.req.Layout.Outputs)
	}
	for _, fitted := range resp.Outputs {
		err = cmp.Or(err, f.wellFormed(fitted))
	}
	return resp.Outputs, err
}

func (f fitting) wellFormed(fitted sdk.Fitted) error {
	p := fitted.Posterior
	m := len(p.Mean)
	switch {
	case len(p.Params) != len(f.req.Params):
		return fmt.Errorf("it has %d parameters, want %d", len(p.Params), len(f.req.Params))
	case !vec.Finite(slices.Concat(p.Params, p.Mean, []float64{p.Noise, p.Jitter, fitted.Objective})):
		return errors.New("it holds NaN or infinity")
	case m == 0 || p.Noise <= 0 || p.Jitter < 0:
		return fmt.Errorf("it has %d inducing values, noise %g and jitter %g", m, p.Noise, p.Jitter)
	}
	err := cmp.Or(isFinite("Inducing", p.Inducing, m, f.req.Kernel.Dim), isFinite("Root", p.Root, m, m))
	if err != nil {
		return err
	}
	for i := range m {
		if slices.ContainsFunc(p.Root.Row(i)[i+1:], func(v float64) bool { return v != 0 }) {
			return errors.New("its Root is not lower triangular")
		}
	}
	return nil
}

// predicts requires one-step errors on new rows of about the noise's size, and variances that fit them.
func (f fitting) predicts(outputs []sdk.Fitted) error {
	x, y := f.req.Layout.Build([]linalg.Matrix{knownPlant(3, 200)})
	for o, fitted := range outputs {
		means, variances, err := gp.Predict(f.ctx, f.req.Kernel, fitted.Posterior, x, 1)
		if err != nil {
			return err
		}
		for i := range variances {
			variances[i] += fitted.Posterior.Noise
		}
		if err := forecastsWell(y.Row(o), means, variances, 2*plantNoise); err != nil {
			return fmt.Errorf("output %d: %w", o+1, err)
		}
	}
	return nil
}

// forecastsWell bounds the RMSE, and requires the predicted variance to be within a factor 4 of its square.
func forecastsWell(observed, means, variances []float64, most float64) error {
	var squared float64
	for i, y := range observed {
		squared += (y - means[i]) * (y - means[i]) / float64(len(observed))
	}
	if !(squared <= most*most) {
		return fmt.Errorf("the RMSE on a known case is %.3g, want at most %.3g", math.Sqrt(squared), most)
	}
	if predicted := stat.Mean(variances, nil); !(predicted > squared/4 && predicted < 4*squared) {
		return fmt.Errorf("the mean predicted variance is %.3g, and the mean squared error %.3g", predicted, squared)
	}
	return nil
}

// keepsBounds fixes the first parameter, and keeps the noise from its true value.
func (f fitting) keepsBounds() error {
	f.req.Params = slices.Clone(f.req.Params)
	f.req.Params[0].Fixed, f.req.Noise.Min = true, 0.08
	outputs, err := f.fit()
	if err != nil {
		return err
	}
	for _, fitted := range outputs {
		if p := fitted.Posterior; p.Params[0] != f.req.Params[0].Value || p.Noise < f.req.Noise.Min*(1-1e-9) {
			return fmt.Errorf("a parameter fixed at %g ended at %g, and a noise of at least %g at %g",
				f.req.Params[0].Value, p.Params[0], f.req.Noise.Min, p.Noise)
		}
	}
	return nil
}

func (f fitting) holds() error {
	f.req.Hold = true
	outputs, err := f.fit()
	want := append(f.req.Kernel.Terms[0].Defaults().Values, f.req.Noise.Value)
	for _, fitted := range outputs {
		got := append(slices.Clone(fitted.Posterior.Params), fitted.Posterior.Noise)
		err = cmp.Or(err, Near("the held parameters and noise", got, want, 0))
	}
	return err
}

// gradient compares the gradient of the first output's objective, if one is given, with central differences.
func (f fitting) gradient(r *Report) {
	f.req.Hold = true
	asking := f
	asking.req.WantGradient = true
	outputs, err := asking.fit()
	if err == nil && len(outputs[0].Gradient.Params) == 0 {
		return
	}
	r.check("gradients", func() error {
		if err != nil {
			return err
		}
		hypers := append(slices.Clone(f.req.Params), f.req.Noise)
		want := make([]float64, len(hypers))
		for i, h := range hypers {
			want[i], err = slope(h, 1e-4, func(v float64) (float64, error) {
				moved := slices.Clone(hypers)
				moved[i].Value = v
				return f.objective(moved)
			})
			if err != nil {
				return err
			}
		}
		g := outputs[0].Gradient
		return Near("the gradient against finite differences", append(g.Params, g.Noise), want, 1e-3)
	})
}

// objective fits with these values of the kernel's parameters and, last, the noise.
func (f fitting) objective(hypers []sdk.Hyper) (float64, error) {
	f.req.Params, f.req.Noise = hypers[:len(hypers)-1], hypers[len(hypers)-1]
	outputs, err := f.fit()
	if err != nil {
		return 0, err
	}
	return outputs[0].Objective, nil
}
