package main

import "math"

// rounder, added to a number below 2⁵¹, leaves the nearest integer in the low bits of the sum.
const rounder = 3 << 51

// ln 2 and π as sums of float64 values. Go's constants are exact enough to give the remainders.
const (
	ln2High = 0x1.62e42fefa39efp-1
	ln2Low  = math.Ln2 - ln2High
	piHigh  = 0x1.921fb54442d18p+1
	piMid   = 0x1.1a62633145c07p-53
	piLow   = math.Pi - piHigh - piMid
)

// underflow is an argument of exp whose power of two, −1022, is stored as 0 by expParts.
const underflow = -708.3

// expParts returns two factors of exp(sign·x), for sign·x from underflow to 710.
//
// With sign·x = n·ln 2 + r they are 2ⁿ⁻¹ and 2·exp(r). The borrowed 2 lets n reach 1024, and
// turns into 0 exactly those results that could be subnormal.
func expParts(x *expr, sign float64) (power *expr, rest func() *expr) {
	const biased = rounder + 1022
	t := fma(x, number(sign*math.Log2E), number(biased))
	n := sub(t, number(biased))
	r := fnma(n, number(sign*ln2Low), fnma(n, number(sign*ln2High), x))
	series := []float64{2}
	for k := 1.0; k < 16; k++ {
		series = append(series, series[len(series)-1]*sign/k)
	}
	return node(opShiftLeft, t).with(52), func() *expr { return horner(r, economize(series, math.Ln2/2, 11)) }
}

func exp(x *expr) *expr {
	power, rest := expParts(atMost(atLeast(x, underflow), 710), 1)
	return mul(rest(), power)
}

func dampedQuadratic(s *expr, hasRsqrt bool) *expr {
	s = atMost(s, underflow*underflow)
	r := node(opSqrt, s)
	if hasRsqrt {
		r = newtonSqrt(s)
	}
	power, rest := expParts(r, -1)
	scaled := mul(fma(fma(r, scalar("c2"), scalar("c1")), r, scalar("c0")), power)
	return mul(rest(), scaled)
}

// newtonSqrt refines g ≈ √s and h ≈ 1/(2√s) together. It takes a finite s, and unlike the divider
// it is fully pipelined.
func newtonSqrt(s *expr) *expr {
	y := atMost(node(opRsqrt, s), 1e170) // finite at s = 0
	g, h := mul(s, y), mul(y, number(0.5))
	e := fnma(g, h, number(0.5))
	g, h = fma(g, e, g), fma(h, e, h)
	return fma(fnma(g, g, s), h, g)
}

// cos uses cos(x) = (−1)ⁿ·sin(r) with |x| = (n − ½)π + r, which keeps the relative error small at the zeros.
func cos(x *expr) *expr {
	x = node(opAnd, x, pattern(1<<63-1))
	t := add(fma(x, number(1/math.Pi), number(0.5)), number(rounder))
	turns := sub(sub(t, number(rounder)), number(0.5))
	r := fnma(turns, number(piLow), fnma(turns, number(piMid), fnma(turns, number(piHigh), x)))
	r = node(opXor, r, node(opShiftLeft, t).with(63))

	// (sin r − r)/r³ is even, so its economized series is one in r².
	series := make([]float64, 25)
	series[0] = -1.0 / 6
	for k := 2; k < len(series); k += 2 {
		series[k] = -series[k-2] / float64((k+2)*(k+3))
	}
	inSquare := evenTerms(economize(series, math.Pi/2, 16))
	square := mul(r, r)
	return atMost(atLeast(fma(mul(horner(square, inSquare), square), r, r), -1), 1)
}

// weighedCosPi is y·cos(πx) = (−1)ⁿ·y·cos(πr) with x = n + r. In half turns that reduction is exact.
func weighedCosPi(x *expr) *expr {
	t := add(x, number(rounder))
	r := sub(x, sub(t, number(rounder)))
	square := atMost(mul(r, r), 0.25) // which only an x beyond the rounder's range exceeds
	// Loading y late spares a register.
	signed := node(opXor, node(opShiftLeft, t).with(63), element("y"))
	series := make([]float64, 27)
	series[0] = 1
	for k := 2; k < len(series); k += 2 {
		series[k] = -series[k-2] * (math.Pi * math.Pi) / float64(k*(k-1))
	}
	return mul(horner(square, evenTerms(economize(series, 0.5, 16))), signed)
}

// evenTerms returns the coefficients of an even polynomial as one in the square.
func evenTerms(series []float64) (inSquare []float64) {
	for k := 0; k < len(series); k += 2 {
		inSquare = append(inSquare, series[k])
	}
	return inSquare
}

// logarithm writes x = 2ᵉ·(1 + f) with 1 + f in [√½, √2). With s = f/(2 + f),
// log(1 + f) = 2·atanh(s) = f − s·(f − tail), where tail = Σ 2s²ᵏ/(2k + 1) from k = 1.
func logarithm(x *expr) *expr {
	const minNormal, lift = 0x1p-1022, 54
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	normal := node(opIfLess, x, number(minNormal), mul(x, number(1<<lift)), x)
	shifted := node(opAddBits, normal, pattern(math.Float64bits(1)-rootHalf))
	e := sub(node(opOr, node(opShiftRight, shifted).with(52), number(1<<52)), number(1<<52+1023))
	e = node(opIfLess, x, number(minNormal), sub(e, number(lift)), e)
	f := sub(node(opAddBits, node(opAnd, shifted, pattern(1<<52-1)), pattern(rootHalf)), number(1))
	s := node(opDiv, f, add(f, number(2)))
	square := mul(s, s)
	var series []float64
	for k := 1.0; k <= 10; k++ {
		series = append(series, 2/(2*k+1))
	}
	y := fnma(s, fnma(horner(square, series), square, f), f)
	y = fma(e, number(ln2High), fma(e, number(ln2Low), y))

	y = node(opIfLess, x, number(math.Inf(1)), y, x) // +Inf and NaN stay
	y = node(opIfLess, x, number(0), number(math.NaN()), y)
	return node(opIfEqual, x, number(0), number(math.Inf(-1)), y)
}

func horner(x *expr, coefficients []float64) *expr {
	sum := number(coefficients[len(coefficients)-1])
	for k := len(coefficients) - 2; k >= 0; k-- {
		sum = fma(sum, x, number(coefficients[k]))
	}
	return sum
}

// economize lowers the degree of a power series by subtracting Chebyshev polynomials, which
// changes it least on [−radius, radius].
func economize(series []float64, radius float64, degree int) []float64 {
	for n := len(series) - 1; n > degree; n-- {
		term := series[n] // of Tₙ(x/radius), scaled to cancel the leading coefficient
		for k := 1; 2*k <= n; k++ {
			// The conversion rounds the product, so that every architecture generates the same bits.
			term = float64(term * -radius * radius * float64((n-2*k+2)*(n-2*k+1)) / float64(4*k*(n-k)))
			series[n-2*k] -= term
		}
	}
	return series[:degree+1]
}
