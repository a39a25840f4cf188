package estimate

import "math"

// maxOmega keeps the variance of the first block finite for a series that repeats exactly.
const maxOmega = 1 - 1e-6

// spectrum returns the spectrum that maximises the likelihood for the given ω.
func (e energy) spectrum(omega float64) []float64 {
	spectrum := make([]float64, len(e.a))
	for f := range spectrum {
		spectrum[f] = e.at(f, omega) / e.blocks
	}
	return floor(spectrum)
}

// logLik returns the log likelihood, without its factors of 2π.
func (e energy) logLik(m Model) float64 {
	sum := 0.0
	for f, s := range m.Spectrum {
		sum -= e.blocks*math.Log(s) + e.at(f, m.Omega)/s
	}
	if e.exact {
		sum += float64(len(e.a)) * math.Log(1-m.Omega*m.Omega)
	}
	return sum / 2
}

// slope returns the derivative of logLik by ω.
func (e energy) slope(omega float64, spectrum []float64) float64 {
	sum := 0.0
	for f, s := range spectrum {
		sum += (e.b[f] - omega*e.c[f]) / s
	}
	if e.exact {
		sum -= float64(len(e.a)) * omega / (1 - omega*omega)
	}
	return sum
}

// bestOmega returns the best ω on a grid. Frequencies that disagree about ω can give the
// likelihood several peaks, and the grid finds the foot of the highest.
func (e energy) bestOmega() float64 {
	best, most := 0.0, math.Inf(-1)
	for i := -20; i <= 20; i++ {
		omega := maxOmega * math.Sin(float64(i)*math.Pi/40)
		if l := e.logLik(Model{Omega: omega, Spectrum: e.spectrum(omega)}); l > most {
			best, most = omega, l
		}
	}
	return best
}

// climb returns the nearest maximum uphill from ω of the function with the given slope.
func climb(omega float64, slope func(float64) float64) float64 {
	a, fa := omega, slope(omega)
	b, fb := a, fa
	for step := math.Copysign(0.01, fa); fa*fb > 0; step *= 2 {
		if b*math.Copysign(1, step) >= maxOmega {
			return b
		}
		a, fa = b, fb
		b = max(-maxOmega, min(maxOmega, a+step))
		fb = slope(b)
	}
	// The Illinois rule: false position, halving the value at an end that stays.
	for i := 0; i < 100 && fb != 0 && math.Abs(b-a) > 1e-11; i++ {
		c := b - fb*(b-a)/(fb-fa)
		fc := slope(c)
		if fc*fb < 0 {
			a, fa = b, fb
		} else {
			fa /= 2
		}
		b, fb = c, fc
	}
	return b
}
