package rollout

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// Path is the course of a model that is fed its own means, at the reported steps.
type Path struct {
	// Points is steps × dim or, with a wiring, steps × curves. It is finite even where a run has diverged.
	Points    linalg.Matrix
	Means     linalg.Matrix // outputs × steps; +Inf where a run has diverged
	Variances [][]float64   // by Gaussian process, the latent one at each of its points

	curves bool
}

// PointsOf returns the points at which one Gaussian process was read.
func (p Path) PointsOf(process int) linalg.Matrix {
	if p.curves {
		return p.Points.Slice(0, p.Points.Rows, process, process+1).Clone()
	}
	return p.Points
}

// follower is what the workers of one call to FollowMeans share.
type follower struct {
	sdk.SimulateRequest
	Path
	models    models
	weights   [][]float64   // L⁻ᵀμ for each Gaussian process
	tables    []plant.Curve // with a wiring, the curves' means
	positions []int
	meter     meter
}

// FollowMeans feeds back each step's mean, k(z, Z)·L⁻ᵀμ, and no noise. Runs go side by side, so that
// one call to the kernel serves many. The curves of a wiring are read from tables, as far as those reach.
func FollowMeans(ctx context.Context, req sdk.SimulateRequest) (Path, error) {
	return followMeans(ctx, req, func(f *follower) (err error) {
		f.Variances = make([][]float64, len(f.models))
		for i := 0; err == nil && i < len(f.models); i++ { // Only the means are sequential.
			m := f.models[i]
			_, f.Variances[i], err = m.Predict(ctx, m.kernels.Pool, m.Posterior, f.PointsOf(i))
		}
		return err
	})
}

// followMeans calls finish on the path, while the models are open.
func followMeans(ctx context.Context, req sdk.SimulateRequest, finish func(*follower) error) (path Path, err error) {
	if err := check(req); err != nil {
		return path, err
	}
	// Longest first: runs of like length share a batch, and those still going are its first lanes.
	order := make([]int, len(req.Runs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return req.Runs[b].Steps - req.Runs[a].Steps })
	workers := max(min(req.Workers, len(order)), 1)
	batches := slices.Collect(slices.Chunk(order, max(min(ceilDiv(len(order), workers), mostLanes), 1)))

	f := &follower{SimulateRequest: req, positions: positions(req.Runs)}
	dim := req.Layout.Dim()
	if f.curves = req.Wiring != nil; f.curves {
		dim = req.Wiring.Curves()
	}
	f.Points, f.Path.Means = linalg.New(req.Reported(), dim), linalg.New(req.Layout.Outputs, req.Reported())
	f.meter.total = totalSteps(req.Runs)
	if f.models, err = openModels(ctx, req, max(workers, min(req.Workers, gp.Chunks(req.Reported())))); err != nil {
		return path, err
	}
	defer func() { f.models.close(err) }()
	for _, m := range f.models {
		if f.weights = append(f.weights, m.Weights(m.Mean)); f.curves {
			table, err := plant.Tabulate(m.kernels.Pool[0], m.Inducing, f.weights[m.Output])
			if err != nil {
				return path, err
			}
			f.tables = append(f.tables, table)
		}
	}
	err = each(ctx, workers, len(batches), func(ctx context.Context, worker, i int) error {
		return f.follow(ctx, worker, batches[i])
	})
	if err == nil {
		err = finish(f)
	}
	return f.Path, err
}

func (f *follower) follow(ctx context.Context, worker int, runs []int) error {
	l := newLanes(f.SimulateRequest, len(runs))
	for lane, i := range runs {
		l.start(lane, f.Runs, i)
	}
	for step := 0; step < l.runs[0].Steps; step++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		for l.runs[len(runs)-1].Steps <= step {
			runs = runs[:len(runs)-1]
		}
		if err := f.predict(l, worker, step, len(runs)); err != nil {
			return err
		}
		for lane, i := range runs {
			l.settle(lane, step)
			if skip := l.runs[lane].Skip; step >= skip {
				f.record(l, lane, f.positions[i]+step-skip)
			}
		}
		f.meter.add(ctx, len(runs))
	}
	return nil
}

// predict sets what is drawn for the first count lanes.
func (f *follower) predict(l *lanes, worker, step, count int) (err error) {
	if !slices.Contains(l.alive[:count], true) {
		return nil
	}
	for lane := range count {
		l.load(lane, step)
	}
	for output, m := range f.models {
		var k linalg.Matrix
		for lane, drawn := 0, l.drawn.Row(output); lane < count; lane++ {
			if z := l.points[output].At(lane, 0); f.curves && f.tables[output].Covers(z) {
				drawn[lane], _ = f.tables[output].At(z)
				continue
			}
			if k.Rows == 0 {
				if k, err = m.kernels.Pool[worker].Block(l.points[output].RowRange(0, count), m.Inducing); err != nil {
					return err
				}
			}
			drawn[lane] = vec.Dot(k.Row(lane), f.weights[output])
		}
		if err := m.Priors[worker].Add(l.drawn.Row(output), l.points[output].RowRange(0, count)); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) record(l *lanes, lane, position int) {
	// A regressor fills the row at once, and curves give one value each.
	for rest, i := f.Points.Row(position), 0; l.alive[lane] && len(rest) > 0; i++ {
		rest = rest[copy(rest, l.points[i].Row(lane)):]
	}
	for output := range f.Path.Means.Rows {
		f.Path.Means.Set(output, position, l.values.At(output, lane))
	}
}
