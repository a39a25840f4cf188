package statespace

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// colour is the law of one output's errors, up to their size: white noise plus a first-order autoregression.
// Least squares would spend states and curves on following a disturbance that wanders, and count them as
// gains. So errors, and their derivatives, are whitened first. The zero value is white.
type colour struct {
	pole   float64
	wander float64 // the autoregression's variance, over that of the white noise
}

// whitener is the Kalman filter of a colour, over one piece. Its innovations have the white noise's variance.
type whitener struct {
	colour
	doubt float64   // the variance of the autoregression's next value, in units of the white noise's
	level float64   // the mean of that value, for single errors
	mean  []float64 // and for rows of derivatives
}

// whiteners returns one for each colour, ready for a piece whose rows have so many derivatives.
func whiteners(colours []colour, width int) []whitener {
	all := make([]whitener, len(colours))
	for o, c := range colours {
		all[o] = whitener{colour: c, doubt: c.wander, mean: make([]float64, width)}
	}
	return all
}

// advance returns how much of the next innovation lasts one step, and the innovation's variance.
func (w *whitener) advance() (gain, variance float64) {
	variance = 1 + w.doubt
	gain = w.pole * w.doubt / variance
	w.doubt = w.pole*gain + w.wander*(1-w.pole*w.pole)
	return gain, variance
}

// innovation takes in the next error.
func (w *whitener) innovation(e float64) (value, variance float64) {
	gain, variance := w.advance()
	value = e - w.level
	w.level = w.pole*w.level + gain*value
	return value, variance
}

// one returns the next error, whitened.
func (w *whitener) one(e float64) float64 {
	value, variance := w.innovation(e)
	return value / math.Sqrt(variance)
}

// row whitens the next derivatives in place, and weights them.
func (w *whitener) row(row []float64, weight float64) {
	gain, variance := w.advance()
	if w.wander > 0 {
		vec.Axpy(-1, w.mean, row)
		vec.Scale(w.mean, w.pole, w.mean)
		vec.Axpy(gain, row, w.mean)
	}
	vec.Scale(row, weight/math.Sqrt(variance), row)
}

// measure returns the sum of squares of some pieces' whitened errors, and the log determinant of their covariance.
func (c colour) measure(pieces [][]float64) (squares, logDeterminant float64) {
	for _, errors := range pieces {
		w, t := whitener{colour: c, doubt: c.wander}, 0
		for before := -1.0; t < len(errors) && math.Abs(w.doubt-before) > 1e-9*w.doubt; t++ {
			before = w.doubt
			value, variance := w.innovation(errors[t])
			squares, logDeterminant = squares+value*value/variance, logDeterminant+math.Log(variance)
		}
		// The filter has settled.
		gain, variance := w.advance()
		var sum float64
		for _, e := range errors[t:] {
			sum, w.level = sum+(e-w.level)*(e-w.level), (w.pole-gain)*w.level+gain*e
		}
		squares, logDeterminant = squares+sum/variance, logDeterminant+float64(len(errors)-t)*math.Log(variance)
	}
	return squares, logDeterminant
}

// likeliest returns the colour, on a grid, that best explains so many errors in some pieces.
func likeliest(pieces [][]float64, count float64) colour {
	const worthwhile = 3 // log likelihood
	cost := func(c colour) float64 {
		squares, logDeterminant := c.measure(pieces)
		return (count*math.Log(squares) + logDeterminant) / 2
	}
	// The coordinates are the logarithms, to base 2, of the time constant and of the variance that a step adds.
	at := func(time, added int) colour {
		pole := math.Exp(-math.Ldexp(1, -time))
		return colour{pole, math.Ldexp(1, added) / (1 - pole*pole)}
	}
	const leastTime, mostTime, leastAdded, mostAdded = 1, 12, -14, 10
	time, added := 4, -3
	least := cost(at(time, added))
	for _, stride := range []int{2, 1} {
		for _, way := range [][2]int{{0, 1}, {0, -1}, {1, 0}, {-1, 0}} {
			for {
				t, a := time+stride*way[0], added+stride*way[1]
				if t < leastTime || t > mostTime || a < leastAdded || a > mostAdded {
					break
				}
				value := cost(at(t, a))
				if !(value < least) {
					break
				}
				time, added, least = t, a, value
			}
		}
	}
	if least < cost(colour{})-worthwhile {
		return at(time, added)
	}
	return colour{}
}
