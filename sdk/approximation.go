package sdk

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk/linalg"
)

// Approximation trains one Gaussian process for each output or, if it offers [Wired], a model with
// hidden states.
type Approximation interface {
	Component
	Fit(ctx context.Context, req FitRequest) (FitResponse, error)
}

// Posterior is what every approximation returns and every simulator takes.
//
// With L = chol(K(Z,Z) + Jitter·I) and a(z) = L⁻¹k(Z,z), the inducing values are u = L·v, where
// v ~ N(Mean, S) and S = Root·Rootᵀ. A prediction has mean aᵀMean and variance k(z,z) − aᵀa + aᵀSa.
type Posterior struct {
	Params   []float64 // of the kernel expression
	Jitter   float64
	Noise    float64       // variance of an observation about the latent value
	Inducing linalg.Matrix // Z: inducing × dim
	Mean     []float64
	Root     linalg.Matrix // inducing × inducing, lower triangular
}

// FitRequest is a training job on scaled data. For an approximation that offers [Wired], the kernel is
// that of one curve, the layout reads only inputs, and an output may be NaN where it was not measured.
type FitRequest struct {
	Job
	Kernel   KernelExpr
	Layout   Layout
	Segments []linalg.Matrix
	Params   []Hyper // one for each value in the kernel's parameter vector
	Noise    Hyper
	Jitter   float64 // an approximation may raise it where a factorisation fails
	Inducing int     // the most inducing inputs to use

	// Start, if not empty, holds a posterior for each output from which to go on. Each part that is
	// set (Params, Noise, Inducing, Mean with Root) replaces the approximation's own start.
	Start []Posterior
	// Hold keeps the parameters, the noise and the inducing inputs at their start, so that only q(v)
	// is fitted.
	Hold bool
	// WantGradient asks for [Fitted.Gradient].
	WantGradient bool

	// StartWired is Start for a model with hidden states. Its numbers of states and curves are kept and,
	// with Hold, its curves' parameters and inducing inputs.
	StartWired *WiredFit
	// Alternatives is how many models with hidden states may be returned besides the best.
	Alternatives int
	// LongestLag lets an approximation that offers [Delays] read each input from its lag in the layout up to this
	// one.
	LongestLag int
	// Means are set only for an approximation that offers [Means]. It trains their parameters too, unless they
	// are fixed or held. Package train does that for it.
	Means []PriorMean
	// Known is set only for an approximation that offers [Known]. It has at most one path for each input and output.
	Known []KnownPath
}

// KnownPath is prior knowledge of how one input drives one output. The posterior has nothing that goes against it.
type KnownPath struct {
	Input, Output int
	Form          PathForm
	// Gain bounds the slope of the steady state or, if the path integrates, of its change in one row. It holds at all
	// logged values of the input.
	Gain Range
	// Delay bounds the dead time in rows. An input that first shows in the next row has none.
	Delay Range
}

// PathForm says what a step of an input leads to.
type PathForm string

// The forms of a known path.
const (
	Acts       PathForm = "" // it settles or integrates
	Settles    PathForm = "settles"
	Integrates PathForm = "integrates"
	NoPath     PathForm = "none"
)

// Range is an interval whose ends may be infinite.
type Range struct{ Least, Most float64 }

// Anything returns the range of all numbers.
func Anything() Range { return Range{math.Inf(-1), math.Inf(1)} }

// Times returns the range in other units. The factor is above 0.
func (r Range) Times(factor float64) Range { return Range{r.Least * factor, r.Most * factor} }

// FitResponse holds one of two kinds of result.
type FitResponse struct {
	Outputs []Fitted   // one for each output
	Wired   []WiredFit // the best first
}

// Fitted is the result of training for one output.
type Fitted struct {
	Posterior  Posterior
	Objective  float64 // on all rows; higher is better
	Iterations int
	Stop       Stop
	Gradient   Gradient
	Estimates  []Estimate // one for each parameter of the output's mean function, if it has one
	// Spread is the doubt about those: each row, times a standard normal draw, adds to the parameters followed by
	// Posterior.Mean. It has no rows if none was trained.
	Spread linalg.Matrix
}

// Gradient is that of the objective on all rows, with respect to plain values.
type Gradient struct {
	Params   []float64
	Noise    float64
	Inducing linalg.Matrix // no rows where the inducing inputs are the data
}

// Stop is the reason that training ended.
type Stop string

// The reasons that training ends.
const (
	StopHeld       Stop = "nothing to train"
	StopConverged  Stop = "converged"
	StopIterations Stop = "iteration limit"
	StopStalled    Stop = "no further progress"
)
