package narx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/arx"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Structure is everything about a model that is chosen and not trained.
// Zero values, but for the layout, stand for the engine's defaults.
type Structure struct {
	Layout        sdk.Layout
	Kernel        string // an expression, such as "linear + matern52"
	Approximation string // a name, with arguments or without
	Inducing      int
	Noise         string // the noise variance in scaled units, as a parameter is set: "fixed(0.01)"
	Jitter        float64
	Unscaled      bool // leaves the columns in their own units

	// Start is a model of the same layout and kernel to go on from. Its scaling is kept.
	Start *Model
	// Hold keeps the parameters and inducing inputs where they start, and fits only q(v).
	Hold bool
}

// Fit trains a model on the record's gap-free stretches.
func (e Engine) Fit(ctx context.Context, r Record, s Structure) (*Model, error) {
	m, segments, err := prepare(r, s)
	if err != nil {
		return nil, err
	}
	req, err := e.fitRequest(ctx, m, r.Signals, s)
	if err != nil {
		return nil, err
	}
	approximation, err := e.choose(ctx, sdk.KindApproximation, s.Approximation, e.Defaults.Approximations, req.Kernel,
		sdk.SizeRequest{Rows: m.Rows, Inducing: req.Inducing, Dim: m.Layout.Dim(), Outputs: m.Layout.Outputs})
	if err != nil {
		return nil, err
	}
	req.Job, req.Segments = approximation.job, segments
	resp, err := approximation.Fit(ctx, req)
	if err != nil {
		return nil, e.Plugins.Explain(ctx, approximation.Info, err)
	}
	for _, f := range resp.Outputs {
		m.Outputs = append(m.Outputs, Output{Posterior: f.Posterior, Objective: f.Objective, Iterations: f.Iterations, Stop: f.Stop})
	}
	if err := m.checkOutputs(); err != nil {
		return nil, e.Plugins.Blame(approximation.Info, err)
	}
	if m.Approximation, err = e.record(ctx, approximation.Info, req.Options); err != nil {
		return nil, err
	}
	for o := range m.Outputs {
		if m.Outputs[o].Probes, err = probe(ctx, req.Kernel, m.Outputs[o].Posterior); err != nil {
			return nil, e.Plugins.Explain(ctx, approximation.Info, err)
		}
	}
	// The baseline only adds to reports, so a model whose rows cannot support one goes without.
	if linear, err := arx.Fit(m.Layout, segments); err == nil {
		m.Linear = &linear
	}
	return m, nil
}

// fitRequest connects the kernel, notes it in m, and fills in all but the job and the data.
func (e Engine) fitRequest(ctx context.Context, m *Model, signals []Signal, s Structure) (req sdk.FitRequest, err error) {
	req = sdk.FitRequest{Layout: m.Layout, Hold: s.Hold, Jitter: cmp.Or(s.Jitter, e.Defaults.Jitter), Inducing: cmp.Or(s.Inducing, e.Defaults.Inducing)}
	if req.Inducing < 1 || req.Inducing > MaxInducing {
		return req, fmt.Errorf("inducing must be between 1 and %d, not %d", MaxInducing, req.Inducing)
	}
	if req.Jitter <= 0 {
		return req, fmt.Errorf("jitter must be above 0, not %g", req.Jitter)
	}
	req.Inducing = min(req.Inducing, m.Rows)
	m.Kernel.Text = cmp.Or(s.Kernel, e.Defaults.Kernels[0])
	req.Kernel, req.Params, err = e.Kernel(ctx, m.Kernel.Text, m.Layout.Dim(), func(on string) ([]int, error) {
		return chooseRegressors(m.Layout, signals, on)
	})
	if err != nil {
		return req, err
	}
	m.scaleGiven(req.Kernel, req.Params)
	m.Kernel.Products = req.Kernel.Products
	for _, t := range req.Kernel.Terms {
		component, err := e.record(ctx, t.Info, t.Options)
		if err != nil {
			return req, err
		}
		m.Kernel.Terms = append(m.Kernel.Terms, Term{component, t.Columns, t.Info.Parameters})
	}
	if s.Start != nil {
		for _, p := range s.Start.Posteriors() {
			req.Start, req.Jitter = append(req.Start, p), max(req.Jitter, p.Jitter)
		}
	}
	req.Noise, err = noiseHyper(m, s.Noise)
	return req, err
}

func noiseHyper(m *Model, text string) (sdk.Hyper, error) {
	low, high := math.Inf(1), 0.0 // of the outputs' mean squares, which are 1 unless they are unscaled
	for _, c := range m.Columns[m.Layout.Inputs:] {
		variance, mean := c.Variance/(c.Scale*c.Scale), (c.Mean-c.Offset)/c.Scale
		low, high = min(low, variance), max(high, variance+mean*mean)
	}
	noise := []sdk.Hyper{{Value: 0.1 * low, Min: 1e-10 * low, Max: 10 * high}}
	if text != "" {
		if err := expr.SetHypers(noise, text); err != nil {
			return noise[0], fmt.Errorf("noise: %w", err)
		}
	}
	return noise[0], nil
}

// prepare returns a model with what the data alone settles, and the scaled segments.
func prepare(r Record, s Structure) (*Model, []linalg.Matrix, error) {
	if err := checkLayout(s.Layout); err != nil {
		return nil, nil, err
	}
	m, lag := &Model{Layout: s.Layout}, s.Layout.MaxLag()
	var segments []linalg.Matrix
	longest := 0
	for _, span := range r.Segments() {
		if longest = max(longest, span.Len()); span.Len() > lag {
			segments = append(segments, r.rows(span))
		}
	}
	if m.Rows = s.Layout.Rows(segments); m.Rows < s.Layout.Dim()+2 {
		return nil, nil, dataErrorf("too few rows: %d regressors need at least %d complete rows after the first %d, and there are %d (the longest stretch without a gap has %d rows); give more data or use fewer lags",
			s.Layout.Dim(), s.Layout.Dim()+2, lag, m.Rows, longest)
	}
	for j, signal := range r.Signals {
		c, err := describeColumn(signal, segments, j, j >= r.Inputs)
		if err != nil {
			return nil, nil, dataErrorf("column %q %w", signal.Name, err)
		}
		if s.Start != nil {
			c.Offset, c.Scale = s.Start.Columns[j].Offset, s.Start.Columns[j].Scale
		} else if s.Unscaled {
			c.Offset, c.Scale = 0, 1
		}
		m.Columns = append(m.Columns, c)
	}
	m.Tail, m.Fingerprints = r.tail(lag), fingerprints(segments, r.Inputs)
	for i, segment := range segments {
		segments[i] = m.Scaled(segment)
	}
	return m, segments, nil
}

func describeColumn(signal Signal, segments []linalg.Matrix, j int, isOutput bool) (Column, error) {
	var values []float64
	for _, s := range segments {
		for i := range s.Rows {
			values = append(values, s.At(i, j))
		}
	}
	c := Column{Signal: signal, Min: floats.Min(values), Max: floats.Max(values)}
	c.Mean, c.Variance = stat.PopMeanVariance(values, nil)
	c.Offset, c.Scale = c.Mean, math.Sqrt(c.Variance)
	switch {
	case c.Min == c.Max && isOutput:
		return c, fmt.Errorf("is constant (%g), so there is nothing to learn; choose another output or other rows", c.Min)
	case c.Min == c.Max:
		c.Offset, c.Scale, c.Variance = c.Min, cmp.Or(math.Abs(c.Min), 1), 0
	case !(c.Scale > 1e-140 && c.Scale < 1e140):
		return c, errors.New("has values too large or too small to square; change its unit")
	}
	return c, nil
}

// tail returns the last n rows in use, with NaN for those that the last experiment lacks.
func (r Record) tail(n int) linalg.Matrix {
	tail := gaps(n, len(r.Signals))
	last := r.Experiments[len(r.Experiments)-1]
	have := min(n, last.Len())
	tail.RowRange(n-have, n).CopyFrom(r.rows(Span{last.To - have, last.To}))
	return tail
}

func gaps(rows, columns int) linalg.Matrix {
	m := linalg.New(rows, columns)
	floats.AddConst(math.NaN(), m.Data)
	return m
}
