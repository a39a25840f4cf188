package statespace

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/regress"
)

// trace is a model's runs over the pieces, with their likelihood. Its memory serves again.
type trace struct {
	*plant.System
	of      *problem
	courses []plant.Course
	errors  []plant.Errors // by output
	colours []plant.Colour // that they are filtered by
	// By output, the variance of an error given those before it, and that of its white part. Both are within
	// the request's bounds on the noise.
	variance, white []float64
	misfit          float64 // the negative log likelihood; +Inf if a run ran away
}

// run fills the trace, and returns the model's negative log posterior.
func (p *problem) run(m *model, into *trace) float64 { return p.runAs(m, m.system(), into) }

// runAs is run with some system in place of the model's own.
func (p *problem) runAs(m *model, s *plant.System, into *trace) float64 {
	into.System, into.misfit = s, math.Inf(1)
	if into.of != p {
		into.of, into.variance = p, nil
		into.courses, into.errors = make([]plant.Course, len(p.pieces)), make([]plant.Errors, m.outputs)
		for o := range into.errors {
			into.errors[o] = plant.Errors{Runs: make([][]float64, len(p.pieces)), Rows: p.rows}
		}
	}
	for i, piece := range p.pieces {
		course := &into.courses[i]
		if !into.Run(course, m.starts.Row(i), piece) {
			return math.Inf(1)
		}
		for o, e := range into.errors {
			e.Runs[i] = e.Runs[i][:0]
			for t := range piece.Len() {
				e.Runs[i] = append(e.Runs[i], piece.Y.At(t, o)-course.Outputs.At(t, o))
			}
		}
	}
	return p.weigh(m, into)
}

// weigh sets the likelihood of a trace's errors under the model's colours, and returns the negative log posterior.
func (p *problem) weigh(m *model, at *trace) float64 {
	stale := at.variance == nil || !slices.Equal(at.colours, m.colours)
	at.colours, at.variance, at.white, at.misfit = m.colours, nil, nil, 0
	for o, rows := range p.measured {
		e := &at.errors[o]
		if stale && m.colours == nil {
			e.Filter(plant.Disturbance{White: 1})
		} else if stale {
			e.Filter(m.colours[o].Disturbance(p.rows))
		}
		innovations := e.Innovations()
		squares, gained := vec.Dot(innovations, innovations), math.Exp(e.LogDeterminant/max(rows, 1))
		variance := p.noise.Nearest(gained * squares / max(rows, 1))
		at.variance, at.white = append(at.variance, variance), append(at.white, variance/gained)
		at.misfit += (rows*math.Log(2*math.Pi*variance) + squares/at.white[o]) / p.memory[o] / 2
	}
	if math.IsNaN(at.misfit) {
		at.misfit = math.Inf(1)
	}
	return at.misfit + p.penalty(m)
}

// penalty returns a model's negative log prior, less a constant.
func (p *problem) penalty(m *model) float64 {
	sum := startPrecision * vec.Dot(m.starts.Data, m.starts.Data)
	for i, precision := range m.precisions() {
		sum += precision * m.theta[i] * m.theta[i]
	}
	for _, c := range m.colours {
		sum += c.Penalty(p.rows)
	}
	return sum / 2
}

// recolour moves the model's colours towards the most probable ones for its trace, if the problem has colours.
func (p *problem) recolour(m *model, at *trace) {
	const first, later = 9, 2 // steps
	if !p.whitens || m.failed() {
		return
	}
	colours := make([]plant.Colour, m.outputs)
	for o := range colours {
		if m.colours == nil {
			colours[o], _ = at.errors[o].Improve(first, slices.Concat(plant.Colours(p.rows)...)...)
		} else {
			colours[o], _ = at.errors[o].Improve(later, m.colours[o])
		}
	}
	m.colours, at.variance = colours, nil
	m.loss = p.weigh(m, at)
}

// correlationTime returns that of one output's innovations, which is at most longest.
func (t *trace) correlationTime(output int, longest float64) float64 {
	return regress.CorrelationTime(t.errors[output].Innovations(), longest)
}
