package alarm

import (
	"math"
	"strconv"
	"strings"
)

// Frozen returns the places at which a sensor has repeated one reading for longer than its noise allows. Each repeat
// has at most the chance that a normal value with that row's standard deviation falls within one count of the sensor,
// or the share of repeats so far, if that is more. A value at or beyond an end of the range low to high is a limit of
// the plant or the sensor, and may last. NaN is a gap.
func Frozen(readings, sd []float64, low, high, rate float64) (places []int) {
	// These false alarms come on top of the others, so they must be far rarer.
	limit, count := -math.Log(rate*rate), resolution(readings)
	var surprise, run, repeats, rows float64
	before := math.NaN()
	for t, v := range readings {
		if math.IsNaN(v) {
			continue
		}
		if v != before {
			repeats, rows = repeats+run, rows+run+1
			before, surprise, run = v, 0, 0
			continue
		}
		run++
		// Rounding itself gives errors of count/√12, so a sensor with less noise than a count may rest for good.
		if v <= low || v >= high || count > sd[t] {
			continue
		}
		chance := max(math.Erf(count/(2*math.Sqrt2*sd[t])), (repeats+1)/(rows+2))
		if surprise -= math.Log(chance); surprise > limit {
			places, surprise = append(places, t), 0
		}
	}
	return places
}

// resolution returns the smallest change between readings or, if there is none, the last digit of the one value.
func resolution(readings []float64) float64 {
	least, before := math.Inf(1), math.NaN()
	for _, v := range readings {
		if change := math.Abs(v - before); change > 0 {
			least = min(least, change)
		}
		if !math.IsNaN(v) {
			before = v
		}
	}
	if !math.IsInf(least, 1) {
		return least
	}
	_, decimals, _ := strings.Cut(strconv.FormatFloat(before, 'f', -1, 64), ".")
	return math.Pow10(-len(decimals))
}
