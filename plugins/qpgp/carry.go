package qpgp

import (
	"fmt"

	"github.com/gpx/gpx/plugins/qpgp/estimate"
	"github.com/gpx/gpx/plugins/qpgp/process"
	"github.com/gpx/gpx/plugins/qpgp/trend"
	"github.com/gpx/gpx/sdk/autoreg"
)

const (
	// maxAutoCarry bounds the order that is tried unasked, since choosing costs its cube.
	maxAutoCarry = 400
	// lastingOmega is the ω from which a carry keeps the cycle going by itself. It then also follows
	// a cycle that drifts, as a fixed one cannot, so none is tried.
	lastingOmega = 0.9
)

// forecaster is what forecasts use in place of independent blocks. Its zero value is those blocks.
type forecaster struct {
	carry     *autoreg.Model
	cycle     trend.Cycle // taken out before the carry applies
	harmonics int
}

// chooseCarry fits the carried innovations if they were asked for, or else if they pay.
func (t *training) chooseCarry(m estimate.Model) error {
	word, order := carryOption.Word(t.Options), carryOption.In(t.Options)
	plainAskedFor := len(t.Kernel.Terms) > 0 || estimatorOption.In(t.Options) == twoStage
	switch {
	case t.period == 1 || word == auto && plainAskedFor || word != auto && order == 0:
		return nil
	case word == auto:
		return t.chooseForecaster(m)
	case order > t.period:
		return fmt.Errorf("--carry %d is above the period, %d; give at most that, or auto", order, t.period)
	}
	carry, err := autoreg.Fit(t.rest, t.period, order, order)
	if err != nil {
		return fmt.Errorf("--carry %d: %w; give a lower order, or auto", order, err)
	}
	t.carry = &carry
	return nil
}

// chooseForecaster picks independent blocks, a carry, or a carry round a fixed cycle, by AIC on the
// same training points. A harmonic pays its higher price in BIC, since it is extrapolated for ever.
func (t *training) chooseForecaster(m estimate.Model) error {
	type entrant struct {
		forecaster
		y       []float64
		penalty float64
	}
	entrants, skip := []entrant{{y: t.rest, penalty: 2 * float64(t.period/2+2)}}, t.period
	enter := func(e entrant) {
		carry, err := autoreg.Fit(e.y, t.period, 1, min(t.period, maxAutoCarry))
		if err != nil {
			return // The series is too short, or too broken, for a carry.
		}
		spent := float64(2*e.harmonics) / float64(t.observed)
		carry.Variance *= (1 + spent) / (1 - spent)
		e.carry, e.penalty = &carry, e.penalty+2*float64(len(carry.Weights)+2)
		entrants, skip = append(entrants, e), max(skip, t.period+len(carry.Weights))
	}
	enter(entrant{y: t.rest})
	if len(entrants) > 1 && entrants[1].carry.Omega < lastingOmega {
		if cycle, harmonics, penalty := trend.FitCycle(t.rest, t.period); harmonics > 0 {
			enter(entrant{forecaster{cycle: cycle, harmonics: harmonics}, cycle.Remove(t.rest), penalty})
		}
	}
	least := 0.0
	for i, e := range entrants {
		p, err := process.New(m.Omega, m.Kappa(), e.carry)
		if err != nil {
			return err
		}
		filter := p.Filter(estimate.Phase(0, t.period, t.origin))
		filter.LogDensity(e.y[:skip])
		if aic := e.penalty - 2*filter.LogDensity(e.y[skip:]); i == 0 || aic < least {
			t.forecaster, least = e.forecaster, aic
		}
	}
	return nil
}
