package signal

// This file holds the model in the form that looks only back: a Kalman filter whose state includes the phase.

import (
	"math"
	"math/cmplx"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The states that follow the coefficients of the waves. A swing has a second one for its speed. The phase gains
// atRate + atWander cycles in each mean period.
const (
	atConstant = 0
	atSlow     = 1
	atQuick    = 3
	atWalk     = 5
	atPhase    = 6
	atWander   = 7
	atRate     = 8
	coreStates = 9
)

// belief is a Gaussian over the states.
type belief struct {
	weight float64 // among several
	unrest float64 // the variance of a white noise, beyond the model's
	mean   []float64
	cov    linalg.Matrix

	// What [belief.measure] found: a value without its noise, and its covariance with each state.
	value, variance, missed float64
	wild                    bool // the next value says nothing of the states
	row, pull               []float64
}

func newBelief(states int) *belief {
	vector := func() []float64 { return make([]float64, states) }
	return &belief{mean: vector(), cov: linalg.New(states, states), row: vector(), pull: vector()}
}

func (b *belief) copyFrom(other *belief) {
	b.weight, b.unrest = other.weight, other.unrest
	copy(b.mean, other.mean)
	b.cov.CopyFrom(other.cov)
}

// core returns the index of a state that is no coefficient.
func (b *belief) core(state int) int { return len(b.mean) - coreStates + state }

func (b *belief) doubt(state int) float64 { return max(b.cov.At(b.core(state), b.core(state)), 0) }

func (b *belief) addDoubt(state int, variance float64) {
	b.cov.Row(b.core(state))[b.core(state)] += variance
}

// forget sets a state anew, apart from all others.
func (b *belief) forget(state int, mean, variance float64) {
	for s := range b.mean {
		b.cov.Set(s, b.core(state), 0)
		b.cov.Set(b.core(state), s, 0)
	}
	b.mean[b.core(state)] = mean
	b.addDoubt(state, variance)
}

// passage is what an interval of time does: each coefficient keeps the share kept, and the other states are multiplied
// by transition and gain noise.
type passage struct {
	interval, kept    float64
	transition, noise linalg.Matrix
}

// passageOver takes an infinite interval for the prior, which says nothing of the constant and the phase.
func (m *Model) passageOver(interval float64) passage {
	p := passage{interval, 0, linalg.Identity(coreStates), linalg.New(coreStates, coreStates)}
	f, q := p.transition, p.noise
	for k, s := range m.swings() {
		at, lean, lapse := atSlow+2*k, s.rate/s.speed, min(interval, 100/s.rate)
		if m.Flat { // What the quick swing takes over is then white.
			lapse = 100 / s.rate
		}
		sin, cos := math.Sincos(s.speed * lapse)
		own, noise := f.Slice(at, at+2, at, at+2), q.Slice(at, at+2, at, at+2)
		vec.Scale(own.Row(0), math.Exp(-s.rate*lapse), []float64{cos + lean*sin, math.Hypot(1, lean) * sin})
		vec.Scale(own.Row(1), math.Exp(-s.rate*lapse), []float64{-math.Hypot(1, lean) * sin, cos - lean*sin})
		linalg.Gemm(linalg.NoTrans, linalg.Trans, -s.variance, own, own, 0, noise)
		noise.AddDiagonal(s.variance)
	}
	f.Set(atWalk, atWalk, math.Exp(-min(interval/m.value(slowTime), 100)))
	q.Set(atWalk, atWalk, -m.variance(walkSize)*math.Expm1(-2*interval/m.value(slowTime)))
	wander := 0.0
	if m.Form == Wandering {
		wander = math.Exp(2 * m.Params[rateSize])
	}
	if math.IsInf(interval, 1) {
		q.Set(atWander, atWander, wander)
		return p
	}
	cycles := m.Frequency * interval
	p.kept = math.Pow(m.Omega(), cycles)
	f.Set(atPhase, atRate, cycles)
	if m.Form == Wandering { // The phase is the integral of an Ornstein–Uhlenbeck process, plus a random walk.
		time := m.value(rateTime)
		lost := -math.Expm1(-cycles / time)
		f.Set(atWander, atWander, 1-lost)
		f.Set(atPhase, atWander, time*lost)
		q.Set(atWander, atWander, wander*lost*(2-lost))
		q.Set(atPhase, atWander, wander*time*lost*lost)
		q.Set(atWander, atPhase, wander*time*lost*lost)
		doubt := wander*time*time*max(2*(cycles/time-lost)-lost*lost, 0) + math.Exp(2*m.Params[slip])*cycles
		q.Set(atPhase, atPhase, doubt)
	}
	return p
}

// advance lets time pass. The scratch has a row for each state, and coreStates columns.
func (b *belief) advance(p passage, variances []float64, scratch linalg.Matrix) {
	waves, states := b.core(0), len(b.mean)
	vec.Scale(b.mean[:waves], p.kept, b.mean[:waves])
	copy(scratch.Row(0), b.mean[waves:])
	linalg.Gemv(linalg.NoTrans, 1, p.transition, scratch.Row(0), 0, b.mean[waves:])
	b.mean[waves+atPhase] -= math.Round(b.mean[waves+atPhase])

	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, b.cov.Slice(0, states, waves, states), p.transition, 0, scratch)
	corner := b.cov.Slice(waves, states, waves, states)
	corner.CopyFrom(p.noise)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, p.transition, scratch.RowRange(waves, states), 1, corner)
	linalg.Symmetrize(corner)
	for s := range waves {
		row := b.cov.Row(s)
		if p.kept < 1 {
			vec.Scale(row[:waves], p.kept*p.kept, row[:waves])
			row[s] += variances[s/2] * (1 - p.kept*p.kept)
		}
		for k, v := range scratch.Row(s) {
			row[waves+k] = p.kept * v
			b.cov.Set(waves+k, s, p.kept*v)
		}
	}
}

// level returns the sum of the states that are no part of the cycle.
func level(core []float64) float64 {
	return core[atConstant] + core[atSlow] + core[atQuick] + core[atWalk]
}

// measure regresses a value on the states, on average over the phase. What that regression misses changes little from
// row to row, so the quick swing takes it over. The share fresh of it is new since the last value.
func (b *belief) measure(fresh float64) {
	waves := b.core(0)
	coefficients, core, doubt := b.mean[:waves], b.mean[waves:], b.doubt(atPhase)
	setWaves(b.row[:waves], core[atPhase], doubt)
	steepness := slope(coefficients, b.row[:waves])
	copy(b.row[waves:], []float64{atConstant: 1, atSlow: 1, atQuick: 1, atWalk: 1, atPhase: steepness})
	linalg.Gemv(linalg.NoTrans, 1, b.cov, b.row, 0, b.pull)
	cycle := vec.Dot(coefficients, b.row[:waves])
	b.value, b.variance = level(core)+cycle, max(vec.Dot(b.row, b.pull), 0)
	if b.missed = 0; doubt*float64(waves*waves) > 1e-6 {
		b.missed = fresh * max(b.cycleSquare()-cycle*cycle-steepness*steepness*doubt, 0)
		b.variance += b.missed
		b.pull[waves+atQuick] += b.missed
	}
}

// cycleSquare returns the mean square of the cycle over the phase, and the variance of the coefficients that the
// averaged waves leave out. Products of harmonics h and k are the harmonics h + k and h − k, which average as any do.
func (b *belief) cycleSquare() (sum float64) {
	var turned [mostHarmonics]complex128
	var scales [2*mostHarmonics + 1]float64
	count, fall := b.core(0)/2, math.Exp(-2*math.Pi*math.Pi*b.doubt(atPhase))
	for h, scale, ratio := 0, 1.0, fall; h <= 2*count && scale > 1e-30; h++ {
		scales[h], scale, ratio = scale, scale*ratio, ratio*fall*fall
	}
	step, turn := cmplx.Rect(1, 2*math.Pi*b.mean[b.core(atPhase)]), complex(1, 0)
	for h := range count {
		turn *= step
		z := complex(b.mean[2*h], -b.mean[2*h+1]) * turn
		turned[h] = z
		for k, other := range turned[:h] {
			same, across := real(z)*real(other), imag(z)*imag(other)
			sum += (same-across)*scales[h+k+2] + (same+across)*scales[h-k]
		}
		sum += (real(z*z)*scales[2*h+2] + real(z)*real(z) + imag(z)*imag(z)) / 2
		sum += (1 - scales[h+1]*scales[h+1]) * (b.cov.At(2*h, 2*h) + b.cov.At(2*h+1, 2*h+1)) / 2
	}
	return sum
}

// update takes the value that was measured, and returns its log density up to a constant.
func (b *belief) update(value, noise float64) float64 {
	total, miss := b.variance+noise, value-b.value
	waves, after := b.core(0), b.value+miss*b.variance/total
	if b.wild {
		b.wild = false
		return -(miss*miss/total + math.Log(total)) / 2
	}
	b.addDoubt(atQuick, b.missed)
	vec.Axpy(miss/total, b.pull, b.mean)
	vec.Scale(b.pull, 1/math.Sqrt(total), b.pull)
	for s, factor := range b.pull {
		vec.Axpy(-factor, b.pull, b.cov.Row(s))
	}
	core := b.mean[waves:]
	setWaves(b.row[:waves], core[atPhase], b.doubt(atPhase))
	core[atQuick] += after - level(core) - vec.Dot(b.mean[:waves], b.row[:waves])
	return -(miss*miss/total + math.Log(total)) / 2
}

// pin removes the doubt that no row can: the shape may turn one way as the phase turns the other. With t the turn of
// the coefficients c in a cycle, it moves a = tᵀc/tᵀt from them to the phase, if that leaves the phase surer.
func (b *belief) pin() {
	waves, phase := b.core(0), b.core(atPhase)
	turn, pull := make([]float64, len(b.mean)), make([]float64, len(b.mean))
	for s := 0; s < waves; s += 2 {
		speed := 2 * math.Pi * float64(s/2+1)
		turn[s], turn[s+1] = speed*b.mean[s+1], -speed*b.mean[s]
	}
	length := vec.Dot(turn, turn)
	linalg.Gemv(linalg.NoTrans, 1/length, b.cov, turn, 0, pull)
	variance := vec.Dot(turn, pull) / length
	if !(2*pull[phase]+variance < 0) {
		return
	}
	// The states x become x − d·a, with d = t for the coefficients and −1 for the phase.
	turn[phase] = -1
	vec.Axpy(-variance/2, turn, pull)
	for s := range turn {
		vec.Axpy(-turn[s], pull, b.cov.Row(s))
		vec.Axpy(-pull[s], turn, b.cov.Row(s))
	}
}
