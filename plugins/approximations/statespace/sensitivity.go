package statespace

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/wired"
)

// sensitivity carries ∂x/∂(θ, x₀) forward along a piece. With F = ∂[x⁺; y]/∂x,
//
//	∂[x⁺; y] = F·∂x + B·(∂w with x held) + the terms that are direct in M and B,
//
// so that a step is one small product over contiguous rows.
type sensitivity struct {
	*model
	system    *wired.System
	curves    []curve        // views of one row of ∂w
	now, next *linalg.Strips // ∂w, ∂x and ∂y above one another, with a column for each of θ and x₀
	left      linalg.Matrix  // [B F]
	v, w, own []float64
}

func newSensitivity(m *model, s *wired.System) *sensitivity {
	size, curves := len(m.theta)+m.states, len(m.bases)
	d := &sensitivity{
		model: m, system: s, now: linalg.NewStrips(curves+m.rows(), size), next: linalg.NewStrips(curves+m.rows(), size),
		left: linalg.New(m.rows(), curves+m.states), v: make([]float64, m.cols()), w: make([]float64, curves), own: make([]float64, size),
	}
	d.v[len(d.v)-1] = 1
	for k := range curves {
		d.curves = append(d.curves, m.curve(k, d.own))
	}
	return d
}

func (d *sensitivity) restart() {
	d.now.Zero()
	for i := range d.states {
		d.now.Set(len(d.curves)+i, len(d.theta)+i, []float64{1})
	}
}

// step takes the state and the regressor of a step, and its errors, which are NaN at a gap.
func (d *sensitivity) step(x, z, errors []float64) {
	n, curves, s := d.states, len(d.curves), d.system
	copy(d.v, x)
	copy(d.v[n:], z)
	d.slopes()
	for o := 0; d.observes && o < d.outputs; o++ {
		for i := 0; i < n && !math.IsNaN(errors[o]); i++ {
			to, gain := d.left.Row(i), s.Gain.At(i, o)
			for j, f := range d.left.Row(n + o) {
				to[j] -= gain * f
			}
		}
	}
	d.next.Mul(curves, d.left, d.now)
	for i := range d.rows() {
		d.addDirect(i, i, 1)
	}
	for o := 0; d.observes && o < d.outputs; o++ {
		for i := 0; i < n && !math.IsNaN(errors[o]); i++ {
			d.addDirect(i, n+o, -s.Gain.At(i, o))
			d.next.Add(curves+i, d.rows()*len(d.v)+i*d.outputs+o, 1, errors[o:o+1])
		}
	}
	d.now, d.next = d.next, d.now
}

// slopes sets w, ∂w and [B F] at v.
func (d *sensitivity) slopes() {
	n, curves, s := d.states, len(d.curves), d.system
	for i := range d.rows() {
		row := d.left.Row(i)
		for j, a := range s.M.Data[i*s.M.Stride:][:n] {
			row[curves+j] = a
		}
	}
	for k := range d.curves {
		c, p := &d.curves[k], s.P.Row(k)
		var at, slope float64
		for j, v := range d.v {
			at += p[j] * v
		}
		d.w[k], slope = s.Means[k].At(at)
		for j := range c.p {
			c.p[j] = slope * d.v[j]
		}
		d.bases[k].at(c.v, at)
		d.now.Set(k, c.at+len(c.b), d.own[c.at+len(c.b):c.first()+len(c.v)])
		for i := range d.rows() {
			row, b := d.left.Row(i), s.B.Data[i*s.B.Stride+k]
			row[k] = b
			for j, pj := range p[:n] {
				row[curves+j] += b * slope * pj
			}
		}
	}
}

// addDirect adds, to one row of ∂[x⁺; y], a multiple of the derivative by a row of M and of B.
func (d *sensitivity) addDirect(to, row int, multiple float64) {
	to += len(d.curves)
	d.next.Add(to, row*len(d.v), multiple, d.v)
	for k := range d.curves {
		d.next.Add(to, d.curves[k].at+row, multiple, d.w[k:k+1])
	}
}

// output copies the latest step's ∂y of one output to dst.
func (d *sensitivity) output(dst []float64, o int) { d.now.Row(dst, len(d.curves)+d.states+o) }

// equations are the Gauss–Newton equations of the misfit in θ. The states before the pieces have been
// eliminated with their prior, so that many pieces cost little.
type equations struct {
	minimise.Normal
	starts []elimination
}

// elimination gives a piece's step in x₀ from that in θ: root⁻ᵀ·(pull − coupling·δθ).
type elimination struct {
	root, coupling linalg.Matrix
	pull           []float64
}

// jacobianRows is how many rows of J are multiplied at once.
const jacobianRows = 128

// linearise returns the equations at a model, given its trace.
func (p *problem) linearise(m *model, at *trace) (equations, error) {
	size, d := len(m.theta), newSensitivity(m, at.System)
	const overhead = 60 // parameters that a step's other work amounts to
	p.work.Add(int64(vec.Sum(p.measured)) * int64((size+overhead)*(size+overhead)/2))
	all := minimise.NewNormal(size + m.states)
	e := equations{Normal: minimise.Normal{Hessian: all.Hessian.Slice(0, size, 0, size), Pull: all.Pull[:size]}}
	jacobian, residuals := linalg.New(jacobianRows, size+m.states), make([]float64, 0, jacobianRows)
	flush := func() {
		all.Add(1, jacobian.RowRange(0, len(residuals)), residuals)
		residuals = residuals[:0]
	}
	errors, weights := make([]float64, m.outputs), make([]float64, m.outputs)
	for o, variance := range at.variance {
		weights[o] = 1 / math.Sqrt(variance*p.memory[o])
	}
	for i, piece := range p.pieces {
		d.restart()
		course, ofErrors, ofRows := &at.courses[i], p.filters(1), p.filters(jacobian.Cols)
		for t := range piece.Len() {
			for o, y := range piece.Y.Row(t) {
				errors[o] = y - course.Outputs.At(t, o)
			}
			d.step(course.States.Row(t), piece.Z.Row(t), errors)
			for o, err := range errors {
				if math.IsNaN(err) {
					continue
				}
				row := jacobian.Row(len(residuals))
				d.output(row, o)
				ofRows[o].apply(row)
				vec.Scale(row, weights[o], row)
				if residuals = append(residuals, weights[o]*ofErrors[o].one(err)); len(residuals) == jacobianRows {
					flush()
				}
			}
		}
		flush()
		if err := e.eliminate(all, m.starts.Row(i)); err != nil {
			return e, err
		}
	}
	if !vec.Finite(all.Hessian.Data) {
		return e, minimise.ErrNotFinite
	}
	return e, nil
}

// eliminate takes the last rows of all, which are those of the state x₀, out of it by a Schur complement.
func (e *equations) eliminate(all minimise.Normal, x []float64) error {
	size, end := len(e.Pull), len(all.Pull)
	own := elimination{all.Hessian.Slice(size, end, size, end).Clone(), all.Hessian.Slice(size, end, 0, size).Clone(), make([]float64, len(x))}
	copy(own.pull, all.Pull[size:])
	vec.Axpy(-startPrecision, x, own.pull)
	all.Hessian.RowRange(size, end).Zero()
	clear(all.Pull[size:])

	own.root.AddDiagonal(startPrecision + 1e-11*own.root.Trace())
	if err := linalg.Cholesky(own.root); err != nil {
		return err
	}
	linalg.Trsm(linalg.Left, linalg.NoTrans, own.root, own.coupling)
	linalg.Trsm(linalg.Right, linalg.Trans, own.root, linalg.Wrap(1, len(x), own.pull))
	linalg.Syrk(linalg.Trans, -1, own.coupling, 1, e.Hessian)
	linalg.Gemv(linalg.Trans, -1, own.coupling, own.pull, 1, e.Pull)
	e.starts = append(e.starts, own)
	return nil
}

// move returns the step in x₀ that goes with one in θ, taking only a share of its own pull.
func (own elimination) move(step []float64, share float64) []float64 {
	move := make([]float64, len(own.pull))
	vec.Scale(move, share, own.pull)
	linalg.Gemv(linalg.NoTrans, -1, own.coupling, step, 1, move)
	linalg.Trsm(linalg.Right, linalg.NoTrans, own.root, linalg.Wrap(1, len(move), move))
	return move
}
