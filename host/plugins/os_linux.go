package plugins

import "syscall"

// attributes also ends a plugin whose host is killed before the plugin watches its lifeline.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
