package install

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/internal/testbin"
)

const name = "gpx-kernel-mine"

// site is a project folder with an installer, and the names of the programs that it has started.
type site struct {
	*testing.T
	Installer
	started []string
}

func newSite(t *testing.T) *site {
	s := &site{T: t}
	s.Installer = Installer{Dir: t.TempDir(), Lock: filepath.Join(t.TempDir(), LockName), Tell: func(...string) {}}
	s.Start = func(_ context.Context, path string) error {
		s.started = append(s.started, filepath.Base(path))
		return nil
	}
	return s
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// write makes a file in the project, and returns its folder.
func (s *site) write(path, text string) string {
	path = filepath.Join(filepath.Dir(s.Lock), path)
	s.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
	return filepath.Dir(path)
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func (s *site) add(source string) Installed {
	s.Helper()
	installed, err := s.Add(s.Context(), source)
	s.check(err)
	return installed[0]
}

// refuses wants an error that says why, and no change to the lock or the folder.
func (s *site) refuses(source, why string) {
	s.Helper()
	state := func() string {
		files, _ := filepath.Glob(filepath.Join(s.Dir, "[g.][ps]*")) // programs, and what is staged
		return read(s.Lock) + strings.Join(files, " ") + read(filepath.Join(s.Dir, name))
	}
	before, err := state(), error(nil)
	if s.started = nil; source == "" {
		_, err = s.Restore(s.Context())
	} else {
		_, err = s.Add(s.Context(), source)
	}
	if err == nil || !strings.Contains(err.Error(), why) || state() != before || len(s.started) > 0 {
		s.Errorf("%q: got %v, want %q; it started %q, and left\n%s", source, err, why, s.started, state())
	}
}

func (s *site) git(dir, args string) string {
	s.Helper()
	testbin.Needs(s, "git")
	cmd := exec.Command("git", strings.Fields("-c user.name=A -c user.email=a@example.org "+args)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("git %s: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *site) commit(script string) (dir, commit string) {
	dir = s.write("repo/"+name, script)
	for _, args := range []string{"init -b trunk", "add .", "commit -m change"} {
		s.git(dir, args)
	}
	return dir, s.git(dir, "rev-parse HEAD")
}

func TestATagMustStayAndABranchIsLockedAtItsCommit(t *testing.T) {
	s := newSite(t)
	dir, first := s.commit("#!/bin/sh\n# one\n")
	s.git(dir, "tag -a v1 -m v1")
	url := "file://" + dir
	if got := s.add(url + "@v1"); got.Version != "v1" || got.Commit != first || got.Verified {
		t.Errorf("got %+v", got)
	}
	_, second := s.commit("#!/bin/sh\n# two\n")
	s.git(dir, "tag -f v1")
	s.refuses("", "it is commit "+second+", and the lock has "+first)
	s.refuses(url+"@v1", "has changed since it was locked")
	s.refuses(url+"@v2", `no tag, branch or commit "v2"`)

	if got := s.add(url + "@trunk"); got.Version != second {
		t.Errorf("got %+v", got)
	}
	s.commit("#!/bin/sh\n# three\n")
	s.Dir = t.TempDir()
	restored, err := s.Restore(t.Context())
	if err != nil || !restored[0].Verified || read(restored[0].Path) != "#!/bin/sh\n# two\n" {
		t.Errorf("got %+v, %v", restored, err)
	}
}

func TestAFolderIsLockedRelativeToTheLock(t *testing.T) {
	s := newSite(t)
	dir := s.write("my plugins/"+name, "#!/bin/sh\n")
	s.write("my plugins/gpx-series-other", "#!/bin/sh\n")
	t.Chdir(dir)
	got := s.add(".")
	if got.Command() != "gpx plugin install './my plugins'" || len(s.started) != 2 {
		t.Errorf("got %+v, and started %q", got, s.started)
	}
	s.write("my plugins/notes.txt", "no part of a script")
	_, err := s.Restore(t.Context())
	s.check(err)
	s.write("my plugins/gpx-series-other", "#!/bin/sh\n# changed\n")
	s.refuses("", "its files have the checksum")
	if again := s.add("."); again.Sum == got.Sum {
		t.Error("naming the folder again did not take its changes")
	}
	if one := s.add(name); one.Source != "./my plugins/"+name {
		t.Errorf("got %+v", one)
	}
}

func TestAModuleComesThroughTheGoCommand(t *testing.T) {
	const module, version = "example.org/ada/tools", "v1.2.0"
	s, goMod := newSite(t), "module "+module+"\n\ngo 1.26.0\n"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	files := map[string]string{"go.mod": goMod, "cmd/" + name + "/main.go": "package main\nfunc main() {}"}
	for path, text := range files {
		file, err := w.Create(module + "@" + version + "/" + path)
		s.check(err)
		_, err = file.Write([]byte(text))
		s.check(err)
	}
	s.check(w.Close())
	for file, text := range map[string]string{
		"list": version, version + ".zip": archive.String(), version + ".mod": goMod,
		version + ".info": `{"Version":"` + version + `","Origin":{"VCS":"git","Hash":"abc123"}}`,
	} {
		s.write("proxy/"+module+"/@v/"+file, text)
	}
	t.Setenv("GOPROXY", "file://"+filepath.Join(filepath.Dir(s.Lock), "proxy"))
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")

	got := s.add(module)
	if got.Plugin != name || got.Version != version || exec.Command(got.Path).Run() != nil {
		t.Errorf("got %+v", got)
	}
	s.refuses(module+"@v9.0.0", "v9.0.0")
	t.Setenv("GOFLAGS", "-modcacherw -gcflags=-N") // The user's own flags change no byte.
	if again := s.add(module + "@" + version); !again.Verified {
		t.Errorf("got %+v", again)
	}
	lock := read(s.Lock)
	s.write(LockName, strings.Replace(lock, got.SHA256, strings.Repeat("0", 64), 1))
	s.refuses("", "has the checksum "+got.SHA256)
	// Another machine's build is kept, and this one's is added.
	s.write(LockName, strings.Replace(lock, `"go": "`, `"go": "another `, 1))
	restored, err := s.Restore(t.Context())
	if err != nil || restored[0].Verified || strings.Count(read(s.Lock), got.SHA256) != 2 {
		t.Errorf("got %+v, %v, and the lock\n%s", restored, err, read(s.Lock))
	}
}

func TestBadSourcesAndLocksAreRefused(t *testing.T) {
	s := newSite(t)
	t.Setenv("GOPROXY", "off")
	t.Chdir(filepath.Dir(s.Lock))
	s.write("empty/README", "")
	s.write("outside/go.mod", "module "+name+"\nreplace example.org/x => ../x\n")
	s.write("broken/go.mod", "module "+name+"\n")
	s.write("broken/main.go", "package main\nfunc main() { oops }\n")
	for source, why := range map[string]string{
		"":                                 "is missing or has no plugin",
		"./absent":                         "no such file",
		"absent":                           "is not a folder, a script",
		"empty":                            "holds no plugin",
		"empty/README":                     "is not a script",
		"empty@":                           "no version",
		"empty@--all":                      "is not a tag",
		"outside":                          "which no checksum covers",
		"broken":                           "main.go:2",
		"file://ada:secret@/nowhere/r.git": "holds a login",
		"other:///nowhere/r.git":           "starts with one of",
	} {
		s.refuses(source, why)
	}
	entry := func(name, source string) string {
		return `{"format": 1, "plugins": {"` + name + `": {"source": "` + source + `", "sum": "h1:x"}}}`
	}
	for lock, why := range map[string]string{
		"{\n<<<<<<<":                          "line 2",
		`{"format": 2}`:                       "needs a newer gpx",
		"{}":                                  `lacks "format"`,
		entry(name+"/../../other", "./empty"): "is not the name of a plugin",
		entry(name, "--option"):               "is not a folder",
	} {
		s.write(LockName, lock)
		s.refuses("", why)
	}
}

func TestAnAddressKeepsItsOwnAtSign(t *testing.T) {
	for text, want := range map[string]plugins.Origin{
		"git@example.org:ada/r.git":            {Source: "git@example.org:ada/r.git"},
		"git@example.org:r.git@fix/kink":       {Source: "git@example.org:r.git", Version: "fix/kink"},
		"ssh://git@example.org/r.git":          {Source: "ssh://git@example.org/r.git"},
		"example.org/ada/r/v2@v2.0.0-rc.1+new": {Source: "example.org/ada/r/v2", Version: "v2.0.0-rc.1+new"},
	} {
		if got, err := parse(text, "."); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestAPluginThatWasPutThereByHandIsNotLost(t *testing.T) {
	s := newSite(t)
	dir := s.write("source/"+name, "#!/bin/sh\n")
	path := s.add(dir).Path
	s.check(os.WriteFile(path, []byte("precious"), 0o777))
	if origin, err := plugins.OriginOf(path); err != nil || origin.Source != "" {
		t.Errorf("a replaced program has the origin %+v (%v)", origin, err)
	}
	s.refuses(dir, "was put there by hand")
	if err := s.Remove("gpx-kernel-mien"); err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("got %v", err)
	}
	s.check(s.Remove(name))
	if read(path) != "" || strings.Contains(read(s.Lock), name) {
		t.Errorf("it stays, in the folder or in the lock:\n%s", read(s.Lock))
	}
	held, err := hold(s.Dir)
	s.check(err)
	s.refuses(dir, "another gpx is changing")
	held.release()
	s.Start = func(context.Context, string) error { return errors.New("no handshake") }
	s.refuses(dir, "no handshake")
}
