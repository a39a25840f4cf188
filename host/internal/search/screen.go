package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/arx"
	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

const (
	screenRows = 6000
	// screenMargin is the share of the error that longer lags, or another delay, must save.
	screenMargin = 0.01
)

// screen compares lags by the held-out free runs of least-squares linear models.
type screen struct {
	*search
	validation validate.Divided
	scaled     linalg.Matrix
	losses     map[string]float64
}

// screening is what linear models say of a record.
type screening struct {
	orders   lags.Orders
	residual float64 // the least one-step variance among the outputs, in scaled units
}

func (s *search) screen(ctx context.Context) (screening, error) {
	c := screen{search: s, losses: map[string]float64{}, scaled: standardised(s.validation.Record)}
	c.validation = validate.Division{Lead: s.validation.Lead, Rows: screenRows, Scored: screenRows, Scattered: s.lags.Static()}.Divide(s.validation.Record)
	best := s.lags.Uniform(s.engine.Defaults.Orders[0])
	if s.lags.IsOpen() {
		for input := range best.Delays {
			best = best.WithDelay(input, c.likelyDelay(ctx, best, input))
		}
		best = c.bestOrders(ctx, best)
		for input := range best.Delays {
			best = c.bestDelay(ctx, best, input)
		}
		best = c.bestOrders(ctx, best)
	}
	return screening{best, c.residual(s.lags.LayoutOf(best), slices.Min)}, ctx.Err()
}

// likelyDelay slides a window of one input's lags, and returns where it best explains the next outputs.
func (c screen) likelyDelay(ctx context.Context, o lags.Orders, input int) int {
	const outputLags, window = 4, 2
	o.NA, o.NB = outputLags, window
	best, least := 1, math.Inf(1)
	for delay := 1; delay+window <= c.validation.Lead && c.lags.DelayIsOpen(input) && ctx.Err() == nil; delay++ {
		// A later delay must win by more than chance, or a periodic input would be read a period late.
		chance := 8 / float64(c.validation.Rows)
		if v := math.Log(c.residual(c.lags.LayoutOf(o.WithDelay(input, delay)), geometricMean)); v < least-chance {
			best, least = delay, v
		}
	}
	return best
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
	if !c.admits(layout) {
		return math.Inf(1)
	}
	squares, lead := make([]float64, layout.Outputs), c.validation.Lead
	for _, f := range c.validation.Folds {
		m, err := arx.Fit(layout, c.segments(f.Training, 0))
		if err != nil {
			return math.Inf(1)
		}
		for _, run := range c.segments(f.Held, 0) {
			means := m.FreeRun(run, lead).Mean
			for o := range squares {
				for t := lead; t < run.Rows; t++ {
					e := run.At(t, layout.Inputs+o) - means.At(o, t)
					squares[o] += e * e
				}
			}
		}
	}
	return math.Sqrt(geometricMean(squares)) * (1 + 2*regressorMargin*float64(layout.Dim()))
}

// residual fits the rows after the lead, which are the same for every layout, and pools the outputs'
// one-step variances.
func (c screen) residual(layout sdk.Layout, pool func([]float64) float64) float64 {
	m, err := arx.Fit(layout, c.segments(c.validation.Record, max(c.validation.Lead-layout.MaxLag(), 0)))
	if err != nil {
		return 1
	}
	variances := make([]float64, layout.Outputs)
	for o := range variances {
		variances[o] = m.Noise[o][o]
	}
	return pool(variances)
}

func (c screen) segments(r model.Record, skip int) (segments []linalg.Matrix) {
	for _, s := range r.Experiments {
		segments = append(segments, c.scaled.RowRange(s.From+skip, s.To))
	}
	return segments
}

// standardised returns the values with the rows in use scaled to mean 0 and variance 1.
func standardised(r model.Record) linalg.Matrix {
	scaled := linalg.New(r.Values.Rows, r.Values.Cols)
	for j := range r.Signals {
		var used []float64
		column := r.Column(j)
		for _, s := range r.Experiments {
			used = append(used, column[s.From:s.To]...)
		}
		b := score.BaselineOf(used)
		for i, v := range column {
			scaled.Set(i, j, (v-b.Mean)/cmp.Or(math.Sqrt(b.Variance), 1))
		}
	}
	return scaled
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
