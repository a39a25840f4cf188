package diagnose

import (
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// ActsAtOnce reports whether an input's part in the outputs of its own row is the plant's answer. Under feedback it may
// be the controller's, read backwards. That has the opposite sign to the input's lasting effect, as a plant's hardly has.
func ActsAtOnce(segments []linalg.Matrix, inputs, input int) bool {
	l, enough := newLog(segments, inputs)
	for other := 0; enough && other < inputs; other++ { // A sensor has noise, so an exact law is a controller's.
		enough = l.lawless(other) >= exactLaw
	}
	if !enough {
		return false
	}
	outputs := l.columns - inputs
	m, err := arx.Fit(sdk.NewLayout(inputs, outputs, l.lags, l.lags, 1), segments)
	if err != nil {
		return false
	}
	const settling = 10 // times the lags
	rest, stepped := linalg.New(settling*l.lags, l.columns), linalg.New(settling*l.lags, l.columns)
	for t := l.lags; t < stepped.Rows; t++ {
		stepped.Set(t, input, 1)
	}
	with, without := m.Means(stepped, l.lags), m.Means(rest, l.lags)
	past := l.window(0, l.columns, 1, l.lags)
	surprise, acts := residual(past, l.window(input, input+1, 0, 0).Data), false
	significant := distuv.ChiSquared{K: 1}.Quantile(1-chance) / float64(len(surprise))
	for o := range outputs {
		direct := stat.Correlation(surprise, residual(past, l.window(inputs+o, inputs+o+1, 0, 0).Data), nil)
		if !(direct*direct > significant) {
			continue
		}
		if acts = direct*(vec.Sum(with.Row(o))-vec.Sum(without.Row(o))) > 0; !acts {
			return false
		}
	}
	return acts
}

// Tight reports whether a PID law gives most of what an input's own past does not, in nearly all rows. The inputs of a
// free run then give its later disturbances away.
func Tight(segments []linalg.Matrix, inputs, input int) bool {
	l, enough := newLog(segments, inputs)
	return enough && l.lawless(input) < looseLaw
}
