package plugintest

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

func gaussian(r float64, _ kernelkit.Settings) float64 { return math.Exp(-r * r / 2) }

// referenceKernels carry the known cases of components in this process.
var referenceKernels = []sdk.Kernel{
	kernelkit.Radial{Name: "reference", Profile: gaussian, Tail: func(radius float64, s kernelkit.Settings) float64 {
		return mathext.GammaIncRegComp(float64(s.Dim)/2, radius*radius/2)
	}},
	kernelkit.Periodic{Name: "periodic-reference", Profile: gaussian},
}

// alone returns the expression of one term over dim regressors.
func alone(term sdk.Term, dim int) sdk.KernelExpr {
	term.Columns = make([]int, dim)
	for d := range dim {
		term.Columns[d] = d
	}
	return sdk.KernelExpr{Dim: dim, Terms: []sdk.Term{term}, Products: [][]int{{0}}}
}

// Points returns rows × dim standard normal values.
func Points(key sdk.Key, rows, dim int) linalg.Matrix {
	m, random := linalg.New(rows, dim), key.Rand()
	for i := range m.Data {
		m.Data[i] = random.NormFloat64()
	}
	return m
}

// Near returns an error unless each value is within tolerance·max(|want|, 1) of the one wanted.
func Near(what string, got, want []float64, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		near := !math.IsInf(want[i], 0) && math.Abs(got[i]-want[i]) <= tolerance*max(math.Abs(want[i]), 1)
		if got[i] != want[i] && !near {
			return fmt.Errorf("%s: value %d is %v, want %v", what, i, got[i], want[i])
		}
	}
	return nil
}

// hasShape checks a matrix that a component made, before anything indexes it.
func hasShape(what string, m linalg.Matrix, rows, cols int) error {
	if m.Rows != rows || m.Cols != cols {
		return fmt.Errorf("%s is %d × %d, want %d × %d", what, m.Rows, m.Cols, rows, cols)
	}
	if m.Stride < cols || len(m.Data) < (rows-1)*m.Stride+cols {
		return fmt.Errorf("%s holds %d values, too few for %d × %d", what, len(m.Data), rows, cols)
	}
	return nil
}

func isFinite(what string, m linalg.Matrix, rows, cols int) error {
	if err := hasShape(what, m, rows, cols); err != nil {
		return err
	}
	if !vec.Finite(m.Clone().Data) {
		return fmt.Errorf("%s holds NaN or infinity", what)
	}
	return nil
}

// The seed and workers of every first call.
var firstJob = sdk.Job{Seed: 1, Workers: 1}

// repeats checks that a call which gave first under firstJob gives it again, with any workers and,
// if it is random, that another seed changes it. prefix goes before the properties' names.
func repeats[R any](r *Report, prefix string, first R, random bool, call func(sdk.Job) (R, error)) {
	expect := func(job sdk.Job, same bool, otherwise string) func() error {
		return func() error {
			got, err := call(job)
			if err == nil && reflect.DeepEqual(got, first) != same {
				err = errors.New(otherwise)
			}
			return err
		}
	}
	again := expect(firstJob, true, "the same request gave another result; take all randomness from its Seed")
	if !r.check(prefix+"determinism", again) {
		return
	}
	shared := expect(sdk.Job{Seed: 1, Workers: 3}, true, "3 workers gave another result than 1")
	r.check(prefix+"worker independence", shared)
	if random {
		const complaint = "another seed gave the same samples; take all randomness from the request's Seed"
		r.check(prefix+"seed", expect(sdk.Job{Seed: 2, Workers: 1}, false, complaint))
	}
}

// hasMoments requires each column of samples to be within five standard errors of a Gaussian's moments.
func hasMoments(samples linalg.Matrix, means, variances []float64) error {
	columns, n := samples.Transposed(), float64(samples.Rows)
	for step, want := range variances {
		mean, variance := stat.MeanVariance(columns.Row(step), nil)
		if !(math.Abs(mean-means[step]) <= 5*math.Sqrt(want/n) && math.Abs(variance-want) <= 5*want*math.Sqrt(2/n)) {
			return fmt.Errorf("at step %d, %d samples have mean %.4g and variance %.4g, want %.4g and %.4g",
				step, samples.Rows, mean, variance, means[step], want)
		}
	}
	return nil
}

// slope returns a central difference of f about a parameter's value, cut short at its bounds.
func slope(h sdk.Hyper, step float64, f func(float64) (float64, error)) (float64, error) {
	if h.Min > 0 {
		step *= h.Value
	}
	low, high := max(h.Value-step, h.Min), min(h.Value+step, h.Max)
	below, errBelow := f(low)
	above, errAbove := f(high)
	return (above - below) / (high - low), errors.Join(errBelow, errAbove)
}

// names returns the name of each value in an expression's parameter vector.
func names(expr sdk.KernelExpr) (all []string) {
	for _, t := range expr.Terms {
		for _, p := range t.Info.Parameters {
			for range p.Len(len(t.Columns)) {
				all = append(all, p.Name)
			}
		}
	}
	return all
}
