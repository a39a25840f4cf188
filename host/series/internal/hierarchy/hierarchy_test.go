package hierarchy

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk"
)

var signed = Limits{Floor: math.Inf(-1)}

func treeOf(limits Limits, parents ...int) Tree {
	t, _ := New(parents, slices.Repeat([]Limits{limits}, len(parents)))
	return t
}

func TestMeansAreThoseOfDenseLeastSquares(t *testing.T) {
	parents, leaves := []int{6, 6, 6, 7, 7, 8, 8, 8, -1}, 6
	means, variances := []float64{3, -5, 8, 1, 2, 7, 9, 1, 12}, []float64{1, 4, 2, 0.5, 3, 1, 9, 2, 20}
	sums, weighted, y := mat.NewDense(9, leaves, nil), mat.NewDense(9, leaves, nil), mat.NewVecDense(9, nil)
	for leaf := range leaves {
		for i := leaf; i >= 0; i = parents[i] {
			sums.Set(i, leaf, 1)
			weighted.Set(i, leaf, 1/math.Sqrt(variances[i]))
			y.SetVec(i, means[i]/math.Sqrt(variances[i]))
		}
	}
	var bottom, want mat.VecDense
	if err := bottom.SolveVec(weighted, y); err != nil {
		t.Fatal(err)
	}
	want.MulVec(sums, &bottom)
	got := treeOf(signed, parents...).Means(means, variances)
	if !floats.EqualApprox(got, want.RawVector().Data, 1e-12) {
		t.Errorf("got %v, want %v", got, want.RawVector().Data)
	}
}

func TestMeansAtTheEdges(t *testing.T) {
	three := treeOf(Limits{}, -1, 0, 0)
	for name, c := range map[string]struct {
		tree                   Tree
		means, variances, want []float64
	}{
		"a floor":         {three, []float64{5, 1, 10}, []float64{0, 1, 1}, []float64{5, 0, 5}},
		"a constant part": {three, []float64{9, 7, 4}, []float64{1, 0, 1}, []float64{10, 7, 3}},
		"all constant":    {three, []float64{9, 7, 4}, []float64{0, 0, 0}, []float64{11, 7, 4}},
		"an unknown part": {three, []float64{9, 0, 4}, []float64{1, three.Unknown(1), 1}, []float64{9, 5, 4}},
		"an unknown sum":  {three, []float64{0, 7, 4}, []float64{three.Unknown(0), 1, 1}, []float64{11, 7, 4}},
		"an only part": {
			treeOf(Limits{}, -1, 0, 0, 2), []float64{14, 7, 4, 4}, []float64{1, 1, 1, 1}, []float64{13, 8, 5, 5},
		},
	} {
		if got := c.tree.Means(c.means, c.variances); !floats.EqualApprox(got, c.want, 1e-12) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if _, ok := New([]int{-1, 2, 1}, make([]Limits, 3)); ok {
		t.Error("a cycle was taken for a tree")
	}
}

// drawn returns series × draws.
func drawn(tree Tree, means, variances []float64, errorOf func(series int, key sdk.Key) float64) [][]float64 {
	c, all, errors := tree.Couple(means, variances), make([][]float64, len(means)), make([]float64, len(means))
	for k := range 20000 {
		for i := range errors {
			errors[i] = errorOf(i, sdk.Key(k).With(i))
		}
		for i, v := range c.Draw(errors, sdk.Key(k).Rand().Float64()) {
			all[i] = append(all[i], v)
		}
	}
	return all
}

func TestDrawsHaveTheCorrelationThatTheSumImplies(t *testing.T) {
	for _, rho := range []float64{-0.3, 0, 0.6, 1} {
		sd := []float64{0, 2, 2, 2}
		if rho >= 0 {
			sd = []float64{0, 1, 2, 3}
		}
		sd[0] = math.Sqrt((1-rho)*floats.Dot(sd, sd) + rho*36)
		variances := floats.MulTo(make([]float64, 4), sd, sd)
		x := drawn(treeOf(signed, -1, 0, 0, 0), []float64{6, 1, 2, 3}, variances, func(i int, key sdk.Key) float64 {
			return sd[i] * key.Normal()
		})
		for i := range x {
			if got := stat.StdDev(x[i], nil); math.Abs(got/sd[i]-1) > 0.04 {
				t.Errorf("ρ = %g: series %d has a deviation of %g, want %g", rho, i, got, sd[i])
			}
		}
		if got := stat.Correlation(x[1], x[3], nil); math.Abs(got-rho) > 0.04 {
			t.Errorf("got a correlation of %g, want %g", got, rho)
		}
	}
}

func TestDrawsOfCountsAreCounts(t *testing.T) {
	rates := []float64{9, 0.5, 2.5, 6}
	x := drawn(treeOf(Limits{Whole: true}, -1, 0, 0, 0), rates, rates, func(i int, key sdk.Key) float64 {
		return distuv.Poisson{Lambda: rates[i], Src: key.Rand()}.Rand() - rates[i]
	})
	for i, rate := range rates {
		mean, sd := stat.MeanStdDev(x[i], nil)
		counts := !slices.ContainsFunc(x[i], func(v float64) bool { return v < 0 || v != math.Round(v) })
		if !counts || math.Abs(mean/rate-1) > 0.1 || math.Abs(sd/math.Sqrt(rate)-1) > 0.1 {
			t.Errorf("a rate of %g gave %g ± %g; all are counts: %t", rate, mean, sd, counts)
		}
	}
}
