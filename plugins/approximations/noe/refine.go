package noe

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

const (
	mostFolds  = 3
	fewestRuns = 6    // where the rows allow
	manyRows   = 8000 // from here on, one fold of every eighth run can judge alone
	patience   = 10   // steps without a gain on the held-out runs
	progress   = 2e-3 // the least such gain, as a share of the squared error
)

// fold is a descent on some runs, which the others judge.
type fold struct {
	descent
	held []bool // by run
}

// divide splits a path over all runs.
func (f *fold) divide(p path) (training, held path) {
	var parts [2][]*course
	for i, run := range p.runs {
		if f.held[i] {
			parts[1] = append(parts[1], run)
		} else {
			parts[0] = append(parts[0], run)
		}
	}
	return f.newPath(p.mean, parts[0]), f.newPath(p.mean, parts[1])
}

// refine replaces q(v) of each output, and its noise where that is free.
func (m *model) refine(ctx context.Context, sweep *sparse.Sweep, fitted []sdk.Fitted) error {
	runs := m.cut()
	if len(runs) < mostFolds {
		return nil
	}
	folds := m.split(len(runs))
	starts := make([][]float64, len(folds))
	for k, f := range folds {
		var err error
		if starts[k], err = m.start(ctx, sweep, runs, f.held); err != nil {
			return err
		}
	}
	means, err := m.descend(ctx, folds, starts, runs)
	if err != nil {
		return err
	}
	p, err := m.combine(ctx, means, runs)
	if err != nil {
		return err
	}
	return m.conclude(ctx, p, fitted)
}

// cut divides each segment into runs of about equal length, and keeps as many as are allowed.
func (m *model) cut() (runs []sdk.Run) {
	lag := m.Layout.MaxLag()
	longest := max(min(horizon.In(m.Options), (m.Layout.Rows(m.Segments)+fewestRuns-1)/fewestRuns), 2)
	for i, s := range m.Segments {
		rows := s.Rows - lag
		for k, count := 0, (rows+longest-1)/longest; k < count; k++ {
			from, to := rows*k/count, rows*(k+1)/count
			runs = append(runs, sdk.Run{Segment: i, Start: lag + from, Steps: to - from})
		}
	}
	kept := make([]sdk.Run, min(len(runs), max(len(runs)*mostRows.In(m.Options)/m.Layout.Rows(m.Segments), fewestRuns)))
	for i := range kept {
		kept[i] = runs[i*len(runs)/len(kept)]
	}
	return kept
}

func (m *model) split(runs int) []*fold {
	count, every := mostFolds, mostFolds
	if m.Layout.Rows(m.Segments) >= manyRows {
		count, every = 1, min(8, runs)
	}
	folds := make([]*fold, count)
	for k := range folds {
		folds[k] = &fold{descent: m.newDescent(), held: make([]bool, runs)}
		for i := every - 1 - k; i < runs; i += every {
			folds[k].held[i] = true
		}
	}
	return folds
}

// start returns the means that the request gives, or else those that predict one step ahead the rows
// that are not held out.
func (m *model) start(
	ctx context.Context, sweep *sparse.Sweep, runs []sdk.Run, held []bool,
) (mean []float64, err error) {
	var pieces []linalg.Matrix
	for i, run := range runs {
		if !held[i] {
			pieces = append(pieces, m.Segments[run.Segment].RowRange(run.Start-m.Layout.MaxLag(), run.Start+run.Steps))
		}
	}
	x, y := m.Layout.Build(pieces)
	for o, out := range m.outputs {
		if len(m.Start) > 0 && len(m.Start[o].Mean) > 0 && !m.Hold {
			mean = append(mean, m.Start[o].Mean...)
			continue
		}
		priors := make([]float64, x.Rows)
		if err := out.priors[0].Add(priors, x); err != nil {
			return nil, err
		}
		vec.Axpy(-1, priors, y.Row(o))
		out.Noise = 1
		sums, err := sweep.Sum(ctx, sparse.Pass{At: out.Posterior, Data: train.Data{X: x, Y: y.Row(o)}})
		if err != nil {
			return nil, err
		}
		own, err := oneStepMean(sweep.On, sums)
		if err != nil {
			return nil, err
		}
		mean = append(mean, own...)
	}
	return mean, nil
}

// oneStepMean conditions on sums taken with unit noise. It estimates the noise afresh, since one that is
// held may be that of free runs.
func oneStepMean(on linalg.Parallel, sums sparse.Sums) (mean []float64, err error) {
	noise := 1e-6 * sums.YY / sums.Rows
	for range 4 {
		p, b := sums.P.Clone(), slices.Clone(sums.B)
		vec.Scale(p.Data, 1/noise, p.Data)
		vec.Scale(b, 1/noise, b)
		q, err := sparse.Condition(on, p, b)
		if err != nil {
			return nil, err
		}
		misfit := sums.YY - vec.Dot(sums.B, q.Mean) - noise*vec.Dot(q.Mean, q.Mean)
		mean, noise = q.Mean, max((misfit+sums.Unexplained)/sums.Rows, 1e-12*sums.YY/sums.Rows)
	}
	return mean, nil
}

// descend steps the folds together, and returns their means at the step with the least held-out error.
func (m *model) descend(
	ctx context.Context, folds []*fold, means [][]float64, runs []sdk.Run,
) (best [][]float64, err error) {
	limit := steps.In(m.Options)
	report := func(done int) {
		sdk.Report(ctx, sdk.Progress{Stage: "refining on free runs", Done: int64(done), Total: int64(limit)})
	}
	defer report(limit)
	going, least, lastGain := slices.Clone(folds), math.Inf(1), 0
	for step := 0; ; step++ {
		report(step)
		paths, err := m.simulate(ctx, means, runs)
		if err != nil {
			return nil, err
		}
		for k, f := range going {
			if step == 0 {
				f.moveTo(f.divide(paths[k]))
			} else {
				f.consider(f.divide(paths[k]))
			}
		}
		current, score := m.standing(folds)
		if score < least-progress {
			lastGain = step
		}
		if score < least {
			best, least = current, score
		}
		going = slices.DeleteFunc(going, func(f *fold) bool { return f.method.Stop() != "" })
		if len(going) == 0 || step == limit || step-lastGain == patience {
			return best, nil
		}
		means = make([][]float64, len(going))
		for k, f := range going {
			if means[k], err = f.propose(ctx); err != nil {
				return nil, err
			}
		}
	}
}

// standing returns the folds' means, and a score of their held-out errors.
func (m *model) standing(folds []*fold) (means [][]float64, score float64) {
	errors := make([]float64, len(m.outputs))
	for _, f := range folds {
		vec.Axpy(1, f.judged, errors)
		means = append(means, f.at.mean)
	}
	return means, meanLog(errors)
}

func meanLog(errors []float64) (mean float64) {
	for _, e := range errors {
		mean += math.Log(max(e, leastVariance)) / float64(len(errors))
	}
	return mean
}

// combine returns the path of the folds' average, which has seen every run and varies less than any one
// of them. Means that are far apart need not average to a good one, so a fold that is better wins.
func (m *model) combine(ctx context.Context, means [][]float64, runs []sdk.Run) (path, error) {
	average := make([]float64, m.size)
	for _, mean := range means {
		vec.Axpy(1/float64(len(means)), mean, average)
	}
	if len(means) > 1 {
		means = append(means, average)
	}
	paths, err := m.simulate(ctx, means, runs)
	if err != nil {
		return path{}, err
	}
	return slices.MinFunc(paths, func(a, b path) int { return cmp.Compare(meanLog(a.errors), meanLog(b.errors)) }), nil
}

// conclude stores the path's means, each output's block of the joint covariance, and the noise.
func (m *model) conclude(ctx context.Context, p path, fitted []sdk.Fitted) error {
	n, err := m.linearise(ctx, p, p.weights())
	if err != nil {
		return err
	}
	for o, out := range m.outputs {
		// Outputs are drawn independently, so each gets its covariance with the others held.
		block := n.Hessian.Slice(out.from, out.to, out.from, out.to)
		q, err := sparse.Condition(linalg.Parallel{Workers: m.Workers}, block, n.Pull[out.from:out.to])
		if err != nil {
			return err
		}
		posterior := &fitted[o].Posterior
		posterior.Mean, posterior.Root = p.mean[out.from:out.to], q.Root
		if !m.Hold && !m.Noise.Fixed {
			posterior.Noise = min(max(p.variance(o), posterior.Noise), m.Noise.Max)
		}
	}
	return nil
}
