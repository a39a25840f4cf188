package sdk

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestKeyMixesAsSplitMix64(t *testing.T) {
	const firstOutput = 0xe220a8397b1dcdaf // of the generator seeded with 0
	if got := Key(0).mixed(); got != firstOutput {
		t.Errorf("got %#x", got)
	}
}

func TestPathsGiveDistinctKeys(t *testing.T) {
	seen := map[Key]bool{}
	for seed := range Key(20) {
		seen[seed] = true
		for i := range 20 {
			seen[seed.With(i)] = true
			for j := range 20 {
				seen[seed.With(i).With(j)] = true
			}
		}
	}
	if want := 20 + 20*20 + 20*20*20; len(seen) != want {
		t.Errorf("%d distinct keys, want %d", len(seen), want)
	}
}

func TestDrawsAreIndependentNormals(t *testing.T) {
	const n = 20000
	sources := map[string]func(i int) float64{
		"index":      func(i int) float64 { return Key(0).With(i).Normal() },
		"next index": func(i int) float64 { return Key(0).With(i + 1).Normal() },
		"next seed":  func(i int) float64 { return Key(1).With(i).Normal() },
		"child":      func(i int) float64 { return Key(0).With(i).With(0).Normal() },
		"stream":     func(i int) float64 { return Key(0).With(i).Rand().NormFloat64() },
	}
	draws := map[string][]float64{}
	for name, draw := range sources {
		for i := range n {
			draws[name] = append(draws[name], draw(i))
		}
	}
	for name, x := range draws {
		var distance float64 // Kolmogorov's
		for i, v := range slices.Sorted(slices.Values(x)) {
			distance = max(distance, math.Abs(distuv.UnitNormal.CDF(v)-float64(i)/n))
		}
		if !(distance < 2/math.Sqrt(n)) {
			t.Errorf("%s: %g from the normal distribution", name, distance)
		}
		for other, y := range draws {
			if c := stat.Correlation(x, y, nil); other < name && math.Abs(c) > 4/math.Sqrt(n) {
				t.Errorf("%s and %s: correlation %g", name, other, c)
			}
		}
	}
}
