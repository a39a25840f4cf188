package circulant

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/plugins/qpgp/internal/testseries"
)

func TestHartleyMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, p := range []int{1, 2, 3, 10, 11, 101, 148, 149, 214, 683} {
		x, want := make([]float64, p), make([]float64, p)
		for j := range x {
			x[j] = rng.NormFloat64()
			for f := range want {
				sin, cos := math.Sincos(2 * math.Pi * float64(f*j%p) / float64(p))
				want[f] += x[j] * (cos + sin) / math.Sqrt(float64(p))
			}
		}
		if NewHartley(p).Transform(x); !floats.EqualApprox(x, want, 1e-11) {
			t.Errorf("p = %d: off by %g", p, floats.Distance(x, want, math.Inf(1)))
		}
	}
}

func TestSolveToeplitzMatchesTheDenseInverse(t *testing.T) {
	kappa := testseries.MacKay(12, 3, 2)
	for m := 1; m <= len(kappa); m++ {
		dense := testseries.Covariance(m, 0, kappa)
		var inverse mat.Dense
		if err := inverse.Inverse(dense); err != nil {
			t.Fatal(err)
		}
		x, wantX, wantDiagonals := make([]float64, m), make([]float64, m), make([]float64, m)
		for a := range m {
			x[a] = math.Sin(float64(a + 1))
			for b := range m {
				wantX[b] += inverse.At(a, b) * x[a]
				if b >= a {
					wantDiagonals[b-a] += inverse.At(a, b)
				}
			}
		}
		logDet, diagonals, err := SolveToeplitz(kappa[:m], x)
		if err != nil || math.Abs(logDet-math.Log(mat.Det(dense))) > 1e-10 ||
			!floats.EqualApprox(x, wantX, 1e-10) || !floats.EqualApprox(diagonals, wantDiagonals, 1e-10) {
			t.Errorf("m = %d: got %v, %v, %v; want %v, %v", m, x, diagonals, err, wantX, wantDiagonals)
		}
	}
	if _, _, err := SolveToeplitz([]float64{1, 1}, []float64{1, 2}); err == nil {
		t.Error("a singular matrix was solved")
	}
}
