package comparison

import (
	"math"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/score"
)

// WriteTable writes a row for each candidate and output.
func (r *Result) WriteTable(out resultfile.Cells) {
	out.Text("candidate")
	out.Text("output")
	for _, f := range r.figuresOf(r.Candidates[0], 0) {
		out.Text(f.Name)
	}
	out.EndRow()
	for c, row := range r.Candidates {
		for o, output := range row.Outputs {
			out.Text(r.label(c))
			out.Text(output.Name)
			for _, f := range r.figuresOf(row, o) {
				out.Float(f.Value)
			}
			out.EndRow()
		}
	}
}

type figures ordered.Map[float64]

func (r *Result) figuresOf(row compare.Row, output int) figures {
	var f figures
	out := row.Outputs[output]
	if out.Distance != nil {
		f.addInterval("distance", *out.Distance)
		f.add("ratio", float64(*out.Ratio))
	}
	for _, name := range r.counters() {
		last := compare.Count{Mean: math.NaN(), Max: math.NaN()}
		if curve, ok := row.Counters.Get(name); ok {
			last = curve[len(curve)-1]
		}
		f.add(name+"_mean", last.Mean)
		f.add(name+"_max", last.Max)
	}
	f.addScores("one_step_", out.OneStep)
	f.addScores("free_run_", out.FreeRun)
	f.add("diverged_trials", float64(len(row.Diverged)))
	f.add("lost_trajectories", float64(row.Lost))
	f.add("seconds", row.Seconds)
	return f
}

func (f *figures) add(name string, value float64) {
	*f = append(*f, ordered.Entry[float64]{Name: name, Value: value})
}

func (f *figures) addInterval(name string, i score.Interval) {
	f.add(name, float64(i.Estimate))
	f.add(name+"_lower", float64(i.Lower))
	f.add(name+"_upper", float64(i.Upper))
}

func (f *figures) addScores(prefix string, s *compare.Scores) {
	if s == nil {
		return
	}
	f.addInterval(prefix+"rmse", s.RMSE)
	f.addInterval(prefix+"rmse_excess", s.Excess)
	f.addInterval(prefix+"smse", s.SMSE)
	f.addInterval(prefix+"msll", s.MSLL)
	f.addInterval(prefix+"coverage95", s.Coverage95)
}
