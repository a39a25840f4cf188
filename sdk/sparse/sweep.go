// Package sparse sums over chunks of rows what approximations with inducing inputs need, in the
// whitened form: L = chol(K(Z,Z) + jitter·I), and A = K(X,Z)·L⁻ᵀ has a row a for each row of data.
//
// [Sweep.Sum] is the pass that gives an objective and q(v); [Sweep.Pullback] is the pass that gives
// a gradient. Their results have the same bits for any number of workers.
package sparse

import (
	"context"
	"errors"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/train"
)

// cacheLimit is the most elements of A that are kept from the first pass for the second.
const cacheLimit = 4 << 20

// Sweep holds the workers of a fit, and the state of its latest Sum.
type Sweep struct {
	On linalg.Parallel // for the work between passes

	pool    kernel.Pool
	workers []worker

	pass        Pass
	prior       *gp.Whitener
	unexplained []float64     // k(x,x) − aᵀa for each row
	cache       linalg.Matrix // A, or no rows
	// raw says that the passes work on K(X,Z) in place of A, and whiten only their m × m sums.
	raw bool
}

// worker holds scratch space, and the sums of one task.
type worker struct {
	kernel              *kernel.Evaluator
	a, weights, scratch linalg.Matrix // chunk × inducing
	perRow              linalg.Matrix // 1 × chunk

	square  linalg.Matrix // inducing × inducing, lower triangle
	squared bool          // square is in use
	sums    Sums
	slope   sdk.Gradient
	form    linalg.Matrix // see [kernel.Pullback]
}

// Open connects a sweep to the request's kernel.
func Open(ctx context.Context, req sdk.FitRequest) (*Sweep, error) {
	pool, err := kernel.OpenPool(ctx, req.Kernel, min(req.Workers, train.Chunks(req.Layout.Rows(req.Segments))))
	if err != nil {
		return nil, err
	}
	s := &Sweep{On: linalg.Parallel{Workers: req.Workers}, pool: pool, workers: make([]worker, len(pool))}
	for i, k := range pool {
		s.workers[i].kernel = k
	}
	return s, nil
}

// Close releases the kernel.
func (s *Sweep) Close() { s.pool.Close() }

// Fit answers a request by a plan, with the objective that a sweep gives. Outputs are trained side by side, each
// on a sweep of its own, since the factorisations between the passes keep only one worker busy.
func Fit(
	ctx context.Context,
	req sdk.FitRequest,
	plan train.Plan,
	objective func(*Sweep) train.Objective,
) (sdk.FitResponse, error) {
	lanes, workers := divide(req.Workers, req.Layout.Outputs)
	own := req
	own.Workers = workers
	var objectives []train.Objective
	for range lanes {
		sweep, err := Open(ctx, own)
		if err != nil {
			return sdk.FitResponse{}, err
		}
		defer sweep.Close()
		objectives = append(objectives, objective(sweep))
	}
	return plan.Fit(ctx, req, objectives[0], objectives[1:]...)
}

// divide returns how many outputs [Fit] trains at once, and the workers of each.
func divide(workers, outputs int) (lanes, each int) {
	lanes = max(min(workers, outputs), 1)
	return lanes, (workers + lanes - 1) / lanes
}

// Size estimates the bytes of a fit that uses a sweep, or several as [Fit] does.
func Size(req sdk.SizeRequest) int64 {
	const matrices = 14 // factors, their packed forms, sums, q and the parts of a gradient
	m := min(req.Inducing, req.Rows)
	lanes, workers := divide(max(req.Workers, 1), req.Outputs)
	cache := 8 * int64(min(float64(req.Rows)*float64(m), cacheLimit))
	return train.Size(req, m, lanes*(matrices+workers)) + int64(lanes)*cache
}

// begin binds the kernel and factorises K(Z,Z), raising the jitter tenfold until it can.
func (s *Sweep) begin(p Pass) error {
	const least, most = 1e-12, 1
	if err := s.pool.Bind(p.At.Params); err != nil {
		return err
	}
	var err error
	for {
		s.prior, err = gp.NewWhitener(s.pool[0], p.At, s.On.Workers)
		if !errors.Is(err, linalg.ErrNotPositiveDefinite) || p.At.Jitter >= most {
			break
		}
		p.At.Jitter = max(10*p.At.Jitter, least)
	}
	rows, m := p.Data.X.Rows, p.At.Inducing.Rows
	s.pass, s.unexplained = p, slices.Grow(s.unexplained[:0], rows)[:rows]
	if !p.Want.Gradient || rows*m > cacheLimit {
		rows = 0
	}
	s.cache.Resize(rows, m)
	return err
}

// rawSuffices reports whether sums over K(X,Z) may be whitened afterwards, which saves 2m² of the 5m²
// flops a row of a gradient. Rounding errors then grow with the condition number of K(Z,Z) instead of its
// square root: about ε·k²·tr K(Z,Z)⁻¹/σ² in the objective per row, where k is the mean of k(z,z).
func (s *Sweep) rawSuffices() bool {
	const epsilon, tolerated = 0x1p-53, 1e-10
	k, inverse := s.prior.Variance, s.prior.Inverse.Data
	weight := 1.0
	if weights := s.pass.Data.Weights; len(weights) > 0 {
		weight = vec.Sum(weights) / float64(len(weights))
	}
	return epsilon*k*k*vec.Dot(inverse, inverse)*weight <= tolerated*s.pass.At.Noise
}

// each visits every chunk, and gathers the workers' sums in the order of the rows. A task is several
// chunks where there are many, so that workers seldom wait their turn. It returns the sum of squares.
func (s *Sweep) each(
	ctx context.Context, visit func(w *worker, from, to int) error, gather func(w *worker),
) (linalg.Matrix, error) {
	rows, m := s.pass.Data.X.Rows, s.pass.At.Inducing.Rows
	chunks := train.Chunks(rows)
	perTask := min(max(chunks/32, 1), 8)
	total := linalg.New(m, m)
	err := parallel.Ordered(ctx, len(s.workers), (chunks+perTask-1)/perTask, func(id, task int) error {
		for chunk := task * perTask; chunk < min((task+1)*perTask, chunks); chunk++ {
			from, to := train.ChunkRows(chunk, rows)
			if err := visit(&s.workers[id], from, to); err != nil {
				return err
			}
		}
		return nil
	}, func(id, _ int) {
		w := &s.workers[id]
		if w.squared {
			AddLower(total, 1, w.square)
		}
		w.squared = false
		gather(w)
	})
	return total, err
}

// rowsOfA turns the block K(X,Z) of the rows from first on into those rows of A, and caches them if the
// pass does. In a raw pass they stay as they are, and the result may be the block itself.
func (s *Sweep) rowsOfA(w *worker, first int, block linalg.Matrix) (a linalg.Matrix) {
	switch {
	case s.cache.Rows > 0:
		a = s.cache.RowRange(first, first+block.Rows)
	case s.raw:
		return block
	default:
		w.a.Resize(block.Rows, block.Cols)
		a = w.a
	}
	if s.raw {
		a.CopyFrom(block)
	} else {
		s.prior.Whiten(a, block)
	}
	return a
}

func (w *worker) addSquare(alpha float64, a linalg.Matrix) {
	beta := 0.0
	if w.squared {
		beta = 1
	}
	w.square.Resize(a.Cols, a.Cols)
	linalg.Syrk(linalg.Trans, alpha, a, beta, w.square)
	w.squared = true
}

// AddLower adds alpha times the lower triangle of src to that of dst.
func AddLower(dst linalg.Matrix, alpha float64, src linalg.Matrix) {
	for i := range dst.Rows {
		vec.Axpy(alpha, src.Row(i)[:i+1], dst.Row(i)[:i+1])
	}
}
