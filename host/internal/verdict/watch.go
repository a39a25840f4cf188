package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/verdict/alarm"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// Watch gives each output of a one-step prediction its standardised residuals, and alarms that would
// sound falsely in about that share of the rows.
func Watch(f *model.Forecast, rate float64) {
	f.AlarmRate = rate
	for o := range f.Outputs {
		out, z := &f.Outputs[o], f.Measured(o)
		floats.Sub(z, out.Mean)
		floats.Div(z, out.SD)
		floats.AddConst(math.NaN(), z[:f.Unscored])
		out.Residual, out.Alarm = z, alarm.Watch(z, rate)
		c := f.OutputColumns()[o]
		for _, t := range alarm.Frozen(f.Measured(o), out.SD, c.Min, c.Max, rate) {
			out.Alarm[t] = 1
		}
	}
}

// alarms weighs the number of alarms against the number that chance would give.
func (j *judge) alarms(name string, marks []float64, rows int) {
	count, first := floats.Sum(marks), slices.Index(marks, 1)
	if first < 0 {
		j.add(model.Good, "%s: no alarm sounded.", name)
		return
	}
	level, expected := model.Note, j.AlarmRate*float64(rows)
	if (distuv.Poisson{Lambda: expected}).Survival(count-1) < 0.01 {
		level = model.Caution
	}
	j.add(level, "%s: %s sounded, the first at row %d; chance would give about %.2g.",
		name, words.Count(int(count), "alarm"), j.Record.RowNumber(j.Rows[first]), expected)
}
