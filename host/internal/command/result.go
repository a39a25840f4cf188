package command

import (
	"context"

	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
)

// result is a finished run, with all that its files and its summary need.
type result struct {
	info     model.Info
	request  model.Request
	forecast *model.Forecast
	verdict  verdict.Verdict
	jobText  string // that repeats it
	// load is called only for a page, so that a merge otherwise needs no plugin.
	load func() (loaded, error)
}

// run makes a forecast and judges it. The forecast must be closed.
func (l loaded) run(ctx context.Context, req model.Request) (result, error) {
	f, err := l.runner.Run(ctx, req)
	if err != nil {
		return result{}, err
	}
	linear, err := l.linearErrors(ctx, req, f.Scope)
	if err != nil {
		f.Close()
		return result{}, err
	}
	return result{
		info: l.info, request: req, forecast: f, verdict: verdict.Judge(f, l.info.Findings, linear),
		load: func() (loaded, error) { return l, nil },
	}, nil
}

// linearErrors returns, by output, the RMSE of the model's linear baseline in the same free run.
// There are none without a baseline, or without measurements.
func (l loaded) linearErrors(ctx context.Context, req model.Request, s model.Scope) (rmse []score.Value, err error) {
	baseliner, ok := l.runner.(model.Baseliner)
	if !ok || req.Ahead > 0 || len(s.Record.Segments()) == 0 {
		return nil, nil
	}
	freeRun, _, err := baseliner.Baseline(ctx, req)
	for o, p := range freeRun {
		rmse = append(rmse, score.Compute(s.Measured(o), p, score.Baseline{}).RMSE)
	}
	return rmse, err
}

func (r result) outcome() *present.Outcome {
	o := present.OutcomeOf(r.forecast, r.verdict)
	o.Provenance = r.forecast.Provenance(r.info)
	return o
}

func (l loaded) provenance() present.Provenance {
	return present.Provenance{Components: plugins.Uses(l.info.Components)}
}
