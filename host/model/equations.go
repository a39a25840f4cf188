package model

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plant"
)

// Exporter is a runner whose model can be written out as code that runs without gpx.
type Exporter interface {
	// Equations returns the whole model, or names the part that they cannot hold.
	Equations() (Equations, error)
}

// Equations are a model of a plant in scaled units: (value − offset) ÷ scale.
type Equations struct {
	Offsets, Scales []float64 // the inputs, then the outputs
	// Factors, by output, stretch the standard deviation of a prediction.
	Factors []float64
	// StartRows is the most rows before a run, beyond the lags, from which its state comes.
	StartRows int
	Members   []MemberEquations
}

// MemberEquations are those of one member. The model's outputs are the members', averaged by weight.
type MemberEquations struct {
	Weight float64
	Layout sdk.Layout
	Kernel sdk.KernelExpr
	// Posteriors holds one for each output or, with a wiring, for each of its curves.
	Posteriors []sdk.Posterior
	Wiring     *sdk.Wiring // nil unless the member has hidden states
	// Disturbances, by output, filter the errors of the member's free run. They are nil if it carries none over.
	Disturbances []plant.Disturbance
}
