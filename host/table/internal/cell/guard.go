package cell

import (
	"regexp"
	"strings"
)

var signedNumber = regexp.MustCompile(`^[+-]\d*\.?\d+([eE][+-]?\d+)?$`)

// needsGuard reports whether s starts a formula, or is such text already guarded.
func needsGuard(s string) bool {
	s = strings.TrimLeft(s, "' \t\r\n")
	return s != "" && strings.IndexByte("=+-@", s[0]) >= 0 && !signedNumber.MatchString(s)
}

// Guard puts an apostrophe before text that a spreadsheet would run as a formula.
func Guard(s string) string {
	if needsGuard(s) {
		return "'" + s
	}
	return s
}

// Unguard undoes Guard.
func Unguard(s string) string {
	if needsGuard(s) {
		return strings.TrimPrefix(s, "'")
	}
	return s
}
