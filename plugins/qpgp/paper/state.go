package paper

import (
	"errors"
	"math"

	"github.com/gpx/gpx/plugins/qpgp/period"
	"github.com/gpx/gpx/plugins/qpgp/process"
	"github.com/gpx/gpx/plugins/qpgp/trend"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/regress"
)

// The names in the state that are read back.
const (
	keyOmega         = "omega"
	keyKappa         = "kappa"
	keyNugget        = "nugget"
	keySpectrum      = "spectrum"
	keySearched      = "searched_parameters"
	keyOrigin        = "origin"
	keyTrend         = "trend"
	keyCycle         = "fixed_cycle"
	keyCarryOmega    = "carry_omega"
	keyCarryWeights  = "carry_weights"
	keyCarryVariance = "carry_variance"
)

// shape is all of a model but ω and κ.
type shape struct {
	period, origin int
	trend          trend.Polynomial
	forecaster
}

func (s shape) state() sdk.State {
	state := sdk.State{
		sdk.Scalar(keyOrigin, float64(s.origin), "first point at which a block starts"),
		sdk.Word("detrend", trends[len(s.trend)], "trend removed"),
		sdk.Array(keyTrend, s.trend, ""),
	}
	const help = "lags over which innovations carry across blocks"
	if s.carry == nil {
		return append(state, sdk.Scalar("carry", 0, help))
	}
	if s.harmonics > 0 {
		state = append(state, sdk.Array(keyCycle, s.cycle, ""),
			sdk.Scalar("fixed_harmonics", float64(s.harmonics), "harmonics that forecasts repeat unchanged"))
	}
	return append(state,
		sdk.Scalar("carry", float64(len(s.carry.Weights)), help),
		sdk.Scalar(keyCarryOmega, s.carry.Omega, "the ω that forecasts use, fitted with the carry"),
		sdk.Array(keyCarryWeights, s.carry.Weights, ""),
		sdk.Scalar(keyCarryVariance, s.carry.Variance, ""))
}

func shapeOf(state sdk.State) shape {
	s := shape{period: len(state.Array(keyKappa)), origin: int(state.Scalar(keyOrigin)), trend: state.Array(keyTrend)}
	s.cycle = state.Array(keyCycle)
	if weights := state.Array(keyCarryWeights); len(weights) > 0 {
		s.carry = &regress.Autoregression{
			Season:   s.period,
			Omega:    state.Scalar(keyCarryOmega),
			Weights:  weights,
			Variance: state.Scalar(keyCarryVariance),
		}
	}
	return s
}

// processOf rebuilds the process from a state that may have come from a damaged file.
func processOf(state sdk.State) (*process.Process, shape, error) {
	s := shapeOf(state)
	badCarry := s.carry != nil &&
		(len(s.carry.Weights) > s.period || s.carry.Variance <= 0 || math.Abs(s.carry.Omega) >= 1)
	origin := state.Scalar(keyOrigin)
	if s.period > period.Max || !(origin >= 0 && origin < float64(s.period)) || badCarry {
		return nil, s, errors.New("the model is damaged: its period, origin or carry is out of range; fit it again")
	}
	p, err := process.New(state.Scalar(keyOmega), state.Array(keyKappa), s.carry)
	return p, s, err
}
