package benchmark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series"
)

// Backtest scores forecasts of the last windows of series. Each is cut off at the window before its fit sees it,
// and no method has a say in the rows or the season, so that all are scored alike.
type Backtest struct {
	Engine                   series.Engine
	Spec                     series.Spec
	Season, Horizon, Windows int
	Pool                     bool
}

// tested is a series with the forecasts so far.
type tested struct {
	series.Series
	rows      []int     // of the record, without the times that its file skips
	y         []float64 // at those
	origins   []int     // in y
	forecasts map[int]score.Prediction
}

// Score returns the means over the series, beside those of the seasonal naive forecast.
func (b Backtest) Score(ctx context.Context, all []series.Series) (Cell, error) {
	tests, windows := make([]tested, len(all)), 0
	for i, one := range all {
		var err error
		if tests[i], err = b.layOut(one); err != nil {
			return Cell{}, inSeries(one.ID, err)
		}
		windows = max(windows, len(tests[i].origins))
	}
	for back := 1; back <= windows; back++ {
		if err := b.forecast(ctx, tests, back); err != nil {
			return Cell{}, err
		}
	}
	var own, naive []score.Scaled
	for _, t := range tests {
		made := func(origin int) (score.Prediction, error) { return t.forecasts[origin], nil }
		scored, err := backtest.Run(t.y, b.Season, b.Horizon, b.Windows, made)
		if err != nil {
			return Cell{}, err
		}
		own, naive = append(own, scored.Model), append(naive, scored.Naive)
	}
	baseline := Baseline{seasonalNaive, scaled(score.MeanScaled(naive))}
	return Cell{Scores: scaled(score.MeanScaled(own)), Baselines: []Baseline{baseline}}, nil
}

func scaled(s score.Scaled) Scores {
	return Scores{Error: s.MASE, Interval: s.MSIS, Coverage: s.Coverage95}
}

func (b Backtest) layOut(one series.Series) (tested, error) {
	t, r := tested{Series: one, forecasts: map[int]score.Prediction{}}, one.Past
	if one.Err != nil {
		return t, one.Err
	}
	if r.Uneven {
		return t, r.Errorf("the times are uneven, and a season counts rows; give resample")
	}
	for row, v := range r.Column(r.Inputs) {
		if !r.Skipped(row) || r.GapsStated || !math.IsNaN(v) {
			t.rows, t.y = append(t.rows, row), append(t.y, v)
		}
	}
	if t.origins = backtest.Origins(t.y, b.Season, b.Horizon, b.Windows); len(t.origins) == 0 {
		return t, r.Errorf("%d rows are too few for a horizon of %d after a season of %d",
			len(t.y), b.Horizon, b.Season)
	}
	return t, nil
}

// forecast makes the forecasts of one window, counted from the last, for all series that have it.
func (b Backtest) forecast(ctx context.Context, tests []tested, back int) error {
	var having []tested
	var cut []series.Series
	wanted := series.Wanted{Horizon: b.Horizon, Pool: b.Pool}
	for _, t := range tests {
		if back > len(t.origins) {
			continue
		}
		origin := t.origins[len(t.origins)-back]
		window := model.Span{From: t.rows[origin-1] + 1, To: t.rows[origin+b.Horizon-1] + 1}
		having, cut = append(having, t), append(cut, before(t.Series, window))
		if t.Past.Inputs == 0 { // A model may forecast the skipped times too.
			wanted.Horizon = max(wanted.Horizon, window.Len())
		}
	}
	outlooks, err := b.Engine.Forecast(ctx, cut, b.Spec, wanted)
	if err != nil {
		return err
	}
	for i, t := range having {
		origin := t.origins[len(t.origins)-back]
		if t.forecasts[origin], err = atRows(outlooks[i], t.Past, t.rows[origin:origin+b.Horizon]); err != nil {
			return inSeries(t.ID, err)
		}
	}
	return nil
}

// before returns the series up to a window, with only the regressors in the window itself.
func before(one series.Series, window model.Span) series.Series {
	whole := one.Past
	one.Past = whole.Within(model.Span{To: window.From})
	one.Past.Values = whole.Values.RowRange(0, window.From).Clone()
	if whole.Numbers != nil {
		one.Past.Numbers = whole.Numbers[:window.From]
	}
	if whole.Inputs > 0 {
		one.Future = one.Past.Following(window.Len())
		regressors := whole.Values.Slice(window.From, window.To, 0, whole.Inputs)
		one.Future.Values.Slice(0, window.Len(), 0, whole.Inputs).CopyFrom(regressors)
	}
	return one
}

// atRows returns the median and the band that a forecast has at the times of some rows.
func atRows(o model.Outlook, r model.Record, rows []int) (p score.Prediction, err error) {
	if o.Failure != "" {
		return p, errors.New(o.Failure)
	}
	out, times, i := o.Ahead.Outputs[0], o.Ahead.Record.Time, 0
	for _, row := range rows {
		if r.Time != nil {
			t, slack := r.Time.Value(row), timeaxis.Tolerance*r.Time.Clock().MeanStep()
			for i < len(out.Mean) && times.Value(i) < t-slack {
				i++
			}
			if i == len(out.Mean) || times.Value(i) > t+slack {
				return p, r.Errorf("the model has no forecast for %s, which is a test row", r.Time.Label(row))
			}
		}
		p = p.Append(score.Prediction{Mean: out.Median[i : i+1], Lower: out.Lower[i : i+1], Upper: out.Upper[i : i+1]})
		i++
	}
	return p, nil
}

// ScoreLead takes the scores of forecasts from every held-out origin.
func ScoreLead(l backtest.Lead) Cell {
	return Cell{Scores: scoresOf(l.Scores, l.IntervalScore), Baselines: []Baseline{
		{lastValue, Scores{Error: l.Baselines.LastValue}},
		{seasonalNaive, Scores{Error: l.Baselines.SeasonalNaive}},
		{autoregressed, Scores{Error: l.Baselines.AR}},
	}}
}

// Sampled returns every k-th series, for the largest k that gives as many as are wanted, or all of them.
func (s Scoring) Sampled(all []series.Series) (taken []series.Series) {
	count := min(*cmp.Or(s.Sample, new(len(all))), len(all))
	for i := range count {
		taken = append(taken, all[i*(len(all)/count)])
	}
	return taken
}

func inSeries(id string, err error) error {
	if id == "" {
		return err
	}
	return fmt.Errorf("series %q: %w", id, err)
}
