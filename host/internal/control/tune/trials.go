package tune

import (
	"context"
	"math"

	"github.com/gpx/gpx/host/internal/control/response"
)

// Run is a trial of the closed loop on the nonlinear model.
type Run struct {
	response.Trial
	Time []float64
	Y, U response.Estimate
}

// Runs returns the answers to a step in the setpoint, and to one in a load on the input. The load is the analysis's
// step. The setpoint moves as far as that would move the output, and by at most a tenth of the output's range.
func (r *Result) Runs(ctx context.Context, a *response.Analysis) ([]Run, error) {
	const cycles, fewestRows, mostRows = 2, 40, 5000
	rows := float64(a.Horizon(r.Input))
	if crossover := r.Margins.Crossover.Estimate; crossover.Defined() {
		rows = max(cycles*2*math.Pi/float64(crossover), 4*r.Ti) / a.Interval
	}
	setpoint := response.Trial{
		Input: r.Input, Output: r.Output, Rows: int(min(max(rows, fewestRows), mostRows)),
		NewController: r.stretched(1 / a.Interval).controller,
	}
	load, y := setpoint, a.Outputs[r.Output]
	load.Load, setpoint.Setpoint = a.Steps[r.Input], (y.Max-y.Min)/10
	if gain := a.Pairs[r.Output][r.Input].Gain.Estimate; gain.Defined() {
		step := float64(gain) * load.Load
		setpoint.Setpoint = math.Copysign(min(math.Abs(step), setpoint.Setpoint), step)
	}
	runs := []Run{{Trial: setpoint}, {Trial: load}}
	for i := range runs {
		run := &runs[i]
		var err error
		if run.Y, run.U, err = a.Closed(ctx, run.Trial); err != nil {
			return nil, err
		}
		for t := range run.Rows {
			run.Time = append(run.Time, float64(t)*a.Interval)
		}
	}
	return runs, nil
}
