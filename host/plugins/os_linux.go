package plugins

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// attributes also ends a plugin whose host is killed before the plugin watches its lifeline.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// isStopped reports whether a signal has stopped a child. A debugger's stops are not shown to the parent.
func isStopped(pid int) bool {
	var info unix.Siginfo
	return unix.Waitid(unix.P_PID, pid, &info, unix.WSTOPPED|unix.WNOHANG|unix.WNOWAIT, nil) == nil && info.Signo != 0
}
