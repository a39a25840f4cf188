package score

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
)

// Gaussian is a joint normal distribution over the steps of a run.
type Gaussian struct {
	mean   []float64
	factor linalg.Matrix // rank × steps; the covariance is factorᵀ·factor
}

var errNotFinite = errors.New("cannot measure a distance between distributions that hold NaN or infinite values")

// GaussianFromMoments takes a mean and a steps × steps covariance, which may be singular.
func GaussianFromMoments(mean []float64, covariance linalg.Matrix) (Gaussian, error) {
	n := len(mean)
	if n == 0 || covariance.Rows != n || covariance.Cols != n {
		return Gaussian{}, fmt.Errorf("a mean of %d steps does not go with a %d × %d covariance",
			n, covariance.Rows, covariance.Cols)
	}
	data := covariance.Clone().Data
	if !Value(floats.Sum(mean) + floats.Sum(data)).Defined() {
		return Gaussian{}, errNotFinite
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, data), true) {
		return Gaussian{}, errors.New("the eigenvalues of the covariance did not converge")
	}
	factor := linalg.New(n, n)
	factor.Dense().Copy(eigen.RawQ().T())
	for i, value := range eigen.RawValues() {
		floats.Scale(math.Sqrt(max(value, 0)), factor.Row(i))
	}
	return Gaussian{mean, factor}, nil
}

// GaussianFromSamples takes the mean and unbiased covariance of samples, trajectories × steps. With
// more steps than trajectories, no steps × steps matrix is formed.
func GaussianFromSamples(samples linalg.Matrix) (Gaussian, error) {
	if samples.Rows < 2 || samples.Cols == 0 {
		return Gaussian{}, fmt.Errorf("a distance needs at least 2 trajectories of 1 step, not %d of %d",
			samples.Rows, samples.Cols)
	}
	mean := make([]float64, samples.Cols)
	for i := range samples.Rows {
		floats.AddScaled(mean, 1/float64(samples.Rows), samples.Row(i))
	}
	if !Value(floats.Sum(mean)).Defined() {
		return Gaussian{}, errNotFinite
	}
	factor := samples.Clone()
	for i := range factor.Rows {
		floats.Sub(factor.Row(i), mean)
	}
	floats.Scale(1/math.Sqrt(float64(samples.Rows-1)), factor.Data)
	if factor.Rows <= factor.Cols {
		return Gaussian{mean, factor}, nil
	}
	covariance := linalg.New(factor.Cols, factor.Cols)
	covariance.Dense().Mul(factor.Dense().T(), factor.Dense())
	return GaussianFromMoments(mean, covariance)
}

// Wasserstein returns the 2-Wasserstein distance, the root of
//
//	‖mₐ − m_b‖² + tr Cₐ + tr C_b − 2·tr (Cₐ^½ C_b Cₐ^½)^½.
//
// With C = FᵀF, the last trace is the sum of the singular values of Fₐ·F_bᵀ.
func Wasserstein(a, b Gaussian) (float64, error) {
	if len(a.mean) != len(b.mean) {
		return 0, fmt.Errorf("cannot compare a run of %d steps with one of %d", len(a.mean), len(b.mean))
	}
	shift := floats.Distance(a.mean, b.mean, 2)
	sum := shift*shift + floats.Dot(a.factor.Data, a.factor.Data) + floats.Dot(b.factor.Data, b.factor.Data)
	if !Value(sum).Defined() {
		return 0, errNotFinite
	}
	var cross mat.Dense
	cross.Mul(a.factor.Dense(), b.factor.Dense().T())
	var svd mat.SVD
	if !svd.Factorize(&cross, mat.SVDNone) {
		return 0, errors.New("the singular values for the Wasserstein distance did not converge")
	}
	return math.Sqrt(max(0, sum-2*floats.Sum(svd.Values(nil)))), nil
}
