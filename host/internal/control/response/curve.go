package response

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/ordered"
)

// Kind is a kind of response.
type Kind string

// The kinds of response.
const (
	Step      Kind = "step"      // of the model itself, for each unit of the step
	Frequency Kind = "frequency" // of its linearisation
	Static    Kind = "static"    // the steady state over an input's range
)

// Curve is how one output answers one input.
type Curve struct {
	Input, Output int
	// X is the time, the angular frequency or the input's value.
	X      []float64
	Values ordered.Map[Estimate]
	// Outside marks the points that the training data does not cover.
	Outside []bool
}

// Estimate is a quantity at some points, with its 95% band.
type Estimate struct{ Value, Lower, Upper []float64 }

// Responses returns a curve of one kind for each input and output.
func (a *Analysis) Responses(ctx context.Context, kind Kind) (curves []Curve, err error) {
	curves, err = a.curves(ctx, kind)
	for _, c := range curves {
		for k := 0; !a.MovedAlone(c.Input) && k < len(c.Outside); k++ {
			c.Outside[k] = true
		}
	}
	return curves, err
}

func (a *Analysis) curves(ctx context.Context, kind Kind) (curves []Curve, err error) {
	if kind == Frequency {
		return a.frequencyCurves(ctx)
	}
	of := a.stepCurves
	if kind == Static {
		if a.Stability != Stable {
			return nil, fmt.Errorf("the model is %s, so it has no steady state to draw; "+
				"try --kind step, or another point with --at", a.Stability)
		}
		of = a.staticCurves
	}
	for input := range a.Inputs {
		own, err := of(ctx, input)
		if err != nil {
			return nil, err
		}
		curves = append(curves, own...)
	}
	return curves, nil
}

// pool gathers one output's values at some points: the weighted mean of the members' means, and all draws.
type pool struct {
	mean  []float64
	draws [][]float64 // by point
}

type pools []pool // by output

func newPools(outputs, points int) pools {
	p := make(pools, outputs)
	for o := range p {
		p[o] = pool{make([]float64, points), make([][]float64, points)}
	}
	return p
}

// add takes the value of each output that one copy of a member has at a point.
func (p pools) add(b *member, i, point int, values []float64) {
	for o, v := range values {
		if i == 0 {
			p[o].mean[point] += b.Weight * v
		} else if !math.IsNaN(v) {
			p[o].draws[point] = append(p[o].draws[point], v)
		}
	}
}

func (p pools) estimates() []Estimate {
	all := make([]Estimate, len(p))
	for o, own := range p {
		e := Estimate{own.mean, slices.Clone(own.mean), slices.Clone(own.mean)}
		for point, values := range own.draws {
			if slices.Sort(values); len(values) > 0 {
				e.Lower[point] = min(e.Lower[point], stat.Quantile(tail, stat.Empirical, values, nil))
				e.Upper[point] = max(e.Upper[point], stat.Quantile(1-tail, stat.Empirical, values, nil))
			}
		}
		all[o] = e
	}
	return all
}
