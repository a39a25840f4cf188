package stationary

import (
	"math"
	"slices"
	"sync"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// openGaps is how many missing values a filter keeps uncertain. Older ones stay at their means.
const openGaps = 192

// spareGaps is the room for points that turn out to be gaps only when they are taken in.
const spareGaps = 4

const whitenBlock = 32 // points

// Regression says that y = Σ β·column + noise, with independent Gaussian priors on β.
type Regression struct {
	Covariance []float64   // of the noise, by lag; the last lag is the memory
	Columns    [][]float64 // each over the series and any points to forecast
	Priors     []float64   // the variance of each β
	Means      []float64   // of the first β; the others' are 0
}

// Filter is a Kalman filter whose state is β and the latest missing values. The rest of the past
// is known, and enters through the noise's predictor.
type Filter struct {
	// Filled is the series, with each gap that the filter has passed at its conditional mean.
	Filled []float64
	Beta   []float64

	time      int // of the next point
	predictor *predictor
	lookout   *lookout      // nil unless the filter forecasts
	white     linalg.Matrix // the prediction errors of each column: columns × points
	gaps      []int         // the times in the state, after β
	passed    int           // gaps so far
	state     linalg.Matrix
	row, gain []float64
}

// NewFilter starts a filter before the first point of y, in which NaN marks a gap. It can forecast
// up to horizon points from any time.
func NewFilter(r Regression, y []float64, horizon int) *Filter {
	size := len(r.Columns) + min(mostGapsWithin(y, len(r.Covariance))+spareGaps, openGaps)
	f := &Filter{
		Filled: slices.Clone(y), Beta: make([]float64, len(r.Columns)),
		state: linalg.New(size, size), row: make([]float64, size), gain: make([]float64, size),
	}
	copy(f.Beta, r.Means)
	for i, variance := range r.Priors {
		f.state.Set(i, i, variance)
	}
	white, longest := whiten(r, len(y)+horizon)
	f.white, f.predictor = white, newPredictor(longest.covariance)
	if horizon > 0 {
		covariance := slices.Clone(longest.covariance)
		for len(covariance) < min(len(y), longest.order)+horizon {
			covariance = append(covariance, longest.predict(covariance))
		}
		f.lookout = newLookout(covariance)
	}
	return f
}

// mostGapsWithin returns the most gaps among any so many consecutive points.
func mostGapsWithin(y []float64, points int) (most int) {
	count := 0
	for t, v := range y {
		if math.IsNaN(v) {
			count++
		}
		if t >= points && math.IsNaN(y[t-points]) {
			count--
		}
		most = max(most, count)
	}
	return most
}

var spaces = sync.Pool{New: func() any { return new(linalg.Matrix) }}

// whiten returns the prediction errors of the first n points of each column, a block of points at
// a time, and the longest predictor that they took.
func whiten(r Regression, n int) (linalg.Matrix, *predictor) {
	p := newPredictor(r.Covariance[:min(n, len(r.Covariance))])
	padded := (n + whitenBlock - 1) / whitenBlock * whitenBlock
	columns, white := linalg.New(len(r.Columns), padded), linalg.New(len(r.Columns), padded)
	for i, column := range r.Columns {
		copy(columns.Row(i), column[:n])
	}
	filters := spaces.Get().(*linalg.Matrix) // the error filter of each point in the block
	defer spaces.Put(filters)
	filters.Resize(whitenBlock, len(p.covariance)+whitenBlock) // the most that they will need
	var steady *linalg.Packed
	for start := 0; start < n; start += whitenBlock {
		from, end, full := start-p.order, start+whitenBlock, p.full()
		if steady == nil {
			filters.Resize(whitenBlock, end-from)
			filters.Zero()
			for i := range whitenBlock {
				row := filters.Row(i)[:start+i-from+1]
				row[len(row)-1] = 1
				vec.Scale(row[len(row)-1-p.order:len(row)-1], -1, p.weights())
				p.grow()
			}
			if full {
				steady = linalg.Pack(linalg.Trans, *filters)
			}
		}
		in, out := columns.Slice(0, columns.Rows, from, end), white.Slice(0, white.Rows, start, end)
		if steady != nil {
			steady.Mul(out, in)
		} else {
			linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, in, *filters, 0, out)
		}
	}
	return white, p
}

// Time returns the index of the next point.
func (f *Filter) Time() int { return f.time }

// BetaCovariance views the covariance of β, given the points so far.
func (f *Filter) BetaCovariance() linalg.Matrix { return f.state.Slice(0, len(f.Beta), 0, len(f.Beta)) }

func (f *Filter) uncertainty() linalg.Matrix {
	size := len(f.Beta) + len(f.gaps)
	return f.state.Slice(0, size, 0, size)
}

// loadings returns the derivative of p's prediction of point t by the state. It is valid until the next call.
func (f *Filter) loadings(p *predictor, t int) []float64 {
	row := f.row[:0]
	for i := range f.white.Rows {
		row = append(row, f.white.At(i, t))
	}
	for _, gap := range f.gaps {
		weight := 0.0
		if lag := t - gap; lag <= p.order {
			weight = p.byLag[lag-1]
		}
		row = append(row, weight)
	}
	return row
}

// Steady returns the variance that the next point would have if the state were known.
func (f *Filter) Steady() float64 { return f.predictor.variance }

// Reading is what is learnt of a point: its mean, and the share of its variance that is gone. That share is 1 for a
// value, and 0 for a gap.
type Reading struct{ Mean, Certainty float64 }

// Exactly reads a value as it is, and NaN as a gap.
func Exactly(y, predicted float64) Reading {
	if math.IsNaN(y) {
		return Reading{predicted, 0}
	}
	return Reading{y, 1}
}

// StepWith takes in the next point, and returns what was predicted of it. The point is read in the light of that
// prediction, by assumed density filtering.
func (f *Filter) StepWith(read func(mean, variance float64) Reading) (mean, variance float64) {
	t, k, state := f.time, len(f.Beta), f.uncertainty()
	row := f.loadings(f.predictor, t)
	gain := f.gain[:len(row)]
	for i := range gain {
		gain[i] = vec.Dot(state.Row(i), row)
	}
	mean = f.predictor.predict(f.Filled[:t]) + vec.Dot(row[:k], f.Beta)
	variance = f.predictor.variance + math.Max(vec.Dot(row, gain), 0)
	r := read(mean, variance)
	if f.Filled[t] = r.Mean; r.Certainty > 0 {
		shift := (r.Mean - mean) / variance
		vec.Axpy(shift, gain[:k], f.Beta)
		for i, gap := range f.gaps {
			f.Filled[gap] += shift * gain[k+i]
		}
		// As a product of two roots, both halves of the state's matrix get the same bits.
		vec.Scale(row, math.Sqrt(r.Certainty/variance), gain)
		for i, g := range row {
			vec.Axpy(-g, row, state.Row(i))
		}
	}
	if r.Certainty < 1 {
		vec.Scale(gain, 1-r.Certainty, gain)
		f.open(gain, variance*(1-r.Certainty))
	}
	f.time++
	if reflection, grown := f.predictor.grow(); grown && f.lookout != nil {
		f.lookout.advance(reflection)
	}
	return mean, variance
}

// open adds the present point to the state, in place of the oldest gap if the state is full.
func (f *Filter) open(covariances []float64, variance float64) {
	slot := f.passed % (f.state.Rows - len(f.Beta))
	if f.passed++; slot == len(f.gaps) {
		f.gaps = append(f.gaps, 0)
	}
	f.gaps[slot] = f.time
	at := len(f.Beta) + slot
	for i, c := range covariances {
		f.state.Set(i, at, c)
		f.state.Set(at, i, c)
	}
	f.state.Set(at, at, variance)
}
