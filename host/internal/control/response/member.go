package response

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// nudge is the step of a finite difference: in a state, or in standard deviations of an input.
const nudge = 1e-3

// member is a system, with each of its copies at an operating point.
type member struct {
	model.System
	inputs          []model.Column
	states, outputs int

	v, next linalg.Matrix // by copy: [x; z], and what a step makes of it
	// jacobians holds, by copy, the derivative of next by v: [A B; C D].
	jacobians []linalg.Matrix
	// usable is false for a draw that has no stable steady state near the mean's.
	usable []bool

	poles     []complex128 // of the mean, the slowest first
	stability Stability
	atRest    bool
}

func newMember(s model.System, m model.Info) *member {
	b := &member{System: s, inputs: m.Inputs, states: len(s.Typical), outputs: len(m.Outputs)}
	b.v, b.next = linalg.New(s.Copies, b.states+len(s.Reads)), linalg.New(s.Copies, b.states+b.outputs)
	b.jacobians, b.usable = b.blankJacobians(b.v.Cols), slices.Repeat([]bool{true}, s.Copies)
	return b
}

// clone returns a member that can be moved to another point. It shares the Jacobians, which are large.
func (b *member) clone() *member {
	c := *b
	c.v, c.next, c.usable = b.v.Clone(), b.next.Clone(), slices.Clone(b.usable)
	return &c
}

// blankJacobians returns room for each copy's derivatives by the first columns of v.
func (b *member) blankJacobians(columns int) []linalg.Matrix {
	all := make([]linalg.Matrix, b.Copies)
	for i := range all {
		all[i] = linalg.New(b.next.Cols, columns)
	}
	return all
}

func (b *member) state(i int) []float64  { return b.v.Row(i)[:b.states] }
func (b *member) output(i int) []float64 { return b.next.Row(i)[b.states:] }

// hold gives every copy constant inputs.
func (b *member) hold(u []float64) {
	for i := range b.v.Rows {
		for j, r := range b.Reads {
			b.v.Set(i, b.states+j, u[r.Column])
		}
	}
}

// step evaluates the first copies.
func (b *member) step(copies int) error {
	return b.Step(b.next.RowRange(0, copies), b.v.RowRange(0, copies))
}

// farState is the size of a state beyond which a system has run away.
const farState = 1e6

// advance takes the first copies one step on. One that runs away stays where it is, and is no longer usable.
func (b *member) advance(copies int) error {
	err := b.step(copies)
	for i := range copies {
		if x := b.next.Row(i)[:b.states]; floats.Norm(x, math.Inf(1)) < farState {
			copy(b.state(i), x)
		} else {
			b.usable[i] = false
		}
	}
	return err
}

// linearise sets the first columns of the first copies' Jacobians, by central differences.
func (b *member) linearise(copies, columns int) error {
	moved, above := b.v.RowRange(0, copies).Clone(), linalg.New(copies, b.next.Cols)
	below := above.Clone()
	for j := range columns {
		h := nudge
		if j >= b.states {
			h *= b.inputs[b.Reads[j-b.states].Column].Spread()
		}
		at := func(next linalg.Matrix, shift float64) error {
			for i := range copies {
				moved.Set(i, j, b.v.At(i, j)+shift)
			}
			return b.Step(next, moved)
		}
		if err := cmp.Or(at(above, h), at(below, -h)); err != nil {
			return err
		}
		for i := range copies {
			moved.Set(i, j, b.v.At(i, j))
			for k := range above.Cols {
				b.jacobians[i].Set(k, j, (above.At(i, k)-below.At(i, k))/(2*h))
			}
		}
	}
	return b.step(copies)
}

// factor returns the LU factors of I − A for one copy. Their determinant is positive unless an odd number
// of real poles lie beyond 1.
func (b *member) factor(i int) (lu *mat.LU, positive bool) {
	if b.states == 0 {
		return nil, true
	}
	m := linalg.Identity(b.states).Dense()
	m.Sub(m, b.jacobians[i].Slice(0, b.states, 0, b.states).Dense())
	lu = &mat.LU{}
	lu.Factorize(m)
	size, sign := lu.LogDet()
	return lu, sign > 0 && !math.IsInf(size, 0)
}

// solve returns (I − A)⁻¹·right.
func solve(lu *mat.LU, right []float64) []float64 {
	x := make([]float64, len(right))
	if lu == nil {
		return x
	}
	// A poor condition is what a slow plant has; only a singular matrix leaves no answer.
	err := lu.SolveVecTo(mat.NewVecDense(len(x), x), false, mat.NewVecDense(len(x), right))
	if errors.Is(err, mat.Condition(math.Inf(1))) {
		floats.AddConst(math.NaN(), x)
	}
	return x
}

// rest moves the first copies to x = F(x, z) by Newton's method, and reports which of them got there.
func (b *member) rest(copies int) (found []bool, err error) {
	const rounds, tolerance = 40, 1e-6
	found, lost := make([]bool, copies), make([]bool, copies)
	// A long step may leave the region that the slope describes. But a state lies as far out as its inputs do.
	longest := 1.0
	for j, r := range b.Reads {
		c, u := b.inputs[r.Column], b.v.At(0, b.states+j)
		longest = max(longest, max(c.Min-u, u-c.Max)/c.Spread())
	}
	for round := 0; round < rounds; round++ {
		if err := b.linearise(copies, b.states); err != nil {
			return nil, err
		}
		moving := 0
		for i := range copies {
			if found[i] || lost[i] {
				continue
			}
			lu, _ := b.factor(i)
			move := solve(lu, floats.SubTo(make([]float64, b.states), b.next.Row(i)[:b.states], b.state(i)))
			size := floats.Norm(move, math.Inf(1))
			if found[i], lost[i] = size < tolerance, !vec.Finite(move); !lost[i] {
				floats.AddScaled(b.state(i), 1/max(size/longest, 1), move)
			}
			if !found[i] && !lost[i] {
				moving++
			}
		}
		// A few draws that wander are not worth more rounds.
		if (found[0] || lost[0]) && moving <= copies/50 {
			break
		}
	}
	return found, b.step(copies)
}

// gain returns one copy's change of each output, once at rest again, for a unit change of an input.
func (b *member) gain(lu *mat.LU, i, input int) []float64 {
	j, n := b.jacobians[i], b.states
	direct := make([]float64, j.Rows)
	for c, r := range b.Reads {
		for k := 0; r.Column == input && k < j.Rows; k++ {
			direct[k] += j.At(k, n+c)
		}
	}
	x, y := solve(lu, direct[:n]), direct[n:]
	for o := range y {
		y[o] += floats.Dot(j.Row(n + o)[:n], x)
	}
	return y
}
