//go:build unix && !linux && !darwin

package plugins

import "syscall"

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func isStopped(int) bool { return false }
