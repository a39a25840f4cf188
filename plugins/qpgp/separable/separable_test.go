package separable

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
)

// example is a constant, a quick damped wave and a slow one, at uneven times with a long pause, a repeat and gaps.
func example(count int) ([]float64, Rows) {
	random := rand.New(rand.NewPCG(1, 2))
	r := Rows{U: linalg.New(count, 5), V: linalg.New(count, 5)}
	for i, time := 0, 0.0; i < count; i++ {
		switch i {
		case 40:
			time += 500
		case 50:
		default:
			time += random.ExpFloat64() / 3
		}
		value := random.NormFloat64()
		if i%7 == 3 {
			value = math.NaN()
		}
		r.Times = append(r.Times, time)
		r.Values = append(r.Values, value)
		r.Noise = append(r.Noise, 0.01+random.Float64())
		s1, c1 := math.Sincos(9 * time)
		s2, c2 := math.Sincos(2 * time)
		copy(r.U.Row(i), []float64{3, c1 + s1, s1 - c1, c2 / 2, s2 / 2})
		copy(r.V.Row(i), []float64{1, c1, s1, c2, s2})
	}
	return []float64{0, 9, 9, 0.01, 0.01}, r
}

func TestPosteriorIsTheDenseOne(t *testing.T) {
	const count = 100
	rates, r := example(count)
	k := func(i, j int) (sum float64) {
		i, j = max(i, j), min(i, j)
		for s, rate := range rates {
			sum += r.U.At(i, s) * r.V.At(j, s) * math.Exp(-rate*(r.Times[i]-r.Times[j]))
		}
		return sum
	}
	var seen []int
	var values []float64
	for i, v := range r.Values {
		if !math.IsNaN(v) {
			seen, values = append(seen, i), append(values, v)
		}
	}
	dense, y := mat.NewSymDense(len(seen), nil), mat.NewVecDense(len(seen), values)
	for a, i := range seen {
		for b, j := range seen {
			dense.SetSym(a, b, k(i, j))
		}
		dense.SetSym(a, a, k(i, i)+r.Noise[i])
	}
	var root mat.Cholesky
	var weights mat.VecDense
	if !root.Factorize(dense) || root.SolveVecTo(&weights, y) != nil {
		t.Fatal("the covariance is singular")
	}
	var p Posterior
	if err := p.Solve(rates, r); err != nil {
		t.Fatal(err)
	}
	want := mat.Dot(y, &weights) + root.LogDet() + float64(len(seen))*math.Log(2*math.Pi)
	if math.Abs(p.Deviance-want) > 1e-9 {
		t.Errorf("the deviance is %v, want %v", p.Deviance, want)
	}
	variances := p.Variances()
	p.Each(func(i int, earlier, later []float64) {
		var mean float64
		for s := range rates {
			mean += r.U.At(i, s)*earlier[s] + r.V.At(i, s)*later[s]
		}
		across, solved := mat.NewVecDense(len(seen), nil), new(mat.VecDense)
		for a, j := range seen {
			across.SetVec(a, k(i, j))
		}
		_ = root.SolveVecTo(solved, across)
		wantMean, wantVariance := mat.Dot(across, &weights), k(i, i)-mat.Dot(across, solved)
		if math.Abs(mean-wantMean) > 1e-10 || math.Abs(variances[i]-wantVariance) > 1e-10 {
			t.Errorf("row %d has %v and %v, want %v and %v", i, mean, variances[i], wantMean, wantVariance)
		}
	})
}

func TestOneRowAtATimeIsAllAtOnce(t *testing.T) {
	rates, r := example(100)
	var all, one Steps
	whole, stream := NewFilter(rates), NewFilter(rates)
	if err := whole.Take(r, &all); err != nil {
		t.Fatal(err)
	}
	for i := range r.Times {
		row := Rows{r.Times[i : i+1], r.Values[i : i+1], r.Noise[i : i+1], r.U.RowRange(i, i+1), r.V.RowRange(i, i+1)}
		if err := stream.Take(row, &one); err != nil {
			t.Fatal(err)
		}
		if math.Abs(one.Mean[0]-all.Mean[i]) > 1e-11 || math.Abs(one.Variance[0]-all.Variance[i]) > 1e-11 {
			t.Errorf("row %d has %v and %v, want %v and %v",
				i, one.Mean[0], one.Variance[0], all.Mean[i], all.Variance[i])
		}
	}
}
