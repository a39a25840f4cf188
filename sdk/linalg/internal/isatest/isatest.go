// Package isatest runs tests on every instruction set, with buffers that show a stray access.
package isatest

import (
	"testing"

	"github.com/gpx/gpx/sdk/linalg/internal/isa"
)

// Each runs test once on each instruction set that the processor has.
func Each(t *testing.T, test func(t *testing.T)) {
	defer func(before isa.Set) { isa.Active = before }(isa.Active)
	for _, isa.Active = range isa.Supported() {
		t.Run(isa.Active.String(), test)
	}
}
