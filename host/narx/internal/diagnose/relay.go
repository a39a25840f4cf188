package diagnose

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// switchesAtLevels reports whether an input goes from one half of its range to the other when an output passes a
// level, as under on/off control. Its rare switches are too far from linear for the other tests. In an open loop the
// time since the last switch foretells the next at least as well as any output does.
func (l log) switchesAtLevels(input int) bool {
	const fewestSwitches, latest = 12, 2 // lags of the output
	u, before := l.window(input, input+1, 0, 0).Data, l.window(input, input+1, 1, 1).Data
	middle := (slices.Min(u) + slices.Max(u)) / 2
	switched, high, held := make([]bool, len(u)), make([]bool, len(u)), make([]float64, len(u))
	switches := 0
	for t := range u {
		if high[t] = before[t] > middle; high[t] != (u[t] > middle) {
			switched[t], switches = true, switches+1
		}
		if t > 0 && !switched[t-1] {
			held[t] = held[t-1] + 1
		}
	}
	if switches < fewestSwitches {
		return false
	}
	byTime := mistakes(held, switched, high)
	for o := l.inputs; o < l.columns; o++ {
		for lag := range latest + 1 {
			if wrong := mistakes(l.window(o, o+1, lag, lag).Data, switched, high); 2*wrong+fewestSwitches/2 < byTime {
				return true
			}
		}
	}
	return false
}

// mistakes returns the fewest rows that are misjudged by a rule which switches where a value is beyond a level.
// The rule has one level, and one side of it, for the rows that start high, and another for the rest.
func mistakes(values []float64, switched, high []bool) (total int) {
	order := make([]int, len(values))
	floats.ArgsortStable(slices.Clone(values), order)
	for _, state := range []bool{false, true} {
		rows := slices.DeleteFunc(slices.Clone(order), func(t int) bool { return high[t] != state })
		switches, best := 0, 0
		for range 2 {
			saved := 0 // against a rule that never switches
			for i, t := range rows {
				if saved--; switched[t] {
					saved += 2
				}
				if i+1 == len(rows) || values[rows[i+1]] != values[t] {
					best = max(best, saved)
				}
			}
			switches = (saved + len(rows)) / 2
			slices.Reverse(rows)
		}
		total += switches - best
	}
	return total
}
