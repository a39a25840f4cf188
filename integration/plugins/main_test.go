// Package plugins_test runs gpx as plugin authors do, and as users do who have a bad plugin.
package plugins_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

// patience ends a test that would otherwise hang.
const patience = 3 * time.Minute

// shared holds what is built once for all tests.
var shared string

func TestMain(m *testing.M) {
	shared = must(os.MkdirTemp("", "gpx-test"))
	defer os.RemoveAll(shared)
	m.Run()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var badProgram = sync.OnceValue(func() string {
	path := filepath.Join(shared, "bad")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./testdata/bad")
	build.Stderr = os.Stderr
	check(build.Run())
	return path
})

// goEnv keeps Go's caches where they are for a user with another home, and forbids downloads.
var goEnv = sync.OnceValue(func() []string {
	env := []string{"GOPROXY=off", "GOWORK=off", "GOFLAGS=-buildvcs=false -ldflags=-s"}
	names := []string{"GOCACHE", "GOMODCACHE"}
	out := must(exec.Command("go", "env", names[0], names[1]).Output())
	for i, value := range strings.Split(strings.TrimSpace(string(out)), "\n") {
		env = append(env, names[i]+"="+value)
	}
	return env
})

// user has a home, a temporary folder and plugins that no other test shares. All but the temporary
// folder have a space in their paths.
type user struct {
	*testing.T
	gpx          string
	home, tmp    string
	plugins, dir string
	env          []string
}

// newUser links the shipped plugins into the user's folder, by which their processes are known.
// The test fails if anything of theirs stays behind.
func newUser(t *testing.T) *user {
	testbin.Needs(t, "ps")
	t.Parallel()
	bin, home := testbin.Dir(t), filepath.Join(t.TempDir(), "my home")
	u := &user{
		T:       t,
		gpx:     filepath.Join(bin, "gpx"),
		home:    home,
		dir:     home,
		plugins: filepath.Join(home, "my plugins"),
		tmp:     must(os.MkdirTemp("/tmp", "gpx-test")),
	}
	check(os.MkdirAll(u.plugins, 0o777))
	for _, program := range must(filepath.Glob(filepath.Join(bin, "gpx-*"))) {
		check(os.Symlink(program, filepath.Join(u.plugins, filepath.Base(program))))
	}
	u.env = append(os.Environ(), goEnv()...)
	u.set(
		"HOME="+home,
		"XDG_CONFIG_HOME=",
		"XDG_CACHE_HOME=",
		"TMPDIR="+u.tmp,
		"GPX_ATTACH=",
		"GPX_PLUGIN_PATH="+u.plugins,
		"BAD_STUCK="+filepath.Join(home, "stuck"),
	)
	u.write("log.csv", plantLog(240))
	t.Cleanup(func() {
		defer os.RemoveAll(u.tmp)
		u.leavesNothing()
	})
	return u
}

// plantLog logs y' = 0.7y + tanh u, and a cycle c of 12 points.
func plantLog(rows int) string {
	random, text, y := sdk.Key(1).Rand(), []byte("u,y,c\n"), 0.0
	for t := range rows {
		u := random.NormFloat64()
		measured := y + 0.02*random.NormFloat64()
		cycle := math.Exp(math.Sin(math.Pi*float64(t)/6)) + 0.1*random.NormFloat64()
		text = fmt.Appendf(text, "%.4f,%.4f,%.4f\n", u, measured, cycle)
		y = 0.7*y + math.Tanh(u)
	}
	return string(text)
}

// Commands to which a test adds flags.
const (
	fit = "fit log.csv --inputs u --outputs y --na 1 --nb 1 --nk 1 --inducing 12 --kernel matern52 " +
		"--approximation vfe -o model.gpx "
	simulate  = "simulate model.gpx log.csv --samples 20 --simulator pimc "
	fitSeries = "qpgp fit log.csv --column c --period 12 --bootstrap 0 -o series.gpx "
)

func (u *user) set(variables ...string) { u.env = append(u.env, variables...) }

func (u *user) write(name, text string) {
	check(os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o666))
}

func (u *user) read(name string) string { return string(must(os.ReadFile(filepath.Join(u.dir, name)))) }

// install puts the bad program among the user's plugins, and returns its path.
func (u *user) install(name string) string {
	path := filepath.Join(u.plugins, name)
	check(os.Symlink(badProgram(), path))
	return path
}

// running is a program in a process group of its own, as a shell starts it.
type running struct {
	*exec.Cmd
	u      *user
	output bytes.Buffer
}

func (u *user) command(program string, args ...string) *running {
	ctx, cancel := context.WithTimeout(u.Context(), patience)
	u.Cleanup(cancel)
	r := &running{Cmd: exec.CommandContext(ctx, program, args...), u: u}
	r.Dir, r.Env, r.Stdout, r.Stderr = u.dir, u.env, &r.output, &r.output
	r.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return r
}

// start runs gpx with the words of a line, and then any arguments that have spaces.
func (u *user) start(line string, args ...string) *running {
	r := u.command(u.gpx, append(strings.Fields(line), args...)...)
	check(r.Start())
	return r
}

// ends waits for an exit code, and returns the output, which must hold each of the phrases.
func (r *running) ends(code int, phrases ...string) string {
	r.u.Helper()
	if r.Process == nil {
		check(r.Start())
	}
	_ = r.Wait()
	out := r.output.String()
	if r.ProcessState.ExitCode() != code || strings.Contains(out, "goroutine ") {
		r.u.Fatalf("%q: %v, want exit code %d and no stack trace:\n%s", r.Args, r.ProcessState, code, out)
	}
	for _, phrase := range phrases {
		if !strings.Contains(out, phrase) {
			r.u.Errorf("%q does not say %q:\n%s", r.Args, phrase, out)
		}
	}
	return out
}

// processes lists the user's running plugins.
func (u *user) processes() (pids []int) {
	for line := range strings.Lines(string(must(exec.Command("ps", "-A", "-ww", "-o", "pid=,args=").Output()))) {
		pid, args, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(strings.TrimSpace(args), u.plugins) {
			pids = append(pids, must(strconv.Atoi(pid)))
		}
	}
	return pids
}

func soon(holds func() bool) bool {
	for deadline := time.Now().Add(patience / 6); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// leavesNothing covers mapped files too: they have no names, and end with the processes.
func (u *user) leavesNothing() {
	u.Helper()
	if !soon(func() bool { return len(u.processes())+len(must(os.ReadDir(u.tmp))) == 0 }) {
		u.Errorf("processes %v and files %v stay behind", u.processes(), must(os.ReadDir(u.tmp)))
		for _, pid := range u.processes() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

// stick starts a job, and returns once the bad plugin hangs in it.
func (u *user) stick(fault, line string) *running {
	u.Helper()
	u.set("BAD=" + fault)
	marker := filepath.Join(u.home, "stuck")
	check(os.RemoveAll(marker))
	r := u.start(line)
	if !soon(func() bool { _, err := os.Stat(marker); return err == nil }) {
		u.Fatalf("the plugin was never reached:\n%s", &r.output)
	}
	return r
}
