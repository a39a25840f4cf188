//go:build unix

package wire

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// setVariable is the format of the shell's command that does so.
const setVariable = "export %s='%s'"

// lifeline returns the pipe that a plugin inherits. It ends when the host does.
func lifeline() *os.File { return os.NewFile(3, "lifeline") }

func socketBase() string {
	base := os.TempDir()
	// A socket's whole path must fit in 104 bytes, on the handshake's line, in $GPX_ATTACH and in a protobuf string.
	if len(base) > 64 || !filepath.IsAbs(base) || strings.ContainsAny(base, "|:'\n") || !utf8.ValidString(base) {
		return "/tmp"
	}
	return base
}

func makeSocketDir(dir string) error { return os.Mkdir(dir, 0o700) }
