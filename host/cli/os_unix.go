//go:build unix

package cli

import (
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/gpx/gpx/host/plugins"
)

// inherit opens the supervisor's socket, both to watch and to write to, and keeps it from child processes.
func inherit(fd int) (lifeline io.Reader, records io.Writer) {
	syscall.CloseOnExec(fd)
	socket := os.NewFile(uintptr(fd), "supervisor")
	return socket, socket
}

// suspendWithPlugins makes Ctrl-Z stop the plugins as well as gpx, and fg or bg resume them, from now on.
func suspendWithPlugins() {
	if signal.Ignored(syscall.SIGTSTP) {
		return
	}
	stops, continues := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGTSTP)
	go func() {
		for range stops {
			resume := plugins.Suspend()
			signal.Notify(continues, syscall.SIGCONT)
			// Go cannot give a signal that it has caught its default action back, so SIGSTOP stands in.
			if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
				<-continues
			}
			signal.Stop(continues)
			resume()
		}
	}()
}
