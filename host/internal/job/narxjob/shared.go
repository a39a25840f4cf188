package narxjob

import (
	"cmp"
	"context"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/narx"
)

// Prepare loads the model, reads the data and plans the free runs.
func (s *Simulate) Prepare(ctx context.Context, env job.Env) (*narx.Runner, Run, error) {
	runner, err := s.load(ctx, env)
	if err != nil {
		return nil, Run{}, err
	}
	run, err := s.plan(ctx, runner)
	return runner, run, err
}

// Resolve returns the structure for a record, with plain orders for the lags that are left open.
func (s Structure) Resolve(r narx.Record, kernel, approximation string) (narx.Structure, error) {
	return s.resolve(r, kernel, approximation)
}

// Sampling returns the settings for one simulator.
func (d Drawing) Sampling(simulator string) narx.Sampling { return d.sampling(simulator) }

// Locate puts the file's name, and its own row numbers, into an error about the record.
func (d Data) Locate(err error) error { return d.locate(err) }

// Asked checks how to draw samples from a model and what to make of them, and returns both.
func (s *Simulate) Asked(m *narx.Model) (narx.Sampling, narx.Bands, error) {
	if err := cmp.Or(s.Drawing.validate(), s.Banding.validate()); err != nil {
		return narx.Sampling{}, narx.Bands{}, err
	}
	bands, err := s.bands(m)
	return s.sampling(s.Simulator), bands, err
}
