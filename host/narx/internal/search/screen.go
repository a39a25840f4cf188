package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	screenRows = 6000
	// screenMargin is the share of the error that longer lags, another delay or a further input must save.
	screenMargin = 0.01
	longestDelay = 2000
	// usualLead is how many rows beyond the delays start a held-out run, if the record can spare them.
	usualLead = 50
)

// screen compares lags by the held-out errors of least-squares linear models.
type screen struct {
	*search
	validation folds.Divided
	losses     map[string]float64
}

// screening is what linear models say of a record.
type screening struct {
	orders    lags.Orders
	long      lags.Orders // the most lags that still predict about as well as any
	deadTimes []int       // the delays before which an input has no effect at all
	model     *arx.Model  // on the standardised record; nil if there is none
	residual  float64     // the least one-step variance among the outputs, in scaled units
}

// screen finds the delays, the orders and the idle inputs by linear models, settles how candidates are to be
// judged, and divides the record into folds. It leaves no folds if the rows are too few.
func (s *search) screen(ctx context.Context) error {
	stretches := folds.Stretches(s.record)
	rows, typical := folds.Total(stretches), folds.TypicalLength(stretches)
	c, best := s.newScreen(s.lags.Deepest(min(rows/4, typical/3, longestDelay))), s.lags.Uniform(s.engine.Defaults.Orders[0])
	latest := 0
	for input := 0; input < len(best.Delays) && len(c.validation.Folds) > 0 && ctx.Err() == nil; input++ {
		best = best.WithDelay(input, c.likelyDelay(best, input))
		latest = max(latest, best.Delays[input])
	}
	// All candidates start their runs this far in, so that they are scored on the same rows.
	lead := s.lags.Deepest(min(rows/10, typical/4, usualLead) + latest - 1)
	if s.menu.onlyHidden && !s.lags.IsOpen() {
		lead += min(rows/10, usualLead)
	}
	if s.menu.sparse { // A run starts from a few values.
		lead = max(lead, s.lags.Deepest(min(rows/10, 3*folds.Spacing(s.record))))
	}
	run := s.runLength(stretches)
	s.slow, s.validation = run >= searchRows/4, folds.Division{Lead: lead, Rows: searchRows, Scored: searchScored, Run: run, Scattered: s.lags.Static() && !s.menu.onlyHidden}.Divide(s.record)
	if len(s.validation.Folds) == 0 {
		return ctx.Err()
	}
	c = s.newScreen(lead)
	delays := best
	best = c.bestLags(ctx, best)
	if s.controlled {
		if s.predictive = s.predictive || c.rmse(s.lags.LayoutOf(best), false) > tolerableDisturbance; s.predictive {
			c = s.newScreen(lead)
			best = c.bestLags(ctx, delays)
			s.linearError = c.rmse(s.lags.LayoutOf(best), false)
		}
	}
	best = c.dropIdle(ctx, best)
	s.linear = screening{orders: best, long: c.longest(best), deadTimes: c.deadTimes(best), residual: c.residual(s.lags.LayoutOf(best), slices.Min)}
	if m, err := arx.Fit(s.lags.LayoutOf(best), c.segments(c.validation.Record.Experiments, 0)); err == nil {
		s.linear.model = &m
	}
	return ctx.Err()
}

func (s *search) newScreen(lead int) screen {
	d := folds.Division{Lead: lead, Rows: screenRows, Scored: screenRows, Scattered: s.lags.Static()}
	return screen{s, d.Divide(s.record), map[string]float64{}}
}

// runLength returns the most steps in a held-out run. It is 0, for the usual number, unless an output takes
// so long to forget itself that such a run would not show a drift.
func (s *search) runLength(stretches []model.Span) (steps int) {
	const usual, multiple = 1000, 8
	if len(stretches) == 0 {
		return 0
	}
	longest := slices.MaxFunc(stretches, func(a, b model.Span) int { return a.Len() - b.Len() })
	columns := s.scaled.RowRange(longest.From, longest.To).Transposed()
	for j := s.record.Inputs; j < columns.Rows; j++ {
		y := columns.Row(j)
		for lag := usual / multiple; lag < len(y)/multiple && vec.Dot(y[lag:], y[:len(y)-lag]) > vec.Dot(y, y)/math.E; lag += lag / 4 {
			steps = max(steps, multiple*lag)
		}
	}
	return min(steps, searchRows/4)
}

func (c screen) bestLags(ctx context.Context, o lags.Orders) lags.Orders {
	if !c.lags.IsOpen() {
		return o
	}
	o = c.bestOrders(ctx, o)
	for input := range o.Delays {
		o = c.bestDelay(ctx, o, input)
	}
	return c.bestOrders(ctx, o)
}

// longest returns the highest equal orders whose predictions are nearly the best. Free runs over a
// disturbed record favour few lags by chance, and a long model has the least bias.
func (c screen) longest(o lags.Orders) (long lags.Orders) {
	const nearly = 1.08
	long, least := o, math.Inf(1)
	for _, n := range c.engine.Defaults.Orders {
		candidate := o.WithCounts(n, n)
		loss := c.rmse(c.lags.LayoutOf(candidate), true)
		if least = min(least, loss); loss <= least*nearly && !math.IsInf(loss, 1) {
			long = candidate
		}
	}
	return long
}

// dropIdle takes out of the search, one at a time, the inputs without which a linear model does as well,
// even one that reads their squares.
func (c screen) dropIdle(ctx context.Context, o lags.Orders) lags.Orders {
	whole, dropped := c.unpenalised(c.lags.LayoutOf(o)), false
	without := func(input int) float64 {
		if !c.lags.CanDrop(input) || math.IsInf(whole, 1) || ctx.Err() != nil {
			return math.Inf(1)
		}
		return c.unpenalised(c.lags.Without(input).LayoutOf(o))
	}
	// The least missed goes first, so that of two inputs that move together the real one stays.
	losses, order := make([]float64, len(o.Delays)), make([]int, len(o.Delays))
	for input := range losses {
		losses[input] = without(input)
	}
	floats.ArgsortStable(losses, order)
	for _, input := range order {
		if loss := without(input); loss < whole*(1+screenMargin) && !c.actsSquared(o, input, loss) && !c.actsSlowly(o, input) {
			c.lags, whole, dropped = c.lags.Without(input), min(whole, loss), true
		}
	}
	if dropped {
		return c.bestOrders(ctx, o)
	}
	return o
}

// actsSlowly reports whether the free runs of a stable plant miss an input, where predictions judge and do not.
func (c screen) actsSlowly(o lags.Orders, input int) bool {
	const clearly = 1.05
	return c.predictive && c.linearError < 1 && c.rmse(c.lags.Without(input).LayoutOf(o), false) > clearly*c.linearError
}

// actsSquared reports whether an input's square clearly lowers the loss that there is without the input.
func (c screen) actsSquared(o lags.Orders, input int, without float64) bool {
	const clearly = 1.05
	other := *c.search
	other.scaled, c.search = other.scaled.Clone(), &other
	for t := range other.scaled.Rows {
		other.scaled.Row(t)[input] *= other.scaled.At(t, input)
	}
	return clearly*c.unpenalised(c.lags.LayoutOf(o.WithDelay(input, 1))) < without
}

// bestDelay tries each earlier start of an input's lags that is near, no delay, and one step later.
// An input that acts within the same step is tried last, so that it must be clearly better.
func (c screen) bestDelay(ctx context.Context, o lags.Orders, input int) lags.Orders {
	const steps = 6
	candidates, delay := []lags.Orders{o}, o.Delays[input]
	for d := delay - 1; d >= 0 && c.lags.DelayIsOpen(input); d-- {
		if d <= 1 || d >= delay-steps {
			wider := o.WithDelay(input, d)
			wider.NB += delay - d
			candidates = append(candidates, o.WithDelay(input, d), wider)
		}
	}
	return c.best(ctx, append(candidates, o.WithDelay(input, delay+1)))
}

// bestOrders tries equal orders, and then each order with the other held.
func (c screen) bestOrders(ctx context.Context, o lags.Orders) lags.Orders {
	for _, vary := range []func(n int) lags.Orders{
		func(n int) lags.Orders { return o.WithCounts(n, n) },
		func(n int) lags.Orders { return o.WithCounts(o.NA, n) },
		func(n int) lags.Orders { return o.WithCounts(n, o.NB) },
	} {
		var candidates []lags.Orders
		for _, n := range c.engine.Defaults.Orders {
			candidates = append(candidates, vary(n))
		}
		o = c.best(ctx, append(candidates, o))
	}
	return o
}

// best returns the first candidate whose loss is within the margin of the least.
func (c screen) best(ctx context.Context, candidates []lags.Orders) lags.Orders {
	losses := make([]float64, len(candidates))
	for i, o := range candidates {
		layout := c.lags.LayoutOf(o)
		key := fmt.Sprint(layout)
		if _, known := c.losses[key]; !known && ctx.Err() == nil {
			c.losses[key] = c.loss(layout)
		}
		losses[i] = c.losses[key]
	}
	least := slices.Min(losses)
	return candidates[slices.IndexFunc(losses, func(loss float64) bool { return loss <= least*(1+screenMargin) })]
}

// loss returns the geometric mean of the outputs' held-out errors, raised for each regressor.
func (c screen) loss(layout sdk.Layout) float64 {
	return c.unpenalised(layout) * (1 + 2*regressorMargin*float64(layout.Dim()))
}

func (c screen) unpenalised(layout sdk.Layout) float64 { return c.rmse(layout, c.predictive) }

func (c screen) rmse(layout sdk.Layout, oneStep bool) float64 {
	return math.Sqrt(geometricMean(c.errors(layout, oneStep)))
}

// errors returns each output's mean squared error on the held-out rows, one step ahead or in free runs. It is
// nil for a layout that the rows cannot support.
func (c screen) errors(layout sdk.Layout, oneStep bool) []float64 {
	if !c.admits(layout, len(c.menu.linearKernels) > 0) || len(c.validation.Folds) == 0 {
		return nil
	}
	squares, lead, rows := make([]float64, layout.Outputs), c.validation.Lead, 0.0
	for _, f := range c.validation.Folds {
		m, err := arx.Fit(layout, c.segments(f.Training.Experiments, 0))
		if err != nil {
			return nil
		}
		for _, run := range c.segments(f.Held.Experiments, 0) {
			var means linalg.Matrix
			if oneStep {
				means = m.Predict(run, 1).Mean
			} else {
				means = m.Means(run, lead)
			}
			for o := range squares {
				for t := lead; t < run.Rows; t++ {
					e := run.At(t, layout.Inputs+o) - means.At(o, t)
					squares[o] += e * e
				}
			}
			rows += float64(run.Rows - lead)
		}
	}
	if vec.Scale(squares, 1/rows, squares); !vec.Finite(squares) {
		return nil
	}
	return squares
}

// residual fits the rows after the lead, which are the same for every layout, and pools the outputs'
// one-step variances.
func (c screen) residual(layout sdk.Layout, pool func([]float64) float64) float64 {
	m, err := arx.Fit(layout, c.segments(c.validation.Record.Experiments, max(c.validation.Lead-layout.MaxLag(), 0)))
	if err != nil {
		return 1
	}
	variances := make([]float64, layout.Outputs)
	for o := range variances {
		variances[o] = m.Noise[o][o]
	}
	return pool(variances)
}

// geometricMean weighs outputs alike whatever their units. It is +Inf for no values.
func geometricMean(values []float64) float64 {
	if len(values) == 0 {
		return math.Inf(1)
	}
	var sum float64
	for _, v := range values {
		sum += math.Log(max(v, math.SmallestNonzeroFloat64))
	}
	return math.Exp(sum / float64(len(values)))
}
