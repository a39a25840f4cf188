// Package sentinel knows the numbers that loggers write in place of a gap, such as −9999. No likelihood can.
package sentinel

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
)

// form matches nines, such as -99.9 or 9999, runs of eights or sevens, the ends of 16- and 32-bit integers, and
// huge numbers such as 9.9e37. Those beyond what any model can square are left to be refused.
var form = regexp.MustCompile(`^-?(99+(\.9+|\.25)?|8888+|7777+|3276[78]|65535|214748364[78]|4294967295|\d{20,140})$`)

func hasForm(v float64) bool {
	if size := math.Abs(v); !(size >= 99) || size < 999 && size >= 100 {
		return false
	}
	bits := 64
	if float64(float32(v)) == v && v != math.Trunc(v) { // 9999.9 in a column of single precision
		bits = 32
	}
	return form.MatchString(strconv.FormatFloat(v, 'f', -1, bits))
}

// Range is that of a column's ordinary values.
type Range struct {
	Low, High float64
	Width     float64 // of most of them, which one spike does not change
}

// RangeOf returns that of the finite values that cannot be sentinels.
func RangeOf(values []float64) Range {
	var others []float64
	if slices.ContainsFunc(values, hasForm) {
		suspect := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) || hasForm(v) }
		others = slices.DeleteFunc(slices.Clone(values), suspect)
	}
	if len(others) == 0 { // Nothing is then excluded.
		return Range{math.Inf(-1), math.Inf(1), 0}
	}
	slices.Sort(others)
	last := len(others) - 1
	cut := (last + 20) / 40
	return Range{others[0], others[last], cmp.Or(others[last-cut]-others[cut], others[last]-others[0])}
}

// Excludes reports whether a value is a sentinel: it has the form of one, and lies a width beyond this range, or is
// negative where no other is. A true 99 or 999 is not rare, so those must lie three widths beyond. Beside one other
// value only its size can tell, since a switch between 0 and 99 is no fault.
func (r Range) Excludes(v float64) bool {
	beyond := max(r.Low-v, v-r.High)
	switch {
	case !(beyond > 0) || !hasForm(v):
		return false
	case r.Width == 0:
		return v <= -999 || beyond > 5000
	case v == 99 || v == 999:
		return beyond > 3*(r.High-r.Low)
	}
	return beyond > r.Width || v < 0 && r.Low >= 0
}
