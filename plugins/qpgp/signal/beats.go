package signal

// This file finds the cycles of a signal that has many rows in each, whose phase may wander. A sharp wave has too many
// optima for a filter to find its phase alone.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// binned is a record's means in even bins. An empty one has the value 0.
type binned struct {
	start, step    float64
	values, filled []float64 // the second is 1 or 0
}

// bin returns nothing where most of the bins would be empty.
func bin(r Record, step float64) (b binned, ok bool) {
	const emptiest = 8
	if r.span()/step > emptiest*float64(len(r.Times)) {
		return b, false
	}
	count := int(math.Round(r.span()/step)) + 1
	b = binned{r.Times[0], step, make([]float64, count), make([]float64, count)}
	for i, time := range r.Times {
		k := int(math.Round((time - b.start) / step))
		b.filled[k]++
		b.values[k] += (r.Values[i] - b.values[k]) / b.filled[k]
	}
	for k, rows := range b.filled {
		b.filled[k] = min(rows, 1)
	}
	return b, true
}

// means returns those of the filled bins within a window round each one that is filled.
func (b binned) means(window int) []float64 {
	count := len(b.values)
	sums, counts := floats.CumSum(make([]float64, count), b.values), floats.CumSum(make([]float64, count), b.filled)
	means := make([]float64, count)
	for k := range means {
		from, to := max(k-window/2, 0), min(k-window/2+window, count)-1
		if b.filled[k] > 0 {
			means[k] = (sums[to] - sums[from] + b.values[from]) / (counts[to] - counts[from] + b.filled[from])
		}
	}
	return means
}

// band returns the bins without what is slower than a period, or far quicker.
func (b binned) band(period float64) binned {
	const quickest = 32 // in a period
	smooth, slow := b.means(int(period/quickest)|1), b.means(int(math.Round(period)))
	b.values = floats.SubTo(make([]float64, len(b.values)), smooth, slow)
	return b
}

// register returns the phase at each time, which is whole where the record best matches its mean cycle. It is nil if
// the cycles cannot be followed.
func register(r Record, interval, period float64, times []float64) []float64 {
	const finest, rounds = 128, 3
	b, ok := bin(r, interval*math.Ceil(period/finest/interval))
	lag := period / b.step
	if !ok || lag < FewestInCycle {
		return nil
	}
	b = b.band(lag)
	// The first template is the signal's peak, on the side to which it is skewed.
	var skew float64
	for _, v := range b.values {
		skew += v * v * v
	}
	match := slices.Clone(b.values)
	highest := slices.Sorted(slices.Values(floats.ScaleTo(match, math.Copysign(1, skew), match)))
	height := highest[int(float64(len(match)-1)*(1-min(1/lag, 0.02)))]
	for k, v := range match {
		match[k] = min(v/height, 1) - b.filled[k]/2
	}
	usual := slices.Repeat([]float64{lag}, len(match))
	beats := track(match, usual)
	for range rounds {
		if len(beats) <= fewestCycles {
			return nil
		}
		match = b.matched(b.template(beats, int(0.4*lag)))
		b.setUsual(usual, beats)
		beats = track(match, usual)
	}
	if len(beats) <= fewestCycles {
		return nil
	}
	marks := make([]float64, len(beats))
	for i, k := range beats {
		marks[i] = b.start + b.step*(float64(k)+vertex(match[max(k-1, 0)], match[k], match[min(k+1, len(match)-1)]))
	}
	return phasesBetween(marks, times)
}

// phasesBetween returns the phase at each time, which rises evenly by 1 from each mark to the next.
func phasesBetween(marks, times []float64) []float64 {
	phases := make([]float64, len(times))
	for i, time := range times {
		next, _ := slices.BinarySearch(marks, time)
		next = min(max(next, 1), len(marks)-1)
		phases[i] = float64(next) - (marks[next]-time)/(marks[next]-marks[next-1])
	}
	return phases
}

// template returns the mean of the bins within some reach of the beats.
func (b binned) template(beats []int, reach int) []float64 {
	sums, counts := make([]float64, 2*reach+1), slices.Repeat([]float64{1e-9}, 2*reach+1)
	for _, k := range beats {
		if k >= reach && k+reach < len(b.values) {
			floats.Add(sums, b.values[k-reach:k+reach+1])
			floats.Add(counts, b.filled[k-reach:k+reach+1])
		}
	}
	floats.Div(sums, counts)
	return sums
}

// matched returns the log likelihood ratio of a template centred on each bin against none, in units in which one that
// is there gains a half, and one that is not loses as much. A cycle that is larger than usual gains little more.
func (b binned) matched(template []float64) []float64 {
	reach, squares := len(template)/2, floats.MulTo(make([]float64, len(template)), template, template)
	match, energy := make([]float64, len(b.values)), vec.Sum(squares)+math.SmallestNonzeroFloat64
	for k := range match {
		from, to := max(k-reach, 0), min(k+reach+1, len(match))
		own := from - k + reach
		likeness := vec.Dot(template[own:][:to-from], b.values[from:to]) / energy
		if likeness > 1 {
			likeness = 1 + math.Log(likeness)
		}
		match[k] = likeness - vec.Dot(squares[own:][:to-from], b.filled[from:to])/energy/2
	}
	return match
}

// setUsual sets the usual length of a cycle at each bin, from the nearest cycles that have their rows.
func (b binned) setUsual(usual []float64, beats []int) {
	const reach = 4
	var ends []int
	var lengths []float64
	for i := 1; i < len(beats); i++ {
		own := b.filled[beats[i-1]:beats[i]]
		if b.filled[beats[i-1]]+b.filled[beats[i]] == 2 && vec.Sum(own) > 0.7*float64(len(own)) {
			ends, lengths = append(ends, beats[i]), append(lengths, float64(len(own)))
		}
	}
	from := 0
	for i, end := range ends {
		length := median(slices.Clone(lengths[max(i-reach, 0):min(i+reach+1, len(ends))]))
		if i == len(ends)-1 {
			end = len(usual)
		}
		for ; from < end; from++ {
			usual[from] = length
		}
	}
}

// track returns the bins of the beats with the best sum of their matches, less the cost of uneven cycles, by dynamic
// programming (Ellis, "Beat tracking by dynamic programming", 2007).
func track(match, usual []float64) (beats []int) {
	const shortest, longest = 0.5, 1.8
	totals, before := make([]float64, len(match)), make([]int, len(match))
	logs := make([]float64, int(longest*slices.Max(usual))+2)
	for length := range logs {
		logs[length] = math.Log(float64(length))
	}
	for k := range match {
		best, centre := math.Inf(-1), math.Log(usual[k])
		if before[k] = -1; float64(k) < 1.2*usual[k] {
			best = 0
		}
		for length := max(int(shortest*usual[k]), 2); length <= min(int(longest*usual[k]), k); length++ {
			apart := logs[length] - centre
			if total := totals[k-length] - tightness*apart*apart; total > best {
				best, before[k] = total, k-length
			}
		}
		totals[k] = best + match[k]
	}
	from := max(len(match)-int(1.2*usual[len(match)-1]), 0)
	for k := from + floats.MaxIdx(totals[from:]); k >= 0; k = before[k] {
		beats = append(beats, k)
	}
	slices.Reverse(beats)
	return beats
}
