package isa

import "testing"

func TestChooseNeverExceedsTheProcessor(t *testing.T) {
	for name, want := range map[string]Set{"": AVX2, "generic": Generic, "avx2": AVX2, "avx512": AVX2, "neon": AVX2} {
		if got := choose([]Set{Generic, AVX2}, name); got != want {
			t.Errorf("GPX_CPU=%s chose %v, want %v", name, got, want)
		}
	}
}
