package plugins

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/hashicorp/go-plugin"
	"golang.org/x/sys/windows"
)

// ProgramSuffix ends the file name of a compiled plugin, and is no part of the plugin's name.
const ProgramSuffix = ".exe"

const notExecutable = "does not end in .exe; scripts run only on Linux and macOS"

func isExecutable(info fs.FileInfo) bool { return strings.HasSuffix(info.Name(), ProgramSuffix) }

// detach gives a plugin its end of the lifeline. Without a console, it gets no Ctrl-C and opens no window.
func detach(cmd *exec.Cmd, lifeline *os.File) {
	cmd.Stdin, cmd.SysProcAttr = lifeline, &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}

// tie puts a started plugin in a job object, whose processes Windows kills once the host has closed it or has died.
func (c *child) tie() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return fmt.Errorf("cannot make its job object: %w", err)
	}
	context.AfterFunc(c.life, func() { _ = windows.CloseHandle(job) })
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&limits) // It is passed as a number.
	_, errLimits := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	errHandle := c.cmd.Process.WithHandle(func(process uintptr) {
		err = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		err = nil // It has ended already, and the handshake will say how.
	}
	if err = errors.Join(errLimits, errHandle, err); err != nil {
		return fmt.Errorf("cannot put it in a job object: %w", err)
	}
	return nil
}

// secure keeps other users out, since go-plugin listens on a port of the loopback interface here.
func secure(config *plugin.ClientConfig) {
	config.AutoMTLS = true
	config.MinPort, config.MaxPort = 0, 1 // The system chooses port 0. Two zeros would mean a search from 10,000 on.
}

func attachedAt(address string) (net.Addr, error) { return net.ResolveTCPAddr("tcp", address) }

// Windows has no Ctrl-Z.
func stopGroups()        {}
func continueGroups()    {}
func isStopped(int) bool { return false }
