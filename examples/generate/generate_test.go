package generate

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/internal/testbin"
)

// differences returns the RMS difference between each column of a generated file and of a stored one.
func differences(t *testing.T, f file, stored string) []float64 {
	got, err := table.Read(t.Context(), []string{stored}, table.Request{Columns: strings.Split(f.header, ",")})
	if err != nil || got.Len() != len(f.rows) {
		t.Fatalf("%s should have %d rows: %v", stored, len(f.rows), err)
	}
	rms := make([]float64, len(got.Columns))
	for j, c := range got.Columns {
		for i, row := range f.rows {
			rms[j] = math.Hypot(rms[j], (row[j]-c.Values[i])/math.Sqrt(float64(len(f.rows))))
		}
	}
	return rms
}

func TestTheStoredFilesAreTheGeneratedOnes(t *testing.T) {
	for _, f := range synthetic() {
		if d := differences(t, f, filepath.Join("..", f.path)); floats.Max(d) > 1e-7 {
			t.Errorf("%s differs by %g; run go run examples/generate/main.go", f.path, d)
		}
	}
}

// The split in $GPX_DATA has another draw of the same noise, 2.72 mV.
func TestTheSilverboxSplitIsThePapers(t *testing.T) {
	files, err := silverbox(testbin.Data(t, "silverbox/SNLS80mV.csv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if d := differences(t, f, testbin.Data(t, f.path)); d[0] > 1e-7 || math.Abs(d[1]/math.Sqrt2-2.72e-3) > 4e-5 {
			t.Errorf("%s: the input differs by %g, and the output by %g", f.path, d[0], d[1])
		}
	}
}
