package sampling

import (
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// Allowance is what a band has besides a model's trajectories. The zero value adds nothing.
type Allowance struct {
	// Disturbances, by output and in scaled units, take the place of the white noise.
	Disturbances []plant.Disturbance
	// Seen is, by output and run, when the disturbance was seen in the rows before.
	Seen [][]Sightings
	// Growth is, by output, the error beyond the training range as a multiple of [Excess].
	Growth []float64
	// Memory is the number of rows over which the plant feels an input.
	Memory float64
	// Idle is, by input, true if it was found to do nothing. It then widens no band.
	Idle []bool
	// Gaps count as beyond the training range too.
	Gaps []Gap
	// Trends are, by output, the steady change in one row while no input moves, in widths of its range. A model follows
	// such a trend, but no log says that it goes on.
	Trends []float64
}

// Sightings sum up which of some rows hold a measurement: Count of them, Spacing rows apart on average, and then none
// in the last Since rows.
type Sightings struct{ Count, Spacing, Since int }

// SightingsIn returns those of a column, in which NaN is a gap.
func SightingsIn(rows linalg.Matrix, column int) (s Sightings) {
	var first, last int
	for t := range rows.Rows {
		if math.IsNaN(rows.At(t, column)) {
			continue
		}
		if s.Count == 0 {
			first = t
		}
		s.Count, last = s.Count+1, t
	}
	if s.Count > 0 {
		s.Spacing = int(math.Round(float64(last-first) / float64(max(s.Count-1, 1))))
		s.Since = rows.Rows - 1 - last
	}
	return s
}

// belief returns the uncertainty that they leave of a disturbance, with a mean of 0.
func (s Sightings) belief(p *plant.Disturbance) plant.Belief {
	errors := slices.Repeat([]float64{math.NaN()}, max(s.Count-1, 0)*s.Spacing+min(s.Count, 1)+s.Since)
	for i := range s.Count {
		errors[i*s.Spacing] = 0
	}
	return p.Whiten(errors)
}

// Growth is the usual multiple of [Excess], in widths of the output's range. One range further out, the standard
// deviation of the error is then a whole range.
const Growth = 0.5

// Excess returns how an error grows with the distance beyond the training range. Both are in widths of
// that range. A wrong slope gives the first term, and a missed bend the second.
func Excess(distance float64) float64 { return distance + distance*distance }

// Gap is a stretch within an input's training range that holds no training value.
type Gap struct {
	Input int     `json:"input"`
	From  float64 `json:"from"`
	To    float64 `json:"to"`
}

// depth returns how far a value lies within the gap, in the input's units. Both edges hold a curve, so near one
// that is half the distance from it, and in the middle a quarter.
func (g Gap) depth(value float64) float64 {
	if value > g.From && value < g.To {
		return (value - g.From) * (g.To - value) / (2 * (g.To - g.From))
	}
	return 0
}

// untied is the weight of a departure from a tie, against a step beyond the range. There a model has a slope
// to go by, and here it has none.
const untied = 6

// inputsBeyond returns, for each position, how far from their training values the inputs have lately been. A plant
// feels that only gradually, and for as long as its memory.
func (a Allowance) inputsBeyond(s model.Scope) []float64 {
	felt, share := make([]float64, len(s.Rows)), 1/max(a.Memory, 1)
	var level float64
	for t, row := range s.Rows {
		if t == 0 || row != s.Rows[t-1]+1 {
			level = 0
		}
		var now float64
		for j, c := range s.Columns[:s.Record.Inputs] {
			if j < len(a.Idle) && a.Idle[j] {
				continue
			}
			u := s.Record.Values.At(row, j)
			if now = max(now, c.Beyond(u)); c.Tie != nil {
				now = max(now, untied*c.Tie.Departure(s.Record.Values.Row(row))/(c.Max-c.Min))
			}
			for _, g := range a.Gaps {
				if g.Input == j {
					now = max(now, g.depth(u)/(c.Max-c.Min))
				}
			}
		}
		if level += share * (now - level); level < 1e-12 {
			level = 0
		}
		felt[t] = level
	}
	return felt
}

// widening is an allowance worked out for one output, by position.
type widening struct {
	column model.Column
	growth float64
	inputs []float64 // how far beyond their range; nil if that widens nothing

	process  *plant.Disturbance // nil if there is none
	shift    []float64
	variance []float64      // of the disturbance without its white part
	least    float64        // the variance of one step
	trend    []float64      // how far a trend has gone since the run began, in widths of the range
	starts   []plant.Belief // at the first position of each run
}

func (d *Draw) widening(output int) *widening {
	a, w := d.Allowance, &widening{column: d.Scope.OutputColumns()[output]}
	if output < len(a.Growth) {
		w.growth, w.inputs = a.Growth[output], a.inputsBeyond(d.Scope)
		if d.Scope.Ahead > 0 { // The measurements take away all but the latest error.
			w.growth *= min(float64(d.Scope.Ahead)/max(a.Memory, 1), 1)
		}
	}
	if output >= len(a.Disturbances) {
		return w
	}
	p := &a.Disturbances[output]
	w.process, w.shift, w.least = p, d.Shift.Row(output), p.OneStep()
	var trend float64
	if output < len(a.Trends) {
		trend = a.Trends[output]
	}
	alike := map[Sightings]plant.Belief{}
	for i, run := range d.Runs {
		seen := a.Seen[output][i]
		seen.Since += run.Skip
		belief, known := alike[seen]
		if !known {
			belief = seen.belief(p)
			alike[seen] = belief
		}
		w.starts = append(w.starts, belief)
		for step := run.Skip; step < run.Steps; step++ {
			w.trend = append(w.trend, float64(step)*trend)
			w.variance = append(w.variance, p.Variance(&belief)-p.White)
			p.Observe(&belief, math.NaN())
		}
	}
	return w
}

// terms are the parts of an observation at one position, in scaled units. It is shift + the mean of the
// samples + factor·(a sample's deviation + white noise) + the rest of the disturbance + an error of the model.
type terms struct {
	shift, factor float64
	white         float64 // variance, before the factor
	added         float64 // variance of the last two terms, divided by the factor's square
	model         float64 // standard deviation of the last, from the factor, a trend and beyond the data
}

// trendDoubt is the standard deviation of a trend's future slope, as a share of its past one.
// The 95% band then allows for its end.
const trendDoubt = 0.6

// fullyBeyond is the distance from which calibration no longer narrows a band.
const fullyBeyond = 0.05

func (o *Scaling) at(t int, mean float64) terms {
	all, w := terms{factor: o.Factor, white: o.Noise}, o.widening
	if w == nil {
		return all
	}
	if w.process != nil {
		doubt := max(o.Factor*o.Factor-1, 0) * max(w.variance[t]+w.process.White-w.least, 0)
		all.shift, all.added = w.shift[t], w.variance[t]
		all.model = math.Hypot(math.Sqrt(doubt), trendDoubt*o.Span*w.trend[t])
	}
	if w.inputs != nil {
		distance := max(w.inputs[t], w.column.Beyond(o.Offset+o.Scale*(mean+all.shift)))
		all.factor += max(1-o.Factor, 0) * min(distance/fullyBeyond, 1)
		all.model = math.Hypot(all.model, w.growth*o.Span*Excess(distance))
	}
	square := all.factor * all.factor
	if all.added = (all.added + all.model*all.model) / square; w.process != nil {
		all.white = w.process.White / square
	}
	return all
}
