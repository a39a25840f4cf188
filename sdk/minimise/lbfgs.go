package minimise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	history     = 40  // pairs that L-BFGS keeps
	window      = 5   // iterations over which a gain is judged
	longestStep = 3.0 // in any coordinate: a factor of 20 in a parameter
	trials      = 10  // in one line search
)

// LBFGS is the limited-memory quasi-Newton method within bounds. No step moves a coordinate by more than 3,
// so coordinates should be of order 1, as logarithms of parameters are.
type LBFGS struct {
	Bounds
	Tolerance float64             // stop once five iterations lower the cost by less than this
	Report    func(iteration int) // if set, is called before each iteration
}

// Minimise makes at most this many iterations from the start, which it first moves within the bounds.
func (m LBFGS) Minimise(cost Cost, start []float64, iterations int) (Result, error) {
	return descent{m, cost}.from(slices.Clone(start), iterations)
}

// descent takes its directions from gonum's L-BFGS. The line search is here because gonum's neither
// respect bounds nor back away from a point that cannot be evaluated.
type descent struct {
	LBFGS
	cost Cost
}

func (d descent) from(x []float64, iterations int) (Result, error) {
	at, err := d.evaluate(x)
	if err != nil {
		return Result{}, err
	}
	method, fresh := optimize.LBFGS{Store: history}, true
	direction, costs := make([]float64, len(x)), []float64{at.F}
	for len(costs) <= iterations {
		done := len(costs) - 1
		if d.Report != nil {
			d.Report(done)
		}
		if floats.Norm(at.Gradient, 2) == 0 || done >= window && costs[done-window]-at.F < d.Tolerance {
			return Result{at.X, at.F, done, sdk.StopConverged}, nil
		}
		aim := method.NextDirection
		if fresh {
			aim = method.InitDirection
		}
		next, err := d.search(at, direction, aim(&at, direction))
		switch {
		case err != nil:
			return Result{}, err
		case next.F < at.F:
			// A pair without positive curvature would spoil the inverse Hessian.
			fresh = change(at, next, next.Gradient) <= change(at, next, at.Gradient)
			at, costs = next, append(costs, next.F)
		case fresh:
			return Result{at.X, at.F, done, sdk.StopStalled}, nil
		default:
			fresh = true
		}
	}
	return Result{at.X, at.F, iterations, sdk.StopIterations}, nil
}

// evaluate returns the cost at the projection of x, without the slopes that press against a bound.
func (d descent) evaluate(x []float64) (optimize.Location, error) {
	d.Project(x)
	value, gradient, err := d.cost(x)
	if err != nil {
		return optimize.Location{}, err
	}
	if !finite(value) || !vec.Finite(gradient) {
		return optimize.Location{}, ErrNotFinite
	}
	for i, g := range gradient {
		if d.blocked(x, i, -g) {
			gradient[i] = 0
		}
	}
	return optimize.Location{X: x, F: value, Gradient: gradient}, nil
}

// search looks along the projected direction for a point that meets the weak Wolfe conditions.
// It returns the best point that it saw, which may be from.
func (d descent) search(from optimize.Location, direction []float64, step float64) (optimize.Location, error) {
	for i, move := range direction {
		if d.blocked(from.X, i, move) || d.blocked(from.X, i, -from.Gradient[i]) {
			direction[i] = 0
		}
	}
	if !(floats.Dot(direction, from.Gradient) < 0) {
		return from, nil
	}
	best, limit := from, longestStep/floats.Norm(direction, math.Inf(1))
	step = min(step, limit)
	for range trials {
		at, err := d.evaluate(floats.AddScaledTo(slices.Clone(from.X), from.X, step, direction))
		if err != nil && !Infeasible(err) {
			return from, err
		}
		switch {
		case err == nil && at.F < best.F:
			best = at
			if step >= limit || change(from, at, at.Gradient) >= 0.9*change(from, at, from.Gradient) {
				return best, nil
			}
			step = min(3*step, limit)
		case best.F < from.F:
			return best, nil
		case err != nil:
			step, limit = step/4, step/4
		default: // to the minimum of the parabola through both costs and the first slope
			fall := -step * floats.Dot(direction, from.Gradient)
			step *= min(max(fall/(2*(at.F-from.F+fall)), 0.1), 0.5)
			limit = step
		}
	}
	return best, nil
}

// change returns the change in cost from a to b that a gradient predicts.
func change(a, b optimize.Location, gradient []float64) (sum float64) {
	for i, g := range gradient {
		sum += g * (b.X[i] - a.X[i])
	}
	return sum
}
