package sdk

import (
	"context"

	"github.com/gpx/gpx/sdk/linalg"
)

// Expecter is implemented by a kernel that offers [Expects]: it has its moments at a Gaussian point in closed form.
// Callers integrate any other kernel numerically.
type Expecter interface {
	// Expect may be called concurrently.
	Expect(ctx context.Context, req ExpectRequest) (Expectations, error)
}

// ExpectRequest holds two blocks of one kernel that share a standard normal vector ε. They may be the same, or be
// those of two outputs.
type ExpectRequest struct {
	Options       Options
	First, Second UncertainBlock
}

// UncertainBlock is the row k(x, Z) at the Gaussian point x = Mean + Rootᵀε.
type UncertainBlock struct {
	Params []float64 // in the order of declaration
	Mean   []float64
	Root   linalg.Matrix // len(ε) × dim
	Z      linalg.Matrix // points × dim
}

// Expectations are moments over ε, where k is a request's first block.
type Expectations struct {
	Diagonal   float64       // E k(x, x)
	Mean       []float64     // E k
	Cross      linalg.Matrix // Cov(ε, k): len(ε) × points
	Covariance linalg.Matrix // between k and the second block: its points × the second's
}
