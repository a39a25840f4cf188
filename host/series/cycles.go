package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// cycle is the rows between two whole phases.
type cycle struct {
	model.Span
	length float64
	// misfit is the logarithm of the root mean square of the surprises of so many values.
	misfit, values float64
}

// cyclesOf returns the length and the score of each row's cycle, or nothing without a phase.
func cyclesOf(req sdk.SignalRequest, s sdk.Smoothed) (lengths, scores []float64) {
	times, phases, last := req.Times, s.Phase, len(s.Phase)-1
	if last < 1 || phases[last] == phases[0] {
		return nil, nil
	}
	timeOf := func(phase float64) float64 {
		next, _ := slices.BinarySearch(phases, phase)
		to := min(max(next, 1), last)
		from := to - 1
		if phases[from] == phases[to] {
			from, to = 0, last
		}
		return times[to] - (times[to]-times[from])*(phases[to]-phase)/(phases[to]-phases[from])
	}
	var all []cycle
	for from, to := 0, 0; from <= last; from = to {
		whole := math.Floor(phases[from])
		c, squares := cycle{length: timeOf(whole+1) - timeOf(whole)}, 0.0
		for ; to <= last && phases[to] < whole+1; to++ {
			if !math.IsNaN(req.Values[to]) && len(s.Surprise) > 0 {
				squares, c.values = squares+s.Surprise[to]*s.Surprise[to], c.values+1
			}
		}
		c.Span, c.misfit = model.Span{From: from, To: to}, math.Log(squares/c.values+1e-12)/2
		all = append(all, c)
	}
	lengths, scores = make([]float64, len(times)), make([]float64, len(times))
	for k, score := range scoresOf(all, (times[last]-times[0])/float64(last)) {
		for i := all[k].From; i < all[k].To; i++ {
			lengths[i], scores[i] = all[k].length, score
		}
	}
	return lengths, scores
}

// scoresOf returns √(timing² + shape²) for each cycle. The first is by how much its length differs from that of its
// neighbours, and the second by how much worse it was foretold than usual, both in the usual spread of the cycles.
// A length is known to no better than half the interval between the rows.
func scoresOf(all []cycle, interval float64) []float64 {
	const reach = 4
	var timings, misfits []float64
	for k, c := range all {
		var near []float64
		for _, other := range all[max(k-reach, 0):min(k+reach+1, len(all))] {
			near = append(near, other.length)
		}
		usual, _ := centreOf(near)
		if timings = append(timings, math.Log(c.length/usual)); c.values > 0 {
			misfits = append(misfits, c.misfit)
		}
	}
	_, timingSpread := centreOf(timings)
	usual, misfitSpread := centreOf(misfits)
	scores := make([]float64, len(all))
	for k, c := range all {
		var shape float64
		if c.values > 0 { // The logarithm of a root mean square of n normal values has a variance of about 1/2n.
			shape = max(c.misfit-usual, 0) / max(misfitSpread, 1/math.Sqrt(2*c.values))
		}
		scores[k] = math.Hypot(timings[k]/max(timingSpread, interval/c.length/2), shape)
	}
	return scores
}

// centreOf returns the median of some values, and the standard deviation that their median distance from it implies.
func centreOf(values []float64) (centre, spread float64) {
	if len(values) == 0 {
		return 0, 0
	}
	values = slices.Sorted(slices.Values(values))
	centre = stat.Quantile(0.5, stat.Empirical, values, nil)
	for i, v := range values {
		values[i] = math.Abs(v - centre)
	}
	slices.Sort(values)
	return centre, 1.4826 * stat.Quantile(0.5, stat.Empirical, values, nil)
}
