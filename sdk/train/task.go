// Package train holds what approximations share: a task for each output, starting values, bounded
// parameters and their optimisation. With [Plan.Fit], an approximation is only an [Objective].
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/priormean"
)

// Task is the training of one output.
type Task struct {
	Data  Data
	Start sdk.Posterior // Mean and Root are set only where the request gave them
	Key   sdk.Key

	hypers []sdk.Hyper // the kernel's, then the noise, with the request's Start and Hold applied
	roles  []sdk.Role  // of the kernel's
	held   bool
	label  string
}

// Report passes on the progress of one stage of the task.
func (t Task) Report(ctx context.Context, stage string, done, total int) {
	sdk.Report(ctx, sdk.Progress{Stage: t.label + stage, Done: int64(done), Total: int64(total)})
}

// Outputs calls fit for each output in turn. If sparse, a task starts with inducing inputs: those
// of the request's Start, or else centres of the regressors. For an output with a mean function, it calls fit a few
// times, each with the residuals as the targets, so an approximation that is built on it may offer [sdk.Means].
func Outputs(
	ctx context.Context, req sdk.FitRequest, sparse bool, fit func(Task) (sdk.Fitted, error),
) (sdk.FitResponse, error) {
	return sideBySide(ctx, req, sparse, 1, func(_ int, t Task) (sdk.Fitted, error) { return fit(t) })
}

// sideBySide is Outputs in some lanes, each of which takes one output at a time.
func sideBySide(
	ctx context.Context,
	req sdk.FitRequest,
	sparse bool,
	lanes int,
	fit func(lane int, t Task) (sdk.Fitted, error),
) (sdk.FitResponse, error) {
	if err := check(req, sparse); err != nil {
		return sdk.FitResponse{}, err
	}
	x, y := req.Layout.Build(req.Segments)
	centres := sync.OnceValues(func() (linalg.Matrix, error) {
		return Centres(ctx, x, req.Inducing, sdk.Key(req.Seed), req.Workers)
	})
	fitted, failures := make([]sdk.Fitted, y.Rows), make([]error, y.Rows)
	err := parallel.Each(ctx, lanes, y.Rows, func(lane, o int) error {
		t, err := newTask(req, o, Data{X: x, Y: y.Row(o)})
		if err == nil && sparse && t.Start.Inducing.Rows == 0 {
			t.Start.Inducing, err = centres()
		}
		if err == nil {
			fitted[o], err = withMean(ctx, req, o, t, func(t Task) (sdk.Fitted, error) { return fit(lane, t) })
		}
		if err != nil {
			failures[o] = fmt.Errorf("%s%w", t.label, err)
		}
		return err
	})
	if err != nil { // The first output's failure is the one that any number of lanes would meet.
		return sdk.FitResponse{}, cmp.Or(cmp.Or(failures...), err)
	}
	return sdk.FitResponse{Outputs: fitted}, nil
}

func check(req sdk.FitRequest, sparse bool) error {
	lacksInducing := func(p sdk.Posterior) bool { return p.Inducing.Rows == 0 }
	switch {
	case req.Layout.Rows(req.Segments) == 0:
		return errors.New("no row is left after the lags; give more rows or fewer lags")
	case len(req.Params) != len(req.Kernel.Hypers()):
		return fmt.Errorf("the kernel takes %d parameters, not %d", len(req.Kernel.Hypers()), len(req.Params))
	case len(req.Start) != 0 && len(req.Start) != req.Layout.Outputs:
		return fmt.Errorf("%d starting posteriors were given for %d outputs", len(req.Start), req.Layout.Outputs)
	case sparse && req.Inducing < 1 && (len(req.Start) == 0 || slices.ContainsFunc(req.Start, lacksInducing)):
		return errors.New("at least 1 inducing input is needed")
	}
	for _, m := range req.Means {
		if err := priormean.Check(m, req.Layout); err != nil {
			return err
		}
	}
	return nil
}

func newTask(req sdk.FitRequest, output int, data Data) (Task, error) {
	t := Task{
		Data: data, Key: sdk.Key(req.Seed).With(output), held: req.Hold,
		hypers: append(slices.Clone(req.Params), req.Noise), roles: roles(req.Kernel),
	}
	if req.Layout.Outputs > 1 {
		t.label = fmt.Sprintf("output %d: ", output+1)
	}
	if len(req.Start) > 0 {
		if err := t.resume(req.Start[output]); err != nil {
			return t, err
		}
	}
	for i := range t.hypers {
		h := &t.hypers[i]
		if h.Fixed = h.Fixed || req.Hold; !h.Fixed {
			h.Value, h.Fixed = clamp(h.Value, h.Min, h.Max), h.Min == h.Max
		}
	}
	t.Start.Jitter = req.Jitter
	t.Start = t.at(func(_ int, h sdk.Hyper) float64 { return h.Value })
	if t.Start.Noise <= 0 {
		return t, fmt.Errorf("the noise variance is %g; give a value above 0", t.Start.Noise)
	}
	return t, nil
}

// resume takes over each part of start that is set.
func (t *Task) resume(start sdk.Posterior) error {
	m := start.Inducing.Rows
	if len(start.Params) != 0 && len(start.Params) != len(t.roles) ||
		m > 0 && start.Inducing.Cols != t.Data.X.Cols ||
		len(start.Mean) > 0 && (len(start.Mean) != m || start.Root.Rows != m || start.Root.Cols != m) {
		return errors.New("the starting posterior belongs to another kernel or other regressors")
	}
	t.Start = start
	for i, v := range start.Params {
		t.hypers[i].Value, t.hypers[i].Given = v, true
	}
	if noise := &t.hypers[len(t.roles)]; start.Noise > 0 {
		noise.Value, noise.Given = start.Noise, true
	}
	return nil
}

// at returns the start with other values for the kernel's parameters and the noise.
func (t Task) at(value func(i int, h sdk.Hyper) float64) sdk.Posterior {
	values := make([]float64, len(t.hypers))
	for i, h := range t.hypers {
		values[i] = value(i, h)
	}
	return withValues(t.Start, values)
}

func withValues(p sdk.Posterior, values []float64) sdk.Posterior {
	n := len(values) - 1
	p.Params, p.Noise = values[:n:n], values[n]
	return p
}

func valuesOf(params []float64, noise float64) []float64 { return append(slices.Clone(params), noise) }

func roles(expr sdk.KernelExpr) []sdk.Role {
	var all []sdk.Role
	for _, term := range expr.Terms {
		for _, p := range term.Info.Parameters {
			all = append(all, slices.Repeat([]sdk.Role{p.Role}, p.Len(len(term.Columns)))...)
		}
	}
	return all
}

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }
