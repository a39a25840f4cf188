package linalg

import (
	"fmt"
	"math"
	"testing"

	"github.com/gpx/gpx/sdk/linalg/internal/isatest"
)

func TestGemm(t *testing.T) {
	shapes := [][3]int{{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {61, 350, 9}, {13, 75, 800}, {101, 11, 390}}
	for n := 1; n <= 25; n++ {
		for m := 1; m <= 9; m++ {
			shapes = append(shapes, [3]int{m, n, 1 + (m+n)%6})
		}
	}
	isatest.Each(t, func(t *testing.T) {
		for _, s := range shapes {
			for _, tA := range bothWays {
				for _, tB := range bothWays {
					a, b, c := randomOperand(tA, s[0], s[2]), randomOperand(tB, s[2], s[1]), random(s[0], s[1])
					left, right, got := guarded(t, a), guarded(t, b), guarded(t, undefined(s[0], s[1]))
					Gemm(tA, tB, 1, left, right, 0, got)
					mustBeClose(t, fmt.Sprint(s, tA, tB), got, referenceGemm(tA, tB, 1, a, b, 0, c))
					got = guarded(t, c)
					Gemm(tA, tB, -0.7, left, right, 1.5, got)
					mustBeClose(t, fmt.Sprint(s, tA, tB, " scaled"), got, referenceGemm(tA, tB, -0.7, a, b, 1.5, c))
				}
			}
		}
	})
}

func TestGemv(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for _, s := range [][2]int{{0, 2}, {2, 0}, {1, 1}, {37, 70}} {
			for _, tr := range bothWays {
				a, x, y := randomOperand(tr, s[0], s[1]), random(s[1], 1), random(s[0], 1)
				for beta, got := range map[float64]Matrix{0: undefined(s[0], 1), 0.5: y.Clone()} {
					Gemv(tr, 2, guarded(t, a), x.Data, beta, got.Data)
					mustBeClose(t, fmt.Sprint(s, tr, beta), got, referenceGemm(tr, NoTrans, 2, a, x, beta, y))
				}
			}
		}
	})
}

func TestSyrkAndSymmetrize(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for _, s := range [][2]int{{0, 2}, {3, 0}, {1, 1}, {7, 3}, {24, 5}, {26, 9}, {75, 400}, {401, 7}} {
			for _, tr := range bothWays {
				a, c := randomOperand(tr, s[0], s[1]), random(s[0], s[0])
				for beta, start := range map[float64]Matrix{0: undefined(s[0], s[0]), 0.5: c.Clone()} {
					got := guarded(t, fill(start, 7, above))
					Syrk(tr, -2, guarded(t, a), beta, got)
					want := fill(referenceGemm(tr, !tr, -2, a, a, beta, c), 7, above)
					mustBeClose(t, fmt.Sprint(s, tr, beta), got, want)
				}
			}
			c := random(s[0], s[0])
			got := guarded(t, c)
			Symmetrize(got)
			mustBeSame(t, "transpose", got, got.Transposed())
			mustBeSame(t, "lower half", fill(got, 0, above), fill(c, 0, above))
		}
	})
}

// mustBeRowwise checks that f gives each row the bits that it gives to that row alone.
func mustBeRowwise(t *testing.T, what string, whole, a Matrix, f func(dst, a Matrix)) {
	t.Helper()
	row := New(1, whole.Cols)
	for i := range a.Rows {
		f(row, a.RowRange(i, i+1))
		mustBeSame(t, what, row, whole.RowRange(i, i+1))
	}
}

func TestPacked(t *testing.T) {
	sizes := []int{300, 403, 790}
	for n := range 51 {
		sizes = append(sizes, n)
	}
	isatest.Each(t, func(t *testing.T) {
		check := func(what string, p *Packed, tr Transpose, b Matrix, rows int) {
			k, n := operand{b, tr}.dims()
			a, got := random(rows, k), guarded(t, undefined(rows, n))
			p.Mul(got, guarded(t, a))
			mustBeClose(t, what, got, referenceGemm(NoTrans, tr, 1, a, b, 0, New(rows, n)))
			mustBeRowwise(t, what, got, a, p.Mul)
		}
		for _, n := range sizes {
			for _, tr := range bothWays {
				l := random(n, n)
				p := PackLower(tr, guarded(t, fill(l, math.NaN(), above)))
				check(fmt.Sprint("lower ", n, tr), p, tr, fill(l, 0, above), 1+n%11)
				if n < 60 {
					for rows := range 9 {
						check(fmt.Sprint("lower ", n, tr), p, tr, l, rows)
					}
				}
				b := random(n, 7+n/2)
				check(fmt.Sprint("dense ", n, tr), Pack(tr, guarded(t, b)), tr, b, 10)
			}
		}
	})
}

func TestPointSet(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		var set PointSet
		shapes := [][3]int{{0, 0, 0}, {2, 3, 0}, {2, 0, 3}, {19, 300, 10}, {5, 350, 40}, {3, 9, 400}}
		for n := 1; n <= 24; n++ {
			for rows := 1; rows <= 8; rows++ {
				shapes = append(shapes, [3]int{rows, n, 3})
			}
		}
		for _, s := range shapes {
			x, z, scale := random(s[0], s[2]), random(s[1], s[2]), random(s[2], 1).Data
			distances, dots := New(s[0], s[1]), New(s[0], s[1])
			for i := range x.Rows {
				for j := range z.Rows {
					for d, w := range scale {
						distances.Row(i)[j] += math.Pow(w*(x.At(i, d)-z.At(j, d)), 2)
						dots.Row(i)[j] += w * w * x.At(i, d) * z.At(j, d)
					}
				}
			}
			set.Set(guarded(t, z), scale)
			got := guarded(t, undefined(s[0], s[1]))
			set.SquaredDistances(got, guarded(t, x))
			mustBeClose(t, fmt.Sprint("distances ", s), got, distances)
			mustBeRowwise(t, "distances", got, x, set.SquaredDistances)
			set.Dots(got, x)
			mustBeClose(t, fmt.Sprint("dots ", s), got, dots)
			mustBeRowwise(t, "dots", got, x, set.Dots)

			own := undefined(s[1], s[1])
			set.SquaredDistances(own, z)
			mustBeSame(t, "own distances", own, fill(own.Transposed(), 0, func(i, j int) bool { return i == j }))
		}
	})
}

func TestPointSetNoticesChangesInPlace(t *testing.T) {
	for _, z := range []Matrix{New(2, 1), New(2, 2).Slice(0, 2, 0, 1)} {
		var set PointSet
		scale, got := []float64{1}, New(1, 2)
		expect := func(want float64) {
			set.Set(z, scale)
			set.SquaredDistances(got, New(1, 1))
			mustBeSame(t, "distance", got, FromRows([][]float64{{0, want}}))
		}
		expect(0)
		z.Set(1, 0, 3)
		expect(9)
		expect(9)
		scale[0] = 2
		expect(36)
	}
}

func TestWrongShapesPanic(t *testing.T) {
	short := Matrix{Rows: 3, Cols: 3, Data: make([]float64, 8), Stride: 3}
	for name, call := range map[string]func(){
		"depth":      func() { Gemm(NoTrans, NoTrans, 1, New(2, 3), New(2, 2), 0, New(2, 2)) },
		"short data": func() { Gemm(NoTrans, NoTrans, 1, New(3, 3), New(3, 3), 0, short) },
		"syrk":       func() { Syrk(Trans, 1, New(2, 3), 0, New(2, 2)) },
		"trsm":       func() { Trsm(Right, Trans, New(2, 2), New(2, 3)) },
		"packed":     func() { Pack(NoTrans, New(2, 3)).Mul(New(1, 2), New(1, 2)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, own := recover().(string); !own {
					t.Error("the shapes were not refused")
				}
			}()
			call()
		})
	}
}

func TestCorrelateEqualsItsSums(t *testing.T) {
	all := [][3]int{
		{0, 3, 2}, {1, 1, 1}, {7, 0, 3}, {9, 20, 12}, {117, 117, 117}, {500, 13, 385}, {400, 399, 420},
		{4000, 3000, 4000},
	}
	isatest.Each(t, func(t *testing.T) {
		for _, sizes := range all {
			x, y := random(1, sizes[0]).Data, random(sizes[1], 1).Data
			sums := Correlate(x, y, sizes[2])
			for d := range sizes[2] {
				var want float64
				for j := 0; j < len(y) && d+j < len(x); j++ {
					want += x[d+j] * y[j]
				}
				if !(math.Abs(sums[d]-want) < 1e-12) {
					t.Fatalf("sizes %v: sum %d is %g, want %g", sizes, d, sums[d], want)
				}
			}
		}
	})
}
