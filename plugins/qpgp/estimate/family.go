package estimate

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
)

// Family is a parametric periodic kernel. Its parameters are on a scale where a step of 1 is
// large but not absurd, such as that of logarithms.
type Family struct {
	// Kappa fills kappa[0 … p−1]. No two calls at a time share a worker.
	Kappa func(worker int, params, kappa []float64) error
	// Starts returns the parameters to search from, given the variance that κ[0] should be near.
	Starts func(variance float64) [][]float64
	// Lower and Upper bound the parameters.
	Lower, Upper []float64
}

// distance measures how far an eigenvalue s is from its target, and gives the weight w for which
// the derivative by s is w·(s − target).
type distance func(s, target, variance float64) (value, weight float64)

// likelihood is, up to a constant and a factor, the negative log likelihood.
func likelihood(s, target, _ float64) (value, weight float64) {
	return target/s - math.Log(target/s) - 1, 1 / (s * s)
}

func frobenius(s, target, variance float64) (value, weight float64) {
	r := (s - target) / variance
	return r * r / 2, 1 / (variance * variance)
}

// match finds the member of a family whose spectrum is nearest to a target, by Fisher scoring
// with Marquardt's damping. A point x is the kernel's parameters followed by the nugget.
type match struct {
	family       *Family
	worker       int
	hartley      *circulant.Hartley
	target       []float64
	variance     float64
	distance     distance
	lower, upper []float64
}

// point is an evaluated x.
type point struct {
	x, spectrum []float64
	value       float64
}

func (e Estimator) newMatch(b *Blocks, target []float64, d distance) *match {
	least, most := 0.0, math.Inf(1)
	if e.Nugget != nil {
		least, most = *e.Nugget, *e.Nugget
	}
	return &match{
		family: e.Family, worker: e.worker, hartley: b.hartley, target: target, distance: d,
		variance: floats.Sum(target) / float64(len(target)),
		lower:    append(slices.Clone(e.Family.Lower), least),
		upper:    append(slices.Clone(e.Family.Upper), most),
	}
}

// from searches from the model's parameters or, if it has none yet, from the family's starts.
func (mt *match) from(m Model) (Model, error) {
	starts, nugget := [][]float64{m.Params}, m.Nugget
	if m.Params == nil {
		starts, nugget = mt.family.Starts(mt.variance), floats.Min(mt.target)
	}
	best := point{value: math.Inf(1)}
	for _, start := range starts {
		found, err := mt.descend(append(slices.Clone(start), nugget))
		if err != nil {
			return Model{}, err
		}
		if found.value < best.value {
			best = found
		}
	}
	if best.x == nil {
		return Model{}, errors.New("the kernel gives no finite, positive covariance at any starting value")
	}
	n := len(best.x) - 1
	return Model{Omega: m.Omega, Spectrum: best.spectrum, Params: best.x[:n:n], Nugget: best.x[n]}, nil
}

// evaluate moves x inside its bounds and evaluates it.
func (mt *match) evaluate(x []float64) (point, error) {
	for i := range x {
		x[i] = max(mt.lower[i], min(mt.upper[i], x[i]))
	}
	spectrum, err := mt.spectrum(x)
	pt := point{x: x, spectrum: spectrum}
	for f, s := range spectrum {
		value, _ := mt.distance(s, mt.target[f], mt.variance)
		pt.value += value
	}
	return pt, err
}

func (mt *match) spectrum(x []float64) ([]float64, error) {
	n, spectrum := len(x)-1, make([]float64, len(mt.target))
	if err := mt.family.Kappa(mt.worker, x[:n], spectrum); err != nil {
		return nil, err
	}
	mt.hartley.ToSpectrum(spectrum)
	floats.AddConst(x[n], floor(spectrum))
	return spectrum, nil
}

func (mt *match) descend(x []float64) (point, error) {
	at, err := mt.evaluate(x)
	if err != nil {
		return at, err
	}
	damping := 1e-4
	for range 200 {
		free, gradient, curvature, err := mt.linearise(at)
		if err != nil || len(free) == 0 {
			return at, err
		}
		next := at
		for ; !(next.value < at.value); damping *= 10 {
			step, gain := dampedStep(gradient, curvature, damping)
			if !(gain > 1e-10*(1+at.value)) {
				return at, nil
			}
			x := slices.Clone(at.x)
			for a, i := range free {
				if i < len(x)-1 {
					step[a] = max(-2, min(2, step[a]))
				}
				x[i] -= step[a]
			}
			if next, err = mt.evaluate(x); err != nil {
				return at, err
			}
		}
		at, damping = next, max(damping/100, 1e-8)
	}
	return at, nil
}

// linearise returns the gradient and the Fisher information in the coordinates that can move.
func (mt *match) linearise(at point) (free []int, gradient []float64, curvature *mat.SymDense, err error) {
	p := len(mt.target)
	root, residual := make([]float64, p), make([]float64, p)
	for f, s := range at.spectrum {
		_, weight := mt.distance(s, mt.target[f], mt.variance)
		root[f] = math.Sqrt(weight)
		residual[f] = root[f] * (s - mt.target[f])
	}
	var jacobian []float64 // free × p
	for i, x := range at.x {
		if mt.lower[i] == mt.upper[i] {
			continue
		}
		row, err := mt.derivative(at, i)
		if err != nil {
			return nil, nil, nil, err
		}
		floats.Mul(row, root)
		if g := floats.Dot(row, residual); g > 0 && x > mt.lower[i] || g < 0 && x < mt.upper[i] {
			free, gradient, jacobian = append(free, i), append(gradient, g), append(jacobian, row...)
		}
	}
	if len(free) > 0 {
		curvature = &mat.SymDense{}
		curvature.SymOuterK(1, mat.NewDense(len(free), p, jacobian))
	}
	return free, gradient, curvature, nil
}

// derivative returns the derivative of the spectrum by x[i].
func (mt *match) derivative(at point, i int) ([]float64, error) {
	if i == len(at.x)-1 {
		return slices.Repeat([]float64{1}, len(mt.target)), nil
	}
	const h = 1e-5
	x := slices.Clone(at.x)
	x[i] += h
	row, err := mt.spectrum(x)
	if err != nil {
		return nil, err
	}
	floats.Sub(row, at.spectrum)
	floats.Scale(1/h, row)
	return row, nil
}

// dampedStep solves (H + damping·diag H)·step = gradient, scaled to a unit diagonal because the
// nugget has the data's units. The gain is gradient·step, or 0 where there is no solution.
func dampedStep(gradient []float64, curvature *mat.SymDense, damping float64) (step []float64, gain float64) {
	n := len(gradient)
	scale, scaled := make([]float64, n), mat.NewSymDense(n, nil)
	for a := range n {
		scale[a] = 1 / math.Sqrt(curvature.At(a, a))
		for b := range a {
			scaled.SetSym(a, b, scale[a]*curvature.At(a, b)*scale[b])
		}
		scaled.SetSym(a, a, 1+damping)
	}
	step = floats.MulTo(make([]float64, n), gradient, scale)
	var chol mat.Cholesky
	if v := mat.NewVecDense(n, step); !chol.Factorize(scaled) || chol.SolveVecTo(v, v) != nil {
		return nil, 0
	}
	floats.Mul(step, scale)
	return step, floats.Dot(step, gradient)
}
