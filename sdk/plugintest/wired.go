package plugintest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// checkWired checks an approximation that gives models with hidden states.
func (f fitting) checkWired(term sdk.Term) (r Report) {
	f.req.Layout, f.req.Kernel = sdk.NewLayout(1, 2, 0, 1, 0), alone(term, 1)
	if f.req.Params = f.req.Kernel.Hypers(); f.approximation.Describe().Has(sdk.Delays) {
		f.req.LongestLag = 4
	}
	var first sdk.WiredFit
	if !r.check("wiring", func() (err error) { first, err = f.fitWired(); return err }) {
		return r
	}
	repeats(&r, "", first, false, func(job sdk.Job) (sdk.WiredFit, error) {
		again := f
		again.req.Job = job
		return again.fitWired()
	})
	r.check("free run", func() error { return f.runsWell(first) })
	r.check("start, hold and gaps", func() error { return f.goesOn(first) })
	r.check("fixed and bounded parameters", func() error {
		f.req.Params = slices.Clone(f.req.Params)
		f.req.Params[0].Fixed, f.req.Noise.Min = true, 0.08
		fit, err := f.fitWired()
		for _, p := range fit.Curves {
			err = cmp.Or(err, Near("a fixed parameter", p.Params[:1], []float64{f.req.Params[0].Value}, 0))
		}
		if err == nil && slices.Min(fit.Wiring.Noise) < f.req.Noise.Min {
			err = fmt.Errorf("a noise of at least %g ended at %g", f.req.Noise.Min, slices.Min(fit.Wiring.Noise))
		}
		return err
	})
	return r
}

// fitWired returns the one model that was asked for, well formed.
func (f fitting) fitWired() (sdk.WiredFit, error) {
	resp, err := f.approximation.Fit(f.ctx, f.req)
	if err != nil {
		return sdk.WiredFit{}, err
	}
	if len(resp.Wired) != 1 {
		return sdk.WiredFit{}, fmt.Errorf("%d models with hidden states were returned, want 1", len(resp.Wired))
	}
	fit := resp.Wired[0]
	err = plant.CheckOwn(f.approximation.Describe(), f.req, fit)
	err = cmp.Or(err, fit.Wiring.Check(f.layoutOf(fit), len(fit.Curves)))
	for _, p := range fit.Curves {
		p.Noise = 1 // A curve has none.
		err = cmp.Or(err, f.wellFormed(sdk.Fitted{Posterior: p, Objective: fit.Objective}))
	}
	return fit, err
}

func (f fitting) layoutOf(fit sdk.WiredFit) sdk.Layout {
	layout := f.req.Layout
	if f.approximation.Describe().Has(sdk.Delays) {
		layout.Regressors = fit.Regressors
	}
	return layout
}

// runsWell requires the errors of a free run on new rows to be of about the noise's size.
func (f fitting) runsWell(fit sdk.WiredFit) error {
	const lead = 20
	system, err := plant.Open(f.ctx, f.req.Kernel, fit.Wiring, fit.Curves)
	if err != nil {
		return err
	}
	rows := plant.RowsOf(f.layoutOf(fit), knownPlant(3, 200), f.req.LongestLag, 200)
	measured := rows.Y.Transposed()
	floats.AddConst(math.NaN(), rows.Y.RowRange(lead, rows.Len()).Data)
	var course plant.Course
	if !system.Run(&course, system.Estimate(rows.Range(0, lead), nil), rows) {
		return errors.New("its free run on a known case runs away")
	}
	for o, noise := range fit.Wiring.Noise {
		means := course.Outputs.Transposed().Row(o)[lead:]
		variances := slices.Repeat([]float64{noise}, len(means))
		if err := forecastsWell(measured.Row(o)[lead:], means, variances, 1.5*plantNoise); err != nil {
			return fmt.Errorf("output %d: %w", o+1, err)
		}
	}
	return nil
}

// goesOn trains a model further on other rows, in which some outputs are missing.
func (f fitting) goesOn(start sdk.WiredFit) error {
	segment := knownPlant(4, 150)
	for t := 0; t < segment.Rows; t += 5 {
		segment.Set(t, 1+t%2, math.NaN())
	}
	f.req.Segments, f.req.StartWired, f.req.Hold = []linalg.Matrix{segment}, &start, true
	fit, err := f.fitWired()
	if err == nil && (fit.Wiring.States() != start.Wiring.States() || len(fit.Curves) != len(start.Curves)) {
		err = errors.New("it did not keep the start's numbers of states and curves")
	}
	if err != nil {
		return err
	}
	for k, p := range fit.Curves {
		held := start.Curves[k]
		got, want := slices.Concat(p.Params, p.Inducing.Data), slices.Concat(held.Params, held.Inducing.Data)
		err = cmp.Or(err, Near("a curve's held parameters and inducing inputs", got, want, 0))
	}
	return cmp.Or(err, f.runsWell(fit))
}

// hiddenStates runs a wiring whose curves have next to no variance, and compares it with its mean.
func (s simulation) hiddenStates() error {
	req := s.request(sdk.NewLayout(1, 2, 0, 1, 1), 1e-5, 2)
	req.Runs[0].Steps, req.Noisy = 12, !s.moments
	w := &sdk.Wiring{
		M:       Points(30, 5, 5),
		P:       Points(31, 2, 5),
		B:       Points(32, 5, 2),
		Gain:    Points(33, 3, 2),
		Noise:   []float64{0.04, 0.09},
		Visited: Points(34, 1, 3),
	}
	for _, m := range []linalg.Matrix{w.M, w.P, w.B} {
		floats.Scale(0.3, m.Data)
	}
	req.Wiring, req.States = w, w.Visited
	system, errOpen := plant.Open(s.ctx, req.Kernel, *w, req.Posteriors)
	got, err := s.run(req)
	if err := cmp.Or(err, errOpen); err != nil {
		return err
	}
	run, v, next := req.Runs[0], append(slices.Clone(req.States.Data), 0, 1), make([]float64, w.M.Rows)
	for step := range run.Steps {
		req.Layout.Fill(v[w.States():], req.Segments[0], run.Start+step)
		system.Step(next, v)
		copy(v, next[:w.States()])
		for o, y := range next[w.States():] {
			what := fmt.Sprintf("step %d of a model with hidden states", step)
			err = cmp.Or(err, Near(what, []float64{got[o].At(0, step)}, []float64{y}, 1e-3))
			for i := 0; req.Noisy && i < w.States(); i++ {
				v[i] += w.Gain.At(i, o) * math.Sqrt(w.Noise[o]) * sdk.ObservationNoise(req.StepKey(run, step), 0, o)
			}
		}
	}
	return err
}
