package narx

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// sample returns the bytes of a small model file, with a member of each family.
func sample(t testing.TB) []byte {
	m := prepared(t, noise(20))
	m.Tail, m.Fingerprints = linalg.New(2, 2), []float64{7}
	m.Calibration = &heldout.Calibration{
		Simulator:    "s",
		Feedback:     model.Noisy,
		Factors:      []float64{2},
		Disturbances: []plant.Disturbance{{White: 1, Pole: 0.5}},
	}
	member := func(weight float64, layout sdk.Layout, regressors ...int) Member {
		term := plugins.Term{
			Component:  plugins.Component{Name: "k"},
			Regressors: regressors,
			Parameters: []sdk.Parameter{{Name: "variance"}},
		}
		p := sdk.Posterior{
			Params:   []float64{1},
			Noise:    0.1,
			Inducing: linalg.New(2, len(regressors)),
			Mean:     []float64{3, 4},
			Root:     linalg.Identity(2),
		}
		return Member{
			Weight: weight, Layout: layout, Kernel: plugins.Kernel{Products: [][]int{{0}}, Terms: []plugins.Term{term}},
			Processes: []Process{{Probes: [][]float64{{1}}, Posterior: p}},
		}
	}
	m.Members = []Member{
		member(0.75, sdk.NewLayout(1, 1, 1, 1, 1), 0, 1),
		member(0.25, sdk.NewLayout(1, 1, 0, 1, 1), 0),
	}
	m.Members[1].Wiring = &sdk.Wiring{
		M:          linalg.New(2, 3),
		P:          linalg.New(1, 3),
		B:          linalg.New(2, 1),
		Gain:       linalg.New(1, 1),
		Noise:      []float64{0.3},
		Innovation: []float64{0.1},
		Visited:    linalg.New(1, 1),
	}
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
	for at := 0; at < len(file); at += 7 {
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
		{`"format": 3`, `"format": 5`, "model format 5"},
		{`"weight": 0.75`, `"weight": 0.5`, "sum to 0.75"},
		{`"pole": 0.5`, `"pole": 1.5`, "grows without bound"},
		{"    0.3\n", "    0\n", "noise variance above 0"},
		{`"kind": "narx"`, `"kind": "other"`, `kind "other"`},
		{`"lag": 1`, `"lag": -1`, "out of range"},
		{`"noise_variance": 0.1`, `"noise_variance": 0`, "noise variance"},
		{`"name": "variance"`, `"per_regressor": true`, "wrong shape"},
		{`"noisy"`, `"loud"`, "calibration"},
	} {
		file := edited(t, sample(t), func(_ string, b []byte) []byte {
			return bytes.Replace(b, []byte(c[0]), []byte(c[1]), 1)
		})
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
		if len(m.Describe().Estimates) != 1+len(m.Members)*m.outputs() {
			t.Error("an accepted model is inconsistent")
		}
	})
}
