package estimate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gpx/gpx/plugins/qpgp/internal/testseries"
	"github.com/gpx/gpx/sdk"
)

// mackay has the parameters log θ and log σ².
var mackay = &Family{
	Kappa: func(_ int, x, kappa []float64) error {
		copy(kappa, testseries.MacKay(len(kappa), math.Exp(x[0]), math.Exp(x[1])))
		return nil
	},
	Starts: func(variance float64) [][]float64 { return [][]float64{{1, math.Log(variance)}} },
	Lower:  []float64{-5, -30}, Upper: []float64{5, 30},
}

func fit(t *testing.T, e Estimator, y []float64, p, origin int) (*Blocks, Model) {
	t.Helper()
	b, err := Cut(y, p, origin)
	if err != nil {
		t.Fatal(err)
	}
	m, err := e.Fit(t.Context(), b)
	if err != nil {
		t.Fatal(err)
	}
	return b, m
}

func TestReference(t *testing.T) {
	_, estimates := testseries.Reference(t)
	for _, c := range estimates {
		_, m := fit(t, Estimator{}, c.Y, len(c.Kappa), 0)
		if math.Abs(m.Omega-c.Omega) > 1e-5 || !floats.EqualApprox(m.Kappa(), c.Kappa, 1e-5) ||
			math.Abs(m.LogLik-c.ExactLogLik) > 1e-7 {
			t.Errorf("got %v, %v, %v; want %v, %v, %v", m.Omega, m.Kappa(), m.LogLik, c.Omega, c.Kappa, c.ExactLogLik)
		}
	}
}

func denseLogLik(y []float64, omega float64, kappa []float64) float64 {
	var seen []int
	var values []float64
	for s, v := range y {
		if !math.IsNaN(v) {
			seen, values = append(seen, s), append(values, v)
		}
	}
	var cov mat.SymDense
	cov.SubsetSym(testseries.Covariance(len(y), omega, kappa), seen)
	normal, _ := distmv.NewNormal(make([]float64, len(seen)), &cov, nil)
	return normal.LogProb(values)
}

func TestMaximumLikelihoodIsAPeakOfTheDenseDensity(t *testing.T) {
	const p, lead = 6, 2
	rng, kappa := rand.New(rand.NewPCG(1, 2)), testseries.MacKay(p, 1.5, 2)
	kappa[0] += 0.5
	for _, share := range []float64{0, 0.25} {
		y := testseries.Puncture(testseries.Draw(130, -0.6, kappa, rng), share, rng)
		testseries.Puncture(y[:lead], 1, rng)
		testseries.Puncture(y[40:60], 4*share, rng)
		for _, e := range []Estimator{{}, {Family: mackay}} {
			_, m := fit(t, e, y[lead:], p, p-lead)
			peak := denseLogLik(y, m.Omega, m.Kappa())
			if math.Abs(peak-m.LogLik) > 1e-8 {
				t.Errorf("log likelihood %v, dense %v", m.LogLik, peak)
			}
			for range 20 {
				nudge := func(x float64) float64 { return x + 1e-3*rng.NormFloat64() }
				moved := m.Kappa()
				for d := 0; d <= p/2; d++ {
					moved[d] = nudge(moved[d])
					moved[(p-d)%p] = moved[d]
				}
				if e.Family != nil {
					moved = testseries.MacKay(p, math.Exp(nudge(m.Params[0])), math.Exp(nudge(m.Params[1])))
					moved[0] += max(0, nudge(m.Nugget))
				}
				if l := denseLogLik(y, nudge(m.Omega), moved); l > peak+1e-7 {
					t.Errorf("gaps %v, parametric %v: a nearby model has %v, above %v", share, e.Family != nil, l, peak)
				}
			}
		}
	}
}

// TestTwoStageFollowsThePaper repeats both stages in the time domain.
func TestTwoStageFollowsThePaper(t *testing.T) {
	const p, k = 5, 30
	y := testseries.Draw(p*k, 0.5, testseries.MacKay(p, 1.5, 1), rand.New(rand.NewPCG(3, 4)))
	earlier, later := mat.NewDense(k-1, p, y[:p*(k-1)]), mat.NewDense(k-1, p, y[p:])
	var residual, cov, solved, product mat.Dense
	omega := 0.0
	for range 100 {
		residual.Scale(-omega, earlier)
		residual.Add(&residual, later)
		cov.Mul(residual.T(), &residual)
		if err := solved.Solve(&cov, earlier.T()); err != nil {
			t.Fatal(err)
		}
		product.Mul(&solved, later)
		omega = mat.Trace(&product)
		product.Mul(&solved, earlier)
		omega /= mat.Trace(&product)
	}
	kappa := make([]float64, p)
	for a := range p {
		for d := range p {
			kappa[d] += cov.At(a, (a+d)%p) / (p * (k - 1))
		}
	}
	_, m := fit(t, Estimator{TwoStage: true}, y, p, 0)
	if math.Abs(m.Omega-omega) > 1e-7 || !floats.EqualApprox(m.Kappa(), kappa, 1e-7) {
		t.Errorf("got %v, %v; want %v, %v", m.Omega, m.Kappa(), omega, kappa)
	}
}

func TestGapsAndFewBlocksLeaveOmegaUnbiased(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct{ n, p int }{{10000, 10}, {5000, 100}} {
		kappa := testseries.MacKay(c.p, 1, 1)
		kappa[0] += 0.01
		y := testseries.Puncture(testseries.Draw(c.n, 0.5, kappa, rng), 0.1, rng)
		for _, e := range []Estimator{{}, {TwoStage: true}, {Family: mackay}, {TwoStage: true, Family: mackay}} {
			e.Tolerance = Coarse
			_, m := fit(t, e, y, c.p, 0)
			if math.Abs(m.Omega-0.5) > 0.04 || e.Family != nil && math.Abs(m.Nugget/0.01-1) > 0.3 {
				t.Errorf("%v, %+v: ω = %v, nugget %v", c, e, m.Omega, m.Nugget)
			}
		}
	}
}

func TestBootstrapSpreadIsTheSamplingSpread(t *testing.T) {
	const n, count = 2003, 300
	rng, kappa := rand.New(rand.NewPCG(7, 8)), testseries.MacKay(10, 2, 1)
	b, m := fit(t, Estimator{}, testseries.Puncture(testseries.Draw(n, 0.5, kappa, rng), 0.01, rng), 10, 0)
	omegas := func(workers int) []float64 {
		found := make([]float64, count)
		keep := func(i int, m Model) { found[i] = m.Omega }
		job := sdk.Job{Seed: 1, Workers: workers}
		if err := (Estimator{}).Bootstrap(t.Context(), b, m, job, count, keep); err != nil {
			t.Fatal(err)
		}
		return found
	}
	one := omegas(1)
	if !slices.Equal(one, omegas(3)) {
		t.Error("the replicates depend on the number of workers")
	}
	mean, sd := stat.MeanStdDev(one, nil)
	if want := math.Sqrt((1 - 0.25) / n); math.Abs(sd/want-1) > 0.15 || math.Abs(mean-m.Omega) > want/3 {
		t.Errorf("replicates of %v have mean %v and sd %v, want sd %v", m.Omega, mean, sd, want)
	}
}
