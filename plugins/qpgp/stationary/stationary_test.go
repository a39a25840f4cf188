package stationary

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
)

func byLag(n int, at func(float64) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = at(float64(i))
	}
	return values
}

func seasonal(n int) []float64 {
	r := byLag(n, func(d float64) float64 { return math.Exp(-d/30)*math.Cos(d) + 2*math.Exp(-d/100) })
	r[0] += 0.3
	return r
}

func noise(seed, n int) []float64 {
	source := sdk.Key(seed).Rand()
	return byLag(n, func(float64) float64 { return source.NormFloat64() })
}

// dense returns the covariance matrix of the first n points, with β integrated out.
func dense(r Regression, n int) *mat.Dense {
	k := mat.NewDense(n, n, nil)
	k.Apply(func(i, j int, _ float64) float64 {
		v := r.Covariance[max(i-j, j-i)]
		for c, column := range r.Columns {
			v += r.Priors[c] * column[i] * column[j]
		}
		return v
	}, k)
	return k
}

// conditional returns the moments of the sum of the points at, given the values in y.
func conditional(t *testing.T, k *mat.Dense, y []float64, at ...int) (mean, variance float64) {
	t.Helper()
	var seen []int
	for i, v := range y {
		if !math.IsNaN(v) {
			seen = append(seen, i)
		}
	}
	own, cross := mat.NewDense(len(seen), len(seen), nil), mat.NewVecDense(len(seen), nil)
	own.Apply(func(i, j int, _ float64) float64 { return k.At(seen[i], seen[j]) }, own)
	for _, a := range at {
		for i, s := range seen {
			cross.SetVec(i, cross.AtVec(i)+k.At(a, s))
		}
		for _, b := range at {
			variance += k.At(a, b)
		}
	}
	var gain mat.VecDense
	if err := gain.SolveVec(own, cross); err != nil {
		t.Fatal(err)
	}
	for i, s := range seen {
		mean += gain.AtVec(i) * y[s]
	}
	return mean, variance - mat.Dot(&gain, cross)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
		t.Errorf("%s: got %g, want %g", what, got, want)
	}
}

func TestFilterAgreesWithDenseConditioning(t *testing.T) {
	const n, horizon = 70, 9
	y := noise(1, n)
	for _, gap := range []int{1, 17, 18, 30, n - 1} {
		y[gap] = math.NaN()
	}
	// An autoregression of order 1 loses nothing to a short memory.
	markov := byLag(n+horizon, func(d float64) float64 { return math.Pow(0.8, d) })
	for memory, covariance := range map[int][]float64{n + horizon - 1: seasonal(n + horizon), 5: markov} {
		columns := [][]float64{noise(2, n+horizon), byLag(n+horizon, math.Sqrt)}
		r := Regression{Covariance: covariance, Columns: columns, Priors: []float64{2, 0.5}}
		k := dense(r, n+horizon)
		r.Covariance = covariance[:memory+1]
		f := NewFilter(r, y, horizon)
		read := func(mean, _ float64) Reading { return Exactly(f.Filled[f.Time()], mean) }
		for f.StepWith(read); ; {
			origin := f.Time()
			means, variances := f.Forecast(horizon)
			for h := range horizon {
				mean, variance := conditional(t, k, y[:origin], origin+h)
				near(t, "mean", means[h], mean, 1e-9)
				near(t, "variance", variances[h], variance, 1e-9)
			}
			if origin == n {
				break
			}
			mean, variance := f.StepWith(read)
			near(t, "one-step mean", mean, means[0], 1e-12)
			near(t, "one-step variance", variance, variances[0], 1e-12)
		}
		if mean, _ := conditional(t, k, y, 17); memory > n { // With a short memory the filter lets an old gap be.
			near(t, "filled gap", f.Filled[17], mean, 1e-9)
		}

		sources, sums := make([]*rand.Rand, 4000), make([]float64, 4000)
		for i := range sources {
			sources[i] = sdk.Key(3).With(i).Rand()
		}
		paths := f.Deviations(3, sources)
		for i := range sums {
			sums[i] = floats.Sum(paths.Row(i))
		}
		_, variance := conditional(t, k, y, n, n+1, n+2)
		near(t, "variance of a sum", stat.Variance(sums, nil), variance, 0.07)
	}
}

// A reading of certainty c is a measurement whose noise has (1 − c)/c times the variance of the prediction.
func TestAnUncertainReadingIsANoisyMeasurement(t *testing.T) {
	const n, at, certainty, mean = 20, 12, 0.6, 3.0
	ones := slices.Repeat([]float64{1}, n+1)
	r := Regression{
		Covariance: seasonal(n + 1),
		Columns:    [][]float64{ones},
		Priors:     []float64{2},
		Means:      []float64{mean},
	}
	y, k := noise(1, n), dense(r, n+1)
	f := NewFilter(r, y, 1)
	for i := range n {
		f.StepWith(func(predicted, variance float64) Reading {
			if i != at {
				return Exactly(y[i], predicted)
			}
			k.Set(at, at, k.At(at, at)+variance*(1-certainty)/certainty)
			return Reading{predicted + certainty*(y[at]-predicted), certainty}
		})
	}
	floats.AddConst(-mean, y)
	wantMean, wantVariance := conditional(t, k, y, n)
	means, variances := f.Forecast(1)
	near(t, "mean", means[0], mean+wantMean, 1e-9)
	near(t, "variance", variances[0], wantVariance, 1e-9)
}

func TestPrecisionInvertsTheCovariance(t *testing.T) {
	const n = 30
	var inverse mat.Dense
	if err := inverse.Inverse(dense(Regression{Covariance: seasonal(n)}, n)); err != nil {
		t.Fatal(err)
	}
	q, x := NewPrecision(seasonal(n), n), noise(1, n)
	for i := range n {
		near(t, "product", q.Times(x)[i], floats.Dot(inverse.RawRowView(i), x), 1e-9)
		near(t, "spike", q.Energies(Pulse{})[i], inverse.At(i, i), 1e-9)
		near(t, "step", q.Energies(Pulse{Keep: 1})[i], mat.Sum(inverse.Slice(i, n, i, n)), 1e-9)
		fading, pulse := mat.NewVecDense(n, nil), Pulse{Keep: 0.7, Length: 5}
		for j := i; j < min(i+5, n); j++ {
			fading.SetVec(j, math.Pow(0.7, float64(j-i)))
		}
		near(t, "pulse", q.Energies(pulse)[i], mat.Inner(fading, &inverse, fading), 1e-9)
		near(t, "along", pulse.Along(x)[i], floats.Dot(fading.RawVector().Data, x), 1e-9)
	}
}

func TestLikelihoodAndItsGradient(t *testing.T) {
	const n, slope, step = 25, 0.01, 1e-6
	y, covariance := noise(1, n), seasonal(n)
	restricted := func(slope float64) float64 { // by a dense matrix, with a vague prior on the constant
		columns := [][]float64{slices.Repeat([]float64{1}, n), byLag(n, func(t float64) float64 { return t })}
		k := dense(Regression{Covariance: covariance, Columns: columns, Priors: []float64{1e6, slope}}, n)
		var alpha mat.VecDense
		if err := alpha.SolveVec(k, mat.NewVecDense(n, y)); err != nil {
			t.Fatal(err)
		}
		logDet, _ := mat.LogDet(k)
		return ((n-1)*(math.Log(floats.Dot(alpha.RawVector().Data, y)/(n-1))+1) + logDet - math.Log(1e6)) / 2
	}
	single := Likelihood{Stretches: [][]float64{y}, Observed: n}
	near(t, "cost", single.At(covariance, slope).Value, restricted(slope), 1e-6)

	l := Likelihood{Stretches: [][]float64{y, noise(2, n)}, Observed: 2*n - 3}
	at := l.At(covariance, slope)
	near(t, "by the slope", at.BySlope, (l.At(covariance, slope*math.Exp(step)).Value-at.Value)/step, 1e-4)
	for d := range n {
		moved := slices.Clone(covariance)
		moved[d] += step
		near(t, "by a lag", at.ByCovariance[d], (l.At(moved, slope).Value-at.Value)/step, 1e-3)
	}
}
