package narx

import (
	"context"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/sdk"
)

// Baseline implements [model.Baseliner] with a least-squares linear model.
func (r *Runner) Baseline(ctx context.Context, req model.Request) (freeRun, oneStep []model.Prediction, err error) {
	m := r.Model
	p, err := r.plan(ctx, req)
	lacksRows := func(run sdk.Run) bool {
		linear := []Running{{Member: Member{Layout: m.Linear.Layout}}}
		return run.Start < m.Linear.Layout.MaxLag() || !canStart(linear, p.Segments[run.Segment], run.Start)
	}
	if err != nil || m.Linear == nil || slices.ContainsFunc(p.Runs, lacksRows) {
		return nil, nil, err
	}
	freeRun, oneStep = make([]model.Prediction, m.outputs()), make([]model.Prediction, m.outputs())
	for _, run := range p.Runs {
		segment := p.Segments[run.Segment]
		m.appendRun(freeRun, run, m.Linear.FreeRun(segment, run.Start))
		m.appendRun(oneStep, run, m.Linear.Predict(segment, 1))
	}
	return freeRun, oneStep, nil
}

// appendRun adds a run's rows of a scaled prediction to each output's, in the data's units.
func (m *Model) appendRun(outputs []model.Prediction, run sdk.Run, scaled arx.Prediction) {
	for o := range outputs {
		c, p := m.outputColumn(o), &outputs[o]
		for t := run.Start + run.Skip; t < run.Start+run.Steps; t++ {
			p.Mean = append(p.Mean, c.Offset+c.Scale*scaled.Mean.At(o, t))
			p.SD = append(p.SD, c.Scale*scaled.SD.At(o, t))
		}
	}
}
