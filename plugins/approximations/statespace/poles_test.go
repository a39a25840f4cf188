package statespace

import (
	"math"
	"math/cmplx"
	"testing"
)

func TestTheChargesForPoles(t *testing.T) {
	const rows = 1000
	for _, c := range []struct {
		name             string
		pole             complex128
		ringing, lasting float64
	}{
		{"a lag", 0.9, 0, 0},
		{"an integrator", 1, 0, 0},
		{"a resonance that dies out in a tenth of the rows", cmplx.Exp(-0.01 + 0.3i), 0, 0},
		{"one that never does", cmplx.Exp(0.3i), 0, 16},
		{"growth over three time constants", cmplx.Exp(0.003), 0, 9},
		{"an explosion", 2, 0, 100},
		{"an echo of changing sign", -0.5, 4 * math.Ln2, 0},
		{"a delay", 0, 0, 0},
	} {
		r, l := ringing(c.pole), lasting(c.pole, rows)
		if !(math.Abs(r-c.ringing) < 1e-9 && math.Abs(l-c.lasting) < 1e-9) {
			t.Errorf("%s: the charges are %g and %g, want %g and %g", c.name, r, l, c.ringing, c.lasting)
		}
	}
}
