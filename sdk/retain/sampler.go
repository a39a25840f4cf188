package retain

import (
	"fmt"
	"math"

	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// sampler is a [rollout.Keeper]. All lanes share the product a = L⁻¹k(Z, z); each has its own set.
type sampler struct {
	model  *rollout.Model
	kernel *kernel.Evaluator
	rule   Rule
	v      linalg.Matrix // lanes × inducing
	sets   []Set

	a         linalg.Matrix // a tile × inducing
	own       []linalg.Matrix
	row       []float64
	rotations []rotation
}

func newSampler(m *rollout.Model, g rollout.Group, rule Rule) rollout.Keeper {
	s := &sampler{
		model: m, kernel: g.Kernel, rule: rule, v: m.Draw(g), sets: make([]Set, g.Count),
		a: linalg.New(min(rollout.Tile, g.Count), m.Inducing.Rows), own: make([]linalg.Matrix, g.Count),
	}
	for lane := range s.sets {
		s.sets[lane] = Set{inducing: m.Inducing.Rows, dim: m.Inducing.Cols, jitter: m.Jitter, v: s.v.Row(lane)}
	}
	return s
}

func (s *sampler) Restart() {
	for lane := range s.sets {
		s.sets[lane].reset()
	}
}

func (s *sampler) Retained(lane int) int { return s.sets[lane].Len() }

func (s *sampler) Bytes(lane, steps int) int64 {
	set := &s.sets[lane]
	return setBytes(max(set.Len()+steps, len(set.pages)*pageRows), set.inducing, set.dim)
}

func (s *sampler) Truncate(lanes int) {
	clear(s.sets[lanes:])
	clear(s.own)
	s.sets = s.sets[:lanes]
}

func (s *sampler) Step(step rollout.Step) error {
	query := kernel.Query{X: step.Points, Z: s.model.Inducing, Diagonal: true, Own: s.retainedPoints(&step)}
	k, err := s.kernel.Evaluate(query)
	if err != nil {
		return err
	}
	for from, to := range rollout.Tiles(k.Block.Rows) {
		s.model.Whiten(s.a.RowRange(0, to-from), k.Block.RowRange(from, to))
		for row := from; row < to; row++ {
			if !step.Alive[row] {
				continue
			}
			if err := s.draw(&step, &k, row, s.a.Row(row-from)); err != nil {
				return err
			}
		}
	}
	return nil
}

// retainedPoints returns X_p for each row, or nothing while no row has any.
func (s *sampler) retainedPoints(step *rollout.Step) []linalg.Matrix {
	own, total := s.own[:len(step.Alive)], 0
	for row, alive := range step.Alive {
		own[row] = linalg.Matrix{}
		if set := &s.sets[step.Lane+row]; alive && set.Len() > 0 {
			own[row] = linalg.Wrap(set.Len(), set.dim, set.points)
			total += set.Len()
		}
	}
	if total == 0 {
		return nil
	}
	return own
}

// draw samples one row, with mean aᵀv + bᵀe and variance k(z,z) − aᵀa − bᵀb, and applies the rule.
func (s *sampler) draw(step *rollout.Step, k *kernel.Result, row int, a []float64) error {
	set := &s.sets[step.Lane+row]
	explained, mean := vec.SquareAndDot(a, s.v.Row(step.Lane+row))
	variance := max(k.Diagonal[row]-explained, 0)
	var b []float64
	if set.Len() > 0 {
		s.row = append(append(s.row[:0], a...), k.Own[row]...)
		set.solve(s.row)
		b = s.row[len(a):]
		explained, shift := vec.SquareAndDot(b, set.innovations)
		if explained > variance {
			// Only rounding makes b this long. Left so in the factor, the excess would grow with each row.
			shrink := math.Sqrt(variance / explained)
			vec.Scale(b, shrink, b)
			explained, shift = variance, shrink*shift
		}
		mean, variance = mean+shift, variance-explained
	}

	c := Candidate{
		Step: step.Index, Output: s.model.Output, Point: step.Points.Row(row),
		Mean: mean, Variance: variance, Jitter: s.model.Jitter, Retained: set,
	}
	decision, normal := s.rule(c), step.Normal(row)
	if decision.replace && (decision.index < 0 || decision.index >= set.Len()) {
		return fmt.Errorf("at step %d the retention rule replaces point %d of %d",
			step.Index, decision.index, set.Len())
	}
	// A value with no variance and no jitter is already implied by the set.
	if !decision.keep || variance+c.Jitter == 0 {
		step.Values[row] = mean + math.Sqrt(variance)*normal
		return nil
	}
	pivot := math.Sqrt(variance + c.Jitter)
	step.Values[row] = mean + pivot*normal
	set.add(c, a, b, pivot, normal)
	if decision.replace {
		s.rotations = set.remove(decision.index, s.rotations)
	}
	return nil
}
