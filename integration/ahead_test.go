package integration

import (
	"math"
	"slices"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/internal/testplant"
)

// aheadRunner returns a model with two lags, trained on so few rows that its latent variance matters.
func aheadRunner(t *testing.T) *narx.Runner {
	engine, err := narx.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	return testplant.Train(t, engine, testplant.Record(60, 1), testplant.Structure(2, 2))
}

// forecastAhead predicts k steps ahead or, with k = 0, makes the free run from row init.
func forecastAhead(t *testing.T, r *narx.Runner, record narx.Record, init, k int, s narx.Sampling) *model.Forecast {
	t.Helper()
	f, err := r.Run(t.Context(), model.Request{Data: record, Start: model.Start{Init: &init}, Ahead: k, Sampling: s})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestOneSampledStepIsTheClosedForm(t *testing.T) {
	const samples = 2000
	r, record := aheadRunner(t), testplant.Record(30, 2)
	exact, err := r.Run(t.Context(), model.Request{Data: record, Ahead: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"tcmc", "fcmc", "pimc", "cimc", "pathwise", "cin", "fcn"} {
		f := forecastAhead(t, r, record, 2, 1, narx.Sampling{Simulator: name, Samples: samples})
		if !slices.Equal(f.Rows, exact.Rows) {
			t.Fatalf("%s predicts rows %v, want %v", name, f.Rows, exact.Rows)
		}
		got, want := f.Outputs[0], exact.Outputs[0]
		for i, sd := range want.LatentSD {
			// Standard errors are sd/√n for the mean and sd/√(2n) for the deviation.
			meanOff := math.Abs(got.Mean[i]-want.Mean[i]) > 4.5*sd/math.Sqrt(samples)
			sdOff := math.Abs(got.LatentSD[i]-sd) > 4.5*sd/math.Sqrt(2*samples)
			if meanOff || sdOff {
				t.Errorf("%s, row %d: %g ± %g, want %g ± %g",
					name, f.Rows[i], got.Mean[i], got.LatentSD[i], want.Mean[i], sd)
			}
		}
	}
}

func TestEachRowAheadIsTheEndOfAFreeRun(t *testing.T) {
	const k, outputGap, inputGap = 5, 15, 30
	r, record := aheadRunner(t), testplant.Record(45, 2)
	record.Values.Set(outputGap, 1, math.NaN())
	record.Values.Set(inputGap, 0, math.NaN())
	for _, s := range []narx.Sampling{
		{Simulator: "tcmc", Feedback: model.Noisy}, {Simulator: "pathwise"}, {Simulator: "cimc"}, {Simulator: "cin"},
	} {
		s.Samples = 9
		ahead := forecastAhead(t, r, record, 2, k, s)
		if want := 45 - 2 - 3; len(ahead.Rows) != want { // The input's gap costs its row and a new start.
			t.Fatalf("%d rows are predicted, want %d", len(ahead.Rows), want)
		}
		for i, row := range ahead.Rows {
			first := 0 // of the stretch
			if row > inputGap {
				first = inputGap + 1
			}
			start := max(row-k+1, first+2)
			if start == outputGap+1 || start == outputGap+2 { // These starts would read the missing output.
				start = outputGap
			}
			// Later rows are hidden, so that the prediction cannot have used them.
			hidden := record
			hidden.Values = record.Values.Clone()
			for later := start; later < row; later++ {
				hidden.Values.Set(later, 1, math.NaN())
			}
			free := forecastAhead(t, r, hidden, start-first, 0, s)
			j, got, want := slices.Index(free.Rows, row), ahead.Outputs[0], free.Outputs[0]
			if math.Abs(got.Mean[i]-want.Mean[j])+math.Abs(got.Upper[i]-want.Upper[j]) > 1e-9 {
				t.Errorf("%s, row %d: mean %g, but the run from row %d has %g",
					s.Simulator, row, got.Mean[i], start, want.Mean[j])
			}
		}
	}
}
