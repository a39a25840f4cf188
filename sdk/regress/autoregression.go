package regress

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ErrTooShort reports that too few gap-free stretches are long enough for the order asked for.
var ErrTooShort = errors.New("too few consecutive values")

const (
	rowsPerWeight = 5
	maxOmega      = 1 - 1e-6
	ridge         = 1e-12 // relative; keeps the normal equations of a noise-free series solvable
)

// Autoregression says that z[t] = y[t] − Omega·y[t−Season] follows z[t] = Weights·z[t−q:t] + e[t].
type Autoregression struct {
	Season   int // 0 for none
	Omega    float64
	Weights  []float64 // oldest point first
	Variance float64   // of the prediction error, the error in the weights included
}

// FitAutoregression returns the stationary least-squares model of a zero-mean series, with the order from
// minOrder to maxOrder that has the lowest AIC. NaN marks a gap, and only rows that span no gap
// are used: filling gaps in would bias the weights.
func FitAutoregression(y []float64, season, minOrder, maxOrder int) (Autoregression, error) {
	stretches := findStretches(y, season)
	order := maxOrder
	for order > minOrder && (countRows(stretches, order) < max(2*rowsPerWeight*order, countRows(stretches, 0)/4)) {
		order--
	}
	if countRows(stretches, order) < rowsPerWeight*(order+1) {
		return Autoregression{}, ErrTooShort
	}
	m := newMoments(y, stretches, season, order)
	model, err := m.fit(minOrder)
	if q := len(model.Weights); err == nil && float64(countRows(stretches, q)) > 1.02*m.rows {
		model, err = newMoments(y, stretches, season, q).fit(q)
	}
	for err == nil && !stationary(model.Weights) {
		for i := range model.Weights { // Pulls every root towards 0 by the same factor.
			model.Weights[i] *= math.Pow(1-1e-4, float64(len(model.Weights)-i))
		}
	}
	return model, err
}

// fit alternates between the weights and ω, from the best point of a grid.
func (m *moments) fit(minOrder int) (Autoregression, error) {
	grid := []float64{0}
	if m.season > 0 {
		grid = []float64{0, -0.9, -0.6, -0.3, 0.3, 0.6, 0.8, 0.9, 0.99}
	}
	best, least := Autoregression{}, math.Inf(1)
	try := func(omega float64) bool {
		model, aic := m.given(omega, minOrder)
		better := aic < least-1e-6
		if better {
			best, least = model, aic
		}
		return better
	}
	for _, omega := range grid {
		try(omega)
	}
	if math.IsInf(least, 1) {
		return Autoregression{}, ErrTooShort
	}
	for range 200 {
		if m.season == 0 || !try(m.omegaGiven(best.Weights)) {
			break
		}
	}
	return best, nil
}

// given returns the best model with the given ω, and its AIC.
func (m *moments) given(omega float64, minOrder int) (Autoregression, float64) {
	q := m.order
	// Lags 1 … q come first and lag 0 last, so one Cholesky factor holds the fit of every order.
	gram := mat.NewSymDense(q+1, nil)
	for a := range q + 1 {
		for b := a; b <= q; b++ {
			gram.SetSym(a, b, m.filtered(omega, (a+1)%(q+1), (b+1)%(q+1)))
		}
		gram.SetSym(a, a, gram.At(a, a)+ridge*m.now.At(0, 0))
	}
	var chol mat.Cholesky
	if !chol.Factorize(gram) {
		return Autoregression{}, math.Inf(1)
	}
	u := chol.RawU()
	order, rss, least := q, 0.0, math.Inf(1)
	for k, sum := q, 0.0; k >= minOrder; k-- {
		sum += u.At(k, q) * u.At(k, q)
		if aic := m.rows*math.Log(sum) + 2*float64(k); aic < least {
			order, rss, least = k, sum, aic
		}
	}
	weights := make([]float64, order)
	for a := order - 1; a >= 0; a-- {
		sum := u.At(a, q)
		for b := a + 1; b < order; b++ {
			sum -= u.At(a, b) * weights[b]
		}
		weights[a] = sum / u.At(a, a)
	}
	slices.Reverse(weights)
	k := float64(order + min(m.season, 1))
	return Autoregression{m.season, omega, weights, rss / m.rows * (m.rows + k) / (m.rows - k)}, least
}

// omegaGiven regresses the filtered series on itself one season earlier.
func (m *moments) omegaGiven(weights []float64) float64 {
	filter := mat.NewVecDense(m.order+1, nil)
	filter.SetVec(0, 1)
	for i, w := range weights {
		filter.SetVec(len(weights)-i, -w)
	}
	energy := mat.Inner(filter, m.before, filter)
	if !(energy > 0) {
		return 0
	}
	return max(-maxOmega, min(maxOmega, mat.Inner(filter, m.cross, filter)/energy))
}

// stationary runs Durbin's recursion backwards: every reflection coefficient must be inside ±1.
func stationary(weights []float64) bool {
	for w := slices.Clone(weights); len(w) > 0; {
		reflection := w[0]
		if math.Abs(reflection) >= 1 {
			return false
		}
		w = w[1:]
		for a, b := 0, len(w)-1; a <= b; a, b = a+1, b-1 {
			w[a], w[b] = w[a]+reflection*w[b], w[b]+reflection*w[a]
		}
		floats.Scale(1/(1-reflection*reflection), w)
	}
	return true
}
