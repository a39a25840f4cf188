package statespace

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/plant"
)

// sensitivity carries ∂x/∂(θ, x₀) forward along a piece. With F = ∂[x⁺; y]/∂x,
//
//	∂[x⁺; y] = F·∂x + B·(∂w with x held) + the terms that are direct in M and B,
//
// so that a step is one small product over contiguous rows.
type sensitivity struct {
	*model
	system    *plant.System
	curves    []curve        // views of one row of ∂w
	now, next *linalg.Strips // ∂w, ∂x and ∂y above one another, with a column for each of θ and x₀
	left      linalg.Matrix  // [B F]
	// parts holds [B F] without the curves, and then what a unit of each curve's slope adds.
	parts    []linalg.Matrix
	vw, v, w []float64 // the last two view the first
	own      []float64
	// direct holds the places that [v; w] is added to, by row. corrected holds, by output and state, those of the
	// output's terms in that state's row, and last that of the gain between them.
	direct, corrected [][]int
}

func newSensitivity(m *model, s *plant.System) *sensitivity {
	n, size, curves := m.states, len(m.theta)+m.states, len(m.bases)
	d := &sensitivity{
		model:  m,
		system: s,
		now:    linalg.NewStrips(curves+m.rows(), size),
		next:   linalg.NewStrips(curves+m.rows(), size),
		left:   linalg.New(m.rows(), curves+n),
		vw:     make([]float64, m.cols()+curves),
		own:    make([]float64, size),
	}
	d.v, d.w = d.vw[:m.cols()], d.vw[m.cols():]
	d.v[len(d.v)-1] = 1
	d.left.Slice(0, m.rows(), 0, curves).CopyFrom(s.B)
	d.left.Slice(0, m.rows(), curves, curves+n).CopyFrom(s.M.Slice(0, m.rows(), 0, n))
	d.parts = append(d.parts, d.left.Clone())
	for k := range curves {
		part := linalg.New(m.rows(), curves+n)
		for i := range m.rows() {
			vec.Scale(part.Row(i)[curves:], s.B.At(i, k), s.P.Row(k)[:n])
		}
		d.curves, d.parts = append(d.curves, m.curve(k, d.own)), append(d.parts, part)
	}
	for i := range m.rows() {
		d.direct = append(d.direct, d.places(i, i))
	}
	for o := 0; m.observes && o < m.outputs; o++ {
		for i := range n {
			gain := d.now.Place(curves+i, m.rows()*m.cols()+i*m.outputs+o)
			d.corrected = append(d.corrected, append(d.places(i, n+o), gain))
		}
	}
	return d
}

// places returns where, in one row of ∂[x⁺; y], the derivatives by a row of M and of B lie.
func (d *sensitivity) places(in, row int) (places []int) {
	for j := range d.v {
		places = append(places, d.now.Place(len(d.curves)+in, row*len(d.v)+j))
	}
	for _, c := range d.curves {
		places = append(places, d.now.Place(len(d.curves)+in, c.at+row))
	}
	return places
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
			vec.Axpy(-s.Gain.At(i, o), d.left.Row(n+o), d.left.Row(i))
		}
	}
	d.next.Mul(curves, d.left, d.now)
	for _, places := range d.direct {
		d.next.Add(places, 1, d.vw)
	}
	for o := 0; d.observes && o < d.outputs; o++ {
		for i := 0; i < n && !math.IsNaN(errors[o]); i++ {
			places := d.corrected[o*n+i]
			d.next.Add(places[:len(d.vw)], -s.Gain.At(i, o), d.vw)
			d.next.Add(places[len(d.vw):], 1, errors[o:])
		}
	}
	d.now, d.next = d.next, d.now
}

// slopes sets w, ∂w and [B F] at v.
func (d *sensitivity) slopes() {
	s := d.system
	copy(d.left.Data, d.parts[0].Data)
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
		vec.Axpy(slope, d.parts[1+k].Data, d.left.Data)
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

// linearise returns the equations at a model, given its trace.
func (p *problem) linearise(m *model, at *trace) (equations, error) {
	size, d := len(m.theta), newSensitivity(m, at.System)
	const overhead = 60 // parameters that a step's other work amounts to
	p.work.Add(int64(vec.Sum(p.measured)) * int64((size+overhead)*(size+overhead)/2))
	all := minimise.NewNormal(size + m.states)
	e := equations{Normal: minimise.Normal{Hessian: all.Hessian.Slice(0, size, 0, size), Pull: all.Pull[:size]}}
	jacobian := minimise.NewJacobian(all, p.hasSpareWorker())
	defer jacobian.Close()
	errors, weights := make([]float64, m.outputs), make([]float64, m.outputs)
	innovations, first := make([][]float64, m.outputs), 0
	for o, variance := range at.white {
		innovations[o] = at.errors[o].Innovations()
		weights[o] = 1 / math.Sqrt(variance*p.memory[o])
	}
	for i, piece := range p.pieces {
		d.restart()
		streams := make([]plant.Stream, m.outputs)
		for o := range streams {
			streams[o] = plant.NewStream(len(all.Pull))
		}
		for t := range piece.Len() {
			for o := range errors {
				errors[o] = at.errors[o].Runs[i][t]
			}
			d.step(at.courses[i].States.Row(t), piece.Z.Row(t), errors)
			for o, err := range errors {
				var row []float64
				if !math.IsNaN(err) {
					row = jacobian.Row(weights[o] * innovations[o][first+t])
					d.output(row, o)
				}
				at.errors[o].Whitenings[i].Step(&streams[o], t, row, weights[o])
			}
		}
		first += piece.Len()
		jacobian.Flush()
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
	own := elimination{
		root:     all.Hessian.Slice(size, end, size, end).Clone(),
		coupling: all.Hessian.Slice(size, end, 0, size).Clone(),
		pull:     make([]float64, len(x)),
	}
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
