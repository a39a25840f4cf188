// Package testplant gives tests records of a small nonlinear plant, and models of it.
package testplant

import (
	"math"
	"testing"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Record logs y' = 7·tanh u + 0.6y, measured with noise of 0.1, under random inputs.
func Record(rows, seed int) narx.Record {
	r := narx.Record{
		Signals: []narx.Signal{{Name: "u"}, {Name: "y"}}, Inputs: 1,
		Values: linalg.New(rows, 2), Experiments: []narx.Span{{To: rows}},
	}
	random, y := sdk.Key(seed).Rand(), 0.0
	for i := range rows {
		u := 4*random.Float64() - 2
		copy(r.Values.Row(i), []float64{u, y + 0.1*random.NormFloat64()})
		y = 7*math.Tanh(u) + 0.6*y
	}
	return r
}

// Structure returns a small Matérn model with these lags.
func Structure(t testing.TB, r narx.Record, lags narx.Lags) narx.Structure {
	t.Helper()
	layout, err := lags.Layout(r)
	if err != nil {
		t.Fatal(err)
	}
	return narx.Structure{Layout: layout, Kernel: "matern52", Inducing: 12}
}

// Fit trains that model, and loads it.
func Fit(t testing.TB, e narx.Engine, r narx.Record, lags narx.Lags) *narx.Runner {
	t.Helper()
	m, err := e.Fit(t.Context(), r, Structure(t, r, lags))
	if err != nil {
		t.Fatal(err)
	}
	runner, err := e.Load(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return runner
}
