package integration

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpx/gpx/internal/testbin"
)

const (
	fitSmall = "fit log.csv --inputs u --outputs y --na 1 --nb 1 --nk 1 --kernel rbf --approximation vfe " +
		"--inducing 30 -o"
	earlierText = "the earlier file"
)

func smallLog() string {
	log, y := "u,y\n", 0.0
	for i := range 600 {
		u := math.Sin(float64(i * i))
		log, y = log+fmt.Sprintf("%.3f,%.2f\n", u, y), 0.7*y+math.Tanh(u)
	}
	return log
}

// eachWrite calls check with each command that writes a file of more than 4 KiB, all in one folder.
// The file's name is yet to be appended to its arguments.
func eachWrite(t *testing.T, check func(t *testing.T, dir, name string, args []string)) {
	dir, gpx := t.TempDir(), filepath.Join(testbin.Dir(t), "gpx")
	if err := os.WriteFile(filepath.Join(dir, "log.csv"), []byte(smallLog()), 0o666); err != nil {
		t.Fatal(err)
	}
	const simulate = "simulate m.gpx log.csv --samples 20 "
	for _, line := range []string{fitSmall + " m.gpx", simulate + "--shard 1/1 -o 1.part"} {
		cmd := exec.Command(gpx, strings.Fields(line)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for name, line := range map[string]string{
		"narx.gpx": fitSmall, "series.gpx": "qpgp fit log.csv --column y --period 10 -o",
		"result.csv": simulate + "-o",
		"paths.npy":  simulate + "--trajectories",
		"shard.part": simulate + "--shard 1/2 -o",
		"plot.png":   simulate + "--plot", "report.html": simulate + "--report", "merged.csv": "merge 1.part -o",
	} {
		t.Run(name, func(t *testing.T) { check(t, dir, name, append([]string{gpx}, strings.Fields(line)...)) })
	}
}

// earlier returns what a file holds before it is written. A model replaces only what starts like one.
func earlier(name string) string {
	if filepath.Ext(name) == ".gpx" {
		return strings.Repeat("x", 30) + "manifest.json"
	}
	return earlierText
}

func TestAFullDiskLeavesTheEarlierFileWhole(t *testing.T) {
	inNamespace := func(script string, args ...string) *exec.Cmd {
		flags := []string{"--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=8k disk "$0" && ` + script}
		return exec.Command("unshare", append(flags, args...)...)
	}
	if out, err := inNamespace("true", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("no private mount can be made: %v %s", err, out)
	}
	eachWrite(t, func(t *testing.T, dir, name string, args []string) {
		disk := t.TempDir()
		script := fmt.Sprintf(`echo %s > "$0/%s" && "$@" "$0/%[2]s"; echo "exit $?"; ls -A "$0"; cat "$0/%[2]s"`,
			earlier(name), name)
		cmd := inNamespace(script, append([]string{disk}, args...)...)
		cmd.Dir = dir
		got, err := cmd.CombinedOutput()
		want := fmt.Sprintf("gpx: cannot write %s/%s: no space left on device\nexit 1\n%[2]s\n%s\n",
			disk, name, earlier(name))
		if err != nil || string(got) != want {
			t.Errorf("got %v\n%.500s", err, got)
		}
	})
}

func TestAKillInMidWriteLeavesTheEarlierFileWhole(t *testing.T) {
	eachWrite(t, func(t *testing.T, dir, name string, args []string) {
		target := filepath.Join(t.TempDir(), name)
		cmd := exec.Command("sh", append(append([]string{"-c", `read -r line; exec "$@"`, "sh"}, args...), target)...)
		cmd.Dir = dir
		gate, errGate := cmd.StdinPipe()
		folder, errOpen := os.Open(filepath.Dir(target))
		errWrite := os.WriteFile(target, []byte(earlier(name)), 0o666)
		if err := cmp.Or(errGate, errOpen, errWrite, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		defer folder.Close()
		// The kernel itself kills gpx at its first write into the folder, so there is no race.
		const dnModify = 2
		settings := [][2]int{
			{unix.F_SETOWN, cmd.Process.Pid},
			{unix.F_SETSIG, int(unix.SIGKILL)},
			{unix.F_NOTIFY, dnModify},
		}
		for _, setting := range settings {
			if _, err := unix.FcntlInt(folder.Fd(), setting[0], setting[1]); err != nil {
				_, _ = cmd.Process.Kill(), cmd.Wait()
				t.Skipf("this kernel has no directory notices: %v", err)
			}
		}
		_, _ = gate.Close(), cmd.Wait()
		if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
			t.Fatalf("gpx ended with %s", cmd.ProcessState)
		}
		if got, err := os.ReadFile(target); string(got) != earlier(name) {
			t.Errorf("the file now has %d bytes: %v", len(got), err)
		}
		if names, err := folder.Readdirnames(0); len(names) != 1 && hasUnnamedFiles(folder.Name()) {
			t.Errorf("left behind: %q, %v", names, err)
		}
	})
}

func hasUnnamedFiles(folder string) bool {
	file, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	return err == nil && file.Close() == nil
}

func TestTheNamesOfStandardStreamsAppend(t *testing.T) {
	eachWrite(t, func(t *testing.T, dir, name string, args []string) {
		if name != "result.csv" && name != "paths.npy" {
			return
		}
		redirections := []string{"/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/9 9>>", "/proc/self/fd/9 9>>"}
		for _, redirection := range redirections {
			target := filepath.Join(t.TempDir(), name)
			script := fmt.Sprintf(`echo %s > "$0" && "$@" %s "$0"`, earlierText, redirection)
			cmd := exec.Command("sh", append([]string{"-c", script, target}, args...)...)
			cmd.Dir = dir
			out, err := cmd.CombinedOutput()
			got, _ := os.ReadFile(target)
			if err != nil || !strings.HasPrefix(string(got), earlierText) || len(got) < 4096 {
				t.Errorf("%s: %v %s: the file has %d bytes: %.40q", redirection, err, out, len(got), got)
			}
		}
	})
}

// The data come through a named pipe, so gpx is known to be running when the signal comes.
func TestAHangupInterruptsUnlessUnderNohup(t *testing.T) {
	for launcher, want := range map[string]int{"env --default-signal=HUP": 130, "nohup": 0} {
		dir := t.TempDir()
		gpx := filepath.Join(testbin.Dir(t), "gpx")
		args := slices.Concat(strings.Fields(launcher), []string{gpx}, strings.Fields(fitSmall+" m.gpx"))
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		if err := cmp.Or(unix.Mkfifo(filepath.Join(dir, "log.csv"), 0o666), cmd.Start()); err != nil {
			t.Fatal(err)
		}
		pipe, err := os.OpenFile(filepath.Join(dir, "log.csv"), os.O_WRONLY, 0)
		if err = cmp.Or(err, cmd.Process.Signal(syscall.SIGHUP)); err != nil {
			t.Fatal(err)
		}
		if want == 0 {
			_, _ = pipe.WriteString(smallLog())
			_ = pipe.Close()
		}
		_, _ = cmd.Wait(), pipe.Close()
		if files, _ := os.ReadDir(dir); cmd.ProcessState.ExitCode() != want || (len(files) == 2) != (want == 0) {
			t.Errorf("%s: gpx ended with %s, and left %v", launcher, cmd.ProcessState, files)
		}
	}
}
