package plant

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Whitening is the Kalman filter of a disturbance over some rows with known gaps. Its gains do not depend on the
// values, so it serves the measurements and each column of a regression alike. Its memory serves again.
type Whitening struct {
	// Count is that of the rows that are no gap, and LogDeterminant that of their covariance.
	Count          int
	LogDeterminant float64

	of   Disturbance
	rows []update
}

// update holds what one row's surprise adds to the next state. It is zero for a gap.
type update struct {
	gain  DisturbanceState
	scale float64 // 1 ÷ the standard deviation of the surprise
}

// Set starts from the prior, for rows that are gaps where y is NaN.
func (w *Whitening) Set(d Disturbance, y []float64) {
	const settled, huge = 1e-12, 1e100 // a relative change of the gains; a product of variances
	w.of, w.rows, w.Count, w.LogDeterminant = d, w.rows[:0], 0, 0
	var last update
	b, steady, variance, product := d.Prior(), false, 0.0, 1.0
	for _, value := range y {
		if math.IsNaN(value) {
			d.advance(&b)
			last, steady = update{}, false
			w.rows = append(w.rows, last)
			continue
		}
		if !steady {
			before := last.gain
			variance = d.Variance(&b)
			last = update{d.Next(b.narrow(variance)), 1 / math.Sqrt(variance)}
			d.advance(&b)
			steady = math.Abs(last.gain[0]-before[0]) <= settled*math.Abs(before[0]) &&
				math.Abs(last.gain[2]-before[2]) <= settled*math.Abs(before[2])
		}
		w.rows, w.Count = append(w.rows, last), w.Count+1
		if product *= variance; product > huge || product < 1/huge {
			w.LogDeterminant, product = w.LogDeterminant+math.Log(product), 1
		}
	}
	w.LogDeterminant += math.Log(product)
}

// Apply sets each row of dst to the standardised innovations of that of values, and to 0 at a gap. They may be one.
func (w *Whitening) Apply(dst, values linalg.Matrix) {
	for i := 0; i < values.Rows; i += 2 {
		j := min(i+1, values.Rows-1)
		w.applyTwo(dst.Row(i), values.Row(i), dst.Row(j), values.Row(j))
	}
}

// applyTwo takes little longer than one would, since each step must wait for the last.
func (w *Whitening) applyTwo(dstA, a, dstB, b []float64) {
	const floor = 1e-100 // keeps values that die out from the slow subnormal numbers
	first, second, pole := w.of.Weights[0], w.of.Weights[1], w.of.Pole
	dstA, a, dstB, b = dstA[:len(w.rows)], a[:len(w.rows)], dstB[:len(w.rows)], b[:len(w.rows)]
	var nowA, beforeA, levelA, nowB, beforeB, levelB float64
	for t := range w.rows {
		u := &w.rows[t]
		surpriseA, surpriseB := a[t]+floor-levelA-nowA, b[t]+floor-levelB-nowB
		if u.scale == 0 {
			surpriseA, surpriseB = 0, 0
		}
		dstA[t], dstB[t] = u.scale*surpriseA, u.scale*surpriseB
		nowA, beforeA = first*nowA+second*beforeA+u.gain[0]*surpriseA, nowA+u.gain[1]*surpriseA
		nowB, beforeB = first*nowB+second*beforeB+u.gain[0]*surpriseB, nowB+u.gain[1]*surpriseB
		levelA, levelB = pole*levelA+u.gain[2]*surpriseA, pole*levelB+u.gain[2]*surpriseB
	}
}

// Stream is the filter's state for columns that come a row at a time, as derivatives do.
type Stream struct{ now, before, level []float64 }

// NewStream returns one for the first row of so many columns.
func NewStream(columns int) Stream {
	state := linalg.New(len(DisturbanceState{}), columns)
	return Stream{state.Row(0), state.Row(1), state.Row(2)}
}

// Step replaces row t of a stream by a multiple of its standardised innovations. At a gap, the values are not used.
func (w *Whitening) Step(s *Stream, t int, values []float64, multiple float64) {
	u, d := &w.rows[t], &w.of
	if u.scale > 0 && d.Drive+d.Level == 0 {
		vec.Scale(values, multiple*u.scale, values)
		return
	}
	if u.scale > 0 {
		vec.Axpy(-1, s.now, values)
		vec.Axpy(-1, s.level, values)
	}
	vec.Scale(s.before, d.Weights[1], s.before)
	vec.Axpy(d.Weights[0], s.now, s.before)
	vec.Scale(s.level, d.Pole, s.level)
	s.now, s.before = s.before, s.now
	if u.scale > 0 {
		vec.Axpy(u.gain[0], values, s.now)
		vec.Axpy(u.gain[1], values, s.before)
		vec.Axpy(u.gain[2], values, s.level)
		vec.Scale(values, multiple*u.scale, values)
	}
}

// LeaveOneOut turns standardised innovations, in place, into each row's departure from what all others foretell, in its
// standard deviations. This is the disturbance smoother (Durbin and Koopman, 2012, §4.5).
func (w *Whitening) LeaveOneOut(values []float64) {
	a, b, pole := w.of.Weights[0], w.of.Weights[1], w.of.Pole
	var r DisturbanceState    // the weighted sum of the later innovations
	var n [3]DisturbanceState // its covariance
	for t := len(w.rows) - 1; t >= 0; t-- {
		u := w.rows[t]
		back := func(x DisturbanceState) DisturbanceState { // (transition − gain·readout)ᵀ·x
			seen := u.gain.dot(x)
			return DisturbanceState{a*x[0] + x[1] - seen, b * x[0], pole*x[2] - seen}
		}
		own, precision := u.scale*values[t], u.scale*u.scale
		if u.scale > 0 {
			later := u.gain.dot(DisturbanceState{u.gain.dot(n[0]), u.gain.dot(n[1]), u.gain.dot(n[2])})
			values[t] = (own - u.gain.dot(r)) / math.Sqrt(precision+later)
		}
		r = back(r)
		r[0], r[2] = r[0]+own, r[2]+own
		n0, n1, n2 := back(n[0]), back(n[1]), back(n[2])
		for j := range n {
			if n[j] = back(DisturbanceState{n0[j], n1[j], n2[j]}); j != 1 {
				n[j][0], n[j][2] = n[j][0]+precision, n[j][2]+precision
			}
		}
	}
}
