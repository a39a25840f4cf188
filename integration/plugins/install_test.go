package plugins_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

// moveTo gives the user an empty home, with the log and copies of some of their files.
func (u *user) moveTo(home string, files ...string) {
	texts := map[string]string{}
	for _, name := range append(files, "log.csv") {
		texts[name] = u.read(name)
	}
	u.dir = filepath.Join(u.home, home)
	check(os.Mkdir(u.dir, 0o777))
	u.set("HOME=" + u.dir)
	for name, text := range texts {
		u.write(name, text)
	}
}

// installed returns the plugins in the user's own folder, and whatever is staged there.
func (u *user) installed() (paths []string) {
	for _, pattern := range []string{".config/gpx/plugins/", "Library/Application Support/gpx/plugins/"} {
		paths = append(paths, must(filepath.Glob(filepath.Join(u.dir, pattern, "[g.][ps]*")))...)
	}
	return paths
}

func (u *user) hasNothingInstalled() {
	u.Helper()
	if paths := u.installed(); len(paths) > 0 {
		u.Errorf("%q stay behind", paths)
	}
}

func (u *user) tag(repository string) {
	testbin.Needs(u, "git")
	u.command("sh", "-ec", `cd "$0"; git init -q; git add .
git -c user.name=A -c user.email=a@example.org commit -qm change; git tag -f v1.0.0`, repository).ends(0)
}

// interruptInstall signals gpx and its tools while a stand-in for go build has written half a program.
func (u *user) interruptInstall(signal syscall.Signal) *running {
	tools, marker := u.TempDir(), filepath.Join(u.TempDir(), "building")
	check(os.WriteFile(filepath.Join(tools, "go"), []byte(`#!/bin/sh
[ "$1" = build ] || exec "$REAL_GO" "$@"
echo half >"$4"; : >"$MARKER"; exec sleep 600
`), 0o777))
	r := u.command(u.gpx, "plugin", "install")
	r.Env = append(r.Environ(), "PATH="+tools+":"+os.Getenv("PATH"),
		"MARKER="+marker, "REAL_GO="+must(exec.LookPath("go")))
	check(r.Start())
	reached := soon(func() bool { _, err := os.Stat(marker); return err == nil })
	if check(syscall.Kill(-r.Process.Pid, signal)); !reached {
		u.Error("the build was never reached")
	}
	return r
}

func TestAPluginGoesFromNewToATagToAFitAndItsLockGivesTheSameBytes(t *testing.T) {
	u := newUser(t)
	u.start("plugin new kernel cauchy").ends(0)
	repository := filepath.Join(u.home, "gpx-kernel-cauchy")
	if mod := u.read("gpx-kernel-cauchy/go.mod"); strings.Contains(mod, "=> /") || strings.Contains(mod, `=> "`) {
		t.Errorf("go.mod names a folder of this machine:\n%s", mod)
	}
	u.tag(repository)
	source := repository + "@v1.0.0"
	u.write("job.yaml", "fit: {data: log.csv, inputs: u, outputs: y, na: 1, nb: 1, nk: 1, inducing: 12, "+
		"kernel: cauchy, approximation: vfe, out: model.gpx}\n")

	u.moveTo("first", "job.yaml")
	u.start("plugin install", source).ends(0, "is new in gpx.lock")
	commit := strings.TrimSpace(u.command("git", "-C", repository, "rev-parse", "HEAD").ends(0))
	u.start("run job.yaml --json").ends(0, `"origin":{"source":"`+repository+`","version":"v1.0.0","commit":"`+commit)
	program, model, lock := must(os.ReadFile(u.installed()[0])), u.read("model.gpx"), u.read("gpx.lock")

	// Neither the lock nor the model installs anything.
	u.moveTo("second", "job.yaml", "gpx.lock", "model.gpx")
	u.start("run job.yaml").ends(1, "it is not installed", "gpx plugin install --lock gpx.lock")
	u.start(simulate).ends(1, `needs kernel "cauchy"`, "gpx plugin install '"+source+"'")
	u.hasNothingInstalled()

	u.interruptInstall(syscall.SIGINT).ends(130, "interrupted")
	u.hasNothingInstalled()
	u.interruptInstall(syscall.SIGKILL).ends(-1)
	u.start("run job.yaml").ends(1, "it is not installed")

	// This gpx is a release in another folder, with its own copy of the SDK.
	u.unpack()
	u.start("plugin install").ends(0, "matches gpx.lock")
	check(os.Remove(filepath.Join(u.dir, "model.gpx")))
	u.start("run job.yaml").ends(0)
	if paths := u.installed(); len(paths) != 1 || string(must(os.ReadFile(paths[0]))) != string(program) {
		t.Errorf("the lock gave another program, or more than one: %q", paths)
	}
	if u.read("model.gpx") != model || u.read("gpx.lock") != lock {
		t.Error("the model or the lock differs")
	}

	// A program of the same name that comes first is not the lock's.
	shadow := u.install("gpx-kernel-cauchy")
	u.start("run job.yaml").ends(1, shadow+" was not installed from that source")
	check(os.Remove(shadow))
	u.start("plugin remove gpx-kernel-cauchy").ends(0)
	u.hasNothingInstalled()

	u.write("gpx.lock", strings.Replace(lock, `"sha256": "`, `"sha256": "0`, 1))
	u.start("plugin install").ends(1, "for the same source and tools", "nothing was installed")
	u.hasNothingInstalled()

	u.write("gpx.lock", lock)
	check(os.WriteFile(filepath.Join(repository, "more.go"), []byte("package main\n"), 0o666))
	u.tag(repository)
	u.start("plugin install").ends(1, "the source has changed since it was locked", commit)
	u.hasNothingInstalled()
}

func TestAScriptIsInstalledOnlyIfItStarts(t *testing.T) {
	u := newUser(t)
	u.write("gpx-series-mine", "#!/bin/sh\necho no such package >&2; exit 3\n")
	u.start("plugin install gpx-series-mine").ends(1, "plugin gpx-series-mine ended before", "no such package")
	u.hasNothingInstalled()

	check(os.Mkdir(filepath.Join(u.home, "lib"), 0o777))
	check(os.Symlink(badProgram(), filepath.Join(u.home, "lib", "gpx-series-mine")))
	u.write("gpx-series-mine", "#!/bin/sh\nexec \"$HOME/lib/gpx-series-mine\"\n")
	u.start("plugin install gpx-series-mine").ends(0)
	u.start(fitSeries + "--series mine").ends(0)
	u.start("plugin remove gpx-series-mine").ends(0)
	u.start("qpgp forecast series.gpx --horizon 3").ends(1, "gpx plugin install ./gpx-series-mine")
}
