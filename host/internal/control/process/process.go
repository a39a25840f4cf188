// Package process describes a step response as a process model: a gain and a dead time, with perhaps one or two
// time constants or a resonance, a lead and an integrator.
package process

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/regress"
)

// Close is the mismatch at which a form will do: about the width of a line in a plot.
const Close = 0.01

// Model is Gain·(1 + Lead·s)·exp(−DeadTime·s) over its lags, and over s if it integrates. The lags are a factor
// 1 + T·s for each time constant, or 1 + 2·Damping·s/ω + (s/ω)² with ω = 2π ÷ NaturalPeriod.
type Model struct {
	Form          string           `json:"form"`
	Integrates    bool             `json:"integrates"`
	Gain          score.Interval   `json:"gain"`
	DeadTime      score.Interval   `json:"dead_time"`
	TimeConstants []score.Interval `json:"time_constants"`
	NaturalPeriod *score.Interval  `json:"natural_period"`
	Damping       *score.Interval  `json:"damping"`
	Lead          *score.Interval  `json:"lead"`
	// Mismatch is the greatest difference from the step response, as a share of that response's peak.
	Mismatch float64 `json:"mismatch"`
}

// Figure is one of a model's, by its name for people.
type Figure struct {
	Name string
	score.Interval
}

// Figures returns those that the form has. A nil model has none.
func (m *Model) Figures() (all []Figure) {
	if m == nil {
		return nil
	}
	add := func(name string, figure *score.Interval) {
		if figure != nil {
			all = append(all, Figure{name, *figure})
		}
	}
	if m.Integrates {
		add("integrating gain", &m.Gain)
	} else {
		add("gain", &m.Gain)
	}
	for _, lag := range m.TimeConstants {
		add("time constant", &lag)
	}
	add("natural period", m.NaturalPeriod)
	add("damping", m.Damping)
	add("lead", m.Lead)
	add("dead time", &m.DeadTime)
	return all
}

// Step is the answer to a unit step at row 0.
type Step struct {
	Values []float64
	// Gain is where it ends, or NaN for a plant that may integrate.
	Gain float64
}

// Settling returns a response that comes to rest: the values or, if they may integrate, their changes.
func (s Step) Settling() []float64 {
	settling := slices.Clone(s.Values)
	if math.IsNaN(s.Gain) {
		floats.Sub(settling[1:], s.Values[:len(s.Values)-1])
	}
	return settling
}

// Fit is the simplest form that matches a step response, and the draws that give its figures their intervals.
type Fit struct {
	target target
	best   fitted
	peak   float64
	free   []int
	values []float64 // of the form, in the fitted rows
	// slopes holds the derivative of the fitted rows by each figure, in its scale.
	slopes linalg.Matrix
	// gains and changes are by draw: how far its gain is from the mean's, and what that leaves of its response.
	gains   []float64
	changes [][]float64
}

// Match returns the fit of the posterior mean's response, or nil if that never moves.
func Match(mean Step) *Fit {
	peak := floats.Norm(mean.Values, math.Inf(1))
	if !(peak > 0) || !vec.Finite(mean.Values) {
		return nil
	}
	t := target{
		response: floats.ScaleTo(make([]float64, len(mean.Values)), 1/peak, mean.Values),
		gain:     mean.Gain / peak,
	}
	t.onset, t.lag = outline(mean.Settling())
	t.rows = fittedRows(len(t.response), int(t.onset))
	for _, row := range t.rows {
		t.times, t.values = append(t.times, float64(row)), append(t.values, t.response[row])
	}
	f := &Fit{target: t, best: t.simplest(math.IsNaN(mean.Gain)), peak: peak}
	if math.IsInf(f.best.mismatch, 1) || f.best.x[gain] == 0 {
		return nil
	}
	f.free, f.slopes = t.free(f.best.form), linalg.New(len(figures{}), len(t.rows))
	f.values = make([]float64, len(t.rows))
	f.best.step(f.values, t.times, f.best.x)
	const nudge = 1e-4
	below := make([]float64, len(t.rows))
	for _, i := range f.best.uses() {
		up, down := f.best.x, f.best.x
		up[i] += nudge * t.scales(f.best.x)[i]
		down[i] -= nudge * t.scales(f.best.x)[i]
		f.best.step(f.slopes.Row(i), t.times, up)
		f.best.step(below, t.times, down)
		floats.Sub(f.slopes.Row(i), below)
		floats.Scale(1/(2*nudge), f.slopes.Row(i))
	}
	return f
}

// Rows returns the length of the mean's response, which a draw's must reach.
func (f *Fit) Rows() int { return len(f.target.response) }

// Add takes the response of one draw.
func (f *Fit) Add(draw Step) {
	change, more := make([]float64, len(f.target.rows)), 0.0
	for k, row := range f.target.rows {
		change[k] = draw.Values[row]/f.peak - f.values[k]
	}
	if !math.IsNaN(f.target.gain) {
		more = draw.Gain/f.peak - f.target.gain
		floats.AddScaled(change, -more/math.Abs(f.target.gain), f.slopes.Row(gain))
	}
	if vec.Finite(change) {
		f.gains, f.changes = append(f.gains, more), append(f.changes, change)
	}
}

// drawn returns the figures of each draw, by one Gauss–Newton step from those of the mean.
func (f *Fit) drawn() []figures {
	const ridge = 1e-9
	if len(f.changes) == 0 {
		return nil
	}
	var slopes [][]float64
	for _, i := range f.free {
		slopes = append(slopes, f.slopes.Row(i))
	}
	design := linalg.FromRows(slopes)
	gram, moves := linalg.New(len(slopes), len(slopes)), linalg.New(len(f.changes), len(slopes))
	linalg.Syrk(linalg.NoTrans, 1, design, 0, gram)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, linalg.FromRows(f.changes), design, 0, moves)
	if regress.Solve(gram, moves, ridge) != nil {
		return nil
	}
	all, scales := slices.Repeat([]figures{f.best.x}, moves.Rows), f.target.scales(f.best.x)
	for j := range all {
		all[j][gain] += f.gains[j]
		for k, i := range f.free {
			all[j][i] += moves.At(j, k) * scales[i]
		}
	}
	return all
}

// Model returns the figures with their 95% intervals, for rows that are so far apart in time.
func (f *Fit) Model(interval float64) *Model {
	drawn, best := f.drawn(), f.best
	figure := func(of func(x figures) float64) score.Interval {
		values := make([]float64, len(drawn))
		for j, x := range drawn {
			values[j] = of(x)
		}
		return score.DrawnInterval(of(best.x), values)
	}
	m := &Model{Integrates: best.integrates, Mismatch: best.mismatch, TimeConstants: []score.Interval{}}
	m.DeadTime = figure(func(x figures) float64 {
		const rounding = 1e-6 // of a row
		if x[delay] < rounding {
			return 0
		}
		return x[delay] * interval
	})
	lag := func(x figures) float64 { return math.Exp(x[logTime]) * interval }
	switch {
	case best.order == 1:
		m.Form, m.TimeConstants = "first order", []score.Interval{figure(lag)}
	case best.order == 2 && math.Exp(best.x[logDamping]) >= 1:
		m.Form, m.TimeConstants = "second order", []score.Interval{
			figure(func(x figures) float64 { long, _ := x.timeConstants(); return long * interval }),
			figure(func(x figures) float64 { _, short := x.timeConstants(); return short * interval }),
		}
	case best.order == 2:
		m.Form, m.NaturalPeriod = "resonance", new(figure(func(x figures) float64 { return 2 * math.Pi * lag(x) }))
		m.Damping = new(figure(func(x figures) float64 { return math.Exp(x[logDamping]) }))
	case best.integrates:
		m.Form = "integrator"
	default:
		m.Form = "gain"
	}
	unit := f.peak
	if best.integrates {
		unit /= interval
	}
	m.Gain = figure(func(x figures) float64 { return x[gain] * unit })
	if best.integrates && best.order > 0 {
		m.Form += " with integrator"
	}
	if best.leads {
		m.Form, m.Lead = m.Form+" with lead", new(figure(func(x figures) float64 { return x[lead] * interval }))
	}
	return m
}
