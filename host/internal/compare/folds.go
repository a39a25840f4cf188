package compare

import (
	"context"
	"fmt"
	"time"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
)

// Candidate is a model to cross-validate.
type Candidate struct {
	Name string
	narx.Structure
}

// CrossValidation compares models by blocked k-fold cross-validation: each is fitted without one block
// of consecutive rows, and scored on that block. No regressor reaches across a block's edge.
type CrossValidation struct {
	Engine     narx.Engine
	Record     narx.Record
	Candidates []Candidate
	Folds      int
	Sampling   narx.Sampling // of the free runs

	folds [][]folds.Fold // by candidate
}

// Check refuses folds too short to score, and candidates that are unknown or cannot fit in memory.
func (c *CrossValidation) Check(ctx context.Context) error {
	c.folds = make([][]folds.Fold, len(c.Candidates))
	for i, candidate := range c.Candidates {
		layout, err := candidate.PlainLayout(c.Record)
		if err != nil {
			return err
		}
		if c.folds[i], err = folds.Blocks(c.Record, c.Folds, layout.MaxLag()); err != nil {
			return err
		}
		if err := c.Engine.Check(ctx, c.folds[i][0].Training, candidate.Structure, c.Sampling.Simulator); err != nil {
			return err
		}
	}
	return nil
}

// Run does one unit of a comparison that has passed Check.
func (c *CrossValidation) Run(ctx context.Context, u Unit) (Part, error) {
	candidate := c.Candidates[u.Candidate]
	part, err := c.fold(ctx, u, candidate)
	if err != nil {
		return part, fmt.Errorf("%s, fold %d: %w", candidate.Name, u.Trial+1, err)
	}
	return part, nil
}

func (c *CrossValidation) fold(ctx context.Context, u Unit, candidate Candidate) (Part, error) {
	fold, start := c.folds[u.Candidate][u.Trial], time.Now()
	m, err := c.Engine.Train(ctx, fold.Training, candidate.Structure)
	if err != nil {
		return Part{}, err
	}
	part := newPart(u, candidate.Name, m.Info())
	part.Seconds = time.Since(start).Seconds()
	runner, err := c.Engine.Load(ctx, m)
	if err != nil {
		return part, err
	}
	f, err := runner.Run(ctx, model.Request{Data: fold.Held, Ahead: 1})
	if err != nil {
		return part, err
	}
	part.Steps = len(f.Rows)
	for o := range part.Outputs {
		part.Outputs[o].OneStep = new(f.Scores(o))
	}
	if !m.Info().FeedsBack { // Its free run is its prediction.
		return part, nil
	}
	d, err := runner.Draw(ctx, model.Request{Data: fold.Held, Sampling: c.Sampling}, sampling.Options{})
	if err != nil {
		return part, err
	}
	defer d.Close()
	err = part.scoreFreeRun(ctx, c.Engine, d)
	return part, err
}
