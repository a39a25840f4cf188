package process

import (
	"math"
	"testing"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/sdk"
)

// plant is gain·(1 + lead·s)·exp(−delay·s) ÷ (1 + a·s + b·s²), and perhaps over s.
type plant struct {
	gain, lead, delay, a, b float64
	integrates              bool
}

// step integrates the differential equation in small steps.
func (p plant) step(rows int) Step {
	const parts = 2000
	s := Step{Gain: p.gain}
	var x, rate, sum float64
	for k := range rows * parts {
		u := 0.0
		if float64(k) >= p.delay*parts {
			u = p.gain
		}
		if p.b == 0 {
			rate = (u - x) / p.a
		}
		y := x + p.lead*rate
		if sum += y / parts; p.integrates {
			y, s.Gain = sum, math.NaN()
		}
		if k%parts == 0 {
			s.Values = append(s.Values, y)
		}
		if p.b != 0 {
			rate += (u - x - p.a*rate) / p.b / parts
		}
		x += rate / parts
	}
	return s
}

func TestKnownPlantsAreFoundInTheirOwnForms(t *testing.T) {
	const interval = 0.5
	for _, c := range []struct {
		form string
		plant
		lags            []float64
		period, damping float64
	}{
		{"first order", plant{gain: -2, delay: 7.3, a: 12}, []float64{12}, 0, 0},
		{"second order", plant{gain: 3, delay: 2.5, a: 20, b: 75}, []float64{15, 5}, 0, 0},
		{"second order", plant{gain: 3, a: 12, b: 36}, []float64{6, 6}, 0, 0},
		{"resonance", plant{gain: 0.1, delay: 4, a: 1.2, b: 9}, nil, 6 * math.Pi, 0.2},
		{"second order with lead", plant{gain: 1, lead: -8, a: 14, b: 40}, []float64{10, 4}, 0, 0},
		{"second order with lead", plant{gain: 1, lead: 25, delay: 30.5, a: 14, b: 40}, []float64{10, 4}, 0, 0},
		{"first order with integrator", plant{gain: 0.2, delay: 3, a: 15, integrates: true}, []float64{15}, 0, 0},
	} {
		m := Match(c.step(120)).Model(interval)
		if m.Form != c.form || len(m.TimeConstants) != len(c.lags) || m.Mismatch > 0.002 {
			t.Errorf("%+v: got %+v", c, m)
			continue
		}
		near := func(name string, got *score.Interval, want float64) {
			tolerance := 0.02*math.Abs(want) + 0.002
			if got == nil && want != 0 || got != nil && math.Abs(float64(got.Estimate)-want) > tolerance {
				t.Errorf("%+v: the %s is %v, want %g", c, name, got, want)
			}
		}
		if c.integrates {
			c.gain /= interval
		}
		near("gain", &m.Gain, c.gain)
		near("dead time", &m.DeadTime, c.delay*interval)
		near("lead", m.Lead, c.lead*interval)
		near("period", m.NaturalPeriod, c.period*interval)
		near("damping", m.Damping, c.damping)
		for i, lag := range c.lags {
			near("time constant", &m.TimeConstants[i], lag*interval)
		}
	}
}

func TestIntervalsAreThoseOfTheDraws(t *testing.T) {
	exact := func(gain, delay, lag float64) Step {
		s := Step{Gain: gain}
		for row := range 80 {
			s.Values = append(s.Values, -gain*math.Expm1(-max(float64(row)-delay, 0)/lag))
		}
		return s
	}
	fit, random := Match(exact(-2, 5.5, 10)), sdk.Key(1).Rand()
	for range 4000 {
		fit.Add(exact(-2+0.05*random.NormFloat64(), 5.5+0.1*random.NormFloat64(), 10+0.2*random.NormFloat64()))
	}
	m := fit.Model(1)
	for sd, got := range map[float64]score.Interval{0.05: m.Gain, 0.1: m.DeadTime, 0.2: m.TimeConstants[0]} {
		if math.Abs(float64(got.Upper-got.Lower)/(2*1.96*sd)-1) > 0.06 {
			t.Errorf("draws with a standard deviation of %g give %+v", sd, got)
		}
	}
}

func TestResponsesWithoutALag(t *testing.T) {
	if Match(Step{Values: make([]float64, 20)}) != nil {
		t.Error("a response that never moves has a model")
	}
	m := Match(Step{Values: []float64{0, 0, 3, 3, 3, 3}, Gain: 3}).Model(1)
	if m.Form != "gain" || math.Abs(float64(m.DeadTime.Estimate)-2) > 0.01 {
		t.Errorf("got %+v", m)
	}
}

func TestAPoorMatchIsStated(t *testing.T) {
	twice := Step{Values: make([]float64, 100), Gain: 2} // It jumps by 1 at rows 5 and 50.
	for row := 5; row < 100; row++ {
		twice.Values[row] = float64(1 + min(row/50, 1))
	}
	if m := Match(twice).Model(1); m.Mismatch < 0.2 {
		t.Errorf("got %+v", m)
	}
}
