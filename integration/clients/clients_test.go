// Package clients tests the clients of gpx serve against gpx simulate.
package clients

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// check runs a script in a folder with a model of two outputs, rows to start from, a plan, and what
// gpx simulate makes of them.
func check(t *testing.T, interpreter string, args ...string) {
	testbin.Needs(t, interpreter)
	t.Parallel()
	bin, dir := testbin.Dir(t), t.TempDir()
	if err := cmp.Or(os.CopyFS(dir, os.DirFS(".")), os.CopyFS(dir, os.DirFS("../../examples/clients"))); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range []*exec.Cmd{
		exec.Command(filepath.Join(bin, "gpx"), "run", "testdata/job.yaml"),
		exec.Command(interpreter, args...),
	} {
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if err != nil || cmd.Args[0] == interpreter && !strings.Contains(string(out), "all agree") {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
}

// With cgo on, which is its default, Go takes a .m file beside Go files for Objective-C, and refuses ./...
func TestTheMATLABClientIsInNoGoPackage(t *testing.T) {
	cmd := exec.Command("go", "list", "./...")
	cmd.Dir, cmd.Env = testbin.Root(t), append(os.Environ(), "CGO_ENABLED=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %.500s", err, out)
	}
}

// Users have copies of testdata/gpx_client.py, which gpx 0.1.0 told them to make.
func TestTheCopiedPythonClient(t *testing.T) { check(t, "python3", "testdata/check.py") }

func TestThePythonPackageIsOfThisRelease(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testbin.Root(t), "sdk/python/src/gpx/_release.py"))
	want := fmt.Sprintf("__version__ = %q\nPROTOCOL = %d\n", sdk.Version, wire.Protocol)
	if !strings.Contains(string(text), want) {
		t.Errorf("_release.py lacks %q (%v); run make version", want, err)
	}
}

func TestOctave(t *testing.T) {
	check(t, "octave", "--no-gui", "--norc", "--no-history", "--quiet", "testdata/check.m")
}
