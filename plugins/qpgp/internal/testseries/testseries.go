// Package testseries gives tests series and dense covariances that are made without the code under test.
package testseries

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// MacKay returns κ[d] = σ²·exp(−θ²·sin²(πd/p)).
func MacKay(p int, theta, variance float64) []float64 {
	kappa := make([]float64, p)
	for d := range kappa {
		kappa[d] = variance * math.Exp(-math.Pow(theta*math.Sin(math.Pi*float64(d)/float64(p)), 2))
	}
	return kappa
}

// Covariance returns the covariance of n points from the start of a block.
func Covariance(n int, omega float64, kappa []float64) *mat.SymDense {
	p, cov := len(kappa), mat.NewSymDense(n, nil)
	for s := range n {
		for t := s; t < n; t++ {
			cov.SetSym(s, t, math.Pow(omega, float64(t/p-s/p))*kappa[(t-s)%p]/(1-omega*omega))
		}
	}
	return cov
}

// Draw returns n points from the start of a block.
func Draw(n int, omega float64, kappa []float64, rng *rand.Rand) []float64 {
	p := len(kappa)
	var chol mat.Cholesky
	if !chol.Factorize(Covariance(p, 0, kappa)) {
		panic("the kernel is singular")
	}
	u, y, noise := chol.RawU(), make([]float64, n), make([]float64, p)
	for t := range y {
		j := t % p
		noise[j] = rng.NormFloat64()
		for k := range j + 1 {
			y[t] += u.At(k, j) * noise[k]
		}
		if t < p {
			y[t] /= math.Sqrt(1 - omega*omega)
		} else {
			y[t] += omega * y[t-p]
		}
	}
	return y
}

// Puncture turns each point of y into a gap with the given probability, and returns y.
func Puncture(y []float64, share float64, rng *rand.Rand) []float64 {
	for t := range y {
		if rng.Float64() < share {
			y[t] = math.NaN()
		}
	}
	return y
}

// Case is an entry of the reference file.
type Case struct {
	Name          string
	Omega         float64
	Kappa, Y      []float64
	Missing       []int     `json:"missing_indices"`
	ExactLogLik   float64   `json:"exact_loglik"`
	ReducedLogLik float64   `json:"reduced_loglik"`
	OneStepMean   []float64 `json:"onestep_mean"`
	OneStepVar    []float64 `json:"onestep_var"`
	ForecastMean  []float64 `json:"forecast_mean"`
	ForecastVar   []float64 `json:"forecast_var"`
}

// Reference returns the cases with known parameters, and the maximum-likelihood estimates.
func Reference(t *testing.T) (cases, estimates []Case) {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(here), "../../../../testdata/reference/qpgp.json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Cases     []Case
		Estimates []Case `json:"general_mle"`
	}
	if err := json.Unmarshal(text, &file); err != nil || len(file.Cases) == 0 || len(file.Estimates) == 0 {
		t.Fatalf("the reference file lacks cases: %v", err)
	}
	for i := range file.Estimates {
		file.Estimates[i].Y = append([]float64(nil), file.Cases[0].Y...)
	}
	for _, c := range append(file.Cases, file.Estimates...) {
		for _, gap := range c.Missing {
			c.Y[gap] = math.NaN()
		}
	}
	return file.Cases, file.Estimates
}
