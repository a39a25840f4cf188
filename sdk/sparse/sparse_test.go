package sparse_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

const rows = gp.Chunk + 30 // so that there is a second chunk

var everything = train.Want{Posterior: true, Gradient: true, Inducing: true}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, workers int) *sparse.Sweep {
	gaussian := kernelkit.Radial{Curve: func(kernelkit.Settings) kernelkit.Curve { return kernelkit.Gaussian() }}
	sweep := must(sparse.Open(t.Context(), sdk.FitRequest{
		Job: sdk.Job{Workers: workers}, Kernel: sdk.InProcess(1, gaussian),
		Layout: sdk.NewLayout(1, 1, 0, 1, 0), Segments: []linalg.Matrix{linalg.New(rows, 2)},
	}))
	t.Cleanup(sweep.Close)
	return sweep
}

// point unpacks the variance, the lengthscale, the noise and the inducing inputs.
func point(x []float64) sdk.Posterior {
	return sdk.Posterior{Params: x[:2], Noise: x[2], Inducing: linalg.Wrap(len(x)-3, 1, x[3:]), Jitter: 1e-6}
}

var start = []float64{1.3, 0.8, 0.2, -1.5, -0.2, 0.4, 1.7}

// eachWeighting runs a test without weights, and with some of which a tenth are 0.
func eachWeighting(t *testing.T, test func(*testing.T, train.Data)) {
	random, data := sdk.Key(1).Rand(), train.Data{X: linalg.New(rows, 1)}
	var weights []float64
	for i := range rows {
		data.X.Data[i] = random.NormFloat64()
		data.Y = append(data.Y, math.Sin(2*data.X.Data[i])+0.3*random.NormFloat64())
		weights = append(weights, random.ExpFloat64()*float64(min(i%10, 1)))
	}
	t.Run("plain", func(t *testing.T) { test(t, data) })
	data.Weights = weights
	t.Run("weighted", func(t *testing.T) { test(t, data) })
}

// dense is the textbook computation on the rows of weight above 0, with Q = K(X,Z)·K(Z,Z)⁻¹·K(Z,X). It returns
// log N(y; 0, Q + Λ), tr W(K − Q), and the mean and variance of the first inducing value.
func dense(at sdk.Posterior, data train.Data, corrected bool) (logMarginal, trace, mean, variance float64) {
	var x, y, w []float64
	weights := append(slices.Clone(data.Weights), slices.Repeat([]float64{1}, rows)...)
	for i := range rows {
		if weights[i] > 0 {
			x, y, w = append(x, data.X.Data[i]), append(y, data.Y[i]), append(w, weights[i])
		}
	}
	block := func(a, b []float64) *mat.Dense {
		k := linalg.New(len(a), len(b)).Dense()
		k.Apply(func(i, j int, _ float64) float64 {
			r := (a[i] - b[j]) / at.Params[1]
			return at.Params[0] * math.Exp(-r*r)
		}, k)
		return k
	}
	z := at.Inducing.Data
	kzz, kzx := block(z, z), block(z, x)
	for i := range z {
		kzz.Set(i, i, kzz.At(i, i)+at.Jitter)
	}
	var solved, q mat.Dense
	must(0, solved.Solve(kzz, kzx))
	q.Mul(kzx.T(), &solved)
	for i := range x {
		gap, noise := at.Params[0]-q.At(i, i), at.Noise/w[i]
		if trace += w[i] * gap; corrected {
			noise += gap
		}
		q.Set(i, i, q.At(i, i)+noise)
	}
	normal, _ := distmv.NewNormal(make([]float64, len(x)), mat.NewSymDense(len(x), q.RawMatrix().Data), nil)
	var gain mat.VecDense
	must(0, gain.SolveVec(&q, kzx.RowView(0)))
	return normal.LogProb(y), trace, floats.Dot(gain.RawVector().Data, y), kzz.At(0, 0) - mat.Dot(&gain, kzx.RowView(0))
}

func TestSumsMatchTheDenseModel(t *testing.T) {
	eachWeighting(t, func(t *testing.T, data train.Data) {
		sweep, at := open(t, 2), point(start)
		for _, corrected := range []bool{false, true} {
			sums := must(sweep.Sum(t.Context(), sparse.Pass{At: at, Data: data, Corrected: corrected}))
			q, pivot := must(sparse.Condition(sweep.On, sums.P, sums.B)), at.Params[0]+at.Jitter
			got := []float64{
				sums.LogMarginal(q),
				sums.Unexplained,
				math.Sqrt(pivot) * q.Mean[0],
				pivot * q.Covariance(sweep.On).At(0, 0),
			}
			logMarginal, trace, mean, variance := dense(at, data, corrected)
			want := []float64{logMarginal, trace, mean, variance}
			if !corrected {
				got = append(got, must(sweep.Bound(t.Context(), at, data, train.Want{})).Objective)
				want = append(want, logMarginal-trace/(2*at.Noise))
			}
			if !floats.EqualApprox(got, want, 1e-9) {
				t.Errorf("corrected %v: got %v, want %v", corrected, got, want)
			}
		}
	})
}

func TestTheBoundsGradientMatchesDifferencesOnAnyNumberOfWorkers(t *testing.T) {
	eachWeighting(t, func(t *testing.T, data train.Data) {
		sweep := open(t, 1)
		fitted := must(sweep.Bound(t.Context(), point(start), data, everything))
		got := slices.Concat(fitted.Gradient.Params, []float64{fitted.Gradient.Noise}, fitted.Gradient.Inducing.Data)
		want := fd.Gradient(nil, func(x []float64) float64 {
			return must(sweep.Bound(t.Context(), point(x), data, train.Want{})).Objective
		}, start, &fd.Settings{Formula: fd.Central})
		if !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("got %v, want %v", got, want)
		}
		other := must(open(t, 2).Bound(t.Context(), point(start), data, everything))
		if !reflect.DeepEqual(other, fitted) {
			t.Errorf("two workers give %v, and one %v", other, fitted)
		}
	})
}

// Sum always whitens each row, so it shows what Bound loses where it does not. Inducing inputs that draw
// together take K(Z,Z) from well conditioned to singular.
func TestTheBoundIsAccurateAtAnyConditioning(t *testing.T) {
	eachWeighting(t, func(t *testing.T, data train.Data) {
		sweep, whitenedLast := open(t, 2), 0
		for gap := 1.0; gap > 1e-7; gap /= 2 {
			at := point([]float64{1.3, 0.8, 0.01, -1.5, 0.3 - gap, 0.3, 0.3 + gap, 1.7})
			at.Jitter = 1e-12
			got := must(sweep.Bound(t.Context(), at, data, everything))
			sums := must(sweep.Sum(t.Context(), sparse.Pass{At: at, Data: data, Want: everything}))
			q := must(sparse.Condition(sweep.On, sums.P, sums.B))
			s := q.Covariance(sweep.On)
			want := must(sweep.PullbackExpected(t.Context(), 1/at.Noise, q.Mean, s, sums.Inner(q.Mean, s)))
			objective := sums.LogMarginal(q) - sums.Unexplained/(2*at.Noise)
			sameMean := floats.EqualApprox(got.Posterior.Mean, q.Mean, 1e-9)
			byParams := floats.EqualApprox(got.Gradient.Params, want.Params, 1e-8)
			byInducing := floats.EqualApprox(got.Gradient.Inducing.Data, want.Inducing.Data, 1e-7)
			if math.Abs(got.Objective-objective) > 1e-9*rows || !sameMean || !byParams || !byInducing {
				t.Errorf("gap %g: got %v and %v, want %v and %v", gap, got.Objective, got.Gradient, objective, want)
			}
			if !slices.Equal(got.Posterior.Mean, q.Mean) {
				whitenedLast++
			}
		}
		if whitenedLast == 0 {
			t.Error("Bound never took the cheaper path")
		}
	})
}

func TestBadWeightsAreRefused(t *testing.T) {
	for _, weights := range [][]float64{{1}, {1, -1}, {1, math.NaN()}, {1, math.Inf(1)}} {
		data := train.Data{X: linalg.New(2, 1), Y: []float64{0, 1}, Weights: weights}
		_, err := open(t, 1).Sum(t.Context(), sparse.Pass{At: point(start), Data: data})
		if err == nil || !strings.Contains(err.Error(), "weight") {
			t.Errorf("%v: got %v", weights, err)
		}
	}
}
