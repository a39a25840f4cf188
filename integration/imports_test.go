package integration

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

const module = "github.com/gpx/gpx/"

// Imports run cmd → host → sdk ← plugins, and a plugin uses only what an outside author could.
func TestImportsFollowTheLayers(t *testing.T) {
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...", "./host/...", "./sdk/...", "./plugins/...")
	cmd.Dir = testbin.Root(t)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		for _, path := range paths[1:] {
			if to, ours := strings.CutPrefix(path, module); ours {
				checked++
				if !mayImport(from, to) {
					t.Errorf("%s imports %s", from, to)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no import was seen")
	}
}

func mayImport(from, to string) bool {
	a, b := strings.Split(from, "/"), strings.Split(to, "/")
	switch a[0] {
	case "cmd":
		return slices.Contains([]string{"cmd", "host", "sdk"}, b[0])
	case "host":
		return b[0] == "host" || b[0] == "sdk"
	case "plugins":
		return b[0] == "sdk" || b[0] == "plugins" && pluginOf(a) == pluginOf(b)
	}
	return b[0] == "sdk"
}

// pluginOf names the plugin that a package belongs to: plugins/kernels/gpx-kernel-radial and
// plugins/kernels/radial are one.
func pluginOf(path []string) string {
	if path[1] == "qpgp" {
		return path[1]
	}
	return path[1] + "/" + strings.TrimPrefix(path[2], "gpx-"+strings.TrimSuffix(path[1], "s")+"-")
}

func TestTheHostHasFewPublicPackages(t *testing.T) {
	cmd := exec.Command("go", "list", "./host/...")
	cmd.Dir = testbin.Root(t)
	out, err := cmd.Output()
	public := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(string(out), module+"host/", "")), func(path string) bool { return strings.Contains(path, "internal/") })
	if want := []string{"cli", "model", "narx", "plugins", "series", "table"}; err != nil || !slices.Equal(public, want) {
		t.Errorf("got %v (%v), want %v", public, err, want)
	}
}
