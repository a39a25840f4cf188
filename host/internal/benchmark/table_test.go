package benchmark

import (
	"math"
	"testing"

	"github.com/gpx/gpx/host/internal/score"
)

// groupOf ranks errors, given by data set, method and seed. A 0 is a cell that failed.
func groupOf(errors ...[][]float64) Group {
	var p Plan
	for _, set := range errors {
		p.Sets = append(p.Sets, Planned{Scale: 1, Seeds: len(set[0]), Methods: []string{"a", "b", "c"}[:len(set)]})
	}
	var cells []Cell
	for _, u := range p.Units() {
		cell := Cell{Failure: "it broke"}
		if e := errors[u.Set][u.Method][u.Seed]; e > 0 {
			cell = Cell{Scores: Scores{Error: score.Value(e), CPU: 2}}
		}
		cells = append(cells, cell)
	}
	return p.Table(cells).Groups[0]
}

func TestRatiosArePaired(t *testing.T) {
	// The ratios 2, 4 and 8 have logarithms of mean ln 4 and deviation ln 2. Student's t(2) has its 97.5% at 4.302653.
	half := math.Pow(2, 4.302653/math.Sqrt(3))
	for name, g := range map[string]Group{
		"data sets": groupOf([][]float64{{1, 1}, {1, 4}}, [][]float64{{100}, {400}}, [][]float64{{0.01}, {0.08}}),
		"seeds":     groupOf([][]float64{{1, 100, 0.01}, {2, 400, 0.08}}),
	} {
		r := g.Standings[1].ErrorRatio
		for got, want := range map[score.Value]float64{r.Estimate: 4, r.Lower: 4 / half, r.Upper: 4 * half} {
			if !(math.Abs(float64(got)/want-1) < 1e-6) {
				t.Errorf("over %s: got %v in %v, want %g", name, got, r, want)
			}
		}
	}
}

func TestTiesShareRanksAndAFailureImprovesNothing(t *testing.T) {
	g := groupOf([][]float64{{1, 2, 30}, {2, 2, 2}, {3, 3, 3}}, [][]float64{{5, 5}, {4, 4}, {1, 0}})
	for i, want := range []score.Value{1.75, 1.25, 3} {
		if s := g.Standings[i]; s.MeanRank != want {
			t.Errorf("%s has a mean rank of %v, want %v", s.Method, s.MeanRank, want)
		}
	}
	if got, want := g.Sets[0].Rows[0].Spread(Error), (Spread{2, 1, 30}); got != want || g.Standings[0].CPU != 4 {
		t.Errorf("got %v in %v s, want %v in 4 s", got, g.Standings[0].CPU, want)
	}
	if s := g.Standings[2]; s.Failed != 1 || s.ErrorRatio.Estimate.Defined() || s.CPU.Defined() {
		t.Errorf("a method that failed has the standing %+v", s)
	}
}

func TestMeanRanksAreAmongThoseInEveryDataSet(t *testing.T) {
	g := groupOf([][]float64{{2}, {3}, {1}}, [][]float64{{2}, {3}})
	if s := g.Standings; s[0].MeanRank != 1 || s[1].MeanRank != 2 || s[2].MeanRank.Defined() {
		t.Errorf("got %+v", s)
	}
}
