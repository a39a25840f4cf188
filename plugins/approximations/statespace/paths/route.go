package paths

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// route is a path as it stands in a wiring. Its source is the input through any curve, a few taps of the source's past
// make up the delay, and the sections follow.
type route struct {
	path
	input
	output, index int // of the input among the data's

	size      float64   // of the output, so that the states need not have it
	source    []float64 // the coefficients of the terms, in which a straight path has just 1
	firstLag  int
	taps      []float64 // by lag, with the gain
	state     int       // its first
	curve     int
	velocity  []float64 // by section, the multiple of z[t] − z[t−1] that a pair keeps as its second state
	imbalance float64   // what an integrator gains in each row besides its input
}

// tapCount lets the delay be a row shorter or longer than it seems.
const tapCount = 3

func (p *posterior) route(output, index int) *route {
	r := &route{path: p.mode.paths[index], input: p.inputs[index], output: output, index: index, size: p.size}
	gain := 1.0
	if r.source = p.mode.of(index); !r.curved {
		gain, r.source = r.source[0], []float64{1}
	}
	late := r.lags.of(r.path)
	least, most := int(r.lags.least), int(math.Ceil(r.lags.most))
	r.taps = make([]float64, min(tapCount, most-least+1))
	r.firstLag = min(max(int(math.Round(late))-1, least), most-len(r.taps)+1)
	for k := range r.taps {
		r.taps[k] = gain * max(1-math.Abs(float64(r.firstLag+k)-late), 0)
	}
	filters, _ := r.filters()
	for _, f := range filters {
		r.velocity = append(r.velocity, 1/math.Sqrt(f.pull))
	}
	return r
}

// driven is false for the bare integrator that follows a drift.
func (r *route) driven() bool { return len(r.taps) > 0 }

// regressors returns what the route reads. A curve reads one lag, and states keep its past.
func (r *route) regressors() (all []sdk.Regressor) {
	for k := range r.taps {
		if k == 0 || !r.curved {
			all = append(all, sdk.Regressor{Column: r.column, Lag: r.firstLag + k})
		}
	}
	return all
}

func (r *route) states() int {
	count := len(r.taps) - len(r.regressors()) + shapes[r.shape].order()
	if shapes[r.shape].integrates {
		count++
	}
	return count
}

// canvas is a wiring's [M B], on which a signal is a row of weights on [x; z; 1; w].
type canvas struct {
	linalg.Matrix
	states     int
	regressors []sdk.Regressor
}

func (c canvas) one() int { return c.states + len(c.regressors) }

func (c canvas) place(r sdk.Regressor) int { return c.states + slices.Index(c.regressors, r) }

func (c canvas) blank() canvas {
	c.Matrix = linalg.New(c.Rows, c.Cols)
	return c
}

// draw adds the route to a canvas.
func (r *route) draw(c canvas) {
	signal, state := make([]float64, c.Cols), r.state
	// keep makes a state hold a signal until the next row.
	keep := func(signal []float64) {
		copy(c.Row(state), signal)
		state++
	}
	for k, weight := range r.taps {
		tap := make([]float64, c.Cols)
		if k > 0 && r.curved {
			tap[state-1] = 1
		} else {
			tap[c.place(sdk.Regressor{Column: r.column, Lag: r.firstLag + k})] = r.source[0] / r.half
			tap[c.one()] = -r.source[0] * (r.middle/r.half + r.means[0])
		}
		if k == 0 && r.curved {
			tap[c.one()+1+r.curve] = 1
		}
		if vec.Axpy(weight, tap, signal); r.curved && k+1 < len(r.taps) {
			keep(tap)
		}
	}
	filters, _ := r.filters()
	for i, f := range filters {
		last, change := state, signal // z[t−1], and z[t] − z[t−1]
		change[last]--
		vec.Scale(change, f.pull, change)
		if shapes[r.shape].sections[i].pair {
			change[last+1] += f.carry / r.velocity[i]
		}
		z := slices.Clone(change)
		z[last]++
		if keep(z); shapes[r.shape].sections[i].pair {
			keep(change)
			vec.Scale(c.Row(last+1), r.velocity[i], c.Row(last+1))
		}
		signal = z
		vec.Scale(signal, f.level, signal)
		vec.Axpy(f.rate, change, signal)
	}
	if shapes[r.shape].integrates {
		vec.Scale(signal, integration, signal)
		signal[state]++
		signal[c.one()] += r.imbalance
		keep(signal)
	}
	vec.Axpy(r.size, signal, c.Row(c.states+r.output))
}

// step returns the route's answer to a unit step of its source.
func (r *route) step(rows int) []float64 {
	sum := make([]float64, rows)
	for k, weight := range r.taps {
		lag := float64(r.firstLag + k)
		vec.Axpy(weight, r.path.step(rows, lags{least: lag, most: lag}), sum)
	}
	return sum
}

func (p path) step(rows int, l lags) []float64 {
	answer := make([]float64, rows)
	if p.acts() {
		p.respond(answer, slices.Repeat([]float64{1}, rows), l)
	}
	return answer
}
