package statespace

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/regress"
)

// subspace holds, for each step, the directions of the past that predict the future outputs once the
// future inputs are known, the most telling first. The first n are a state of order n.
type subspace struct {
	states linalg.Matrix // steps × directions, each of variance 1
	steps  plant.Rows
	last   []bool // the step is not followed by the next
}

// newSubspace looks depth steps back and ahead. It returns nil if the pieces are too short for that.
func newSubspace(pieces []plant.Rows, depth, most int) *subspace {
	dim, outputs, count := pieces[0].Z.Cols, pieces[0].Y.Cols, 0
	for _, piece := range pieces {
		count += max(piece.Len()-2*depth+1, 0)
	}
	past := depth * (dim + outputs)
	if count < past+depth*dim+4 {
		return nil
	}
	s := &subspace{
		steps: plant.Rows{Z: linalg.New(count, dim), Y: linalg.New(count, outputs)},
		last:  make([]bool, count),
	}
	known, future := linalg.New(count, past+depth*dim+1), linalg.New(count, depth*outputs)
	i := 0
	for _, piece := range pieces {
		z, y := piece.Z.Clone().Data, bridged(piece.Y).Data
		for t := depth; t+depth <= piece.Len(); t, i = t+1, i+1 {
			row := known.Row(i)
			copy(row, y[(t-depth)*outputs:t*outputs])
			copy(row[depth*outputs:], z[(t-depth)*dim:(t+depth)*dim])
			row[len(row)-1] = 1
			copy(future.Row(i), y[t*outputs:])
			copy(s.steps.Z.Row(i), z[t*dim:])
			copy(s.steps.Y.Row(i), y[t*outputs:])
			s.last[i] = t+depth == piece.Len()
		}
	}
	coefficients := leastSquares(known, future)
	history, weights := known.Slice(0, count, 0, past), coefficients.Slice(0, future.Cols, 0, past)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, history, weights, 0, future)
	centre(future)
	covariance := linalg.New(future.Cols, future.Cols)
	linalg.Syrk(linalg.Trans, 1/float64(count), future, 0, covariance)
	values, vectors := eigen(covariance)
	directions := linalg.New(min(most, len(values)), future.Cols)
	for j := range directions.Rows {
		vec.Scale(directions.Row(j), 1/math.Sqrt(max(values[j], 1e-15*values[0], 1e-300)), vectors.Row(j))
	}
	s.states = linalg.New(count, directions.Rows)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, future, directions, 0, s.states)
	return s
}

// model returns the linear model of a shape, by least squares on the states, and the variance of its
// one-step errors. Its free run, or its predictor, is stable.
func (s *subspace) model(of shape) (m model, noise []float64) {
	n, count := of.states, 0
	v, next := linalg.New(len(s.last), of.cols()), linalg.New(len(s.last), of.rows())
	for t, last := range s.last {
		if !last {
			copy(v.Row(count), s.states.Row(t)[:n])
			copy(v.Row(count)[n:], s.steps.Z.Row(t))
			v.Set(count, v.Cols-1, 1)
			copy(next.Row(count), s.states.Row(t + 1)[:n])
			copy(next.Row(count)[n:], s.steps.Y.Row(t))
			count++
		}
	}
	v, next = v.RowRange(0, count), next.RowRange(0, count)
	m = model{shape: of, theta: make([]float64, of.linear())}
	m.matrix().CopyFrom(leastSquares(v, next))
	linalg.Gemm(linalg.NoTrans, linalg.Trans, -1, v, m.matrix(), 1, next)
	errors := next.Slice(0, count, n, of.rows())
	for o := range of.outputs {
		e := errors.Transposed().Row(o)
		noise = append(noise, vec.Dot(e, e)/float64(max(count, 1))+1e-12)
	}
	m.gain().CopyFrom(leastSquares(errors, next.Slice(0, count, 0, n)))

	a, c := m.matrix().Slice(0, n, 0, n), m.matrix().Slice(n, of.rows(), 0, n)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, -1, m.gain(), c, 1, a)
	const stable = 0.9999
	if radius := spectralRadius(a); radius > stable {
		for i := range n {
			vec.Scale(a.Row(i), stable/radius, a.Row(i))
		}
	}
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, m.gain(), c, 1, a)
	return m, noise
}

func bridged(y linalg.Matrix) linalg.Matrix {
	y = y.Clone()
	plant.Bridge(y)
	return y
}

func centre(rows linalg.Matrix) {
	mean := make([]float64, rows.Cols)
	for t := range rows.Rows {
		vec.Axpy(1/float64(rows.Rows), rows.Row(t), mean)
	}
	for t := range rows.Rows {
		vec.Axpy(-1, mean, rows.Row(t))
	}
}

// leastSquares has a ridge that only settles dependent columns.
func leastSquares(x, y linalg.Matrix) linalg.Matrix { return regress.LeastSquares(x, y, 1e-10) }

// eigen returns the eigenvalues of a symmetric matrix, given as its lower triangle, in descending order,
// and their vectors as rows. All are 0 if the matrix is not finite.
func eigen(lower linalg.Matrix) (values []float64, vectors linalg.Matrix) {
	n := lower.Rows
	values, vectors = make([]float64, n), linalg.New(n, n)
	var e mat.EigenSym
	if upper := lower.Transposed().Data; !vec.Finite(upper) || !e.Factorize(mat.NewSymDense(n, upper), true) {
		return values, vectors
	}
	var columns mat.Dense
	e.VectorsTo(&columns)
	for j, value := range e.Values(nil) {
		values[n-1-j] = value
		mat.Col(vectors.Row(n-1-j), j, &columns)
	}
	return values, vectors
}
