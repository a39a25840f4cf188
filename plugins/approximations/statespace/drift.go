package statespace

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// highPass takes a drift out of one output's errors, or out of their derivatives, by subtracting most of
// their recent mean. Otherwise slow states and curves would be spent on following it. The rest of the
// mean stays, to fix the output's level.
type highPass struct {
	window float64 // rows in the mean; 0 changes nothing
	seen   float64
	mean   []float64
}

// filters returns one for each output, ready for a piece whose rows have so many values.
func (p *problem) filters(width int) []highPass {
	all := make([]highPass, len(p.measured))
	for o, window := range p.windows {
		all[o] = highPass{window: window, mean: make([]float64, width)}
	}
	return all
}

// apply filters the next row in place.
func (h *highPass) apply(row []float64) {
	const removed = 0.95
	if h.window == 0 {
		return
	}
	h.seen = min(h.seen+1, h.window)
	vec.Scale(h.mean, 1-1/h.seen, h.mean)
	vec.Axpy(1/h.seen, row, h.mean)
	vec.Axpy(-removed, h.mean, row)
}

func (h *highPass) one(e float64) float64 {
	if h.window == 0 {
		return e
	}
	row := [1]float64{e}
	h.apply(row[:])
	return row[0]
}

// quick returns the models whose slowest mode dies away many times over in a piece.
func (p *problem) quick(models []model) []model {
	const times = 20
	rows, at := longestOf(p.pieces).Len(), &trace{}
	return slices.DeleteFunc(slices.Clone(models), func(m model) bool {
		return math.IsInf(p.run(&m, at), 1) || spectralRadius(p.meanDynamics(at)) > math.Exp(-times/float64(rows))
	})
}

// findDrift sets the window of each output that drifts, given some ranked models, and reports whether any does.
//
// What a model misses of a quick plant changes as fast as the plant's response. So errors that last far
// longer are a drift, or else a slow mode, which the best model would have taken up.
func (p *problem) findDrift(models []model) bool {
	const farLonger, takenUp, window = 3, 0.5, 0.3 // multiples of the response's correlation time
	quick := p.quick(models)
	if len(quick) == 0 || quick[0].observes {
		return false
	}
	var best, at trace
	if p.run(&quick[0], &at); math.IsInf(p.run(&models[0], &best), 1) {
		return false
	}
	lasting := func(values []float64) float64 {
		floats.AddConst(-stat.Mean(values, nil), values)
		return correlationTime(values, 1000)
	}
	windows := make([]float64, len(p.measured))
	for o := range windows {
		var response []float64
		for _, course := range at.courses {
			response = append(response, course.Outputs.Transposed().Row(o)...)
		}
		time := max(lasting(response), longestMemory)
		if lasting(p.errors(&at, o)) > farLonger*time && lasting(p.errors(&best, o)) > takenUp*time {
			windows[o], p.windows = window*time, windows
		}
	}
	return p.windows != nil
}

// besideDrift drops the slow models where an output drifts, since the rows cannot tell their modes from it.
func (p *problem) besideDrift(models []model) []model {
	if p.windows != nil {
		if quick := p.quick(models); len(quick) > 0 {
			return quick
		}
	}
	return models
}
