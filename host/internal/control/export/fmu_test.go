package export_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestFMPyValidatesAndSimulatesTheFMU(t *testing.T) {
	needsPython(t)
	k := kind{inputs: "valve pump", outputs: "level heat", members: []narx.Structure{lags(2, 2, 1, "rbf", true)}}
	r := k.fit(t, engine(t))
	info, rows := r.Model.Info(), logged(60, 2, k.inputs, k.outputs)
	info.Clock = &table.Clock{Step: 0.25}
	x := exportedOf(t, info, r)
	d := x.driver(t, "fmu")
	steady := forecast(t, r, model.Request{Data: rows, Start: model.Start{From: model.Steady}})
	for _, stepsInARow := range []int{1, 4} {
		compare(t, "rest", d.numbers(t, "rest", stepsInARow, rows.Values), info.Outputs, steady)
	}

	// One step may span several rows, and a saved state undoes it.
	const span = 3
	held := logged(span+2, 2, k.inputs, k.outputs)
	for row := 1; row < held.Values.Rows; row++ {
		copy(held.Values.Row(row), []float64{75, 0.01})
	}
	after := forecast(t, r, model.Request{Data: held, Start: model.Start{From: model.Steady}})
	for o := range after {
		after[o].Mean = slices.Repeat(after[o].Mean[span+1:], span+1)
	}
	compare(t, "leap", d.numbers(t, "leap", span, held.Values), info.Outputs, after)

	// Once the lags are all measured, a prediction no longer depends on the start.
	const first = 2
	want := forecast(t, r, model.Request{Data: rows, Ahead: 1, Start: model.Start{Init: new(first)}})
	compare(t, "predict", d.numbers(t, "predict", 1, rows.Values)[first*2*len(want):], info.Outputs, want)

	// With the standard's own headers, the compiler checks each function's type.
	headers := strings.TrimSpace(x.run(t, *python, "-c", "import fmpy; print(fmpy.__path__[0] + '/c-code')"))
	x.run(t, *python, "-m", "zipfile", "-e", "tank.fmu", ".")
	for _, prefix := range []string{"-DFMI2_FUNCTION_PREFIX=tank_", "-UFMI2_FUNCTION_PREFIX"} {
		x.run(t, append([]string{"gcc", "-c", prefix, "-I" + headers, "sources/tank_fmi.c"}, strict...)...)
	}

	// An importer can build one that came without a binary.
	t.Setenv("CC", "none")
	x.write(t, "tank.fmu")
	x.run(t, *python, "-m", "fmpy", "compile", "tank.fmu")
	compare(t, "rest", d.numbers(t, "rest", 1, rows.Values), info.Outputs, steady)
}

func TestAnFMUWithoutASteadyStateTakesItsStartValues(t *testing.T) {
	// x⁺ = x + a and y = x. Two rows at 5 are fitted by 4.5 and 5.5, and the run goes on from there.
	x := static(t, compact, 1)
	m := &x.equations.Members[0]
	m.Posteriors, x.equations.StartRows, x.info.Outputs[0].Mean = nil, 2, 5
	m.Wiring = &sdk.Wiring{
		M: linalg.FromRows([][]float64{{1, 1, 0, 0}, {1, 0, 0, 0}}), Gain: linalg.New(1, 1), Noise: []float64{1e-6},
		Visited: linalg.FromRows([][]float64{{-1}, {1}}),
	}
	out, err := x.driver(t, "fmu").try("rest", 1, linalg.FromRows([][]float64{{1, 0, 0}, {1, 0, 0}, {1, 0, 0}}))
	fields := strings.Fields(out)
	if err != nil || !strings.Contains(out, "no steady state") || !strings.HasPrefix(fields[len(fields)-1], "8.4999") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAnFMUHasTheSameBytesEachTime(t *testing.T) {
	x := static(t, compact, 4)
	if !bytes.Equal(x.write(t, "tank.fmu").Content, x.write(t, "tank.fmu").Content) {
		t.Error("they differ")
	}
}
