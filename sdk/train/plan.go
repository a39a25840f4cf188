package train

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
)

// TrainInducing is the option that lets training move the inducing inputs.
var TrainInducing = sdk.Bool("train-inducing", false,
	"move the inducing inputs too, instead of keeping the k-means centres")

var (
	iterations = sdk.Int("iterations", 100, 0, 1e6, "most iterations of the optimiser on the subset")
	tolerance  = sdk.Float("tolerance", 1e-4, 0, 1,
		"stop once five iterations gain less than this in the objective per row")
	restarts = sdk.Int("restarts", 0, 0, 1000, "further runs from random starting values; the best is kept")
)

// Plan trains an [Objective] on a random subset of the rows, then on all of them, and ends
// with the posterior given all rows.
type Plan struct {
	Sparse bool // the objective takes inducing inputs
	Subset int  // default of the option "subset"
	Refine int  // default of the option "refine"
	// Optimiser takes the place of L-BFGS, unless it is nil.
	Optimiser Optimiser
}

// Optimiser minimises a cost. It should back away from a point whose error is [Infeasible], and return any other
// error. Outputs may call it concurrently.
type Optimiser func(Problem) (minimise.Result, error)

// Problem is one stage of training: the negative objective per row, over the coordinates of a [Space].
type Problem struct {
	minimise.Bounds
	Cost       minimise.Cost
	Start      []float64
	Iterations int                 // the most to make
	Tolerance  float64             // the value of the option "tolerance"
	Report     func(iteration int) // shows progress
}

// LBFGS is the usual [Optimiser].
func LBFGS(p Problem) (minimise.Result, error) {
	method := minimise.LBFGS{Bounds: p.Bounds, Tolerance: p.Tolerance, Report: p.Report}
	return method.Minimise(p.Cost, p.Start, p.Iterations)
}

func (p Plan) subset() sdk.IntOption {
	return sdk.Int("subset", p.Subset, 0, sdk.Unbounded, "random rows on which the parameters are trained; 0 takes all")
}

func (p Plan) refine() sdk.IntOption {
	return sdk.Int("refine", p.Refine, 0, 1e6, "further iterations on all rows, where the subset is smaller")
}

// Options returns the options that Fit reads, for the approximation's [sdk.Info].
func (p Plan) Options() []sdk.Option {
	options := []sdk.Option{iterations.Option, p.subset().Option, p.refine().Option, tolerance.Option, restarts.Option}
	if p.Sparse {
		options = append(options, TrainInducing.Option)
	}
	return options
}

// Fit answers a request. Given further copies of the objective, which share no scratch space, it trains that many
// more outputs side by side.
func (p Plan) Fit(
	ctx context.Context, req sdk.FitRequest, objective Objective, copies ...Objective,
) (sdk.FitResponse, error) {
	objectives := append([]Objective{objective}, copies...)
	return sideBySide(ctx, req, p.Sparse, len(objectives), func(lane int, t Task) (sdk.Fitted, error) {
		f := objectives[lane]
		r := run{Task: t, objective: f, space: t.Space(p.Sparse && TrainInducing.In(req.Options)), options: req.Options}
		if r.optimiser = p.Optimiser; r.optimiser == nil {
			r.optimiser = LBFGS
		}
		at, end := t.Start, minimise.Result{Stop: sdk.StopHeld}
		if r.space.Len() > 0 && iterations.In(req.Options)+p.refine().In(req.Options) > 0 {
			var err error
			if end, err = r.train(ctx, p); err != nil {
				return sdk.Fitted{}, err
			}
			at = r.space.Point(end.X)
		}
		t.Report(ctx, "posterior", 0, 1)
		fitted, err := f.Checked(ctx, at, t.Data, Final(req))
		t.Report(ctx, "posterior", 1, 1)
		fitted.Iterations, fitted.Stop = end.Iterations, end.Stop
		return fitted, err
	})
}

type run struct {
	Task
	objective Objective
	optimiser Optimiser
	space     Space
	options   sdk.Options
}

func (r run) train(ctx context.Context, p Plan) (minimise.Result, error) {
	subset := r.Data.Subset(p.subset().In(r.options), r.Key.Rand())
	start, err := r.Guess(ctx, r.objective, subset)
	if err != nil {
		return minimise.Result{}, err
	}
	best, err := r.descend(ctx, "training", subset, start, iterations.In(r.options))
	if err != nil {
		return minimise.Result{}, err
	}
	for n := range restarts.In(r.options) {
		stage := fmt.Sprintf("restart %d", n+1)
		other, err := r.descend(ctx, stage, subset, r.scattered(start, r.Key.With(n)), iterations.In(r.options))
		if err != nil && !Infeasible(err) {
			return minimise.Result{}, err
		}
		if err == nil && other.Cost < best.Cost {
			best = other
		}
	}
	if more := p.refine().In(r.options); more > 0 && len(subset.Y) < len(r.Data.Y) {
		done := best.Iterations
		best, err = r.descend(ctx, "refining", r.Data, r.space.Point(best.X), more)
		best.Iterations += done
	}
	return best, err
}

// descend minimises the negative objective per row.
func (r run) descend(
	ctx context.Context, stage string, data Data, start sdk.Posterior, limit int,
) (minimise.Result, error) {
	defer r.Report(ctx, stage, limit, limit)
	scale := -1 / float64(len(data.Y))
	cost := func(x []float64) (float64, []float64, error) {
		at := r.space.Point(x)
		fitted, err := r.objective.Checked(ctx, at, data, r.space.Want())
		if err != nil {
			return 0, nil, err
		}
		slope := r.space.Slope(at, fitted.Gradient)
		vec.Scale(slope, scale, slope)
		return scale * fitted.Objective, slope, ctx.Err()
	}
	return r.optimiser(Problem{
		Bounds: r.space.Bounds, Cost: cost, Start: r.space.Vector(start), Iterations: limit,
		Tolerance: tolerance.In(r.options), Report: func(done int) { r.Report(ctx, stage, done, limit) },
	})
}
