// Package words puts numbers and counts into the words of a summary or a message.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Number gives four significant digits.
func Number(v float64) string { return fmt.Sprintf("%.4g", v) }

// Numbers lists values, each as [Number] does.
func Numbers(values []float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = Number(v)
	}
	return strings.Join(texts, ", ")
}

// Figure is [Number] with a decimal kept on large values, since likelihoods are read by their differences.
func Figure(v float64) string {
	if size := math.Abs(v); size >= 1000 && size < 1e9 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", v), ".0")
	}
	return Number(v)
}

// Count words a number of things, whose plural takes an s.
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}

// Percent words a share between 0 and 1, with the digits it takes not to round to none or all.
func Percent(share float64) string {
	if math.IsNaN(share) || math.IsInf(share, 0) {
		return "n/a"
	}
	digits := 1
	if edge := min(math.Abs(share), math.Abs(1-share)); edge == 0 {
		digits = 0
	} else if edge < 0.001 {
		digits = min(int(math.Ceil(-math.Log10(100*edge))), 6)
	}
	if math.Abs(share) >= 100 {
		return fmt.Sprintf("%.3g%%", 100*share)
	}
	return strconv.FormatFloat(100*share, 'f', digits, 64) + "%"
}

// Printable replaces the control characters with which text from a file could command a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
