package additive

import (
	"math"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Rough is the kernel exp(−r/length) − weight·r², with r = |sin(π·lag)|. The first term lets a pattern
// have sharp features. The second is a cosine but for a constant, and lets it be one plain wave.
type Rough struct{}

// At implements [shape.Shape].
func (Rough) At(lags []float64) shape.Curve {
	chords, squares := make([]float64, len(lags)), make([]float64, len(lags))
	for i, lag := range lags {
		chords[i] = math.Abs(math.Sin(math.Pi * lag))
	}
	vec.Mul(squares, chords, chords)
	return func(params, dst []float64) error {
		length, weight := math.Exp(params[0]), math.Exp(params[1])
		vec.Scale(dst, -1/length, chords)
		vec.Exp(dst, dst)
		vec.Axpy(-weight, squares, dst)
		return nil
	}
}

// meanPoints is how many phases give a kernel's mean over a cycle.
const meanPoints = 64

// pattern returns the correlation, at lags 0 … count−1, of a pattern that has mean 0 over its period.
func pattern(shape shape.Shape, period float64, count int) shape.Curve {
	if period == math.Trunc(period) { // The later lags repeat these.
		count = min(count, int(period))
	}
	lags := make([]float64, count, count+meanPoints)
	for d := range lags {
		_, lags[d] = math.Modf(float64(d) / period)
	}
	for i := range meanPoints {
		lags = append(lags, (float64(i)+0.5)/meanPoints)
	}
	kernel, values := shape.At(lags), make([]float64, len(lags))
	return func(params, dst []float64) error {
		if err := kernel(params, values); err != nil {
			return err
		}
		mean := vec.Sum(values[count:]) / meanPoints
		scale := 1 / max(values[0]-mean, 1e-9*math.Abs(values[0]))
		for d := range dst[:count] {
			dst[d] = (values[d] - mean) * scale
		}
		for done := count; done < len(dst); done *= 2 {
			copy(dst[done:], dst[:done])
		}
		return nil
	}
}
