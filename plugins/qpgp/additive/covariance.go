package additive

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The names of the components that the terms of the sum are gathered into.
const (
	level     = "level"
	lines     = "lines"
	monthDays = "day_of_month"
	dates     = "dates"
	shared    = "shared_season"
	residual  = "residual"
)

func cycleName(period float64) string { return fmt.Sprintf("cycle_%.6g", period) }

// The parameters that every model has, as logarithms. Those of each cycle follow. Times are in points.
const (
	whiteVariance = iota // measurement noise
	noiseVariance        // first-order autoregressive noise
	noiseTime
	walkVariance  // what the level's random walk gains in one point
	swingVariance // slow, smooth departures of the level
	swingTime
	slopeVariance  // the prior of the steady change from one point to the next
	rippleVariance // quick, smooth noise
	rippleTime
	lineVariance // the drift of all lines
	lineTime
	commonParams
)

// The parameters of a cycle. Those of its shape follow, once for each pattern.
const (
	fixedVariance = iota
	driftVariance
	driftTime
	cycleParams
)

// natural returns the parameters that lie these many standard deviations from their priors' means.
func natural(priors []shape.Prior, standard []float64) []float64 {
	params := make([]float64, len(priors))
	for i, p := range priors {
		params[i] = p.Mean + p.Deviation*standard[i]
	}
	return params
}

// cycleAt returns where the parameters of cycle i start. Those of cycle i+1 start where they end.
func (s *Structure) cycleAt(i int) int {
	return commonParams + i*(cycleParams+2*len(s.Shape.Priors()))
}

// term is one independent part of the sum.
type term struct {
	component   string
	variance    int         // the parameter that scales it
	others      []int       // the other parameters that it reads
	correlation shape.Curve // takes all parameters
	values      []float64
}

// covariance is that of the sum's stationary terms, at the lags from 0.
type covariance struct {
	terms  []term
	params []float64 // as last set
	Total  []float64
}

// jitter, a share of the variance, keeps the covariance positive definite in spite of rounding.
const jitter = 1e-11

func (s *Structure) covariance(count int) *covariance {
	lags, scratch := make([]float64, count), make([]float64, count)
	for d := range lags {
		lags[d] = float64(d)
	}
	decay := func(dst []float64, logTime float64) {
		vec.Scale(dst, -math.Exp(-logTime), lags)
		vec.Exp(dst, dst)
	}
	matern := func(time int) shape.Curve {
		return func(x, dst []float64) error {
			vec.Scale(dst, math.Sqrt(3)*math.Exp(-x[time]), lags)
			vec.Mul(dst, dst, dst)
			vec.DampedQuadratic(dst, dst, 1, 1, 0)
			return nil
		}
	}
	// A random walk is the limit of an autoregression that forgets only long after the series ends.
	walk, span := make([]float64, count), 10*max(float64(s.Rows), 10*s.Short)
	decay(walk, math.Log(span))
	vec.Scale(walk, span/2, walk)

	c := &covariance{Total: make([]float64, count)}
	c.add(residual, whiteVariance, nil, func(_, dst []float64) error { clear(dst); dst[0] = 1; return nil })
	c.add(residual, noiseVariance, []int{noiseTime}, func(x, dst []float64) error {
		decay(dst, x[noiseTime])
		return nil
	})
	c.add(residual, rippleVariance, []int{rippleTime}, matern(rippleTime))
	c.add(level, walkVariance, nil, func(_, dst []float64) error { copy(dst, walk); return nil })
	c.add(level, swingVariance, []int{swingTime}, matern(swingTime))
	if len(s.Lines) > 0 { // Lines drift too, each in proportion to its size.
		waves := make([]float64, count)
		for i, period := range s.Lines {
			vec.Axpy(s.LineShares[i], sinusoids(lags, period, 1)[0], waves)
		}
		c.add(lines, lineVariance, []int{lineTime}, func(x, dst []float64) error {
			decay(dst, x[lineTime])
			vec.Mul(dst, dst, waves)
			return nil
		})
	}
	for i, period := range s.Periods {
		at, k, shape := s.cycleAt(i), len(s.Shape.Priors()), pattern(s.Shape, period, count)
		fixed, drifting := at+cycleParams, at+cycleParams+k
		c.add(cycleName(period), at+fixedVariance, indices(fixed, k), func(x, dst []float64) error {
			return shape(x[fixed:fixed+k], dst)
		})
		// A pattern that keeps the share ω = exp(−period/time) of itself from one cycle to the next is the QPGP.
		params := append(indices(drifting, k), at+driftTime)
		c.add(cycleName(period), at+driftVariance, params, func(x, dst []float64) error {
			err := shape(x[drifting:drifting+k], dst)
			decay(scratch, x[at+driftTime])
			vec.Mul(dst, dst, scratch)
			return err
		})
	}
	return c
}

func indices(first, count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = first + i
	}
	return all
}

func (c *covariance) add(component string, variance int, others []int, correlation shape.Curve) {
	c.terms = append(c.terms, term{component, variance, others, correlation, make([]float64, len(c.Total))})
}

func (c *covariance) set(params []float64) error {
	c.params = slices.Clone(params)
	clear(c.Total)
	for _, t := range c.terms {
		if err := t.correlation(c.params, t.values); err != nil {
			return err
		}
		vec.Axpy(c.value(t.variance), t.values, c.Total)
	}
	c.Total[0] *= 1 + jitter
	return nil
}

// value returns a positive parameter as last set.
func (c *covariance) value(param int) float64 { return math.Exp(c.params[param]) }

// pullback returns the gradient by the parameters, given those by the covariance and
// by the logarithm of the slope's variance. Time scales and shapes take forward differences.
func (c *covariance) pullback(byLag []float64, bySlope float64) ([]float64, error) {
	const step = 1e-6
	gradient, moved := make([]float64, len(c.params)), make([]float64, len(byLag))
	gradient[slopeVariance] = bySlope
	for _, t := range c.terms {
		variance := c.value(t.variance)
		gradient[t.variance] += variance * vec.Dot(byLag, t.values)
		for _, i := range t.others {
			was := c.params[i]
			c.params[i] += step
			err := t.correlation(c.params, moved)
			if c.params[i] = was; err != nil {
				return nil, err
			}
			vec.Axpy(-1, t.values, moved)
			gradient[i] += variance * vec.Dot(byLag, moved) / step
		}
	}
	return gradient, nil
}
