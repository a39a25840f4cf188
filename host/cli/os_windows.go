package cli

import (
	"io"
	"os"
)

// inherit opens the supervisor's pipe. That runs one way, so records go to standard error.
func inherit(handle int) (lifeline io.Reader, records io.Writer) {
	return os.NewFile(uintptr(handle), "supervisor"), os.Stderr
}

// suspendWithPlugins has nothing to do, since Windows has no Ctrl-Z.
func suspendWithPlugins() {}
