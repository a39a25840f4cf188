package minimise

import (
	"cmp"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The damping starts high and falls, so the first steps move only what the data determine well, and
// stopping early regularises.
const (
	firstDamping      = 1e-3 // times the mean of the Hessian's diagonal
	negligibleDamping = 1e-6 // likewise; it stands in where there is no ridge to compare the damping with
	dampingRatio      = 6
	usualAttempts     = 16
)

// Normal holds the normal equations of residuals r = y − ŷ(x) with weights W, where J = ∂ŷ/∂x.
type Normal struct {
	Hessian linalg.Matrix // JᵀWJ, lower triangle
	Pull    []float64     // JᵀWr
}

// NewNormal returns the equations of no residuals in this many unknowns.
func NewNormal(size int) Normal { return Normal{linalg.New(size, size), make([]float64, size)} }

// Add takes in some rows of J with their residuals, all of one weight.
func (n Normal) Add(weight float64, jacobian linalg.Matrix, residuals []float64) {
	linalg.Syrk(linalg.Trans, weight, jacobian, 1, n.Hessian)
	linalg.Gemv(linalg.Trans, weight, jacobian, residuals, 1, n.Pull)
}

// Squares is a least-squares problem. Neither function may change x.
type Squares struct {
	Sum       func(x []float64) (float64, error) // rᵀWr
	Linearise func(x []float64) (Normal, error)  // is called only at the x of the latest Sum
}

// Residuals returns the problem of a function's residuals, with a Jacobian by forward differences. The coordinates
// should be of order 1. The function may return the same slice each time.
func Residuals(f func(x []float64) ([]float64, error)) Squares {
	const step = 1e-6
	var latest []float64
	sum := func(x []float64) (float64, error) {
		r, err := f(x)
		latest = append(latest[:0], r...)
		return vec.Dot(r, r), err
	}
	var slopes linalg.Matrix
	linearise := func(x []float64) (Normal, error) {
		normal := NewNormal(len(x))
		slopes.Resize(len(x), len(latest))
		for i := range x {
			moved := slices.Clone(x)
			moved[i] += step
			r, err := f(moved)
			if err != nil {
				return normal, err
			}
			copy(slopes.Row(i), r)
			vec.Axpy(-1, latest, slopes.Row(i))
		}
		linalg.Syrk(linalg.NoTrans, 1/(step*step), slopes, 0, normal.Hessian)
		linalg.Gemv(linalg.NoTrans, -1/step, slopes, latest, 0, normal.Pull)
		return normal, nil
	}
	return Squares{sum, linearise}
}

// Marquardt is the Levenberg–Marquardt method for the cost rᵀWr + Ridge·‖x‖². It damps all coordinates
// alike, so they should be of like scale.
//
// [Marquardt.Minimise] runs it to the end. A caller that has a loop of its own, to stop on held-out data
// or to change the weights, calls [Marquardt.Propose] and [Marquardt.Accept] in turn until
// [Marquardt.Stop] gives a reason.
type Marquardt struct {
	Ridge     float64 // the precision of a prior N(0, I/Ridge) on x; may be 0
	Tolerance float64 // a step that gains less than this share of the cost is the last
	Attempts  int     // failed steps in a row after which to stop; 16 if 0
	Workers   int     // for the factorisation

	damping, floor float64 // below the floor, damping makes no difference
	failures       int
	stop           sdk.Stop
}

// Minimise tries at most this many steps from the start.
func (m Marquardt) Minimise(problem Squares, start []float64, steps int) (Result, error) {
	evaluate := func(x []float64) (float64, error) {
		sum, err := problem.Sum(x)
		if err == nil && !finite(sum) {
			err = ErrNotFinite
		}
		return m.Cost(x, sum), err
	}
	best := Result{X: slices.Clone(start)}
	var err error
	if best.Cost, err = evaluate(best.X); err != nil {
		return Result{}, err
	}
	var system Normal
	for moved := true; best.Iterations < steps && m.stop == ""; best.Iterations++ {
		if moved {
			if system, err = problem.Linearise(best.X); err != nil {
				return Result{}, err
			}
		}
		x := m.Propose(best.X, system)
		cost, err := evaluate(x)
		if Infeasible(err) {
			cost = best.Cost
		} else if err != nil {
			return Result{}, err
		}
		if moved = m.Accept(best.Cost, cost); moved {
			best.X, best.Cost = x, cost
		}
	}
	best.Stop = cmp.Or(m.stop, sdk.StopIterations)
	return best, nil
}

// Cost adds the ridge's term to the sum of squares at x.
func (m *Marquardt) Cost(x []float64, sum float64) float64 { return sum + m.Ridge*vec.Dot(x, x) }

// Propose returns x + (JᵀWJ + (Ridge + damping)·I)⁻¹(JᵀWr − Ridge·x), or a copy of x if that matrix cannot
// be factorised. It leaves the equations as they are, since they serve again if the step fails.
func (m *Marquardt) Propose(x []float64, at Normal) []float64 {
	if m.damping == 0 {
		trace, size := at.Hessian.Trace(), float64(len(x))
		m.damping, m.floor = firstDamping*trace/size, cmp.Or(m.Ridge, negligibleDamping*trace/size)
	}
	on, factor := linalg.Parallel{Workers: m.Workers}, at.Hessian.Clone()
	factor.AddDiagonal(m.Ridge + m.damping)
	move := linalg.New(1, len(x))
	if on.Cholesky(factor) == nil {
		copy(move.Data, at.Pull)
		vec.Axpy(-m.Ridge, x, move.Data)
		on.Trsm(linalg.Right, linalg.Trans, factor, move)
		on.Trsm(linalg.Right, linalg.NoTrans, factor, move)
	}
	vec.Axpy(1, x, move.Data)
	return move.Data
}

// Accept takes the costs at x and at the proposal, adapts the damping, and reports whether to move there.
func (m *Marquardt) Accept(current, proposed float64) bool {
	gain := 1 - proposed/current
	if !(gain > 0) {
		m.damping, m.failures = max(m.damping, m.floor)*dampingRatio, m.failures+1
		if m.failures == cmp.Or(m.Attempts, usualAttempts) {
			m.stop = sdk.StopStalled
		}
		return false
	}
	undamped := m.failures > 0 || m.damping < m.floor // Less damping would not have gone further.
	if undamped && gain < m.Tolerance || proposed == 0 {
		m.stop = sdk.StopConverged
	}
	m.damping, m.failures = m.damping/dampingRatio, 0
	return true
}

// Stop returns why no further step is worth trying, or "" if one is.
func (m *Marquardt) Stop() sdk.Stop { return m.stop }
