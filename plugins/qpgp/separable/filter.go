// Package separable solves Gaussian processes at any times whose covariance is a sum of separable terms,
//
//	k(tᵢ, tⱼ) = Σₛ Uᵢₛ·Vⱼₛ·exp(−rateₛ·(tᵢ − tⱼ)),   tᵢ ≥ tⱼ.
//
// That is a Kalman filter with a diagonal transition, in the form of Foreman-Mackey, Agol, Ambikasaran and Angus, "Fast
// and scalable Gaussian process modeling with applications to astronomical time series" (2017). It takes rows in
// blocks, so that the work is matrix products.
package separable

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Rows are some consecutive points of a process.
type Rows struct {
	Times  []float64     // rising, though they may repeat
	Values []float64     // NaN for a point that is only asked about
	Noise  []float64     // the variance of each value's white noise
	U, V   linalg.Matrix // rows × states, with no space between the rows
}

// Steps say what the rows before each row foretold of it, without its noise.
type Steps struct {
	Mean, Variance []float64
	// Gains, rows × states, is V less the part that earlier rows explain. It is filled only if it has rows.
	Gains linalg.Matrix
}

// Filter is what some rows have shown of a process.
type Filter struct {
	// Deviance is −2 times the log likelihood of the values so far.
	Deviance float64

	rates []float64
	time  float64 // to which mean and explained have decayed
	// A point has the mean U·mean, and the variance U·V − U·explained·Uᵀ.
	mean      []float64
	explained linalg.Matrix

	u, gains, decays, growths, square linalg.Matrix // scratch
	scratch                           [2 * blockRows]float64
	errors                            []float64
}

const (
	blockRows = 32
	// leastDecay bounds the scale between the rows of one block.
	leastDecay = 1e-20
	// unseen is the noise of a point without a value. Its influence is far below rounding.
	unseen = 1e100
)

// NewFilter returns one that has seen nothing. States of one rate should be neighbours.
func NewFilter(rates []float64) *Filter {
	f := new(Filter)
	f.Reset(rates)
	return f
}

// Reset forgets all rows, and keeps the memory.
func (f *Filter) Reset(rates []float64) {
	f.Deviance, f.rates, f.time = 0, rates, math.Inf(-1)
	f.mean = append(f.mean[:0], make([]float64, len(rates))...)
	f.explained.Resize(len(rates), len(rates))
	f.explained.Zero()
}

// Take adds rows that are no earlier than those before. It fills steps, unless that is nil.
// It fails with [linalg.ErrNotPositiveDefinite] if rounding outweighs the noise.
func (f *Filter) Take(r Rows, steps *Steps) error {
	if steps != nil {
		steps.Mean = slices.Grow(steps.Mean[:0], len(r.Times))[:len(r.Times)]
		steps.Variance = slices.Grow(steps.Variance[:0], len(r.Times))[:len(r.Times)]
	}
	longest := -math.Log(leastDecay) / slices.Max(f.rates)
	for from, to := 0, 0; from < len(r.Times); from = to {
		for to < min(from+blockRows, len(r.Times)) && r.Times[to]-r.Times[from] <= longest {
			to++
		}
		if err := f.block(r, from, to); err != nil {
			return err
		}
		if steps != nil {
			f.report(r, from, steps)
		}
	}
	return nil
}

// block takes some rows, with every state scaled to the time of the first. Their covariance given the earlier rows is
// U·Gᵀ + noise = L·Lᵀ, below the diagonal, with G = V − U·explained.
func (f *Filter) block(r Rows, from, to int) error {
	rows, states := to-from, len(f.rates)
	f.advance(r.Times[from])
	f.square.Resize(rows, rows)
	f.errors = slices.Grow(f.errors[:0], rows)[:rows]
	f.setScales(r.Times[from:to])
	f.u.Resize(rows, states)
	f.gains.Resize(rows, states)
	vec.Mul(f.u.Data, r.U.Data[from*states:to*states], f.decays.Data)
	vec.Mul(f.gains.Data, r.V.Data[from*states:to*states], f.growths.Data)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, -1, f.u, f.explained, 1, f.gains)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, f.u, f.gains, 0, f.square)
	for i := range rows {
		value, noise := r.Values[from+i], r.Noise[from+i]
		if math.IsNaN(value) {
			value, noise = 0, unseen
		}
		f.errors[i] = value - vec.Dot(f.u.Row(i), f.mean)
		f.square.Row(i)[i] += noise
	}
	if err := linalg.Cholesky(f.square); err != nil {
		return err
	}
	linalg.Trsm(linalg.Left, linalg.NoTrans, f.square, f.gains)
	variances := f.scratch[:]
	for i := range rows {
		root := f.square.Row(i)
		f.errors[i] = (f.errors[i] - vec.Dot(root[:i], f.errors[:i])) / root[i]
		if variances[i] = 1; !math.IsNaN(r.Values[from+i]) {
			f.Deviance, variances[i] = f.Deviance+f.errors[i]*f.errors[i], 2*math.Pi*root[i]*root[i]
		}
	}
	vec.Log(variances[:rows], variances[:rows])
	f.Deviance += vec.Sum(variances[:rows])
	linalg.Gemv(linalg.Trans, 1, f.gains, f.errors, 1, f.mean)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, f.gains, f.gains, 1, f.explained)
	return nil
}

// setScales sets the decays of each state since the first of some times, and their inverses.
func (f *Filter) setScales(times []float64) {
	states, rows := len(f.rates), len(times)
	f.decays.Resize(rows, states)
	f.growths.Resize(rows, states)
	powers := f.scratch[:]
	for from, to := 0, 0; from < states; from = to {
		for to < states && f.rates[to] == f.rates[from] {
			to++
		}
		for i, time := range times {
			exponent := f.rates[from] * (time - times[0])
			powers[i], powers[rows+i] = -exponent, exponent
		}
		vec.Exp(powers[:2*rows], powers[:2*rows])
		for i := range rows {
			decays, growths := f.decays.Data[i*states+from:i*states+to], f.growths.Data[i*states+from:i*states+to]
			decay, growth := powers[i], powers[rows+i]
			for s := range decays {
				decays[s], growths[s] = decay, growth
			}
		}
	}
}

// report sets the steps of the last block.
func (f *Filter) report(r Rows, from int, steps *Steps) {
	for i, e := range f.errors {
		root, value := f.square.At(i, i), r.Values[from+i]
		if math.IsNaN(value) {
			value = 0
		}
		steps.Mean[from+i] = value - root*e
		steps.Variance[from+i] = max(root*vec.Dot(f.u.Row(i), f.gains.Row(i)), 0)
		if steps.Gains.Rows > 0 {
			gain := steps.Gains.Row(from + i)
			vec.Mul(gain, f.gains.Row(i), f.decays.Row(i))
			vec.Scale(gain, root, gain)
		}
	}
}

func (f *Filter) advance(time float64) {
	if !math.IsInf(f.time, 0) {
		f.decays.Resize(1, len(f.rates))
		setDecays(f.decays.Data, f.rates, time-f.time)
		vec.Mul(f.mean, f.mean, f.decays.Data)
		scale(f.explained, f.decays.Data)
	}
	f.time = time
}

// scale multiplies the rows and the columns of a matrix.
func scale(m linalg.Matrix, by []float64) {
	for s, factor := range by {
		vec.Mul(m.Row(s), m.Row(s), by)
		vec.Scale(m.Row(s), factor, m.Row(s))
	}
}

func setDecays(dst, rates []float64, interval float64) {
	for s, rate := range rates {
		if s > 0 && rate == rates[s-1] {
			dst[s] = dst[s-1]
		} else {
			dst[s] = decayOver(rate, interval)
		}
	}
}

func decayOver(rate, interval float64) float64 {
	const forgotten = 130 // Subnormal numbers are slow.
	switch exponent := rate * interval; {
	case exponent == 0:
		return 1
	case exponent > forgotten:
		return 0
	default:
		return math.Exp(-exponent)
	}
}
