package sampling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// A trajectory that is still finite has run away when it is further from the median than both of these.
// Trajectories that leave the training range together, as an integrator's do, are thus kept.
const (
	runawaySpans      = 2  // spans of the training values
	runawayDeviations = 20 // median absolute deviations
)

// worker summarises windows. It writes only its own positions of the shared summary.
type worker struct {
	request
	shape   spool.Shape
	summary *summary

	windows   []linalg.Matrix // by output: trajectories × steps
	step      linalg.Matrix   // outputs × trajectories
	lost      []bool          // at the current step
	kept      []float64
	terms     []terms // by output, at the current step
	wanderers []wanderer

	diverged                []bool
	crossed                 [][]bool // by limit
	firstDiverged, mostLost int
}

func newWorker(req request, shape spool.Shape, s *summary) *worker {
	w := &worker{
		request: req, shape: shape, summary: s, firstDiverged: shape.Steps,
		windows: make([]linalg.Matrix, shape.Outputs), step: linalg.New(shape.Outputs, shape.Count),
		terms: make([]terms, shape.Outputs), wanderers: make([]wanderer, shape.Outputs),
		lost: make([]bool, shape.Count), diverged: make([]bool, shape.Count),
	}
	for range req.Limits {
		w.crossed = append(w.crossed, make([]bool, shape.Count))
	}
	return w
}

func (w *worker) load(samples spool.Samples, window int) error {
	for o := range w.windows {
		if err := samples.Read(&w.windows[o], window, o); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) summarise(samples spool.Samples, window int) error {
	if err := w.load(samples, window); err != nil {
		return err
	}
	from, to := w.shape.Window(window)
	for t := from; t < to; t++ {
		w.selectStep(t - from)
		w.countLost(t)
		for o := range w.Outputs {
			if w.describe(t, o); slices.ContainsFunc(w.Limits, func(l model.Limit) bool { return l.Output == o }) {
				w.wander(t, o)
			}
		}
		for l := range w.Limits {
			w.countCrossings(t, l)
		}
	}
	return nil
}

// selectStep copies one step out of the windows, and marks the trajectories to leave out of it.
func (w *worker) selectStep(column int) {
	clear(w.lost)
	for o, window := range w.windows {
		values := w.step.Row(o)
		low, high := math.Inf(1), math.Inf(-1)
		for i := range values {
			v := window.At(i, column)
			values[i] = v
			if v < low {
				low = v
			}
			if v > high {
				high = v
			}
		}
		if near := runawaySpans * w.Outputs[o].Span; !(high-low <= near) {
			w.markRunaways(values, near)
		}
	}
}

func (w *worker) markRunaways(values []float64, near float64) {
	for i, v := range values {
		w.lost[i] = w.lost[i] || math.IsInf(v, 0)
	}
	kept := w.keep(values)
	if len(kept) == 0 {
		return
	}
	centre := median(kept)
	for i, v := range kept {
		kept[i] = math.Abs(v - centre)
	}
	reach := max(near, runawayDeviations*median(kept))
	for i, v := range values {
		w.lost[i] = w.lost[i] || math.Abs(v-centre) > reach
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (w *worker) keep(values []float64) []float64 {
	w.kept = w.kept[:0]
	for i, v := range values {
		if !w.lost[i] {
			w.kept = append(w.kept, v)
		}
	}
	return w.kept
}

func (w *worker) countLost(t int) {
	count := 0
	for i, lost := range w.lost {
		if lost {
			count++
			w.diverged[i], w.firstDiverged = true, min(w.firstDiverged, t)
		}
	}
	w.mostLost = max(w.mostLost, count)
}

func (w *worker) describe(t, output int) {
	o, s, kept := &w.Outputs[output], w.summary.Series[output], w.keep(w.step.Row(output))
	if len(kept) == 0 {
		return
	}
	mean, variance := kept[0], 0.0
	if len(kept) > 1 {
		mean, variance = stat.MeanVariance(kept, nil)
	}
	variance = max(variance, 0)
	all := s.setMoments(t, o, mean, variance)
	w.terms[output] = all
	m := mixture{centres: kept, noise: math.Sqrt(all.added + all.white), mean: mean, sd: math.Sqrt(variance + all.added + all.white)}
	for l, level := range w.Levels {
		s.Lower[l][t] = s.Mean[t] + o.Scale*all.factor*(m.quantile(0.5-level/2)-mean)
		s.Upper[l][t] = s.Mean[t] + o.Scale*all.factor*(m.quantile(0.5+level/2)-mean)
	}
}

// locate sets an output's terms from a summary that is complete.
func (w *worker) locate(t, output int) {
	o := &w.Outputs[output]
	mean := (w.summary.Series[output].Mean[t] - o.Offset) / o.Scale
	w.terms[output] = o.at(t, mean-o.at(t, mean).shift)
}

func (w *worker) wander(t, output int) {
	w.wanderers[output].advance(&w.request, output, t, w.shape.Count, w.terms[output].model)
}

// value returns a trajectory's sample in the data's units, with what calibration adds.
func (w *worker) value(t, output, trajectory int, sample float64) float64 {
	o, all, mean := &w.Outputs[output], w.terms[output], w.summary.Series[output].Mean[t]
	return mean + all.factor*(o.Offset+o.Scale*(sample+all.shift)-mean) + o.Scale*w.wanderers[output].added[trajectory]
}

func (w *worker) countCrossings(t, l int) {
	limit := w.Limits[l]
	noise := math.Sqrt(w.terms[limit.Output].white)
	for i, f := range w.step.Row(limit.Output) {
		observed := f + noise*sdk.ObservationNoise(w.Keys[t], w.shape.First+i, limit.Output)
		if y := w.value(t, limit.Output, i, observed); w.lost[i] || (y > limit.Threshold) == limit.Above {
			w.summary.Crossings[l].PerStep[t]++
			w.crossed[l][i] = true
		}
	}
}
