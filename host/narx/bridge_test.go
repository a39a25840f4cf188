package narx_test

import (
	"math"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// A run after a past whose last outputs are lost is the end of one that set out where they were last measured.
func TestARunBridgesLostOutputs(t *testing.T) {
	const last, lost, steps = 280, 2, 10
	e, r := engine(t), record(300, 1, 0.02, 0.02)
	m := fit(t, e, r, given("vfe"))
	after := func(past linalg.Matrix) []float64 {
		req, err := m.Info().Planned(past, r.Values.Slice(past.Rows, last+steps, 0, 1))
		if err != nil {
			t.Fatal(err)
		}
		req.Sampling = model.Sampling{Simulator: "cin"}
		return run(t, e, m, req).Outputs[0].Mean
	}
	past := r.Values.RowRange(0, last).Clone()
	past.Set(last-2, 1, math.NaN())
	past.Set(last-1, 1, -9999)
	want := after(past.RowRange(0, last-lost))[lost:]
	for step, got := range after(past) {
		if math.Abs(got-want[step]) > 1e-9 {
			t.Errorf("step %d is %v, want %v", step, got, want[step])
		}
	}
}
