package vec

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpx/gpx/sdk/linalg/internal/isa"
	"github.com/gpx/gpx/sdk/linalg/internal/isatest"
)

var inf, nan = math.Inf(1), math.NaN()

func matern(dst, s []float64) { DampedQuadratic(dst, s, 1, 1, 1.0/3) }

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func ulps(got, want float64) float64 {
	if same(got, want) {
		return 0
	}
	return math.Abs(got-want) / (math.Nextafter(math.Abs(want), inf) - math.Abs(want))
}

func draw(n int, f func(*rand.Rand) float64) []float64 {
	rng, x := rand.New(rand.NewPCG(1, uint64(n))), make([]float64, n)
	for i := range x {
		x[i] = f(rng)
	}
	return x
}

func uniform(lo, hi float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return lo + (hi-lo)*r.Float64() }
}

func logUniform(lo, hi float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return math.Pow(10, uniform(lo, hi)(r)) }
}

func precise(x float64) *big.Float { return new(big.Float).SetPrec(200).SetFloat64(x) }

func rounded(x *big.Float) float64 {
	v, _ := x.Float64()
	return v
}

// doubled sums the series of exp(x) (order 1) or cos(x) (order 2) at x/2⁵⁰, and doubles the argument 50 times.
func doubled(x float64, order int) *big.Float {
	ratio := precise(math.Ldexp(x, -50))
	if order == 2 {
		ratio.Neg(ratio.Mul(ratio, ratio))
	}
	sum, term := precise(1), precise(1)
	for k := order; k < 20; k += order {
		term.Quo(term.Mul(term, ratio), precise(float64(k*(1+(order-1)*(k-2)))))
		sum.Add(sum, term)
	}
	for range 50 {
		if sum.Mul(sum, sum); order == 2 {
			sum.Sub(sum.Add(sum, sum), precise(1))
		}
	}
	return sum
}

// preciseLog takes one Newton step from a good guess.
func preciseLog(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	y := math.Log(fraction) + float64(exponent)*math.Ln2
	step := doubled(-y, 1)
	step.Sub(step.Mul(step, precise(x)), precise(1))
	return rounded(step.Add(step, precise(y)))
}

func TestAccuracy(t *testing.T) {
	preciseExp := func(x float64) float64 { return rounded(doubled(x, 1)) }
	preciseCos := func(x float64) float64 { return rounded(doubled(x, 2)) }
	preciseMatern := func(s float64) float64 { r := math.Sqrt(s); return (1 + r + r*r/3) * preciseExp(-r) }
	nearZeroOfCos := func(r *rand.Rand) float64 { return (float64(r.IntN(1e7)) + 0.5) * math.Pi }
	for _, c := range []struct {
		name  string
		f     func(dst, x []float64)
		want  func(float64) float64
		from  func(*rand.Rand) float64
		limit float64
	}{
		{"exp small", Exp, preciseExp, uniform(-2, 2), 1},
		{"exp large", Exp, preciseExp, uniform(-708, 709), 1},
		{"log near 1", Log, preciseLog, uniform(0.4, 2.5), 1},
		{"log", Log, preciseLog, logUniform(-322, 308), 1},
		{"sqrt", Sqrt, math.Sqrt, logUniform(-320, 308), 0},
		{"cos small", Cos, preciseCos, uniform(-7, 7), 2},
		{"cos large", Cos, preciseCos, logUniform(-9, 12), 2},
		{"cos near zeros", Cos, preciseCos, nearZeroOfCos, 2},
		{"matern", matern, preciseMatern, logUniform(-12, 5.6), 4}, // the reference rounds too
	} {
		x := draw(1500, c.from)
		got, want := make([]float64, len(x)), make([]float64, len(x))
		for i, v := range x {
			want[i] = c.want(v)
		}
		isatest.Each(t, func(t *testing.T) {
			c.f(got, x)
			for i := range x {
				// The standard library's cosine is accurate near its zeros only in absolute terms.
				excused := isa.Active == isa.Generic && math.Abs(got[i]-want[i]) < 4e-16*max(1, math.Abs(want[i]))
				if e := ulps(got[i], want[i]); !(e <= c.limit) && !excused {
					t.Fatalf("%s(%v) = %v, want %v: %g ulp", c.name, x[i], got[i], want[i], e)
				}
			}
		})
	}
}

func TestSpecialValues(t *testing.T) {
	payload := math.Float64frombits(0xfff8000000000123)
	isatest.Each(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			f       func(dst, x []float64)
			x, want []float64
		}{
			"exp": {Exp,
				[]float64{0, 1e-320, -708.1, -745, -1e300, -inf, 710, inf, nan, payload},
				[]float64{1, 1, 0, 0, 0, 0, inf, inf, nan, nan}},
			"log": {Log,
				[]float64{1, 0, math.Copysign(0, -1), -1, -1e-320, -inf, inf, nan},
				[]float64{0, -inf, -inf, nan, nan, nan, inf, nan}},
			"cos": {Cos,
				[]float64{0, 1e-300, math.Pi, inf, -inf, nan, payload},
				[]float64{1, 1, -1, nan, nan, nan, nan}},
			"sqrt": {Sqrt,
				[]float64{0, 4, -1, inf, nan},
				[]float64{0, 2, nan, inf, nan}},
			"matern": {matern,
				[]float64{0, 1e-320, 1e-100, 6e5, 1e308, inf, -1, nan, payload},
				[]float64{1, 1, 1, 0, 0, 0, nan, nan, nan}},
		} {
			got := make([]float64, len(c.x))
			if c.f(got, c.x); !slices.EqualFunc(got, c.want, same) {
				t.Errorf("%s%v = %v, want %v", name, c.x, got, c.want)
			}
		}
		x := append(draw(3000, logUniform(12, 308)), math.MaxFloat64)
		Cos(x, x)
		if i := slices.IndexFunc(x, func(v float64) bool { return !(math.Abs(v) <= 1) }); i >= 0 {
			t.Errorf("a cosine is %v", x[i])
		}
	})
}

func TestElementsDoNotDependOnTheirPlace(t *testing.T) {
	x := draw(150, uniform(0, 30))
	isatest.Each(t, func(t *testing.T) {
		src, dst := isatest.Fenced(t, len(x)), isatest.Fenced(t, len(x))
		for name, c := range map[string]struct {
			f    func(dst, x []float64)
			twin func(float64) float64
		}{
			"add": {
				func(dst, x []float64) { Sqrt(dst, x); Add(dst, dst, dst) },
				func(v float64) float64 { return 2 * math.Sqrt(v) },
			},
			"mul":   {func(dst, x []float64) { Mul(dst, x, x) }, func(v float64) float64 { return v * v }},
			"scale": {func(dst, x []float64) { Scale(dst, 0.3, x) }, func(v float64) float64 { return 0.3 * v }},
			"axpy": {
				func(dst, x []float64) { copy(dst, x); Axpy(0.3, x, dst) },
				func(v float64) float64 { return 1.3 * v },
			},
			"exp": {Exp, math.Exp},
			"log": {Log, math.Log},
			"cos": {Cos, math.Cos},
			"damped": {
				func(dst, x []float64) { DampedQuadratic(dst, x, 2, 3, 5) },
				func(s float64) float64 { return (2 + 3*math.Sqrt(s) + 5*s) * math.Exp(-math.Sqrt(s)) },
			},
		} {
			want := slices.Clone(x)
			for i := range want {
				if c.f(want[i:i+1], want[i:i+1]); !(ulps(want[i], c.twin(x[i])) <= 6) {
					t.Fatalf("%s(%v) = %v, want %v", name, x[i], want[i], c.twin(x[i]))
				}
			}
			copy(src, x)
			for from := range len(x) + 1 {
				clear(dst)
				c.f(dst[from:], src[from:])
				if !slices.Equal(dst[from:], want[from:]) || Sum(dst[:from]) != 0 {
					t.Fatalf("%s differs at length %d", name, len(x)-from)
				}
			}
		}
	})
}

func TestTwoOperandsAreExactOnIntegers(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for n := range 100 {
			x, y := isatest.Fenced(t, n), isatest.Fenced(t, n)
			var sum, xx, xy float64
			for i := range x {
				x[i], y[i] = float64(i*i%17-5), float64(i%7+1)
				sum, xx, xy = sum+x[i], xx+x[i]*x[i], xy+x[i]*y[i]
			}
			gotXX, gotXY := SquareAndDot(x, y)
			if Sum(x) != sum || Dot(x, y) != xy || gotXX != xx || gotXY != xy {
				t.Fatalf("n = %d: got %v %v %v %v, want %v %v %v", n, Sum(x), Dot(x, y), gotXX, gotXY, sum, xy, xx)
			}
			z := isatest.Fenced(t, n)
			Mul(z, x, y)
			Add(z, z, y)
			Axpy(3, x, z)
			Axpby(5, y, -2, z)
			for i := range z {
				if want := 5*y[i] - 2*(x[i]*y[i]+y[i]+3*x[i]); z[i] != want {
					t.Fatalf("n = %d: element %d is %v, want %v", n, i, z[i], want)
				}
			}
		}
	})
}

func TestCosPiDot(t *testing.T) {
	one := func(x float64) float64 { return CosPiDot([]float64{x}, []float64{1}) }
	isatest.Each(t, func(t *testing.T) {
		for _, x := range slices.Concat(draw(1000, uniform(-3, 3)), draw(1000, logUniform(-9, 15))) {
			if want := math.Cos(math.Pi * math.Remainder(x, 2)); !(math.Abs(one(x)-want) <= 5e-16) {
				t.Fatalf("cos(π·%v) = %v, want %v", x, one(x), want)
			}
		}
		for _, x := range draw(1000, logUniform(15, 308)) {
			if !(math.Abs(one(x)) <= 1+5e-16) {
				t.Fatalf("cos(π·%v) = %v", x, one(x))
			}
		}
		if !math.IsNaN(one(nan)) || !math.IsNaN(one(inf)) {
			t.Errorf("NaN gives %v, and infinity %v", one(nan), one(inf))
		}
		for n := range 150 {
			x, y, want := isatest.Fenced(t, n), isatest.Fenced(t, n), 0.0
			copy(x, draw(n, uniform(-9, 9)))
			for i := range y {
				y[i] = float64(i%7 - 2)
				want += y[i] * math.Cos(math.Pi*x[i])
			}
			if got := CosPiDot(x, y); !(math.Abs(got-want) <= 1e-12) {
				t.Fatalf("n = %d: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestFinite(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for _, fill := range []float64{1, math.MaxFloat64} {
			x := slices.Repeat([]float64{fill}, 45)
			if !Finite(x) || !Finite(nil) {
				t.Errorf("%v is not finite", fill)
			}
			for i := range x {
				for _, x[i] = range []float64{nan, inf, -inf} {
					if Finite(x) {
						t.Errorf("missed %v at %d", x[i], i)
					}
				}
				x[i] = fill
			}
		}
	})
}

func BenchmarkFunctions(b *testing.B) {
	x, dst := draw(2400, logUniform(-3, 3)), make([]float64, 2400)
	for _, c := range []struct {
		name string
		f    func(dst, x []float64)
	}{{"DampedQuadratic", matern}, {"Exp", Exp}, {"Log", Log}, {"Cos", Cos}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.f(dst, x)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(x)), "ns/element")
		})
	}
}
