package series

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// The probe is a forecast of the last training rows, from a stretch that is short enough to cost little at each load.
// A change to any of these would refuse every stored model.
const (
	probeHorizon = 8
	probeHistory = 256 // rows, or probeCycles cycles if those are more
	probeCycles  = 3
)

// measure returns the probe's means, deviations and bands, end to end. It takes the options that the model stores,
// and no seed, so that a fit and a later load ask the same.
func (r *Runner) measure(ctx context.Context) ([]float64, error) {
	m, c := r.Model, *r.component
	c.job.Options, c.job.Seed = m.Component.Options, 0
	horizon := max(min(probeHorizon, len(m.Series)/4), 1)
	origin := len(m.Series) - horizon
	start := max(origin-max(probeHistory, probeCycles*m.Fit.Period), 0)
	req, err := r.request(m.filled().RowRange(start, len(m.Series)), start, origin-start)
	if err != nil {
		return nil, err
	}
	req.Job = c.job
	ahead := sdk.ForecastRequest{SeriesRequest: req, Origins: []int{origin - start}, Horizon: horizon}
	out, err := c.forecast(ctx, ahead, model.Bands{})
	return slices.Concat(out.Mean, out.SD, out.Lower, out.Upper), err
}

// storeProbe gives the model its probe. A plugin may refuse so short a history, which is no reason to lose the fit.
func (r *Runner) storeProbe(ctx context.Context) (err error) {
	m := r.Model
	if m.Probe, err = r.measure(ctx); err == nil || ctx.Err() != nil || plugins.Died(err) {
		return err
	}
	m.Fit.Notes = append(m.Fit.Notes,
		"its plugin did not forecast from the last rows alone, so a version that changes its numbers will go unnoticed")
	return nil
}

// checkProbe refuses a plugin that no longer gives the model's forecasts. A model of format 1 or 2 has no probe.
func (r *Runner) checkProbe(ctx context.Context) error {
	want := r.Model.Probe
	if len(want) == 0 {
		return nil
	}
	got, err := r.measure(ctx)
	how := "computes different forecasts"
	switch {
	case ctx.Err() != nil || plugins.Died(err):
		return err
	case err != nil:
		how = fmt.Sprintf("cannot repeat its forecasts (%v)", err)
	case sameForecasts(want, got):
		return nil
	}
	return r.Model.Component.Changed("series model", r.remote.Info.Version, how)
}

// sameForecasts allows for another processor's rounding, which a filter magnifies. It judges by the deviations, so
// that a high level hides no change.
func sameForecasts(want, got []float64) bool {
	if len(want) != len(got) {
		return false
	}
	deviations := want[len(want)/4 : len(want)/2]
	tolerance := 1e-6*floats.Max(deviations) + 1e-12*floats.Norm(want, math.Inf(1))
	return floats.Distance(want, got, math.Inf(1)) <= tolerance
}
