package plugins_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/kernelkit"
)

// TestMain makes this program a plugin when it is started by a plugin's name. Otherwise it installs
// itself as one, for the example, and runs the tests.
func TestMain(m *testing.M) {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "gpx-") {
		serve(plugin(os.Args[0]))
	}
	dir := must(os.MkdirTemp("", "gpx-test"))
	defer os.RemoveAll(dir)
	link(dir, "gpx-kernel-pair")
	check(os.Setenv("GPX_PLUGIN_PATH", dir))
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

// plugin is the path of a link to this program. Files in a folder beside it plan and record its starts.
type plugin string

func link(dir, name string) plugin {
	p := plugin(filepath.Join(dir, name))
	check(os.MkdirAll(p.file(""), 0o777))
	check(os.Symlink(must(os.Executable()), string(p)))
	return p
}

func (p plugin) dir() string             { return filepath.Dir(string(p)) }
func (p plugin) file(name string) string { return filepath.Join(p.dir(), "notes", name) }

// plan sets what the next starts do: "fail", "hang" or "old". Later ones serve.
func (p plugin) plan(starts ...string) {
	check(os.WriteFile(p.file("plan"), []byte(strings.Join(starts, " ")), 0o666))
}

// starts returns the process of each start so far.
func (p plugin) starts() (pids []int) {
	text, _ := os.ReadFile(p.file("starts"))
	for line := range strings.Lines(string(text)) {
		var pid int
		must(fmt.Sscan(line, &pid))
		pids = append(pids, pid)
	}
	return pids
}

func (p plugin) pid() int { return p.starts()[len(p.starts())-1] }

func serve(p plugin) {
	must(fmt.Fprintln(must(os.OpenFile(p.file("starts"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)), os.Getpid()))
	plan, _ := os.ReadFile(p.file("plan"))
	now, later, _ := strings.Cut(string(plan), " ")
	p.plan(later)
	switch now {
	case "fail":
		os.Exit(3)
	case "old":
		fmt.Println("1|1|unix|nowhere|grpc|")
		fallthrough
	case "hang":
		time.Sleep(time.Hour)
	}
	gauss := func(r float64, _ kernelkit.Settings) float64 { return math.Exp(-r * r / 2) }
	sdk.Serve(kernelkit.Radial{Name: "gauss", Version: "1.0", Profile: gauss}, relay{})
}

// relay is an approximation that opens its kernel, and then refuses the job.
type relay struct{}

func (relay) Describe() sdk.Info { return sdk.Info{Name: "relay", Version: "1.0"} }

func (relay) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	e, err := kernel.Open(ctx, req.Kernel)
	if err != nil {
		return sdk.FitResponse{}, fmt.Errorf("output 1: %w", err)
	}
	e.Close()
	return sdk.FitResponse{}, errors.New("the plant stopped answering")
}

// isolate gives a test a cache of its own, and hides all plugins but those that it names.
func isolate(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "GPX_PLUGIN_PATH", "GPX_ATTACH"} {
		t.Setenv(name, "")
	}
}

func install(t *testing.T) plugin {
	isolate(t)
	return link(t.TempDir(), "gpx-kernel-pair")
}

func open(t *testing.T, installed ...plugin) *plugins.Session {
	var options plugins.Options
	for _, p := range installed {
		options.Dirs = append(options.Dirs, p.dir())
	}
	s := must(plugins.Open(t.Context(), options))
	t.Cleanup(s.Close)
	return s
}

func alone(term sdk.Term) sdk.KernelExpr {
	return sdk.KernelExpr{Dim: 1, Terms: []sdk.Term{term}, Products: [][]int{{0}}}
}

// ring makes one call to a kernel.
func ring(ctx context.Context, s *plugins.Session, term sdk.Term) error {
	e, err := kernel.Open(ctx, alone(term))
	if err == nil {
		e.Close()
	}
	return s.Explain(ctx, term.Info, err)
}

// says fails the test unless there is an error with each of the phrases.
func says(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}
