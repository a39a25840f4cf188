package plugins

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// isStopped reports whether a signal, and not a debugger, has stopped a process.
func isStopped(pid int) bool {
	const stopped, traced = 4, 0x800 // SSTOP and P_TRACED of sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == stopped && info.Proc.P_flag&traced == 0
}
