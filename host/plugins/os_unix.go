//go:build unix

package plugins

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/hashicorp/go-plugin"
)

// ProgramSuffix ends the file name of a compiled plugin, and is no part of the plugin's name.
const ProgramSuffix = ""

const notExecutable = "is not executable"

func isExecutable(info fs.FileInfo) bool { return info.Mode()&0o111 != 0 }

// detach gives a plugin its end of the lifeline, and a process group that is killed with it.
func detach(cmd *exec.Cmd, lifeline *os.File) {
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{lifeline}, attributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// tie has nothing to add to the lifeline and the process group.
func (*child) tie() error { return nil }

// secure has nothing to add to the mode of the sockets' folder.
func secure(*plugin.ClientConfig) {}

func attachedAt(address string) (net.Addr, error) { return net.ResolveUnixAddr("unix", address) }

func stopGroups()     { signalGroups(syscall.SIGSTOP) }
func continueGroups() { signalGroups(syscall.SIGCONT) }

func signalGroups(signal syscall.Signal) {
	for id := range groups.ids {
		_ = syscall.Kill(-id, signal) // It fails only for a plugin that has just ended.
	}
}
