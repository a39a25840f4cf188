package compare

import (
	"context"
	"errors"
	"math"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/plugins"
)

var undefined = score.Value(math.NaN())

func newPart(u Unit, name string, m model.Info) Part {
	p := Part{Unit: u, Name: name, Provenance: plugins.Uses(m.Components)}
	for _, c := range m.Outputs {
		p.Outputs = append(p.Outputs, Measured{Name: c.Name, Distance: undefined})
	}
	return p
}

// scoreFreeRun scores a draw with the posterior's own bands. Divergence is a finding, not an error.
func (p *Part) scoreFreeRun(ctx context.Context, e narx.Engine, d *sampling.Draw) error {
	p.Simulator, p.Provenance = d.Origin.Simulator, append(p.Provenance, *d.Origin.SimulatedBy)
	f, err := d.Forecast(ctx, model.Bands{Raw: true}, model.Sampling{}, e.Job(nil).Workers)
	if diverged, ok := errors.AsType[*model.DivergedError](err); ok {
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
		p.Outputs[o].FreeRun = new(f.Scores(o))
	}
	return nil
}
