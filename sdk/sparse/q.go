package sparse

import (
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Q is the distribution N(μ, S) of the whitened inducing values, with S = Root·Rootᵀ.
type Q struct {
	Mean []float64
	Root linalg.Matrix // lower triangular
}

// Condition returns the q with S = (I + P)⁻¹ and μ = S·b. It reads the lower triangle of p.
func Condition(on linalg.Parallel, p linalg.Matrix, b []float64) (Q, error) {
	// With J the reversal of order and C = chol(J(I + P)J), the lower root of S is J·C⁻ᵀ·J.
	root := linalg.New(p.Rows, p.Rows)
	var err error
	// Where the noise is tiny, rounding in P can outweigh I. A ridge of that rounding's size restores it.
	for _, ridge := range []float64{0, 1e-15, 1e-13} {
		root.CopyFrom(p)
		root.AddDiagonal(1 + ridge*Trace(p))
		flip(root)
		if err = on.Cholesky(root); err == nil {
			break
		}
	}
	if err != nil {
		return Q{}, err
	}
	flip(root)
	mean := linalg.Wrap(1, len(b), b).Clone()
	on.Trsm(linalg.Right, linalg.NoTrans, root, mean)
	on.Trsm(linalg.Right, linalg.Trans, root, mean)
	on.InvertLower(root)
	return Q{Mean: mean.Data, Root: root}, nil
}

// flip replaces a lower triangle T by J·Tᵀ·J.
func flip(t linalg.Matrix) {
	last := t.Rows - 1
	for i := range t.Rows {
		row := t.Row(i)
		for j := range min(i+1, last-i) {
			other := &t.Data[(last-j)*t.Stride+last-i]
			row[j], *other = *other, row[j]
		}
	}
}

// Posterior returns at with this q.
func (q Q) Posterior(at sdk.Posterior) sdk.Posterior {
	at.Mean, at.Root = q.Mean, q.Root
	return at
}

// LogDet returns log det S.
func (q Q) LogDet() (sum float64) {
	for i := range q.Mean {
		sum += 2 * math.Log(math.Abs(q.Root.At(i, i)))
	}
	return sum
}

// Covariance returns S, with both triangles set.
func (q Q) Covariance(on linalg.Parallel) linalg.Matrix {
	s := linalg.New(q.Root.Rows, q.Root.Rows)
	on.Syrk(linalg.NoTrans, 1, q.Root, 0, s)
	linalg.Symmetrize(s)
	return s
}

// Inner returns the lower triangle of μμᵀ + S − I + P. For the q that conditions on the sums, and G
// with the rows (r·μ + (I − S)·a)/λ for residuals r, this is GᵀA.
func (s Sums) Inner(mean []float64, covariance linalg.Matrix) linalg.Matrix {
	inner := covariance.Clone()
	inner.AddDiagonal(-1)
	for i, v := range mean {
		vec.Axpy(v, mean, inner.Row(i))
	}
	AddLower(inner, 1, s.P)
	return inner
}

// Trace returns the sum of the diagonal.
func Trace(m linalg.Matrix) float64 { return m.Trace() }
