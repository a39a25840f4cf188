package paths

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// What is known of a path truncates its prior: to some shapes, to a range of delays, and to a range of gains.

// know gives the inputs what a request knows of their paths to one output.
func (d *data) know(req sdk.FitRequest, output int) error {
	d.inputs = slices.Clone(d.inputs)
	for _, k := range req.Known {
		i := slices.IndexFunc(d.inputs, func(in input) bool { return in.column == k.Input })
		if k.Output != output || i < 0 {
			continue
		}
		in := &d.inputs[i]
		k.Gain, in.known = k.Gain.Times(in.half/d.size), &k
		allowed := in.lags
		if k.Delay.Least > 0 { // Otherwise it may act within the row.
			in.lags.least = max(allowed.least, k.Delay.Least+1)
		}
		in.lags.most, in.lags.known = min(allowed.most, k.Delay.Most+1), k.Delay.Most+1 <= allowed.most
		if in.lags.least > in.lags.most {
			return fmt.Errorf(
				"input %d may be read from %g to %g rows back, which leaves no room for its known delay; "+
					"give more rows, or leave its lags open",
				k.Input+1, allowed.least, allowed.most,
			)
		}
	}
	return nil
}

// allows reports whether the input's path may have a shape.
func (in input) allows(shape int) bool {
	switch {
	case in.known == nil:
		return true
	case in.known.Form == sdk.NoPath || shape == noEffect:
		return in.known.Form == sdk.NoPath && shape == noEffect
	}
	return in.known.Form == sdk.Acts || shapes[shape].integrates == (in.known.Form == sdk.Integrates)
}

// among returns those of some shapes that the input allows, or else the first of all that it does.
func (in input) among(tried []int) []int {
	allowed := slices.DeleteFunc(slices.Clone(tried), func(shape int) bool { return !in.allows(shape) })
	for shape := 0; len(allowed) == 0; shape++ {
		if in.allows(shape) {
			allowed = append(allowed, shape)
		}
	}
	return allowed
}

// bound is a range for a weighted sum of the shared coefficients, each in units of its prior.
type bound struct {
	sdk.Range
	weights []float64
}

// bounds returns those of the known gains. A curve has one at each of some points of its input's range.
func (d *data) bounds(m model, sds []float64) (all []bound) {
	first := fixedTerms
	for i, p := range m.paths {
		at, k := first, d.inputs[i].known
		if first += p.terms(); k == nil || k.Gain == sdk.Anything() || !p.acts() {
			continue
		}
		points := []float64{0}
		if p.curved {
			points = floats.Span(make([]float64, boundedPoints), -1, 1)
		}
		for _, x := range points {
			b, slopes := bound{k.Gain, make([]float64, len(sds))}, legendreSlopes(x)
			for term := range p.terms() {
				b.weights[at+term] = p.gain() * slopes[term] * sds[at+term]
			}
			all = append(all, b)
		}
	}
	return all
}

// gain returns that of the path's sections and integrator.
func (p path) gain() float64 {
	gain := 1.0
	if shapes[p.shape].integrates {
		gain = integration
	}
	filters, _ := p.filters()
	for _, f := range filters {
		gain *= f.level
	}
	return gain
}

func legendreSlopes(x float64) [1 + len(bendSDs)]float64 {
	return [...]float64{1, 3 * x, (15*x*x - 3) / 2, x * (35*x*x - 15) / 2}
}

// truncation is what some bounds leave of a standard normal ε, as ε = centre + spread·(a standard normal).
type truncation struct {
	centre  []float64
	spread  linalg.Matrix
	logMass float64
}

// truncate bounds the coefficients mean + root⁻ᵀ·ε. It takes the bounds in turn, and keeps the moments that each
// leaves, as assumed-density filtering does. That is exact for the mass of one bound, or of independent ones.
func truncate(mean []float64, root linalg.Matrix, bounds []bound) truncation {
	t := truncation{centre: make([]float64, len(mean)), spread: linalg.Identity(len(mean))}
	along, move := make([]float64, len(mean)), make([]float64, len(mean))
	for _, b := range bounds {
		w := linalg.Wrap(1, len(mean), slices.Clone(b.weights))
		linalg.Trsm(linalg.Right, linalg.Trans, root, w)
		linalg.Gemv(linalg.Trans, 1, t.spread, w.Data, 0, along)
		value, sd := vec.Dot(b.weights, mean)+vec.Dot(w.Data, t.centre), floats.Norm(along, 2)
		logMass, shift, shrunk := truncatedNormal((b.Least-value)/sd, (b.Most-value)/sd)
		vec.Scale(along, 1/sd, along)
		linalg.Gemv(linalg.NoTrans, 1, t.spread, along, 0, move)
		vec.Axpy(shift, move, t.centre)
		for i := range move {
			vec.Axpy((shrunk-1)*move[i], along, t.spread.Row(i))
		}
		t.logMass += logMass
	}
	return t
}

// The nodes and weights of Gauss and Legendre's rule between 0 and 1.
var nodes, nodeWeights = func() (x, weights []float64) {
	x, weights = make([]float64, 48), make([]float64, 48)
	quad.Legendre{}.FixedLocations(x, weights, 0, 1)
	return x, weights
}()

// truncatedNormal describes a standard normal between two values. The closed forms cancel far out in a tail and in a
// narrow range, so it integrates the density, relative to its peak, over where that counts.
func truncatedNormal(low, high float64) (logMass, mean, sd float64) {
	const reach = 8
	peak := min(max(0, low), high)
	far := reach * reach / (math.Hypot(peak, reach) + math.Abs(peak))
	from, to := max(low-peak, -far), min(high-peak, far)
	var mass, square float64
	for i, node := range nodes {
		x := from + node*(to-from)
		weight := nodeWeights[i] * math.Exp(-x*(peak+x/2))
		mass, mean, square = mass+weight, mean+weight*x, square+weight*x*x
	}
	mean /= mass
	logMass = math.Log(mass*(to-from)/math.Sqrt(2*math.Pi)) - peak*peak/2
	return logMass, peak + mean, math.Sqrt(max(square/mass-mean*mean, 0))
}

// truncate adds the known gains to a solution. The evidence gains the posterior's mass within them, over the prior's.
func (l *likelihood) truncate(s *solution, m model) {
	bounds := l.bounds(m, s.sds)
	if bounds == nil {
		return
	}
	s.left = truncate(s.mean, s.root, bounds)
	prior := truncate(make([]float64, len(s.mean)), linalg.Identity(len(s.mean)), bounds)
	// Where a bound costs much, the likeliest noise grows to take up the misfit.
	s.penalty += l.measured*math.Log1p(-2*s.left.logMass/l.measured) + 2*prior.logMass
}
