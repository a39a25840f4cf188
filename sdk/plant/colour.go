package plant

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
)

// Colour is a disturbance but for its size, in the coordinates that training moves. They are the logarithms of the
// autoregression's natural time in rows, its damping and its variance; of the variance of the level's step; and of the
// time in which the level forgets, as a share of the log. Variances are in units of the white noise's.
type Colour [5]float64

// Disturbance returns the one whose white noise has variance 1, for a log of so many rows.
func (c Colour) Disturbance(rows int) Disturbance {
	pull, carry := Pair(c[0], c[1])
	d := Disturbance{White: 1, Weights: [2]float64{1 - pull + carry, -carry}, Drift: math.Exp(c[3])}
	d.Drive = math.Exp(c[2]) * (1 - carry) * pull * (2 + 2*carry - pull) / (1 + carry)
	d.Pole = math.Exp(-math.Exp(-c[4]) / float64(rows))
	d.Level = d.Drift / (1 - d.Pole*d.Pole)
	return d
}

// Colours returns those that a search may start from, by kind: a quick one on a level, a smooth load, and swings of
// any period. The best of each kind is worth training.
func Colours(rows int) [][]Colour {
	const apart = 0.5 // in the logarithm of the period
	var swings []Colour
	for time := 0.0; time == 0 || time < math.Log(float64(rows)/10); time += apart {
		swings = append(swings, Colour{time, -2, 3, -3, -2})
	}
	return [][]Colour{{{0.5, 0, 0, -3, 0}, {0.5, 0, 0, 1, 0}}, {{4, 1.5, 6, -8, 0}}, swings}
}

// Pair returns the recursion z[t] = z[t−1] + pull·(u[t] − z[t−1]) + carry·(z[t−1] − z[t−2]) of two poles with a
// natural time and a damping.
func Pair(logTime, logDamping float64) (pull, carry float64) {
	damping, frequency := math.Exp(logDamping), math.Exp(-logTime)
	apart := cmplx.Sqrt(complex(damping*damping-1, 0))
	pole := func(sign complex128) complex128 {
		return cmplx.Exp((sign*apart - complex(damping, 0)) * complex(frequency, 0))
	}
	return real((1 - pole(1)) * (1 - pole(-1))), math.Exp(-2 * damping * frequency)
}

// Errors are those of one output in some free runs, with their likelihood. Its memory serves again.
type Errors struct {
	Runs [][]float64 // NaN is a gap
	Rows int         // of the whole log

	// These are set by [Errors.Filter].
	Whitenings []Whitening // by run
	// Count is that of the errors, and LogDeterminant that of their covariance.
	Count, LogDeterminant float64

	innovations []float64
}

// Filter sets the disturbance by which the errors are whitened. It holds for any with the same gaps.
func (e *Errors) Filter(d Disturbance) {
	if len(e.Whitenings) != len(e.Runs) {
		e.Whitenings = make([]Whitening, len(e.Runs))
	}
	e.Count, e.LogDeterminant = 0, 0
	for i, run := range e.Runs {
		w := &e.Whitenings[i]
		w.Set(d, run)
		e.Count, e.LogDeterminant = e.Count+float64(w.Count), e.LogDeterminant+w.LogDeterminant
	}
}

// Innovations returns those of all runs, standardised and end to end, until the next call. They are 0 at a gap.
func (e *Errors) Innovations() []float64 {
	e.innovations = e.innovations[:0]
	for i, run := range e.Runs {
		from := len(e.innovations)
		e.innovations = append(e.innovations, run...)
		own := linalg.Wrap(1, len(run), e.innovations[from:])
		e.Whitenings[i].Apply(own, own)
	}
	return e.innovations
}

// residuals returns the innovations, scaled so that least squares on them finds the most probable colour.
func (e *Errors) residuals(x []float64) ([]float64, error) {
	c := Colour(x)
	d := c.Disturbance(e.Rows)
	if d.Check() != nil {
		return nil, minimise.ErrNotFinite
	}
	e.Filter(d)
	r := e.Innovations()
	vec.Scale(r, math.Exp((e.LogDeterminant+c.Penalty(e.Rows))/(2*e.Count)), r)
	return r, nil
}

// Improve takes some steps towards the most probable colour, from the best of some starts. It returns the cost too,
// which rises with the negative log posterior.
func (e *Errors) Improve(steps int, starts ...Colour) (best Colour, cost float64) {
	const tolerance = 0.1 // of the log posterior
	problem := minimise.Residuals(e.residuals)
	best, cost = starts[0], math.Inf(1)
	for _, c := range starts {
		if sum, err := problem.Sum(c[:]); err == nil && sum < cost {
			best, cost = c, sum
		}
	}
	descent := minimise.Marquardt{Tolerance: 2 * tolerance / e.Count}
	if found, err := descent.Minimise(problem, best[:], steps); err == nil {
		return Colour(found.X), found.Cost
	}
	return best, cost
}

// Likeliest returns the most probable colour. It searches from each kind of [Colours], and from any others given.
func (e *Errors) Likeliest(others ...Colour) Colour {
	const first, last = 8, 30 // steps
	starts := slices.Clone(others)
	for _, kind := range Colours(e.Rows) {
		best, _ := e.Improve(first, kind...)
		starts = append(starts, best)
	}
	best, _ := e.Improve(last, starts...)
	return best
}

// Disturbance returns that of a colour, at the likeliest size.
func (e *Errors) Disturbance(c Colour) Disturbance {
	const least = 1e-150 // for runs that are exact
	d := c.Disturbance(e.Rows)
	e.Filter(d)
	r := e.Innovations()
	return d.Times(max(math.Sqrt(vec.Dot(r, r)/max(e.Count, 1)), least))
}

// FitDisturbance returns the most probable one, given the errors of some free runs. NaN is a gap.
func FitDisturbance(runs [][]float64) Disturbance {
	e := Errors{Runs: runs}
	for _, run := range runs {
		e.Rows += len(run)
	}
	return e.Disturbance(e.Likeliest())
}
