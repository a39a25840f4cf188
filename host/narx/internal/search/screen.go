package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// screening is what least-squares linear models say of a record.
type screening struct {
	diagnose.Standard
	orders    lags.Orders
	deadTimes []int      // the delays before which an input has no effect at all
	model     *arx.Model // on the standardised record; nil if there is none
	residual  float64    // the least one-step variance among the outputs, in scaled units
	unstable  bool
}

// screen finds the delays and the orders, and divides the record into folds. It leaves none if the rows are too few.
func (s *search) screen(ctx context.Context) {
	s.linear.Standard = diagnose.Standardise(s.record)
	stretches := folds.Stretches(s.record)
	rows, typical := folds.Total(stretches), folds.TypicalLength(stretches)
	c, best := s.newScreen(ctx, s.Lags.Deepest(min(rows/4, typical/3, priors.LongestDelay))), s.Lags.Uniform(1)
	latest := 0
	for input := 0; input < len(best.Delays) && c.rows > 0; input++ {
		best = best.WithDelay(input, c.likelyDelay(best, input))
		latest = max(latest, best.Delays[input])
	}
	for _, k := range s.Known { // The lead makes room for a known delay, as far as the rows could show one.
		longest := k.Delay.Most
		if math.IsInf(longest, 1) {
			longest = k.Delay.Least
		}
		latest = max(latest, int(min(max(longest, 0), float64(rows/4)))+2)
	}
	// All candidates start their runs this far in, so that they are scored on the same rows.
	lead := s.Lags.Deepest(min(rows/10, typical/4, priors.UsualLead) + latest - 1)
	onlyHidden := !slices.ContainsFunc(s.first, func(c candidate) bool { return !c.hidden() })
	if onlyHidden && !s.Lags.IsOpen() {
		lead += min(rows/10, priors.UsualLead)
	}
	if folds.Sparse(s.record) { // A run starts from a few values.
		lead = max(lead, s.Lags.Deepest(min(rows/10, 3*folds.Spacing(s.record))))
	}
	d := folds.Division{Lead: lead, Rows: priors.SearchRows, Scored: priors.ScoredRows}
	d.Scattered = s.Lags.Static() && !onlyHidden
	if s.validation = d.Divide(s.record); len(s.validation.Folds) == 0 {
		return
	}
	c = s.newScreen(ctx, lead)
	if s.Lags.IsOpen() {
		best = c.bestOrders(best)
		for input := range best.Delays {
			best = c.bestDelay(best, input)
		}
		best = c.bestOrders(best)
	}
	s.linear.orders, s.linear.deadTimes, s.linear.residual = best, c.deadTimes(best), 1
	if m, variances := c.fit(s.Lags.LayoutOf(best)); m != nil {
		s.linear.model, s.linear.residual = m, slices.Min(variances)
		s.linear.unstable = s.Controlled && c.explodes(m)
	}
}

// screen compares lags by Akaike's criterion, on the rows that follow a lead.
type screen struct {
	*search
	ctx        context.Context
	segments   []linalg.Matrix
	lead, rows int
}

func (s *search) newScreen(ctx context.Context, lead int) screen {
	v := folds.Division{Lead: lead, Rows: priors.ScreenRows, Scored: priors.ScreenRows}.Divide(s.record)
	return screen{s, ctx, s.linear.Segments(v.Record.Experiments), lead, v.Rows}
}

// fit returns a linear model and the variances of its errors, or nil.
func (c screen) fit(layout sdk.Layout) (_ *arx.Model, variances []float64) {
	if c.ctx.Err() != nil {
		return nil, nil
	}
	var segments []linalg.Matrix
	for _, s := range c.segments {
		segments = append(segments, s.RowRange(max(c.lead-layout.MaxLag(), 0), s.Rows))
	}
	m, err := arx.Fit(layout, segments)
	if err != nil {
		return nil, nil
	}
	for o := range layout.Outputs {
		variances = append(variances, max(m.Noise[o][o], math.SmallestNonzeroFloat64))
	}
	return &m, variances
}

// cost returns Akaike's criterion of a layout, for one output on average, and its model. The variances hold half the
// charge.
func (c screen) cost(layout sdk.Layout) (float64, *arx.Model) {
	m, variances := c.fit(layout)
	if m == nil {
		return math.Inf(1), nil
	}
	return float64(c.rows)*math.Log(stat.GeometricMean(variances, nil)) + float64(layout.Dim()), m
}

// best returns the orders of the least cost that the rows support, or else the first. Those that explode come last.
func (c screen) best(candidates []lags.Orders) lags.Orders {
	best, least, stable := candidates[0], math.Inf(1), false
	for _, o := range candidates {
		layout := c.Lags.LayoutOf(o)
		if !c.admits(layout, true) {
			continue
		}
		cost, m := c.cost(layout)
		if m == nil || stable && cost >= least {
			continue
		}
		if stays := !c.explodes(m); stays || !stable && cost < least {
			best, least, stable = o, cost, stays
		}
	}
	return best
}

// bestOrders tries equal orders, since noise on the outputs makes both long.
func (c screen) bestOrders(o lags.Orders) lags.Orders {
	candidates := []lags.Orders{o}
	for _, n := range c.engine.Defaults.Orders {
		candidates = append(candidates, o.WithCounts(n, n))
	}
	return c.best(candidates)
}

// explodes reports whether a model's free runs leave the outputs far behind.
func (c screen) explodes(m *arx.Model) bool {
	for _, segment := range c.segments {
		means := m.Means(segment.RowRange(0, min(segment.Rows, c.lead+folds.LongestRun)), c.lead)
		if !(floats.Norm(means.Data, 2) < priors.Unstable*math.Sqrt(float64(len(means.Data)))) {
			return true
		}
	}
	return false
}
