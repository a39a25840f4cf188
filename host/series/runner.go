package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Runner is a model connected to its plugins. It is a [model.Runner].
type Runner struct {
	Model *Model
	*component
	engine model.Engine
	column model.Column
}

// Load connects a model, and refuses it if a plugin is missing or its kernel now computes other values.
func (e Engine) Load(ctx context.Context, m *Model) (*Runner, error) {
	remote, err := e.Plugins.Connect(ctx, sdk.KindSeries, m.Component.Name)
	if err != nil {
		return nil, fmt.Errorf("the model needs series model %q from plugin %s %s: %w", m.Component.Name, m.Component.Plugin, m.Component.Version, err)
	}
	c := &component{plugins: e.Plugins, remote: remote, job: e.Job(m.Component.Options)}
	if m.Kernel != nil {
		if c.kernel, err = e.Plugins.LoadKernel(ctx, m.Kernel.Kernel, 1, m.Kernel.probe()); err != nil {
			return nil, err
		}
	}
	return &Runner{m, c, e.Engine, m.Info().Outputs[0]}, nil
}

// Load implements [model.Model].
func (m *Model) Load(ctx context.Context, e model.Engine) (model.Runner, error) {
	return Engine{e}.Load(ctx, m)
}

// Run implements [model.Runner]. Rows are placed in time against the training series, and the training
// rows that lead up to them count as their past.
func (r *Runner) Run(ctx context.Context, req model.Request) (*model.Forecast, error) {
	if err := cmp.Or(refuse(req), r.engine.CheckHorizon(req, 1)); err != nil {
		return nil, err
	}
	at, err := r.place(req)
	if err != nil {
		return nil, err
	}
	at.Seed = *cmp.Or(req.Seed, &at.Seed)
	f := &model.Forecast{Scope: r.scope(req, at)}
	steps := len(f.Rows)
	var p model.Prediction
	if req.Ahead == 1 {
		p, err = r.predict(ctx, at.SeriesRequest)
		p = p.From(at.origin)
	} else {
		at.History = at.History[:at.origin]
		p, err = r.forecast(ctx, sdk.ForecastRequest{SeriesRequest: at.SeriesRequest, Origins: []int{at.origin}, Horizon: steps})
	}
	if err != nil {
		return nil, err
	}
	// A series model predicts the observations themselves, so the latent deviation is the whole one.
	f.Outputs = []model.Output{model.Gaussian(p.Mean, p.SD, p.SD, req.Levels)}
	if !req.Keep || !r.remote.Info.Has(sdk.Samples) {
		return f, nil
	}
	if f.Samples = cmp.Or(req.Samples, r.engine.Defaults.Samples); steps > MaxValues/f.Samples {
		return nil, fmt.Errorf("%d paths of %d rows are more than %d values, the limit; draw fewer, with several seeds", f.Samples, steps, MaxValues)
	}
	drawn, err := r.sample(ctx, sdk.SampleRequest{SeriesRequest: at.SeriesRequest, Steps: steps, Count: f.Samples})
	f.Trajectories = paths{drawn}
	return f, err
}

// refuse names the first part of a request that only a model of a plant can follow.
func refuse(req model.Request) error {
	for _, part := range []struct {
		name  string
		given bool
	}{
		{"simulator", req.Simulator != ""}, {"propagate", req.Feedback != ""}, {"samples", req.Samples != 0 && !req.Keep},
		{"limit", len(req.Limits) > 0}, {"raw", req.Raw}, {"steps", req.Ahead > 1},
		{"start-from", req.Start.From == model.Steady || req.HasData() && req.Start.From != model.OwnRows},
	} {
		if part.given {
			return fmt.Errorf("%s is for a GP-NARX model, and this is a series model; leave it out", part.name)
		}
	}
	return nil
}

// placed is a request's rows on the training series' time axis.
type placed struct {
	sdk.SeriesRequest              // whose history includes the rows, if they have values
	record            model.Record // that holds the rows to forecast
	first             int          // of them, in the record
	origin            int          // its index in the history
}

func (r *Runner) place(req model.Request) (placed, error) {
	m, known := r.Model, req.Data
	switch {
	case req.Start.From == model.Prior:
		fresh := model.Blank([]model.Signal{m.signal()}, 0, cmp.Or(req.Horizon, len(m.Series)), m.FirstRow, m.Clock)
		return placed{SeriesRequest: r.request(m.Fit, nil, 0), record: fresh}, nil
	case req.Start.From == model.PastRows:
		known = req.Start.Past
	case !req.HasData():
		if req.Start.FirstRow != nil {
			return placed{}, errors.New("first-row places the past, and there is none")
		}
		return placed{r.request(m.Fit, m.Series, 0), m.Training().Following(req.Horizon), 0, len(m.Series)}, nil
	}
	y, err := valuesOf(known)
	if err != nil {
		return placed{}, err
	}
	if !req.HasData() && math.IsNaN(score.BaselineOf(y).Mean) {
		return placed{}, known.Errorf("column %q holds no value to forecast from", known.Signals[0].Name)
	}
	start, err := m.locate(known, req.Start.FirstRow)
	if err != nil {
		return placed{}, err
	}
	if known.Time == nil && m.Clock != nil {
		known.Time = m.Clock.Shift(start).Axis()
	}
	history, first := m.history(y, start)
	if !req.HasData() {
		return placed{r.request(m.Fit, history, first), known.Following(req.Horizon), 0, len(history)}, nil
	}
	init := *cmp.Or(req.Start.Init, new(0))
	if init >= len(y) {
		return placed{}, known.Errorf("too few rows: the first %d start the run, and there are %d", init, len(y))
	}
	return placed{r.request(m.Fit, history, first), known, init, start - first + init}, nil
}

func (r *Runner) scope(req model.Request, at placed) model.Scope {
	m, column, end := r.Model, r.column, at.record.Values.Rows
	column.Signal, column.Unbounded = at.record.Signals[0], true
	s := model.Scope{Record: at.record, Columns: []model.Column{column}, Ahead: req.Ahead, StartedFrom: req.Start.String()}
	s.History = linalg.Wrap(at.origin, 1, at.History[:at.origin])
	s.Rows = make([]int, end-at.first)
	for t := range s.Rows {
		s.Rows[t] = at.first + t
	}
	if req.Ahead == 0 {
		s.Runs = []model.Run{{Span: model.Span{To: end}, Start: at.first}}
	} else {
		s.Unscored = m.unscored(len(s.Rows), at.origin)
	}
	if from := at.origin + s.Unscored; req.HasData() {
		if pairs, equal := m.overlap(at.History[from:], at.Start+from); 2*equal > pairs {
			s.TrainedRows = equal
		}
	}
	return s
}

// unscored counts the first of some rows that have less than a cycle before them.
func (m *Model) unscored(rows, before int) int { return min(rows, max(0, max(m.Fit.Period, 1)-before)) }

// paths, count × steps, implements [model.Trajectories].
type paths struct{ linalg.Matrix }

func (p paths) Each(ctx context.Context, visit func(position int, values linalg.Matrix) error) error {
	values := linalg.New(p.Rows, 1)
	for t := range p.Cols {
		values.CopyFrom(p.Slice(0, p.Rows, t, t+1))
		if err := cmp.Or(visit(t, values), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (paths) Close() {}
