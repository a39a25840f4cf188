package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/comparison"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
)

func (c *Compare) validateSimulators() error {
	if len(c.Simulator) == 0 {
		return errors.New(
			"there is nothing to compare; repeat --simulator, --kernel or --approximation for each candidate",
		)
	}
	const misplaced = "is for cross-validation, which needs --kernel or --approximation; " +
		"simulators are compared on a fitted model"
	return cmp.Or(
		checkCount("repeats", c.Repeats, compare.MaxTrials),
		c.Initialising.validate(),
		c.Drawing.validate(),
		job.Refuse(config.Fields(&c.Folded), misplaced),
	)
}

func (c *Compare) openSimulators(ctx context.Context, env job.Env) (study, error) {
	a := Applying{Model: c.Model, Data: c.Data, Inputs: c.Inputs, Outputs: c.Outputs, Options: c.Options}
	if c.Model == "" { // Only now is it known that no earlier step of a job gave one.
		if len(c.Data) == 1 {
			return nil, job.Usagef(
				"simulators are compared on a model and data: gpx compare MODEL DATA --simulator NAME",
			)
		}
		a.Model, a.Data = c.Data[0], c.Data[1:]
	}
	m, err := narx.Open(a.Model)
	if err != nil {
		return nil, err
	}
	s := &compare.Simulators{Model: m, Candidates: c.Simulator, Reference: c.Reference}
	if s.Engine.Engine, err = env.Engine(ctx); err != nil {
		return nil, err
	}
	if s.Request, err = a.ownRows(ctx, env, m.Info(), c.Init); err != nil {
		return nil, err
	}
	s.Request.Sampling, c.data, c.model = c.sampling(""), s.Request.Data, m
	return s, s.Check(ctx)
}

func (c *Compare) validateModels() error {
	switch n := c.trials(); {
	case len(c.Outputs) == 0:
		return errors.New("--outputs is missing: kernels and approximations are compared on data, not on a model, " +
			"so name its columns")
	case len(c.Simulator) > 1:
		return errors.New(
			"cross-validation takes one --simulator, for its free runs; compare simulators on a fitted model",
		)
	case n < 2 || n > compare.MaxTrials:
		return fmt.Errorf("folds must be between 2 and %d, not %d", compare.MaxTrials, n)
	}
	const misplaced = "is for comparing simulators, and does not go with --kernel or --approximation"
	return cmp.Or(job.Refuse(config.Fields(&c.Sampled), misplaced), c.Structure.validate(), c.Drawing.validate())
}

func (c *Compare) openModels(ctx context.Context, env job.Env) (_ study, err error) {
	v := &compare.CrossValidation{Folds: c.trials(), Sampling: c.sampling(orDefault(c.Simulator)[0])}
	if v.Engine.Engine, err = env.Engine(ctx); err != nil {
		return nil, err
	}
	v.Record, _, err = readTraining(ctx, env, c.Data, c.Inputs, c.Outputs, table.Request{Options: c.Options})
	if err != nil {
		return nil, err
	}
	for _, kernel := range orDefault(c.Kernel) {
		for _, approximation := range orDefault(c.Approximation) {
			name := strings.Trim(kernel+", "+approximation, ", ")
			v.Candidates = append(v.Candidates, compare.Candidate{Name: name, Structure: c.with(kernel, approximation)})
		}
	}
	c.data = v.Record
	return v, v.Check(ctx)
}

// orDefault returns the names or, if there are none, the empty name that stands for the default.
func orDefault(names []string) []string {
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

func (c *Compare) comparesSeries() bool { return c.Column != "" }

// seriesSettings lists those that only a comparison on a series has.
func (c *Compare) seriesSettings() []config.Field {
	return slices.Concat(c.settings("series"), config.Fields(&c.Modelling), config.Fields(&c.Holding))
}

func (c *Compare) settings(names ...string) []config.Field {
	return slices.DeleteFunc(config.Fields(c), func(f config.Field) bool { return !slices.Contains(names, f.Name) })
}

func (c *Compare) validateSeries() error {
	if len(c.Data) > 1 {
		return errors.New("--column compares models of one series; name one data file")
	}
	others := slices.Concat(
		c.settings("inputs", "outputs", "simulator", "approximation", "shard"),
		config.Fields(&c.Sampled),
		config.Fields(&c.Drawing),
		config.Fields(&c.Folded),
	)
	return cmp.Or(job.Refuse(others, "is for GP-NARX models, and does not go with --column"), checkHoldout(c.Holdout))
}

func (c *Compare) runSeries(ctx context.Context, env job.Env) (_ job.Result, err error) {
	s := compare.Series{Models: c.Series, Shared: c.shared(), Kernels: c.Kernel, Holdout: c.Holdout}
	if s.Engine.Engine, err = env.Engine(ctx); err != nil {
		return nil, err
	}
	if s.Record, _, err = readTraining(ctx, env, c.Data, nil, []string{c.Column}, asSeries(c.Options, 0)); err != nil {
		return nil, err
	}
	if len(s.Models) == 0 && s.Record.Uneven {
		s.Models = []string{s.Engine.Defaults.Signal}
	} else if len(s.Models) == 0 {
		s.Models = []string{s.Engine.Defaults.ComparedSeries}
	}
	fits, err := s.Run(ctx)
	if err != nil {
		return nil, asUsage(err)
	}
	return c.present(env, comparison.Series(fits))
}
