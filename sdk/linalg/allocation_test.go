//go:build !race

package linalg

import "testing"

// The race detector makes sync.Pool drop buffers, hence the build constraint.
func TestSteadyStateDoesNotAllocate(t *testing.T) {
	const n = 100
	l, a, c := wellConditioned(n), random(n, n), New(n, n)
	packed, set := PackLower(Trans, l), new(PointSet)
	allocations := testing.AllocsPerRun(5, func() {
		Gemm(Trans, Trans, 1, a, a, 0, c)
		Gemv(NoTrans, 1, a, a.Row(0), 0, c.Row(0))
		Trmm(Left, Trans, l, c)
		Trmm(Right, Trans, l, c)
		Trsm(Right, Trans, l, c)
		packed.Mul(c, a)
		set.Set(a, l.Row(0))
		set.Set(l, l.Row(0))
		set.SquaredDistances(c, a)
		Syrk(Trans, 1, l, 0, c)
		if err := Cholesky(c); err != nil {
			t.Error(err)
		}
		InvertLower(c)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
