package signal

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// A course is where the phase is at each row, and by how much a value would change for each cycle that it moved.
// Without phases it is steady, and without slopes it is known. The doubts are the variances of the phases.
type course struct{ phases, slopes, doubts []float64 }

func (c course) part(from, to int) course {
	for _, values := range [...]*[]float64{&c.phases, &c.slopes, &c.doubts} {
		if *values != nil {
			*values = (*values)[from:to]
		}
	}
	return c
}

func (c course) phaseAt(m *Model, r Record, row int) float64 {
	if c.phases == nil {
		return m.Frequency * r.Times[row]
	}
	return c.phases[row]
}

func (c course) doubtAt(row int) float64 {
	if c.doubts == nil {
		return 0
	}
	return c.doubts[row]
}

// shift returns what linearising adds to a value.
func (c course) shift(about steady, r Record, row int) float64 {
	if c.slopes == nil {
		return 0
	}
	return c.slopes[row] * (c.phases[row] - about.at(r.Times[row]))
}

// diffusion returns the variance that the phase gains in each cycle, in the long run.
func (m *Model) diffusion() float64 {
	return math.Exp(2*m.Params[slip]) + 2*math.Exp(2*m.Params[rateSize]+m.Params[rateTime])
}

// steady is a phase that a wandering one departs from. Phase and shape could trade any constant, so the two phases
// agree at one time, the pin.
//
// With a rate of size ρ and time T, half the variance of a departure over τ cycles is
//
//	γ(τ) = diffusion·τ/2 − ρ²T²·(1 − exp(−τ/T)),
//
// and two departures have the covariance γ(t − pin) + γ(s − pin) − γ(t − s).
type steady struct {
	pin, phase, frequency float64
	gain, reach, rate     float64 // diffusion/2, ρ²T² and 1/T, in units of time
}

// phaseStates is how many terms that covariance has.
const phaseStates = 3

// steadyOf pins the phase at the steepest row near the middle.
func (m *Model) steadyOf(r Record, c course) steady {
	if c.slopes == nil {
		return steady{}
	}
	count, pin, steepest := len(r.Times), 0, -1.0
	for i, slope := range c.slopes {
		if weight := math.Abs(slope) * float64(min(i, count-i, count/3)); weight > steepest {
			pin, steepest = i, weight
		}
	}
	return steady{
		pin: r.Times[pin], phase: c.phases[pin], frequency: (c.phases[count-1] - c.phases[0]) / r.span(),
		gain: m.diffusion() / 2 * m.Frequency, reach: math.Exp(2 * (m.Params[rateSize] + m.Params[rateTime])),
		rate: m.Frequency / m.value(rateTime),
	}
}

func (s steady) at(time float64) float64 { return s.phase + s.frequency*(time-s.pin) }

// setFactors sets the last states of a row to a multiple of the departure at a time.
func (s steady) setFactors(u, v []float64, time, scale float64) {
	since := time - s.pin
	half := s.gain*math.Abs(since) + s.reach*math.Expm1(-s.rate*math.Abs(since))
	u, v = u[len(u)-phaseStates:], v[len(v)-phaseStates:]
	u[0], u[1], u[2] = scale*(half-s.gain*since+s.reach), scale, -scale*s.reach
	v[0], v[1], v[2] = scale, scale*(half+s.gain*since), scale
}

// departure returns its mean at one row of a posterior.
func (s steady) departure(time float64, earlier, later []float64) float64 {
	var u, v [phaseStates]float64
	s.setFactors(u[:], v[:], time, 1)
	first := len(earlier) - phaseStates
	return vec.Dot(u[:], earlier[first:]) + vec.Dot(v[:], later[first:])
}
