package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// ActsAtOnce reports whether an input's part in the outputs of its own row is the plant's answer. Under feedback it may
// be the controller's, read backwards. That has the opposite sign to the input's lasting effect, as a plant's
// hardly has.
func ActsAtOnce(segments []linalg.Matrix, inputs, input int) bool {
	l, enough := newLog(segments, inputs)
	for other := 0; enough && other < inputs; other++ { // A sensor has noise, so an exact law is a controller's.
		enough = l.lawless(other) >= exactLaw
	}
	if !enough {
		return false
	}
	direct, significant := l.direct(input)
	return slices.Max(direct) > significant && slices.Min(direct) >= -significant
}

// Opposes reports whether an input has a slight part of that opposite sign, in a log that wanders as a loop's does.
// A setpoint that moves smoothly hides a loop from the other tests, and a plant would hardly miss such a part.
func Opposes(segments []linalg.Matrix, inputs, input int) bool {
	l, enough := newLog(segments, inputs)
	slow := false
	for column := 0; enough && column < l.columns; column++ {
		slow = slow || (column == input || column >= inputs) && wanders(l.window(column, column+1, 0, 0).Data)
	}
	if !slow {
		return false
	}
	direct, significant := l.direct(input)
	return slices.Max(direct) <= significant && slices.Min(direct) < -significant && slices.Min(direct) > -partly
}

// direct returns the correlation of an input's surprises with each output's in the same row, signed so that it is
// positive where it goes with the input's lasting effect. It also returns the size that chance does not reach.
func (l log) direct(input int) (correlations []float64, significant float64) {
	const settling = 10 // times the lags
	correlations = make([]float64, l.columns-l.inputs)
	m, err := arx.Fit(sdk.NewLayout(l.inputs, len(correlations), l.lags, l.lags, 1), l.segments)
	if err != nil {
		return correlations, 1
	}
	rest, stepped := linalg.New(settling*l.lags, l.columns), linalg.New(settling*l.lags, l.columns)
	for t := l.lags; t < stepped.Rows; t++ {
		stepped.Set(t, input, 1)
	}
	with, without := m.Means(stepped, l.lags), m.Means(rest, l.lags)
	past := l.window(0, l.columns, 1, l.lags)
	surprise := residual(past, l.window(input, input+1, 0, 0).Data)
	for o := range correlations {
		own := residual(past, l.window(l.inputs+o, l.inputs+o+1, 0, 0).Data)
		lasting := vec.Sum(with.Row(o)) - vec.Sum(without.Row(o))
		correlations[o] = stat.Correlation(surprise, own, nil) * math.Copysign(1, lasting)
	}
	return correlations, math.Sqrt(distuv.ChiSquared{K: 1}.Quantile(1-chance) / float64(len(surprise)))
}

// Tight reports whether a PID law gives most of what an input's own past does not, in nearly all rows. The inputs of a
// free run then give its later disturbances away.
func Tight(segments []linalg.Matrix, inputs, input int) bool {
	l, enough := newLog(segments, inputs)
	return enough && l.lawless(input) < looseLaw
}
