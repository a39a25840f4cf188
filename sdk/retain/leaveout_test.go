package retain

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk"
)

func smooth(x, y float64) float64 { return math.Exp(-(x - y) * (x - y) / 2) }

// denseLeaveOneOut conditions point i on the others with a solve of its own.
func denseLeaveOneOut(t *testing.T, points []float64, i int, jitter float64) float64 {
	others := slices.Delete(slices.Clone(points), i, i+1)
	if len(others) == 0 {
		return 1
	}
	gram, cross := mat.NewDense(len(others), len(others), nil), mat.NewVecDense(len(others), nil)
	for j, p := range others {
		for k, q := range others {
			gram.Set(j, k, smooth(p, q))
		}
		gram.Set(j, j, 1+jitter)
		cross.SetVec(j, smooth(p, points[i]))
	}
	var w mat.VecDense
	if err := w.SolveVec(gram, cross); err != nil {
		t.Fatal(err)
	}
	return 1 - mat.Dot(&w, cross)
}

// The points are asked about at some steps only, and some repeat, which makes a downdate cancel.
func TestValuesAndLeaveOneOutVariancesFollowEveryChange(t *testing.T) {
	const jitter, budget = 1e-8, 20
	random := sdk.Key(2).Rand()
	set := Set{inducing: 1, dim: 1, jitter: jitter, v: []float64{0.7}}
	var values []float64
	for step := range 400 {
		x := 30 * random.Float64()
		if step%7 == 6 && set.Len() > 0 {
			x = set.points[0]
		}
		row := []float64{math.Sin(x)}
		for _, p := range set.points {
			row = append(row, smooth(p, x)+math.Sin(p)*math.Sin(x))
		}
		set.solve(row)
		a, b, normal := row[:1], row[1:], random.NormFloat64()
		pivot := math.Sqrt(max(1-floats.Dot(b, b), 0) + jitter)
		values = append(values, a[0]*set.v[0]+floats.Dot(b, set.innovations)+pivot*normal)
		set.add(Candidate{Point: []float64{x}}, a, b, pivot, normal)
		if set.Len() > budget {
			i := random.IntN(budget) * (step % 2)
			set.remove(i, nil)
			values = slices.Delete(values, i, i+1)
		}
		if step < 30 && cap(set.precisions) > 0 {
			t.Fatal("a rule that has not asked pays for the precisions")
		}
		for i := 0; i < set.Len() && step >= 30 && step%3 != 0; i++ {
			got, want := set.LeaveOneOut(i), denseLeaveOneOut(t, set.points, i, jitter)
			if !(math.Abs(got-want) < 1e-5*(want+jitter)) || !(math.Abs(set.Value(i)-values[i]) < 1e-9) {
				t.Fatalf("step %d, point %d: variance %g and value %g, want %g and %g",
					step, i, got, set.Value(i), want, values[i])
			}
		}
		if step == 200 {
			set.reset()
			values = nil
		}
	}
}
