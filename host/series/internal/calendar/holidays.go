package calendar

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpx/gpx/sdk"
)

// Event is a public holiday, with any days off in its place, or an event of the user's.
type Event struct {
	Name string `json:"name"`
	Days Days   `json:"days"`
	// Lieu holds those of its days that stand in for one on a weekend.
	Lieu Days `json:"lieu,omitempty"`
	Own  bool `json:"own,omitempty"` // the user gave it
	// Shut says that the series has no values on its days.
	Shut bool `json:"shut,omitempty"`
}

// Holidays are the events that may have an effect on a series.
type Holidays struct {
	// FirstYear and LastYear bound the years whose public holidays are known. They are 0 without a region.
	FirstYear int     `json:"first_year,omitempty"`
	LastYear  int     `json:"last_year,omitempty"`
	Events    []Event `json:"events"`
}

// Since makes one event of the public holidays that were last kept before a time. A series that starts
// then has nothing to tell them apart by, and each would cost it three regressors. It also finds the days in lieu.
func (h Holidays) Since(start time.Time) Holidays {
	var kept []Event
	former := Event{Name: "former holidays"}
	for _, e := range h.Events {
		if e.Own || len(e.Days.Between(Day.Of(start), math.MaxInt32)) > 0 {
			e.Lieu = e.inLieu()
			kept = append(kept, e)
		} else {
			former.Days = former.Days.Union(e.Days)
		}
	}
	if len(former.Days) > 0 {
		kept = append(kept, former)
	}
	h.Events = kept
	return h
}

// inLieu returns the Fridays, Mondays and Tuesdays of a public holiday that it also has on the weekend beside them.
func (e Event) inLieu() (lieu Days) {
	isWeekend := func(date int) bool { return dateOf(date).Weekday()%time.Saturday == time.Sunday }
	for _, date := range e.Days {
		if !e.Own && !isWeekend(date) && slices.ContainsFunc(e.Days.Between(date-2, date+1), isWeekend) {
			lieu = append(lieu, date)
		}
	}
	return lieu
}

// Cover refuses rising times that reach beyond the years whose holidays are known.
func (h Holidays) Cover(times []time.Time) error {
	const known = "are known from %d to %d, and "
	first, last := times[0], times[len(times)-1]
	switch {
	case h.LastYear == 0:
		return nil
	case first.Year() < h.FirstYear:
		return fmt.Errorf(known+"the rows start on %s; leave the earlier ones out with --rows",
			h.FirstYear, h.LastYear, first.Format(time.DateOnly))
	case last.Year() > h.LastYear:
		return fmt.Errorf(known+"the rows run to %s; end them sooner with --horizon or --rows",
			h.FirstYear, h.LastYear, last.Format(time.DateOnly))
	}
	return nil
}

// Regressors returns three for each event. One marks the times that stand for its days, and the others the
// times just before and just after. A fourth marks any days off in lieu. A time stands for its day or, if the step is
// longer, for the days or months from it to the next. The step is in seconds.
//
// A day counts once. The k events that fall on it are marked 1/k each, so it has the mean of their effects,
// and it is not also the day before or after another event.
func (h Holidays) Regressors(times []time.Time, step float64) []sdk.SeriesRegressor {
	rows := rowsOf(times, step)
	sharing := map[int]float64{}
	for _, e := range h.Events {
		for _, date := range rows.near(e.Days) {
			sharing[date]++
		}
	}
	var regressors []sdk.SeriesRegressor
	for _, e := range h.Events {
		days := rows.near(e.Days)
		on, before, after := rows.mark(days, 0, sharing), rows.mark(days, -1, sharing), rows.mark(days, 1, sharing)
		for i, place := range rows.places {
			if on[i] > 0 || rows.areDays() && sharing[place] > 0 {
				before[i], after[i] = 0, 0
			}
		}
		regressors = append(regressors,
			sdk.SeriesRegressor{Name: e.Name, Group: "holidays", Values: on},
			sdk.SeriesRegressor{Name: "before " + e.Name, Group: "before_holidays", Values: before},
			sdk.SeriesRegressor{Name: "after " + e.Name, Group: "after_holidays", Values: after})
		if len(e.Lieu) > 0 && rows.areDays() { // What is true of Christmas need not be of the day off for it.
			lieu := rows.mark(rows.near(e.Lieu), 0, sharing)
			regressors = append(regressors,
				sdk.SeriesRegressor{Name: "in lieu of " + e.Name, Group: "days_in_lieu", Values: lieu})
		}
	}
	return regressors
}

// rows are rising times, each of which stands for span units from its own.
type rows struct {
	unit        Unit
	span        int
	places      []int // of the times, in the unit
	first, last int   // days, beyond which none can mark a row
}

func rowsOf(times []time.Time, step float64) rows {
	days := max(int(step/day+0.5), 1)
	r := rows{unit: Day, span: days, places: make([]int, len(times))}
	if days > 28 {
		r.unit, r.span = Month, int(step/(year/12)+0.5)
	}
	for i, t := range times {
		r.places[i] = r.unit.Of(t)
	}
	r.first, r.last = Day.Of(times[0])-3*days, Day.Of(times[len(times)-1])+3*days
	return r
}

func (r rows) areDays() bool { return r.unit == Day && r.span == 1 }

func (r rows) near(days Days) Days { return days.Between(r.first, r.last) }

// mark gives each day's share to the rows that lie shift spans after the day.
func (r rows) mark(days Days, shift int, sharing map[int]float64) []float64 {
	values := make([]float64, len(r.places))
	for _, date := range days {
		place := r.unit.Of(dateOf(date)) + shift*r.span
		from, _ := slices.BinarySearch(r.places, place-r.span+1)
		to, _ := slices.BinarySearch(r.places, place+1)
		for i := from; i < to; i++ {
			values[i] = max(values[i], 1/sharing[date])
		}
	}
	return values
}
