// Package stationary owns inference for regressors in stationary Gaussian noise, given the noise's
// covariance at each lag: the likelihood with its gradient, a filter that is exact about gaps, and
// forecasts.
//
// A point is predicted from at most Memory earlier ones. A series no longer than that is treated
// exactly, and the cost of a longer one is linear in its length.
package stationary

import (
	"slices"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// singular is the share of the variance below which a prediction error is rounding.
const singular = 1e-14

// predictor is the best linear predictor of a point from the order points before it. Durbin's
// recursion raises the order one at a time.
type predictor struct {
	covariance []float64 // by lag; it ends at the highest order
	order      int
	variance   float64   // of the prediction error
	byLag      []float64 // the weights from lag 1 on
	byTime     []float64 // its tail holds the same weights, oldest point first
}

func newPredictor(covariance []float64) *predictor {
	m := len(covariance) - 1
	space := make([]float64, 2*m)
	return &predictor{covariance: covariance, variance: covariance[0], byLag: space[:m], byTime: space[m:]}
}

// fork returns a predictor that grows apart from p.
func (p *predictor) fork() *predictor {
	if p.full() {
		return p
	}
	q := *p
	q.byLag, q.byTime = slices.Clone(p.byLag), slices.Clone(p.byTime)
	return &q
}

func (p *predictor) full() bool { return p.order == len(p.covariance)-1 }

// weights returns those of the last order points, oldest first.
func (p *predictor) weights() []float64 { return p.byTime[len(p.byTime)-p.order:] }

// predict returns the prediction of the point after past. Points before past count as 0.
func (p *predictor) predict(past []float64) float64 {
	k := min(p.order, len(past))
	return vec.Dot(p.byTime[len(p.byTime)-k:], past[len(past)-k:])
}

// grow raises the order by one, and returns the partial correlation at the new lag. It does nothing
// at the highest order, and makes this order the highest if the next is singular.
func (p *predictor) grow() (reflection float64, grown bool) {
	if p.full() {
		return 0, false
	}
	k, byTime := p.order, p.weights()
	reflection = (p.covariance[k+1] - vec.Dot(byTime, p.covariance[1:k+1])) / p.variance
	variance := p.variance * (1 - reflection*reflection)
	if !(variance > singular*p.covariance[0]) {
		p.covariance = p.covariance[:k+1]
		return 0, false
	}
	cross(reflection, byTime, p.byLag[:k])
	p.byLag[k], p.byTime[len(p.byTime)-k-1] = reflection, reflection
	p.order, p.variance = k+1, variance
	return reflection, true
}

// cross takes from each of a and b a multiple of what the other was.
func cross(multiple float64, a, b []float64) {
	vec.Axpy(-multiple, b, a)
	vec.Axpby(-multiple, a, (1-multiple)*(1+multiple), b)
}

// errorFilter returns a with Σ a[lag]·y[t−lag] the error of the prediction of y[t].
func (p *predictor) errorFilter() []float64 {
	a := make([]float64, p.order+1)
	a[0] = 1
	vec.Scale(a[1:], -1, p.byLag[:p.order])
	return a
}

// lookout follows a predictor with Schur's recursion, to know the error variance of forecasts at every lead.
type lookout struct {
	// With k points known, ahead[j] is the covariance of point k+j with the error of predicting
	// point k, and behind[j] is that with the error of predicting point 0 from points 1 … k.
	ahead, behind []float64
	variances     []float64 // of the points from k on
	scratch       []float64
}

// newLookout takes the covariance at every lag from the first point to the last one forecast.
func newLookout(covariance []float64) *lookout {
	return &lookout{
		ahead: slices.Clone(covariance), behind: slices.Clone(covariance),
		variances: slices.Repeat(covariance[:1], len(covariance)), scratch: make([]float64, len(covariance)),
	}
}

// advance makes one more point known, given what [predictor.grow] returned.
func (l *lookout) advance(reflection float64) {
	n := len(l.ahead) - 1
	scratch := l.scratch[:n]
	vec.Mul(scratch, l.ahead[1:], l.ahead[1:])
	vec.Axpy(-1/l.ahead[0], scratch, l.variances[1:])
	l.ahead, l.behind, l.variances = l.ahead[:n], l.behind[1:], l.variances[1:]
	cross(reflection, l.ahead, l.behind)
}
