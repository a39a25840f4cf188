package words

import (
	"regexp"
	"strings"
)

var shellSafe = regexp.MustCompile(`^[\w@+=:,./-]+$`)

// Shell returns text as one word of a POSIX shell.
func Shell(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
