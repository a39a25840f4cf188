package shape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// shapeDeviation is that of the prior on the logarithm of a kernel's parameter, round its start.
const shapeDeviation = 1.5

// Kernel is a kernel plugin as the shape of the cycles. It sees lags in periods of 1. Each
// cycle has a variance of its own, so only the ratios of the kernel's variances count.
type Kernel struct {
	calling   sync.Mutex // The plugin takes one call at a time.
	evaluator *kernel.Evaluator
	hypers    []sdk.Hyper
	searched  []searched
	size      string // the name of the variance that the cycle's stands in for
	Notes     []string
}

// searched is a parameter of the kernel that the fit moves.
type searched struct {
	name, help string
	index      int
}

// Open returns nil for a kernel without terms.
func Open(ctx context.Context, expr sdk.KernelExpr, hypers []sdk.Hyper) (s *Kernel, err error) {
	if len(expr.Terms) == 0 {
		return nil, nil
	}
	if len(hypers) != len(expr.Hypers()) {
		return nil, errors.New("the model is damaged: it has the settings of another kernel; fit it again")
	}
	s = &Kernel{hypers: slices.Clone(hypers)}
	index := 0
	for t, term := range expr.Terms {
		for _, p := range term.Info.Parameters {
			h, name := &s.hypers[index], expr.TermName(t)+"."+p.Name
			switch {
			case p.Role == sdk.RolePeriod && h.Given:
				return nil, fmt.Errorf("%s cannot be set in the kernel; give it with --period", name)
			case p.Role == sdk.RolePeriod:
				h.Value = 1
			case p.Role == sdk.RoleVariance && s.size == "":
				s.size = name
				if h.Fixed {
					note := fmt.Sprintf("The kernel gives only the shape of each cycle, so %s was fitted. "+
						"Add --nugget fit for the paper's model, which can hold it fixed.", name)
					s.Notes = append(s.Notes, note)
				}
			case !h.Fixed:
				s.searched = append(s.searched, searched{name, cmp.Or(p.Help, "kernel parameter"), index})
			}
			index++
		}
	}
	s.evaluator, err = kernel.Open(ctx, expr)
	return s, err
}

// Close ends the connection to the plugin. The kernel may be nil.
func (s *Kernel) Close() {
	if s != nil {
		s.evaluator.Close()
	}
}

// Priors implements [Shape]. A parameter that is positive goes by its logarithm.
func (s *Kernel) Priors() []Prior {
	var priors []Prior
	for _, p := range s.searched {
		h := s.hypers[p.index]
		if h.Min > 0 {
			h.Value = math.Log(h.Value)
		}
		priors = append(priors, Prior{Mean: h.Value, Deviation: shapeDeviation})
	}
	return priors
}

// Values returns the kernel's parameter vector. Without params it is the one at which the fit starts.
func (s *Kernel) Values(params []float64) []float64 {
	var values []float64
	for _, h := range s.hypers {
		values = append(values, h.Value)
	}
	for i, v := range params {
		h := s.hypers[s.searched[i].index]
		if h.Min > 0 {
			v = math.Exp(v)
		}
		values[s.searched[i].index] = min(max(v, h.Min), h.Max)
	}
	return values
}

// At implements [Shape].
func (s *Kernel) At(lags []float64) Curve {
	return func(params, dst []float64) error {
		s.calling.Lock()
		defer s.calling.Unlock()
		if err := s.evaluator.Bind(s.Values(params)); err != nil {
			return err
		}
		block, err := s.evaluator.Block(linalg.New(1, 1), linalg.Wrap(len(lags), 1, lags))
		if err == nil {
			copy(dst, block.Row(0))
		}
		return err
	}
}

// Describe returns the kernel's parameters in a cycle of some variance.
func (s *Kernel) Describe(variance float64, params []float64) sdk.State {
	var state sdk.State
	if s.size != "" {
		state = append(state, sdk.Scalar(s.size, variance, "κ(0)"))
	}
	values := s.Values(params)
	for _, p := range s.searched {
		state = append(state, sdk.Scalar(p.name, values[p.index], p.help))
	}
	return state
}

// PackHypers gives four numbers for each: its value, its bounds, and 1 if it is fixed.
func PackHypers(hypers []sdk.Hyper) (numbers []float64) {
	for _, h := range hypers {
		fixed := 0.0
		if h.Fixed {
			fixed = 1
		}
		numbers = append(numbers, h.Value, max(h.Min, -sdk.Unbounded), min(h.Max, sdk.Unbounded), fixed)
	}
	return numbers
}

// UnpackHypers undoes [PackHypers].
func UnpackHypers(numbers []float64) (hypers []sdk.Hyper) {
	for ; len(numbers) >= 4; numbers = numbers[4:] {
		hypers = append(hypers, sdk.Hyper{Value: numbers[0], Min: numbers[1], Max: numbers[2], Fixed: numbers[3] != 0})
	}
	return hypers
}
