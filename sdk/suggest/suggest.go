// Package suggest words the error for a name that does not exist.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// listed is the most names that an error spells out.
const listed = 12

// Unknown returns an error such as `unknown kernel "matern25"; did you mean "matern52"?`.
// Where no valid name is near, it lists them instead.
func Unknown(what, name string, valid []string) error {
	if near, ok := Nearest(name, valid); ok {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, near)
	}
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q; there are none to choose from", what, name)
	}
	list := fmt.Sprintf("%q", valid[0])
	for _, v := range valid[1:min(len(valid), listed)] {
		list += fmt.Sprintf(", %q", v)
	}
	if len(valid) > listed {
		list += fmt.Sprintf(" and %d more", len(valid)-listed)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, name, list)
}

// Nearest returns the valid name that name is most likely a slip for.
func Nearest(name string, valid []string) (string, bool) {
	name = strings.ToLower(name)
	best, least := "", min(len(name)/2, 3)+1
	for _, v := range valid {
		if len(name) > len(v)+least {
			continue
		}
		lower := strings.ToLower(v)
		d := levenshtein.ComputeDistance(name, lower)
		if len(name) == len(lower) && d == 2 && strings.Trim(name, lower) == "" {
			d = 1 // Swapped letters are one slip.
		}
		if d < least {
			best, least = v, d
		}
	}
	return best, best != ""
}
