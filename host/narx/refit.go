package narx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/search"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// recipe is what a member was trained from, beyond what it shows.
type recipe struct {
	Approximation string        `json:"approximation"` // with its arguments
	Layout        sdk.Layout    `json:"layout"`        // of the request
	LongestLag    int           `json:"longest_lag,omitempty"`
	Inducing      int           `json:"inducing"`
	Jitter        float64       `json:"jitter"`
	Noise         string        `json:"noise,omitempty"`
	Means         []string      `json:"means,omitempty"`
	Settings      expr.Settings `json:"settings,omitempty"` // of its own components
}

// Sequel is what a refit leaves to its caller. The fields are as in [Structure].
type Sequel struct {
	CalibrationSteps int
	Uncalibrated     bool
	KeepBadRows      bool
}

// Refit trains an earlier model's members on a record, each from where it stood, and calibrates them again. It keeps
// what the search chose and what was known. The record has the model's columns, and all the rows to learn from.
// An error may come with a model, as from [Engine.Fit].
func (e Engine) Refit(ctx context.Context, old *Model, whole Record, sequel Sequel) (*Model, error) {
	steps := cmp.Or(sequel.CalibrationSteps, heldout.QuickSteps) // as in any fit without a search
	s := Structure{CalibrationSteps: steps, Uncalibrated: sequel.Uncalibrated, Known: old.Known}
	if err := cmp.Or(old.checkRefit(whole), checkFit(whole, s)); err != nil {
		return nil, err
	}
	whole.Signals = old.signals() // Mean functions and what is known go by these names.
	r, log := whole, old.Log
	if log.Held, log.BadValues, log.BadRows = nil, 0, nil; !sequel.KeepBadRows {
		var found Log
		hidden := slices.ContainsFunc(old.Members, func(m Member) bool { return m.Wiring != nil })
		r, found = withoutBadRows(whole, old.Info().FeedsBack, hidden)
		log.Held, log.BadValues, log.BadRows = found.Held, found.BadValues, found.BadRows
	}
	if err := old.checkLoops(r); err != nil {
		return nil, err
	}
	columns, err := describeColumns(r, false)
	if err != nil {
		return nil, err
	}
	for j, c := range old.Columns { // What the members have learnt is in these units.
		columns[j].Offset, columns[j].Scale = c.Offset, c.Scale
	}
	members, found := make([]trained, len(old.Members)), search.Result{}
	for _, member := range old.Members {
		found.Members = append(found.Members, search.Member{Weight: member.Weight})
		e.Settings = slices.Concat(member.recipe.Settings, e.Settings)
	}
	t, err := newTrainer(r, s)
	if err != nil {
		return nil, err
	}
	t.columns = func() ([]Column, error) { return columns, nil }
	err = e.Each(ctx, len(members), len(members), func(ctx context.Context, e model.Engine, i int) error {
		return e.Plugins.Retry(ctx, func() (err error) {
			members[i], err = t.goOn(ctx, e.Wide(), r, &old.Members[i])
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	m := joined(found.Members, func(i int) *Model { return members[i].model })
	m.Lead, m.Log, m.Choice = max(old.Lead, m.mostRows()), log, Choice{Structure: s, Refit: true}
	if old.Linear != nil {
		found.Linear = old.Linear.Layout
	}
	if c := old.Calibration; c != nil {
		found.Predictive = c.Feedback == model.Noisy && old.inputs() > 0
	}
	return e.conclude(ctx, m, r, whole, members, found)
}

func (m *Model) checkRefit(r Record) error {
	_, unit := model.Interval(m.Next)
	_, given := model.Interval(r.NextClock())
	switch {
	case len(m.Known) > 0 && given != unit:
		return r.Errorf("what the earlier model knows is in %s, and these times are in %s; give the same", unit, given)
	case slices.ContainsFunc(m.Members, func(m Member) bool { return m.recipe == nil }):
		return errors.New("the earlier model was saved without what a refit needs; fit it afresh with this release")
	case r.Inputs != m.inputs() || r.Outputs() != m.outputs():
		return fmt.Errorf("the earlier model has %d inputs and %d outputs, and the record %d and %d",
			m.inputs(), m.outputs(), r.Inputs, r.Outputs())
	}
	return nil
}

// checkLoops refuses a record in which a controller has come to move an input that the model reads within the row.
func (m *Model) checkLoops(r Record) error {
	var log Log
	if _, err := log.diagnose(r, Structure{NK: new(0)}, nil); err != nil {
		return err
	}
	for input, signal := range r.Signals[:r.Inputs] {
		atOnce := func(member Member) bool {
			own := lags.OfColumn(member.recipe.Layout, input)
			return slices.ContainsFunc(own, func(r sdk.Regressor) bool { return r.Lag == 0 })
		}
		if slices.Contains(log.Controlled, signal.Name) && !slices.Contains(log.Direct, signal.Name) &&
			!slices.Contains(m.Log.Controlled, signal.Name) && slices.ContainsFunc(m.Members, atOnce) {
			return r.Errorf("column %q reacts to the outputs, and did not in the earlier model's log; fit afresh",
				signal.Name)
		}
	}
	return nil
}

// goOn trains a member's structure from its parameters.
func (t trainer) goOn(ctx context.Context, e model.Engine, r Record, from *Member) (trained, error) {
	own := from.recipe
	kernel, err := expr.ParseKernel(from.Kernel.Text)
	if err != nil {
		return trained{}, err
	}
	s := search.Structure{
		Layout: own.Layout, Kernel: kernel, Approximation: own.Approximation,
		Inducing: own.Inducing, Jitter: own.Jitter, LongestLag: own.LongestLag,
	}
	t.noise, t.means = own.Noise, own.Means
	models, err := t.train(ctx, e, r, s, origin{Member: from})
	if err != nil {
		return trained{}, err
	}
	return trained{t, s, models[0]}, nil
}

// origin is a member of the same structure from which training starts, or none.
type origin struct {
	*Member
	hold bool // keeps its parameters and inducing inputs, so that only the rest is fitted
}

func (o origin) setIn(req *sdk.FitRequest) {
	switch req.Hold = o.hold; {
	case o.Member == nil:
	case o.Wiring != nil:
		req.StartWired = &sdk.WiredFit{Wiring: *o.Wiring, Curves: o.Posteriors(), Resume: o.resume}
	default:
		for _, p := range o.Posteriors() {
			if p.Mean, p.Root = nil, (linalg.Matrix{}); !o.hold { // They have seen other rows.
				p.Inducing = linalg.Matrix{}
			}
			req.Start, req.Jitter = append(req.Start, p), max(req.Jitter, p.Jitter)
		}
	}
}
