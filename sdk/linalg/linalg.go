// Package linalg owns the dense linear algebra of gpx: products, triangular solves, the Cholesky
// factorisation and distances between points, on assembly kernels that are chosen at run time.
//
// Matrices may have any stride and may be empty. Shapes that do not agree cause a panic. Unless a
// routine says that it works in place, its result must not overlap an operand. Everything but
// [PointSet] is safe for concurrent use; only [Parallel] starts goroutines, and nothing else
// allocates once its buffers have grown.
package linalg

import "github.com/gpx/gpx/sdk/linalg/internal/isa"

// Transpose says whether an operand m is read as it is or transposed. op(m) stands for the outcome.
type Transpose bool

// The two ways to read an operand.
const (
	NoTrans Transpose = false
	Trans   Transpose = true
)

// Side says on which side of a product a triangle stands.
type Side bool

// The two sides.
const (
	Left  Side = false
	Right Side = true
)

// Path names the instruction set in use: generic, avx2, avx512 or neon. It is the one that the
// environment variable GPX_CPU names if the processor has it, and otherwise the fastest.
// The last bits of a result differ between paths.
func Path() string { return isa.Active.String() }
