package paper

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/plugins/qpgp/estimate"
	"github.com/gpx/gpx/plugins/qpgp/period"
	"github.com/gpx/gpx/plugins/qpgp/process"
	"github.com/gpx/gpx/plugins/qpgp/trend"
	"github.com/gpx/gpx/sdk/regress"
)

const (
	// maxAutoCarry bounds the order that is tried unasked, since choosing costs its cube.
	maxAutoCarry = 400
	// A fixed cycle is validated on about this many of the latest points, or this many periods if that is more.
	validationPoints, validationBlocks = 1 << 18, 64
)

// forecaster is what forecasts use in place of independent blocks. Its zero value is those blocks.
type forecaster struct {
	carry     *regress.Autoregression
	cycle     trend.Cycle // taken out before the carry applies
	harmonics int
}

// chooseCarry fits the carried innovations if they were asked for, or else if they pay.
func (t *training) chooseCarry(ctx context.Context, m estimate.Model) error {
	word, order := carryOption.Word(t.Options), carryOption.In(t.Options)
	plainAskedFor := len(t.Kernel.Terms) > 0 || estimatorOption.In(t.Options) == twoStage
	switch {
	case t.period == 1 || word == auto && plainAskedFor || word != auto && order == 0:
		return nil
	case word == auto:
		return t.chooseForecaster(ctx, m)
	case order > t.period:
		return fmt.Errorf("--carry %d is above the period, %d; give at most that, or auto", order, t.period)
	}
	carry, err := regress.FitAutoregression(t.rest, t.period, order, order)
	if err != nil {
		return fmt.Errorf("--carry %d: %w; give a lower order, or auto", order, err)
	}
	t.carry = &carry
	return nil
}

// entrant is a forecaster that has been fitted, with what its parameters cost in AIC.
type entrant struct {
	forecaster
	process *process.Process
	penalty float64
}

// The places in a list of entrants.
const (
	blocksAlone = iota
	carryAlone
	carryRoundCycle
)

// chooseForecaster picks independent blocks, a carry, or a carry round a fixed cycle, by AIC on the
// same training points. AIC cannot see that a cycle drifts, so a fixed one must also pass validation.
func (t *training) chooseForecaster(ctx context.Context, m estimate.Model) error {
	entrants, err := t.entrants(m)
	if err != nil {
		return err
	}
	skip := t.period
	for _, e := range entrants[carryAlone:] {
		skip = max(skip, t.period+len(e.carry.Weights))
	}
	best, rival, least := blocksAlone, blocksAlone, 0.0
	for i, e := range entrants {
		if aic := e.penalty - 2*t.logDensity(e, t.Series, skip); i == blocksAlone || aic < least {
			best, rival, least = i, best, aic
		}
	}
	if best == carryRoundCycle && t.cycleFailsValidation(ctx, rival) {
		best = rival
	}
	t.forecaster = entrants[best].forecaster
	return ctx.Err()
}

// entrants fits the forecasters in order, as far as the series allows. A harmonic pays its higher
// price in BIC, since it is extrapolated for ever.
func (t *training) entrants(m estimate.Model) ([]entrant, error) {
	entrants := []entrant{{penalty: 2 * float64(t.period/2+2)}}
	enter := func(e entrant, y []float64) bool {
		carry, err := regress.FitAutoregression(y, t.period, 1, min(t.period, maxAutoCarry))
		if err != nil {
			return false // The series is too short, or too broken, for a carry.
		}
		spent := float64(2*e.harmonics) / float64(t.observed)
		carry.Variance *= (1 + spent) / (1 - spent)
		e.carry, e.penalty = &carry, e.penalty+2*float64(len(carry.Weights)+2)
		entrants = append(entrants, e)
		return true
	}
	if enter(entrant{}, t.rest) {
		if cycle, harmonics, penalty := trend.FitCycle(t.rest, t.period); harmonics > 0 {
			fixed := forecaster{cycle: cycle, harmonics: harmonics}
			enter(entrant{forecaster: fixed, penalty: penalty}, cycle.Remove(t.rest))
		}
	}
	for i := range entrants {
		var err error
		if entrants[i].process, err = process.New(m.Omega, m.Kappa(), entrants[i].carry); err != nil {
			return nil, err
		}
	}
	return entrants, nil
}

// logDensity returns that of y[from:] given y[:from]. y is in the data's units, and starts at time 0.
func (t *training) logDensity(e entrant, y []float64, from int) float64 {
	filter, sum := e.process.Filter(estimate.Phase(0, t.period, t.origin)), 0.0
	for i, v := range y {
		if v -= t.trend.At(i) + e.cycle.At(i); i < from {
			filter.Step(v)
		} else {
			sum += filter.LogDensity([]float64{v})
		}
	}
	return sum
}

// cycleFailsValidation fits everything but the period and origin again without the last quarter of
// the training points, and reports whether the rival predicts that quarter better than the fixed
// cycle. Where the shorter series cannot be fitted, it is no evidence against the cycle.
func (t *training) cycleFailsValidation(ctx context.Context, rival int) bool {
	older := max(0, len(t.Series)-max(validationPoints, validationBlocks*t.period))
	y := t.Series[older-older%t.period:]
	req := t.SeriesFitRequest
	req.Series = y[:len(y)-len(y)/4]
	head, err := newTraining(req, trendTerms(req.Options))
	if err != nil || head.observed < period.MinBlocks*t.period {
		return false
	}
	head.period, head.origin = t.period, t.origin
	entrants, err := head.refit(ctx)
	if err != nil || len(entrants) <= carryRoundCycle {
		return false
	}
	split := len(req.Series)
	return head.logDensity(entrants[rival], y, split) > head.logDensity(entrants[carryRoundCycle], y, split)
}

// refit fits the trend and the entrants at a known period and origin.
func (t *training) refit(ctx context.Context) ([]entrant, error) {
	if err := t.chooseTrend(ctx); err != nil {
		return nil, err
	}
	estimator, family, blocks, err := t.prepare(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer family.close()
	m, err := estimator.Fit(ctx, blocks)
	if err != nil {
		return nil, err
	}
	return t.entrants(m)
}
