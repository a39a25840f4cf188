package sdk

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// SeriesModel learns one evenly spaced series and forecasts it. A series is in the data's units,
// NaN marks a gap, and time counts points from the first of the training series.
//
// A model may also implement [SeriesPredictor], [SeriesSampler], [SeriesBootstrapper], [SeriesDecomposer],
// [PeriodFinder] and [SignalSmoother].
type SeriesModel interface {
	Component
	FitSeries(ctx context.Context, req SeriesFitRequest) (SeriesFit, error)
	// Forecast gives, for each origin, the points from it onwards given only the points before it.
	Forecast(ctx context.Context, req ForecastRequest) (Forecasts, error)
}

// SeriesPredictor has a faster way to one-step predictions than a forecast from every point.
type SeriesPredictor interface {
	// Predict gives one row, with each point of the history given the points before it.
	Predict(ctx context.Context, req SeriesRequest) (Forecasts, error)
}

// SeriesSampler draws sample paths.
type SeriesSampler interface {
	// Sample returns Count × Steps values. A path depends only on the seed and its index.
	Sample(ctx context.Context, req SampleRequest) (linalg.Matrix, error)
}

// SeriesBootstrapper says how uncertain its estimates are.
type SeriesBootstrapper interface {
	// Bootstrap returns the replicates of each estimated quantity in the state.
	Bootstrap(ctx context.Context, req BootstrapRequest) ([]Replicates, error)
}

// SeriesDecomposer splits a series into parts that a reader can name.
type SeriesDecomposer interface {
	// Decompose explains each point of the history, given all of it.
	Decompose(ctx context.Context, req SeriesRequest) (Decomposition, error)
}

// The capabilities of a series model. [Describe] sets them from the interfaces it implements.
const (
	Predicts   Capability = "predict"
	Samples    Capability = "sample"
	Bootstraps Capability = "bootstrap"
	Decomposes Capability = "decompose"
)

// The capabilities that a series model declares itself. The host gives what they name to no other.
const (
	// Regresses marks one that reads [Covariates.Regressors].
	Regresses Capability = "regressors"
	// Uneven marks one that reads [Covariates.Elapsed].
	Uneven Capability = "uneven"
	// Resumes marks a [SeriesPredictor] that may return [Forecasts.Memory], and then reads [SeriesRequest.Memory].
	// A stream of any other has its latest rows replayed.
	Resumes Capability = "resume"
	// Pools marks one that reads [SeriesFitRequest.Teach] and [SeriesFitRequest.Siblings].
	Pools Capability = "pool"
)

// Covariates is what is known of each point beforehand. In a fit it covers the series; in a later
// call, the history and then the points asked for.
type Covariates struct {
	// Times is in Unix seconds, and empty without dates. It skips hours or days on which the series is closed.
	Times      []float64
	Offsets    []float64 // the seconds to add to each time for the wall clock
	Zone       string    // of the wall clock: an IANA name or an offset such as +01:00; empty is UTC
	Regressors []SeriesRegressor
	// Elapsed is empty if the rows are a step apart. Otherwise it holds the time of each since the first of the
	// training series, and periods are in the unit of those times.
	Elapsed []float64
}

// SeriesRegressor is a quantity that may explain the series. It has NaN only within the history.
type SeriesRegressor struct {
	Name   string
	Group  string // shared by marks of one kind, such as holidays, whose effects may be alike
	Values []float64
}

// SeriesFitRequest is a training job.
type SeriesFitRequest struct {
	Job
	Series []float64
	Kernel KernelExpr // over one regressor; it has no terms if the user named none
	Params []Hyper    // one for each value in the kernel's parameter vector
	// GeneralKernel says that the user named the kernel "general": any periodic covariance.
	GeneralKernel bool
	// Periods are lengths of cycles, in points. Unless the user gave them, the time step suggests them.
	Periods      []float64
	PeriodsGiven bool
	Covariates
	// Teach asks for no model, but for a lesson: a small state that says what this series can tell others like it.
	Teach bool
	// Siblings holds the lessons of a sample of the other series in the file.
	Siblings []State
}

// SeriesFit is a fitted model. The host stores it, and hands it back with every later call.
type SeriesFit struct {
	State State
	// Period is the length of the cycle in points, or 0 if there is none. The host uses it for the
	// seasonal baseline, and leaves the first cycle out of in-sample scores.
	Period int
	// KernelParams is the fitted parameter vector of the kernel, if there is one. With it the host
	// checks, on loading the model, that the kernel still computes the same values.
	KernelParams []float64
	// Criterion is what a search for the period compared, if there was one.
	Criterion Criterion
	Notes     []string // sentences that the user should read
	Terms     []SeriesTerm
}

// SeriesTerm is something that a fit found in a series, such as a step or the effect of a date.
type SeriesTerm struct {
	Name   string `json:"name"`
	Points []int  `json:"points,omitempty"` // of the training series: where it starts, or each on which it recurs
	Recurs bool   `json:"recurs,omitempty"`
}

// State is all that a model has learnt.
type State []Quantity

// The names in a state that mean something to the host. A model need not have them.
const (
	// VariantName is that of the word in which a model that chooses among others names its choice.
	VariantName = "variant"
	// PeriodsName is that of the lengths of the cycles, unrounded and the main one first.
	PeriodsName = "periods"
)

// Quantity is a named number, array or word. Its values are finite.
type Quantity struct {
	Name   string
	Help   string // a few words. The user sees only the quantities that have them.
	Values []float64
	Array  bool   // even when it has one value
	Text   string // for a word, which has no values
}

// Scalar returns a quantity that holds one number.
func Scalar(name string, value float64, help string) Quantity {
	return Quantity{Name: name, Help: help, Values: []float64{value}}
}

// Array returns a quantity that holds numbers.
func Array(name string, values []float64, help string) Quantity {
	return Quantity{Name: name, Help: help, Values: values, Array: true}
}

// Word returns a quantity that holds text, such as the name of a choice made.
func Word(name, text, help string) Quantity { return Quantity{Name: name, Help: help, Text: text} }

// Array returns the values of the named quantity, or none if it is absent.
func (s State) Array(name string) []float64 {
	if i := slices.IndexFunc(s, func(q Quantity) bool { return q.Name == name }); i >= 0 {
		return s[i].Values
	}
	return nil
}

// Scalar returns the value of the named quantity, or 0 if it is absent.
func (s State) Scalar(name string) float64 {
	if values := s.Array(name); len(values) > 0 {
		return values[0]
	}
	return 0
}

// Word returns the text of the named quantity, which is empty if it is absent.
func (s State) Word(name string) string {
	if i := slices.IndexFunc(s, func(q Quantity) bool { return q.Name == name }); i >= 0 {
		return s[i].Text
	}
	return ""
}

// Criterion scores candidate periods. Lower is better.
type Criterion struct {
	Name     string    `json:"name"`
	Periods  []int     `json:"periods"`
	Values   []float64 `json:"values"`
	NoPeriod float64   `json:"no_period"` // the value that a period must beat
}

// SeriesRequest applies a fitted model to a history, which need not be its training series.
type SeriesRequest struct {
	Job
	Fit     SeriesFit
	Kernel  KernelExpr // as in the training job
	History []float64
	Start   int // the time of History[0]; it may be negative
	Covariates
	Probabilities []float64 // at which a forecast or a prediction is to give quantiles
	// Memory stands for all the points before the history. It is empty, or as Predict returned it.
	Memory []float64
}

// ForecastRequest asks for Horizon ≥ 1 points from each origin.
type ForecastRequest struct {
	SeriesRequest
	Origins []int // rising indices into History, from 0 to its length
	Horizon int
}

// Forecasts holds predictions of observations, origins × horizon.
type Forecasts struct {
	Mean, Variance linalg.Matrix
	// LatentVariance leaves out the measurement noise. Without it, the host takes Variance.
	LatentVariance linalg.Matrix
	// Quantiles has a matrix for each probability asked for. Without it, the predictions are Gaussian.
	Quantiles []linalg.Matrix
	// Memory, from Predict, is all that a later call needs of the history. Its size must not grow with that.
	Memory []float64
}

// Decomposition explains a history.
type Decomposition struct {
	Parts []Part // the residual is the history less their sum
	// Outliers and Breaks are indices into the history: of values set aside, and of steps in the level.
	Outliers, Breaks []int
}

// Part is one term of a decomposition, such as the level or a cycle, in the data's units.
type Part struct {
	Name   string
	Values []float64
}

// SampleRequest asks for paths that continue the history, or that start afresh if it is empty.
type SampleRequest struct {
	SeriesRequest
	Steps, Count int
}

// BootstrapRequest repeats a training job, with its result.
type BootstrapRequest struct {
	SeriesFitRequest
	Fit   SeriesFit
	Count int
}

// Replicates holds the bootstrap estimates of one quantity.
type Replicates struct {
	Name   string
	Values linalg.Matrix // Count × the quantity's length
}

// ReplicatesOf takes the quantities of each replicate, all in one order.
func ReplicatesOf(states []State) (all []Replicates) {
	for j := 0; len(states) > 0 && j < len(states[0]); j++ {
		first := states[0][j]
		all = append(all, Replicates{Name: first.Name, Values: linalg.New(len(states), len(first.Values))})
		for i, state := range states {
			copy(all[j].Values.Row(i), state[j].Values)
		}
	}
	return all
}
