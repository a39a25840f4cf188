package paper

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/period"
	"github.com/gpx/gpx/sdk"
)

// trendTerms returns the number of terms of the trend. Until the period is known, auto is the
// quadratic, because a trend left in would hide the period.
func trendTerms(options sdk.Options) int {
	if terms := slices.Index(trends, detrendOption.In(options)); terms >= 0 {
		return terms
	}
	return len(trends) - 1
}

// choosePeriod sets the period and the origin. Period 1, a first-order autoregression, is the
// answer "no period".
func (t *training) choosePeriod(ctx context.Context) error {
	first, last := periodOption.In(t.Options)
	fixed := periodOption.Word(t.Options) == "" && first == last
	origin := period.AnyOrigin
	if originOption.Word(t.Options) == "" {
		origin = originOption.In(t.Options)
	}
	periods, err := t.candidates()
	if err != nil {
		return err
	}
	if fixed && origin != period.AnyOrigin {
		t.period, t.origin = first, origin%first
		return nil
	}
	result, err := period.Search(ctx, t.rest, periods, origin, t.Workers)
	if err != nil {
		return err
	}
	best, periodic := result.Best()
	t.period, t.origin = best.Period, best.Origin
	if fixed {
		return nil
	}
	t.criterion = sdk.Criterion{Name: "BIC", NoPeriod: result.NoiseBIC}
	for _, c := range result.Candidates {
		t.criterion.Periods = append(t.criterion.Periods, c.Period)
		t.criterion.Values = append(t.criterion.Values, c.BIC)
	}
	switch {
	case !periodic:
		t.period, t.origin = 1, 0
		t.note("No period tried explains the series better than noise, so the model is a first-order autoregression. "+
			"These rows can show a period of at most %d; --period P imposes one.",
			min(t.observed/period.MinBlocks, period.Max))
	case periodOption.Word(t.Options) == "" &&
		(best.Period == periods[len(periods)-1] || best.Period == first && first > 2):
		t.note("The best period is at an end of the span searched; a better one may lie beyond it.")
	}
	return nil
}

func (t *training) candidates() ([]int, error) {
	if periodOption.Word(t.Options) == auto {
		return period.Suggest(t.rest), nil
	}
	first, last := periodOption.In(t.Options)
	longest := t.observed / period.MinBlocks
	if first > longest {
		return nil, fmt.Errorf(
			"%d values are fewer than three periods of %d; give more rows, or a period of at most %d",
			t.observed, first, longest,
		)
	}
	if last > longest {
		t.note("Periods above %d were not searched, since the series holds fewer than three of them.", longest)
	}
	var periods []int
	for p := first; p <= min(last, longest); p++ {
		periods = append(periods, p)
	}
	return periods, nil
}

// chooseTrend picks mean, linear or quadratic by the BIC of the whole model, so that slow swings
// which ω explains are not extrapolated as a trend.
func (t *training) chooseTrend(ctx context.Context) error {
	if detrendOption.In(t.Options) != auto {
		return nil
	}
	bics := make([]float64, len(trends)-1)
	for i := range bics { // One at a time, since each holds a transformed copy of the series.
		err := t.detrend(i + 1)
		if err == nil {
			bics[i], err = period.BIC(ctx, t.rest, t.period, t.origin, i+1)
		}
		if err != nil {
			return err
		}
	}
	return t.detrend(1 + slices.Index(bics, slices.Min(bics)))
}

// leastSquaresOmega regresses each point on the one a period earlier.
func leastSquaresOmega(y []float64, p int) float64 {
	var cross, square float64
	for t := p; t < len(y); t++ {
		if product := y[t] * y[t-p]; !math.IsNaN(product) {
			cross, square = cross+product, square+y[t-p]*y[t-p]
		}
	}
	if square == 0 {
		return 0
	}
	return cross / square
}
