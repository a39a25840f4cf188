package regress

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// draw returns z[t] = 0.9·z[t−1] − 0.4·z[t−2] + e[t] passed through y[t] = ω·y[t−7] + z[t], with gaps.
func draw(n int, omega, gaps float64) []float64 {
	rng, y, z := rand.New(rand.NewPCG(1, 1)), make([]float64, n), make([]float64, n)
	for t := 7; t < n; t++ {
		z[t] = 0.9*z[t-1] - 0.4*z[t-2] + rng.NormFloat64()
		y[t] = omega*y[t-7] + z[t]
	}
	for t := range y {
		if rng.Float64() < gaps {
			y[t] = math.NaN()
		}
	}
	return y
}

func TestWeightsMatchDenseLeastSquares(t *testing.T) {
	const q = 4
	for _, y := range [][]float64{draw(500, 0, 0.05), draw(2*chunk+9, 0, 0)} {
		var rows []float64
		for s := q; s < len(y); s++ {
			if !floats.HasNaN(y[s-q : s+1]) {
				rows = append(rows, y[s-q:s+1]...)
			}
		}
		design := mat.NewDense(len(rows)/(q+1), q+1, rows)
		var want mat.VecDense
		if err := want.SolveVec(design.Slice(0, len(rows)/(q+1), 0, q), design.ColView(q)); err != nil {
			t.Fatal(err)
		}
		m, err := FitAutoregression(y, 0, q, q)
		if err != nil || !floats.EqualApprox(m.Weights, want.RawVector().Data, 1e-9) {
			t.Errorf("got %v, %v; want %v", m.Weights, err, want.RawVector().Data)
		}
	}
}

func TestSeasonalModelIsRecoveredThroughGaps(t *testing.T) {
	m, err := FitAutoregression(draw(40000, 0.75, 0.1), 7, 1, 7)
	if q := len(m.Weights); err != nil || q < 2 || math.Abs(m.Omega-0.75) > 0.02 || math.Abs(m.Variance-1) > 0.04 ||
		!floats.EqualApprox(m.Weights[q-2:], []float64{-0.4, 0.9}, 0.03) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestExplosiveSeriesGetsAStationaryModel(t *testing.T) {
	y := make([]float64, 100)
	for i := range y {
		y[i] = math.Pow(1.05, float64(i))
	}
	if m, err := FitAutoregression(y, 0, 1, 1); err != nil || m.Weights[0] >= 1 || m.Weights[0] < 0.99 {
		t.Errorf("got %+v, %v", m, err)
	}
	if _, err := FitAutoregression(y[:9], 0, 3, 3); !errors.Is(err, ErrTooShort) {
		t.Errorf("nine points for three weights gave %v", err)
	}
}
