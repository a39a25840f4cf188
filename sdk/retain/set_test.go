package retain

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk"
)

// After any additions and removals, the set must condition as a dense solve on the values that remain.
func TestSetMatchesDenseConditioning(t *testing.T) {
	const inducing, jitter = 3, 1e-3
	random := sdk.Key(1).Rand()
	features := func(x float64) []float64 { return []float64{math.Sin(x), math.Cos(2 * x), x / 5} }
	residual := func(x, y float64) float64 { return math.Exp(-math.Abs(x - y)) }
	set := Set{inducing: inducing, dim: 1}
	var (
		points, values []float64
		rotations      []rotation
	)
	for step := range 200 {
		x := 10 * random.Float64()
		a := features(x)
		row, cross := slices.Clone(a), make([]float64, len(points))
		for i, p := range points {
			cross[i] = residual(p, x)
			row = append(row, cross[i]+floats.Dot(features(p), a))
		}
		set.solve(row)
		b := row[inducing:]
		mean, variance := floats.Dot(b, set.innovations), 1-floats.Dot(b, b)

		if n := len(points); n > 0 {
			gram := mat.NewDense(n, n, nil)
			for i, p := range points {
				for j, q := range points {
					gram.Set(i, j, residual(p, q))
				}
				gram.Set(i, i, 1+jitter)
			}
			var w mat.VecDense
			if err := w.SolveVec(gram, mat.NewVecDense(n, cross)); err != nil {
				t.Fatal(err)
			}
			wantMean, wantVariance := floats.Dot(w.RawVector().Data, values), 1-floats.Dot(w.RawVector().Data, cross)
			if !(math.Abs(mean-wantMean) < 1e-10 && math.Abs(variance-wantVariance) < 1e-10) {
				t.Fatalf("step %d: N(%v, %v), want N(%v, %v)", step, mean, variance, wantMean, wantVariance)
			}
		}

		pivot, normal := math.Sqrt(variance+jitter), random.NormFloat64()
		set.add(Candidate{Step: step, Point: []float64{x}}, a, b, pivot, normal)
		points, values = append(points, x), append(values, mean+pivot*normal)
		if step%4 != 0 {
			i := random.IntN(len(points))
			rotations = set.remove(i, rotations)
			points, values = slices.Delete(points, i, i+1), slices.Delete(values, i, i+1)
		}
		if !slices.Equal(set.points, points) {
			t.Fatalf("step %d: the points are %v, want %v", step, set.points, points)
		}
	}
}

func TestSetBytesCoversWhatIsHeld(t *testing.T) {
	set := Set{inducing: 30, dim: 4}
	for n := 1; n <= 300; n++ {
		set.add(Candidate{Point: make([]float64, 4)}, nil, nil, 1, 0)
		held := cap(set.points) + cap(set.innovations) + cap(set.steps) + cap(set.variances)
		for _, page := range set.pages {
			held += cap(page.Data)
		}
		if got := setBytes(n, 30, 4); got < int64(8*held) || got > int64(12*held) {
			t.Fatalf("%d points: %d bytes estimated, %d held", n, got, 8*held)
		}
	}
}
