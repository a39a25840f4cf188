package response

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
)

// Two copies of one lag, a state that no input reaches, one that no output shows, and a lag of 9 without effect.
func TestTheLinearisationIsMinimal(t *testing.T) {
	for _, pole := range []float64{0.9, 1, 1.02} {
		step := func(next, x, z []float64) {
			copy(next, []float64{pole*x[0] + z[0], 0.5*x[1] + z[0], 0.5*x[2] + z[0], 0.7 * x[3], 0.3*x[4] + z[1]})
			next[5] = 0.2*x[0] + x[1] - 3*x[2] + x[3]
		}
		l := analyse(t, known{[]sdk.Regressor{{Lag: 2}, {Lag: 9}}, make([]float64, 5), 0.01, step}, nil).Linear()
		if len(l.A) != 4 {
			t.Fatalf("pole %g: two lags and two rows of delay have %d states", pole, len(l.A))
		}
		near(t, "the first pole", l.A[0][0], pole, 1e-6)
		x := make([]float64, len(l.A))
		for row := range 60 {
			want := 0.0
			for k := range row - 2 {
				want += 0.2*math.Pow(pole, float64(k)) - 2*math.Pow(0.5, float64(k))
			}
			near(t, fmt.Sprint("the step at row ", row), floats.Dot(l.C[0], x)+l.D[0][0], want, 1e-6)
			next := make([]float64, len(x))
			for i := range next {
				next[i] = floats.Dot(l.A[i], x) + l.B[i][0]
			}
			x = next
		}
	}
}

func TestProcessModelsOfALagAndAnIntegrator(t *testing.T) {
	lag := analyse(t, firstOrder(0.95, 7), nil).Pairs[0][0]
	if lag.Process.Form != "first order" {
		t.Fatalf("got %+v", lag.Process)
	}
	near(t, "the gain's upper end", lag.Process.Gain.Upper, float64(lag.Gain.Upper), 1e-9)
	near(t, "the time constant", lag.Process.TimeConstants[0].Estimate, -1/math.Log(0.95), 1e-3)
	near(t, "the dead time", lag.Process.DeadTime.Estimate, 7, 1e-3)
	sum := analyse(t, firstOrder(1, 7), nil).Pairs[0][0].Process
	if sum.Form != "integrator" {
		t.Fatalf("got %+v", sum)
	}
	near(t, "the slope's upper end", sum.Gain.Upper, 0.2*(1+1.96*0.05), 0.004)
	near(t, "the integrator's dead time", sum.DeadTime.Estimate, 7, 1e-3)
}
