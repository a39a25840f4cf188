package signal

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// An echo is a lag at which a record is like itself.
type echo struct{ period, likeness float64 }

// neighbourly is the logarithm of the ratio within which two periods count as one guess.
const neighbourly = 0.2

// Echo returns the number of points after which an even series is most like itself, or 0.
// It takes far less time than a search.
func Echo(values []float64) float64 {
	times := timesOf(sdk.Covariates{}, 0, len(values))
	units := UnitsOf(times, values)
	if units.Spread == 0 {
		return 0
	}
	r := units.Record(times, values, nil).observed()
	return cmp.Or(echoes(r, 1, 0, r.span()/fewestCycles)...)
}

// echoes returns up to a few periods after which a record is most like itself, the likeliest first. Spikes that come
// unevenly never meet, so the record's envelope has a say too.
func echoes(r Record, interval, shortest, longest float64) []float64 {
	const ratio, finest, most = 1.02, 128, 3
	var waves, envelopes []echo
	var b binned
	for period, ok := max(shortest, FewestInCycle*interval), false; period <= longest; period *= ratio {
		if !ok || period > finest*b.step {
			if b, ok = bin(r, interval*math.Ceil(2*period/finest/interval)); !ok {
				continue
			}
		}
		lag := int(math.Round(period / b.step))
		if len(waves) > 0 && float64(lag)*b.step <= waves[len(waves)-1].period || lag >= len(b.values) {
			continue
		}
		band := b.band(float64(lag))
		waves = append(waves, band.echo(lag))
		vec.Mul(band.values, band.values, band.values)
		band.values = floats.SubTo(band.values, band.means(lag/4|1), band.means(lag))
		envelopes = append(envelopes, band.echo(lag))
	}
	periods := likeliest(waves, most)
	for _, period := range likeliest(envelopes, 1) {
		// The envelope of a plain wave has half its period.
		known := func(p float64) bool {
			return min(math.Abs(math.Log(period/p)), math.Abs(math.Log(2*period/p))) < neighbourly
		}
		if !slices.ContainsFunc(periods, known) {
			periods = append(periods, period)
		}
	}
	return periods
}

// echo returns the correlation at a lag, less what chance gives where there are few cycles.
func (b binned) echo(lag int) echo {
	x, count := b.values, len(b.values)-lag
	pairs := vec.Dot(b.filled[lag:], b.filled[:count])
	likeness := vec.Dot(x[lag:], x[:count]) / vec.Dot(x, x) * vec.Sum(b.filled) / (pairs + 1)
	return echo{float64(lag) * b.step, likeness - math.Sqrt(float64(lag)/(pairs+1))/2}
}

// likeliest returns the periods of the highest echoes. The multiples of a period are as good as it is, so the first is
// the shortest that comes near the best.
func likeliest(all []echo, most int) []float64 {
	const near = 0.7
	var peaks []echo
	for i, e := range all {
		higher := func(other echo) bool {
			return other.likeness > e.likeness && math.Abs(math.Log(other.period/e.period)) < neighbourly
		}
		if e.likeness > 0 && !slices.ContainsFunc(all[max(i-12, 0):min(i+13, len(all))], higher) {
			peaks = append(peaks, e)
		}
	}
	if len(peaks) == 0 {
		return nil
	}
	byLikeness := func(a, b echo) int { return cmp.Compare(a.likeness, b.likeness) }
	best := slices.MaxFunc(peaks, byLikeness)
	first := slices.IndexFunc(peaks, func(e echo) bool { return e.likeness >= near*best.likeness })
	periods := []float64{peaks[first].period}
	// A shorter echo may be the true one, blurred by its wandering, and a longer one may show that halves differ.
	peaks = slices.DeleteFunc(slices.Delete(peaks, first, first+1), func(e echo) bool {
		return e.likeness < best.likeness/3 || e.period > 3.3*periods[0] && e != best
	})
	slices.SortStableFunc(peaks, func(a, b echo) int { return byLikeness(b, a) })
	for _, e := range peaks[:min(len(peaks), most-1)] {
		periods = append(periods, e.period)
	}
	return periods
}
