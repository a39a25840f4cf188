package series

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// training is a model that has its rows and its plugins, and may be yet to be fitted.
type training struct {
	Runner
	labels   model.Labels // of the rows, without closed times
	periods  []float64
	given    bool            // the user gave the periods
	strays   []string        // the times of the values that were left out, since the series is otherwise closed then
	findings []model.Finding // in the rows
	teaches  bool            // its fit is a lesson for other series
	siblings []sdk.State
}

// prepare connects a spec, and lays a record out for it.
func (e Engine) prepare(ctx context.Context, r model.Record, s Spec) (*training, error) {
	if err := checkRecord(r); err != nil {
		return nil, err
	}
	r, findings := r.Admit()
	c, err := e.connect(ctx, s.on(r))
	if err == nil && r.Inputs > 0 {
		err = c.needs(sdk.Regresses)
	}
	if err != nil {
		return nil, err
	}
	m := &Model{Column: r.Signals[r.Inputs].Name, Unit: r.Signals[r.Inputs].Unit}
	if r.Time != nil {
		m.Clock = new(r.Time.Clock())
	}
	if r.Uneven {
		if m.recorded = timesOf(r); !c.remote.Info.Has(sdk.Uneven) {
			return nil, r.Errorf("the times are uneven, and series model %q needs even ones; give --resample STEP",
				c.remote.Info.Name)
		}
		if len(s.Periods) > 0 {
			return nil, r.Errorf(
				"--period counts rows, and the times are uneven; leave it out, or give --resample STEP",
			)
		}
	}
	if s.hasHolidays() && !m.dated() {
		return nil, r.Errorf("holidays need dates; name their column with --time, or give --start and --every")
	}
	// A model's own options may count points, and those are points of the even grid.
	if len(c.job.Options) == 0 && !c.general {
		m.findClosure(r)
	}
	r, strays, err := m.open(r, func(float64) bool { return true })
	if err != nil {
		return nil, err
	}
	absent, err := checkAbsent(r)
	if err != nil {
		return nil, err
	}
	m.Series, m.FirstRow, m.NextRow = r.Column(r.Inputs), r.RowNumber(0), r.RowNumber(r.Values.Rows-1)+1
	m.Inputs = r.Values.Slice(0, r.Values.Rows, 0, r.Inputs).Clone()
	for j, signal := range r.Signals {
		if !slices.ContainsFunc(r.Column(j), func(v float64) bool { return !math.IsNaN(v) }) {
			return nil, r.Errorf("column %q holds no value", signal.Name)
		}
		if slices.Contains(model.Names(r.Signals[:j]), signal.Name) {
			return nil, r.Errorf("column %q is named twice among the series and its regressors", signal.Name)
		}
		if j < r.Inputs {
			m.Regressors = append(m.Regressors, model.ColumnOf(signal, r.Column(j)))
		}
	}
	if s.hasHolidays() {
		if err := m.setHolidays(s); err != nil {
			return nil, err
		}
	}
	t := &training{
		Runner: Runner{m, c, e.Engine, m.columns()}, labels: r.Labels, periods: m.cycles(s.Periods),
		given: len(s.Periods) > 0, strays: strays, findings: append(findings, absent...),
	}
	if len(s.Periods) == 1 {
		c.offerPeriod(t.periods[0])
	}
	return t, nil
}

// before returns the training on the first rows alone.
func (t *training) before(rows int) *training {
	earlier, m := *t, *t.Model
	m.Series, m.Inputs, earlier.Model = m.Series[:rows], m.Inputs.RowRange(0, rows), &m
	return &earlier
}

func (t *training) fitRequest() (req sdk.SeriesFitRequest, err error) {
	req = sdk.SeriesFitRequest{
		Job: t.job, Series: t.Model.Series, Kernel: t.kernel, Params: t.hypers, GeneralKernel: t.general,
		Periods: t.periods, PeriodsGiven: t.given, Teach: t.teaches, Siblings: t.siblings,
	}
	req.Covariates, err = t.Model.covariates(0, t.Model.regressorNames(), t.Model.Inputs)
	return req, err
}

// train fits the model to its rows.
func (t *training) train(ctx context.Context) error {
	if math.IsNaN(score.BaselineOf(t.Model.Series).Mean) {
		return errors.New("no row has a value")
	}
	req, err := t.fitRequest()
	if err != nil {
		return err
	}
	release, err := t.reserve(ctx, t.engine, len(req.Series), len(req.Regressors))
	if err != nil {
		return err
	}
	defer release()
	t.Model.Fit, err = t.fit(ctx, req)
	// One that states no need of a kernel may still have read it, which its fitted parameters then show.
	unread := len(t.kernel.Terms) > 0 && !takesKernel(t.remote.Info) && len(t.Model.Fit.KernelParams) == 0
	if err == nil && !t.teaches && unread {
		return unreadKernel(t.remote.Info)
	}
	t.Model.Fit.Notes = append(t.Model.Fit.Notes, t.Model.holidayNotes()...)
	if len(t.strays) > 0 {
		note := fmt.Sprintf("left out %s, from %s on, at times of the week when the series is otherwise closed",
			words.Count(len(t.strays), "value"), t.strays[0])
		t.Model.Fit.Notes = append(t.Model.Fit.Notes, note)
	}
	return err
}
