package plugins_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

// scores is the part of a simulation's summary that these tests read.
type scores struct {
	Outputs  map[string]struct{ SMSE float64 }
	Retained struct{ Max float64 }
}

func decode[T any](text string) (value T) {
	check(json.Unmarshal([]byte(text), &value))
	return value
}

// buildExample builds a copy of an example outside the source tree, into the user's plugin folder.
func (u *user) buildExample(name string) {
	root, dir := testbin.Root(u), filepath.Join(u.home, name)
	check(os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples", "plugins", name))))
	if lines := strings.Count(u.read(filepath.Join(name, "main.go")), "\n"); lines >= 50 {
		u.Errorf("%s has %d lines", name, lines)
	}
	u.command("go", "-C", dir, "mod", "edit", "-replace", "github.com/gpx/gpx="+root).ends(0)
	u.command("go", "-C", dir, "build", "-o", u.plugins+"/").ends(0)
	u.start("plugin check", filepath.Join(u.plugins, name)).ends(0)
}

func TestTheExamplesAreSelectedByConfigAlone(t *testing.T) {
	u := newUser(t)
	u.buildExample("gpx-kernel-wendland")
	u.buildExample("gpx-simulator-budget")

	u.write(
		"series.yaml",
		"qpgp:\n  fit: {data: log.csv, column: c, period: 12, kernel: wendland, bootstrap: 0, out: series.gpx}\n",
	)
	u.start("run series.yaml").ends(0, "wendland")
	s := decode[scores](u.start("qpgp predict series.gpx log.csv --json").ends(0))
	if !(0 < s.Outputs["c"].SMSE && s.Outputs["c"].SMSE < 0.2) {
		t.Errorf("qpgp: %+v", s)
	}

	approximations := must(filepath.Glob(filepath.Join(u.plugins, "gpx-approximation-*")))
	if len(approximations) < 4 {
		t.Fatalf("the only approximations are %q", approximations)
	}
	for _, path := range approximations {
		name := strings.TrimPrefix(filepath.Base(path), "gpx-approximation-")
		u.write("job.yaml", fmt.Sprintf(`
fit: {data: log.csv, rows: "0:100", inputs: u, outputs: y, na: 1, nb: 1, nk: 1, kernel: wendland, approximation: %s, inducing: 12, out: model.gpx}
simulate: {data: log.csv, rows: "100:240", simulator: budget(points=3), samples: 20}
`, name))
		s := decode[struct{ Simulate scores }](u.start("run job.yaml --json").ends(0)).Simulate
		if smse := s.Outputs["y"].SMSE; !(0 < smse && smse < 0.05) || s.Retained.Max != 3 {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

// With room for every point, evict is tcmc. With little, it stays within its budget and closer to the exact
// simulator than one that retains nothing.
func TestCompareSetsTheEvictingExampleBesideTCMC(t *testing.T) {
	u := newUser(t)
	u.buildExample("gpx-simulator-evict")
	u.start(fit + "--kernel matern12 --inducing 4").ends(0)
	type candidate struct {
		Outputs  []struct{ Ratio float64 }
		Retained []struct{ Max float64 }
	}
	const compare = "compare model.gpx log.csv --rows 0:60 --samples 400 --propagate latent --json " +
		"--simulator tcmc --simulator evict(points=60) --simulator evict(points=20) --simulator pimc"
	all := decode[struct{ Candidates []candidate }](u.start(compare).ends(0)).Candidates
	ratio := func(c candidate) float64 { return c.Outputs[0].Ratio }
	most := func(c candidate) float64 { return c.Retained[len(c.Retained)-1].Max }
	tcmc, roomy, tight, pimc := all[1], all[2], all[3], all[4]
	roomyIsTCMC := ratio(roomy) == ratio(tcmc) && most(roomy) == most(tcmc)
	if !roomyIsTCMC || most(tcmc) <= 20 || most(tight) != 20 || !(ratio(tight) < ratio(pimc)) {
		t.Errorf("got %+v", all)
	}
	t.Logf("%+v", all)
}

func TestASuiteSetsTheOutsideSimulatorsBesideTheShippedOnes(t *testing.T) {
	u := newUser(t)
	u.buildExample("gpx-simulator-evict")
	u.buildExample("gpx-simulator-budget")
	suite := filepath.Join(testbin.Root(t), "examples", "plugins", "simulators.yaml")
	type standing struct {
		Method string
		Ratio  struct{ Estimate float64 } `json:"error_ratio"`
	}
	summary := u.start("benchmark --seeds 1 --cells cells --json", suite).ends(0)
	all := decode[struct {
		Groups []struct{ Standings []standing }
	}](summary).Groups[0].Standings
	for i, name := range []string{"evict", "budget", "tcmc", "pathwise"} {
		if s := all[i]; s.Method != name || s.Ratio.Estimate < 0.9 || s.Ratio.Estimate > 1.1 {
			t.Errorf("got %+v, want %s with the error of tcmc", s, name)
		}
	}
}

// unpack lays out a release, with gpx alone in its bin/.
func (u *user) unpack() {
	root, top := testbin.Root(u), filepath.Join(u.home, "gpx's release")
	source := filepath.Join(top, "share", "gpx", "src")
	check(os.CopyFS(filepath.Join(source, "sdk"), os.DirFS(filepath.Join(root, "sdk"))))
	for _, name := range []string{"go.mod", "go.sum"} {
		check(os.WriteFile(filepath.Join(source, name), must(os.ReadFile(filepath.Join(root, name))), 0o666))
	}
	u.moveGPX(filepath.Join(top, "bin"))
}

func (u *user) moveGPX(dir string) {
	check(os.MkdirAll(dir, 0o777))
	u.command("cp", u.gpx, dir).ends(0)
	u.gpx = filepath.Join(dir, "gpx")
	u.set("PATH=" + dir + ":" + os.Getenv("PATH"))
}

func TestANewPluginWorksWithTheCommandsThatArePrinted(t *testing.T) {
	u := newUser(t)
	u.unpack()
	u.set("XDG_CONFIG_HOME=" + filepath.Join(u.home, "o'clock $settings"))
	for _, kind := range []string{"kernel", "approximation", "simulator", "series"} {
		name := "my-" + kind
		_, commands, _ := strings.Cut(u.start("plugin new", kind, name).ends(0), "\n\n")
		u.command("sh", "-e", "-c", commands).ends(0, "PASS", kind+" "+name+" 0.1.0")
		if formatting := u.command("gofmt", "-l", "gpx-"+kind+"-"+name).ends(0); formatting != "" {
			t.Errorf("not formatted: %s", formatting)
		}
	}
	u.start(fit + "--kernel my-kernel --approximation my-approximation").ends(0)
	u.start(simulate + "--simulator my-simulator").ends(0)
	u.start("qpgp fit log.csv --column c --series my-series -o series.gpx").ends(0, "phi")
	u.start("qpgp forecast series.gpx --horizon 3").ends(0)
}

func TestNewFindsTheSDKAndOverwritesNothing(t *testing.T) {
	u := newUser(t)
	root := must(filepath.EvalSymlinks(testbin.Root(t)))
	if started := decode[struct{ SDK string }](u.start("plugin new kernel a --json").ends(0)); started.SDK != root {
		t.Errorf("a checkout's gpx uses the SDK in %s", started.SDK)
	}
	u.write("gpx-kernel-a/main.go", "precious")
	u.start("plugin new kernel a").ends(1, "exists already")
	if u.read("gpx-kernel-a/main.go") != "precious" {
		t.Error("main.go was replaced")
	}
	u.start("plugin new kernal b").ends(2, "kernel")
	for _, name := range []string{"../b", `b"`, "b c", "9b"} {
		u.start("plugin new kernel", name).ends(2, "is not a name")
	}
	u.moveGPX(filepath.Join(u.home, "alone", "bin"))
	u.start("plugin new kernel b").ends(1, "pass --sdk")
	u.start("plugin new kernel b --sdk alone").ends(1, "does not hold the SDK")
	u.start("plugin new kernel b --sdk", root).ends(0, root)
}
