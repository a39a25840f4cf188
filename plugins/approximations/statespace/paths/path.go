package paths

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// section is a lag with a gain of 1: one pole or two, and perhaps a lead.
type section struct {
	pair, leads bool
}

// shape is the structure of a path: a delay, sections in series, and perhaps an integrator.
type shape struct {
	sections   []section
	integrates bool
}

// The shapes, by their indices.
const (
	noEffect = iota
	firstOrder
	secondOrder
	secondOrderLead
	firstOrderIntegrator
	integrator
)

var shapes = []shape{
	noEffect:             {},
	firstOrder:           {sections: []section{{}}},
	secondOrder:          {sections: []section{{pair: true}}},
	secondOrderLead:      {sections: []section{{pair: true, leads: true}}},
	firstOrderIntegrator: {sections: []section{{}}, integrates: true},
	integrator:           {integrates: true},

	{sections: []section{{leads: true}}},
	{sections: []section{{pair: true}, {}}},
	{sections: []section{{pair: true, leads: true}, {}}},
	{sections: []section{{pair: true}, {pair: true}}},
	{sections: []section{{pair: true, leads: true}, {pair: true, leads: true}}},
	{sections: []section{{pair: true}}, integrates: true},
}

// order counts the poles of the sections.
func (s shape) order() (poles int) {
	for _, own := range s.sections {
		if poles++; own.pair {
			poles++
		}
	}
	return poles
}

// role says what a parameter is.
type role int

const (
	delay role = iota
	logTime
	logDamping
	lead
	logBend
)

// path is how one input drives one output, but for its coefficients. Its values are never changed, so copies share
// them.
type path struct {
	shape  int
	curved bool
	values []float64 // one for each role
}

func (p path) roles() (all []role) {
	if p.shape == noEffect {
		return nil
	}
	all = append(all, delay)
	for _, s := range shapes[p.shape].sections {
		if all = append(all, logTime); s.pair {
			all = append(all, logDamping)
		}
		if s.leads {
			all = append(all, lead)
		}
	}
	if p.curved {
		all = append(all, logBend)
	}
	return all
}

// started returns a path of some shape whose delay, total lag and lead are about those given.
func started(shape int, curved bool, late, lag, angle float64) path {
	p := path{shape: shape, curved: curved && shape != noEffect}
	time := math.Log(lag / float64(max(shapes[shape].order(), 1)))
	for _, r := range p.roles() {
		start := [...]float64{delay: late, logTime: time, logDamping: -0.1, lead: angle, logBend: logBendPrior.Centre}
		p.values = append(p.values, start[r])
		switch r { // Equal sections would move alike for ever.
		case logTime:
			time -= 0.5
		case lead:
			angle = 0
		}
	}
	return p
}

// filter is a section's recursion z[t] = z[t−1] + pull·(u[t] − z[t−1]) + carry·(z[t−1] − z[t−2]), whose output
// is level·z[t] + rate·(z[t] − z[t−1]).
type filter struct{ pull, carry, level, rate float64 }

// pairOf returns the filter of two poles with a natural time and a damping.
func pairOf(logTime, logDamping float64) filter {
	pull, carry := plant.Pair(logTime, logDamping)
	return filter{pull: pull, carry: carry, level: 1}
}

// filters returns those of the sections, and about the time that they take together.
func (p path) filters() (all []filter, lag float64) {
	values := p.values[1:]
	for _, s := range shapes[p.shape].sections {
		time := math.Exp(values[0])
		f := filter{pull: -math.Expm1(-1 / time), level: 1}
		if s.pair {
			f, time, values = pairOf(values[0], values[1]), time*max(1, 2*math.Exp(values[1])), values[1:]
		}
		if values = values[1:]; s.leads {
			f.level, f.rate, values = math.Cos(values[0]), time*math.Sin(values[0]), values[1:]
		}
		all, lag = append(all, f), lag+time
	}
	return all, lag
}

// run filters in place values that were at rest before.
func (f filter) run(values []float64, rest float64) {
	const floor = 1e-100 // keeps a rest at 0 from the slow subnormal numbers
	keep, z, before := 1-f.pull+f.carry, rest, rest
	for t, u := range values {
		z, before = (f.pull*u+floor-f.carry*before)+keep*z, z
		values[t] = f.level*z + f.rate*(z-before)
	}
}

// integration is the share of its input that an integrator gains in a row, so that its coefficient is like a gain.
const integration = 0.03

// lags bounds the delay of an input.
type lags struct {
	least, most float64
	known       bool // the delay is no likelier at most than below it, so its parameter is reflected there too
}

// of returns a path's delay.
func (l lags) of(p path) float64 {
	if l.known && l.least < l.most {
		return l.least + math.Abs(math.Remainder(p.values[0], 2*(l.most-l.least)))
	}
	return min(l.least+math.Abs(p.values[0]), l.most)
}

// respond sets dst to the path's answer to some values, which were 0 before.
func (p path) respond(dst, values []float64, l lags) {
	whole, share := math.Modf(l.of(p))
	first, before := min(int(whole), len(dst)), 0.0
	clear(dst[:first])
	for t, now := range values[:len(dst)-first] {
		dst[first+t], before = now+share*(before-now), now
	}
	filters, _ := p.filters()
	for _, f := range filters {
		f.run(dst, 0)
	}
	for t, sum := 0, 0.0; t < len(dst) && shapes[p.shape].integrates; t++ {
		sum += integration * dst[t]
		dst[t] = sum
	}
}

// terms counts the path's coefficients: the gain, and those of its curve.
func (p path) terms() int {
	switch {
	case p.shape == noEffect:
		return 0
	case p.curved:
		return 1 + len(bendSDs)
	}
	return 1
}

// sd returns the prior's of one coefficient.
func (p path) sd(term int) float64 {
	if term == 0 {
		return gainSD
	}
	return bendSDs[term-1] * math.Exp(p.values[len(p.values)-1])
}

// transients counts the free responses of a piece. Further ones are too quick to matter.
func (p path) transients() int {
	count := min(shapes[p.shape].order(), 3)
	if shapes[p.shape].integrates {
		count++
	}
	return count
}

// setTransients fills each row with a free response that begins after the delay, of a height of about 1.
func (p path) setTransients(rows linalg.Matrix, l lags) {
	filters, lag := p.filters()
	if shapes[p.shape].integrates {
		fill(rows.Row(rows.Rows-1), offsetSD)
		rows = rows.RowRange(0, rows.Rows-1)
	}
	for k := range rows.Rows {
		row := rows.Row(k)
		if k > 0 {
			scale, before := (1+lag)/2, rows.At(k-1, 0)
			for t, now := range rows.Row(k - 1) {
				row[t], before = scale*(now-before), now
			}
			continue
		}
		fill(row[:min(int(l.of(p)), len(row))], transientSD)
		clear(row[min(int(l.of(p)), len(row)):])
		for _, f := range filters {
			filter{pull: f.pull, carry: f.carry, level: 1}.run(row, transientSD)
		}
	}
}

func fill(values []float64, value float64) {
	for i := range values {
		values[i] = value
	}
}

// input is a column of the log, as the terms of a curve.
type input struct {
	column       int
	lags         lags
	known        *sdk.KnownPath // nil, or with its gain in the units of the priors
	bends        bool           // it has the three levels that a curve needs
	middle, half float64        // of its range
	terms        linalg.Matrix  // terms × rows, each of mean 0
	means        []float64      // that were taken from them
}

// legendre returns the polynomials of degree 1 to 4.
func legendre(x float64) [1 + len(bendSDs)]float64 {
	xx := x * x
	return [...]float64{x, (3*xx - 1) / 2, x * (5*xx - 3) / 2, (xx*(35*xx-30) + 3) / 8}
}

func newInput(column int, l lags, values []float64) input {
	low, high := floats.Min(values), floats.Max(values)
	in := input{column: column, lags: l, middle: (low + high) / 2, half: (high - low) / 2}
	in.bends = slices.ContainsFunc(values, func(u float64) bool { return low < u && u < high })
	if in.half == 0 {
		in.half = 1
	}
	in.terms = linalg.New(1+len(bendSDs), len(values))
	for t, u := range values {
		for k, term := range legendre((u - in.middle) / in.half) {
			in.terms.Set(k, t, term)
		}
	}
	for k := range in.terms.Rows {
		in.means = append(in.means, stat.Mean(in.terms.Row(k), nil))
		floats.AddConst(-in.means[k], in.terms.Row(k))
	}
	return in
}
