package diagnose

import (
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/sentinel"
)

func (l *cleaner) removeSentinels(column int) {
	ordinary := sentinel.RangeOf(l.values(column))
	for p := range l.plateaus(column) {
		if ordinary.Excludes(p.Value) {
			p.Kind = Sentinel
			l.remove(p)
		}
	}
}

// removeFrozen removes the stretches in which a lively output suddenly repeats one value while the inputs
// move. A value at which the output rests often, or at an end of its range, is a limit of the plant.
func (l *cleaner) removeFrozen(column int) {
	const (
		shortest = 12
		rarity   = 1e-9 // of so long a repeat, at the rate at which short ones occur
		atLimit  = 0.02 // share of the range
	)
	plateaus, values := l.plateaus(column), l.values(column)
	rests := map[float64]int{}
	var rows, repeats float64
	for p := range plateaus {
		if p.To-p.From >= shortest/3 {
			rests[p.Value]++
		}
		length := float64(min(p.To-p.From, shortest))
		rows, repeats = rows+length, repeats+length-1
	}
	low, high := quantile(values, 0.002), quantile(values, 0.998)
	for p := range plateaus {
		length, inside := p.To-p.From, min(p.Value-low, high-p.Value) > atLimit*(high-low)
		if length < shortest || rests[p.Value] > 1 || math.Pow((repeats+1)/(rows+1), float64(length)) > rarity {
			continue
		}
		if lively, jumps := l.ends(p); lively && (inside || jumps) && l.inputsMove(p) {
			p.Kind, p.From = Frozen, p.From+1 // The first value was measured.
			l.remove(p)
		}
	}
}

// ends reports whether a plateau's column was changing right up to it, where a plant would have settled, and
// whether it then jumps to catch up, where a plant would leave a limit gradually.
func (l *cleaner) ends(p Fault) (lively, jumps bool) {
	const rows = 8
	e := l.experiments[p.Experiment]
	steps := func(from, to int) (sizes []float64) {
		for t := max(from, 1); t < min(to, e.Rows); t++ {
			if d := math.Abs(e.At(t, p.Column) - e.At(t-1, p.Column)); !math.IsNaN(d) {
				sizes = append(sizes, d)
			}
		}
		slices.Sort(sizes)
		return sizes
	}
	before, after := steps(p.From-rows, p.From), steps(p.To+1, p.To+1+rows)
	moves := slices.DeleteFunc(steps(p.From-20*rows, p.To+20*rows), func(d float64) bool { return d == 0 })
	usual := quantile(moves, 0.5)
	lively = len(before) >= rows/2 && quantile(before, 0.5) > usual/10
	return lively, quantile(steps(p.To, p.To+1), 0) > 5*max(quantile(after, 0.75), usual)
}

// inputsMove reports whether an input changes within a stretch. It is true where there are no inputs.
func (l *cleaner) inputsMove(p Fault) bool {
	e := l.experiments[p.Experiment]
	for column := range l.inputs {
		for t := p.From + 1; t < p.To; t++ {
			if math.Abs(e.At(t, column)-e.At(t-1, column)) > 0 {
				return true
			}
		}
	}
	return l.inputs == 0
}
