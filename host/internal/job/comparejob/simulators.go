package comparejob

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/narxjob"
)

// simulation returns the free run that the simulators are compared on.
func (c *Compare) simulation() *narxjob.Simulate {
	s := &narxjob.Simulate{
		Reading: narxjob.Reading{Model: c.Model, Data: c.Data, Inputs: c.Inputs, Outputs: c.Outputs, Init: c.Init, Options: c.Options},
		Drawing: c.Drawing,
	}
	if s.Pictures = c.pictures(); c.Model == "" && len(c.Data) > 1 {
		s.Model, s.Data = c.Data[0], c.Data[1:]
	}
	return s
}

func (c *Compare) validateSimulators() error {
	if len(c.Simulator) == 0 {
		return errors.New("there is nothing to compare; repeat --simulator, --kernel or --approximation for each candidate")
	}
	if n := c.trials(); n < 1 || n > compare.MaxTrials {
		return fmt.Errorf("repeats must be between 1 and %d, not %d", compare.MaxTrials, n)
	}
	if err := refuse(config.Fields(&c.Folded), "is for cross-validation, which needs --kernel or --approximation; simulators are compared on a fitted model"); err != nil {
		return err
	}
	return c.simulation().Validate()
}

func (c *Compare) openSimulators(ctx context.Context, env job.Env) (study, error) {
	simulation := c.simulation()
	if simulation.Model == "" { // Only now is it known that no earlier step of a job gave one.
		return nil, job.Usagef("simulators are compared on a model and data: gpx compare MODEL DATA --simulator NAME")
	}
	runner, run, err := simulation.Prepare(ctx, env)
	if err != nil {
		return nil, err
	}
	c.data = run.Data
	sampling := c.Sampling("")
	s := &compare.Simulators{
		Runner: runner, Record: run.Data.Record, Plan: run.Plan, Candidates: c.Simulator,
		Reference: c.Reference, Samples: sampling.Samples, Feedback: sampling.Feedback,
	}
	return s, s.Check(ctx)
}
