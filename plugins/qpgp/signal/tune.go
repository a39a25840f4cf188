package signal

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/parallel"
)

// fitter fits models to the rows of one record that have values.
type fitter struct {
	solver
	ctx      context.Context
	record   Record
	spectrum Spectrum
	interval float64
	helpers  []solver // one for each worker
}

// priors returns those of a model's parameters, and then those of its shape.
func (f *fitter) priors(m *Model) []shape.Prior {
	slow := math.Sqrt(f.interval * f.record.span())
	if m.Form != Aperiodic {
		slow = max(1/m.Frequency, f.interval)
	}
	own := priors(f.interval, slow)
	return append(own[:], f.spectrum.Priors()...)
}

// start returns a model at the centres of its priors.
func (f *fitter) start(form Form, frequency float64) Model {
	m := Model{Form: form, Frequency: frequency, Harmonics: plainHarmonics}
	for i, p := range f.priors(&m) {
		if i < parameters {
			m.Params[i] = p.Mean
		} else {
			m.Shape = append(m.Shape, p.Mean)
		}
	}
	return m
}

// free lists the parameters that a model uses. Those of the shape count on from the others.
func (m *Model) free() []int {
	free := []int{jitter}
	if !m.Flat {
		free = append(free, slowSize, slowTime, quickSize, quickTime, walkSize)
	}
	if !m.Flat && m.Params[ring] != 0 { // A swing that rang unasked could take over the cycle's first harmonic.
		free = append(free, ring)
	}
	for form, own := range [...][]int{Strict: {cycleSize}, Drifting: {memory}, Wandering: {slip, rateSize, rateTime}} {
		if Form(form) <= m.Form {
			free = append(free, own...)
		}
	}
	for i := 0; i < len(m.Shape) && m.Form != Aperiodic; i++ {
		free = append(free, parameters+i)
	}
	return free
}

func (m *Model) parameter(i int) *float64 {
	if i < parameters {
		return &m.Params[i]
	}
	return &m.Shape[i-parameters]
}

// coordinates returns the free parameters, in standard deviations of their priors.
func (f *fitter) coordinates(m *Model) (x []float64) {
	priors := f.priors(m)
	for _, i := range m.free() {
		x = append(x, (*m.parameter(i)-priors[i].Mean)/priors[i].Deviation)
	}
	return x
}

// moved returns a model with other coordinates, and binds it.
func (f *fitter) moved(m Model, x []float64) (Model, error) {
	const farthest = 6
	priors := f.priors(&m)
	m.Shape = slices.Clone(m.Shape)
	for k, i := range m.free() {
		*m.parameter(i) = priors[i].Mean + priors[i].Deviation*max(min(x[k], farthest), -farthest)
	}
	m.Params[cycleSize] = min(m.Params[cycleSize], math.Log(largestCycle))
	return m, m.bind(f.spectrum)
}

// charge returns what a model's parameters take from its log evidence, by Laplace's method.
func (f *fitter) charge(m *Model) float64 {
	x := f.coordinates(m)
	sum := vec.Dot(x, x) / 2
	for i := range m.precision.Rows {
		sum += math.Log(m.precision.At(i, i))
	}
	return sum
}

// likelihood returns the logarithm of that of all the rows, or −Inf if rounding outweighs the noise.
func (f *fitter) likelihood(m *Model, c course) float64 {
	value, err := f.logLikelihood(m, f.record, c, nil)
	if err != nil || math.IsNaN(value) {
		return math.Inf(-1)
	}
	return value
}

// tuned returns a model with its most probable parameters, after at most so many steps of Fisher's scoring.
// The frequency moves too, by about a width, unless that is 0. The result is bound.
func (f *fitter) tuned(m Model, c course, width float64, steps int) (Model, error) {
	from, to := f.record.middle(tunedRows, tunedCycles/cmp.Or(m.Frequency, math.Inf(1)))
	rows, c := f.record.part(from, to), c.part(from, to)
	start := f.coordinates(&m)
	count := len(start)
	if width > 0 {
		start = append(start, 0)
	}
	at := func(x []float64) (Model, error) {
		next, err := f.moved(m, x)
		if width > 0 {
			next.Frequency = max(next.Frequency+width*x[count], next.Frequency/2)
		}
		return next, err
	}
	// Marquardt's tolerance is a share of a cost that is positive.
	offset := 100 * float64(to-from)
	s := scoring{ctx: f.ctx, moved: make([]innovations, min(len(f.helpers), (to-from)/sharedRows+1))}
	s.evaluate = func(worker int, x []float64, dst *innovations) (float64, error) {
		next, err := at(x)
		if err != nil {
			return 0, err
		}
		value, err := f.helpers[worker].logLikelihood(&next, rows, c, dst)
		return offset - 2*value, cmp.Or(f.ctx.Err(), err)
	}
	search := minimise.Marquardt{Ridge: 1, Tolerance: (0.3 + float64(to-from)/1000) / offset, Attempts: 4}
	best, err := search.Minimise(minimise.Squares{Sum: s.sum, Linearise: s.linearise}, start, steps)
	if minimise.Infeasible(err) {
		return at(start)
	} else if err != nil {
		return m, err
	}
	tuned, err := at(best.X)
	tuned.precision = linalg.Identity(count)
	for i := range count {
		vec.Axpy(1, s.normal.Hessian.Row(i)[:i+1], tuned.precision.Row(i)[:i+1])
	}
	if linalg.Cholesky(tuned.precision) != nil {
		tuned.precision = linalg.Identity(count)
	}
	return tuned, err
}

// innovations are the errors of each row given those before it, and their variances.
type innovations struct{ errors, variances []float64 }

// scoring presents a likelihood as least squares. With errors v of variances F, the information is
// Σ ∂v·∂vᵀ/F + ∂log F·∂log Fᵀ/2. The last half is averaged with v²/2F, which shortens a step where F is far too small.
type scoring struct {
	ctx      context.Context
	evaluate func(worker int, x []float64, dst *innovations) (float64, error)
	latest   innovations
	moved    []innovations // by worker
	slopes   linalg.Matrix
	normal   minimise.Normal
}

func (s *scoring) sum(x []float64) (float64, error) { return s.evaluate(0, x, &s.latest) }

func (s *scoring) linearise(x []float64) (minimise.Normal, error) {
	const step = 1e-3
	count := len(s.latest.errors)
	scales, residuals := make([]float64, 2*count), make([]float64, 2*count)
	for i, v := range s.latest.errors {
		variance := s.latest.variances[i]
		weight := math.Sqrt(1+v*v/variance) / 2
		scales[i], scales[count+i] = 1/math.Sqrt(variance), weight/variance
		residuals[i], residuals[count+i] = -v*scales[i], (v*v/variance-1)/2/weight
	}
	// Where all variances are far too large, a step would shrink them by e at most. This makes it the whole way.
	if ratio := vec.Dot(residuals[:count], residuals[:count]) / float64(count); ratio < 0.5 {
		vec.Scale(residuals[count:], math.Log(max(ratio, 1e-3))/(ratio-1), residuals[count:])
	}
	s.slopes.Resize(len(x), 2*count)
	err := parallel.Each(s.ctx, len(s.moved), len(x), func(worker, k int) error {
		moved, row, own := slices.Clone(x), s.slopes.Row(k), &s.moved[worker]
		moved[k] += step
		if _, err := s.evaluate(worker, moved, own); err != nil {
			return err
		}
		floats.SubTo(row[:count], own.errors, s.latest.errors)
		floats.SubTo(row[count:], own.variances, s.latest.variances)
		vec.Mul(row, row, scales)
		return nil
	})
	if err != nil {
		return s.normal, err
	}
	s.normal = minimise.NewNormal(len(x))
	linalg.Syrk(linalg.NoTrans, 1/(step*step), s.slopes, 0, s.normal.Hessian)
	linalg.Gemv(linalg.NoTrans, 1/step, s.slopes, residuals, 0, s.normal.Pull)
	return s.normal, nil
}

// peak moves a steady model to the top of the peak in the likelihood that it is near. It returns the log likelihood
// there and the peak's standard deviation, which is about width or less.
func (f *fitter) peak(m *Model, width float64, rounds int) (top, deviation float64) {
	at := func(frequency float64) float64 {
		moved := *m
		moved.Frequency = frequency
		return f.likelihood(&moved, course{})
	}
	top, deviation = at(m.Frequency), width
	for step := width; rounds > 0; rounds-- {
		step = min(step, m.Frequency/4)
		below, above := at(m.Frequency-step), at(m.Frequency+step)
		bend, move := 2*top-below-above, math.Copysign(step, above-below)
		if bend > 0 {
			deviation = min(step/math.Sqrt(bend), 3*width)
			move = max(min(step*(above-below)/(2*bend), 2*step), -2*step)
		}
		best := max(top, below, above)
		if there := at(m.Frequency + move); there > best {
			m.Frequency, top = m.Frequency+move, there
		} else if best > top {
			m.Frequency, top = m.Frequency+math.Copysign(step, above-below), best
		}
		if math.Abs(move) < step && deviation > step/2 {
			break
		}
		if math.Abs(move) < step {
			step = max(1.5*deviation, step/8)
		}
	}
	return top, deviation
}
