package process

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/qpgp/internal/testseries"
	"github.com/gpx/gpx/sdk/regress"
)

func near(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestReference(t *testing.T) {
	cases, _ := testseries.Reference(t)
	for _, c := range cases {
		m, err := New(c.Omega, c.Kappa, nil)
		if err != nil {
			t.Fatal(err)
		}
		f, mean, variance := m.Filter(0), make([]float64, len(c.Y)), make([]float64, len(c.Y))
		for i, y := range c.Y {
			mean[i], variance[i] = f.Step(y)
		}
		near(t, c.Name+" one-step mean", mean, c.OneStepMean)
		near(t, c.Name+" one-step variance", variance, c.OneStepVar)
		h := len(c.ForecastMean)
		f.Forecast(mean[:h], variance[:h])
		near(t, c.Name+" forecast mean", mean[:h], c.ForecastMean)
		near(t, c.Name+" forecast variance", variance[:h], c.ForecastVar)
		f = m.Filter(0)
		first, reduced := f.LogDensity(c.Y[:m.Period()]), f.LogDensity(c.Y[m.Period():])
		near(t, c.Name+" likelihoods", []float64{first + reduced, reduced}, []float64{c.ExactLogLik, c.ReducedLogLik})
	}
}

// carriedCovariance extends the block model's covariance by the carry's difference equation.
func carriedCovariance(n int, omega float64, kappa []float64, carry *regress.Autoregression) *mat.SymDense {
	cov, p, q := testseries.Covariance(n, omega, kappa), len(kappa), len(carry.Weights)
	for t := p + q; t < n; t++ {
		for s := range t + 1 {
			z := func(u int) float64 { return cov.At(u, s) - carry.Omega*cov.At(u-p, s) }
			c := carry.Omega * cov.At(t-p, s)
			for i, w := range carry.Weights {
				c += w * z(t-q+i)
			}
			if s == t {
				c += carry.Variance
			}
			cov.SetSym(s, t, c)
		}
	}
	return cov
}

// condition returns the moments of the h points after y by dense Gaussian conditioning.
func condition(cov *mat.SymDense, y []float64, h int) (mean, variance []float64) {
	n := len(y) + h
	c, m := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	c.CopySym(cov)
	for s, v := range y {
		if !math.IsNaN(v) {
			column, pivot := mat.NewVecDense(n, mat.Col(nil, s, c)), c.At(s, s)
			m.AddScaledVec(m, (v-m.AtVec(s))/pivot, column)
			c.SymRankOne(c, -1/pivot, column)
		}
	}
	for s := len(y); s < n; s++ {
		mean, variance = append(mean, m.AtVec(s)), append(variance, c.At(s, s))
	}
	return mean, variance
}

func TestForecastsAndSamplesMatchDenseConditioning(t *testing.T) {
	const n, h, omega = 70, 17, 0.7
	rng, kappa := rand.New(rand.NewPCG(2, 2)), testseries.MacKay(6, 2, 1.5)
	carry := &regress.Autoregression{
		Season:   6,
		Omega:    0.8,
		Weights:  []float64{0.1, 0, 0, 0.1, -0.3, 0.7},
		Variance: 0.4,
	}
	for _, c := range []struct {
		carry *regress.Autoregression
		phase int
		cov   *mat.SymDense
	}{
		{nil, 4, testseries.Covariance(n+h, omega, kappa)},
		{carry, 0, carriedCovariance(n+h, omega, kappa, carry)},
	} {
		y := testseries.Puncture(testseries.Draw(n, omega, kappa, rng), 0.3, rng)
		testseries.Puncture(y[:c.phase], 1, rng)
		testseries.Puncture(y[30:50], 1, rng)
		m, err := New(omega, kappa, c.carry)
		if err != nil {
			t.Fatal(err)
		}
		f, mean, variance := m.Filter(c.phase), make([]float64, h), make([]float64, h)
		for s := c.phase; s < n; s++ {
			wantMean, wantVariance := condition(c.cov, y[:s], h)
			f.Forecast(mean, variance)
			near(t, "forecast mean", mean, wantMean)
			near(t, "forecast variance", variance, wantVariance)
			if s == 7 || s == 40 {
				checkSamples(t, f, wantMean, wantVariance)
			}
			next, spread := f.Step(y[s])
			near(t, "one step", []float64{next, spread}, []float64{wantMean[0], wantVariance[0]})
		}
	}
}

func checkSamples(t *testing.T, f *Filter, mean, variance []float64) {
	t.Helper()
	const count = 10000
	draw, rng, paths := f.Sampler(), rand.New(rand.NewPCG(3, 3)), mat.NewDense(count, len(mean), nil)
	for i := range count {
		draw(paths.RawRowView(i), rng)
	}
	for h := range mean {
		m, v := stat.MeanVariance(mat.Col(nil, h, paths), nil)
		if math.Abs(m-mean[h]) > 0.04*math.Sqrt(v) || math.Abs(v/variance[h]-1) > 0.06 {
			t.Errorf("lead %d: samples have mean %g and variance %g, want %g and %g", h+1, m, v, mean[h], variance[h])
		}
	}
}
