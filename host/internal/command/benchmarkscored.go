package command

import (
	"cmp"
	"context"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

// benchmarked is a command whose result a benchmark can score.
type benchmarked interface {
	// attempt does the work that is timed, with the model at a path if the command takes one.
	attempt(ctx context.Context, env job.Env, path string, s benchmark.Scoring) (attempted, error)
}

// attempted is work that is yet to be scored.
type attempted struct {
	provenance []plugins.Use
	score      func() (benchmark.Cell, error) // It is not timed, and has no plugins.
}

func (s *Simulate) attempt(ctx context.Context, env job.Env, path string, _ benchmark.Scoring) (attempted, error) {
	s.Model = path
	l, req, err := s.prepare(ctx, env)
	if err != nil {
		return attempted{}, err
	}
	return l.attempt(ctx, req)
}

func (p *Predict) attempt(ctx context.Context, env job.Env, path string, _ benchmark.Scoring) (attempted, error) {
	p.Model = path
	l, req, err := p.prepare(ctx, env)
	if err != nil {
		return attempted{}, err
	}
	return l.attempt(ctx, req)
}

func (l loaded) attempt(ctx context.Context, req model.Request) (attempted, error) {
	f, err := l.runner.Run(ctx, req)
	if err != nil {
		return attempted{}, err
	}
	f.Close()
	var linear, oneStep []model.Prediction
	if baseliner, ok := l.runner.(model.Baseliner); ok && req.Ahead <= 1 {
		req.Ahead = 0
		if linear, oneStep, err = baseliner.Baseline(ctx, req); f.Ahead == 1 {
			linear = oneStep
		}
	}
	if len(linear) > 0 && len(linear[0].Mean) != len(f.Rows) { // Gaps cost a prediction other rows than a free run.
		linear = nil
	}
	score := func() (benchmark.Cell, error) { return benchmark.ScorePlant(f, linear) }
	return attempted{f.Provenance(l.info), score}, err
}

func (f *Forecast) attempt(ctx context.Context, env job.Env, _ string, s benchmark.Scoring) (attempted, error) {
	work, err := f.prepare(ctx, env)
	if err != nil {
		return attempted{}, err
	}
	test := benchmark.Backtest{
		Engine: work.engine, Spec: work.spec, Pool: f.Pool,
		Season: max(given(s.Season), 1), Horizon: *f.Horizon, Windows: max(given(f.Backtest), 1),
	}
	cell, err := test.Score(ctx, s.Sampled(work.Series))
	if err != nil {
		return attempted{}, err
	}
	provenance, err := work.provenance(ctx)
	return attempted{provenance, func() (benchmark.Cell, error) { return cell, nil }}, err
}

func (f *FitSeries) attempt(ctx context.Context, env job.Env, _ string, _ benchmark.Scoring) (attempted, error) {
	shared, err := env.Engine(ctx)
	if err != nil {
		return attempted{}, err
	}
	column, how := []string{cmp.Or(f.Column, table.Value)}, asSeries(f.Options, len(f.Regressors))
	record, _, err := readTraining(ctx, env, []string{f.Data}, f.Regressors, column, how)
	if err != nil {
		return attempted{}, columnMissing(err, f.Column)
	}
	spec, err := f.spec(ctx, f.DateOrder)
	if err != nil {
		return attempted{}, err
	}
	engine, lead := series.Engine{Engine: shared}, max(given(f.Horizon), 1)
	rolling, err := engine.HoldOut(ctx, record, spec, f.Holdout, lead)
	if err != nil {
		return attempted{}, err
	}
	provenance, err := engine.Provenance(ctx, []series.Series{{Past: record}}, spec, series.Wanted{})
	score := func() (benchmark.Cell, error) { return benchmark.ScoreLead(rolling.Leads[lead-1]), nil }
	return attempted{provenance, score}, err
}

func (r *Rhythms) attempt(ctx context.Context, env job.Env, _ string, s benchmark.Scoring) (attempted, error) {
	work, err := r.prepare(ctx, env)
	if err != nil {
		return attempted{}, err
	}
	work.Series = s.Sampled(work.Series)
	var score func(rhythms []model.Rhythm) (benchmark.Cell, error)
	if r.smooths {
		source := series.Source{Path: r.Data, Options: r.Options, Column: s.Truth, ID: r.ID, Memory: env.MemoryBytes()}
		truths, err := series.ReadSignals(ctx, source)
		if err != nil {
			return attempted{}, err
		}
		score = func(rhythms []model.Rhythm) (benchmark.Cell, error) {
			return benchmark.ScoreSmoothed(rhythms, s.Sampled(truths.Series))
		}
	} else {
		truths, err := s.TruePeriods(ctx, work.IDColumn, work.Series)
		if err != nil {
			return attempted{}, err
		}
		score = func(rhythms []model.Rhythm) (benchmark.Cell, error) {
			return s.ScorePeriods(rhythms, work.Series, truths)
		}
	}
	rhythms, err := work.rhythms(ctx, 0, len(work.Series), false)
	return attempted{work.provenance, func() (benchmark.Cell, error) { return score(rhythms) }}, err
}
