package model

import (
	"cmp"
	"context"

	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Dynamic is a runner whose model is a dynamical system with inputs, and so has gains, poles and responses.
type Dynamic interface {
	// Dynamics returns the model without its noise, with about so many draws from its posterior.
	Dynamics(ctx context.Context, draws int) (*Dynamics, error)
}

// Dynamics is a model as deterministic systems, whose outputs are averaged by weight. It is for one
// goroutine, and must be closed.
type Dynamics struct {
	Members []System
	Rows    int // that the model was trained on
	// Curves are the static nonlinearities inside the model, where it has such parts.
	Curves []Curve
	Close  func()
}

// System is one member of a model: [x⁺; y] = F(x, z), where z holds the inputs at some lags. Inputs and
// outputs are in the data's units, and states are of the order of 1.
type System struct {
	Weight float64
	// Copies counts the versions of F. Copy 0 is the posterior mean, and the others are draws.
	Copies int
	Reads  []sdk.Regressor // z
	// ExactIntegrators is true if only a pole at 1 is an integrator, however slow the others are.
	ExactIntegrators bool
	// Typical is a state in the midst of those that training saw.
	Typical []float64
	// Step sets row i of next to [x⁺; y] of copy i, from row i of v = [x; z]. There may be fewer rows than copies.
	Step func(next, v linalg.Matrix) error
}

// Interval returns the time of one row by a clock, which may be nil, and its unit.
func Interval(c *table.Clock) (float64, string) {
	const rows = 1200 // over which months and leap days average out
	if c == nil {
		return 1, "rows"
	}
	step := cmp.Or(c.Step, (c.Value(rows)-c.Value(0))/rows)
	if c.IsDate() {
		return step, "s"
	}
	return step, "units of " + c.Name
}
