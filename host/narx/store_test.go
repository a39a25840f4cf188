package narx

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// sample returns the bytes of a small model file.
func sample(t testing.TB) []byte {
	m, err := trainer{}.scale(noise(20), sdk.NewLayout(1, 1, 1, 1, 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	m.Tail, m.Fingerprints = linalg.New(1, 2), []float64{7}
	term := plugins.Term{Component: plugins.Component{Name: "k"}, Regressors: []int{0, 1}, Parameters: []sdk.Parameter{{Name: "variance"}}}
	m.Kernel = plugins.Kernel{Products: [][]int{{0}}, Terms: []plugins.Term{term}}
	m.Calibration = &validate.Calibration{Simulator: "s", Feedback: model.Noisy, Factors: []float64{2}}
	m.Outputs = []Output{{Probes: [][]float64{{1}}, Posterior: sdk.Posterior{
		Params: []float64{1}, Noise: 0.1, Inducing: linalg.Identity(2), Mean: []float64{3, 4}, Root: linalg.Identity(2),
	}}}
	var b bytes.Buffer
	if err := m.Encode(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func openBytes(t testing.TB, dir string, file []byte) (*Model, error) {
	path := filepath.Join(dir, "m.gpx")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(path)
}

// edited returns the file with its entries changed, and their checksums right.
func edited(t testing.TB, file []byte, edit func(name string, content []byte) []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var b bytes.Buffer
	out := zip.NewWriter(&b)
	for _, f := range archive.File {
		r, _ := f.Open()
		content, _ := io.ReadAll(r)
		w, _ := out.CreateHeader(&zip.FileHeader{Name: f.Name})
		_, _ = w.Write(edit(f.Name, content))
	}
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestAChangedByteIsRefusedOrHarmless(t *testing.T) {
	file, dir := sample(t), t.TempDir()
	for at := 0; at < len(file); at += 3 {
		damaged := bytes.Clone(file)
		damaged[at] ^= 0x11
		m, err := openBytes(t, dir, damaged)
		if err != nil {
			if !strings.Contains(err.Error(), "m.gpx") || strings.Contains(err.Error(), "\n") {
				t.Errorf("byte %d: %v", at, err)
			}
			continue
		}
		var again bytes.Buffer
		if err := m.Encode(&again); err != nil || !bytes.Equal(again.Bytes(), file) {
			t.Errorf("byte %d changed the model in silence (%v)", at, err)
		}
	}
}

func TestImpossibleManifestsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`"format": 1`, `"format": 2`, "model format 2"},
		{`"kind": "narx"`, `"kind": "other"`, `kind "other"`},
		{`"lag": 1`, `"lag": -1`, "out of range"},
		{`"noise_variance": 0.1`, `"noise_variance": 0`, "noise variance"},
		{`"name": "variance"`, `"per_regressor": true`, "wrong shape"},
		{`"noisy"`, `"loud"`, "calibration"},
	} {
		file := edited(t, sample(t), func(_ string, b []byte) []byte { return bytes.Replace(b, []byte(c[0]), []byte(c[1]), 1) })
		if _, err := openBytes(t, t.TempDir(), file); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v", c[1], err)
		}
	}
}

// FuzzOpen changes one entry at a time, behind the zip's checksums.
func FuzzOpen(f *testing.F) {
	file, dir := sample(f), f.TempDir()
	edited(f, file, func(name string, content []byte) []byte {
		f.Add(name, content)
		return content
	})
	f.Fuzz(func(t *testing.T, entry string, replacement []byte) {
		m, err := openBytes(t, dir, edited(t, file, func(name string, content []byte) []byte {
			if name == entry {
				return replacement
			}
			return content
		}))
		if err != nil {
			return
		}
		for o := range m.Outputs {
			if len(m.Parameters(o)) != len(m.Kernel.Terms) || len(m.Describe().Estimates) != 1+len(m.Outputs) {
				t.Error("an accepted model is inconsistent")
			}
		}
	})
}
