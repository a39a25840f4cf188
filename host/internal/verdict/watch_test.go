package verdict_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// plant logs y⁺ = 0.8y + 0.4u under noise of 0.05. From the fault's row on, it has another gain, and its
// sensor a bias.
func plant(rows, seed, fault int, gain, bias float64) model.Record {
	values, random := linalg.New(rows, 2), sdk.Key(seed).Rand()
	var u, y, broken float64
	for t := range rows {
		if random.IntN(5) == 0 {
			u = 2*random.Float64() - 1
		}
		if t == fault {
			broken = 1
		}
		copy(values.Row(t), []float64{u, y + broken*bias + 0.05*random.NormFloat64()})
		y = 0.8*y + 0.4*(1+broken*(gain-1))*u
	}
	return model.RecordOf([]string{"u"}, []string{"y"}, values)
}

func TestTheDefaultModelAlarmsAtTheRateAskedAndSoonAfterAFault(t *testing.T) {
	e, err := narx.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	m, err := e.Fit(t.Context(), plant(4000, 0, -1, 1, 0), narx.Structure{})
	if err != nil {
		t.Fatal(err)
	}
	runner, err := e.Load(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	// alarms returns them by row of the record.
	alarms := func(r model.Record, rate float64) []float64 {
		f, err := runner.Run(t.Context(), model.Request{Data: r, Ahead: 1})
		if err != nil {
			t.Fatal(err)
		}
		verdict.Watch(f, rate)
		return append(make([]float64, f.Rows[0]), f.Outputs[0].Alarm...)
	}
	clean := plant(50_000, 1, -1, 1, 0)
	for _, rate := range []float64{0.01, 0.001} {
		ratio := floats.Sum(alarms(clean, rate)) / 50_000 / rate
		if t.Logf("asked for %g, it alarms %.2f times as often", rate, ratio); ratio < 0.5 || ratio > 2 {
			t.Fail()
		}
	}
	for name, fault := range map[string]struct{ gain, bias float64 }{"a bias": {1, 0.15}, "a loss of gain": {0.8, 0}} {
		var waits []int
		for seed := range 20 {
			waits = append(waits, slices.Index(alarms(plant(400, 2+seed, 300, fault.gain, fault.bias), 0.001)[300:], 1))
		}
		if t.Logf("%s is found after %v rows", name, waits); slices.Min(waits) < 0 || slices.Max(waits) > 50 {
			t.Fail()
		}
	}
}

func TestMain(m *testing.M) { testbin.Main(m) }
