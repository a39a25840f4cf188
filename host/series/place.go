package series

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// joinCycles is the longest break, in periods, over which the training series still counts as history.
const joinCycles = 10

// placed is a request's rows on the training series' timeline.
type placed struct {
	line   Timeline      // with their times, if those are uneven
	values linalg.Matrix // the past and then the rows to forecast: points × regressors and series
	start  int           // the point of the first of them
	origin int           // the index in values of the first row to forecast
	record model.Record  // that holds the rows to forecast
	first  int           // of them, in the record
	leads  leads         // of them, among the values from the origin on
}

func (m *Model) place(req model.Request) (placed, error) {
	if len(m.Regressors) > 0 && !req.HasData() {
		return placed{}, fmt.Errorf("the model needs the regressor %q in the rows to forecast; give them with --future",
			m.Regressors[0].Name)
	}
	if req.Start.From == model.Prior {
		fresh := m.blank(0, cmp.Or(req.Horizon, len(m.Series)), m.FirstRow)
		return placed{line: m.Timeline, values: fresh.Values, record: fresh}, nil
	}
	own := req.HasData() && req.Start.From == model.OwnRows
	known, start, err := m.Training(), 0, error(nil)
	switch {
	case req.Start.Stream != nil:
		known = req.Start.Past
	case own:
		known, start, err = m.placeKnown(req.Data, req.Start.FirstRow)
	case req.Start.From == model.PastRows:
		known, start, err = m.placeKnown(req.Start.Past, req.Start.FirstRow)
	case req.Start.FirstRow != nil:
		err = errors.New("first-row places the past, and there is none")
	}
	if err != nil {
		return placed{}, err
	}
	line, history, first := m.history(known, start)
	if s := req.Start.Stream; s != nil {
		line, history, first = m.resumed(*s, known.Values)
	}
	if own {
		init := *cmp.Or(req.Start.Init, new(0))
		if init >= known.Values.Rows {
			return placed{}, known.Errorf("too few rows: the first %d start the run, and there are %d",
				init, known.Values.Rows)
		}
		if req.Ahead == 0 {
			err = checkRegressors(known, init)
		}
		return placed{line, history, first, history.Rows - known.Values.Rows + init, known, init, nil}, err
	}
	if req.Start.Stream == nil && math.IsNaN(score.BaselineOf(known.Column(known.Inputs)).Mean) {
		return placed{}, known.Errorf("column %q holds no value to forecast from", known.Signals[known.Inputs].Name)
	}
	ahead, open := line.following(known, first+history.Rows, cmp.Or(req.Horizon, req.Data.Values.Rows))
	if req.HasData() {
		if ahead, err = m.planned(ahead, req); err != nil {
			return placed{}, err
		}
	}
	return placed{line, model.Stack(history, open.spread(ahead.Values)), first, history.Rows, ahead, 0, open}, nil
}

// placeKnown returns rows with measurements, without closed times, and the point of the first.
func (m *Model) placeKnown(r model.Record, firstRow *int) (_ model.Record, start int, err error) {
	if err := checkRecord(r); err != nil {
		return r, 0, err
	}
	if r.Inputs != len(m.Regressors) {
		return r, 0, r.Errorf("it has %d regressors, and the model %d", r.Inputs, len(m.Regressors))
	}
	if m.uneven() {
		if firstRow != nil {
			return r, 0, errors.New("the times of the rows place them; leave out first-row")
		}
		return r, 0, m.checkTimed(r)
	}
	trained := func(t float64) bool { return t >= m.Clock.First && t < m.times(len(m.Series), 1)[0] }
	if r, _, err = m.open(r, trained); err == nil {
		start, err = m.locate(r, firstRow)
	}
	if err == nil && r.Time == nil {
		r.Time = m.axis(start, r.Values.Rows)
	}
	return r, start, err
}

// blank returns count rows without values, from a point and a row number.
func (m *Model) blank(point, count, row int) model.Record {
	r := model.Blank(append(model.Signals(m.Regressors), m.signal()), len(m.Regressors), count, row, nil)
	r.Time = m.axis(point, count)
	return r
}

// following returns blank rows after some, from a point on.
func (l Timeline) following(known model.Record, next, count int) (model.Record, leads) {
	r, open := known.Following(count), l.openLeads(next, count)
	if !l.ticks() || open != nil {
		r.Time = l.Clock.AxisAt(open.pick(l.times(next, open.points(count))))
	}
	return r, open
}

// planned fills the rows ahead from the request's data: by their times if both have some, else in order.
// Without a horizon, they end where the data does.
func (m *Model) planned(ahead model.Record, req model.Request) (model.Record, error) {
	plan := req.Data
	if err := checkRecord(plan); err != nil {
		return ahead, err
	}
	timed, row := plan.Time != nil && ahead.Time != nil && plan.Time.IsDate() == ahead.Time.IsDate(), 0
	for i := range ahead.Values.Rows {
		if timed {
			t, slack := ahead.Time.Value(i), timeaxis.Tolerance*ahead.Time.Clock().MeanStep()
			for row < plan.Values.Rows && plan.Time.Value(row) < t-slack {
				row++
			}
			if row < plan.Values.Rows && plan.Time.Value(row) > t+slack {
				continue
			}
		}
		if row < plan.Values.Rows {
			copy(ahead.Values.Row(i), plan.Values.Row(row))
			row++
		} else if req.Horizon == 0 && i > 0 {
			ahead.Values, ahead.Experiments = ahead.Values.RowRange(0, i), []model.Span{{To: i}}
			break
		}
	}
	ahead.Source = plan.Source
	return ahead, checkRegressors(ahead, 0)
}

// checkRegressors names the first row to forecast that lacks one.
func checkRegressors(r model.Record, first int) error {
	for i := first; i < r.Values.Rows; i++ {
		if j := slices.IndexFunc(r.Values.Row(i)[:r.Inputs], math.IsNaN); j >= 0 {
			when := ""
			if r.Time != nil {
				when = ", " + r.Time.Label(i) + ","
			}
			return r.Errorf("row %d of the forecast%s has no value of the regressor %q; give one for every row",
				i-first+1, when, r.Signals[j].Name)
		}
	}
	return nil
}

// history returns some rows after the training rows that lead up to them, and the point at which that starts.
func (m *Model) history(r model.Record, start int) (Timeline, linalg.Matrix, int) {
	if m.uneven() {
		m = m.leadingUpTo(r)
		start = len(m.Series)
	}
	missed := start - len(m.Series)
	if start <= 0 || missed > joinCycles*max(m.Fit.Period, 1) {
		return m.Timeline, r.Values, start
	}
	before := m.values().RowRange(0, min(start, len(m.Series)))
	return m.Timeline, model.Stack(before, model.Gaps(max(missed, 0), r.Values.Cols), r.Values), 0
}
