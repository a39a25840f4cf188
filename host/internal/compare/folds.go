package compare

import (
	"context"
	"fmt"
	"time"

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
}

// Check refuses folds too short to score, and candidates that are unknown or cannot fit in memory.
func (c *CrossValidation) Check(ctx context.Context) error {
	for _, candidate := range c.Candidates {
		lag := candidate.Layout.MaxLag()
		if rows := len(c.scorable(lag)); rows < c.Folds*(lag+2) {
			return narx.DataError{Err: fmt.Errorf("too few rows: %d folds of a model that looks %d rows back need %d complete rows, and there are %d; use fewer --folds or fewer lags",
				c.Folds, lag, c.Folds*(lag+2), rows)}
		}
		if err := c.Engine.CheckFit(ctx, c.Record.Without(c.block(0, lag)), candidate.Structure, c.Sampling.Simulator); err != nil {
			return err
		}
	}
	return nil
}

// scorable lists the rows of the gap-free stretches that are longer than the largest lag.
func (c *CrossValidation) scorable(lag int) []int {
	var rows []int
	for _, s := range c.Record.Segments() {
		for row := s.From; row < s.To && s.Len() > lag; row++ {
			rows = append(rows, row)
		}
	}
	return rows
}

// block returns a fold's rows. Blocks share the scorable rows equally, so that none lies in a long gap.
func (c *CrossValidation) block(fold, lag int) narx.Span {
	rows := c.scorable(lag)
	return narx.Span{From: rows[len(rows)*fold/c.Folds], To: rows[len(rows)*(fold+1)/c.Folds-1] + 1}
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
	lag := candidate.Layout.MaxLag()
	block, start := c.block(u.Trial, lag), time.Now()
	m, err := c.Engine.Fit(ctx, c.Record.Without(block), candidate.Structure)
	if err != nil {
		return Part{}, err
	}
	part, held := newPart(u, candidate.Name, m), c.Record.Within(block)
	part.Seconds = time.Since(start).Seconds()
	runner, err := c.Engine.Load(ctx, m)
	if err != nil {
		return part, err
	}
	f, err := runner.Predict(ctx, held, lag, nil)
	if err != nil {
		return part, err
	}
	part.Steps = len(f.Rows)
	for o := range part.Outputs {
		part.Outputs[o].OneStep = new(m.Score(f, held, o))
	}
	if isStatic(m) { // Its free run is its prediction.
		return part, nil
	}
	plan, err := m.Plan(held, lag)
	if err != nil {
		return part, err
	}
	d, err := runner.Draw(ctx, plan, c.Sampling)
	if err != nil {
		return part, err
	}
	defer d.Close()
	err = part.scoreFreeRun(ctx, runner, held, plan, d)
	return part, err
}
