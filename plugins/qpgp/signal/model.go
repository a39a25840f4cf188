// Package signal is the quasi-periodic Gaussian process in continuous time. With a phase φ(t) in cycles,
//
//	y(t) = level(t) + Σₕ [aₕ(t)·cos 2πhφ + bₕ(t)·sin 2πhφ] + e,   Var e = error² + jitter².
//
// Each aₕ and bₕ keeps the share ω of itself in a cycle, and their variances are the Fourier coefficients of a periodic
// kernel. The level is a constant, a walk, slow swings and quick ones. The phase is steady, or has a rate that wanders.
//
// A strict cycle is found by the exact likelihood at a periodogram's peaks, and a drifting one from the lags at which
// the record is like itself. A wandering one is found by matching cycles to their mean by dynamic programming, then
// linearising about the phase's posterior.
package signal

import (
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/separable"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// A Form says which terms a model has. Each has those of the one before it.
type Form int

// The forms.
const (
	Aperiodic Form = iota // the level alone
	Strict                // ω = 1
	Drifting              // ω < 1
	Wandering             // and the phase wanders
)

// The parameters are logarithms. Sizes are standard deviations, in that of the values.
const (
	jitter = iota
	slowSize
	slowTime
	quickSize
	quickTime
	walkSize // it forgets as the slow swing does
	cycleSize
	ring     // the radians for which a slow swing lasts; one that lasts stands for a second cycle
	memory   // the cycles in which the shape forgets all but 1/e of itself
	slip     // the random walk of the phase in one cycle
	rateSize // the rate's share that wanders
	rateTime // in cycles
	parameters
)

// Model is a process of standardised values.
type Model struct {
	Form      Form
	Frequency float64 // on average
	Harmonics int
	// Flat leaves out the swings of the level, which rows far apart cannot tell from noise.
	Flat   bool
	Params [parameters]float64
	Shape  []float64 // the parameters of the spectrum

	variances []float64 // of each harmonic; see [Model.bind]
	// precision is the Cholesky factor of the posterior's, over the coordinates of a model that has been tuned.
	precision linalg.Matrix
}

func (m *Model) value(parameter int) float64 { return math.Exp(m.Params[parameter]) }

// Omega returns the share of the shape that lasts for a cycle.
func (m *Model) Omega() float64 {
	if m.Form < Drifting {
		return 1
	}
	return math.Exp(-1 / m.value(memory))
}

// bind sets the variances of the harmonics.
func (m *Model) bind(s Spectrum) error {
	if m.Form == Aperiodic {
		m.variances = nil
		return nil
	}
	m.variances = make([]float64, m.Harmonics)
	if err := s.Powers(m.Shape, m.variances); err != nil {
		return err
	}
	total := max(vec.Sum(m.variances), math.SmallestNonzeroFloat64)
	vec.Scale(m.variances, math.Exp(2*m.Params[cycleSize])/total, m.variances)
	return nil
}

// The states are the harmonics, the constant, the swings, the walk, and last the phase.
func (m *Model) constantAt() int { return 2 * len(m.variances) }

// A swing has the covariance variance·exp(−rate·τ)·(cos speed·τ + rate/speed·sin speed·τ). Where rate and speed are
// equal, its spectrum is as flat as it can be up to its corner.
type swing struct{ variance, speed, rate float64 }

// swings returns the slow one and the quick one.
func (m *Model) swings() [2]swing {
	slow, quick := 1/m.value(slowTime), 1/m.value(quickTime)
	return [...]swing{{m.variance(slowSize), slow, slow / m.value(ring)}, {m.variance(quickSize), quick, quick}}
}

// variance returns that of a part of the level.
func (m *Model) variance(size int) float64 {
	if m.Flat {
		return 0
	}
	return math.Exp(2 * m.Params[size])
}

// rates returns those of the states. Only a linearised phase has states.
func (m *Model) rates(linearised bool) []float64 {
	rates := slices.Repeat([]float64{-math.Log(m.Omega()) * m.Frequency}, m.constantAt())
	rates = append(rates, 0)
	if !m.Flat {
		for _, s := range m.swings() {
			rates = append(rates, s.rate, s.rate)
		}
		rates = append(rates, 1/m.value(slowTime))
	}
	if linearised {
		rates = append(rates, 0, 0, m.Frequency/m.value(rateTime))
	}
	return rates
}

// fill sets some rows of the process. With slopes, it is linearised about the course: the cycle at a phase is that at
// the course's, plus the slope times their difference.
func (m *Model) fill(dst *separable.Rows, r Record, c course, about steady) {
	count, states := len(r.Times), len(m.rates(c.slopes != nil))
	dst.Times, dst.Values, dst.Noise = r.Times, append(dst.Values[:0], r.Values...), dst.Noise[:0]
	dst.U.Resize(count, states)
	dst.V.Resize(count, states)
	white := math.Exp(2 * m.Params[jitter])
	swings, walk := m.swings(), m.variance(walkSize)
	for i, time := range r.Times {
		dst.Noise = append(dst.Noise, white+r.Noise[i])
		u, v, s := dst.U.Row(i), dst.V.Row(i), m.constantAt()
		setWaves(v[:s], c.phaseAt(m, r, i), c.doubtAt(i))
		for h, variance := range m.variances {
			u[2*h], u[2*h+1] = variance*v[2*h], variance*v[2*h+1]
		}
		u[s], v[s] = constantVariance, 1
		if !m.Flat {
			for _, own := range swings {
				sin, cos := math.Sincos(own.speed * time)
				lean := own.rate / own.speed
				u[s+1], u[s+2], v[s+1], v[s+2] = own.variance*(cos+lean*sin), own.variance*(sin-lean*cos), cos, sin
				s += 2
			}
			u[s+1], v[s+1] = walk, 1
		}
		if c.slopes != nil {
			about.setFactors(u, v, time, c.slopes[i])
			dst.Values[i] += c.shift(about, r, i)
		}
	}
}

// setWaves sets the cosine and the sine of each harmonic h, on average over a phase of some variance. That scales
// them by exp(−2π²h²·doubt).
func setWaves(dst []float64, phase, doubt float64) {
	if len(dst) == 0 {
		return
	}
	sin, cos := math.Sincos(2 * math.Pi * (phase - math.Round(phase)))
	c, s, fall := cos, sin, 1.0
	if doubt > 0 {
		fall = math.Exp(-2 * math.Pi * math.Pi * doubt)
	}
	scale, ratio := fall, fall
	for h := 0; h < len(dst); h += 2 {
		if scale < 1e-30 { // Subnormal numbers are slow.
			clear(dst[h:])
			return
		}
		dst[h], dst[h+1] = scale*c, scale*s
		c, s = c*cos-s*sin, s*cos+c*sin
		ratio *= fall * fall
		scale *= ratio
	}
}

// solver holds the memory for one likelihood after another.
type solver struct {
	filter           separable.Filter
	rows             separable.Rows
	steps            separable.Steps
	posterior, small separable.Posterior // the second leaves out the shape
}

// logLikelihood takes a model that is bound. It sets dst, unless that is nil.
func (s *solver) logLikelihood(m *Model, r Record, c course, dst *innovations) (float64, error) {
	const chunk = 256
	var steps *separable.Steps
	if dst != nil {
		steps, *dst = &s.steps, innovations{dst.errors[:0], dst.variances[:0]}
	}
	about := m.steadyOf(r, c)
	s.filter.Reset(m.rates(c.slopes != nil))
	for from := 0; from < len(r.Times); from += chunk {
		to := min(from+chunk, len(r.Times))
		m.fill(&s.rows, r.part(from, to), c.part(from, to), about)
		if err := s.filter.Take(s.rows, steps); err != nil {
			return 0, err
		}
		for i := 0; dst != nil && i < to-from; i++ {
			dst.errors = append(dst.errors, s.rows.Values[i]-steps.Mean[i])
			dst.variances = append(dst.variances, steps.Variance[i]+s.rows.Noise[i])
		}
	}
	return -s.filter.Deviance / 2, nil
}

// LogLikelihood returns that of a record under a model whose phase is steady.
func (m Model) LogLikelihood(s Spectrum, r Record) (float64, error) {
	if err := m.bind(s); err != nil {
		return 0, err
	}
	return new(solver).logLikelihood(&m, r, course{}, nil)
}

// solve sets the posterior.
func (s *solver) solve(m *Model, r Record, c course) error {
	about := m.steadyOf(r, c)
	m.fill(&s.rows, r, c, about)
	return s.posterior.Solve(m.rates(c.slopes != nil), s.rows)
}

// tamed returns the rows of the posterior with gaps for the values that lie far from what all others say, and their
// number. With the posterior variance v, such an error is K⁻¹y ÷ √(K⁻¹)ᵢᵢ, where (K⁻¹)ᵢᵢ = (noise − v)/noise².
func (s *solver) tamed(r Record, variances []float64) (_ Record, wild int) {
	r.Values = slices.Clone(r.Values)
	errors := make([]float64, len(r.Values))
	for i, noise := range s.rows.Noise {
		errors[i] = math.Abs(s.posterior.Weights[i]) * noise / math.Sqrt(max(noise-variances[i], 1e-9*noise))
	}
	for i, e := range errors {
		// A wild value makes its neighbours look so too.
		if e > wildError && e >= errors[max(i-1, 0)] && e >= errors[min(i+1, len(errors)-1)] {
			r.Values[i] = math.NaN()
			wild++
		}
	}
	return r, wild
}

// coefficients sets those of the waves at one row of the posterior.
func (m *Model) coefficients(dst, earlier, later []float64) {
	for s := range dst {
		dst[s] = m.variances[s/2]*earlier[s] + later[s]
	}
}

// slope returns the derivative by the phase of the sum of some waves.
func slope(coefficients, waves []float64) (sum float64) {
	for s := 0; s < len(waves); s += 2 {
		sum += float64(s/2+1) * (coefficients[s+1]*waves[s] - coefficients[s]*waves[s+1])
	}
	return 2 * math.Pi * sum
}
