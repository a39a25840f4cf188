package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/narxjob"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

type narxModel struct {
	engine narx.Engine
	model  *narx.Model
	runner *narx.Runner
}

func (n *narxModel) connect(ctx context.Context) (err error) {
	n.runner, err = n.engine.Load(ctx, n.model)
	return err
}

func (n *narxModel) names() []string {
	var names []string
	for _, c := range n.model.Columns {
		names = append(names, c.Name)
	}
	return names
}

func (n *narxModel) describe() description {
	names, layout := n.names(), n.model.Layout
	return description{narx.Kind, names[:layout.Inputs], names[layout.Inputs:], layout.MaxLag()}
}

// check also starts the simulator, so that the first request does not wait for it.
func (n *narxModel) check(ctx context.Context, s Settings) error {
	sampling, _, err := n.resolve(s)
	if err == nil {
		_, err = n.runner.Settle(ctx, narx.Plan{Runs: []sdk.Run{{Steps: 1}}}, sampling)
	}
	return err
}

func (n *narxModel) resolve(s Settings) (narx.Sampling, narx.Bands, error) {
	simulate := narxjob.Simulate{Simulator: s.Simulator, Drawing: s.Drawing, Presenting: narxjob.Presenting{Banding: s.Banding, Limit: s.Limit}}
	return simulate.Asked(n.model)
}

func (n *narxModel) forecast(ctx context.Context, r request) (*bands, error) {
	sampling, asked, err := n.resolve(r.Settings)
	if err != nil {
		return nil, err
	}
	past, planned, err := n.rows(r)
	if err != nil {
		return nil, err
	}
	outputs, samples := len(n.model.Outputs), cmp.Or(sampling.Samples, n.engine.Defaults.Samples)
	if err := r.checkSize(planned.Rows, outputs); err != nil {
		return nil, err
	}
	if samples*planned.Rows*outputs > MaxDraws {
		return nil, fmt.Errorf("%d samples of %d steps are more than %d values, the limit for a request; lower samples, or use gpx simulate", samples, planned.Rows, MaxDraws)
	}
	n.runner.Engine.Seed = r.Seed
	f, err := n.runner.Forecast(ctx, past, planned, sampling, asked)
	if err != nil {
		return nil, err
	}
	b := &bands{Diverged: f.Diverged}
	for o, s := range f.Series {
		b.Outputs = append(b.Outputs, job.Entry[output]{Name: n.model.OutputColumn(o).Name, Value: outputOf(s, f.Levels, r.Level)})
	}
	for l, c := range f.Crossings {
		crossing := limit{Limit: r.Limit[l], AnyStep: score.Wilson(c.AnyStep, f.Samples, 0.95)}
		for _, count := range c.PerStep {
			crossing.PerStep = append(crossing.PerStep, float64(count)/float64(f.Samples))
		}
		b.Limits = append(b.Limits, crossing)
	}
	return b, nil
}

func (n *narxModel) rows(r request) (past, planned linalg.Matrix, err error) {
	names, layout := n.names(), n.model.Layout
	if r.FirstRow != nil {
		return past, planned, errors.New("first-row is for a series model; leave it out")
	}
	if past = linalg.New(0, len(names)); r.past != nil || layout.MaxLag() > 0 {
		if past, err = rowsOf("past", r.past, names); err != nil {
			return past, planned, err
		}
	}
	if layout.Inputs == 0 {
		planned.Rows, err = r.steps()
		return past, planned, err
	}
	if planned, err = rowsOf("plan", r.plan, names[:layout.Inputs]); err != nil {
		return past, planned, err
	}
	if planned.Rows == 0 {
		return past, planned, errors.New("the plan is empty; give each input a value for each step")
	}
	if r.Horizon != nil && *r.Horizon != planned.Rows {
		return past, planned, fmt.Errorf("horizon is %d, but the plan has %s; leave horizon out", *r.Horizon, job.Count(planned.Rows, "step"))
	}
	return past, planned, nil
}
