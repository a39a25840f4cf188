package kernel

import (
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Expansions are the functions f_i(x) = Σ_j w_ij·k(x, z_j). They are read-only, and serve every evaluator
// of the same expression and parameters.
type Expansions struct {
	z, weights linalg.Matrix
	slopes     linalg.Matrix // functions × dim: the bilinear terms of each, summed to one linear function
}

// Expand returns a function for each row of weights. It keeps both arguments.
func (e *Evaluator) Expand(z, weights linalg.Matrix) Expansions {
	f := Expansions{z: z, weights: weights}
	if len(e.bilinear.terms) > 0 {
		mapped := linalg.New(z.Rows, z.Cols)
		e.bilinear.form.Mul(mapped, z) // M is symmetric, as every kernel is.
		f.slopes = linalg.New(weights.Rows, z.Cols)
		linalg.Pack(linalg.NoTrans, mapped).Mul(f.slopes, weights)
	}
	return f
}

// Bytes returns the memory that the functions hold.
func (f Expansions) Bytes() int64 {
	return 8 * int64(len(f.z.Data)+len(f.weights.Data)+len(f.slopes.Data))
}

// Values sets dst[i] to function i at row i of x. That is less work than a block and its products.
func (e *Evaluator) Values(dst []float64, f Expansions, x linalg.Matrix) error {
	if err := e.evaluateTerms(Query{X: x, Z: f.z}); err != nil {
		return err
	}
	block := linalg.Wrap(x.Rows, f.z.Rows, e.compose())
	for i := x.Rows - 1; i >= 0; i-- { // The last rows were written last, and are nearest in cache.
		dst[i] = vec.Dot(block.Row(i), f.weights.Row(i))
		if f.slopes.Rows > 0 {
			dst[i] += vec.Dot(x.Row(i), f.slopes.Row(i))
		}
	}
	if !vec.Finite(dst) && !vec.Finite(block.Data) {
		return e.blame()
	}
	return nil
}

// Gradients are those of some [Expansions], and are read-only too.
type Gradients Expansions

// Gradients copies the weights into the order of a pullback.
func (f Expansions) Gradients() Gradients { return Gradients{f.z, f.weights.Transposed(), f.slopes} }

// Slopes adds to row i of dst the gradient of function i at row i of x.
func (e *Evaluator) Slopes(dst linalg.Matrix, f Gradients, x linalg.Matrix) error {
	p := Pullback{X: f.z, Z: x, Weights: f.weights, Params: make([]float64, e.size), Points: dst}
	if f.slopes.Rows == 0 {
		return e.Pullback(p)
	}
	for i := range dst.Rows {
		vec.Add(dst.Row(i), dst.Row(i), f.slopes.Row(i))
	}
	return e.pullTerms(e.rung, p)
}
