package paths

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// regression is the Gaussian posterior of coefficients with standard normal priors. All pieces share some, and each
// has others of its own, which are eliminated so that many pieces cost little.
type regression struct {
	variance float64 // of the errors
	mean     []float64
	root     linalg.Matrix // of the precision of the shared coefficients
	own      [][]float64   // by piece, the means

	logDeterminant float64 // of the precision of all coefficients
	squares        float64 // of all means
	determined     float64 // about the number of coefficients that the data settle, and not their priors
}

// newRegression takes, for each piece, the lower triangle of the Gram matrix of its own columns, the shared ones and y.
func newRegression(grams []linalg.Matrix, own int, variance float64) (r regression, ok bool) {
	size := grams[0].Rows
	shared := size - own - 1
	r.variance = variance
	rest, factors := linalg.New(shared+1, shared+1), make([]linalg.Matrix, len(grams))
	for piece, gram := range grams {
		f := linalg.New(size, size)
		vec.Scale(f.Data, 1/variance, gram.Data)
		if !r.eliminate(f, own) {
			return r, false
		}
		factors[piece] = f
		for i := range rest.Rows {
			vec.Add(rest.Row(i), rest.Row(i), f.Row(own + i)[own:])
		}
	}
	if !r.eliminate(rest, shared) {
		return r, false
	}
	r.root = rest.Slice(0, shared, 0, shared)
	r.mean = r.substitute(rest, shared, nil)
	for _, f := range factors {
		r.own = append(r.own, r.substitute(f, own, r.mean))
	}
	return r, true
}

// eliminate adds the prior of the first coefficients, factorises their columns, and leaves the Schur complement below.
func (r *regression) eliminate(f linalg.Matrix, count int) bool {
	if count == 0 {
		return true
	}
	const rounding = 1e-14
	root, coupling := f.Slice(0, count, 0, count), f.Slice(count, f.Rows, 0, count)
	root.AddDiagonal(1 + rounding*root.Trace())
	if linalg.Cholesky(root) != nil {
		return false
	}
	for i := range count {
		pivot := root.At(i, i)
		r.logDeterminant += 2 * math.Log(pivot)
		r.determined += 1 - 1/(pivot*pivot)
	}
	linalg.Trsm(linalg.Right, linalg.Trans, root, coupling)
	linalg.Syrk(linalg.NoTrans, -1, coupling, 1, f.Slice(count, f.Rows, count, f.Cols))
	return true
}

// substitute returns the means of the first coefficients, given those of the later ones.
func (r *regression) substitute(f linalg.Matrix, count int, later []float64) []float64 {
	if count == 0 {
		return nil
	}
	mean := f.Slice(f.Rows-1, f.Rows, 0, count).Clone()
	for i, value := range later {
		vec.Axpy(-value, f.Row(count + i)[:count], mean.Data)
	}
	linalg.Trsm(linalg.Right, linalg.NoTrans, f.Slice(0, count, 0, count), mean)
	r.squares += vec.Dot(mean.Data, mean.Data)
	return mean.Data
}
