package scaffold

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gpx/gpx/sdk"
)

// After go install, a new module requires the published version and names no folder. The published
// module here is a stand-in, served from a folder.
func TestAPublishedSDKIsRequiredWithItsChecksums(t *testing.T) {
	const version = "v0.1.0"
	goMod, top := []byte("module "+modulePath+"\n\ngo 1.26.0\n"), modulePath+"@"+version
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	files := map[string][]byte{"go.mod": goMod, "go.sum": nil, "sdk/doc.go": []byte("package sdk\n")}
	for name, content := range files {
		file, err := w.Create(top + "/" + name)
		if err == nil {
			_, err = file.Write(content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	proxy, stem := t.TempDir(), modulePath+"/@v/"+version
	served := fstest.MapFS{
		stem + ".zip":  {Data: archive.Bytes()},
		stem + ".mod":  {Data: goMod},
		stem + ".info": {Data: []byte(`{"Version":"` + version + `"}`)},
	}
	if err := os.CopyFS(proxy, served); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOPROXY", "file://"+proxy)
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw -buildvcs=false")

	source, err := published(t.Context(), version)
	dir := filepath.Join(t.TempDir(), "plugin")
	if err := errors.Join(err, WriteModule(dir, sdk.KindKernel, "mine", source)); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err != nil || strings.Contains(string(text), "replace") {
		t.Errorf("go.mod (error %v):\n%s", err, text)
	}
	build := exec.Command("go", "build", modulePath+"/sdk")
	build.Dir, build.Env = dir, append(os.Environ(), "GOPROXY=off")
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
	if _, err := published(t.Context(), "v9.9.9"); err == nil {
		t.Error("a version that was never published is found")
	}
}
