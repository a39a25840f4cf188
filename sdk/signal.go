package sdk

import "context"

// PeriodFinder is a [SeriesModel] that can say which period a signal has, at any times.
type PeriodFinder interface {
	FindPeriod(ctx context.Context, req SignalRequest) (Periods, error)
}

// SignalSmoother is a [SeriesModel] that can give a signal from all its rows, at any times.
type SignalSmoother interface {
	Smooth(ctx context.Context, req SignalRequest) (Smoothed, error)
}

// The capabilities of those two. [Describe] sets them.
const (
	FindsPeriods Capability = "period"
	Smooths      Capability = "smooth"
)

// SignalRequest holds a signal. Periods are in the unit of its times.
type SignalRequest struct {
	Job
	Kernel KernelExpr // as in a [SeriesFitRequest]
	Params []Hyper
	Times  []float64 // in order; they may repeat
	Values []float64 // NaN marks a gap
	Errors []float64 // the standard error of each value, or empty
	// Shortest and Longest bound the period. Either is 0 to leave it to the model.
	Shortest, Longest float64
	Probabilities     []float64 // at which a smoother is to give quantiles
}

// Periods is what is known of a signal's period.
type Periods struct {
	// Best is the likeliest period. Its interval spans any rivals, and its probability is that of any cycle at all.
	// Its period is 0 where none is worth naming.
	Best Period
	// Peaks are the periods that could be told apart, the likeliest first.
	Peaks []Period
	// Tried holds periods that were weighed, and Evidence the log Bayes factor of each against no cycle.
	Tried, Evidence []float64
	// Shortest and Longest are the bounds of the search.
	Shortest, Longest float64
	// Unsought says that the rows were too few to look for a period in.
	Unsought bool
	Notes    []string // sentences that the user should read
}

// Period is the length of a cycle, with a 95% interval.
type Period struct {
	Period      float64 `json:"period"`
	Lower       float64 `json:"lower"`
	Upper       float64 `json:"upper"`
	Probability float64 `json:"probability"`
}

// Smoothed describes a measurement at each row of a signal, with a value or without, given all the rows.
type Smoothed struct {
	Periods        Periods
	Mean, Variance []float64
	Quantiles      [][]float64 // by probability. Without them, the measurements are Gaussian.
	// Phase counts cycles, and is whole at a like point of each. It is empty without a cycle.
	Phase []float64
	// Surprise is the error with which each value was foretold, in standard deviations. It may be empty.
	Surprise []float64
}
