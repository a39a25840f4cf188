package series

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/sdk"
)

// FuzzOpen replaces one entry at a time, behind the zip's checksums.
func FuzzOpen(f *testing.F) {
	path := filepath.Join(f.TempDir(), "m.gpx")
	sample := &Model{
		Column:     "y",
		NextRow:    6,
		Series:     []float64{1, 2, 1, 3, 1, 2},
		Replicates: 2,
		Fit: sdk.SeriesFit{
			Period: 2,
			State:  sdk.State{sdk.Scalar("omega", 0.5, "ω"), sdk.Array("kappa", []float64{2, 1}, "κ")},
		},
		Uncertainty: []Uncertainty{
			{Name: "omega", StandardError: []float64{0.1}, Lower: []float64{0.3}, Upper: []float64{0.7}},
		},
	}
	if err := sample.Save(path); err != nil {
		f.Fatal(err)
	}
	entries := entriesOf(f, path)
	for name, content := range entries {
		f.Add(name, content)
		f.Add(name, content[:len(content)/2])
		f.Add(name, bytes.Replace(content, []byte(`"next_row": 6`), []byte(`"next_row": -6`), 1))
	}
	f.Fuzz(func(t *testing.T, entry string, replacement []byte) {
		var file bytes.Buffer
		out := zip.NewWriter(&file)
		for name, content := range entries {
			if name == entry {
				content = replacement
			}
			w, _ := out.CreateHeader(&zip.FileHeader{Name: name})
			_, _ = w.Write(content)
		}
		_ = out.Close()
		if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := Open(path)
		if err != nil {
			if !strings.Contains(err.Error(), "m.gpx") {
				t.Errorf("the file is not named: %v", err)
			}
			return
		}
		if next := m.Training().Following(1).RowNumber(0); next <= 0 || m.Fit.Period > len(m.Series) {
			t.Errorf("an accepted model has period %d, and goes on at row %d", m.Fit.Period, next)
		}
	})
}

func entriesOf(f *testing.F, path string) map[string][]byte {
	archive, err := zip.OpenReader(path)
	if err != nil {
		f.Fatal(err)
	}
	defer archive.Close()
	entries := map[string][]byte{}
	for _, entry := range archive.File {
		if entries[entry.Name], err = fs.ReadFile(archive, entry.Name); err != nil {
			f.Fatal(err)
		}
	}
	return entries
}
