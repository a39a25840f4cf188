package calendar

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestHolidaysMarkTheirRows(t *testing.T) {
	holidays, err := HolidaysOf("gb")
	if err != nil {
		t.Fatal(err)
	}
	var months []time.Time
	for i := range 24 {
		months = append(months, time.Date(2024, time.Month(i+2), 0, 0, 0, 0, 0, time.UTC))
	}
	for _, c := range []struct {
		times      []time.Time
		step       float64
		name, want string
	}{
		{ticks(366, 24*time.Hour), day, "Good Friday", "[2024-03-29]"},
		{ticks(366, 24*time.Hour), day, "before Good Friday", "[2024-03-28]"},
		{ticks(732, 12*time.Hour), day / 2, "after Good Friday", "[2024-03-30 2024-03-30]"},
		{ticks(52, 7*24*time.Hour), week, "Good Friday", "[2024-03-25]"},
		{months, year / 12, "Good Friday", "[2024-03-31 2025-04-30]"},
	} {
		var marked []string
		for _, r := range holidays.Regressors(c.times, c.step) {
			for i, v := range r.Values {
				if r.Name == c.name && v == 1 {
					marked = append(marked, c.times[i].Format(time.DateOnly))
				}
			}
		}
		if fmt.Sprint(marked) != c.want {
			t.Errorf("%s at a step of %g: got %v, want %s", c.name, c.step, marked, c.want)
		}
	}
}

func daysIn(t *testing.T, dates string) (days Days) {
	t.Helper()
	if err := days.UnmarshalText([]byte(dates)); err != nil {
		t.Fatal(err)
	}
	return days
}

func TestADayCountsOnce(t *testing.T) {
	h := Holidays{Events: []Event{
		{Name: "a", Days: daysIn(t, "2024-01-03")},
		{Name: "b", Days: daysIn(t, "2024-01-03")},
		{Name: "c", Days: daysIn(t, "2024-01-04")},
	}}
	for step, want := range map[time.Duration]string{
		24 * time.Hour:     "map[after_holidays:[0 0 0 0 1] before_holidays:[0 1 0 0 0] holidays:[0 0 1 1 0]]",
		7 * 24 * time.Hour: "map[after_holidays:[0 2 0 0 0] before_holidays:[0 0 0 0 0] holidays:[2 0 0 0 0]]",
	} {
		sums := map[string][5]float64{}
		for _, r := range h.Regressors(ticks(5, step), step.Seconds()) {
			sum := sums[r.Group]
			for i, v := range r.Values {
				sum[i] += v
			}
			sums[r.Group] = sum
		}
		if got := fmt.Sprint(sums); got != want {
			t.Errorf("steps of %v: got %s, want %s", step, got, want)
		}
	}
}

func TestFormerHolidaysBecomeOne(t *testing.T) {
	h := Holidays{Events: []Event{
		{Name: "a", Days: daysIn(t, "1977-06-07")},
		{Name: "b", Days: daysIn(t, "2023-01-01 2024-01-01")},
		{Name: "c", Days: daysIn(t, "2002-06-03")},
		{Name: "own", Days: daysIn(t, "2002-06-03"), Own: true},
	}}
	got := h.Since(ticks(1, 0)[0]).Events
	if len(got) != 3 || got[1].Name != "own" || !slices.Equal(got[2].Days, daysIn(t, "1977-06-07 2002-06-03")) {
		t.Errorf("got %v", got)
	}
}

func TestShutHolidaysAreToldFromGaps(t *testing.T) {
	times := ticks(3*365, 24*time.Hour)
	events := []Event{
		{Name: "spring", Days: daysIn(t, "2024-04-01 2025-04-01 2026-04-01")},
		{Name: "summer", Days: daysIn(t, "2024-07-01 2025-07-01 2026-07-01")},
		{Name: "winter", Days: daysIn(t, "2024-12-01 2025-12-01 2026-12-01")},
		{Name: "new", Days: daysIn(t, "2027-05-01")},
		{Name: "sale", Days: daysIn(t, "2027-06-01"), Own: true},
	}
	all := slices.Concat(events[0].Days, events[1].Days, events[2].Days)
	for name, c := range map[string]struct {
		absent Days
		gaps   float64
		want   string
	}{
		"always open":          {nil, 0, ""},
		"shut on all":          {all, 0, "spring summer winter new"},
		"shut among gaps":      {all, 0.3, "spring summer winter new"},
		"open once":            {all[1:], 0, "spring summer winter new"},
		"shut on one":          {events[2].Days, 0, "winter"},
		"one gap on a holiday": {all[:1], 0, ""},
		"mostly gaps":          {all, 0.9, ""},
	} {
		values, source := make([]float64, len(times)), rand.New(rand.NewPCG(1, 2))
		for i, at := range times {
			if slices.Contains(c.absent, Day.Of(at)) || source.Float64() < c.gaps {
				values[i] = math.NaN()
			}
		}
		h := Holidays{Events: slices.Clone(events)}
		h.FindShut(times, values, day)
		var shut []string
		for _, e := range h.Events {
			if h.IsShut(dateOf(e.Days[0])) {
				shut = append(shut, e.Name)
			}
		}
		if got := strings.Join(shut, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
