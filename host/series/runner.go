package series

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Runner is a model connected to its plugins. It is a [model.Runner].
type Runner struct {
	Model *Model
	*component
	engine  model.Engine
	columns []model.Column
}

// Load connects a model, and refuses it if a plugin is missing or now computes other values.
func (e Engine) Load(ctx context.Context, m *Model) (*Runner, error) {
	remote, err := e.Plugins.Connect(ctx, sdk.KindSeries, m.Component.Name)
	if err != nil {
		return nil, m.Component.Missing("series model", err)
	}
	c := &component{plugins: e.Plugins, remote: remote, job: e.Job(m.Component.Options)}
	if m.Kernel != nil {
		if c.kernel, err = e.Plugins.LoadKernel(ctx, m.Kernel.Kernel, 1, m.Kernel.probe()); err != nil {
			return nil, err
		}
	}
	r := &Runner{m, c, e.Engine, m.columns()}
	if err := r.checkProbe(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// Load implements [model.Model].
func (m *Model) Load(ctx context.Context, e model.Engine) (model.Runner, error) {
	return Engine{e}.Load(ctx, m)
}

// Run implements [model.Runner]. Rows are placed in time against the training series, and the training
// rows that lead up to them count as their past.
func (r *Runner) Run(ctx context.Context, req model.Request) (*model.Forecast, error) {
	f, query, err := r.bands(ctx, req)
	if err != nil || !req.Keep || !r.remote.Info.Has(sdk.Samples) {
		return f, err
	}
	steps := len(f.Rows)
	if f.Samples = cmp.Or(req.Samples, r.engine.Defaults.Samples); steps > MaxValues/f.Samples {
		return nil, fmt.Errorf("%d paths of %d rows are more than %d values, the limit; draw fewer, with several seeds",
			f.Samples, steps, MaxValues)
	}
	need, work := bytesDrawn*int64(steps)*int64(f.Samples), fmt.Sprintf("%d paths of %d rows", f.Samples, steps)
	if err := r.engine.CheckMemory("the draw", need, work); err != nil {
		return nil, err
	}
	drawn, err := r.draw(ctx, f, query, f.Samples)
	f.Trajectories = paths{drawn}
	return f, err
}

// bytesDrawn is what a value of a path takes: in the plugin, in transit and as a result.
const bytesDrawn = 24

// draw returns paths × positions.
func (r *Runner) draw(ctx context.Context, f *model.Forecast, query asked, count int) (linalg.Matrix, error) {
	steps := query.leads.points(len(f.Rows))
	drawn, err := r.sample(ctx, sdk.SampleRequest{SeriesRequest: query.SeriesRequest, Steps: steps, Count: count})
	if err != nil {
		return drawn, err
	}
	drawn = query.leads.pickPaths(drawn)
	d, _ := doubtOf(f.Scope)
	d.spread(drawn, sdk.Key(query.Seed).With(-1))
	return drawn, nil
}

// asked is what a plugin is asked about, and which of its points are the rows of the forecast.
type asked struct {
	sdk.SeriesRequest
	leads leads
}

// bands returns a forecast without paths, and what its plugin was asked.
func (r *Runner) bands(ctx context.Context, req model.Request) (f *model.Forecast, query asked, err error) {
	if err := cmp.Or(r.refuse(req), r.engine.CheckHorizon(req, 1)); err != nil {
		return nil, query, err
	}
	req, findings, err := req.Admit(r.columns)
	if err != nil {
		return nil, query, err
	}
	at, err := r.Model.place(req)
	if err != nil {
		return nil, query, model.Explain(err, findings)
	}
	f, known := &model.Forecast{Scope: r.scope(req, at), Outputs: make([]model.Output, 1)}, at.origin
	if req.Ahead == 1 {
		known = at.values.Rows
	}
	if query.SeriesRequest, err = r.requestOn(at.line, at.values, at.start, known); err != nil {
		return nil, query, err
	}
	if req.Start.Stream != nil {
		query.Memory = req.Start.Stream.Memory
	}
	query.Seed = *cmp.Or(req.Seed, &query.Seed)
	if query.leads = at.leads; req.Ahead == 0 {
		ahead := sdk.ForecastRequest{SeriesRequest: query.SeriesRequest, Origins: []int{at.origin}}
		ahead.Horizon = at.leads.points(len(f.Rows))
		f.Outputs[0], err = r.forecast(ctx, ahead, req.Bands)
		f.Outputs[0] = at.leads.pickOutput(f.Outputs[0])
	} else if f.Outputs[0], err = r.predict(ctx, query.SeriesRequest, req.Bands); err == nil {
		f.Outputs[0] = outputFrom(f.Outputs[0], at.origin)
	}
	if err != nil {
		return nil, query, err
	}
	d, beyond := doubtOf(f.Scope)
	d.widen(&f.Outputs[0])
	f.Findings = append(findings, beyond...)
	return f, query, nil
}

// refuse names the first part of a request that only a model of a plant can follow.
func (r *Runner) refuse(req model.Request) error {
	for _, part := range []struct {
		name  string
		given bool
	}{
		{"simulator", req.Simulator != ""},
		{"propagate", req.Feedback != ""},
		{"samples", req.Samples != 0 && !req.Keep},
		{"limit", len(req.Limits) > 0},
		{"raw", req.Raw},
		{"steps", req.Ahead > 1},
		{"start-from", req.Start.From == model.Steady},
		{"start-from", req.HasData() && req.Start.From != model.OwnRows && len(r.Model.Regressors) == 0},
	} {
		if part.given {
			return fmt.Errorf("%s is for a GP-NARX model, and this is a series model; leave it out", part.name)
		}
	}
	return nil
}

// request takes rows from a point on, with the regressors and then the series. The first known are the history.
func (r *Runner) request(rows linalg.Matrix, start, known int) (sdk.SeriesRequest, error) {
	return r.requestOn(r.Model.Timeline, rows, start, known)
}

func (r *Runner) requestOn(line Timeline, rows linalg.Matrix, start, known int) (req sdk.SeriesRequest, err error) {
	m := r.Model
	req = sdk.SeriesRequest{
		Job:     r.job,
		Fit:     m.Fit,
		Kernel:  r.kernel,
		History: column(rows.RowRange(0, known), len(m.Regressors)),
		Start:   start,
	}
	req.Covariates, err = line.covariates(start, m.regressorNames(), rows)
	return req, err
}

func (r *Runner) scope(req model.Request, at placed) model.Scope {
	m, end := r.Model, at.record.Values.Rows
	s := model.Scope{
		Record:      at.record,
		Columns:     slices.Clone(r.columns),
		Ahead:       req.Ahead,
		StartedFrom: req.Start.String(),
	}
	for j, signal := range at.record.Signals {
		s.Columns[j].Signal, s.Columns[j].Unbounded = signal, true
	}
	if s.History = at.values.RowRange(0, at.origin); !m.ticks() && at.origin > 0 {
		s.HistoryTime = at.line.axis(at.start, at.origin)
	}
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
		if pairs, equal := m.overlap(column(at.values, len(m.Regressors))[from:], at.start+from); 2*equal > pairs {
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
