package calendar

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// ticks starts on a Monday.
func ticks(count int, step time.Duration) []time.Time {
	times := make([]time.Time, count)
	for i := range times {
		times[i] = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * step)
	}
	return times
}

func TestCyclesOfAStep(t *testing.T) {
	for step, want := range map[float64]string{
		1800: "[48 336 17531.64]", day: "[7 365.2425]", week: "[52.1775]",
		year / 12: "[12]", year / 4: "[4]", year: "[]",
	} {
		if got := fmt.Sprint(Cycles(step, nil)); got != want {
			t.Errorf("step %g: got %s, want %s", step, got, want)
		}
	}
}

func TestClosuresAreFoundAmongGaps(t *testing.T) {
	weekday := func(t time.Time) bool { return t.Weekday() != time.Saturday && t.Weekday() != time.Sunday }
	for name, c := range map[string]struct {
		step   time.Duration
		days   int
		open   func(time.Time) bool
		cycles string
	}{
		"always":        {time.Hour, 21, func(time.Time) bool { return true }, "[24 168 8765.82]"},
		"business days": {24 * time.Hour, 70, weekday, "[5 260.8875]"},
		"office hours": {30 * time.Minute, 28, func(t time.Time) bool {
			return weekday(t) && t.Hour() >= 9 && t.Hour() < 17
		}, "[16 80 4174.2]"},
		"over midnight": {time.Hour, 28, func(t time.Time) bool {
			return t.Hour() >= 20 || t.Hour() < 2
		}, "[6 42 2191.455]"},
		"a short Saturday": {time.Hour, 56, func(t time.Time) bool {
			return t.Hour() >= 8 && (weekday(t) && t.Hour() < 18 || t.Weekday() == time.Saturday && t.Hour() < 12)
		}, "[54 2817.585]"},
	} {
		times, source := ticks(c.days*int(24*time.Hour/c.step), c.step), rand.New(rand.NewPCG(1, 2))
		present := make([]bool, len(times))
		for i, at := range times {
			present[i] = c.open(at) && source.Float64() > 0.1
		}
		closed := FindClosure(times, present, c.step.Seconds())
		for _, at := range times {
			if closed.Has(at) == c.open(at) {
				t.Fatalf("%s: wrong at %v", name, at)
			}
		}
		if got := fmt.Sprint(Cycles(c.step.Seconds(), closed)); got != c.cycles {
			t.Errorf("%s: got cycles %s, want %s", name, got, c.cycles)
		}
	}
}

func TestOneOpenSaturdayLeavesTheOthersClosed(t *testing.T) {
	for _, step := range []time.Duration{24 * time.Hour, time.Hour} {
		for saturdays, want := range map[int]bool{1: true, 4: false} {
			times := ticks(12*7*int(24*time.Hour/step), step)
			present, first := make([]bool, len(times)), times[0].AddDate(0, 0, int(time.Saturday-times[0].Weekday()))
			for i, at := range times {
				day := at.Weekday()
				open := day != time.Sunday && (day != time.Saturday || at.Before(first.AddDate(0, 0, 7*saturdays)))
				present[i] = open && at.Hour() < 8
			}
			closed := FindClosure(times, present, step.Seconds())
			if closed.Has(first) != want || closed.Has(first.AddDate(0, 0, -1)) {
				t.Errorf("steps of %v, %d Saturdays: got %v", step, saturdays, closed)
			}
		}
	}
}

func TestADayThatHasLatelyOpenedIsOpen(t *testing.T) {
	times := ticks(80*7, 24*time.Hour)
	present := make([]bool, len(times))
	for i, at := range times {
		present[i] = at.Weekday() != time.Sunday && (at.Weekday() != time.Saturday || i > 77*7)
	}
	if closed := FindClosure(times, present, day); fmt.Sprint(closed) != fmt.Sprint(Closure{{6 * day, week}}) {
		t.Errorf("got %v", closed)
	}
}

func TestNoClosureTakesAPointOfASparseSeries(t *testing.T) {
	times, source := ticks(20*7*24, time.Hour), rand.New(rand.NewPCG(1, 2))
	present := make([]bool, len(times))
	for i := range present {
		present[i] = source.Float64() < 0.11
	}
	closed := FindClosure(times, present, 3600)
	for i, at := range times {
		if present[i] && closed.Has(at) {
			t.Fatalf("%v is closed", at)
		}
	}
}

func TestOneOutageIsNoClosure(t *testing.T) {
	times := ticks(10*24, time.Hour)
	present := make([]bool, len(times))
	for i := range present {
		present[i] = i < 80 || i > 130
	}
	if closed := FindClosure(times, present, 3600); closed != nil {
		t.Errorf("got %v", closed)
	}
}

func TestWeeksStartOnMonday(t *testing.T) {
	for _, at := range ticks(15, 24*time.Hour) {
		if starts := Week.Of(at) != Week.Of(at.Add(-time.Second)); starts != (at.Weekday() == time.Monday) {
			t.Errorf("wrong at %v", at)
		}
	}
}
