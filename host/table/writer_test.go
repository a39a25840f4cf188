package table

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWriterRoundTrip(t *testing.T) {
	names := []string{"#n", "=1+1", "'=1+1", "@a", "-x", "+x", "'plain", `a,"b"`, "x;=1", "two\nlines", "<script>"}
	inSpreadsheet := []string{
		"#n", "'=1+1", "''=1+1", "'@a", "'-x", "'+x", "'plain", `a,"b"`, "x;=1", "two\nlines", "<script>",
	}
	var out strings.Builder
	w := NewWriter(&out)
	for _, name := range names {
		w.Text(name)
	}
	w.EndRow()
	random := rand.New(rand.NewPCG(1, 2))
	want := make([][]float64, len(names))
	for range 200 {
		for j := range names {
			v := random.NormFloat64() * math.Pow(10, float64(random.IntN(60)-30))
			if random.IntN(10) == 0 {
				v = gap
			}
			want[j] = append(want[j], v)
			w.Float(v)
		}
		w.EndRow()
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, rows[0], inSpreadsheet)
	got := mustRead(t, Request{Columns: names}, save(t, out.String()))
	equal(t, values(got), want)
	for j, c := range got.Columns {
		equal(t, c.Name, names[j])
	}
}

func TestWriterCells(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	w.Int(-3)
	w.Text("-0.5") // a time label
	w.Float(1234567)
	w.EndRow()
	w.Float(gap)
	w.EndRow()
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	equal(t, out.String(), "-3,-0.5,1234567\n\"\"\n")
}

func TestFlushReportsWriteErrors(t *testing.T) {
	r, closed := io.Pipe()
	r.Close()
	w := NewWriter(closed)
	w.Text(strings.Repeat("x", 1<<17))
	w.EndRow()
	if err := w.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the pipe's error", err)
	}
}
