package additive

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Cycle is the drifting part of the main cycle in the terms of the QPGP: each cycle is Omega times
// the last, plus an innovation with the covariance Kappa. Variances are in the data's units, at a
// typical level of the series.
type Cycle struct {
	Period float64 // 0 for none; Omega and Kappa then describe the noise, from one point to the next
	Omega  float64
	Kappa  []float64 // by lag, over the whole number of points that is nearest to the period
	Nugget float64   // the variance of the measurement noise
	Shape  []float64 // the parameters of its kernel, if it has one
}

// MainCycle describes the first cycle that may drift, or the strongest line, as the first member has it.
func (m *Model) MainCycle() (Cycle, error) { return m.mainCycle(m.Members[0]) }

func (s *Structure) mainCycle(member Member) (Cycle, error) {
	var c Cycle
	variance, time, share := noiseVariance, noiseTime, 1.0
	patterned := len(s.Periods) > 0 && !s.LineLeads
	switch at, k := s.cycleAt(0), len(s.Shape.Priors()); {
	case patterned:
		c.Period, variance, time = s.Periods[0], at+driftVariance, at+driftTime
		c.Shape = member.Params[at+cycleParams+k:][:k]
	case len(s.Lines) > 0:
		strongest := floats.MaxIdx(s.LineShares)
		c.Period, variance, time, share = s.Lines[strongest], lineVariance, lineTime, s.LineShares[strongest]
	}
	c.Kappa = make([]float64, max(int(math.Round(c.Period)), 1))
	for d := range c.Kappa {
		c.Kappa[d] = math.Cos(2 * math.Pi * float64(d) / max(c.Period, 1))
	}
	if patterned {
		if err := pattern(s.Shape, c.Period, len(c.Kappa))(c.Shape, c.Kappa); err != nil {
			return c, err
		}
	}
	unit := member.Scale * math.Pow(member.back(0.5)-member.back(-0.5), 2)
	c.Omega = math.Exp(-max(c.Period, 1) / math.Exp(member.Params[time]))
	c.Nugget = unit * math.Exp(member.Params[whiteVariance])
	vec.Scale(c.Kappa, (1-c.Omega*c.Omega)*share*unit*math.Exp(member.Params[variance]), c.Kappa)
	return c, nil
}

// Replicate is one round of the parametric bootstrap. It draws a series from the first member, and
// returns the main cycle that is fitted to that. The structure stays as it is.
func (m *Model) Replicate(ctx context.Context, key sdk.Key) (Cycle, error) {
	t := trial{training: new(training), Structure: m.Structure, Member: m.Members[0]}
	noise, err := m.noise(t.Params, min(t.Observed, max(2*m.stretch(), mostStretch)), []*rand.Rand{key.Rand()})
	if err != nil {
		return Cycle{}, err
	}
	vec.Scale(noise.Data, math.Sqrt(t.Scale), noise.Data)
	t.y, t.noise = noise.Data, noise.Data
	for i, p := range t.priors() {
		t.standard = append(t.standard, (t.Params[i]-p.Mean)/p.Deviation)
	}
	// A search that stopped early would stay near where it started, and understate the spread.
	if err := t.fitCovariance(ctx, tolerance/20); err != nil {
		return Cycle{}, err
	}
	t.Params = natural(t.priors(), t.standard)
	return t.mainCycle(t.Member)
}
