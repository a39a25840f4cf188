package minimise_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/minimise"
)

func rosenbrock(x []float64) (float64, []float64, error) {
	gradient := make([]float64, len(x))
	functions.ExtendedRosenbrock{}.Grad(gradient, x)
	return functions.ExtendedRosenbrock{}.Func(x), gradient, nil
}

// Rosenbrock's valley has its floor at x₁ = x₀², so a bound on x₀ puts the minimum there.
func TestLBFGSFindsKnownMinima(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		minimise.Bounds
		want []float64
	}{
		"free":  {minimise.Bounds{}, []float64{1, 1}},
		"above": {minimise.Bounds{High: []float64{0.5, inf}}, []float64{0.5, 0.25}},
		"below": {minimise.Bounds{Low: []float64{1.5, -inf}}, []float64{1.5, 2.25}},
		"fixed": {minimise.Bounds{Low: []float64{-2, -inf}, High: []float64{-2, inf}}, []float64{-2, 4}},
	} {
		value := func(x []float64) (float64, error) {
			if c.Low != nil && x[0] < c.Low[0] || c.High != nil && x[0] > c.High[0] {
				t.Errorf("%s: evaluated at %v", name, x)
			}
			return functions.ExtendedRosenbrock{}.Func(x), nil
		}
		for _, cost := range []minimise.Cost{rosenbrock, minimise.Differences(value, c.Bounds)} {
			start := []float64{-1.2, 1}
			got, err := minimise.LBFGS{Bounds: c.Bounds, Tolerance: 1e-12}.Minimise(cost, start, 200)
			converged := floats.EqualApprox(got.X, c.want, 1e-3) && got.Stop != sdk.StopIterations
			if err != nil || !converged || start[0] != -1.2 {
				t.Errorf("%s: got %+v and %v, want %v", name, got, err, c.want)
			}
		}
	}
}

// logarithm is the residual log x − log 0.01. Newton's step from x = 1 lands below 0.
func logarithm(outside error) (minimise.Cost, minimise.Squares) {
	sum := func(x []float64) (float64, error) {
		if x[0] <= 0 {
			return math.NaN(), outside
		}
		return math.Pow(math.Log(100*x[0]), 2), nil
	}
	cost := func(x []float64) (float64, []float64, error) {
		value, err := sum(x)
		return value, []float64{2 * math.Log(100*x[0]) / x[0]}, err
	}
	return cost, minimise.Squares{Sum: sum, Linearise: func(x []float64) (minimise.Normal, error) {
		n := minimise.NewNormal(1)
		n.Add(1, linalg.Wrap(1, 1, []float64{1 / x[0]}), []float64{-math.Log(100 * x[0])})
		return n, nil
	}}
}

func TestOnlyInfeasiblePointsAreBackedAwayFrom(t *testing.T) {
	fatal := errors.New("the kernel died")
	for _, outside := range []error{nil, linalg.ErrNotPositiveDefinite, fatal} {
		cost, squares := logarithm(outside)
		for name, from := range map[string]func(...float64) (minimise.Result, error){
			"LBFGS": func(x ...float64) (minimise.Result, error) { return minimise.LBFGS{}.Minimise(cost, x, 100) },
			"Marquardt": func(x ...float64) (minimise.Result, error) {
				return minimise.Marquardt{}.Minimise(squares, x, 100)
			},
		} {
			got, err := from(1)
			if errors.Is(outside, fatal) != errors.Is(err, fatal) ||
				!errors.Is(outside, fatal) && (err != nil || math.Abs(got.X[0]-0.01) > 1e-6) {
				t.Errorf("%s, %v: got %+v and %v", name, outside, got, err)
			}
			if _, err := from(-1); err == nil {
				t.Errorf("%s, %v: started where there is no cost", name, outside)
			}
		}
	}
}

func TestMarquardtMatchesRidgeRegression(t *testing.T) {
	const rows, size, weight = 40, 5, 3.0
	random, x, y := sdk.Key(1).Rand(), linalg.New(rows, size), make([]float64, rows)
	for i := range x.Data {
		x.Data[i], y[i%rows] = random.NormFloat64(), random.NormFloat64()
	}
	residuals := func(at []float64) []float64 {
		r := make([]float64, rows)
		for i := range r {
			r[i] = y[i] - floats.Dot(x.Row(i), at)
		}
		return r
	}
	problem := minimise.Squares{
		Sum: func(at []float64) (float64, error) { return weight * math.Pow(floats.Norm(residuals(at), 2), 2), nil },
		Linearise: func(at []float64) (minimise.Normal, error) {
			n := minimise.NewNormal(size)
			n.Add(weight, x, residuals(at))
			return n, nil
		},
	}
	for _, ridge := range []float64{0, 20} {
		// The prior is the further rows √(ridge/weight)·I with the targets 0, solved by QR.
		stacked, targets := linalg.New(rows+size, size), make([]float64, rows+size)
		copy(stacked.Data, x.Data)
		copy(targets, y)
		stacked.RowRange(rows, rows+size).AddDiagonal(math.Sqrt(ridge / weight))
		var want mat.VecDense
		if err := want.SolveVec(stacked.Dense(), mat.NewVecDense(len(targets), targets)); err != nil {
			t.Fatal(err)
		}
		got, err := minimise.Marquardt{Ridge: ridge, Tolerance: 1e-9}.Minimise(problem, make([]float64, size), 50)
		if err != nil || !floats.EqualApprox(got.X, want.RawVector().Data, 1e-7) || got.Stop == sdk.StopIterations {
			t.Errorf("ridge %g: got %+v and %v, want %v", ridge, got, err, want.RawVector().Data)
		}
	}
}

func ExampleLBFGS() {
	bounds := minimise.Bounds{Low: []float64{0, 0}, High: []float64{1, 1}}
	cost := minimise.Differences(func(x []float64) (float64, error) {
		a, b := x[0]-0.25, x[1]-3
		return a*a + b*b, nil
	}, bounds)
	best, err := minimise.LBFGS{Bounds: bounds, Tolerance: 1e-9}.Minimise(cost, []float64{0.5, 0.5}, 100)
	fmt.Printf("%.3f %v\n", best.X, err)
	// Output: [0.250 1.000] <nil>
}

// This fits ŷ = a·exp(−b·t) to a decay that halves at each step.
func ExampleMarquardt() {
	y := []float64{8, 4, 2, 1}
	linearise := func(x []float64) (residuals []float64, jacobian linalg.Matrix) {
		jacobian = linalg.New(len(y), 2)
		for t := range y {
			decay := math.Exp(-x[1] * float64(t))
			residuals = append(residuals, y[t]-x[0]*decay)
			copy(jacobian.Row(t), []float64{decay, -float64(t) * x[0] * decay})
		}
		return residuals, jacobian
	}
	best, err := minimise.Marquardt{Tolerance: 1e-6}.Minimise(minimise.Squares{
		Sum: func(x []float64) (float64, error) {
			r, _ := linearise(x)
			return floats.Dot(r, r), nil
		},
		Linearise: func(x []float64) (minimise.Normal, error) {
			n := minimise.NewNormal(len(x))
			r, jacobian := linearise(x)
			n.Add(1, jacobian, r)
			return n, nil
		},
	}, []float64{1, 3}, 100)
	fmt.Printf("%.3f %v\n", best.X, err)
	// Output: [8.000 0.693] <nil>
}
