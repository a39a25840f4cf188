package model

import "github.com/gpx/gpx/sdk"

// Rhythm is what was found of the cycle of one signal.
type Rhythm struct {
	ID string // empty for the only signal of a file
	// Failure says why it has nothing else.
	Failure string
	Signal
	Rows int // that have a value
	// Component names the series model, and TimeUnit that of the periods unless it is the times' own.
	Component, TimeUnit string
	Periods             sdk.Periods
	// Smoothed has a row for each of the signal's, in order of time, with the columns that [Smoothing] numbers.
	// It has none unless it was asked for.
	Smoothed Record
}

// Smoothing numbers the columns of [Rhythm.Smoothed]. The last three are gaps without a cycle.
type Smoothing = int

// The columns.
const (
	SmoothValue Smoothing = iota // as it was measured
	SmoothMean                   // of a measurement there, given all the rows
	SmoothSD
	SmoothLower // of its 95% band
	SmoothUpper
	SmoothPeriod // the length of the row's cycle
	SmoothPhase  // in cycles
	SmoothScore  // how odd that cycle is, in standard deviations
	SmoothColumns
)
