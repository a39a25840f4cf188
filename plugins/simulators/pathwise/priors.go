package pathwise

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// priors holds the functions g = Σ θ_i·φ_i, with θ ~ N(0, I), of the lanes that share the features φ.
// Points are extended by a 1, which carries the offsets.
type priors struct {
	first  int           // lane
	affine linalg.Matrix // lanes × (dim+1): all features of degree 1, summed
	curved []expansion
}

// expansion is a basis of any degree but 1.
type expansion struct {
	degree  int
	forms   *linalg.Packed // [Slopes Offsets]ᵀ; for cosines, in half turns
	slopes  linalg.Matrix  // the same, not packed
	weights linalg.Matrix  // lanes × features: θ·Amplitudes
}

// workspace is scratch space that a group's priors share.
type workspace struct{ points, forms linalg.Matrix }

// drawPriors draws θ for each lane from that lane's stream.
func drawPriors(bases []sdk.Basis, dim, first int, streams []*rand.Rand) (*priors, error) {
	p := &priors{first: first, affine: linalg.New(len(streams), dim+1)}
	for _, b := range bases {
		if len(b.Amplitudes) == 0 {
			continue
		}
		forms := linalg.New(b.Slopes.Rows, dim+1)
		for i, offset := range b.Offsets {
			copy(forms.Row(i), b.Slopes.Row(i))
			forms.Set(i, dim, offset)
		}
		if !vec.Finite(forms.Data) || !vec.Finite(b.Amplitudes) {
			return nil, errors.New("the kernel's random features hold NaN or infinity; use the simulator tcmc")
		}
		weights := linalg.New(len(streams), len(b.Amplitudes))
		for lane, random := range streams {
			for i, amplitude := range b.Amplitudes {
				weights.Set(lane, i, amplitude*random.NormFloat64())
			}
		}
		if b.Degree == 0 {
			vec.Scale(forms.Data, 1/math.Pi, forms.Data)
		}
		if b.Degree != 1 {
			packed := linalg.Pack(linalg.Trans, forms)
			p.curved = append(p.curved, expansion{b.Degree, packed, forms.Transposed(), weights})
			continue
		}
		for lane := range streams {
			linalg.Gemv(linalg.Trans, 1, forms, weights.Row(lane), 1, p.affine.Row(lane))
		}
	}
	return p, nil
}

func (p *priors) bytes() int64 {
	numbers := len(p.affine.Data)
	for _, e := range p.curved {
		numbers += len(e.weights.Data) + 2*e.width()*p.affine.Cols
	}
	return 8 * int64(numbers)
}

// addEach adds to the value of each of its lanes that lane's g, at that lane's point in the workspace.
// It adds the gradient to the slopes, if they have rows.
func (p *priors) addEach(values []float64, slopes linalg.Matrix, w *workspace) {
	for from, to := range rollout.Tiles(p.affine.Rows) {
		points, values := w.points.RowRange(p.first+from, p.first+to), values[p.first+from:p.first+to]
		for i := range values {
			values[i] += vec.Dot(points.Row(i), p.affine.Row(from+i))
		}
		for k := range p.curved {
			e, dot := &p.curved[k], vec.Dot
			if e.degree == 0 {
				dot = vec.CosPiDot
			}
			terms := e.evaluate(points, w)
			for i := range values {
				values[i] += dot(terms.Row(i), e.weights.Row(from+i))
			}
			if slopes.Rows > 0 {
				e.addSlopes(slopes.RowRange(p.first+from, p.first+to), points, e.weights.RowRange(from, to), w)
			}
		}
	}
	for i := 0; i < p.affine.Rows && slopes.Rows > 0; i++ {
		vec.Axpy(1, p.affine.Row(i)[:slopes.Cols], slopes.Row(p.first+i))
	}
}

// addSlopes adds each point's gradient, through the derivatives by the affine forms. It follows evaluate.
func (e *expansion) addSlopes(slopes, points, weights linalg.Matrix, w *workspace) {
	n, by, factor := weights.Cols, w.forms, 1.0
	if e.degree == 0 { // The slope of cos πt is π·cos π(t + ½).
		floats.AddConst(0.5, by.Data)
		vec.Scale(by.Data, math.Pi, by.Data)
		vec.Cos(by.Data, by.Data)
		for i := range by.Rows {
			vec.Mul(by.Row(i), by.Row(i), weights.Row(i))
		}
		factor = math.Pi
	} else {
		e.forms.Mul(w.forms, points)
		by = linalg.New(by.Rows, by.Cols)
		for i := range by.Rows {
			for k := range e.degree {
				own := by.Row(i)[k*n:][:n]
				copy(own, weights.Row(i))
				for other := range e.degree {
					if other != k {
						vec.Mul(own, own, w.forms.Row(i)[other*n:][:n])
					}
				}
			}
		}
	}
	for i := range by.Rows {
		for j := range slopes.Cols {
			slopes.Row(i)[j] += factor * vec.Dot(by.Row(i), e.slopes.Row(j))
		}
	}
}

// atAll sets g (lanes × points) to every lane's g at every row of x.
func (p *priors) atAll(g, x linalg.Matrix, w *workspace) {
	w.extend(x)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, p.affine, w.points, 0, g)
	for from, to := range rollout.Tiles(x.Rows) {
		for _, e := range p.curved {
			phi := e.evaluate(w.points.RowRange(from, to), w)
			if e.degree == 0 {
				vec.Scale(phi.Data, math.Pi, phi.Data)
				vec.Cos(phi.Data, phi.Data)
			}
			linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, e.weights, phi, 1, g.Slice(0, g.Rows, from, to))
		}
	}
}

func (w *workspace) extend(x linalg.Matrix) {
	w.points.Resize(x.Rows, x.Cols+1)
	for i := range x.Rows {
		row := w.points.Row(i)
		row[copy(row, x.Row(i))] = 1
	}
}

// width returns the number of affine forms.
func (e *expansion) width() int { return e.weights.Cols * max(e.degree, 1) }

// evaluate views the features without their amplitudes, or for cosines their phases: points × features.
func (e *expansion) evaluate(points linalg.Matrix, w *workspace) linalg.Matrix {
	n := e.weights.Cols
	w.forms.Resize(points.Rows, e.width())
	e.forms.Mul(w.forms, points)
	for k := 1; k < e.degree; k++ {
		for i := range w.forms.Rows {
			t := w.forms.Row(i)
			vec.Mul(t[:n], t[:n], t[k*n:(k+1)*n])
		}
	}
	return w.forms.Slice(0, w.forms.Rows, 0, n)
}
