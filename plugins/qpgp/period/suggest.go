package period

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

// maxSuggestions bounds the candidates round a long period, where ±10% would be hundreds.
const maxSuggestions = 41

// Suggest returns, in rising order, the periods within ±max(2, 10%) of the highest peak of the
// autocorrelation, or none if it has no peak. A wider scan would favour multiples of the period.
//
// Slow swings can lift a long lag above the true peak. They are gone from the series' changes, so
// where those peak at a shorter lag, its neighbourhood is suggested too.
func Suggest(y []float64) []int {
	n, _ := power(y)
	longest := min(int(n)/MinBlocks, Max)
	if longest < 2 {
		return nil
	}
	start, end := fullest(y, windowPoints)
	y = y[start:end]
	periods := aroundPeak(y, longest)
	changes := aroundPeak(floats.SubTo(make([]float64, len(y)-1), y[1:], y[:len(y)-1]), longest)
	if len(periods) == 0 || len(changes) > 0 && changes[len(changes)-1] < periods[0] {
		return append(changes, periods...)
	}
	return periods
}

// Peak returns the lag at which the autocorrelation of a zero-mean series has its highest peak, or 0
// if there is none that noise would not often show.
func Peak(y []float64) int {
	longest := min(len(y)/MinBlocks, Max)
	r, noise := autocorrelation(y, longest+1), 1/math.Sqrt(float64(len(y)))
	if peak := highestPeak(r, 2*noise); peak > 0 && r[peak] > math.Sqrt(2*math.Log(float64(len(y))))*noise {
		return peak
	}
	return 0
}

func aroundPeak(y []float64, longest int) []int {
	r := autocorrelation(y, longest+1)
	n, _ := power(y)
	peak := highestPeak(r, 2/math.Sqrt(n))
	if peak == 0 {
		return nil
	}
	var periods []int
	reach := max(2, (peak+5)/10)
	for p := max(2, peak-reach); p <= min(peak+reach, longest); p++ {
		periods = append(periods, p)
	}
	slices.SortStableFunc(periods, func(a, b int) int { return cmp.Compare(r[b], r[a]) })
	periods = periods[:min(len(periods), maxSuggestions)]
	slices.Sort(periods)
	return periods
}

// highestPeak returns the lag of the highest local maximum that rises by more than noise above
// some shorter lag, or 0. The rise rules out ripples on the slope down from lag 0.
func highestPeak(r []float64, noise float64) int {
	risen := make([]bool, len(r))
	peak, lowest := 0, r[1]
	for lag := 2; lag+1 < len(r); lag++ {
		lowest = min(lowest, r[lag])
		risen[lag] = r[lag] > lowest+noise
		if risen[lag] && r[lag] >= max(r[lag-1], r[lag+1]) && (peak == 0 || r[lag] > r[peak]) {
			peak = lag
		}
	}
	// In a steady cycle every multiple of the period is as high, and chance picks among them.
	for parts := peak / 2; parts >= 2; parts-- {
		lag := (peak + parts/2) / parts
		if risen[lag] && r[lag] > r[peak]-2*noise*(1-r[peak]) {
			return lag
		}
	}
	return peak
}

// autocorrelation returns lags 0 … last of a zero-mean series, with gaps counted as zeros.
func autocorrelation(y []float64, last int) []float64 {
	x := make([]float64, 1<<bits.Len(uint(len(y)+last)))
	for t, v := range y {
		if !math.IsNaN(v) {
			x[t] = v
		}
	}
	fft := fourier.NewFFT(len(x))
	spectrum := fft.Coefficients(nil, x)
	for f, c := range spectrum {
		spectrum[f] = complex(real(c)*real(c)+imag(c)*imag(c), 0)
	}
	r := fft.Sequence(x, spectrum)[:last+1]
	for lag := last; lag >= 0; lag-- {
		r[lag] /= r[0]
	}
	return r
}
