package additive

import (
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	outlierScore = 4.5 // the least size of an outlier, in standard errors

	fewestForAnomalies = 12 // values
	anomaliesInRound   = 32
)

// findAnomalies adds outliers and breaks to the structure, and reports whether there were any.
//
// With Q the precision and e the detrended series, a disturbance of shape x has the estimate
// xᵀQe/xᵀQx, and explains (xᵀQe)²/xᵀQx of the sum of squares. The strongest is taken out before
// the next is sought, since it echoes in its neighbours and a cycle away. A break ends the
// search, because the slope and the level's variance were fitted over it.
func (t *trial) findAnomalies() (found bool) {
	if t.Observed < fewestForAnomalies || mostlyTied(observed(t.y)) {
		return false
	}
	n := len(t.y)
	q := stationary.NewPrecision(t.covariance.Total, n, &t.correlator)
	pull, spikes, steps := q.Times(t.detrended()), q.Spikes(), q.Steps()
	squares := t.Scale * float64(t.Observed-1)
	// A step of Δ in noise of deviation σ, with a random walk fitted over it, has a squared score near
	// √n·Δ/2σ. A smaller one the level follows well enough.
	breakScore := math.Sqrt(outlierScore*outlierScore + 2*math.Sqrt(float64(n)))
	taken := make([]bool, n)
	for round := range min(anomaliesInRound, t.Observed/fewestForAnomalies) {
		var spike, step disturbance
		after, sum := 0, 0.0
		for i := n - 1; i >= 0; i-- {
			if sum += pull[i]; math.IsNaN(t.y[i]) || taken[i] {
				continue
			}
			spike.consider(i, pull[i], spikes[i])
			// One value at either end could as well be an outlier.
			if after++; after > 1 && after < t.Observed-1-round && !slices.Contains(t.Breaks, t.points[i]) {
				step.consider(i, sum, steps[i])
			}
		}
		stands := func(d disturbance, score float64) bool {
			return d.explained > score*score*max((squares-d.explained)/float64(t.Observed-2-round), stationary.LeastScale)
		}
		if step.explained > spike.explained && stands(step, breakScore) {
			t.Breaks = append(slices.Clip(t.Breaks), t.points[step.slot])
			return true
		}
		if !stands(spike, outlierScore) {
			break
		}
		point, shape := t.points[spike.slot], make([]float64, n)
		t.Outliers = append(slices.Clip(t.Outliers), Outlier{point, t.Values[point]})
		shape[spike.slot], taken[spike.slot] = spike.size, true
		vec.Axpy(-1, q.Times(shape), pull)
		squares, found = squares-spike.explained, true
	}
	return found
}

// disturbance is the strongest of one shape so far.
type disturbance struct {
	slot            int
	size, explained float64
}

func (d *disturbance) consider(slot int, pull, precision float64) {
	if precision > 0 && pull*pull > d.explained*precision {
		*d = disturbance{slot, pull / precision, pull * pull / precision}
	}
}

// mostlyTied reports whether one value makes up half of the series, as 0 does in sparse demand.
// The others are then what there is to forecast.
func mostlyTied(values []float64) bool {
	slices.Sort(values)
	for i, v := range values[len(values)/2:] {
		if values[i] == v {
			return true
		}
	}
	return false
}
