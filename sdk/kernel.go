package sdk

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/sdk/linalg"
)

// Kernel is a family of covariance functions.
type Kernel interface {
	Component
	// Bind returns the member of the family with these parameters. It may be called concurrently.
	Bind(ctx context.Context, req BindRequest) (Covariance, error)
}

// BindRequest selects a covariance function. Params.Dim is the number of regressors that it reads.
type BindRequest struct {
	Options Options
	Params  Params
}

// Covariance is a kernel with its parameters set. One goroutine uses it, so it may keep scratch space.
// Points are the rows of a matrix that is never empty, and is valid only during the call.
// The result for one row of x must not depend on the other rows.
type Covariance interface {
	// Block sets out[i][j] = k(x_i, z_j).
	Block(out, x, z linalg.Matrix)
	// Diagonal sets out[i] = k(x_i, x_i).
	Diagonal(out []float64, x linalg.Matrix)
	// Pullback adds the gradient of Σ Weights[i][j]·k(x_i, z_j) to req.Params and req.Points.
	Pullback(req PullbackRequest)
	// DiagonalPullback adds the gradient of Σ weights[i]·k(x_i, x_i) to params.
	DiagonalPullback(params Params, x linalg.Matrix, weights []float64)
}

// PullbackRequest carries the gradient of an objective with respect to a block.
type PullbackRequest struct {
	X, Z    linalg.Matrix
	Weights linalg.Matrix // X.Rows × Z.Rows; may be overwritten
	Params  Params        // receives the gradient with respect to the plain parameter values
	Points  linalg.Matrix // receives the gradient with respect to Z; has no rows when that is not wanted
}

// Featurer is implemented by the covariances of a kernel that offers [Features].
type Featurer interface {
	// Features draws functions φ with E[Σ φ_i(a)·φ_i(b)] = k(a, b).
	Features(req FeaturesRequest) Basis
}

// FeaturesRequest asks for about Count random features. An exact expansion may have any number.
type FeaturesRequest struct {
	Count int
	Key   Key
}

// Basis describes features, so that a simulator evaluates them without calling the kernel.
// With the affine forms t = Slopes·x + Offsets, feature i is Amplitudes[i] times
//
//	cos t_i                       if Degree is 0,
//	Π_k t_(k·n+i), k < Degree     otherwise, for n features.
type Basis struct {
	Degree     int
	Amplitudes []float64
	Slopes     linalg.Matrix // n·max(Degree, 1) × dim
	Offsets    []float64     // one for each row of Slopes
}

// KernelExpr is a sum of products of kernels that may live in different processes.
// Its parameter vector is that of each term in turn.
type KernelExpr struct {
	Dim      int // regressors in a point
	Terms    []Term
	Products [][]int // the indices in Terms of each product's factors
}

// Term is one kernel in an expression.
type Term struct {
	Info    Info
	Options Options
	Columns []int  // the regressors that it reads
	Address string // where its process listens
}

// Defaults returns the term's parameters at their starting values.
func (t Term) Defaults() Params { return DefaultParams(t.Info.Parameters, len(t.Columns)) }

// TermName returns the name of a term's kernel, with the term's number if the expression has that kernel twice.
func (e KernelExpr) TermName(t int) string {
	name := e.Terms[t].Info.Name
	for other, term := range e.Terms {
		if other != t && term.Info.Name == name {
			return fmt.Sprintf("%s%d", name, t+1)
		}
	}
	return name
}

// Split views a parameter vector, or its gradient, term by term.
func (e KernelExpr) Split(values []float64) []Params {
	terms := make([]Params, len(e.Terms))
	for i, t := range e.Terms {
		terms[i] = t.Defaults()
		n := len(terms[i].Values)
		terms[i].Values, values = values[:n:n], values[n:]
	}
	return terms
}

// Hypers returns the parameter vector as the kernels declare it.
func (e KernelExpr) Hypers() []Hyper {
	var hypers []Hyper
	for _, t := range e.Terms {
		for _, p := range t.Info.Parameters {
			for range p.Len(len(t.Columns)) {
				hypers = append(hypers, Hyper{Value: p.Start(len(t.Columns)), Min: p.Min, Max: p.Max})
			}
		}
	}
	return hypers
}

// Has reports whether the expression as a whole offers c. Only sums offer features.
func (e KernelExpr) Has(c Capability) bool {
	for _, product := range e.Products {
		for _, t := range product {
			if !e.Terms[t].Info.Has(c) || c == Features && len(product) > 1 {
				return false
			}
		}
	}
	return true
}
