package plugins_test

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// userDir is where gpx looks for a user's own plugins, on Linux and on macOS.
func (u *user) userDir() string {
	config := must(os.UserConfigDir())
	if strings.HasSuffix(config, "Application Support") {
		return filepath.Join(u.home, "Library", "Application Support", "gpx", "plugins")
	}
	return filepath.Join(u.home, ".config", "gpx", "plugins")
}

// shadow puts a kernel named rbf in a folder.
func shadow(dir string) string {
	path := filepath.Join(dir, "gpx-kernel-rbf")
	check(os.MkdirAll(dir, 0o777))
	check(os.Symlink(badProgram(), path))
	return path
}

func TestListShowsWhoWinsAndWhyAFileIsSkipped(t *testing.T) {
	u := newUser(t)
	winner := shadow(filepath.Join(u.home, "first"))
	shadow(u.userDir())
	shadow(u.dir) // The working folder is never searched.
	u.install("gpx-kernel-chatty")
	u.install("gpx-kernel-empty")
	u.install("gpx-kernal-typo")
	in := func(name string) string { return filepath.Join(u.plugins, name) }
	check(os.WriteFile(in("gpx-kernel-notes"), nil, 0o666))
	check(os.WriteFile(in("gpx-kernel-damaged"), []byte("\x7fELF"), 0o777))
	check(os.Symlink("nowhere", in("gpx-kernel-dangling")))
	check(os.Mkdir(in("gpx-kernel-folder"), 0o777))

	var listing struct {
		Components []struct {
			Name, Path, Source string
			ShadowedBy         string `json:"shadowed_by"`
		}
	}
	check(json.Unmarshal([]byte(u.start("plugin list --json --plugin-dir first").ends(0)), &listing))
	var sources []string
	for _, c := range listing.Components {
		if c.Name == "rbf" {
			if sources = append(sources, c.Source); (c.ShadowedBy != "") != (len(sources) > 1) {
				t.Errorf("%s is shadowed by %q", c.Path, c.ShadowedBy)
			}
		}
	}
	if want := []string{"--plugin-dir", "GPX_PLUGIN_PATH", "user folder", "beside gpx"}; !slices.Equal(sources, want) {
		t.Errorf("rbf is found in %q, want %q", sources, want)
	}
	u.start("plugin list --plugin-dir", filepath.Dir(winner)).ends(
		0,
		"not used, since "+winner+" wins the name",
		"chatty: it printed",
		"empty: it serves no component",
		"typo: it is not named gpx-KIND-NAME",
		"notes: it is not executable",
		"damaged: it could not be started",
		"dangling: it does not exist",
		"folder: it is not a regular file",
	)
	u.start(fit + "--kernel rbf --plugin-dir first").ends(0)
	u.start(simulate).ends(1, "from plugin gpx-kernel-rbf 1.2.3")
	u.start("plugin list --plugin-dir absent").ends(1, "plugin folder absent")
}

func TestDescribe(t *testing.T) {
	u := newUser(t)
	u.install("gpx-kernel-chatty")
	table := strings.Join(strings.Fields(u.start("plugin describe Periodic-Matern").ends(0)), " ")
	for _, want := range []string{
		"kernel periodic-matern", "offers periodic", "nu 3/2 1/2, 3/2, 5/2", "variance 1 1e-10 to 100000",
	} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in %s", want, table)
		}
	}
	u.start("plugin describe gpx-simulator-tcmc --json").ends(0, `"name":"threshold"`, `"name":"pimc"`)
	u.start("plugin describe tmcc").ends(1, "tcmc")
	u.start("plugin describe chatty").ends(1, "before the handshake")
}

func TestPins(t *testing.T) {
	u := newUser(t)
	radial := filepath.Join(u.plugins, "gpx-kernel-radial")
	sum := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(radial))))
	pin := "gpx-kernel-radial=" + sum
	u.start("plugin describe rbf").ends(0, pin)
	u.write("job.yaml", "pin:\n  gpx-kernel-radial: "+sum+"\nfit: {data: log.csv, inputs: u, outputs: y, "+
		"na: 1, nb: 1, nk: 1, kernel: rbf, approximation: vfe, inducing: 12, out: model.gpx}\n")
	u.start("run job.yaml").ends(0)

	// An earlier folder cannot take a name from a pinned plugin.
	shadow(filepath.Join(u.home, "first"))
	u.start("plugin describe rbf --plugin-dir first --pin "+pin).ends(0, radial)

	// Its stand-in would make the file "stuck" if it were started.
	check(os.Remove(radial))
	u.install("gpx-kernel-radial")
	u.set("BAD=silent")
	u.start("run job.yaml").ends(1, radial, "does not match its pin")
	u.start("plugin check --pin "+pin, radial).ends(1, "does not match its pin")
	if _, err := os.Stat(filepath.Join(u.home, "stuck")); err == nil {
		t.Error("a plugin that does not match its pin was started")
	}
	u.start(fit+"--pin gpx-kernel-radail="+sum).ends(1, "gpx-kernel-radial")
	u.start(fit+"--pin gpx-kernel-radial=abc").ends(1, "64 hexadecimal digits")
}

func TestAPluginUnderADebugger(t *testing.T) {
	u := newUser(t)
	path := shadow(filepath.Join(u.home, "work"))
	u.command(path).ends(1, "this is a gpx plugin", "--debug")

	debugged := u.command(path, "--debug")
	debugged.Stdout = nil
	lines := bufio.NewScanner(must(debugged.StdoutPipe()))
	check(debugged.Start())
	for lines.Scan() && !strings.Contains(lines.Text(), "export") {
		continue
	}
	u.set(strings.ReplaceAll(strings.TrimPrefix(lines.Text(), "\texport "), "'", ""))
	u.start("plugin describe rbf").ends(0, "kernel rbf 1.2.3")
	u.start(fit + "--kernel rbf").ends(0)
	u.start(simulate).ends(0)

	check(debugged.Process.Signal(os.Interrupt))
	debugged.ends(0)
	u.start(fit+"--kernel rbf").ends(1, "is not listening", "unset GPX_ATTACH")
}
