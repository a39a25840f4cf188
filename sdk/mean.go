package sdk

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// MeanFunction is a parametric model of one output, in the data's units. A Gaussian process learns what it misses.
// Its [Info] names its Variables, which the user ties to columns at lags, and its Parameters, which are trained.
type MeanFunction interface {
	Component
	// Value must depend on its argument alone, and is called concurrently. It is NaN where the model has no value.
	Value(at MeanPoint) float64
}

// MeanPoint is what a mean function reads: at.Scalar("area") is a parameter, and option.In(at.Options) an option.
type MeanPoint struct {
	Params
	Options   Options
	Variables []float64 // in the order of declaration; valid only during the call
}

// PriorMean is a mean function as part of a model. Package priormean evaluates it.
type PriorMean struct {
	Output int
	// Term names the variables and the parameters. Its Columns are the regressors that the variables stand for.
	Term Term
	// Formula, in postfix order, takes the place of a plugin at the term's address.
	Formula []Instruction
	Params  []Hyper // in the data's units; outside training, only their values count
	// For each variable and then the output: a value in the data's units is offset + scale·the scaled one.
	Offsets, Scales []float64
}

// Trained returns the mean function with its parameters fixed at their estimates.
func (m PriorMean) Trained(estimates []Estimate) PriorMean {
	m.Params = slices.Clone(m.Params)
	for i, e := range estimates {
		m.Params[i].Value, m.Params[i].Fixed = e.Value, true
	}
	return m
}

// Instruction is one step of a formula, on a stack of numbers.
type Instruction struct {
	Op      Op      `json:"op"`
	Operand float64 `json:"operand,omitempty"` // a number, or the index of a variable or a parameter
}

// Op pushes a value, or else names an operator or a function that replaces the values on top.
type Op string

// The operations that push a value.
const (
	PushNumber    Op = "number"
	PushVariable  Op = "variable"
	PushParameter Op = "parameter"
)

// Estimate is a trained parameter of a mean function.
type Estimate struct {
	Value         float64 `json:"value"`
	StandardError float64 `json:"standard_error"` // 0 for one that was not trained
}

// MeanInProcess returns the term of a mean function that runs in this process. It is for tests.
func MeanInProcess(f MeanFunction) Term {
	term := InProcess(len(f.Describe().Variables), meanKernel{f}).Terms[0]
	term.Info.Kind = KindMean
	return term
}

// meanKernel serves a mean function through a kernel's slot, where its values are the diagonal.
type meanKernel struct{ MeanFunction }

func (k meanKernel) Bind(_ context.Context, req BindRequest) (Covariance, error) {
	return boundMean{function: k.MeanFunction, at: MeanPoint{Params: req.Params, Options: req.Options}}, nil
}

type boundMean struct {
	Covariance // nil, since nothing else is asked of a mean function
	function   MeanFunction
	at         MeanPoint
}

func (b boundMean) Diagonal(out []float64, x linalg.Matrix) {
	for i := range out {
		b.at.Variables = x.Row(i)
		out[i] = b.function.Value(b.at)
	}
}
