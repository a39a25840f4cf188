package series

import (
	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/series/internal/calendar"
)

// These name what the declarations of this package show of internal ones.
type (
	// Rolling scores a model, fitted without the last rows, on those rows.
	Rolling = backtest.Rolling
	// Closure is the times of every week at which a series has no points.
	Closure = calendar.Closure
	// Holidays are the events that may have an effect on a series.
	Holidays = calendar.Holidays
	// CalendarEvent is a public holiday, or an event of the user's.
	CalendarEvent = calendar.Event
	// CalendarDays are those of a [CalendarEvent].
	CalendarDays = calendar.Days
	// RollingLead scores the forecasts that were made a number of steps ahead.
	RollingLead = backtest.Lead
	// Baselines holds the RMSE of three simple forecasts.
	Baselines = backtest.Baselines
)
