package diagnose

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func kindOf(log linalg.Matrix) Kind { return Test(standardised(log), 1)[0] }

func standardised(log linalg.Matrix) []linalg.Matrix {
	columns := log.Transposed()
	for j := range columns.Rows {
		mean, sd := stat.MeanStdDev(columns.Row(j), nil)
		for t, v := range columns.Row(j) {
			columns.Set(j, t, (v-mean)/sd)
		}
	}
	return []linalg.Matrix{columns.Transposed()}
}

func TestOpenLoopLogsAreSeldomCalledClosed(t *testing.T) {
	const logs = 210
	alarms := 0
	for seed := range logs {
		switch kindOf(testlog.OpenLoop(seed, 500+seed%4*500)) {
		case Determined:
			t.Errorf("log %d would be refused", seed)
		case Controlled, Switched:
			alarms++
			t.Log("false alarm on log", seed)
		case Open:
		}
	}
	if t.Logf("%d false alarms in %d logs", alarms, logs); alarms > logs/40 {
		t.Fail()
	}
}

func TestLoopsAreFound(t *testing.T) {
	for name, loop := range map[string]testlog.Loop{
		"PI":          {Pole: 0.9, Gain: 0.2, Proportional: 1.5, Integral: 0.15, Upset: 0.05},
		"P":           {Pole: 0.9, Gain: 0.2, Proportional: 1.5, Upset: 0.05},
		"unstable":    {Pole: 1.06, Gain: 0.2, Proportional: 2, Integral: 0.1, Upset: 0.01},
		"integrating": {Pole: 1, Gain: 0.06, Proportional: 2, Integral: 0.05, Upset: 0.01},
	} {
		for seed := range 10 {
			random := sdk.Key(seed).Rand()
			if got := kindOf(loop.Log(random, testlog.Steps(random, 2000, 40+10*seed))); got != Controlled {
				t.Errorf("%s with a moving setpoint, seed %d: got kind %d", name, seed, got)
			}
			if got := kindOf(loop.Log(random, make([]float64, 2000))); got != Determined {
				t.Errorf("%s at one setpoint, seed %d: got kind %d", name, seed, got)
			}
		}
	}
}

func TestALoopAtOneSetpointIsFoundInARoundedLog(t *testing.T) {
	for seed := range 10 {
		loop := testlog.Loop{Pole: 0.9, Gain: 0.2, Proportional: 1.5, Integral: 0.15, Upset: 0.05}
		log := loop.Log(sdk.Key(seed).Rand(), make([]float64, 1000))
		for i, v := range log.Data {
			log.Data[i] = math.Round(50*v) / 50
		}
		if got := kindOf(log); got != Determined {
			t.Errorf("seed %d: got kind %d", seed, got)
		}
	}
}

func TestALoopIsMostlyFoundInASlowLog(t *testing.T) {
	const rows, every = 1000, 4
	misses := 0
	for seed := range 10 {
		random := sdk.Key(seed).Rand()
		setpoints := [][]float64{make([]float64, rows*every), testlog.Steps(random, rows*every, 300)}
		for i, want := range []Kind{Determined, Controlled} {
			loop := testlog.Loop{Pole: 0.9, Gain: 0.2, Proportional: 1.5, Integral: 0.15, Upset: 0.05}
			quick, log := loop.Log(random, setpoints[i]), linalg.New(rows, 2)
			load := 0.0
			for row := range rows {
				load = 0.995*load + 0.1*random.NormFloat64() // A slow one, which the controller takes away.
				copy(log.Row(row), quick.Row(every*row))
				log.Row(row)[0] -= load / 2
			}
			if kindOf(log) != want {
				misses++
			}
		}
	}
	if misses > 2 {
		t.Errorf("%d of 20 logs were misjudged", misses)
	}
}

// The load moves the input far more than the setpoint does, so the output hardly follows the input's slow moves.
func TestAFewStepsOfTheSetpointAreFoundUnderALargeLoad(t *testing.T) {
	for seed := range 10 {
		random, log := sdk.Key(seed).Rand(), linalg.New(2000, 2)
		var x, integral float64
		for row := range log.Rows {
			y := x + 0.1*random.NormFloat64()
			miss := 0.6*float64(row/450%2) - y
			integral += 0.2 * miss
			u := 1.5*miss + integral
			copy(log.Row(row), []float64{u, y})
			x = 0.9*x + 0.1*(u+4*math.Sin(float64(row)/90))
		}
		if got := kindOf(log); got != Controlled {
			t.Errorf("seed %d: got kind %d", seed, got)
		}
	}
}

func TestALoopThatWasInManualHalfTheTimeIsFound(t *testing.T) {
	for seed := range 10 {
		random, log := sdk.Key(seed).Rand(), linalg.New(1200, 2)
		var x, load, u, before float64
		for row, manual := range testlog.Steps(random, log.Rows, 40) {
			y := x + load + 0.02*random.NormFloat64()
			if u, before = u-1.1*y+before, y; row/200%2 == 0 {
				u = manual
			}
			copy(log.Row(row), []float64{u, y})
			x, load = 0.9*x+0.2*u, 0.98*load+0.05*random.NormFloat64()
		}
		if got := kindOf(log); got != Switched {
			t.Errorf("seed %d: got kind %d", seed, got)
		}
	}
}

func TestARoundedPlantWithADirectTermIsOpen(t *testing.T) {
	for seed := range 20 {
		random, log := sdk.Key(seed).Rand(), linalg.New(1000, 2)
		var x, u float64
		for row := range log.Rows {
			u = []float64{0.9, 0.99}[seed%2]*u + 4*random.NormFloat64()
			y := u + []float64{0, 1, -0.6}[seed%3]*x + 0.3*random.NormFloat64()
			copy(log.Row(row), []float64{math.Round(u), math.Round(y)})
			x = 0.9*x + 0.1*u
		}
		if got := kindOf(log); got != Open {
			t.Errorf("seed %d: got kind %d", seed, got)
		}
	}
}

func TestAThermostatIsFound(t *testing.T) {
	for seed := range 12 {
		random, log := sdk.Key(seed).Rand(), linalg.New(1500, 2)
		var x, heater, load float64
		for row := range log.Rows {
			y := x + 0.005*random.NormFloat64()
			if y < 0.45 {
				heater = 1
			} else if y > 0.55 {
				heater = 0
			}
			copy(log.Row(row), []float64{heater, y})
			load = 0.99*load + 0.015*random.NormFloat64()
			x += (log.At(max(row-seed%4, 0), 0) + load - x) / 40
		}
		if got := kindOf(log); got != Switched {
			t.Errorf("seed %d: got kind %d", seed, got)
		}
	}
}

func TestAThermostatOnANoisyPlantIsFound(t *testing.T) {
	random, log := sdk.Key(1).Rand(), linalg.New(3000, 2)
	var x, heater float64
	for row := range log.Rows {
		y := x + 0.01*random.NormFloat64()
		if y < 0.4 {
			heater = 1
		} else if y > 0.6 {
			heater = 0
		}
		copy(log.Row(row), []float64{heater, y})
		x = 0.95*x + 0.05*heater + 0.02*random.NormFloat64()
	}
	if got := kindOf(log); got != Switched {
		t.Errorf("got kind %d", got)
	}
}

// Its distant past foretells most of this input, and yet it reacts.
func TestALoopWithARepeatingSetpointIsFound(t *testing.T) {
	loop := testlog.Loop{Pole: 0.9, Gain: 0.2, Proportional: 1.5, Integral: 0.15, Upset: 0.03}
	for _, hold := range []int{12, 20, 30, 45} {
		setpoint := make([]float64, 3000)
		for row := range setpoint {
			setpoint[row] = float64(row / hold % 2)
		}
		if kind := kindOf(loop.Log(sdk.Key(hold).Rand(), setpoint)); kind != Controlled {
			t.Errorf("steps every %d rows: got kind %d", hold, kind)
		}
	}
}

func TestADenseMultisineIsOpen(t *testing.T) {
	const rows = 4096
	for seed := range 3 {
		random, log := sdk.Key(seed).Rand(), linalg.New(rows, 2)
		for line := 1; line < rows*45/100; line++ {
			omega, phase := 2*math.Pi*float64(line)/rows, 2*math.Pi*random.Float64()
			var response complex128 // of a dozen lightly damped modes
			for mode := range 12 {
				angle := 0.25 * float64(mode+1)
				response += 1 / (1 - cmplx.Rect(0.99, angle-omega)) / (1 - cmplx.Rect(0.99, -angle-omega))
			}
			for row := range rows {
				wave := cmplx.Rect(1, omega*float64(row)+phase)
				log.Row(row)[0] += real(wave)
				log.Row(row)[1] += real(wave * response)
			}
		}
		for row := range rows {
			log.Row(row)[0] += 0.01 * random.NormFloat64()
		}
		if kind := kindOf(log); kind != Open {
			t.Errorf("seed %d: got kind %d", seed, kind)
		}
	}
}
