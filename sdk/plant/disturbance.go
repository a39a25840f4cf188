package plant

import (
	"errors"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Disturbance is what a plant's model leaves unexplained in a free run. It gives bands that widen with the lead, the
// offset that a run carries over from the rows before it, and short-term predictions.
type Disturbance sdk.Disturbance

// Check refuses a process that was read from a file, and has no finite variance.
func (p Disturbance) Check() error {
	a, b := p.Weights[0], p.Weights[1]
	stationary := math.Abs(b) < 1 && math.Abs(a) < 1-b
	if !(stationary && p.White > 0 && min(p.Drive, p.Drift, p.Level, p.Pole) >= 0 && p.Pole <= 1) {
		return errors.New("the disturbance has a negative variance, or grows without bound")
	}
	return nil
}

// DisturbanceState is a[t], a[t−1] and level[t].
type DisturbanceState [3]float64

// Error returns the error without its white part.
func (s DisturbanceState) Error() float64 { return s[0] + s[2] }

func (s DisturbanceState) dot(o DisturbanceState) float64 { return s[0]*o[0] + s[1]*o[1] + s[2]*o[2] }

// Times returns the process whose errors are a multiple of this one's.
func (p Disturbance) Times(factor float64) Disturbance {
	square := factor * factor
	p.White, p.Drive, p.Drift, p.Level = p.White*square, p.Drive*square, p.Drift*square, p.Level*square
	return p
}

// Lasting is the lead from which what remains of an error counts as an offset.
const Lasting = 20

// Offset returns the part of a state's error that lasts.
func (p *Disturbance) Offset(s DisturbanceState) float64 {
	var offset [1]float64
	p.AddForecast(offset[:], 1, s, Lasting)
	return offset[0]
}

// Wanders reports whether enough of an error lasts to be worth carrying.
func (p Disturbance) Wanders() bool {
	prior := p.Prior()
	c := prior.covariance
	return p.Pole == 1 || p.Offset(DisturbanceState{c[0].Error(), c[1].Error(), c[2].Error()}) > p.Variance(&prior)/10
}

// AddForecast adds to dst a multiple of the errors that a state foretells, from skip steps later on.
func (p *Disturbance) AddForecast(dst []float64, multiple float64, s DisturbanceState, skip int) {
	const negligible = 1e-100 // Subnormal numbers are slow.
	for step := -skip; step < len(dst); step++ {
		if step >= 0 {
			dst[step] += multiple * s.Error()
		}
		if s = p.Next(s); math.Abs(s[0])+math.Abs(s[1]) < negligible {
			s[0], s[1] = 0, 0
		}
		if math.Abs(s[2]) < negligible {
			s[2] = 0
		}
	}
}

// Next returns the state that is expected one step later.
func (p *Disturbance) Next(s DisturbanceState) DisturbanceState {
	return DisturbanceState{p.Weights[0]*s[0] + p.Weights[1]*s[1], s[0], p.Pole * s[2]}
}

// Belief is the distribution of the state at the next step: a Kalman filter.
type Belief struct {
	Mean       DisturbanceState
	covariance [3]DisturbanceState
}

// Prior returns the belief before any error has been seen.
func (p *Disturbance) Prior() Belief {
	a, b := p.Weights[0], p.Weights[1]
	rho := a / (1 - b)
	variance := p.Drive / ((1 - rho*rho) * (1 - b*b))
	return Belief{covariance: [3]DisturbanceState{{variance, rho * variance}, {rho * variance, variance}, {2: p.Level}}}
}

// Variance returns that of the next error.
func (p *Disturbance) Variance(b *Belief) float64 {
	c := &b.covariance
	return p.White + max(c[0][0]+2*c[0][2]+c[2][2], 0)
}

// Observe takes in the next error, or NaN for none, and moves on one step. It returns by how many
// standard deviations the error differed from what was expected.
func (p *Disturbance) Observe(b *Belief, e float64) (standardised float64) {
	standardised = e
	if !math.IsNaN(e) {
		variance, surprise := p.Variance(b), e-b.Mean.Error()
		for i, gain := range b.narrow(variance) {
			b.Mean[i] += gain * surprise
		}
		standardised = surprise / math.Sqrt(variance)
	}
	b.Mean = p.Next(b.Mean)
	p.advance(b)
	return standardised
}

// narrow conditions the covariance on an error of this variance, and returns the gain.
func (b *Belief) narrow(variance float64) DisturbanceState {
	c, precision := &b.covariance, 1/variance
	w0, w1, w2 := c[0][0]+c[0][2], c[0][1]+c[1][2], c[0][2]+c[2][2]
	g0, g1, g2 := w0*precision, w1*precision, w2*precision
	c[0][0], c[0][1], c[0][2] = c[0][0]-g0*w0, c[0][1]-g0*w1, c[0][2]-g0*w2
	c[1][1], c[1][2], c[2][2] = c[1][1]-g1*w1, c[1][2]-g1*w2, c[2][2]-g2*w2
	return DisturbanceState{g0, g1, g2}
}

// advance moves the covariance on one step. It reads the upper triangle, and fills both.
func (p *Disturbance) advance(belief *Belief) {
	c, a, b := &belief.covariance, p.Weights[0], p.Weights[1]
	c01, c02, c12 := a*c[0][0]+b*c[0][1], p.Pole*(a*c[0][2]+b*c[1][2]), p.Pole*c[0][2]
	c00 := a*c01 + b*(a*c[0][1]+b*c[1][1]) + p.Drive
	c[1][1], c[2][2] = c[0][0], p.Pole*p.Pole*c[2][2]+p.Drift
	c[0][0], c[0][1], c[1][0], c[0][2], c[2][0], c[1][2], c[2][1] = c00, c01, c01, c02, c02, c12, c12
}

// Misses sets dst to the error of each row's forecast from the rows at least lead before it in a run. NaN is a gap.
func (p *Disturbance) Misses(dst, run []float64, lead int) {
	weights := DisturbanceState{1, 0, 1} // of a belief's mean
	for range lead - 1 {
		weights = DisturbanceState{p.Weights[0]*weights[0] + weights[1], p.Weights[1] * weights[0], p.Pole * weights[2]}
	}
	copy(dst, run)
	b := p.Prior()
	for t := 0; t+lead < len(run); t++ {
		p.Observe(&b, run[t])
		dst[t+lead] -= weights.dot(b.Mean)
	}
}

// Whiten replaces successive errors by independent values of variance 1, and returns the belief after them.
func (p *Disturbance) Whiten(errors []float64) Belief {
	b := p.Prior()
	for t, e := range errors {
		errors[t] = p.Observe(&b, e)
	}
	return b
}

// After returns the uncertainty that is left after so many errors have been seen, with a mean of 0.
func (p *Disturbance) After(rows int) Belief { return p.Whiten(make([]float64, rows)) }

// OneStep returns the variance of an error, given some that came before it.
func (p *Disturbance) OneStep() float64 {
	settled := p.After(Lasting)
	return p.Variance(&settled)
}

// System returns the process without its white part and times a scale, for runs that begin with some beliefs.
// Its state is the departure from what they foretell.
func (p *Disturbance) System(starts []Belief, scale float64) sdk.DrivenSystem {
	const states = len(DisturbanceState{})
	d := sdk.DrivenSystem{
		Transition: linalg.FromRows([][]float64{{p.Weights[0], p.Weights[1], 0}, {1, 0, 0}, {0, 0, p.Pole}}),
		Drive:      linalg.FromRows([][]float64{{math.Sqrt(p.Drive), 0}, {0, 0}, {0, math.Sqrt(p.Drift)}}),
		Starts:     linalg.New(len(starts), states*states),
		Readout:    []float64{scale, 0, scale},
	}
	for run := range starts {
		starts[run].root(linalg.Wrap(states, states, d.Starts.Row(run)))
	}
	return d
}

// root sets a matrix of zeros to the Cholesky factor of a belief's covariance, which may be singular.
func (b *Belief) root(l linalg.Matrix) {
	c := b.covariance
	for j := range c {
		pivot := c[j]
		if pivot[j] <= 1e-12*b.covariance[j][j] {
			continue
		}
		for i := range c {
			l.Set(i, j, pivot[i]/math.Sqrt(pivot[j]))
			for k := range c {
				c[i][k] -= pivot[i] * pivot[k] / pivot[j]
			}
		}
	}
}
