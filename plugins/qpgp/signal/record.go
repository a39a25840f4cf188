package signal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/qpgp/shape"
)

// Record is a signal's rows, in order of time.
type Record struct {
	Times  []float64
	Values []float64 // NaN is a gap
	Noise  []float64 // the variance of each value that is known beforehand
}

// Units take a record's values to those of the data, and its times too.
type Units struct{ Start, Centre, Spread float64 }

// UnitsOf returns those in which values have mean 0 and variance 1, and times start at 0. Spread is 0 for a constant.
func UnitsOf(times, values []float64) Units {
	u := Units{Start: times[0]}
	seen := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(seen) > 0 && slices.Min(seen) < slices.Max(seen) {
		u.Centre, u.Spread = stat.PopMeanStdDev(seen, nil)
	}
	return u
}

// Record takes rows in the data's units. The standard errors may be nil.
func (u Units) Record(times, values, errors []float64) Record {
	r := Record{make([]float64, len(times)), make([]float64, len(times)), make([]float64, len(times))}
	for i, time := range times {
		r.Times[i], r.Values[i] = time-u.Start, (values[i]-u.Centre)/u.Spread
		if errors != nil {
			r.Noise[i] = errors[i] * errors[i] / (u.Spread * u.Spread)
		}
	}
	return r
}

// restore puts values in the data's units.
func (u Units) restore(values []float64) {
	for i, v := range values {
		values[i] = u.Centre + u.Spread*v
	}
}

func (r Record) span() float64 { return r.Times[len(r.Times)-1] - r.Times[0] }

func (r Record) part(from, to int) Record {
	return Record{r.Times[from:to], r.Values[from:to], r.Noise[from:to]}
}

// observed returns the rows that have a value. It may share their memory.
func (r Record) observed() (kept Record) {
	if !floats.HasNaN(r.Values) {
		return r
	}
	for i, v := range r.Values {
		if !math.IsNaN(v) {
			kept = Record{append(kept.Times, r.Times[i]), append(kept.Values, v), append(kept.Noise, r.Noise[i])}
		}
	}
	return kept
}

// averaged returns the means of the rows in so many even bins, and the variance of the rows about them that their known
// noise does not explain.
func (r Record) averaged(bins int) (means Record, within float64) {
	width := r.span() / float64(bins)
	for from, to := 0, 0; from < len(r.Times); from = to {
		for to < len(r.Times) && r.Times[to] <= r.Times[from]+width {
			to++
		}
		own, count := r.part(from, to), float64(to-from)
		mean, variance := stat.PopMeanVariance(own.Values, nil)
		noise := stat.Mean(own.Noise, nil)
		means.Times = append(means.Times, stat.Mean(own.Times, nil))
		means.Values = append(means.Values, mean)
		means.Noise = append(means.Noise, noise/count)
		within += (variance*count - noise*(count-1)) / float64(len(r.Times))
	}
	return means, max(within, 0)
}

// interval returns the median of those between different times.
func (r Record) interval() float64 {
	all := make([]float64, 0, len(r.Times))
	for i := 1; i < len(r.Times); i++ {
		if d := r.Times[i] - r.Times[i-1]; d > 0 {
			all = append(all, d)
		}
	}
	return median(all)
}

// median sorts the values.
func median(values []float64) float64 {
	slices.Sort(values)
	return stat.Quantile(0.5, stat.Empirical, values, nil)
}

// middle returns the range of about so many rows in the middle, or of more if those last less than some time.
func (r Record) middle(rows int, time float64) (from, to int) {
	count := len(r.Times)
	from = max(count-rows, 0) / 2
	for to = min(from+rows, count); r.Times[to-1]-r.Times[from] < time && to-from < count; {
		more := (to-from)/8 + 1
		from, to = max(from-more, 0), min(to+more, count)
	}
	return from, to
}

// A Spectrum is a family of periodic kernels, by their Fourier coefficients.
type Spectrum interface {
	Priors() []shape.Prior
	// Powers sets those of the harmonics from the first on, up to a factor.
	Powers(params, dst []float64) error
}

// OfKernel is the spectrum of any periodic kernel.
type OfKernel struct{ shape.Shape }

// Powers implements [Spectrum], by the trapezoidal rule.
func (k OfKernel) Powers(params, dst []float64) error {
	const points = 8 * mostHarmonics
	lags, values := make([]float64, points/2+1), make([]float64, points/2+1)
	for i := range lags {
		lags[i] = float64(i) / points
	}
	if err := k.At(lags)(params, values); err != nil {
		return err
	}
	coefficients := fourier.NewDCT(len(values)).Transform(nil, values)
	for h := range dst {
		dst[h] = max(coefficients[h+1], 0)
	}
	return nil
}
