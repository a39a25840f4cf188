package process

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg"
)

// Filter conditions a process on a series, point by point. It is a Kalman filter whose state is
// only the gaps that a regression can still reach, so a step costs O(p + gaps²).
type Filter struct {
	*Process
	t    int
	past window        // observed values, and the conditional means of gaps
	gaps []int         // the times of the gaps within reach
	cov  linalg.Matrix // of the gaps: the square from (first, first), which slides down the diagonal
	// first counts the gaps that went out of reach since cov was laid out.
	first         int
	weights, gain []float64
}

// Filter returns a filter whose first point lies at the given phase of block 0.
func (m *Process) Filter(phase int) *Filter {
	f := &Filter{Process: m, past: m.newWindow()}
	if m.carry != nil {
		return f // Past its first points, a process with a carry has no blocks.
	}
	for range phase {
		f.Step(math.NaN())
	}
	return f
}

// Step returns the mean and variance of the next point given all before it, then takes its value.
func (f *Filter) Step(y float64) (mean, variance float64) {
	r, p := f.at(f.t), f.Period()
	mean, variance = r.mean(f.past.values, p), r.variance
	for len(f.gaps) > 0 && f.gaps[0] < f.t-p-len(r.weights) {
		f.gaps, f.first = f.gaps[1:], f.first+1
	}
	f.weights, f.gain = f.weights[:0], f.gain[:0]
	for _, s := range f.gaps {
		f.weights = append(f.weights, r.weight(f.t-s, p))
	}
	for i := range f.gaps {
		f.gain = append(f.gain, floats.Dot(f.row(i), f.weights))
	}
	variance += max(0, floats.Dot(f.gain, f.weights))

	if math.IsNaN(y) {
		f.addGap(variance)
		y = mean
	} else {
		for i, s := range f.gaps {
			g := f.gain[i] / variance
			f.past.values[len(f.past.values)-(f.t-s)] += g * (y - mean)
			floats.AddScaled(f.row(i), -g, f.gain)
		}
	}
	f.past.push(y)
	f.t++
	return mean, variance
}

// row views the covariances of gap i with every gap.
func (f *Filter) row(i int) []float64 {
	return f.cov.Row(f.first + i)[f.first : f.first+len(f.gaps)]
}

// addGap adds the current point, whose covariances with the other gaps are in gain, to the state.
func (f *Filter) addGap(variance float64) {
	n := len(f.gaps)
	if f.first+n == f.cov.Rows {
		f.layOut()
	}
	f.gaps = append(f.gaps, f.t)
	for i, c := range f.gain {
		f.row(i)[n], f.row(n)[i] = c, c
	}
	f.row(n)[n] = variance
}

// layOut moves the covariance to the corner of a new matrix with room to grow.
func (f *Filter) layOut() {
	size := len(f.gaps)*3/2 + 16
	cov := linalg.New(size, size)
	for i := range f.gaps {
		copy(cov.Row(i), f.row(i))
	}
	f.cov, f.first = cov, 0
}

func (f *Filter) clone() *Filter {
	c := *f
	c.past, c.gaps, c.weights, c.gain = f.newWindow(), slices.Clone(f.gaps), nil, nil
	copy(c.past.values, f.past.latest())
	c.layOut()
	return &c
}

// LogDensity takes the points of y and returns the log density of those observed, given all the
// points taken before. From a new filter this is the exact likelihood; from a filter that has
// taken the first block it is the reduced likelihood.
func (f *Filter) LogDensity(y []float64) float64 {
	sum := 0.0
	for _, v := range y {
		if mean, variance := f.Step(v); !math.IsNaN(v) {
			sum -= (math.Log(2*math.Pi*variance) + (v-mean)*(v-mean)/variance) / 2
		}
	}
	return sum
}
