// Package kernelkit turns a formula into an [sdk.Kernel].
//
// A [Radial] or [Periodic] kernel is a scalar [Profile] and a list of parameters. Any other kernel is
// a [Pairwise] function of two points. Blocks, diagonals and pullbacks follow from those, and a gradient
// that is not supplied is taken by finite differences.
package kernelkit

import (
	"slices"

	"github.com/gpx/gpx/sdk"
)

// Settings is what a formula reads besides its points: s.Scalar("alpha") is a parameter,
// and option.In(s.Options) an option.
type Settings struct {
	sdk.Params
	Options sdk.Options
}

// Variance declares the factor of a whole kernel. [Radial] and [Periodic] add it themselves.
var Variance = sdk.Parameter{
	Name: "variance", Help: "factor of the whole kernel", Role: sdk.RoleVariance,
	Default: 1, Min: 1e-10, Max: 1e5,
}

// tileSize is the number of elements worked on at once, so that a tile stays in or near L1 between passes,
// and repays the calls that make them.
const tileSize = 4800

// TileRows returns how many rows of a block with cols columns to finish before starting on the next.
// It is a multiple of 8, the most rows that the matrix routines take at once.
func TileRows(cols int) int { return max(tileSize/cols&^7, 8) }

// sized gives a buffer the length n, allocating only when it must grow.
func sized(buffer *[]float64, n int) []float64 {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

func fill(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}
