package search

import (
	"context"
	"errors"
	"slices"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
)

// testFeedback returns how each input depends on the outputs. Unless the user has named a structure, it
// refuses a log that cannot tell plant from controller.
func (s *search) testFeedback(named bool) ([]diagnose.Kind, error) {
	if s.lags.Static() || s.menu.sparse {
		return nil, nil
	}
	spans := folds.Division{Rows: screenRows, Scored: screenRows}.Divide(s.record).Record.Segments()
	kinds := diagnose.Test(s.segments(spans, 0), s.record.Inputs)
	if input := slices.Index(kinds, diagnose.Determined); input >= 0 && !named {
		return nil, s.record.Errorf("column %q follows from the outputs, as it does under feedback control at one setpoint, so the log cannot tell the plant from its controller; "+
			"log some steps of the setpoint, add a small signal of its own to that input, or put the loop in manual and step it; "+
			"to fit all the same, name the structure, as with --na 1 --nb 1 --nk 1, or give --nk 0 if there is no controller and the plant answers at once", s.record.Signals[input].Name)
	}
	for _, input := range diagnose.Setpoints(s.segments(spans, 0), kinds, s.centres, s.sizes) {
		if s.lags.CanDrop(input) { // It would take the plant's gain, and leave the loop's.
			s.lags, s.setpoints = s.lags.Ignoring(input), append(s.setpoints, input)
		}
	}
	s.predictive = slices.Contains(kinds, diagnose.Switched) // Its large moves hide how much the output is disturbed.
	if s.controlled = slices.ContainsFunc(kinds, func(k diagnose.Kind) bool { return k != diagnose.Open }); s.controlled {
		s.lags.Earliest = 1 // An input of the same row gives the output away.
	}
	return kinds, nil
}

// tolerableDisturbance is the standardised free-run error up to which free runs can judge models of a log under
// feedback. Their bias grows with the share of the outputs that disturbances drive. That share shows in the
// free runs of least-squares models, which are fitted one step ahead and so have no such bias.
const tolerableDisturbance = 1.0 / 3

var errUnsteady = errors.New("its free runs are clearly worse than those of a linear model")

// checkSteady fails a good predictor that has a slow unstable pole, or unstable draws, which the plant lacks. Free runs
// only rule models out here, since the best of them would be the nearest to the controller's inverse.
func (s *search) checkSteady(ctx context.Context, e model.Engine, t *trial) error {
	const tolerated = 1.25
	if s.linearError > 1 { // The plant is unstable.
		return nil
	}
	tally, err := s.runFolds(ctx, e, t, 0, model.Sampling{Samples: searchSamples, Feedback: model.Noisy})
	if err != nil {
		return fatal(err)
	}
	if t.steadiness = geometricMean(s.sizes[s.record.Inputs:]) / geometricMean(tally.RMSE()); t.steadiness*tolerated*s.linearError < 1 {
		t.err = errUnsteady
	}
	return nil
}
