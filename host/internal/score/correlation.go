package score

import (
	"math"
)

// Correlation is a test of residuals. Where nothing is left to explain, each value lies within ±Bound
// with probability 0.99. A lag with no pair of rows, or a constant signal, gives NaN.
type Correlation struct {
	Lags   []int
	Values []float64
	Bound  float64
}

// Outside counts the lags that break the bound.
func (c Correlation) Outside() int {
	count := 0
	for _, v := range c.Values {
		if math.Abs(v) > c.Bound {
			count++
		}
	}
	return count
}

// Autocorrelation tests whether the residuals are white, at lags 1 to maxLag. To keep pairs from
// spanning two experiments, join them with maxLag NaNs.
func Autocorrelation(residuals []float64, maxLag int) Correlation {
	e := standardise(residuals)
	c := correlate(e, e, 1, maxLag)
	c.Bound = normalHalfWidth(0.99) / math.Sqrt(e.count)
	return c
}

// CrossCorrelation correlates the residual at row t with the input at row t − lag, for lags from
// −maxLag to maxLag. Both have the same length. Correlation at positive lags is a response that the
// model misses; at negative lags it shows feedback in the experiment.
func CrossCorrelation(residuals, input []float64, maxLag int) Correlation {
	e, u := standardise(residuals), standardise(input)
	c := correlate(e, u, -maxLag, maxLag)
	c.Bound = normalHalfWidth(0.99) * math.Sqrt(inflation(e, u)/min(e.count, u.count))
	return c
}

// inflation is Σⱼ ρₑ(j)·ρᵤ(j), by which two signals' own memory widens the scatter of their
// cross-correlation (Bartlett's formula). The taper keeps the noise of far lags out, and the floor
// keeps that noise from closing the bound.
func inflation(e, u signal) float64 {
	window := min(int(2*math.Sqrt(min(e.count, u.count))), 200)
	sum := 1.0
	for j := 1; j < window; j++ {
		if term := lagged(e, e, j) * lagged(u, u, j); !math.IsNaN(term) {
			sum += 2 * (1 - float64(j)/float64(window)) * term
		}
	}
	return max(sum, 1/float64(window))
}

// signal has mean 0 and variance 1 over the count values that are not NaN.
type signal struct {
	values []float64
	count  float64
}

func standardise(values []float64) signal {
	s := signal{values: make([]float64, len(values))}
	moments := BaselineOf(values)
	scale := float64(valueOf(1 / math.Sqrt(moments.Variance)))
	for i, v := range values {
		s.values[i] = (v - moments.Mean) * scale
		if !math.IsNaN(v) {
			s.count++
		}
	}
	return s
}

func correlate(a, b signal, first, last int) Correlation {
	var c Correlation
	for lag := first; lag <= last; lag++ {
		c.Lags = append(c.Lags, lag)
		c.Values = append(c.Values, lagged(a, b, lag))
	}
	return c
}

// lagged is Σ a(t)·b(t − lag) / √(pairs·n). For white signals its variance is 1/n however many pairs
// the gaps leave, so one bound serves every lag.
func lagged(a, b signal, lag int) float64 {
	var sum, pairs float64
	for t := max(0, lag); t < len(a.values)+min(0, lag); t++ {
		if product := a.values[t] * b.values[t-lag]; !math.IsNaN(product) {
			sum += product
			pairs++
		}
	}
	return sum / math.Sqrt(pairs*min(a.count, b.count))
}
