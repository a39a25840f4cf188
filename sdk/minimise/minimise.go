// Package minimise holds the optimisers: [LBFGS] for a smooth cost within bounds, and [Marquardt] for a
// sum of squares. Both work on plain vectors, draw no random numbers, and back away from a point at which
// the cost cannot be evaluated. To cancel either, return the context's error from the cost.
package minimise

import (
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// Result is the best point that an optimiser reached.
type Result struct {
	X          []float64
	Cost       float64
	Iterations int
	Stop       sdk.Stop
}

// ErrNotFinite reports a cost or a gradient that is NaN or infinite.
var ErrNotFinite = errors.New("the objective is not finite")

// Infeasible reports whether err blames the point of evaluation, so that another may do. Such an error
// ends an optimiser only at its starting point. Any other error ends it at once.
func Infeasible(err error) bool {
	return errors.Is(err, ErrNotFinite) || errors.Is(err, kernel.ErrNotFinite) ||
		errors.Is(err, linalg.ErrNotPositiveDefinite)
}

// Bounds limit each coordinate, and may be infinite. A side that is nil has no limits.
type Bounds struct{ Low, High []float64 }

// Project moves x to the nearest point within the bounds.
func (b Bounds) Project(x []float64) {
	for i, v := range x {
		low, high := b.of(i)
		x[i] = min(max(v, low), high)
	}
}

func (b Bounds) of(i int) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if b.Low != nil {
		low = b.Low[i]
	}
	if b.High != nil {
		high = b.High[i]
	}
	return low, high
}

// blocked reports whether x[i] lies on a bound that the move does not lead away from.
func (b Bounds) blocked(x []float64, i int, move float64) bool {
	low, high := b.of(i)
	return x[i] <= low && move <= 0 || x[i] >= high && move >= 0
}

// Cost returns a value and its gradient, as a new slice. It must not change x.
type Cost func(x []float64) (value float64, gradient []float64, err error)

// Differences gives f a gradient by forward differences, for len(x) more calls, all within the bounds.
// The gradient has about seven digits if f and the coordinates are of order 1.
func Differences(f func(x []float64) (float64, error), within Bounds) Cost {
	const relativeStep = 1e-7 // near the root of the rounding error, where it balances the truncation error
	return func(x []float64) (float64, []float64, error) {
		value, err := f(x)
		if err != nil {
			return 0, nil, err
		}
		gradient, moved := make([]float64, len(x)), slices.Clone(x)
		for i, v := range x {
			low, high := within.of(i)
			step := relativeStep * max(math.Abs(v), 1)
			if moved[i] = min(v+step, high); high-v < min(step, v-low) {
				moved[i] = max(v-step, low)
			}
			if moved[i] != v {
				other, err := f(moved)
				if err != nil {
					return 0, nil, err
				}
				gradient[i] = (other - value) / (moved[i] - v)
			}
			moved[i] = v
		}
		return value, gradient, nil
	}
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
