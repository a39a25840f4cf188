package kernelkit_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

var gamma = sdk.Parameter{Name: "gamma", Default: 1.5, Min: 0.1, Max: 2}

func powered(r float64, s kernelkit.Settings) float64 {
	return math.Exp(-math.Pow(r, s.Scalar("gamma")))
}

func poweredGradient(r float64, s kernelkit.Settings, params []float64) float64 {
	g, f := s.Scalar("gamma"), powered(r, s)
	if r > 0 {
		params[0] = -f * math.Pow(r, g) * math.Log(r)
	}
	return -f * g * math.Pow(r, g-1)
}

var scalarMatern = kernelkit.Radial{Name: "scalar-matern52", Profile: func(r float64, _ kernelkit.Settings) float64 {
	r *= math.Sqrt(5)
	return (1 + r + r*r/3) * math.Exp(-r)
}}

var vectorMatern = kernelkit.Radial{
	Name:    "vector-matern52",
	Curve:   func(kernelkit.Settings) kernelkit.Curve { return kernelkit.Matern(kernelkit.FiveHalves) },
	Stretch: math.Sqrt(5),
}

var gradients = map[string]kernelkit.ProfileGradient{"derived": nil, "supplied": poweredGradient}

func TestRadial(t *testing.T) {
	for name, gradient := range gradients {
		t.Run(name, func(t *testing.T) {
			k := kernelkit.Radial{Parameters: []sdk.Parameter{gamma}, Profile: powered, Gradient: gradient}
			for _, g := range []float64{0.7, 1.5} {
				kerneltest.Check(t, sdk.InProcess(2, k), []float64{1.4, 0.9, 1.7, g}, func(a, b, p []float64) float64 {
					return p[0] * math.Exp(-math.Pow(kerneltest.Distance(a, b, p[1:3]), p[3]))
				})
			}
		})
	}
}

func TestRadialWithCompactSupportAndAnOption(t *testing.T) {
	power := sdk.Int("power", 3, 2, 9, "")
	k := kernelkit.Radial{Options: []sdk.Option{power.Option}, Profile: func(r float64, s kernelkit.Settings) float64 {
		return 3 * math.Pow(max(1-r/1.1, 0), float64(power.In(s.Options)))
	}}
	expr := sdk.InProcess(2, k)
	expr.Terms[0].Options = sdk.Options{power.Set(4)}
	kerneltest.Check(t, expr, []float64{1.4, 2, 3}, func(a, b, p []float64) float64 {
		return 3 * p[0] * math.Pow(max(1-kerneltest.Distance(a, b, p[1:])/1.1, 0), 4)
	})
}

func TestRadialFeaturesFromATail(t *testing.T) {
	// In one dimension exp(−r) has Cauchy frequencies.
	k := kernelkit.Radial{
		Profile: func(r float64, _ kernelkit.Settings) float64 { return 2 * math.Exp(-r) },
		Tail:    func(radius float64, _ kernelkit.Settings) float64 { return 2 / math.Pi * math.Atan(1/radius) },
	}
	kerneltest.Check(t, sdk.InProcess(1, k), []float64{0.7, 1.6}, nil)
	if scalarMatern.Describe().Has(sdk.Features) {
		t.Error("a kernel without a tail offers features")
	}
}

func TestPeriodic(t *testing.T) {
	for name, gradient := range gradients {
		for _, each := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				own := gamma
				own.PerRegressor = each
				k := kernelkit.Periodic{Parameters: []sdk.Parameter{own}, Profile: powered, Gradient: gradient}
				expr := sdk.InProcess(2, k)
				params := []float64{1.4, 7.5, 9, 1.5, 1.8}[:len(expr.Hypers())]
				kerneltest.Check(t, expr, params, func(a, b, p []float64) float64 {
					power := func(d int, g float64) float64 {
						return math.Pow(math.Abs(math.Sin(math.Pi*(a[d]-b[d])/p[1+d])), g)
					}
					return p[0] * math.Exp(-power(0, p[3])-power(1, p[len(p)-1]))
				})
			})
		}
	}
}

func TestPairwise(t *testing.T) {
	formula := func(a, b, p []float64) float64 { return p[0] * math.Exp(p[1]*a[0]*b[0]+p[2]*a[1]*b[1]) }
	k := kernelkit.Pairwise{
		Parameters: []sdk.Parameter{kernelkit.Variance, {Name: "rates", PerRegressor: true, Max: 5}},
		Value:      func(x, z []float64, s kernelkit.Settings) float64 { return formula(x, z, s.Values) },
	}
	kerneltest.Check(t, sdk.InProcess(2, k), []float64{1.4, 0.2, 0}, formula)
	k.Gradient = func(x, z []float64, s kernelkit.Settings, params sdk.Params, byZ []float64) {
		value := formula(x, z, s.Values)
		params.Add("variance", value/s.Scalar("variance"))
		for d, rate := range s.Vector("rates") {
			params.Vector("rates")[d] += value * x[d] * z[d]
			byZ[d] += value * rate * x[d]
		}
	}
	kerneltest.Check(t, sdk.InProcess(2, k), []float64{1.4, 0.2, 0.3}, formula)
}

func TestDerivedGradientAtClosePoints(t *testing.T) {
	rough := kernelkit.Radial{Profile: func(r float64, _ kernelkit.Settings) float64 { return math.Exp(-r) }}
	for _, gap := range []float64{0, 1e-12, 1e-8, 1e-5} {
		for slope, k := range map[float64]kernelkit.Radial{0: scalarMatern, -1: rough} {
			p := kernel.Pullback{
				X:       linalg.Wrap(1, 1, []float64{2}),
				Z:       linalg.Wrap(1, 1, []float64{2 + gap}),
				Weights: linalg.Identity(1),
				Params:  make([]float64, 2),
				Points:  linalg.New(1, 1),
			}
			if err := kerneltest.Open(t, sdk.InProcess(1, k), []float64{1, 1}).Pullback(p); err != nil {
				t.Fatal(err)
			}
			if gap == 0 {
				slope = 0
			}
			kerneltest.Near(t, "gradient", append(p.Params, p.Points.Data...), []float64{1, 0, slope}, 1e-6+2*gap)
		}
	}
}

func TestSmoothProfileIsNotCalledAgain(t *testing.T) {
	calls := 0
	k := kernelkit.Radial{Profile: func(r float64, s kernelkit.Settings) float64 {
		calls++
		return scalarMatern.Profile(r, s)
	}}
	for _, w := range kerneltest.Workloads(t, k) {
		w.Run()
		calls = 0
		if w.Run(); calls > 0 {
			t.Errorf("%s: %d calls", w.Name, calls)
		}
	}
}

func TestBlockIntoAView(t *testing.T) {
	x, z := plugintest.Points(1, 9, 2), plugintest.Points(2, 5, 2)
	for _, k := range []sdk.Kernel{scalarMatern, vectorMatern, kernelkit.Periodic{Profile: scalarMatern.Profile}} {
		c, _ := kerneltest.Bind(t, k, 2)
		got, want, plain := linalg.New(9, 8), linalg.New(9, 8), linalg.New(9, 5)
		c.Block(got.Slice(0, 9, 1, 6), x, z)
		c.Block(plain, x, z)
		want.Slice(0, 9, 1, 6).CopyFrom(plain)
		kerneltest.Near(t, "view", got.Data, want.Data, 0)
	}
}

func TestBlocksDoNotAllocate(t *testing.T) {
	for _, k := range []sdk.Kernel{scalarMatern, vectorMatern, kernelkit.Periodic{Curve: vectorMatern.Curve}} {
		for _, w := range kerneltest.Workloads(t, k)[:2] {
			if n := testing.AllocsPerRun(2, w.Run); n > 0 {
				t.Errorf("%T %s: %g allocations", k, w.Name, n)
			}
		}
	}
}

func TestIncompleteKernelsAreRefused(t *testing.T) {
	for _, c := range []struct {
		kernel sdk.Kernel
		want   string
	}{
		{kernelkit.Radial{}, "Profile"},
		{kernelkit.Periodic{Profile: powered, Curve: vectorMatern.Curve}, "exactly one"},
		{kernelkit.Pairwise{}, "Value"},
		{
			kernelkit.Radial{Profile: powered, Parameters: []sdk.Parameter{{Name: "gamma", PerRegressor: true}}},
			"PerRegressor",
		},
	} {
		req := sdk.BindRequest{Params: sdk.DefaultParams(c.kernel.Describe().Parameters, 2)}
		_, err := c.kernel.Bind(t.Context(), req)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: error %v, want one about %s", c.kernel, err, c.want)
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	periodic := kernelkit.Periodic{Name: "scalar-periodic", Profile: scalarMatern.Profile}
	kerneltest.Benchmark(b, vectorMatern, scalarMatern, periodic)
}

// The profile is the Ornstein–Uhlenbeck kernel on a circle. It is NaN beyond r = 1, and its slope is infinite
// there. The points lie at, and just either side of, half a period apart.
func TestAPeriodicProfileOfTheAngle(t *testing.T) {
	rate := sdk.Parameter{Name: "rate", Default: 1, Min: 0.1, Max: 10}
	profile := func(r float64, s kernelkit.Settings) float64 {
		if r < 0 || r > 1 {
			t.Errorf("the profile was called at r = %v", r)
		}
		return math.Exp(-s.Scalar("rate") * 2 * math.Asin(r))
	}
	supplied := func(r float64, s kernelkit.Settings, params []float64) float64 {
		params[0] = -2 * math.Asin(r) * profile(r, s)
		return -2 * s.Scalar("rate") * profile(r, s) / math.Sqrt(1-r*r)
	}
	const period, lambda = 12, 0.8
	for _, gradient := range []kernelkit.ProfileGradient{nil, supplied} {
		k := kernelkit.Periodic{Parameters: []sdk.Parameter{rate}, Profile: profile, Gradient: gradient}
		e, err := kernel.OpenBound(t.Context(), sdk.InProcess(1, k), []float64{1, period, lambda})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		for i := range 200 {
			for _, beyond := range []float64{0, 1e-9, -1e-5, 0.01, -0.05, 0.3} {
				x := linalg.Wrap(1, 1, []float64{0.37 * float64(i)})
				z := linalg.Wrap(1, 1, []float64{0.37*float64(i) + period/2 + beyond})
				want := math.Exp(-lambda * 2 * math.Pi * (0.5 - math.Abs(beyond)/period))
				if block, err := e.Block(x, z); err != nil || math.Abs(block.At(0, 0)-want) > 1e-7 {
					t.Fatalf("at %v and %v: got %v and %v, want %v", x.Data, z.Data, block.Data, err, want)
				}
				slope, wantSlope := linalg.New(1, 1), math.Copysign(want*lambda*2*math.Pi/period, beyond)
				p := kernel.Pullback{X: x, Z: z, Weights: linalg.Identity(1), Params: make([]float64, 3), Points: slope}
				err := e.Pullback(p)
				got := slope.At(0, 0)
				// At the kink itself, any slope between those of its sides will do.
				wrong := math.Abs(beyond) > 1e-3 && math.Abs(got-wantSlope) > 1e-6
				if err != nil || wrong || math.Abs(got) > 1.001*math.Abs(wantSlope) {
					t.Fatalf("at %v and %v: the slope is %v (%v), want %v", x.Data, z.Data, got, err, wantSlope)
				}
			}
		}
	}
}
