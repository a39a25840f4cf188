package sampling

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func summarise(t *testing.T, count, steps int, req request, value func(trajectory, step int) float64) *summary {
	t.Helper()
	s, err := spool.New(spool.Shape{Outputs: 1, Count: count, Steps: steps})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	values := linalg.New(count, steps)
	for step := range steps {
		req.Keys = append(req.Keys, sdk.Key(9).With(step))
		for i := range count {
			values.Set(i, step, value(i, step))
		}
	}
	err = s.Add(sdk.Block{Values: values})
	got, errOf := summaryOf(t.Context(), spool.Samples{s.Part}, req)
	if err := errors.Join(err, errOf); err != nil {
		t.Fatal(err)
	}
	return got
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %g, want %g ± %g", what, got, want, tolerance)
	}
}

// Samples N(0, 0.09) with noise 0.16 are observations N(0, 0.25): N(10, 9) once scaled and stretched.
func TestGaussianSamples(t *testing.T) {
	req := request{
		Outputs: []Scaling{{Offset: 10, Scale: 3, Noise: 0.16, Factor: 2, Span: 5}},
		Levels:  []float64{0.8}, Limits: []model.Limit{{Threshold: 13, Above: true}, {Threshold: 4}},
	}
	const count = 40_000
	s := summarise(t, count, 2, req, func(i, step int) float64 { return 0.3 * sdk.Key(i).With(step).Normal() })
	want, got := distuv.Normal{Mu: 10, Sigma: 3}, s.Series[0]
	near(t, "mean", got.Mean[1], 10, 0.02)
	near(t, "sd", got.SD[1], 3, 0.02)
	near(t, "latent sd", got.LatentSD[1], 1.8, 0.03)
	near(t, "lower", got.Lower[0][1], want.Quantile(0.1), 0.04)
	near(t, "upper", got.Upper[0][1], want.Quantile(0.9), 0.04)
	near(t, "above", float64(s.Crossings[0].PerStep[1])/count, want.Survival(13), 0.007)
	near(t, "below", float64(s.Crossings[1].PerStep[1])/count, want.CDF(4), 0.003)
	near(t, "at any step", float64(s.Crossings[0].AnyStep)/count, 1-math.Pow(want.CDF(13), 2), 0.009)
}

func TestMixtureQuantilesAgainstTheExactDistribution(t *testing.T) {
	for seed := range 200 {
		random := sdk.Key(seed).Rand()
		m := mixture{centres: make([]float64, 2+random.IntN(300)), noise: math.Pow(10, 1-6*random.Float64())}
		for i := range m.centres {
			m.centres[i] = math.Exp(random.NormFloat64()) + 8*float64(random.IntN(2)) // skewed, with two humps
		}
		mean, variance := stat.MeanVariance(m.centres, nil)
		m.mean, m.sd = mean, math.Sqrt(variance+m.noise*m.noise)
		cdf := func(x float64) (sum float64) {
			for _, c := range m.centres {
				sum += distuv.Normal{Mu: c, Sigma: m.noise}.CDF(x) / float64(len(m.centres))
			}
			return sum
		}
		for _, p := range []float64{0.005, 0.025, 0.4, 0.975} {
			if x, slack := m.quantile(p), 1e-3*m.sd; cdf(x-slack) > p+1e-6 || cdf(x+slack) < p-1e-6 {
				t.Errorf("seed %d: the %g quantile is not %g, where F is %g", seed, p, x, cdf(x))
			}
		}
	}
}

func TestRunawaysAreCountedAndLeftOut(t *testing.T) {
	req := request{
		Outputs: []Scaling{{Scale: 1, Noise: 0.01, Factor: 1, Span: 4}},
		Levels:  []float64{0.95}, Limits: []model.Limit{{Threshold: -100}}, Workers: 2,
	}
	s := summarise(t, 20, 200, req, func(i, step int) float64 {
		drift := float64(step) // All leave the training range together, which is no divergence.
		switch {
		case i == 3 && step >= 150:
			return math.Inf(1)
		case i == 3 && step >= 70:
			return drift + 90
		}
		return drift + 0.1*float64(i%2)
	})
	if s.Diverged != 1 || s.FirstDiverged != 70 || s.MostLost != 1 || s.Crossings[0].AnyStep != 1 || s.Crossings[0].PerStep[69] != 0 {
		t.Errorf("%d diverged from %d; crossings %d", s.Diverged, s.FirstDiverged, s.Crossings[0].AnyStep)
	}
	for step, mean := range s.Series[0].Mean {
		near(t, "mean", mean, float64(step)+0.05, 0.01)
		near(t, "upper", s.Series[0].Upper[0][step], mean+0.22, 0.02)
	}
}
