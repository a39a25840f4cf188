package response

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// known is a plant of one output, whose copy i has its input scaled by 1 + doubt·N(0, 1).
type known struct {
	reads   []sdk.Regressor
	typical []float64
	doubt   float64
	step    func(next, x, z []float64)
}

func (k known) Dynamics(_ context.Context, draws int) (*model.Dynamics, error) {
	s := model.System{Weight: 1, Copies: 1 + draws, Reads: k.reads, Typical: k.typical}
	s.Step = func(next, v linalg.Matrix) error {
		for i := range v.Rows {
			z := slices.Clone(v.Row(i)[len(k.typical):])
			floats.Scale(1+k.doubt*sdk.Key(i).Normal()*float64(min(i, 1)), z)
			k.step(next.Row(i), v.Row(i)[:len(k.typical)], z)
		}
		return nil
	}
	return &model.Dynamics{Members: []model.System{s}, Rows: 2000, Close: func() {}}, nil
}

func analyse(t *testing.T, k known, clock *table.Clock) *Analysis {
	t.Helper()
	info := model.Info{
		Inputs:  []model.Column{{Mean: 0.6, Median: new(0.5), Variance: 0.04, Min: 0.2, Max: 1}},
		Outputs: []model.Column{{Min: 0, Max: 20}},
		Clock:   clock,
	}
	a, err := Analyse(t.Context(), k, info, Request{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func curve(t *testing.T, a *Analysis, kind Kind) Curve {
	t.Helper()
	curves, err := a.Responses(t.Context(), kind)
	if err != nil {
		t.Fatal(err)
	}
	return curves[0]
}

func near[T ~float64](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, float64(got), want, tolerance)
	}
}

// firstOrder is x⁺ = pole·x + 0.2·u(t − delay), y = x.
func firstOrder(pole float64, delay int) known {
	step := func(next, x, z []float64) { next[0], next[1] = pole*x[0]+0.2*z[0], x[0] }
	return known{[]sdk.Regressor{{Lag: delay}}, []float64{1}, 0.05, step}
}

func TestADelayedLag(t *testing.T) {
	a := analyse(t, firstOrder(0.95, 7), &table.Clock{Name: "t", Step: 0.5})
	p := a.Pairs[0][0]
	near(t, "the steady output", a.Y[0], 2, 1e-6)
	near(t, "the gain", p.Gain.Estimate, 4, 1e-6)
	near(t, "its upper end", p.Gain.Upper, 4*(1+1.96*0.05), 0.08)
	near(t, "the delay", p.Delay, 3.5, 0)
	near(t, "the rise time", p.RiseTime, 0.5*math.Log(9)/-math.Log(0.95), 0.1)
	near(t, "the overshoot", p.Overshoot, 0, 1e-6)
	step := curve(t, a, Step)
	near(t, "the response after 20 steps", step.Values[0].Value.Value[27], 4*(1-math.Pow(0.95, 20)), 1e-6)
	near(t, "its time", step.X[27], 13.5, 0)
}

func TestBodeAndLinearisationAreTheTransferFunction(t *testing.T) {
	// y⁺ = 1.5y − 0.9y₋₁ + 0.1y₋₂ − 0.3u₋₄ + 0.8u₋₅: it resonates, and starts the wrong way.
	a := analyse(t, known{[]sdk.Regressor{{Lag: 4}, {Lag: 5}}, make([]float64, 3), 0.01, func(next, x, z []float64) {
		y := 1.5*x[0] - 0.9*x[1] + 0.1*x[2] - 0.3*z[0] + 0.8*z[1]
		copy(next, []float64{y, x[0], x[1], y})
	}}, nil)
	bode, l := curve(t, a, Frequency), a.Linear()
	magnitude, phase := bode.Values[0].Value, bode.Values[1].Value
	for k, omega := range bode.X {
		q := cmplx.Rect(1, -omega)
		want := (-0.3 + 0.8*q) * q * q * q * q / (1 - 1.5*q + 0.9*q*q - 0.1*q*q*q)
		got := cmplx.Rect(magnitude.Value[k], phase.Value[k]*math.Pi/180)
		if cmplx.Abs(got-want) > 1e-8 || magnitude.Lower[k] >= magnitude.Value[k] {
			t.Fatalf("at %g: got %g, want %g", omega, got, want)
		}
	}
	near(t, "the unwrapped phase at Nyquist", phase.Value[len(bode.X)-1], -900, 1e-6)
	x := make([]float64, len(l.A))
	for row, want := range curve(t, a, Step).Values[0].Value.Value {
		near(t, fmt.Sprint("the linear step at row ", row), floats.Dot(l.C[0], x)+l.D[0][0], want, 1e-5)
		next := make([]float64, len(x))
		for i := range next {
			next[i] = floats.Dot(l.A[i], x) + l.B[i][0]
		}
		x = next
	}
	if p := a.Pairs[0][0]; p.Overshoot < 20 || p.Delay != 3 {
		t.Errorf("got %+v", p)
	}
}

func TestTheStaticCurveOfATank(t *testing.T) {
	a := analyse(t, known{[]sdk.Regressor{{Lag: 0}}, []float64{5}, 0.01, func(next, x, z []float64) {
		next[0], next[1] = x[0]+0.4*z[0]-0.1*math.Sqrt(max(x[0], 0)), x[0]
	}}, nil)
	near(t, "the gain", a.Pairs[0][0].Gain.Estimate, 32*0.5, 1e-3)
	c := curve(t, a, Static)
	for k, u := range c.X {
		near(t, fmt.Sprint("the level at ", u), c.Values[0].Value.Value[k], 16*u*u, 1e-4)
		if c.Outside[k] != (k < 4 || k > 44) {
			t.Errorf("%g is marked %v", u, c.Outside[k])
		}
	}
}

func TestAModelThatDoesNotSettleHasNoGain(t *testing.T) {
	for pole, want := range map[float64]Stability{1: Integrating, 0.9999: Integrating, 1.05: Unstable, 0.99: Stable} {
		a := analyse(t, firstOrder(pole, 2), nil)
		_, err := a.Responses(t.Context(), Static)
		stable := want == Stable
		if a.Stability != want || a.Pairs[0][0].Gain.Estimate.Defined() != stable || (err == nil) != stable {
			t.Errorf("pole %g: %s, %+v, %v", pole, a.Stability, a.Pairs[0][0], err)
		}
		near(t, "the response after two steps", curve(t, a, Step).Values[0].Value.Value[4], 0.2*(1+pole), 1e-6)
	}
}

// The output is a lag with a gain of 2, plus a level that rises for ever and sums some share of the input.
func TestADriftIsNoIntegrator(t *testing.T) {
	for share, want := range map[float64]Stability{0: Stable, 1e-5: Stable, 3e-4: Integrating} {
		a := analyse(t, known{[]sdk.Regressor{{}}, []float64{1, 3}, 0.05, func(next, x, z []float64) {
			next[0], next[1], next[2] = 0.9*x[0]+0.2*z[0], x[1]+0.002+share*z[0], x[0]+x[1]
		}}, nil)
		if a.Stability != want {
			t.Errorf("with a share of %g the model is %s", share, a.Stability)
		} else if want == Stable {
			near(t, "the gain", a.Pairs[0][0].Gain.Estimate, 2, 1e-6)
			near(t, "the level", a.Y[0], 4, 1e-6)
		}
	}
}

func TestACycleThatNoInputDrivesIsLeftOut(t *testing.T) {
	sin, cos := math.Sincos(0.1)
	a := analyse(t, known{[]sdk.Regressor{{}}, []float64{1, 0, 0}, 0.05, func(next, x, z []float64) {
		next[0], next[3] = 0.9*x[0]+0.2*z[0]+x[1], x[0]
		next[1], next[2] = 1.00001*(cos*x[1]-sin*x[2]), 1.00001*(sin*x[1]+cos*x[2])
	}}, nil)
	near(t, "the gain", a.Pairs[0][0].Gain.Estimate, 2, 1e-6)
}

func TestAModelWithoutStates(t *testing.T) {
	a := analyse(t, known{[]sdk.Regressor{{}}, nil, 0.01, func(next, _, z []float64) { next[0] = 3 * z[0] }}, nil)
	near(t, "the gain", a.Pairs[0][0].Gain.Estimate, 3, 1e-9)
	near(t, "D", a.Linear().D[0][0], 3, 1e-9)
	near(t, "the magnitude", curve(t, a, Frequency).Values[0].Value.Value[9], 3, 1e-9)
	near(t, "the last level", curve(t, a, Static).Values[0].Value.Value[48], 3*1.08, 1e-9)
}
