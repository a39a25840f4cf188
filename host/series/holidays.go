package series

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/series/internal/calendar"
)

// MaxEvents is the most events of the user's. Each costs three regressors.
const MaxEvents = 200

// namesInNote is the most events that a note names.
const namesInNote = 3

func (s Spec) hasHolidays() bool { return s.Holidays != "" || len(s.Events) > 0 }

// holidays returns the public ones, and then the user's events.
func (s Spec) holidays() (h calendar.Holidays, err error) {
	if s.Holidays != "" {
		if h, err = calendar.HolidaysOf(s.Holidays); err != nil {
			return h, err
		}
	}
	var names []string
	dates := map[string][]time.Time{}
	for _, e := range s.Events {
		if e.Name == "" || len(e.Dates) == 0 {
			return h, fmt.Errorf("event %q needs a name and a date; add what it lacks", e.Name)
		}
		if dates[e.Name] == nil {
			names = append(names, e.Name)
		}
		dates[e.Name] = append(dates[e.Name], e.Dates...)
	}
	if len(names) > MaxEvents {
		return h, fmt.Errorf("there are %d events, and %d is the most; give those of one kind one name",
			len(names), MaxEvents)
	}
	for _, name := range names {
		days := calendar.DaysOf(dates[name])
		// Under a public holiday's name, the user adds days to it.
		if i := slices.IndexFunc(h.Events, func(e calendar.Event) bool { return e.Name == name }); i >= 0 {
			h.Events[i].Days = h.Events[i].Days.Union(days)
			continue
		}
		h.Events = append(h.Events, calendar.Event{Name: name, Days: days, Own: true})
	}
	return h, nil
}

// setHolidays gives the model those of a spec, and finds the ones on which its series is shut.
func (m *Model) setHolidays(s Spec) error {
	all, err := s.holidays()
	if err != nil {
		return err
	}
	dates := m.dates(0, len(m.Series))
	m.Holidays, m.Calendar = s.Holidays, new(all.Since(dates[0]))
	m.Calendar.FindShut(dates, m.Series, m.Clock.MeanStep())
	return nil
}

// eventNames lists the events of which something holds.
func (l Timeline) eventNames(holds func(calendar.Event) bool) (names []string) {
	if l.Calendar == nil {
		return nil
	}
	for _, e := range l.Calendar.Events {
		if holds(e) {
			names = append(names, e.Name)
		}
	}
	return names
}

// holidayWords says where the holidays came from.
func (l Timeline) holidayWords() string {
	var sources []string
	if l.Holidays != "" {
		sources = append(sources, l.Holidays)
	}
	if own := l.eventNames(func(e calendar.Event) bool { return e.Own }); len(own) > 0 {
		sources = append(sources, "the events "+someOf(own))
	}
	return strings.Join(sources, ", and ")
}

// holidayNotes says what the training rows could not show of the holidays.
func (m *Model) holidayNotes() (notes []string) {
	if m.Calendar == nil {
		return nil
	}
	first, next := calendar.Day.Of(m.dates(0, 1)[0]), calendar.Day.Of(m.dates(len(m.Series), 1)[0])
	met := func(e calendar.Event) bool { return len(e.Days.Between(first, next-1)) > 0 }
	shut := m.eventNames(func(e calendar.Event) bool { return e.Shut && met(e) })
	if len(shut) > 0 {
		note := fmt.Sprintf("the series lacks values on %s (%s), so forecasts skip such days as closed",
			words.Count(len(shut), "holiday"), someOf(shut))
		notes = append(notes, note)
	}
	unmet := m.eventNames(func(e calendar.Event) bool { return e.Own && !e.Shut && !met(e) })
	if len(unmet) > 0 {
		notes = append(notes, fmt.Sprintf("the training rows have no day of %s, which can have only the effect "+
			"that all holidays share; add past dates to learn more", someOf(unmet)))
	}
	own := m.eventNames(func(e calendar.Event) bool { return e.Own })
	coming := m.eventNames(func(e calendar.Event) bool { return e.Own && e.Days[len(e.Days)-1] >= next })
	if len(own) > 0 && len(coming) == 0 {
		notes = append(notes, "none of your events falls after the training rows; add the dates of those to come")
	}
	return notes
}

func someOf(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), namesInNote)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if more := len(names) - len(quoted); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), more)
	}
	return strings.Join(quoted, ", ")
}
