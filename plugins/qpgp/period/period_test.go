package period

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpx/gpx/plugins/qpgp/internal/testseries"
)

func search(t *testing.T, y []float64) (Candidate, bool) {
	t.Helper()
	result, err := Search(t.Context(), y, Suggest(y), AnyOrigin, 2)
	if err != nil {
		t.Fatal(err)
	}
	return result.Best()
}

func TestSeriesCutMidBlock(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		n, p        int
		theta, gaps float64
	}{{600, 10, 1, 0}, {600, 10, 2, 0.05}, {12000, 60, 4, 0}, {windowPoints + 1234, 7, 2, 0}} {
		kappa, cut := testseries.MacKay(c.p, c.theta, 1), 1+rng.IntN(c.p-1)
		kappa[0] += 1e-3
		y := testseries.Puncture(testseries.Draw(c.n, 0.5, kappa, rng), c.gaps, rng)[cut:]
		if best, periodic := search(t, y); !periodic || best.Period != c.p || best.Origin != c.p-cut {
			t.Errorf("%+v cut at %d: got %+v, periodic %v", c, cut, best, periodic)
		}
	}
}

func TestNoiseHasNoPeriod(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, memory := range []float64{0, 0, 0.5, 0.9, -0.5} {
		if best, periodic := search(t, testseries.Draw(400, memory, []float64{1}, rng)); periodic {
			t.Errorf("an autoregression with factor %v got %+v", memory, best)
		}
	}
}

func TestSuggestSeesThroughMultiplesAndRipples(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, p := range []int{2, 7, 12, 24, 400} {
		for _, noise := range []float64{0, 0.1, 1} {
			y := make([]float64, 20000)
			for i := range y {
				y[i] = math.Cos(2*math.Pi*float64(i)/float64(p)) + noise*rng.NormFloat64()
			}
			if got := Suggest(y); !slices.Contains(got, p) {
				t.Errorf("period %d with noise %v: got %v", p, noise, got)
			}
		}
	}
}

func TestLongSmoothCycleWithGapsIsFound(t *testing.T) {
	const p = 400
	rng := rand.New(rand.NewPCG(4, 4))
	y := testseries.Draw(20*p, 0.8, []float64{0.04}, rng)
	for i := range y {
		y[i] += math.Sin(2*math.Pi*float64(i)/p) + math.Cos(6*math.Pi*float64(i)/p)/2
	}
	testseries.Puncture(y, 0.01, rng)
	testseries.Puncture(y[900:1500], 1, rng)
	if best, periodic := search(t, y); !periodic || best.Period != p {
		t.Errorf("got %+v, periodic %v", best, periodic)
	}
}
