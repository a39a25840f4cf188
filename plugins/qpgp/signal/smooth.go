package signal

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
)

// Smoothed is a signal given all its rows, by row.
type Smoothed struct {
	Mean, Variance []float64   // of a measurement
	Quantiles      [][]float64 // likewise, by probability
	Cycle          []float64   // the part of the mean that repeats, in the best model
	// Phase counts cycles, and is whole at the peak of each. It is nil without a cycle.
	Phase []float64
	// Surprise is by how many standard deviations a value differed from what the rows before it foretold.
	Surprise []float64
}

// Smooth returns the posterior at each row, with or without a value, over all the models that remain likely.
// Long records are taken in windows that overlap.
func (f Found) Smooth(ctx context.Context, r Record, probabilities []float64, workers int) (Smoothed, error) {
	count, best := len(r.Times), f.draws[0]
	rows := func() []float64 { return make([]float64, count) }
	out := Smoothed{Mean: rows(), Variance: rows(), Cycle: rows(), Surprise: rows()}
	for range probabilities {
		out.Quantiles = append(out.Quantiles, rows())
	}
	margin := windowRows / 16
	if best.Form != Aperiodic {
		out.Phase = rows()
		margin = min(max(margin, int(marginCycles/(best.Frequency*r.interval()))), windowRows)
	}
	draws := f.draws
	starts := make([]course, len(draws))
	for k, d := range draws {
		if d.Form == Wandering {
			seen := r.observed()
			starts[k].phases = register(seen, seen.interval(), 1/d.Frequency, r.Times)
		}
	}
	windows := (count + windowRows - 1) / windowRows
	solvers, peak, slopes := make([]solver, min(workers, windows)), 0.0, rows()
	err := parallel.Each(ctx, len(solvers), windows, func(worker, k int) error {
		from, to := k*count/windows, (k+1)*count/windows
		first, last := max(from-margin, 0), min(to+margin, count)
		w := window{solver: &solvers[worker], record: r.part(first, last), values: make([]mixture, last-first)}
		for k, d := range slices.Backward(draws) {
			if err := w.add(&d.Model, d.weight, starts[k].part(first, last)); err != nil {
				return err
			}
		}
		for row := from; row < to; row++ {
			w.report(row-first, &out, row, probabilities)
		}
		if w.slopes != nil {
			copy(slopes[from:to], w.slopes[from-first:])
		}
		if k == windows/2 {
			peak = w.peak
		}
		return nil
	})
	floats.AddConst(-peak, out.Phase)
	if starts[0].phases != nil {
		if marks := peakTimes(r.Times, out.Phase, slopes, best.Frequency); len(marks) > 1 {
			out.Phase = phasesBetween(marks, r.Times)
		}
	}
	for i := 1; i < len(out.Phase); i++ {
		out.Phase[i] = max(out.Phase[i], out.Phase[i-1])
	}
	return out, err
}

// peakTimes returns when a phase is whole. The peak itself is flat, so the steep rows round it say when it came.
func peakTimes(times, phases, slopes []float64, frequency float64) (marks []float64) {
	const reach, flat = 0.08, 1e-6
	first := math.Ceil(phases[0])
	count := max(int(phases[len(phases)-1]-first)+1, 0)
	sums, weights := make([]float64, count), make([]float64, count)
	for i, phase := range phases {
		if k := int(math.Round(phase - first)); k >= 0 && k < count {
			apart := phase - math.Round(phase)
			weight := (slopes[i]*slopes[i] + flat) * math.Exp(-apart*apart/(2*reach*reach))
			sums[k], weights[k] = sums[k]+weight*(times[i]-apart/frequency), weights[k]+weight
		}
	}
	// Cycles that pass between two rows share that time evenly.
	last := -1
	for k, weight := range weights {
		if mark := sums[k] / weight; last < 0 && weight > 0 {
			marks, last = []float64{mark}, k
		} else if weight > 0 && mark > marks[len(marks)-1] {
			marks = append(marks, floats.Span(make([]float64, k-last+1), marks[len(marks)-1], mark)[1:]...)
			last = k
		}
	}
	return marks
}

// window is some rows that are smoothed at once.
type window struct {
	*solver
	record Record
	values []mixture
	// These are of the model that was added last.
	phases, slopes, cycle []float64
	peak                  float64 // the phase at which the cycle is farthest from its mean, above or below
}

// add puts one model's posterior in the mixtures.
func (w *window) add(m *Model, weight float64, start course) error {
	const steps = 4
	r := w.record
	c, err := w.follow(m, r, start, steps)
	if err != nil {
		return err
	}
	variances, about := w.posterior.Variances(), m.steadyOf(r, c)
	if tame, wild := w.tamed(r, variances); wild > 0 && m.Form != Wandering {
		if err := w.solve(m, tame, c); err != nil {
			return err
		}
		variances = w.posterior.Variances()
	}
	coefficients := make([]float64, m.constantAt())
	w.phases, w.slopes, w.cycle = w.phases[:0], c.slopes, w.cycle[:0]
	var gap recount
	w.posterior.Each(func(i int, earlier, later []float64) {
		v, phase := w.rows.V.Row(i), c.phaseAt(m, r, i)
		fitted := vec.Dot(w.rows.U.Row(i), earlier) + vec.Dot(v, later)
		value := normal{weight, fitted, math.Sqrt(variances[i] + w.rows.Noise[i])}
		m.coefficients(coefficients, earlier, later)
		w.phases, w.cycle = append(w.phases, phase), append(w.cycle, vec.Dot(coefficients, v[:len(coefficients)]))
		if i == len(r.Times)/2 {
			w.peak = peakPhase(coefficients)
		}
		if c.slopes == nil || !math.IsNaN(r.Values[i]) {
			value.mean -= c.shift(about, r, i)
			w.values[i] = append(w.values[i], value)
			return
		}
		if len(gap.shares) == 0 {
			gap = w.gapFrom(m, c, i)
		}
		value.mean -= w.cycle[i]
		for k, share := range gap.weights {
			if value.weight = weight * share; share > leastWeight {
				w.values[i] = w.values[i].overPhases(value, coefficients, phase+float64(k-1)*gap.shares[0], c.doubts[i])
			}
		}
		gap.shares = gap.shares[1:]
	})
	if c.slopes != nil {
		// Phase and shape can trade a constant. Windows agree on it by keeping to the start.
		weights := floats.MulTo(make([]float64, len(c.slopes)), c.slopes, c.slopes)
		drift := stat.Mean(c.phases, weights) - stat.Mean(start.phases, weights)
		floats.AddConst(-drift, w.phases)
		w.peak -= drift
	}
	return nil
}

// gapFrom weighs the cycles in the gap that starts at a row.
func (w *window) gapFrom(m *Model, c course, from int) recount {
	r, to := w.record, from
	for to < len(r.Times) && math.IsNaN(r.Values[to]) {
		to++
	}
	if from > 0 && to < len(r.Times) && (r.Times[to]-r.Times[from-1])*m.Frequency > 0.5 {
		if gap, err := w.recount(m, r, c, from, to); err == nil {
			return gap
		}
	}
	return recount{[...]float64{0, 1, 0}, make([]float64, to-from)}
}

func (w *window) report(i int, out *Smoothed, row int, probabilities []float64) {
	out.Mean[row], out.Variance[row] = w.values[i].moments()
	for k, p := range probabilities {
		out.Quantiles[k][row] = w.values[i].quantile(p)
	}
	value := w.rows.Values[i]
	if math.IsNaN(value) { // It may have been left out as wild.
		value = w.record.Values[i]
	}
	out.Cycle[row] = w.cycle[i]
	out.Surprise[row] = (value - w.posterior.Mean[i]) / math.Sqrt(w.posterior.Variance[i]+w.rows.Noise[i])
	if out.Phase != nil {
		out.Phase[row] = w.phases[i]
	}
}

// overPhases appends a level plus the cycle at the phases that it may have. A sharp wave is far from linear in a phase
// that is in doubt.
func (m mixture) overPhases(level normal, coefficients []float64, phase, doubt float64) mixture {
	// The points lie closer than the shortest wave, as far as the limit allows.
	const fewest, most, reach = 5, 48, 4.5
	count := min(fewest+int(8*math.Sqrt(doubt)*float64(len(coefficients))), most)
	waves, from := make([]float64, len(coefficients)), len(m)
	for k := -count; k <= count; k++ {
		apart := reach * float64(k) / float64(count)
		setWaves(waves, phase+math.Sqrt(doubt)*apart, 0)
		m = append(m, normal{phaseTails.Prob(apart), level.mean + vec.Dot(coefficients, waves), level.deviation})
	}
	scale := level.weight / m[from:].weight()
	for k := from; k < len(m); k++ {
		m[k].weight *= scale
	}
	return m
}

// peakPhase returns where some waves are farthest from 0, from −½ to ½.
func peakPhase(coefficients []float64) (peak float64) {
	const points = 1024
	waves, highest := make([]float64, len(coefficients)), 0.0
	for k := range points {
		phase := float64(k)/points - 0.5
		setWaves(waves, phase, 0)
		if size := math.Abs(vec.Dot(coefficients, waves)); size > highest {
			peak, highest = phase, size
		}
	}
	return peak
}
