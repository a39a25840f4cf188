package comparejob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/narxjob"
)

func (c *Compare) training() narxjob.Training {
	return narxjob.Training{Data: c.Data, Inputs: c.Inputs, Outputs: c.Outputs, Options: c.Options}
}

func (c *Compare) validateModels() error {
	switch n := c.trials(); {
	case len(c.Outputs) == 0:
		return errors.New("--outputs is missing: kernels and approximations are compared on data, not on a model, so name its columns")
	case len(c.Simulator) > 1:
		return errors.New("cross-validation takes one --simulator, for its free runs; compare simulators on a fitted model")
	case n < 2 || n > compare.MaxTrials:
		return fmt.Errorf("folds must be between 2 and %d, not %d", compare.MaxTrials, n)
	}
	fit := narxjob.Fit{Training: c.training(), Structure: c.Structure}
	return cmp.Or(
		refuse(config.Fields(&c.Sampled), "is for comparing simulators, and does not go with --kernel or --approximation"),
		fit.Validate(), c.simulation().Validate(),
	)
}

func (c *Compare) openModels(ctx context.Context, env job.Env) (study, error) {
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	data, err := c.training().Read(ctx)
	if err != nil {
		return nil, err
	}
	c.data = data
	v := &compare.CrossValidation{Engine: engine, Record: data.Record, Folds: c.trials(), Sampling: c.Sampling(orDefault(c.Simulator)[0])}
	for _, kernel := range orDefault(c.Kernel) {
		for _, approximation := range orDefault(c.Approximation) {
			structure, err := c.Resolve(data.Record, kernel, approximation)
			if err != nil {
				return nil, err
			}
			name := strings.Trim(kernel+", "+approximation, ", ")
			v.Candidates = append(v.Candidates, compare.Candidate{Name: name, Structure: structure})
		}
	}
	return v, data.Locate(v.Check(ctx))
}

// orDefault returns the names or, if there are none, the empty name that stands for the default.
func orDefault(names []string) []string {
	if len(names) == 0 {
		return []string{""}
	}
	return names
}
