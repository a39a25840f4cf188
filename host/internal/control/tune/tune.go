// Package tune finds and judges PI and PID settings for one input and one output of a plant, on every version of it
// that the posterior allows. The other inputs are held.
package tune

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
)

const (
	// Confidence is the share of the draws on which settings keep to the limit.
	Confidence = 0.95
	// DefaultLimit is a peak sensitivity that leaves a gain margin of at least 2.7 and a phase margin of 36°.
	DefaultLimit = 1.6
	// sureSign is the share of the draws that must agree on the gain's sign: its 95% interval then leaves out 0.
	sureSign = 0.975
)

// Request names the loop. Its times, and those of a Result, are in the analysis's unit.
type Request struct {
	Input, Output int
	Derivative    bool
	Limit         float64 // of the peak sensitivity
	// Check, if set, are settings to judge.
	Check *Settings
}

// Result is settings, and how they do.
type Result struct {
	Request
	Settings
	Margins Margins
	// Fastest are, in a check, the settings that would have been chosen, if there are any.
	Fastest *Settings
	Range   Range
}

// Margins are those of the posterior mean, with 95% intervals. An unstable loop has no peak, and margins of 0.
type Margins struct {
	Peak      score.Interval `json:"peak_sensitivity"`
	Gain      score.Interval `json:"gain_margin"`
	Phase     score.Interval `json:"phase_margin"` // in degrees
	Delay     score.Interval `json:"delay_margin"`
	Crossover score.Interval `json:"crossover"` // in radians for each unit of time
	// Stable and Robust are the shares of the draws that are stable, and that are within the limit too.
	Stable float64 `json:"stable_share"`
	Robust float64 `json:"robust_share"`
}

// Tune returns settings for a loop, or judges those of the request. It declines where the log cannot support any.
func Tune(ctx context.Context, a *response.Analysis, req Request) (*Result, error) {
	input, output := a.Inputs[req.Input].Name, a.Outputs[req.Output].Name
	if !a.MovedAlone(req.Input) {
		return nil, declined(a, req, fmt.Sprintf("%s never moved on its own in the log", input))
	}
	plant, err := a.Sampled(ctx, req.Input, req.Output)
	if err != nil {
		return nil, err
	}
	sign, share := direction(plant)
	if share == 0 {
		return nil, declined(a, req, fmt.Sprintf("the log shows no lasting effect of %s on %s", input, output))
	}
	s := search{req.Limit, sign, req.Derivative, float64(a.Rows)}
	best, found := Settings{}, false
	if share >= sureSign {
		if best, found, err = s.fastest(ctx, plant); err != nil {
			return nil, err
		}
	}
	r := &Result{Request: req, Settings: best.stretched(a.Interval)}
	switch {
	case req.Check != nil:
		if found {
			r.Fastest = new(r.Settings)
		}
		r.Settings = *req.Check
	case share < sureSign:
		return nil, declined(a, req, fmt.Sprintf(
			"the log leaves the sign of the gain from %s to %s in doubt: %s of the model's draws have the other sign",
			input, output, words.Percent(1-share)))
	case !found:
		return nil, declined(a, req, fmt.Sprintf(
			"none keep the peak sensitivity under %g on %s of the draws of this %s model; "+
				"a higher --max-sensitivity may do",
			req.Limit, words.Percent(Confidence), a.Stability))
	}
	r.Margins = r.marginsOn(plant, a.Interval)
	r.Range, err = r.overRange(ctx, a, s, plant)
	return r, err
}

// direction returns the sign of Kp that most draws need, and their share. It is that of the gain, but for an odd
// number of unstable poles.
func direction(plant response.Sampled) (sign, share float64) {
	var up, down float64
	for _, draw := range plant.Draws {
		if gain := real(draw.Values[0]) * float64(1-2*(draw.Unstable%2)); gain > 0 {
			up++
		} else if gain < 0 {
			down++
		}
	}
	return math.Copysign(1, up-down), max(up, down) / float64(max(len(plant.Draws), 1))
}

// declined gives the reason, and the test that would settle it.
func declined(a *response.Analysis, req Request, reason string) error {
	c, size := a.Inputs[req.Input], "as far as the plant allows"
	if c.Min < c.Max {
		size = "by " + words.Number((c.Max-c.Min)/2) + " or more"
	}
	hold := "until " + a.Outputs[req.Output].Name + " has answered"
	if a.Pairs[req.Output][req.Input].Process != nil {
		hold = fmt.Sprintf("for %s %s", words.Number(float64(a.Horizon(req.Input))*a.Interval), a.Unit)
	}
	return fmt.Errorf("no settings are given: %s. To learn more, put the loop in manual and hold the other inputs; "+
		"step %s up and back %s, twice, and keep each level %s; then fit again with those rows",
		reason, c.Name, size, hold)
}

func (r *Result) marginsOn(plant response.Sampled, interval float64) Margins {
	var l loop
	controller := r.stretched(1 / interval).along(plant.Contour)
	of := func(version response.Transfer) margins {
		l.set(controller, version)
		return l.margins(plant.Contour)
	}
	mean, drawn := of(plant.Mean), make([]margins, len(plant.Draws))
	var stable, robust float64
	for i, draw := range plant.Draws {
		if drawn[i] = of(draw); !math.IsInf(drawn[i].peak, 1) {
			stable++
		}
		if drawn[i].peak <= r.Limit {
			robust++
		}
	}
	figure := func(pick func(margins) float64) score.Interval {
		values := make([]float64, len(drawn))
		for i, m := range drawn {
			values[i] = pick(m)
		}
		return score.DrawnInterval(pick(mean), values)
	}
	count := float64(max(len(drawn), 1))
	return Margins{
		Peak:      figure(func(m margins) float64 { return m.peak }),
		Gain:      figure(func(m margins) float64 { return m.gain }),
		Phase:     figure(func(m margins) float64 { return m.phase }),
		Delay:     figure(func(m margins) float64 { return m.delay * interval }),
		Crossover: figure(func(m margins) float64 { return m.crossover / interval }),
		Stable:    stable / count, Robust: robust / count,
	}
}
