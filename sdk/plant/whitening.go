package plant

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg"
)

// Whitening is the Kalman filter of a disturbance over some rows with known gaps. Its gains do not depend on the
// values, so it serves the measurements and each column of a regression alike. Its memory serves again.
type Whitening struct {
	// LogDeterminant is that of the covariance of the rows that are no gap.
	LogDeterminant float64

	of   Disturbance
	rows []update
}

// update holds what one row's surprise adds to the next state. It is zero for a gap.
type update struct {
	next, now, level float64
	scale            float64 // 1 ÷ the standard deviation of the surprise
}

// Set starts from the prior, for rows that are gaps where y is NaN.
func (w *Whitening) Set(d Disturbance, y []float64) {
	const settled = 1e-12 // a relative change of the gains
	w.of, w.rows, w.LogDeterminant = d, w.rows[:0], 0
	var last update
	var gains DisturbanceState
	var logVariance float64
	b, steady := d.Prior(), false
	for _, value := range y {
		if math.IsNaN(value) {
			d.Observe(&b, value)
			w.rows, gains, steady = append(w.rows, update{}), DisturbanceState{}, false
			continue
		}
		if !steady {
			variance, c := d.Variance(&b), &b.covariance
			steady = true
			for i, before := range gains {
				gains[i] = c[i].Error() / variance
				steady = steady && math.Abs(gains[i]-before) <= settled*math.Abs(gains[i])
			}
			next := d.Next(gains)
			last, logVariance = update{next[0], next[1], next[2], 1 / math.Sqrt(variance)}, math.Log(variance)
			d.Observe(&b, 0)
		}
		w.rows = append(w.rows, last)
		w.LogDeterminant += logVariance
	}
}

// Apply sets each row of dst to the standardised innovations of that of values, which has no NaN, and to 0 at a gap.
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
		dstA[t], dstB[t] = u.scale*surpriseA, u.scale*surpriseB
		nowA, beforeA = first*nowA+second*beforeA+u.next*surpriseA, nowA+u.now*surpriseA
		nowB, beforeB = first*nowB+second*beforeB+u.next*surpriseB, nowB+u.now*surpriseB
		levelA, levelB = pole*levelA+u.level*surpriseA, pole*levelB+u.level*surpriseB
	}
}
