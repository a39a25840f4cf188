// Package process owns a quasi-periodic Gaussian process with known parameters: its likelihood,
// one-step predictions, forecasts and sample paths, all exact in the presence of gaps.
//
// Blocks of p points follow Y[i+1] = ω·Y[i] + Z[i+1] with Z ~ N(0, K) and Y[0] ~ N(0, K/(1−ω²)),
// where K[a][b] = κ[|a−b|]. In a series, NaN marks a gap.
package process

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
	"github.com/gpx/gpx/sdk/regress"
)

// Process is the model written as one regression for each point on the points before it.
// It is safe for concurrent use.
type Process struct {
	omega  float64
	kappa  []float64
	phases []regression // of each point of an innovation block on the earlier points of that block
	carry  *regression
	reach  int // the most steps that any regression looks back
}

// regression says that z[t] = y[t] − omega·y[t−p] is weights·z[t−q:t] plus independent noise.
type regression struct {
	omega    float64
	weights  []float64
	variance float64
}

// New returns the process with the given ω and κ[0 … p−1]. A carry, which may be nil, replaces
// the independent innovation blocks by one autoregression that runs across block boundaries, from
// the first point that has all its lags.
func New(omega float64, kappa []float64, carry *regress.Autoregression) (*Process, error) {
	if len(kappa) == 0 || !(math.Abs(omega) < 1) {
		return nil, errors.New("a quasi-periodic process needs a kernel, and ω strictly between −1 and 1")
	}
	m := &Process{omega: omega, kappa: kappa, reach: 2*len(kappa) - 1}
	if carry != nil {
		m.carry = &regression{carry.Omega, carry.Weights, carry.Variance}
		m.reach = max(m.reach, len(kappa)+len(carry.Weights))
	}
	err := circulant.Levinson(kappa, func(weights []float64, variance float64) {
		m.phases = append(m.phases, regression{omega, slices.Clone(weights), variance})
	})
	return m, err
}

// Period returns p.
func (m *Process) Period() int { return len(m.kappa) }

// settled is the time from which the regressions no longer depend on where the series began.
func (m *Process) settled() int {
	if m.carry != nil {
		return m.Period() + len(m.carry.weights)
	}
	return m.Period()
}

// at returns the regression of point t, counted from the start of block 0.
func (m *Process) at(t int) regression {
	p := m.Period()
	switch {
	case t < p:
		return regression{0, m.phases[t].weights, m.phases[t].variance / (1 - m.omega*m.omega)}
	case m.carry != nil && t >= m.settled():
		return *m.carry
	}
	return m.phases[t%p]
}

// mean applies the regression to the points that precede its own.
func (r regression) mean(past []float64, p int) float64 {
	n, q := len(past), len(r.weights)
	mean := floats.Dot(r.weights, past[n-q:])
	if r.omega != 0 {
		mean += r.omega * (past[n-p] - floats.Dot(r.weights, past[n-p-q:n-p]))
	}
	return mean
}

// weight returns the factor of y[t−lag] in mean.
func (r regression) weight(lag, p int) float64 {
	w, q := 0.0, len(r.weights)
	if lag <= q {
		w = r.weights[q-lag]
	}
	if lag == p {
		w += r.omega
	} else if lag > p && lag <= p+q {
		w -= r.omega * r.weights[q-lag+p]
	}
	return w
}

// spread fills dst with the variances of points t, t+1, … given every point before t ≥ settled().
func (m *Process) spread(dst []float64, t int) {
	p := m.Period()
	if m.carry != nil {
		response, sum := m.newWindow(), 0.0
		for h, impulse := 0, 1.0; h < len(dst); h++ {
			sum += impulse * impulse
			dst[h] = m.carry.variance * sum
			response.push(impulse)
			impulse = m.carry.mean(response.values, p)
		}
		return
	}
	phase := t % p
	for h := copy(dst, circulant.ConditionalVariances(m.kappa[:min(p, phase+len(dst))], phase)); h < len(dst); h++ {
		dst[h] = m.kappa[0]
		if h >= p {
			dst[h] += m.omega * m.omega * dst[h-p]
		}
	}
}

// window holds at least the latest reach values of a series, oldest first.
type window struct {
	values []float64
	reach  int
}

func (m *Process) newWindow() window {
	return window{make([]float64, m.reach, 4*m.reach+64), m.reach}
}

func (w *window) push(v float64) {
	if len(w.values) == cap(w.values) {
		w.values = w.values[:copy(w.values, w.latest())]
	}
	w.values = append(w.values, v)
}

func (w *window) latest() []float64 { return w.values[len(w.values)-w.reach:] }
