package sentinel

import (
	"slices"
	"testing"
)

func TestExcludes(t *testing.T) {
	for _, c := range []struct {
		others []float64
		value  float64
		want   bool
	}{
		{[]float64{80, 120}, -9999, true},
		{[]float64{80, 120}, 9999.9, true},
		{[]float64{80, 120}, float64(float32(9999.9)), true},
		{[]float64{80, 120}, 3.4e38, true},
		{[]float64{100, 5000}, -999, true},
		{[]float64{0, 0}, -9999, true},
		{[]float64{-10, 26}, -99.9, true},
		{[]float64{1500, 4500}, 9999, true},
		{[]float64{80, 120}, -8888, true},
		{append(slices.Repeat([]float64{-1, 20}, 20), 1e6), -9999, true},
		{[]float64{80, 120}, 99, false},
		{[]float64{80, 120}, 9876, false},
		{[]float64{100, 900}, 999, false},
		{[]float64{-80, 50}, -99, false},
		{[]float64{0, 0}, 99, false},
		{nil, 999, false},
	} {
		if got := RangeOf(append(c.others, c.value)).Excludes(c.value); got != c.want {
			t.Errorf("%v among %v: got %v", c.value, c.others, got)
		}
	}
}
