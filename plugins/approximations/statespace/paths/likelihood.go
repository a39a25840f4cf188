package paths

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// data is one output with the inputs. Its pieces lie end to end.
type data struct {
	inputs     []input
	ends       []int     // of the pieces
	whole      []float64 // standardised; NaN in a gap
	y          []float64 // the rows of it that are used
	spikes     int       // of the others, those that were left out as such
	mean, size float64   // by which it was
}

func (d *data) rows() int { return len(d.y) }

// pieces yields the first row of each, and its end.
func (d *data) pieces(yield func(from, to int) bool) {
	from := 0
	for _, to := range d.ends {
		if !yield(from, to) {
			return
		}
		from = to
	}
}

// model is a point in the search.
type model struct {
	noise []float64 // a plant.Colour
	paths []path    // by input
	steep bool      // the slope has the wider of its priors
	// drifts is true if runs follow the slope, though no integrator explains it.
	drifts bool
}

// with returns the model with another path for one input.
func (m model) with(input int, p path) model {
	m.paths = slices.Clone(m.paths)
	m.paths[input] = p
	return m
}

func (m model) integrates() bool {
	return slices.ContainsFunc(m.paths, func(p path) bool { return shapes[p.shape].integrates })
}

// disturbance returns the model's, for a white noise of variance 1.
func (m model) disturbance(rows int) plant.Disturbance {
	return plant.Colour(m.noise).Disturbance(rows)
}

// slopeSD returns the prior's of the drift over the whole log. With an integrator it holds the point of balance.
func (m model) slopeSD(rows int) float64 {
	if m.integrates() {
		return gainSD * integration * float64(rows)
	}
	if m.steep {
		return steepSD
	}
	return slopeSD
}

// likelihood evaluates models on one worker. It keeps what the next one may have in common with the last.
type likelihood struct {
	*data
	measured float64

	noise      []float64
	whitenings []plant.Whitening // by piece
	fixed      block             // the offset, the slope and y
	blocks     []block           // by input
	all        linalg.Matrix     // the whitened columns: those of a piece, the shared ones, and y
	residual   []float64
	slopes     linalg.Matrix // of the residual, by the parameters
}

// block is some columns of the regression, as rows.
type block struct {
	path       path
	raw, white linalg.Matrix
}

// The coefficients that come before those of the paths.
const (
	offset = iota
	slope
	fixedTerms
)

func newLikelihood(d *data) *likelihood {
	l := &likelihood{data: d, whitenings: make([]plant.Whitening, len(d.ends)), blocks: make([]block, len(d.inputs))}
	l.fixed.raw, l.residual = linalg.New(fixedTerms+1, d.rows()), make([]float64, d.rows())
	for t, y := range d.y {
		l.fixed.raw.Set(offset, t, 1)
		l.fixed.raw.Set(slope, t, float64(t)/float64(d.rows())-0.5)
		if !math.IsNaN(y) {
			l.fixed.raw.Set(fixedTerms, t, y)
			l.measured++
		}
	}
	return l
}

// prepare brings the whitened columns up to date.
func (l *likelihood) prepare(m model) {
	refiltered := !slices.Equal(m.noise, l.noise)
	if refiltered {
		l.noise = m.noise
		d, piece := m.disturbance(l.rows()), 0
		for from, to := range l.pieces {
			l.whitenings[piece].Set(d, l.y[from:to])
			piece++
		}
		l.whiten(&l.fixed)
	}
	for i, p := range m.paths {
		b := &l.blocks[i]
		moved := p.shape != b.path.shape || !slices.Equal(p.values, b.path.values)
		if moved {
			l.respond(b, p, l.inputs[i])
		}
		if moved || refiltered {
			l.whiten(b)
		}
	}
}

// respond sets a block to a path's answer to each term, and then its transients.
func (l *likelihood) respond(b *block, p path, in input) {
	b.path = p
	b.raw.Resize(p.terms()+p.transients(), l.rows())
	if p.shape == noEffect {
		return
	}
	for from, to := range l.pieces {
		for k := range p.terms() {
			p.respond(b.raw.Row(k)[from:to], in.terms.Row(k)[from:to], in.lags)
		}
		p.setTransients(b.raw.Slice(p.terms(), b.raw.Rows, from, to), in.lags)
	}
}

func (l *likelihood) whiten(b *block) {
	b.white.Resize(b.raw.Rows, b.raw.Cols)
	piece := 0
	for from, to := range l.pieces {
		l.whitenings[piece].Apply(b.white.Slice(0, b.raw.Rows, from, to), b.raw.Slice(0, b.raw.Rows, from, to))
		piece++
	}
}

// gather lays out the columns, each times its prior's standard deviation. It returns how many are a piece's own, and
// the standard deviations of the shared ones.
func (l *likelihood) gather(m model) (own int, sds []float64) {
	sds = []float64{offset: offsetSD, slope: m.slopeSD(l.rows())}
	shared := [][]float64{l.fixed.white.Row(offset), l.fixed.white.Row(slope)}
	var transients [][]float64
	for i, p := range m.paths {
		for k := range l.blocks[i].white.Rows {
			if row := l.blocks[i].white.Row(k); k < p.terms() {
				shared, sds = append(shared, row), append(sds, p.sd(k))
			} else {
				transients = append(transients, row)
			}
		}
	}
	own = len(transients)
	l.all.Resize(own+len(shared)+1, l.rows())
	for k, row := range transients {
		copy(l.all.Row(k), row)
	}
	for k, row := range shared {
		vec.Scale(l.all.Row(own+k), sds[k], row)
	}
	copy(l.all.Row(l.all.Rows-1), l.fixed.white.Row(fixedTerms))
	return own, sds
}

// solution is the posterior of the coefficients, given the other parameters.
type solution struct {
	regression
	sds []float64 // of the shared coefficients' priors, in whose units the regression is
	// residual is that of the regression, whitened. It is valid until the likelihood's next call.
	residual []float64
	// penalty is twice the negative log likelihood, less measured·log(2πe·|residual|² ÷ measured).
	penalty float64
	left    truncation // of the regression, by the known gains; zero if there are none
}

// solve integrates the coefficients out, at about the likeliest variance of the white noise. It reports false if
// the model is beyond arithmetic.
func (l *likelihood) solve(m model) (s solution, ok bool) {
	l.prepare(m)
	own, sds := l.gather(m)
	grams := l.grams()
	// The first variance all but ignores the priors. With few values that would fit them exactly, so it starts high.
	const least, valuesEach = 1e-12, 4
	variance, rounds := 1e-6, 2
	if l.measured < valuesEach*float64(own*len(grams)+len(sds)) {
		variance, rounds = 0.1, 6
	}
	s = solution{sds: sds, residual: l.residual}
	var squares float64
	for range rounds {
		if s.regression, ok = newRegression(grams, own, variance); !ok {
			return s, false
		}
		l.setResidual(s.regression)
		squares = vec.Dot(s.residual, s.residual) + math.SmallestNonzeroFloat64
		variance = squares/max(l.measured-s.determined, 1) + least
	}
	s.penalty = s.logDeterminant + s.squares + squares/s.variance
	s.penalty += l.measured * (math.Log(l.measured*s.variance/squares) - 1)
	for _, w := range l.whitenings {
		s.penalty += w.LogDeterminant
	}
	l.truncate(&s, m)
	return s, !math.IsNaN(s.penalty)
}

// grams returns that of the gathered columns within each piece.
func (l *likelihood) grams() (all []linalg.Matrix) {
	for from, to := range l.pieces {
		gram := linalg.New(l.all.Rows, l.all.Rows)
		linalg.Syrk(linalg.NoTrans, 1, l.all.Slice(0, l.all.Rows, from, to), 0, gram)
		all = append(all, gram)
	}
	return all
}

func (l *likelihood) setResidual(r regression) {
	copy(l.residual, l.all.Row(l.all.Rows-1))
	piece := 0
	for from, to := range l.pieces {
		columns := l.all.Slice(0, l.all.Rows-1, from, to)
		linalg.Gemv(linalg.Trans, -1, columns, slices.Concat(r.own[piece], r.mean), 1, l.residual[from:to])
		piece++
	}
}
