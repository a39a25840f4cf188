package regress

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// A column that is repeated shares its coefficient, and one of zeros gets none.
func TestLeastSquaresAgainstQR(t *testing.T) {
	x, y, random := linalg.New(30, 5), linalg.New(30, 2), sdk.Key(1).Rand()
	for i := range x.Rows {
		a := random.NormFloat64()
		copy(x.Row(i), []float64{a, random.NormFloat64(), 1, a})
		copy(y.Row(i), []float64{a + random.NormFloat64(), random.NormFloat64()})
	}
	var independent mat.Dense
	if err := independent.Solve(x.Slice(0, x.Rows, 0, 3).Dense(), y.Dense()); err != nil {
		t.Fatal(err)
	}
	want := linalg.New(2, 5)
	for o := range want.Rows {
		c := mat.Col(nil, o, &independent)
		copy(want.Row(o), []float64{c[0] / 2, c[1], c[2], c[0] / 2})
	}
	if got := LeastSquares(x, y, 1e-10); !mat.EqualApprox(got.Dense(), want.Dense(), 1e-5) {
		t.Errorf("got %v, want %v", got.Data, want.Data)
	}
}
