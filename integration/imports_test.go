package integration

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

const module = "github.com/gpx/gpx/"

// goList returns the words of each line that go list prints.
func goList(t *testing.T, format string, args ...string) (lines [][]string) {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list", "-f", format}, args...)...)
	cmd.Dir = testbin.Root(t)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

// Imports run cmd → host → sdk ← plugins, and a plugin uses only what an outside author could.
func TestImportsFollowTheLayers(t *testing.T) {
	checked := 0
	format := `{{.ImportPath}} {{join .Imports " "}}`
	for _, paths := range goList(t, format, "./cmd/...", "./host/...", "./sdk/...", "./plugins/...") {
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
		return b[0] == "sdk" || b[0] == "host" && mayImportInHost(from, to)
	case "plugins":
		return b[0] == "sdk" || b[0] == "plugins" && pluginOf(a) == pluginOf(b)
	}
	return b[0] == "sdk"
}

// stages is the host's picture in docs/architecture.md. What it does not name is a tool of all stages, and comes first.
var stages = [][]string{
	{"table", "plugins"},
	{"model", "folds", "sampling", "backtest"},
	{"narx", "series"},
	{"verdict", "control", "compare"},
	{"present", "resultfile"},
	{"job", "serve", "benchmark", "cluster/slurm", "install", "scaffold"},
	{"command"},
	{"cli"},
}

func stageOf(path string) int {
	path = strings.TrimPrefix(strings.TrimPrefix(path, "host/"), "internal/") + "/"
	holds := func(name string) bool { return strings.HasPrefix(path, name+"/") }
	return slices.IndexFunc(stages, func(names []string) bool { return slices.ContainsFunc(names, holds) })
}

func mayImportInHost(from, to string) bool {
	presentsFamily := stageOf(from) == stageOf("present") && stageOf(to) == stageOf("narx")
	return stageOf(to) <= stageOf(from) && !presentsFamily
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
	var public []string
	for _, path := range slices.Concat(goList(t, "{{.ImportPath}}", "./host/...")...) {
		if !strings.Contains(path, "/internal/") {
			public = append(public, strings.TrimPrefix(path, module+"host/"))
		}
	}
	if want := []string{"cli", "model", "narx", "plugins", "series", "table"}; !slices.Equal(public, want) {
		t.Errorf("got %v, want %v", public, want)
	}
}
