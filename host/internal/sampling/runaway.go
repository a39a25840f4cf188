package sampling

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/tally"
)

// A trajectory that is still finite has run away when it is further from the median than both of these.
// Trajectories that leave the training range together, as an integrator's do, are thus kept.
const (
	runawaySpans      = 2  // spans of the training values
	runawayDeviations = 20 // median absolute deviations
)

// sieve tells which trajectories have run away at a position.
type sieve struct {
	lost []bool
	kept []float64
}

// sift fills a position of the census from its samples, outputs × trajectories, and marks those that it loses.
func (s *sieve) sift(c sdk.Census, scalings []Scaling, t int, values linalg.Matrix) {
	clear(s.lost)
	for output, scaling := range scalings {
		own, reach := values.Row(output), runawaySpans*scaling.Span
		centre, highest := extremes(own)
		var deviation float64
		if c.Grain.Rows > 0 || !(highest-centre <= reach) {
			centre, deviation = s.medians(own)
			reach = max(reach, runawayDeviations*deviation)
			for i, v := range own {
				s.lost[i] = s.lost[i] || math.Abs(v-centre) > reach
			}
		}
		c.Centre.Set(output, t, centre)
		c.Reach.Set(output, t, reach)
		if c.Grain.Rows > 0 {
			c.Grain.Set(output, t, max(deviation/tally.Core, reach/tally.Farthest, math.SmallestNonzeroFloat64))
		}
	}
}

// extremes is for values without NaN, and so is quicker than slices.Min and Max.
func extremes(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

// medians returns the median and the median absolute deviation of the finite values that are not yet lost.
func (s *sieve) medians(values []float64) (centre, deviation float64) {
	finite := slices.DeleteFunc(s.keep(values), func(v float64) bool { return math.IsInf(v, 0) })
	if len(finite) == 0 {
		return 0, 0
	}
	centre = median(finite)
	for i, v := range finite {
		finite[i] = math.Abs(v - centre)
	}
	return centre, median(finite)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// keep returns the values that are not lost, until its next call.
func (s *sieve) keep(values []float64) []float64 {
	s.kept = s.kept[:0]
	for i, v := range values {
		if !s.lost[i] {
			s.kept = append(s.kept, v)
		}
	}
	return s.kept
}
