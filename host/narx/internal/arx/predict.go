package arx

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg"
)

// Prediction is outputs × the rows of a segment, so that Mean.Row(o) is one output's series. The rows
// that start it are NaN. Where an unstable model overflows, it is +Inf: a score must not take that for a gap.
type Prediction struct {
	Mean linalg.Matrix
	// SD comes from the noise alone, and takes the coefficients as known.
	SD linalg.Matrix
}

// FreeRun simulates a segment from its first start rows, or from the largest lag if that is more.
// Later outputs are not read, and may be NaN.
func (m Model) FreeRun(segment linalg.Matrix, start int) Prediction {
	start = min(max(start, m.Layout.MaxLag()), segment.Rows)
	return m.prediction(m.Means(segment, start), start, m.impulseResponses(segment.Rows-start))
}

// Means returns only the means of a free run from start, which is at least the largest lag. The rows before
// it are as measured, and an overflow may be NaN.
func (m Model) Means(segment linalg.Matrix, start int) linalg.Matrix {
	run := segment.Clone()
	m.run(run, start, m.Intercepts)
	return m.outputs(run).Transposed()
}

// Memory returns the mean number of steps after which the outputs feel an input, looking so far ahead.
func (m Model) Memory(steps int) float64 {
	lag := m.Layout.MaxLag()
	var sum, moment float64
	for input := range m.Layout.Inputs {
		run := linalg.New(lag+steps, m.Layout.Inputs+m.Layout.Outputs)
		run.Set(lag, input, 1)
		m.run(run, lag, make([]float64, m.Layout.Outputs))
		for t := range steps {
			size := floats.Norm(m.outputs(run).Row(lag+t), 1)
			sum, moment = sum+size, moment+float64(t)*size
		}
	}
	if memory := moment / sum; memory >= 0 && memory <= float64(steps) {
		return memory
	}
	return 0
}

// Predict predicts each row from the outputs measured up to steps ≥ 1 rows earlier, and all inputs. The
// rows up to the largest lag always count as measured, so enough steps give the free run.
func (m Model) Predict(segment linalg.Matrix, steps int) Prediction {
	start := m.Layout.MaxLag()
	if steps >= segment.Rows-start {
		return m.FreeRun(segment, start)
	}
	residuals := linalg.New(segment.Rows, m.Layout.Outputs)
	measured := m.outputs(segment)
	for t := start; t < segment.Rows; t++ {
		m.step(residuals.Row(t), segment, t, m.Intercepts)
		floats.SubTo(residuals.Row(t), measured.Row(t), residuals.Row(t))
	}
	// The error of the prediction is the response to the residuals not yet seen: Σⱼ Ψ(j)·e(t − j), j < steps.
	mean, e, responses := measured.Transposed(), residuals.Transposed(), m.impulseResponses(steps)
	for from, response := range responses {
		for j := range steps {
			for o, psi := range response.Row(j) {
				floats.AddScaled(mean.Row(o)[start+j:], -psi, e.Row(from)[start:segment.Rows-j])
			}
		}
	}
	return m.prediction(mean, start, responses)
}

func (m Model) outputs(segment linalg.Matrix) linalg.Matrix {
	return segment.Slice(0, segment.Rows, m.Layout.Inputs, segment.Cols)
}

// step sets y to intercepts + Weights·z(t).
func (m Model) step(y []float64, segment linalg.Matrix, t int, intercepts []float64) {
	for o, weights := range m.Weights {
		sum := intercepts[o]
		for j, r := range m.Layout.Regressors {
			sum += weights[j] * segment.At(t-r.Lag, r.Column)
		}
		if math.Abs(sum) < 1e-150 { // A decay would go on into subnormal numbers, which are slow.
			sum = 0
		}
		y[o] = sum
	}
}

// run overwrites the outputs of a segment from row start on.
func (m Model) run(segment linalg.Matrix, start int, intercepts []float64) {
	for t := start; t < segment.Rows; t++ {
		m.step(segment.Row(t)[m.Layout.Inputs:], segment, t, intercepts)
	}
}

// impulseResponses returns, for a unit of noise in each output, the response Ψ: steps × outputs.
func (m Model) impulseResponses(steps int) []linalg.Matrix {
	lag, zero := m.Layout.MaxLag(), make([]float64, m.Layout.Outputs)
	responses := make([]linalg.Matrix, m.Layout.Outputs)
	for from := range responses {
		run := linalg.New(lag+max(steps, 1), m.Layout.Inputs+m.Layout.Outputs)
		run.Set(lag, m.Layout.Inputs+from, 1)
		m.run(run, lag+1, zero)
		responses[from] = m.outputs(run.RowRange(lag, run.Rows))
	}
	return responses
}

// prediction adds to the mean its variance Σⱼ Ψ(j)·Noise·Ψ(j)ᵀ, which grows until the responses end.
func (m Model) prediction(mean linalg.Matrix, start int, responses []linalg.Matrix) Prediction {
	p := Prediction{Mean: mean, SD: linalg.New(mean.Rows, mean.Cols)}
	for o := range mean.Rows {
		means, sds, variance := p.Mean.Row(o), p.SD.Row(o), 0.0
		for t := range start {
			means[t], sds[t] = math.NaN(), math.NaN()
		}
		for t := start; t < len(means); t++ {
			if j := t - start; j < responses[0].Rows {
				for a, row := range m.Noise {
					for b, covariance := range row {
						variance += responses[a].At(j, o) * covariance * responses[b].At(j, o)
					}
				}
			}
			means[t], sds[t] = overflowed(means[t]), overflowed(math.Sqrt(max(variance, 0)))
		}
	}
	return p
}

func overflowed(v float64) float64 {
	if math.IsNaN(v) {
		return math.Inf(1)
	}
	return v
}
