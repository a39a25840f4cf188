package series_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var fullStudy = flag.Bool("qpgp-study", false, "run the quasi-periodic simulation studies at full size")

// studySize picks between a quick run, whose bounds allow for its chance, and the full study.
func studySize[T any](quick, full T) T {
	if *fullStudy {
		return full
	}
	return quick
}

// seriesJob is the quasi-periodic plugin with a call's options and a kernel, if one is named.
type seriesJob struct {
	sdk.Remote
	sdk.SeriesFitRequest
}

func newSeriesJob(t *testing.T, call, kernel string) seriesJob {
	t.Helper()
	engine, err := model.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	job := seriesJob{SeriesFitRequest: sdk.SeriesFitRequest{Job: sdk.Job{Workers: 2}}}
	job.Remote, job.Options, err = engine.Component(t.Context(), sdk.KindSeries, call)
	if err == nil && kernel != "" {
		var parsed expr.Kernel
		if parsed, err = expr.ParseKernel(kernel); err == nil {
			job.Kernel, job.Params, err = engine.Kernel(t.Context(), parsed, 1, nil)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func (j *seriesJob) fit(t *testing.T, y []float64) sdk.SeriesFit {
	t.Helper()
	j.Series = y
	fit, err := j.FitSeries(t.Context(), j.SeriesFitRequest)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

// draw returns count series of n points.
func (j *seriesJob) draw(t *testing.T, omega float64, kappa []float64, count, n int) linalg.Matrix {
	t.Helper()
	truth := sdk.SeriesFit{State: sdk.State{sdk.Scalar("omega", omega, ""), sdk.Array("kappa", kappa, "")}}
	req := sdk.SeriesRequest{Job: j.Job, Fit: truth}
	paths, err := j.Sample(t.Context(), sdk.SampleRequest{SeriesRequest: req, Steps: n, Count: count})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func periodicKappa(p int, profile func(sine float64) float64) []float64 {
	kappa := make([]float64, p)
	for d := range kappa {
		kappa[d] = profile(math.Sin(math.Pi * float64(d) / float64(p)))
	}
	return kappa
}

// paperKappa is the MacKay kernel with p = 10, θ = 1 and σ² = 1.
var paperKappa = periodicKappa(10, func(s float64) float64 { return math.Exp(-s * s) })

// The expected errors are those of an independent NumPy implementation over 400 series.
func TestQPGPStudyEstimatorErrors(t *testing.T) {
	runs, slack := studySize(30, 600), studySize(1.4, 1.15)
	for _, c := range []struct {
		estimator string
		n         int
		want      []float64
	}{
		{"two-stage", 600, []float64{.039, .119, .123}},
		{"mle", 600, []float64{.035, .019, .095}},
		{"two-stage", 10000, []float64{.009, .027, .028}},
		{"mle", 10000, []float64{.009, .005, .024}},
	} {
		job := newSeriesJob(t, "qpgp(period=10, origin=0, detrend=none, nugget=0, estimator="+c.estimator+")", "mackay")
		series, rmse := job.draw(t, 0.5, paperKappa, runs, c.n), make([]float64, 3)
		for i := range runs {
			state := job.fit(t, series.Row(i)).State
			omega, theta := state.Scalar("omega"), state.Scalar("mackay.theta")
			for k, miss := range []float64{omega - 0.5, theta - 1, state.Scalar("mackay.variance") - 1} {
				rmse[k] = math.Hypot(rmse[k], miss/math.Sqrt(float64(runs)))
			}
		}
		t.Logf("%s, n = %d: RMSE of ω, θ, σ² %.4f", c.estimator, c.n, rmse)
		if floats.Max(floats.DivTo(make([]float64, 3), rmse, c.want)) > slack {
			t.Errorf("want at most %v times %v", slack, c.want)
		}
	}
}

func TestQPGPStudyBootstrapCoverage(t *testing.T) {
	runs, count, band := studySize(20, 400), studySize(39, 199), studySize([2]float64{0.75, 1}, [2]float64{0.92, 0.99})
	for _, estimator := range []string{"mle", "two-stage"} {
		job := newSeriesJob(t, "qpgp(period=10, origin=0, estimator="+estimator+")", "")
		series, covered := job.draw(t, 0.5, paperKappa, runs, 600), 0
		for i := range runs {
			fit := job.fit(t, series.Row(i))
			job.Seed = uint64(i + 1)
			req := sdk.BootstrapRequest{SeriesFitRequest: job.SeriesFitRequest, Fit: fit, Count: count}
			replicates, err := job.Bootstrap(t.Context(), req)
			if err != nil {
				t.Fatal(err)
			}
			omegas := slices.Sorted(slices.Values(mat.Col(nil, 0, replicates[0].Values.Dense())))
			if tail := (count + 1) / 40; omegas[tail-1] <= 0.5 && 0.5 <= omegas[count-tail] {
				covered++
			}
		}
		share := float64(covered) / float64(runs)
		t.Logf("%s: 95%% intervals cover ω = 0.5 in %.3f of %d series", estimator, share, runs)
		if share < band[0] || share > band[1] {
			t.Errorf("want %v", band)
		}
	}
}

func TestQPGPStudyPeriodSearch(t *testing.T) {
	runs := studySize(20, 100)
	for _, span := range []string{"auto", "2:20"} {
		job := newSeriesJob(t, "qpgp(carry=auto, period="+span+")", "")
		cycles, noise := job.draw(t, 0.5, paperKappa, runs, 600), job.draw(t, 0, []float64{1}, runs, 600)
		found, plain, none := 0, 0, 0
		for i := range runs {
			fit := job.fit(t, cycles.Row(i)[1+i%9:])
			if fit.Period == 10 {
				found++
			}
			if fit.State.Scalar("carry") == 0 {
				plain++
			}
			if job.fit(t, noise.Row(i)).Period == 0 {
				none++
			}
		}
		t.Logf("period %s, %d runs: cut series found %d, left without a carry %d; noise given no period %d",
			span, runs, found, plain, none)
		if least := runs * 95 / 100; min(found, plain, none) < least {
			t.Errorf("want at least %d of each", least)
		}
	}
}

func TestQPGPRecoversEachKernelWithItsNugget(t *testing.T) {
	matern := func(s float64) float64 { r := 2 * math.Sqrt(3) * s / 1.3; return 2e6 * (1 + r) * math.Exp(-r) }
	cosine := func(s float64) float64 { return 3e-6 * (1 - 2*s*s) }
	for _, c := range []struct {
		kernel  string
		profile func(float64) float64
		want    map[string]float64
	}{
		{"periodic-matern", matern,
			map[string]float64{"periodic-matern.variance": 2e6, "periodic-matern.lengthscales": 1.3, "nugget": 1e5}},
		{"periodic-matern(variance=fixed(2e6))", matern,
			map[string]float64{"periodic-matern.lengthscales": 1.3, "nugget": 1e5}},
		{"cosine", cosine, map[string]float64{"cosine.variance": 3e-6, "nugget": 1e-7}},
		{"cosine + mackay", func(s float64) float64 { return 1 - 2*s*s + math.Exp(-9*s*s) },
			map[string]float64{"cosine.variance": 1, "mackay.variance": 1, "mackay.theta": 3, "nugget": 0.1}},
		{"cosine * mackay", func(s float64) float64 { return 5 * (1 - 2*s*s) * math.Exp(-4*s*s) },
			map[string]float64{"cosine.variance": 5, "mackay.theta": 2, "nugget": 0.1}},
	} {
		for _, estimator := range []string{"mle", "two-stage"} {
			job := newSeriesJob(t, "qpgp(period=24, origin=0, estimator="+estimator+")", c.kernel)
			kappa := periodicKappa(24, c.profile)
			kappa[0] += c.want["nugget"]
			state := job.fit(t, job.draw(t, 0.6, kappa, 1, 96000).Data).State
			for name, want := range c.want {
				if got := state.Scalar(name); math.Abs(got/want-1) > 0.12 {
					t.Errorf("%s by %s: %s = %g, want %g", c.kernel, estimator, name, got, want)
				}
			}
		}
	}
}

// A model that offers only forecasts gets its one-step predictions from those.
func TestPredictFallsBackOnForecasts(t *testing.T) {
	job := newSeriesJob(t, "qpgp(period=10)", "")
	y := job.draw(t, 0.5, paperKappa, 1, 95).Data
	y[33] = math.NaN()
	req := sdk.SeriesRequest{Job: job.Job, Fit: job.fit(t, y), History: y}
	direct, err := job.Predict(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	job.Info.Offers = nil
	got, err := job.Predict(t.Context(), req)
	if err != nil || got.Mean.Rows != 1 || !floats.EqualApprox(got.Mean.Data, direct.Mean.Data, 1e-9) ||
		!floats.EqualApprox(got.Variance.Data, direct.Variance.Data, 1e-9) {
		t.Errorf("got %v, %v; want %v", got, err, direct)
	}
}
