package main

import (
	"math"
	"math/rand/v2"

	"github.com/gpx/gpx/sdk/linalg"
)

// tank stands in for the plant. It fills through the valve and through a load that nobody measures, and
// drains by Torricelli's law.
type tank struct {
	level, load float64
	random      *rand.Rand
}

func (t *tank) step(valve float64) {
	t.level = max(0, t.level+1.5*valve+t.load-0.45*math.Sqrt(t.level))
}

func (t *tank) measure() float64 { return t.level + 0.02*t.random.NormFloat64() }

// log returns rows of the valve and the level, under settings that jump at random and a load that drifts.
func (t *tank) log(rows int) linalg.Matrix {
	values, valve := linalg.New(rows, 2), 0.0
	for i := range rows {
		if i%8 == 0 {
			valve = 0.15 + 0.8*t.random.Float64()
		}
		copy(values.Row(i), []float64{valve, t.measure()})
		t.load = 0.998*t.load + 0.003*t.random.NormFloat64()
		t.step(valve)
	}
	return values
}
