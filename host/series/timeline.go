package series

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series/internal/calendar"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Timeline gives the points of a series their times. Point 0 is the first one trained on.
type Timeline struct {
	Clock *table.Clock `json:"clock,omitempty"` // nil without times
	// Closed holds the times of each week at which the clock's ticks are not points.
	Closed Closure `json:"closed,omitempty"`
	// Holidays is the code of the region whose public holidays are in the calendar, if any.
	Holidays string `json:"holidays,omitempty"`
	// Calendar holds the days that are regressors, so that a model needs no table or file. It is nil without any.
	Calendar *Holidays `json:"calendar,omitempty"`

	// recorded holds the times of the points from base on, if they are uneven.
	recorded []float64
	base     int
}

func (l Timeline) dated() bool { return l.Clock != nil && l.Clock.IsDate() }

// isClosed takes a tick of the clock.
func (l Timeline) isClosed(tick int) bool {
	return len(l.Closed) > 0 && l.Closed.Has(l.Clock.Date(l.Clock.Value(tick)))
}

// isClosedAt takes a recorded time. That may have jitter, and the nearest tick has none.
func (l Timeline) isClosedAt(t float64) bool {
	return len(l.Closed) > 0 && l.isClosed(int(math.Round((t-l.Clock.First)/l.Clock.MeanStep())))
}

// times returns those of count points from the first.
func (l Timeline) times(first, count int) []float64 {
	if l.uneven() {
		return l.unevenTimes(first, count)
	}
	tick := first
	if len(l.Closed) > 0 {
		tick = 0
		for range max(first, -first) {
			tick = l.next(tick, first/max(first, -first))
		}
	}
	times := make([]float64, count)
	for i := range times {
		times[i], tick = l.Clock.Value(tick), l.next(tick, 1)
	}
	return times
}

// next returns the nearest open tick in a direction.
func (l Timeline) next(tick, direction int) int {
	for tick += direction; l.isClosed(tick); {
		tick += direction
	}
	return tick
}

// point returns the one at which a clock starts.
func (l Timeline) point(c table.Clock) (int, error) {
	ticks, err := l.Clock.StepsTo(c)
	if err != nil || len(l.Closed) == 0 {
		return ticks, err
	}
	if max(ticks, -ticks) > table.MaxRows {
		return 0, fmt.Errorf("%s is more than %d steps from %s", c.Label(0), table.MaxRows, l.Clock.Label(0))
	}
	points := 0
	for tick := min(ticks, 0); tick < max(ticks, 0); tick++ {
		if !l.isClosed(tick) {
			points += ticks / max(ticks, -ticks)
		}
	}
	return points, nil
}

// ticks reports whether each tick of the clock is a point.
func (l Timeline) ticks() bool { return len(l.Closed) == 0 && !l.uneven() }

// axis returns the times of count points from the first, or nil.
func (l Timeline) axis(first, count int) *table.Axis {
	switch {
	case l.Clock == nil:
		return nil
	case l.ticks() || count == 0:
		return l.Clock.Shift(first).Axis()
	}
	return l.Clock.AxisAt(l.times(first, count))
}

// dates returns those of count points from the first, on the wall clock.
func (l Timeline) dates(first, count int) []time.Time {
	dates := make([]time.Time, count)
	for i, t := range l.times(first, count) {
		dates[i] = l.Clock.Date(t)
	}
	return dates
}

// findClosure sets the hours and weekdays at which a record is closed.
func (l *Timeline) findClosure(r model.Record) {
	if !l.dated() || !slices.Contains(r.Numbers, -1) {
		return
	}
	present := make([]bool, r.Values.Rows)
	for i := range present {
		present[i] = !r.Skipped(i)
	}
	l.Closed = calendar.FindClosure(l.dates(0, len(present)), present, l.Clock.MeanStep())
}

// open returns a record without its rows at closed times, and the times of those among them that hold a value.
// It refuses such a value at a time that the training series does not span.
func (l Timeline) open(r model.Record, spans func(t float64) bool) (_ model.Record, strays []string, err error) {
	if len(l.Closed) == 0 || r.Time == nil {
		return r, nil, nil
	}
	var values, times []float64
	var numbers []int
	clock := r.Time.Clock()
	for i := range r.Values.Rows {
		row, t := r.Values.Row(i), r.Time.Value(i)
		switch closed := l.isClosedAt(t); {
		case closed && !math.IsNaN(row[r.Inputs]):
			if !spans(t) {
				return r, nil, r.Errorf(
					"row %d, %s, is at a time of the week when the training series was closed; delete it, or fit again",
					r.RowNumber(i), r.Time.Label(i),
				)
			}
			strays = append(strays, r.Time.Label(i))
			continue
		case closed:
			continue
		case r.Skipped(i):
			numbers = append(numbers, -1)
		default:
			numbers = append(numbers, r.RowNumber(i))
		}
		values, times = append(values, row...), append(times, t)
	}
	if len(times) == 0 {
		return r, nil, r.Errorf("every row is at a time of the week when the training series was closed")
	}
	r.Values, r.Experiments = linalg.Wrap(len(times), len(r.Signals), values), []model.Span{{To: len(times)}}
	r.Numbers, r.Time, r.Named = numbers, clock.AxisAt(times), nil
	return r, strays, nil
}

// cycles returns the periods to fit: those given, or else those that the step suggests. A given day,
// week or year may be counted with the closed times or without.
func (l Timeline) cycles(given []float64) []float64 {
	if !l.dated() || l.uneven() {
		return given
	}
	step := l.Clock.MeanStep()
	if len(given) == 0 {
		return calendar.Cycles(step, l.Closed)
	}
	var periods []float64
	for _, p := range given {
		if p = calendar.WithoutClosed(p, step, l.Closed); !slices.Contains(periods, p) {
			periods = append(periods, p)
		}
	}
	return periods
}

// covariates describes the points from the first on, given their regressors: points × names.
func (l Timeline) covariates(first int, names []string, regressors linalg.Matrix) (c sdk.Covariates, err error) {
	for j, name := range names {
		c.Regressors = append(c.Regressors, sdk.SeriesRegressor{Name: name, Values: column(regressors, j)})
	}
	if l.uneven() {
		c.Elapsed = l.elapsed(first, regressors.Rows)
	}
	if !l.dated() || regressors.Rows == 0 {
		return c, nil
	}
	dates := l.dates(first, regressors.Rows)
	c.Zone = l.Clock.Zone
	for _, date := range dates {
		_, offset := date.Zone()
		c.Times, c.Offsets = append(c.Times, float64(date.UnixMicro())/1e6), append(c.Offsets, float64(offset))
	}
	if l.Calendar == nil {
		return c, nil
	}
	if err := l.Calendar.Cover(dates); err != nil {
		return c, fmt.Errorf("the holidays of %s %w, or give --holidays a file in place of the code", l.Holidays, err)
	}
	c.Regressors = append(c.Regressors, l.Calendar.Regressors(dates, l.Clock.MeanStep())...)
	return c, nil
}

// validate checks a timeline that came from a file.
func (l Timeline) validate() error {
	if l.Clock != nil {
		if err := l.Clock.Validate(); err != nil {
			return err
		}
	}
	if !l.dated() && (l.Calendar != nil || len(l.Closed) > 0) {
		return errors.New("it has a calendar and no dates")
	}
	if l.Calendar != nil && len(l.Calendar.Events) > 2*MaxEvents {
		return errors.New("it has too many holidays")
	}
	// The first tick recurs each week, so a search for an open one ends.
	if len(l.Closed) > 0 && (!calendar.DividesDay(l.Clock.MeanStep()) || l.isClosed(0)) {
		return errors.New("its closed times do not fit its clock")
	}
	return nil
}

// column returns a copy of one.
func column(m linalg.Matrix, j int) []float64 { return model.Record{Values: m}.Column(j) }
