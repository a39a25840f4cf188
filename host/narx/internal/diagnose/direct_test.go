package diagnose

import (
	"math"
	"testing"

	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestAControllerIsNoDirectTerm(t *testing.T) {
	loop := testlog.Loop{Pole: 0.9, Gain: 0.2, Proportional: 1.5, Integral: 0.15, Upset: 0.05}
	for seed := range 10 {
		random := sdk.Key(seed).Rand()
		log := loop.Log(random, testlog.Steps(random, 2000, 60))
		if ActsAtOnce(standardised(log), 1, 0) || !Tight(standardised(log), 1, 0) {
			t.Errorf("seed %d: an exact law was missed", seed)
		}
		for row := range log.Rows { // Only the sign is left to tell.
			log.Row(row)[0] += 0.05 * random.NormFloat64()
		}
		if ActsAtOnce(standardised(log), 1, 0) {
			t.Errorf("seed %d: a blurred law passes for the plant", seed)
		}
	}
}

// A battery's voltage answers its current at once, and the current is cut back a row after the voltage falls.
func TestADirectTermIsFoundUnderFeedback(t *testing.T) {
	for seed := range 10 {
		random, log := sdk.Key(seed).Rand(), linalg.New(2000, 2)
		var x, y, demand float64
		for row := range log.Rows {
			demand = 0.9*demand + random.NormFloat64()
			u := demand - 0.3*y
			y = 0.5*u + x + 0.1*random.NormFloat64()
			copy(log.Row(row), []float64{u, y})
			x = 0.9*x + 0.05*u
		}
		if !ActsAtOnce(standardised(log), 1, 0) {
			t.Errorf("seed %d", seed)
		}
	}
}

func TestOnlyRepeatedSamplesAreHeld(t *testing.T) {
	for seed := range 10 {
		random, log := sdk.Key(seed).Rand(), linalg.New(3000, 5)
		var x, sample float64
		for row, u := range testlog.Steps(random, log.Rows, 200) {
			if x = 0.99*x + 0.01*u; row%25 == 0 {
				sample = math.Round(100*(x+0.03*random.NormFloat64())) / 100
			}
			copy(log.Row(row), []float64{u, sample, math.Round(10*x) / 10, x})
			log.Set(row, 4, 2*log.At(max(row-2, 0), 0))
		}
		for column, name := range []string{"a lab value", "a coarse sensor", "a fine one", "a pure delay"} {
			if got := Held([]linalg.Matrix{log}, 1, 1+column); got != (column == 0) {
				t.Errorf("seed %d, %s: got %v", seed, name, got)
			}
		}
	}
}

func TestALoopUnderASmoothSetpointOpposesAndAPlantDoesNot(t *testing.T) {
	for seed := range 10 {
		random, loop, plant := sdk.Key(seed).Rand(), linalg.New(1000, 2), linalg.New(1000, 2)
		var target, x, integral, z float64
		for row := range loop.Rows {
			target = 0.97*target + 0.2*random.NormFloat64()
			y := x + 0.07*random.NormFloat64()
			integral += 0.05 * (target - y)
			copy(loop.Row(row), []float64{target - y + integral, y})
			x = 0.9*x + 0.1*loop.At(row, 0)
			z = 0.9*z + 0.1*target
			copy(plant.Row(row), []float64{target, z + 0.07*random.NormFloat64()})
		}
		if !Opposes(standardised(loop), 1, 0) || Opposes(standardised(plant), 1, 0) {
			t.Errorf("seed %d", seed)
		}
	}
}
