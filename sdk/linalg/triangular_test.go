package linalg

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg/internal/isatest"
)

func TestTrmmAndTrsm(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for _, s := range [][2]int{{0, 3}, {3, 0}, {1, 1}, {5, 1}, {8, 24}, {27, 13}, {50, 101}, {397, 10}} {
			l := fill(wellConditioned(s[0]), 0, above)
			lower := guarded(t, fill(l.Clone(), math.NaN(), above))
			for _, side := range []Side{Left, Right} {
				for _, tr := range bothWays {
					b := randomOperand(Transpose(side), s[0], s[1])
					var want Matrix
					if side == Left {
						want = referenceGemm(tr, NoTrans, 1, l, b, 0, b)
					} else {
						want = referenceGemm(NoTrans, tr, 1, b, l, 0, b)
					}
					got := guarded(t, b)
					Trmm(side, tr, lower, got)
					mustBeClose(t, fmt.Sprint("Trmm ", s, side, tr), got, want)
					Trsm(side, tr, lower, got)
					mustBeClose(t, fmt.Sprint("Trsm ", s, side, tr), got, b)
				}
			}
		}
	})
}

func TestCholeskyAndInverse(t *testing.T) {
	for _, n := range []int{0, 1, 5, 32, 33, 49, 100, 300} {
		l := fill(wellConditioned(n), 0, above)
		a := referenceGemm(NoTrans, Trans, 1, l, l, 0, l)
		isatest.Each(t, func(t *testing.T) {
			got := guarded(t, fill(a, math.NaN(), above))
			if err := Cholesky(got); err != nil {
				t.Fatal(err)
			}
			mustBeClose(t, "factor", got, l)
			InvertLower(got)
			Trmm(Left, NoTrans, l, got)
			mustBeClose(t, "inverse", got, Identity(n))
		})
	}
}

func TestCholeskyRefuses(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for _, at := range [][2]int{{0, 0}, {69, 69}, {69, 0}, {40, 39}} {
			for _, v := range []float64{-2, math.NaN(), math.Inf(1)} {
				a := Identity(70)
				a.Set(at[0], at[1], v)
				if err := Cholesky(a); !errors.Is(err, ErrNotPositiveDefinite) {
					t.Errorf("%v at %v: got error %v", v, at, err)
				}
			}
		}
	})
}

func TestParallelGivesTheSameBits(t *testing.T) {
	const n = 470
	l, narrow := wellConditioned(n), random(n, 75)
	square := New(n, n)
	Syrk(NoTrans, 1, l, 0, square)
	wide := narrow.Transposed()
	for name, c := range map[string]struct {
		start Matrix
		run   func(p Parallel, m Matrix)
	}{
		"Gemm rows":    {narrow, func(p Parallel, m Matrix) { p.Gemm(Trans, NoTrans, 2, l, narrow, 3, m) }},
		"Gemm columns": {wide, func(p Parallel, m Matrix) { p.Gemm(NoTrans, Trans, 2, wide, l, 3, m) }},
		"Syrk":         {l, func(p Parallel, m Matrix) { p.Syrk(Trans, 2, wide, 3, m) }},
		"Trmm left":    {narrow, func(p Parallel, m Matrix) { p.Trmm(Left, Trans, l, m) }},
		"Trmm right":   {wide, func(p Parallel, m Matrix) { p.Trmm(Right, Trans, l, m) }},
		"Trsm left":    {narrow, func(p Parallel, m Matrix) { p.Trsm(Left, NoTrans, l, m) }},
		"Trsm right":   {wide, func(p Parallel, m Matrix) { p.Trsm(Right, NoTrans, l, m) }},
		"InvertLower":  {l, Parallel.InvertLower},
		"Cholesky": {square, func(p Parallel, m Matrix) {
			if err := p.Cholesky(m); err != nil {
				t.Error(err)
			}
		}},
	} {
		isatest.Each(t, func(t *testing.T) {
			want := c.start.Clone()
			c.run(Parallel{}, want)
			for _, workers := range []int{2, 7} {
				got := c.start.Clone()
				c.run(Parallel{workers}, got)
				mustBeSame(t, fmt.Sprint(name, " on ", workers), got, want)
			}
		})
	}
}

func TestBLASPassesGonumsSuite(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		testblas.TestDgemm(t, tunedBLAS{})
		testblas.DsyrkTest(t, tunedBLAS{})
		testblas.DtrmmTest(t, tunedBLAS{})
		testblas.DtrsmTest(t, tunedBLAS{})
	})
}

func TestBLASOnUpperTriangles(t *testing.T) {
	const n, k = 390, 9
	u := wellConditioned(n)
	isatest.Each(t, func(t *testing.T) {
		for _, tr := range bothWays {
			a := randomOperand(tr, n, k)
			for name, call := range map[string]func(blas.Float64, []float64){
				"Dsyrk": func(b blas.Float64, c []float64) {
					b.Dsyrk(blas.Upper, tr.blas(), n, k, 2, a.Data, a.Stride, 3, c, n)
				},
				"Dtrmm": func(b blas.Float64, c []float64) {
					b.Dtrmm(blas.Right, blas.Upper, tr.blas(), blas.NonUnit, k, n, 2, u.Data, n, c, n)
				},
				"Dtrsm": func(b blas.Float64, c []float64) {
					b.Dtrsm(blas.Left, blas.Upper, tr.blas(), blas.NonUnit, n, k, 2, u.Data, n, c, n)
				},
			} {
				got, want := u.Clone(), u.Clone()
				call(tunedBLAS{}, got.Data)
				call(reference, want.Data)
				mustBeClose(t, fmt.Sprint(name, tr), got, want)
			}
		}
	})
}

func TestGonumInvertsOnTheTunedBLAS(t *testing.T) {
	const n = 150
	defer blas64.Use(blas64.Implementation())
	UseInGonum()
	a, inverse := wellConditioned(n), New(n, n)
	if err := inverse.Dense().Inverse(a.Dense()); err != nil {
		t.Fatal(err)
	}
	mustBeClose(t, "LU", referenceGemm(NoTrans, NoTrans, 1, a, inverse, 0, a), Identity(n))

	a = referenceGemm(NoTrans, Trans, 1, a, a, 0, a)
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(n, a.Data)) {
		t.Fatal("no Cholesky factor")
	}
	if err := factor.SolveTo(inverse.Dense(), a.Dense()); err != nil {
		t.Fatal(err)
	}
	mustBeClose(t, "Cholesky", inverse, Identity(n))
}
