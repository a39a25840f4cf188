// Package sentinel knows the numbers that loggers write in place of a gap, such as −9999. No likelihood can.
package sentinel

import (
	"math"
	"regexp"
	"strconv"
)

// form matches nines, such as -99.9 or 9999, the ends of 16- and 32-bit integers, and huge numbers
// such as 9.9e37. Those beyond what any model can square are left to be refused.
var form = regexp.MustCompile(`^-?(99+(\.9+|\.25)?|3276[78]|65535|214748364[78]|4294967295|\d{20,140})$`)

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
type Range struct{ Low, High float64 }

// RangeOf returns that of the values that cannot be sentinels. NaN is a gap.
func RangeOf(values []float64) Range {
	r := Range{math.Inf(1), math.Inf(-1)}
	for _, v := range values {
		if (v < r.Low || v > r.High) && !hasForm(v) {
			r.Low, r.High = min(r.Low, v), max(r.High, v)
		}
	}
	return r
}

// Excludes reports whether a value is a sentinel: it has the form of one, and lies three ranges beyond this one, or is
// negative where no other is. Beside one other value only its sign or its size can tell, since a switch between 0 and
// 99 is no fault.
func (r Range) Excludes(v float64) bool {
	const far, large = 3, 9999
	beyond := max(r.Low-v, v-r.High)
	if !(beyond > 0) || r.Low > r.High || !hasForm(v) {
		return false
	}
	if v < 0 && r.Low >= 0 && (r.Low < r.High || v <= -999) {
		return true
	}
	return beyond > far*(r.High-r.Low) && (r.Low < r.High || beyond >= large/2)
}
