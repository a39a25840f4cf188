package pathwise

import (
	"errors"
	"math/rand/v2"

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
	forms   *linalg.Packed // [Slopes Offsets]ᵀ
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
		if b.Degree != 1 {
			p.curved = append(p.curved, expansion{b.Degree, linalg.Pack(linalg.Trans, forms), weights})
			continue
		}
		for lane := range streams {
			linalg.Gemv(linalg.Trans, 1, forms, weights.Row(lane), 1, p.affine.Row(lane))
		}
	}
	return p, nil
}

// addEach adds to each value its own lane's g at its own point. The first is that of lane.
func (p *priors) addEach(values []float64, x linalg.Matrix, lane int, w *workspace) {
	lane -= p.first
	w.extend(x)
	for row := range values {
		values[row] += vec.Dot(w.points.Row(row), p.affine.Row(lane+row))
	}
	for _, e := range p.curved {
		phi := e.evaluate(w)
		for row := range values {
			values[row] += vec.Dot(phi.Row(row), e.weights.Row(lane+row))
		}
	}
}

// atAll returns every lane's g at every point: lanes × points.
func (p *priors) atAll(x linalg.Matrix, w *workspace) linalg.Matrix {
	g := linalg.New(p.affine.Rows, x.Rows)
	for from, to := range rollout.Tiles(x.Rows) {
		add := func(phi, weights linalg.Matrix) {
			for lane := range g.Rows {
				linalg.Gemv(linalg.NoTrans, 1, phi, weights.Row(lane), 1, g.Row(lane)[from:to])
			}
		}
		w.extend(x.RowRange(from, to))
		add(w.points, p.affine)
		for _, e := range p.curved {
			add(e.evaluate(w), e.weights)
		}
	}
	return g
}

func (w *workspace) extend(x linalg.Matrix) {
	w.points.Resize(x.Rows, x.Cols+1)
	for i := range x.Rows {
		copy(w.points.Row(i), x.Row(i))
		w.points.Set(i, x.Cols, 1)
	}
}

// evaluate views the features, without their amplitudes, at the workspace's points: points × features.
func (e expansion) evaluate(w *workspace) linalg.Matrix {
	n := e.weights.Cols
	w.forms.Resize(w.points.Rows, n*max(e.degree, 1))
	e.forms.Mul(w.forms, w.points)
	for i := range w.forms.Rows {
		t := w.forms.Row(i)
		if e.degree == 0 {
			vec.Cos(t, t)
		}
		for k := 1; k < e.degree; k++ {
			vec.Mul(t[:n], t[:n], t[k*n:(k+1)*n])
		}
	}
	return w.forms.Slice(0, w.forms.Rows, 0, n)
}
