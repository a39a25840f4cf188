// Package additive owns the series model in which the quasi-periodic process is one part of a sum.
// On a transformed scale,
//
//	y = slope·t + wandering level + Σ cycles (fixed pattern + drifting pattern) + regressors·β + noise.
//
// Every variance and time scale has a log-normal prior, and the slope and β are integrated out.
// A forecast averages the quantiles of a few members, which differ in their scale and in their rows.
package additive

import (
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk"
)

// Data is a stretch of a series. Its covariates also cover any points to forecast.
type Data struct {
	sdk.Covariates
	Values []float64 // NaN marks a gap
	Start  int       // the time of Values[0], counted from the first training point
}

// part returns the values from one index to another, with the covariates from the first on.
func (d Data) part(from, to int) Data {
	d.Values, d.Start, d.Regressors = d.Values[from:to], d.Start+from, slices.Clone(d.Regressors)
	if len(d.Times) > 0 {
		d.Times, d.Offsets = d.Times[from:], d.Offsets[from:]
	}
	for j := range d.Regressors {
		d.Regressors[j].Values = d.Regressors[j].Values[from:]
	}
	return d
}

// days returns how many the values span, if they are a day apart or less, and otherwise 0.
func (d Data) days() float64 {
	if step := d.step(); step > 0 && step <= secondsInDay {
		return (d.Times[len(d.Values)-1] - d.Times[0] + step) / secondsInDay
	}
	return 0
}

// Model is all that a fit learns.
type Model struct {
	Structure
	Members   []Member // the first has the highest evidence
	revisedTo int      // the time up to which newer rows have been searched for terms
	// Course holds the coefficients of the first member's regressors, from which fresh paths start.
	Course []float64
	// LogLikelihood is the first member's, in the data's units, with the coefficients integrated out.
	LogLikelihood float64
	// Workers share the members of a forecast. They are not stored.
	Workers int
}

// Structure says which terms the sum has. All members share it.
type Structure struct {
	Observation
	Shape shape.Shape // of the cycles
	// The fit read Rows points, after the first Skipped. The model's own times count from there.
	Skipped, Rows int
	Launched      bool // the skipped points were zeros, from before the series began
	// Short and Long are the times, in points, in which the priors of the level are stated.
	Short, Long float64
	Periods     []float64 // of the cycles that may drift; the first is the main one
	LongPeriods []float64 // of cycles that outlast the memory, and so are fixed harmonics
	Lines       []float64 // the periods of single sinusoids
	LineShares  []float64 // of each line in the variance with which the lines drift
	LineLeads   bool      // the strongest line is the main cycle, and not the first period
	MonthDays   bool      // each day of the month has an effect
	// Centres and Spreads standardise the regressors. A spread of 0 leaves one out.
	Centres, Spreads []float64
	Terms            []Term
	Outliers         []Outlier
	Shared           Shared

	// Only the priors of a fit read these.
	zeros    float64 // their share of the values
	siblings []sdk.State
}

// Outlier is a training value that the model takes as a gap.
type Outlier struct {
	Time  int
	Value float64
}

// isIn reports whether the data has the outlier. A value that has since been revised is none.
func (o Outlier) isIn(d Data) bool {
	i := o.Time - d.Start
	return i >= 0 && i < len(d.Values) && d.Values[i] == o.Value
}

// Member is the sum fitted on one scale.
type Member struct {
	Transform
	From     int       // the time of the first point that it reads; 0 reads any history
	Params   []float64 // of the covariance
	Priors   []float64 // the variance of the coefficients in each block of regressors
	Scale    float64   // multiplies every variance
	Observed int       // the values that it was fitted to
	Weight   float64
	// Restless marks a variant of the first member whose level wanders more than the fit found.
	Restless bool
	// Loudness is the relative variance of the noise in each part of the shortest cycle, or empty if that is even.
	Loudness []float64
	Strength float64 // the prior mean of the coefficient of a shared season
}

// count returns how many terms something holds of.
func (s *Structure) count(holds func(Term) bool) (count int) {
	for _, t := range s.Terms {
		count += int(indicator(holds(t)))
	}
	return count
}

// longest returns the longest period in the covariance, or 0.
func (s *Structure) longest() float64 { return slices.Max(append([]float64{0}, s.Periods...)) }

func (s *Structure) memory() int {
	return min(max(int(memoryCycles*s.longest()), leastMemory), mostMemory)
}

// cleaned returns the values with a gap for each outlier and for each point that lacks a regressor.
func (s *Structure) cleaned(d Data) []float64 {
	y := slices.Clone(d.Values)
	for _, o := range s.Outliers {
		if o.isIn(d) {
			y[o.Time-d.Start] = math.NaN()
		}
	}
	for _, r := range d.Regressors {
		for i := range y {
			if math.IsNaN(r.Values[i]) {
				y[i] = math.NaN()
			}
		}
	}
	return y
}

func observed(y []float64) []float64 { return slices.DeleteFunc(slices.Clone(y), math.IsNaN) }
