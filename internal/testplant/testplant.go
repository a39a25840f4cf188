// Package testplant gives tests records of a small nonlinear plant, and models of it.
package testplant

import (
	"math"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Record logs y' = 7·tanh u + 0.6y, measured with noise of 0.1, under random inputs.
func Record(rows, seed int) model.Record {
	values, random, y := linalg.New(rows, 2), sdk.Key(seed).Rand(), 0.0
	for i := range rows {
		u := 4*random.Float64() - 2
		copy(values.Row(i), []float64{u, y + 0.1*random.NormFloat64()})
		y = 7*math.Tanh(u) + 0.6*y
	}
	return model.RecordOf([]string{"u"}, []string{"y"}, values)
}

// Structure returns a small Matérn model with na output lags, and nb input lags from 1.
func Structure(na, nb int) narx.Structure {
	return narx.Structure{Layout: sdk.NewLayout(1, 1, na, nb, 1), Kernel: "matern52", Inducing: 12}
}

// Train trains a model, and loads it.
func Train(t testing.TB, e narx.Engine, r model.Record, s narx.Structure) *narx.Runner {
	t.Helper()
	m, err := e.Train(t.Context(), r, s)
	if err != nil {
		t.Fatal(err)
	}
	runner, err := e.Load(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return runner
}
