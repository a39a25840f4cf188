package plugins_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func onLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this needs Linux")
	}
}

// allowed skips the test unless a privileged command works here.
func allowed(t *testing.T, command ...string) {
	onLinux(t)
	if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		t.Skipf("this needs root: %q: %v: %s", command, err, out)
	}
}

func TestAwkwardTemporaryFolders(t *testing.T) {
	u := newUser(t)
	ofLength := func(n int) string { return strings.Repeat("x", n-len(u.tmp)-1) }
	for _, name := range []string{ofLength(120), ofLength(64), "with spaces", "a|b"} {
		dir := filepath.Join(u.tmp, name)
		check(os.Mkdir(dir, 0o777))
		u.set("TMPDIR=" + dir)
		u.start(fit).ends(0)
		u.start(simulate).ends(0)
		if err := os.Remove(dir); err != nil {
			t.Error(err)
		}
	}
	u.set("TMPDIR=" + filepath.Join(u.tmp, "absent"))
	u.start(fit).ends(1, "set TMPDIR")
}

func TestFourJobsAtOnce(t *testing.T) {
	u := newUser(t)
	for _, step := range []string{fit + "-o %d.gpx", "simulate %d.gpx log.csv --samples 50 -o %[1]d.csv"} {
		var jobs []*running
		for i := range 4 {
			jobs = append(jobs, u.start(fmt.Sprintf(step, i)))
		}
		for _, r := range jobs {
			r.ends(0)
		}
	}
	for i := range 4 {
		if u.read(fmt.Sprint(i, ".csv")) != u.read("0.csv") {
			t.Errorf("job %d gave another result", i)
		}
	}
}

// The mount is private to the job, and full, so that any use of it would fail.
func TestASmallDevShm(t *testing.T) {
	const mount = "mount -t tmpfs -o size=64m tmpfs /dev/shm"
	allowed(t, "unshare", "--mount", "--propagation=private", "sh", "-c", mount)
	u := newUser(t)
	script := mount + ` && head -c 64M /dev/zero >/dev/shm/full && "$0" ` + fit + ` && "$0" ` + simulate
	u.command("unshare", "--mount", "--propagation=private", "sh", "-c", script, u.gpx).ends(0)
}

// TestReach is the program that TestAnotherUserCannotReachAJob runs: it opens one socket or file.
func TestReach(t *testing.T) {
	path := os.Getenv("REACH")
	if path == "" {
		t.Skip("only another test runs this")
	}
	var err error
	if strings.HasPrefix(path, "/proc/") {
		_, err = os.ReadFile(path)
	} else {
		_, err = net.Dial("unix", path)
	}
	fmt.Println("reached:", err)
}

func TestAnotherUserCannotReachAJob(t *testing.T) {
	asNobody := []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	allowed(t, append(asNobody, "true")...)
	u := newUser(t)
	// Nothing but gpx's own care keeps the other user out: the folder is open, and the umask is 0.
	check(os.Chmod(u.tmp, 0o777))
	probe := filepath.Join(u.tmp, "probe")
	check(os.WriteFile(probe, must(os.ReadFile(must(os.Executable()))), 0o755))
	u.write("gpx", "#!/bin/sh\numask 0\nexec '"+u.gpx+"' \"$@\"\n")
	u.gpx = filepath.Join(u.dir, "gpx")
	check(os.Chmod(u.gpx, 0o777))
	u.install("gpx-kernel-shaky")
	job := u.stick("stuck", fit+"--kernel shaky")

	sockets, mapped := must(filepath.Glob(filepath.Join(u.tmp, "gpx-*", "*"))), []string{}
	for _, pid := range u.processes() {
		for _, fd := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))) {
			if target, _ := os.Readlink(fd); strings.HasPrefix(target, "/memfd:gpx-slot") {
				mapped = append(mapped, fd)
			}
		}
	}
	if len(sockets) < 4 || len(mapped) < 2 {
		t.Errorf("the job has only the sockets %q and the mapped files %q", sockets, mapped)
	}
	for _, path := range append(sockets, mapped...) {
		u.set("REACH=" + path)
		u.command(probe, "-test.run=^TestReach$").ends(0, "reached: <nil>")
		u.command(asNobody[0], append(asNobody[1:], probe, "-test.run=^TestReach$")...).ends(0, "permission denied")
	}
	check(job.Process.Signal(syscall.SIGINT))
	job.ends(130)
	check(os.Remove(probe))
}
