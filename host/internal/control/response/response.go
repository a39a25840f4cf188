// Package response finds what a model of a plant has learnt, in a control engineer's terms: its gains,
// delays and poles about an operating point, and its step, frequency and static responses.
//
// Estimates are those of the posterior mean, and 95% bands are quantiles over draws of the whole system.
// They hold the doubt about the model, and no noise.
package response

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/control/process"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

const (
	draws = 200
	// MaxStates is the most states in one member. Each draw has a matrix of them.
	MaxStates = 256
)

// ErrTooLarge refuses a model with more than MaxStates.
var ErrTooLarge = errors.New("the model is too large to find its responses")

// Request says where to look. Values are by input, and one that is NaN or missing is left to the default.
type Request struct {
	At   []float64 // the operating point; by default, the medians in training
	Step []float64 // the size of a step; by default, a tenth of the training range
}

// Analysis is a model about one operating point. It must be closed.
type Analysis struct {
	Inputs, Outputs []model.Column
	Findings        []model.Finding // of the fit
	// U and Y are the operating point, which is a steady state if AtRest is true.
	U, Y      []float64
	AtRest    bool
	Stability Stability
	Steps     []float64 // by input, the size of its step
	// Interval is the time of one row, in Unit.
	Interval float64
	Unit     string
	// Poles are those of the discrete-time system of the heaviest member, the slowest first.
	Poles []complex128
	Pairs [][]Pair // by output and input

	*model.Dynamics
	members []*member // of the model's own stability, with weights that sum to 1
	known   []sdk.KnownPath
	horizon []int // by input, the steps of its response that are worth showing
}

// Pair describes how one output answers one input. Times are in the analysis's unit.
type Pair struct {
	// Gain is the slope of the steady state. A model that is not stable has none, nor an input that never moved alone.
	Gain                       score.Interval
	Delay, RiseTime, Overshoot score.Value
	// Process describes the linearisation. It is nil if the output does not answer, or the log cannot show how.
	Process *process.Model
}

// Analyse finds the operating point, and the figures of each pair.
func Analyse(ctx context.Context, runner model.Dynamic, m model.Info, req Request) (*Analysis, error) {
	dynamics, err := runner.Dynamics(ctx, draws)
	if err != nil {
		return nil, err
	}
	a := &Analysis{Inputs: m.Inputs, Outputs: m.Outputs, Findings: m.Findings, Dynamics: dynamics, known: m.Known}
	a.Interval, a.Unit = model.Interval(m.Clock)
	for j, c := range m.Inputs {
		a.U = append(a.U, givenOr(req.At, j, *cmp.Or(c.Median, &c.Mean)))
		step := cmp.Or(c.Max-c.Min, c.Spread()) / 10
		if a.U[j]+step > c.Max && a.U[j]-step >= c.Min {
			step = -step
		}
		a.Steps = append(a.Steps, givenOr(req.Step, j, step))
	}
	if err = a.settle(m); err == nil {
		err = a.measure(ctx)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func givenOr(given []float64, j int, otherwise float64) float64 {
	if j < len(given) && !math.IsNaN(given[j]) {
		return given[j]
	}
	return otherwise
}

// settle finds each member's operating point. The model is stable if members with most of the weight are;
// the others, whose gains mean nothing, are then left out.
func (a *Analysis) settle(m model.Info) error {
	stable := 0.0
	for _, s := range a.Members {
		if len(s.Typical) > MaxStates {
			return fmt.Errorf("%w: it has %d states, and the limit is %d", ErrTooLarge, len(s.Typical), MaxStates)
		}
		b, slowest := newMember(s, m), slowestShare*float64(a.Rows)
		if s.ExactIntegrators {
			slowest = forEver
		}
		err := b.settle(a.U, a.Outputs, slowest)
		if err == nil {
			b, err = b.withoutDrift(a.U, m, slowest)
		}
		if err != nil {
			return err
		}
		if a.members = append(a.members, b); b.stability == Stable {
			stable += b.Weight
		}
	}
	a.members = slices.DeleteFunc(a.members, func(b *member) bool { return (b.stability == Stable) != (stable > 0.5) })
	total := 0.0
	for _, b := range a.members {
		total += b.Weight
	}
	a.Y, a.AtRest = make([]float64, len(a.Outputs)), true
	for _, b := range a.members {
		b.Weight /= total
		floats.AddScaled(a.Y, b.Weight, b.output(0))
		a.AtRest = a.AtRest && b.atRest
	}
	heaviest := slices.MaxFunc(a.members, func(b, c *member) int { return cmp.Compare(b.Weight, c.Weight) })
	a.Stability, a.Poles = heaviest.stability, heaviest.poles
	for _, k := range a.known {
		a.heed(k)
	}
	return nil
}

func (a *Analysis) measure(ctx context.Context) error {
	a.Pairs = make([][]Pair, len(a.Outputs))
	gains := a.gains()
	for input := range a.Inputs {
		means, err := a.stepResponses(ctx, input, a.longestHorizon(), false)
		if err != nil {
			return err
		}
		a.horizon = append(a.horizon, 0)
		for o, mean := range means {
			pair := shapeOf(mean.Value, a.Interval, a.Stability == Stable)
			pair.Gain = score.Interval{Estimate: undefined, Lower: undefined, Upper: undefined}
			if a.Stability == Stable && a.MovedAlone(input) {
				g := gains[o]
				pair.Gain = score.Interval{
					Estimate: score.Value(g.Value[input]),
					Lower:    score.Value(g.Lower[input]),
					Upper:    score.Value(g.Upper[input]),
				}
			}
			a.Pairs[o], a.horizon[input] = append(a.Pairs[o], pair), max(a.horizon[input], worthShowing(mean.Value))
		}
		if err := a.matchProcesses(ctx, input); err != nil {
			return err
		}
	}
	return nil
}

// MovedAlone reports whether the log can show what an input does.
func (a *Analysis) MovedAlone(input int) bool {
	return a.Inputs[input].Min < a.Inputs[input].Max && !model.Entangled(a.Inputs, input)
}

var undefined = score.Value(math.NaN())

// gains returns, for each output, those from every input.
func (a *Analysis) gains() []Estimate {
	pools := newPools(len(a.Outputs), len(a.Inputs))
	for _, b := range a.members {
		for i := range b.Copies {
			lu, positive := b.factor(i)
			for input := 0; input < len(a.Inputs) && (i == 0 || positive && b.usable[i]); input++ {
				pools.add(b, i, input, b.gain(lu, i, input))
			}
		}
	}
	return pools.estimates()
}
