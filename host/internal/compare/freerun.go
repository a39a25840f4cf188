package compare

import (
	"context"
	"errors"
	"math"

	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/narx"
)

var undefined = score.Value(math.NaN())

func newPart(u Unit, name string, m *narx.Model) Part {
	p := Part{Unit: u, Name: name}
	for o := range m.Outputs {
		p.Outputs = append(p.Outputs, Measured{Name: m.OutputColumn(o).Name, Distance: undefined})
	}
	return p
}

// scoreFreeRun scores a draw with the posterior's own bands. Divergence is a finding, not an error.
func (p *Part) scoreFreeRun(ctx context.Context, r *narx.Runner, record narx.Record, plan narx.Plan, d *narx.Draw) error {
	p.Simulator = d.Simulator
	f, err := r.Model.Summarise(ctx, plan, d, narx.Bands{Raw: true}, r.Engine.Job(nil).Workers)
	if diverged, ok := errors.AsType[*narx.DivergedError](err); ok {
		p.Diverged, p.Lost = true, diverged.Lost
		for o := range p.Outputs {
			p.Outputs[o].FreeRun = new(score.Compute(nil, score.Prediction{}, score.Baseline{})) // all undefined
		}
		return nil
	}
	if err != nil {
		return err
	}
	p.Lost = f.Diverged
	for o := range p.Outputs {
		p.Outputs[o].FreeRun = new(r.Model.Score(f, record, o))
	}
	return nil
}

// isStatic reports whether a model reads none of its own outputs.
func isStatic(m *narx.Model) bool {
	return !m.Layout.FeedsBack()
}
