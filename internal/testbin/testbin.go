//go:build unix

// Package testbin gives tests and benchmarks the real programs, and the folder of real data.
package testbin

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gpx/gpx/host/plugins"
)

var root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	return strings.TrimSpace(string(out)), err
})

// Root returns the top of the source tree.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// build brings bin/ up to date. Test packages run side by side, so they take turns.
var build = sync.OnceValues(func() (string, error) {
	top, err := root()
	if err != nil {
		return "", err
	}
	lock, err := os.Open(filepath.Join(top, "Makefile")) // not go.mod, which the go command locks itself
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	cmd := exec.Command("make", "build")
	cmd.Dir = top
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", errors.Join(err, fmt.Errorf("%s", out))
	}
	return filepath.Join(top, "bin"), nil
})

// Main runs a package's tests, with the shipped plugins where its examples look for them.
func Main(m *testing.M) {
	dir, err := build()
	if err := errors.Join(err, os.Setenv("GPX_PLUGIN_PATH", dir)); err != nil {
		panic(err)
	}
	m.Run()
}

// Dir builds gpx and the shipped plugins, and returns their folder.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := build()
	if err != nil {
		t.Fatal(err)
	}
	// Reading the programs' sizes and times ties Go's cached test results to them.
	programs, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, program := range programs {
		_, _ = os.Stat(program)
	}
	return dir
}

// Plugins returns a session over the shipped plugins, which ends with the test.
func Plugins(t testing.TB) *plugins.Session {
	t.Helper()
	session, err := plugins.Open(t.Context(), plugins.Options{Dirs: []string{Dir(t)}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

// LacksGPU reports whether a program or a component needs a GPU, and the machine has none.
func LacksGPU(name string) bool {
	_, err := os.Stat("/dev/nvidiactl")
	return err != nil && strings.Contains(name, "cuda")
}

// Data returns the path of a file in $GPX_DATA, and skips the test where there is no such folder.
// A relative $GPX_DATA starts at the top of the source tree.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("GPX_DATA")
	if dir == "" {
		t.Skip("GPX_DATA is not set")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(t), dir)
	}
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("GPX_DATA: %v", err)
	}
	return filepath.Join(dir, name)
}

// Needs skips a test unless a program is installed.
func Needs(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
}
