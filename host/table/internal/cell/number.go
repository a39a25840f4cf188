package cell

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Plain reads digits with at most a sign, the decimal mark and an exponent. Overflow gives ±Inf.
func Plain(cell []byte, mark byte) (float64, bool) {
	if len(cell) == 0 || cell[len(cell)-1] == ',' { // "5." is a number, but "5," starts a list.
		return 0, false
	}
	var buffer [32]byte
	text := buffer[:0]
	for _, c := range cell {
		switch {
		case c >= '0' && c <= '9', c == '-', c == '+':
		case c == mark:
			c = '.'
		case c == 'e', c == 'E', c == 'd', c == 'D': // Fortran writes 1.5D+03.
			c = 'e'
		default:
			return 0, false
		}
		text = append(text, c)
	}
	v, err := strconv.ParseFloat(string(text), 64)
	return v, err == nil || math.IsInf(v, 0)
}

var (
	respell = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	spelled = map[string]float64{
		"true":      1,
		"false":     0,
		"inf":       math.Inf(1),
		"+inf":      math.Inf(1),
		"-inf":      math.Inf(-1),
		"infinity":  math.Inf(1),
		"-infinity": math.Inf(-1),
	}
)

// Number is Plain that also reads thousands in groups of three, a typographic minus, a currency's sign, TRUE and FALSE.
func Number(cell []byte, mark byte) (float64, bool) {
	if v, ok := Plain(cell, mark); ok || len(cell) > 64 {
		return v, ok
	}
	text := respell.Replace(string(cell))
	if v, ok := spelled[strings.ToLower(text)]; ok {
		return v, true
	}
	text, currency := withoutCurrency(text)
	whole, fraction, _ := strings.Cut(text, string(mark))
	if mark == ',' && len(fraction) == 3 && (currency == "$" || currency == "£") { // $1,234
		return 0, false
	}
	digits := strings.TrimLeft(whole, "+-")
	if i := strings.IndexAny(digits, ".,' "); i >= 0 {
		groups := strings.Split(digits, digits[i:i+1])
		for k, group := range groups {
			misgrouped := k == 0 && (i == 0 || i > 3 || group[0] == '0') || k > 0 && len(group) != 3
			if misgrouped || strings.Trim(group, "0123456789") != "" {
				return 0, false
			}
		}
		text = strings.ReplaceAll(whole, digits[i:i+1], "") + text[len(whole):]
	}
	return Plain([]byte(text), mark)
}

// money matches -$5, $ -5, R$ 5, -5 € and an accountant's ($5) or $(5).
var money = regexp.MustCompile(`^([-+(]?)(?:([A-Z]{0,2}\p{Sc}) *([-+(]?[\d.,' ]+)|([\d.,' ]*\d) ?(\p{Sc}))(\)?)$`)

// withoutCurrency splits an amount of money into its number and its currency's sign. Other text stays as it is.
func withoutCurrency(text string) (number, currency string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }) {
		return text, ""
	}
	m := money.FindStringSubmatch(text)
	if m == nil || strings.Contains(text, "(") != (m[6] == ")") {
		return text, ""
	}
	return strings.Replace(m[1]+m[3]+m[4], "(", "-", 1), m[2] + m[5]
}

// Currency returns the sign of an amount of money, or nothing.
func Currency(cell []byte) string {
	_, currency := withoutCurrency(respell.Replace(string(cell)))
	return currency
}

// Either is Number under a decimal point, or else under a decimal comma.
func Either(cell []byte) (float64, bool) {
	if v, ok := Number(cell, '.'); ok {
		return v, true
	}
	return Number(cell, ',')
}

// MarkOf returns the one decimal mark under which cell is a number, or 0.
func MarkOf(cell []byte) byte {
	_, point := Number(cell, '.')
	_, comma := Number(cell, ',')
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}
