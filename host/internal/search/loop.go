package search

import (
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/feedback"
	"github.com/gpx/gpx/host/internal/validate"
)

// testFeedback returns how each input depends on the outputs. Unless the user has named a structure, it
// refuses a log that cannot tell plant from controller.
func (s *search) testFeedback(named bool) ([]feedback.Kind, error) {
	if s.lags.Static() {
		return nil, nil
	}
	spans := validate.Division{Rows: screenRows, Scored: screenRows}.Divide(s.record).Record.Segments()
	kinds := feedback.Test(s.segments(spans, 0), s.record.Inputs)
	if input := slices.Index(kinds, feedback.Determined); input >= 0 && !named {
		return nil, s.record.Errorf("column %q follows from the outputs, as it does under feedback control at one setpoint, so the log cannot tell the plant from its controller; "+
			"log some steps of the setpoint, add a small signal of its own to that input, or put the loop in manual and step it; "+
			"to fit all the same, name the structure, as with --na 1 --nb 1 --nk 1", s.record.Signals[input].Name)
	}
	if s.controlled = slices.ContainsFunc(kinds, func(k feedback.Kind) bool { return k != feedback.Open }); s.controlled {
		s.lags.Earliest = 1 // An input of the same row gives the output away.
	}
	return kinds, nil
}

// freeRunsIdentify reports whether free runs can judge models of a log under feedback. Their bias grows with
// the share of the outputs that disturbances drive. That share shows in the free runs of a model that was
// chosen by its predictions, and so has no such bias.
func freeRunsIdentify(scaledErrors []float64) bool {
	const tolerable = 1.0 / 3
	return len(scaledErrors) > 0 && math.Sqrt(geometricMean(scaledErrors)) < tolerable
}
