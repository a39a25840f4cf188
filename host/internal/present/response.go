package present

import (
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/control/process"
	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// Response is the summary of a model's behaviour about an operating point.
type Response struct {
	*response.Analysis
	// Detailed adds the poles, the fit's findings and, for programs, the linearisation.
	Detailed bool
}

// Pole is one mode of the discrete-time system, in the data's time.
type Pole struct {
	Real         float64     `json:"real"`
	Imaginary    float64     `json:"imaginary"`
	TimeConstant score.Value `json:"time_constant"` // negative for a mode that grows
	Period       score.Value `json:"period"`        // of a mode that oscillates
	Damping      score.Value `json:"damping"`
}

// poles leaves out those at the origin, which only delay.
func (r Response) poles() []Pole {
	poles := []Pole{}
	for _, z := range r.Poles {
		if s := cmplx.Log(z) / complex(r.Interval, 0); cmplx.Abs(z) > 1e-6 {
			poles = append(poles, Pole{
				Real:         real(z),
				Imaginary:    imag(z),
				TimeConstant: score.Value(-1 / real(s)),
				Period:       score.Value(2 * math.Pi / math.Abs(imag(s))),
				Damping:      score.Value(-real(s) / cmplx.Abs(s)),
			})
		}
	}
	return poles
}

// byPair returns a figure of each pair, by output and then by input.
func byPair[T any](r Response, figure func(response.Pair) T) (outputs ordered.Map[ordered.Map[T]]) {
	for o, output := range r.Outputs {
		var inputs ordered.Map[T]
		for j, input := range r.Inputs {
			inputs.Add(input.Name, figure(r.Pairs[o][j]))
		}
		outputs.Add(output.Name, inputs)
	}
	return outputs
}

func byColumn(columns []model.Column, values []float64) (named ordered.Map[score.Value]) {
	for j, c := range columns {
		named.Add(c.Name, score.Value(values[j]))
	}
	return named
}

func (r Response) point() ordered.Object {
	return ordered.Object{
		ordered.Member("inputs", byColumn(r.Inputs, r.U)), ordered.Member("outputs", byColumn(r.Outputs, r.Y)),
		ordered.Member("at_rest", r.AtRest),
	}
}

// MarshalJSON implements json.Marshaler.
func (r Response) MarshalJSON() ([]byte, error) {
	summary := ordered.Object{
		ordered.Member("operating_point", r.point()), ordered.Member("stability", r.Stability),
		ordered.Member("time_unit", r.Unit),
		ordered.Member("gains", byPair(r, func(p response.Pair) score.Interval { return p.Gain })),
		ordered.Member("delays", byPair(r, func(p response.Pair) score.Value { return p.Delay })),
		ordered.Member("rise_times", byPair(r, func(p response.Pair) score.Value { return p.RiseTime })),
		ordered.Member("overshoots", byPair(r, func(p response.Pair) score.Value { return p.Overshoot })),
		ordered.Member("process_models", byPair(r, func(p response.Pair) *process.Model { return p.Process })),
	}
	if r.Detailed {
		summary = append(summary,
			ordered.Member("steps", byColumn(r.Inputs, r.Steps)),
			ordered.Member("poles", r.poles()),
			ordered.Member("linear", r.Linear()),
			ordered.Member("findings", append([]model.Finding{}, r.Findings...)),
		)
	}
	return summary.MarshalJSON()
}

// heading names the operating point, and says if the model does not settle there.
func (r Response) heading() string {
	var inputs, outputs, beyond []string
	for j, c := range r.Inputs {
		if inputs = append(inputs, c.Name+" = "+words.Number(r.U[j])); c.Outside(r.U[j]) {
			beyond = append(beyond, c.Name)
		}
	}
	for o, c := range r.Outputs {
		if outputs = append(outputs, c.Name+" = "+words.Number(r.Y[o])); c.Outside(r.Y[o]) {
			beyond = append(beyond, c.Name)
		}
	}
	text := fmt.Sprintf("At %s the model rests at %s.", strings.Join(inputs, ", "), strings.Join(outputs, ", "))
	if r.Stability != response.Stable {
		text = fmt.Sprintf("About %s the model is %s, so it has no gain.",
			strings.Join(slices.Concat(inputs, outputs), ", "), r.Stability)
	}
	if len(beyond) > 0 {
		text += fmt.Sprintf(" That is outside the training range of %s, where the model guesses.",
			strings.Join(beyond, ", "))
	}
	return text + " Times are in " + r.Unit + "."
}

// table has a header, and a row for each pair.
func (r Response) table() [][]string {
	rows := [][]string{{"output", "input", "gain", "95% interval", "delay", "rise time", "overshoot"}}
	for o, output := range r.Outputs {
		for j, input := range r.Inputs {
			p := r.Pairs[o][j]
			gain, interval := p.Gain.Estimate.String(), "n/a"
			if p.Gain.Estimate.Defined() {
				interval = fromTo(p.Gain)
				if output.Unit != "" && input.Unit != "" {
					gain += " " + output.Unit + " per " + input.Unit
				}
			}
			overshoot := words.Percent(math.Round(10*float64(p.Overshoot)) / 1000)
			row := []string{output.Name, input.Name, gain, interval, p.Delay.String(), p.RiseTime.String(), overshoot}
			rows = append(rows, row)
		}
	}
	return rows
}

// Print implements [Summary].
func (r Response) Print(w io.Writer) {
	const mostModes = 8
	if !r.Detailed {
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, r.heading())
	Table(w, r.table()...)
	if rows := r.processTable(); len(rows) > 1 {
		fmt.Fprintln(w, "\n"+processIntro)
		Table(w, rows...)
	}
	for i := 0; r.Detailed && i < len(r.Findings); i++ {
		fmt.Fprintln(w, words.Printable(r.Findings[i].Text))
	}
	rows := [][]string{{"pole", "time constant", "period", "damping"}}
	for _, p := range r.poles() {
		if p.Imaginary == 0 {
			rows = append(rows, []string{words.Number(p.Real), p.TimeConstant.String()})
		} else if p.Imaginary > 0 {
			pair := fmt.Sprintf("%.4g ± %.4gi", p.Real, p.Imaginary)
			rows = append(rows, []string{pair, p.TimeConstant.String(), p.Period.String(), p.Damping.String()})
		}
	}
	if r.Detailed && len(rows) > 1 {
		fmt.Fprintln(w, "\nThe slowest poles of the linearisation, in discrete time")
		Table(w, rows[:min(len(rows), 1+mostModes)]...)
	}
}
