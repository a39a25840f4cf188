package score

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Interval is an estimate with its confidence interval.
type Interval struct {
	Estimate Value `json:"estimate"`
	Lower    Value `json:"lower"`
	Upper    Value `json:"upper"`
}

// MeanInterval returns the mean of independent values with its Student-t interval at a level such as
// 0.95. One value has no interval, and one undefined value leaves all undefined: a failed fold must
// not improve a mean.
func MeanInterval(values []float64, level float64) Interval {
	n := float64(len(values))
	mean, half := stat.Mean(values, nil), math.NaN()
	if n > 1 {
		t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile((1 + level) / 2)
		half = t * stat.StdErr(stat.StdDev(values, nil), n)
	}
	return Interval{valueOf(mean), valueOf(mean - half), valueOf(mean + half)}
}

// Wilson returns the share of successes with Wilson's score interval, which stays honest when there
// are none or all.
func Wilson(successes, trials int, level float64) Interval {
	k, n, z := float64(successes), float64(trials), normalHalfWidth(level)
	lower := func(k float64) float64 {
		return (k + z*z/2 - z*math.Sqrt(k*(n-k)/n+z*z/4)) / (n + z*z)
	}
	return Interval{valueOf(k / n), valueOf(max(0, lower(k))), valueOf(min(1, 1-lower(n-k)))}
}
