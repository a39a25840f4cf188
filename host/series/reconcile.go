package series

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series/internal/hierarchy"
	"github.com/gpx/gpx/sdk"
)

// Reconcile makes each sum among the outlooks of [Engine.Forecast] agree with its parts, in its means, totals,
// paths and backtest. It does nothing unless some have a parent. Call it once, with all of them.
//
// Each band is the series' own, moved with its mean. That of a sum was fitted to the sum, and so allows for what
// its parts have in common.
func Reconcile(all []model.Outlook) error {
	if !slices.ContainsFunc(all, func(o model.Outlook) bool { return o.Parent != "" }) {
		return nil
	}
	r, err := newReconciler(all)
	if err != nil {
		return fmt.Errorf("--reconcile: %w", err)
	}
	shifts := make([][]float64, len(all)) // series × positions
	means, variances := make([]float64, len(all)), make([]float64, len(all))
	for t := range all[0].Ahead.Rows {
		for i, o := range all {
			out := &o.Ahead.Outputs[0]
			means[i], variances[i] = out.Mean[t], out.SD[t]*out.SD[t]
		}
		agreed := r.Means(means, variances)
		r.couple(t, means, r.Couple(agreed, variances))
		for i := range all {
			shifts[i] = append(shifts[i], agreed[i]-means[i])
		}
	}
	for i, o := range all {
		r.supports[i].move(&o.Ahead.Outputs[0], shifts[i])
		if o.Totals != nil {
			var sums []float64
			for _, span := range o.Totals.Spans {
				sums = append(sums, floats.Sum(shifts[i][span.From:span.To]))
			}
			support{r.supports[i].Limits, math.Inf(1)}.move(&o.Totals.Output, sums)
		}
	}
	if all[0].Backtest != nil {
		return r.backtests()
	}
	return nil
}

type reconciler struct {
	hierarchy.Tree
	all      []model.Outlook
	supports []support
}

func newReconciler(all []model.Outlook) (r reconciler, err error) {
	places := map[string]int{}
	for i, o := range all {
		if places[o.ID] = i; o.Failure != "" {
			return r, failedPart(o.ID, o.Failure)
		}
	}
	longest := slices.MaxFunc(all, func(a, b model.Outlook) int { return backtested(a) - backtested(b) })
	parents, limits := make([]int, len(all)), make([]hierarchy.Limits, len(all))
	for i, o := range all {
		parent, found := places[o.Parent]
		switch {
		case o.Parent == "":
			parent = -1
		case !found:
			return r, fmt.Errorf("series %q is a part of %q, which has no forecast; add that series", o.ID, o.Parent)
		}
		if err := checkTimes(o, longest); err != nil {
			return r, err
		}
		r.supports = append(r.supports, supportOf(o.Ahead))
		parents[i], limits[i] = parent, r.supports[i].Limits
	}
	tree, ok := hierarchy.New(parents, limits)
	if r.Tree, r.all = tree, all; !ok {
		return r, errors.New("a series is a part of itself; correct the parents")
	}
	return r, nil
}

// backtested counts the rows at the end of a series that its backtest forecast.
func backtested(o model.Outlook) int {
	if o.Backtest == nil {
		return 0
	}
	return len(o.Backtest.Means)
}

// checkTimes refuses a series that is forecast for other times than another, whose backtest is no shorter.
func checkTimes(o, other model.Outlook) error {
	at := func(o model.Outlook, position int) (model.Record, int) {
		if position < 0 {
			return o.Past, o.Past.Values.Rows + position
		}
		return o.Ahead.Record, position
	}
	if o.Past.Time == nil || other.Past.Time == nil {
		return nil
	}
	slack := 2 * timeaxis.Tolerance * o.Past.Time.Clock().MeanStep()
	for position := -backtested(o); position < len(o.Ahead.Rows); position++ {
		a, i := at(o, position)
		b, j := at(other, position)
		if math.Abs(a.Time.Value(i)-b.Time.Value(j)) > slack {
			return fmt.Errorf("series %q is forecast for %s where %q is for %s, so they have no sum; "+
				"give both a row, with 0, where one is closed", o.ID, when(a, i), other.ID, when(b, j))
		}
	}
	return nil
}

// couple makes the paths add up at a position, given the means about which they were drawn.
func (r reconciler) couple(position int, means []float64, c hierarchy.Coupling) {
	errors := make([]float64, len(r.all))
	for path := range r.all[0].Paths.Rows {
		for i := range r.all {
			errors[i] = r.all[i].Paths.At(path, position) - means[i]
		}
		for i, v := range c.Draw(errors, sdk.Key(path).With(position).Rand().Float64()) {
			r.all[i].Paths.Set(path, position, v)
		}
	}
}

// backtests reconciles the earlier forecasts in the same way, and scores them again.
func (r reconciler) backtests() (err error) {
	shifts, longest := make([][]float64, len(r.all)), 0
	for _, o := range r.all {
		longest = max(longest, backtested(o))
	}
	means, variances := make([]float64, len(r.all)), make([]float64, len(r.all))
	for back := longest; back > 0; back-- {
		for i, o := range r.all {
			means[i], variances[i] = 0, r.Unknown(i)
			if b, t := o.Backtest, backtested(o)-back; t >= 0 {
				means[i], variances[i] = b.Means[t], b.Forecasts.SD[t]*b.Forecasts.SD[t]
			}
		}
		for i, mean := range r.Means(means, variances) {
			if back <= backtested(r.all[i]) {
				shifts[i] = append(shifts[i], mean-means[i])
			}
		}
	}
	for i, o := range r.all {
		b, y, horizon := o.Backtest, o.Past.Column(o.Past.Inputs), len(o.Ahead.Rows)
		p := b.Forecasts
		moved := model.Output{Prediction: p, Median: p.Mean}
		moved.Mean = b.Means
		r.supports[i].move(&moved, shifts[i])
		p.Mean, p.Lower, p.Upper = moved.Median, moved.Lower, moved.Upper
		b, err = backtest.Run(y, b.Season, horizon, b.Windows, func(origin int) (model.Prediction, error) {
			from := origin - len(y) + len(p.Mean)
			to := from + horizon
			return model.Prediction{Mean: p.Mean[from:to], SD: p.SD[from:to], Lower: p.Lower[from:to],
				Upper: p.Upper[from:to]}, nil
		})
		if err != nil {
			return err
		}
		b.Means, r.all[i].Backtest = moved.Mean, b
	}
	return nil
}

// support says which values the quantiles of a series can take.
type support struct {
	hierarchy.Limits
	ceiling float64
}

// supportOf reads it from a forecast. A band that reaches the largest value so far, and never passes it, is held there.
func supportOf(f *model.Forecast) support {
	s, y := support{hierarchy.Limits{Floor: math.Inf(-1), Whole: true}, math.Inf(1)}, f.OutputColumns()[0]
	highest := math.Inf(-1)
	for _, quantiles := range quantilesOf(&f.Outputs[0]) {
		for _, q := range *quantiles {
			s.Whole, highest = s.Whole && q == math.Round(q), max(highest, q)
		}
	}
	if y.Min >= 0 {
		s.Floor = 0
	}
	if highest == y.Max {
		s.ceiling = highest
	}
	return s
}

func quantilesOf(out *model.Output) []*[]float64 {
	all := []*[]float64{&out.Median, &out.Lower, &out.Upper}
	for i := range out.Bands {
		all = append(all, &out.Bands[i].Lower, &out.Bands[i].Upper)
	}
	return all
}

// move shifts a forecast, into new slices since its median may be its mean. A quantile at the floor stays there.
func (s support) move(out *model.Output, shifts []float64) {
	out.Mean = floats.AddTo(make([]float64, len(shifts)), out.Mean, shifts)
	for t, mean := range out.Mean {
		out.Mean[t] = max(mean, s.Floor)
	}
	for _, quantiles := range quantilesOf(out) {
		moved := make([]float64, len(*quantiles))
		for t, q := range *quantiles {
			if q > s.Floor {
				q += shifts[t]
			}
			if s.Whole {
				q = math.Floor(q + 0.5)
			}
			moved[t] = min(max(q, s.Floor), s.ceiling)
		}
		*quantiles = moved
	}
}
