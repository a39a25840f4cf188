package resultfile

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpx/gpx/host/table"
)

func fill(out Cells) error {
	for _, name := range []string{"shop", "row", "day", "=y"} {
		out.Text(name)
	}
	out.EndRow()
	for i, v := range []float64{0.1 + 0.2, math.NaN(), -1e-300} {
		out.Text("007")
		out.Int(i)
		out.Time([]string{"2024-02-28", "2024-02-29", "2024-03-01"}[i])
		out.Float(v)
		out.EndRow()
	}
	return nil
}

func TestEachFormatReadsBack(t *testing.T) {
	for name, format := range map[string]string{
		"a.csv": "text", "a.tsv": "text", "a.CSV.gz": "text",
		"a.XLSX": "xlsx", "a.parquet": "parquet", "a.parquet.gz": "parquet",
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			file, err := os.Create(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			if err := Pack(file, name, func(w io.Writer) error { return Write(w, name, fill) }); err != nil {
				t.Fatal(err)
			}
			about, err := table.Describe(t.Context(), path, table.Request{})
			if err != nil || about.Format != format || about.Columns[0].Name != "shop" {
				t.Fatalf("it is %+v, %v", about, err)
			}
			all, err := table.ReadGroups(t.Context(), path, "shop", table.Request{Columns: []string{"row", "=y"}})
			if err != nil || all.Groups[0].Err != nil {
				t.Fatal(all, err)
			}
			got := all.Groups[0]
			if day := got.Table.Time.Label(2); got.ID != "007" || day[:10] != "2024-03-01" {
				t.Errorf("the id is %q and the last day %s", got.ID, day)
			}
			want := [][]float64{{0, 1, 2}, {0.1 + 0.2, math.NaN(), -1e-300}}
			values := [][]float64{got.Table.Columns[0].Values, got.Table.Columns[1].Values}
			if diff := cmp.Diff(want, values, cmpopts.EquateNaNs()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
