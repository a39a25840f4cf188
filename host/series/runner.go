package series

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Runner is a model connected to its plugins. It lasts as long as the engine's session.
type Runner struct {
	Model *Model
	*component
}

// Load connects a model, and refuses it if a plugin is missing or its kernel now computes other values.
func Load(ctx context.Context, e narx.Engine, m *Model) (*Runner, error) {
	remote, err := e.Plugins.Connect(ctx, sdk.KindSeries, m.Component.Name)
	if err != nil {
		return nil, fmt.Errorf("the model needs series model %q from plugin %s %s: %w", m.Component.Name, m.Component.Plugin, m.Component.Version, err)
	}
	c := &component{plugins: e.Plugins, remote: remote, job: e.Job(m.Component.Options)}
	if m.Kernel != nil {
		if c.kernel, err = e.LoadKernel(ctx, m.Kernel); err != nil {
			return nil, err
		}
	}
	return &Runner{m, c}, nil
}

// Prediction holds a Gaussian for each row of some data.
type Prediction struct {
	*Data
	score.Prediction
	// Scores leaves out the first Unscored rows, which have less than a cycle before them.
	Scores      score.Scores
	Unscored    int
	TrainedRows int // scored rows that the model was trained on
}

// Predict predicts each row from those before it. Start is what [Model.Locate] returns.
func (r *Runner) Predict(ctx context.Context, d *Data, start int) (*Prediction, error) {
	m := r.Model
	history, first := m.history(d.Values, start)
	all, err := r.predict(ctx, r.request(m.Fit, history, first))
	if err != nil {
		return nil, err
	}
	p := &Prediction{Data: m.timed(d, start), Prediction: from(all, start-first)}
	p.Unscored = min(len(d.Values), max(0, max(m.Fit.Period, 1)-(start-first)))
	scored := d.Values[p.Unscored:]
	p.Scores = score.Compute(scored, from(p.Prediction, p.Unscored), score.BaselineOf(m.Series))
	if pairs, equal := m.overlap(scored, start+p.Unscored); 2*equal > pairs {
		p.TrainedRows = equal
	}
	return p, nil
}

// Forecast predicts the rows that follow the data.
func (r *Runner) Forecast(ctx context.Context, d *Data, start, horizon int) (*Prediction, error) {
	if math.IsNaN(score.BaselineOf(d.Values).Mean) {
		return nil, fmt.Errorf("%s: column %q holds no value to forecast from", d.Source, d.Name)
	}
	history, first := r.Model.history(d.Values, start)
	p, err := r.forecast(ctx, sdk.ForecastRequest{
		SeriesRequest: r.request(r.Model.Fit, history, first), Origins: []int{len(history)}, Horizon: horizon})
	return &Prediction{Data: r.Model.timed(d, start).following(horizon), Prediction: p}, err
}

// Sample draws count × steps values, and returns them with their rows. The paths continue the data
// or, if that is nil, start afresh where the training series did.
func (r *Runner) Sample(ctx context.Context, d *Data, start, steps, count int) (linalg.Matrix, *Data, error) {
	m := r.Model
	if steps > MaxValues/count {
		return linalg.Matrix{}, nil, fmt.Errorf("%d paths of %d rows are more than %d values, the limit; draw fewer, with several seeds", count, steps, MaxValues)
	}
	req := sdk.SampleRequest{SeriesRequest: r.request(m.Fit, nil, 0), Steps: steps, Count: count}
	var rows *Data
	if d == nil {
		rows = blank(m.column(), m.FirstRow, steps, m.Clock)
	} else {
		req.History, req.Start = m.history(d.Values, start)
		rows = m.timed(d, start).following(steps)
	}
	paths, err := r.sample(ctx, req)
	return paths, rows, err
}

// timed gives data that has no times those of the model.
func (m *Model) timed(d *Data, start int) *Data {
	if d.Time != nil || m.Clock == nil {
		return d
	}
	timed := *d
	timed.Time = m.Clock.Shift(start).Axis()
	return &timed
}
