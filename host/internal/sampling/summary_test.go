package sampling

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// drawOf returns a draw of one output, whose members begin at the shares.
func drawOf(t *testing.T, o Scaling, shares []int, steps int, value func(trajectory, step int) float64) *Draw {
	t.Helper()
	count := shares[len(shares)-1]
	s, err := spool.New(spool.Shape{Outputs: 1, Count: count, Steps: steps})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	values := linalg.New(count, steps)
	for step := range steps {
		for i := range count {
			values.Set(i, step, value(i, step))
		}
	}
	if err := s.Add(sdk.Block{Values: values}); err != nil {
		t.Fatal(err)
	}
	return &Draw{
		Scope: model.Scope{Rows: make([]int, steps)}, Scalings: []Scaling{o}, Seed: 9, Runs: []sdk.Run{{Steps: steps}},
		Shares: shares, Samples: spool.Samples{s.Part},
	}
}

func forecast(t *testing.T, d *Draw, level float64, limits ...model.Limit) *model.Forecast {
	t.Helper()
	bands := model.Bands{Levels: []float64{level}, Limits: limits, Raw: true}
	f, err := d.Forecast(t.Context(), bands, model.Sampling{}, 2)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %g, want %g ± %g", what, got, want, tolerance)
	}
}

// Samples N(0, 0.09) with noise 0.16 are observations N(0, 0.25): N(10, 9) once scaled and stretched.
func TestGaussianSamples(t *testing.T) {
	const count = 40_000
	scaling := Scaling{Offset: 10, Scale: 3, Noise: 0.16, Factor: 2, Span: 5}
	value := func(i, step int) float64 { return 0.3 * sdk.Key(i).With(step).Normal() }
	d := drawOf(t, scaling, []int{0, count}, 2, value)
	s := forecast(t, d, 0.8, model.Limit{Threshold: 13, Above: true}, model.Limit{Threshold: 4})
	want, got := distuv.Normal{Mu: 10, Sigma: 3}, s.Outputs[0]
	near(t, "mean", got.Mean[1], 10, 0.02)
	near(t, "sd", got.SD[1], 3, 0.02)
	near(t, "latent sd", got.LatentSD[1], 1.8, 0.03)
	near(t, "lower", got.Bands[0].Lower[1], want.Quantile(0.1), 0.04)
	near(t, "upper", got.Bands[0].Upper[1], want.Quantile(0.9), 0.04)
	near(t, "above", float64(s.Limits[0].PerStep[1])/count, want.Survival(13), 0.007)
	near(t, "below", float64(s.Limits[1].PerStep[1])/count, want.CDF(4), 0.003)
	near(t, "at any step", float64(s.Limits[0].AnyStep)/count, 1-math.Pow(want.CDF(13), 2), 0.009)
}

func TestMixtureQuantilesAgainstTheExactDistribution(t *testing.T) {
	for seed := range 200 {
		random := sdk.Key(seed).Rand()
		m := mixture{centres: make([]float64, 2+random.IntN(300)), noise: math.Pow(10, 1-6*random.Float64())}
		for i := range m.centres {
			m.centres[i] = math.Exp(random.NormFloat64()) + 8*float64(random.IntN(2)) // skewed, with two humps
		}
		m.mean, m.variance = stat.MeanVariance(m.centres, nil)
		cdf := func(x float64) (sum float64) {
			for _, c := range m.centres {
				sum += distuv.Normal{Mu: c, Sigma: m.noise}.CDF(x) / float64(len(m.centres))
			}
			return sum
		}
		for _, p := range []float64{0.005, 0.025, 0.4, 0.975} {
			x, slack := m.quantile(p), 1e-3*math.Sqrt(m.variance+m.noise*m.noise)
			if cdf(x-slack) > p+1e-6 || cdf(x+slack) < p-1e-6 {
				t.Errorf("seed %d: the %g quantile is not %g, where F is %g", seed, p, x, cdf(x))
			}
		}
	}
}

func TestRunawaysAreCountedAndLeftOut(t *testing.T) {
	for _, count := range []int{20, mostExact + 2} {
		scaling := Scaling{Scale: 1, Noise: 0.01, Factor: 1, Span: 4}
		d := drawOf(t, scaling, []int{0, count}, 200, func(i, step int) float64 {
			drift := float64(step) // All leave the training range together, which is no divergence.
			switch {
			case i == count-3 && step >= 150:
				return math.Inf(1)
			case i == count-3 && step >= 70:
				return drift + 90
			}
			return drift + 0.1*float64(i%2)
		})
		f := forecast(t, d, 0.95, model.Limit{Threshold: -100})
		crossed := f.Limits[0]
		crossesThere := crossed.AnyStep == 1 && crossed.PerStep[69] == 0 && crossed.PerStep[199] == 1
		if f.Diverged != 1 || f.FirstDiverged != 70 || !crossesThere {
			t.Errorf("%d of %d diverged from %d; crossings %d", f.Diverged, count, f.FirstDiverged, crossed.AnyStep)
		}
		for step, mean := range f.Outputs[0].Mean {
			near(t, "mean", mean, float64(step)+0.05, 0.01)
			near(t, "upper", f.Outputs[0].Upper[step], mean+0.22, 0.02)
		}
	}
}

// A skewed member is alone, or has another of any level and spread. The noise is anything from negligible to dominant.
// The spread goes down to 1e-5 of the span, since no bin is narrower than 1e-7 of it.
func TestManyTrajectoriesAgreeWithTheirExactSummary(t *testing.T) {
	const count, steps = 30_000, 4
	for seed := range 30 {
		random := sdk.Key(seed).Rand()
		shares := []int{0, seed % 2 * random.IntN(count), count}
		apart, spread := 5*random.NormFloat64(), math.Exp(random.NormFloat64())
		size, noise := math.Pow(10, -3*random.Float64()), math.Pow(10, 1-5*random.Float64())
		value := func(i, step int) float64 {
			normal := sdk.Key(seed).With(i).With(step).Normal()
			if i < shares[1] {
				return 3 + size*(apart+spread*normal)
			}
			return 3 + size*math.Exp(normal/2)
		}
		scaling := Scaling{Scale: 1, Noise: size * noise * size * noise, Factor: 1, Span: 100}
		d := drawOf(t, scaling, shares, steps, value)
		got := forecast(t, d, 0.99).Outputs[0]
		for step := range steps {
			samples := make([]float64, count)
			for i := range samples {
				samples[i] = value(i, step)
			}
			exact := mixtureOf(samples)
			exact.noise = size * noise
			sd := math.Sqrt(exact.variance)
			near(t, "mean", got.Mean[step], exact.mean, 1e-3*sd)
			near(t, "latent sd", got.LatentSD[step], sd, 1e-3*sd)
			lower, upper := exact.quantile(0.005), exact.quantile(0.995)
			widestBin := (upper - lower) / 32 // A narrow hump could lie anywhere in it.
			near(t, "lower", got.Bands[0].Lower[step], lower, widestBin)
			near(t, "upper", got.Bands[0].Upper[step], upper, widestBin)
			if shares[1] == 0 {
				below, _ := exact.at(got.Bands[0].Upper[step])
				samplingError := math.Sqrt(0.005 * 0.995 / count)
				near(t, "the share below the band's top", below, 0.995, samplingError/2)
			}
		}
	}
}
