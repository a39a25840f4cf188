package plugins_test

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// allAre waits until each of the processes is stopped, or until none is.
func allAre(stopped bool, pids []int) bool {
	return soon(func() bool {
		for _, pid := range pids {
			state := must(exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output())
			if strings.Contains(string(state), "T") != stopped {
				return false
			}
		}
		return true
	})
}

func TestCtrlZStopsThePluginsToo(t *testing.T) {
	u := newUser(t)
	u.install("gpx-kernel-shaky")
	job := u.stick("stuck", fit+"--kernel shaky")
	pids := append(u.processes(), job.Process.Pid)
	if len(pids) < 3 {
		t.Fatalf("only the processes %v run", pids)
	}
	for _, signal := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGTSTP} {
		check(syscall.Kill(-job.Process.Pid, signal))
		if !allAre(signal == syscall.SIGTSTP, pids) {
			t.Errorf("not every process followed the signal %q", signal)
		}
	}
	// Nothing may stay behind even if the job is killed while it is stopped.
	check(job.Process.Kill())
	job.ends(-1)
}
