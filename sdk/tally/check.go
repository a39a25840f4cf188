package tally

import (
	"errors"
	"fmt"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Check refuses a census that does not fit its simulation, and so would be read outside its data.
func Check(req sdk.TallyRequest) error {
	outputs, positions := req.Layout.Outputs, req.Reported()
	whole := func(m linalg.Matrix) bool { return m.Rows == outputs && m.Cols == positions }
	if !whole(req.Centre) || !whole(req.Reach) || req.Grain.Rows > 0 && !whole(req.Grain) {
		return fmt.Errorf(
			"the census needs a centre, a reach and any grain for %d outputs at %d steps",
			outputs,
			positions,
		)
	}
	for _, l := range req.Limits {
		if l.Output < 0 || l.Output >= min(outputs, len(req.Observations)) {
			return fmt.Errorf("a limit names output %d, which has no observation", l.Output)
		}
		if err := checkObservation(req.Observations[l.Output], positions, len(req.Runs)); err != nil {
			return fmt.Errorf("the observation of output %d: %w", l.Output, err)
		}
	}
	return nil
}

func checkObservation(o sdk.Observation, positions, runs int) error {
	for _, values := range [][]float64{o.Offset, o.Gain, o.Noise, o.Doubt} {
		if len(values) != positions {
			return fmt.Errorf("it has %d values for %d steps", len(values), positions)
		}
	}
	d, states := o.Disturbance, len(o.Disturbance.Readout)
	fits := d.Transition.Rows == states && d.Transition.Cols == states && d.Drive.Rows == states &&
		d.Starts.Rows == runs && d.Starts.Cols == states*states
	if states > 0 && !fits {
		return errors.New("its disturbance has the wrong shape")
	}
	return nil
}
