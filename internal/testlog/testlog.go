// Package testlog generates logs of one input and one output, as plants of many kinds would give them.
package testlog

import (
	"math"
	"math/rand/v2"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Steps returns random levels between −1 and 1, each held for about so many rows.
func Steps(random *rand.Rand, rows, hold int) []float64 {
	var values []float64
	for len(values) < rows {
		level := 2*random.Float64() - 1
		for range hold/2 + 1 + random.IntN(hold*3/2) {
			values = append(values, level)
		}
	}
	return values[:rows]
}

// input returns steps, a binary sequence, white or filtered noise, a square wave or a sum of sinusoids.
func input(random *rand.Rand, kind, rows int) []float64 {
	u, period, phase := Steps(random, rows, 5+random.IntN(40)), 20+random.IntN(60), 6*random.Float64()
	for t := range u {
		switch kind % 6 {
		case 1:
			u[t] = math.Copysign(1, u[t])
		case 2:
			u[t] = 0.6 * random.NormFloat64()
		case 3:
			u[t] = 0.9*u[max(t-1, 0)] + 0.25*random.NormFloat64()
		case 4:
			u[t] = float64(t/period%2*2 - 1)
		case 5:
			u[t] = 0
			for k := 1.0; k <= 8; k++ {
				u[t] += 0.3 * math.Sin(k*float64(t)/float64(period)+phase*k*k)
			}
		}
	}
	return u
}

// OpenLoop returns a sound log without feedback. The seed chooses among six inputs and seven plants: linear,
// with a delay, with a direct term, with process noise, with a dead zone, saturating and coarsely measured.
// Every fifth has no measurement noise.
func OpenLoop(seed, rows int) linalg.Matrix {
	random, log := sdk.Key(seed).Rand(), linalg.New(rows, 2)
	u := input(random, seed, rows)
	pole := 0.6 + 0.37*random.Float64()
	noise := 0.05 * random.Float64() * float64(min(seed%5, 1))
	var x, load float64
	for t := range rows {
		y, drive := x+noise*random.NormFloat64(), u[t]
		switch seed % 7 {
		case 1:
			drive = u[max(t-25, 0)]
		case 2:
			y += 0.3 * u[t]
		case 3:
			load = 0.8*load + 0.2*random.NormFloat64()
		case 4:
			drive = math.Copysign(max(math.Abs(drive)-0.3, 0), drive)
		case 5:
			y = min(y, 0.3)
		case 6:
			y = math.Round(y*10) / 10
		}
		copy(log.Row(t), []float64{u[t], y})
		x = pole*x + (1-pole)*(drive+load)
	}
	return log
}

// Loop is the plant x⁺ = Pole·x + Gain·u + load under PI control, with a coloured load.
type Loop struct {
	Pole, Gain             float64
	Proportional, Integral float64
	Upset                  float64 // the standard deviation of what drives the load
}

// Log returns the loop's input and its output, measured with a noise of 0.01, as it follows a setpoint.
func (l Loop) Log(random *rand.Rand, setpoint []float64) linalg.Matrix {
	log := linalg.New(len(setpoint), 2)
	var x, load, sum float64
	for t, target := range setpoint {
		y := x + 0.01*random.NormFloat64()
		sum += l.Integral * (target - y)
		u := l.Proportional*(target-y) + sum
		copy(log.Row(t), []float64{u, y})
		load = 0.8*load + l.Upset*random.NormFloat64()
		x = l.Pole*x + l.Gain*u + load
	}
	return log
}
