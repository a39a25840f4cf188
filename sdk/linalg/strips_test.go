package linalg

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestStripsMultiplyAsDenseMatricesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	normals := func(rows, cols int) Matrix {
		m := New(rows, cols)
		for i := range m.Data {
			m.Data[i] = random.NormFloat64()
		}
		return m
	}
	for range 60 {
		rows, cols := 2+random.IntN(20), 1+random.IntN(80)
		first := random.IntN(rows)
		x, a, added := normals(rows, cols), normals(rows-first, 1+random.IntN(rows)), normals(1, 1+random.IntN(cols))
		from, to := NewStrips(rows, cols), NewStrips(rows, cols)
		for i := range rows {
			split := random.IntN(cols)
			from.Set(i, 0, x.Row(i)[:split])
			from.Set(i, split, x.Row(i)[split:])
		}
		to.Mul(first, a, from)
		var places []int
		for j := cols - added.Cols; j < cols; j++ {
			places = append(places, to.Place(first, j))
		}
		to.Add(places, 2, added.Data)

		var want mat.Dense
		want.Mul(a.Dense(), x.RowRange(0, a.Cols).Dense())
		floats.AddScaled(want.RawRowView(0)[cols-added.Cols:], 2, added.Data)
		got := make([]float64, cols)
		for i := range rows {
			to.Row(got, i)
			if i < first && floats.Norm(got, 1) != 0 ||
				i >= first && !floats.EqualApprox(got, want.RawRowView(i-first), 1e-12) {
				t.Fatalf("row %d of %d × %d, from row %d: %v", i, rows, cols, first, got)
			}
		}
	}
}
