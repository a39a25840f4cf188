package linalg

import (
	"fmt"
	"testing"
)

func rate(b *testing.B, name string, flops int, f func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			f()
		}
		b.ReportMetric(float64(flops)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	})
}

func BenchmarkGemm(b *testing.B) {
	for _, s := range []struct {
		tA      Transpose
		m, k, n int
	}{
		{NoTrans, 2000, 2000, 2000},
		{Trans, 2000, 2000, 2000},
		{NoTrans, 500, 300, 300},
		{NoTrans, 1024, 300, 11},
		{Trans, 300, 1024, 11},
	} {
		left, right, c := randomOperand(s.tA, s.m, s.k), random(s.k, s.n), New(s.m, s.n)
		name := fmt.Sprintf("%dx%dx%d/trans=%t", s.m, s.k, s.n, s.tA)
		rate(b, name, 2*s.m*s.k*s.n, func() { Gemm(s.tA, NoTrans, 1, left, right, 0, c) })
	}
}

func BenchmarkPackedLower(b *testing.B) {
	const n = 300
	p := PackLower(Trans, random(n, n))
	for _, rows := range []int{1, 50, 125, 1024} {
		a, dst := random(rows, n), New(rows, n)
		rate(b, fmt.Sprintf("%dx%d", rows, n), rows*n*(n+1), func() { p.Mul(dst, a) })
	}
}

func BenchmarkSyrk(b *testing.B) {
	const rows, n = 1024, 300
	a, c := random(rows, n), New(n, n)
	rate(b, "1024x300", rows*n*(n+1), func() { Syrk(Trans, 1, a, 0, c) })
}

func BenchmarkTriangular(b *testing.B) {
	const rows, n = 1024, 300
	l, start, work := wellConditioned(n), random(rows, n), New(rows, n)
	rate(b, "Trmm", rows*n*n, func() { work.CopyFrom(start); Trmm(Right, Trans, l, work) })
	rate(b, "Trsm", rows*n*n, func() { work.CopyFrom(start); Trsm(Right, Trans, l, work) })
}

func BenchmarkCholesky(b *testing.B) {
	for _, n := range []int{300, 2000} {
		a, work := New(n, n), New(n, n)
		Syrk(NoTrans, 1, wellConditioned(n), 0, a)
		rate(b, fmt.Sprint(n), n*n*n/3, func() {
			work.CopyFrom(a)
			if err := Cholesky(work); err != nil {
				b.Error(err)
			}
		})
	}
}

func BenchmarkPointSet(b *testing.B) {
	const rows, count, dim = 125, 300, 10
	var set PointSet
	set.Set(random(count, dim), random(1, dim).Data)
	x, dst := random(rows, dim), New(rows, count)
	rate(b, "SquaredDistances", 3*rows*count*dim, func() { set.SquaredDistances(dst, x) })
	rate(b, "Dots", 2*rows*count*dim, func() { set.Dots(dst, x) })
}
