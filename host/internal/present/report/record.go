package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/score"
)

// record is a checked Simulation with what its figures, tables and verdicts share.
type record struct {
	Simulation
	n       int
	x       []float64 // where each row is drawn
	xAxis   chart.Axis
	outputs []output
	ranges  []excursion
	// outside is where any column left its training range.
	outside []chart.Range
}

type output struct {
	Output
	// scored is the measurements where the free run has a mean, and NaN elsewhere.
	scored []float64
	scores score.Scores // of the free run
}

func newRecord(s Simulation) (*record, error) {
	n, err := s.rows()
	if err != nil {
		return nil, err
	}
	r := &record{Simulation: s, n: n}
	if len(r.Runs) == 0 {
		start := slices.IndexFunc(s.Outputs[0].FreeRun.Mean, func(v float64) bool { return !math.IsNaN(v) })
		r.Runs = []Run{{To: n, Start: max(start, 0)}}
	}
	r.placeRows()
	for _, o := range s.Outputs {
		r.outputs = append(r.outputs, newOutput(o))
	}
	r.findExcursions()
	return r, nil
}

func newOutput(o Output) output {
	if len(o.Bands) == 0 && len(o.FreeRun.Lower) > 0 {
		o.Bands = []Band{{0.95, o.FreeRun.Lower, o.FreeRun.Upper}}
	}
	o.Bands = slices.SortedFunc(slices.Values(o.Bands), func(a, b Band) int { return cmp.Compare(b.Level, a.Level) })
	scored := where(o.Values, o.FreeRun.Mean)
	return output{o, scored, score.Compute(scored, o.FreeRun, o.Baseline)}
}

// where copies values, with NaN at the rows that other lacks.
func where(values, other []float64) []float64 {
	kept := slices.Clone(values)
	for i := range kept {
		if math.IsNaN(other[i]) {
			kept[i] = math.NaN()
		}
	}
	return kept
}

func minus(a, b []float64) []float64 {
	return floats.SubTo(make([]float64, len(a)), a, b)
}

// placeRows keeps the times unless experiments would overlap, or shrink to slivers far apart.
func (r *record) placeRows() {
	r.x, r.xAxis = r.Time, r.TimeAxis
	if len(r.Time) > 0 {
		filled := 0.0
		for _, run := range r.Runs {
			filled += r.Time[run.To-1] - r.Time[run.From]
		}
		if slices.IsSorted(r.Time) && r.Time[r.Runs[len(r.Runs)-1].To-1]-r.Time[r.Runs[0].From] <= 3*filled {
			return
		}
	}
	r.x, r.xAxis = make([]float64, r.n), chart.Axis{Label: "sample"}
	for i := range r.x {
		r.x[i] = float64(i)
	}
}

// parted puts gap NaNs before each run but the first, so that no line or lag spans a join.
func (r *record) parted(values []float64, gap int) []float64 {
	if len(r.Runs) == 1 || len(values) == 0 {
		return values
	}
	parted, nans, done := make([]float64, 0, len(values)+gap*len(r.Runs)), slices.Repeat([]float64{math.NaN()}, gap), 0
	for _, run := range r.Runs[1:] {
		parted = append(append(parted, values[done:run.From]...), nans...)
		done = run.From
	}
	return append(parted, values[done:]...)
}

// place words where row i is on the plots' x axis.
func (r *record) place(i int) string {
	if r.xAxis.Date {
		when := time.UnixMicro(int64(math.Round(r.x[i] * 1e6)))
		return when.In(cmp.Or(r.xAxis.Zone, time.UTC)).Format("2006-01-02 15:04:05.999999")
	}
	return cmp.Or(r.xAxis.Label, "time") + " " + strconv.FormatFloat(r.x[i], 'g', 12, 64)
}

// span returns the least and greatest finite value. With none, its Min is above its Max.
func span(series ...[]float64) chart.Range {
	s := chart.Range{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, values := range series {
		for _, v := range values {
			if score.Value(v).Defined() {
				s.Min, s.Max = min(s.Min, v), max(s.Max, v)
			}
		}
	}
	return s
}
