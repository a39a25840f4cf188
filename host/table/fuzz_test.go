package table

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzRead(f *testing.F) {
	for i, seed := range []string{
		"t,y\n0,1.5\n1,\n3,NaN\n",
		"Title\r\n# note\r\nt;y [m];\r\ns;m\r\n0,5;1.000,5;\r\n\r\n1,5;\"2\";\r\n",
		"# a b c\n1958 3 1.5\n1958 4 2 # x\n",
		"d,y\n30/03/2024 01:30,1\n31/03/2024 01:30,2\n",
		"d\ty\n2024-10-27T02:30+02:00\t\"a\nb\"\n2024-10-27T02:30+01:00\t2\n",
		"y\n1,5\n\n2\nTotal\n",
		"12:00:01 -> a:1,y:2\n12:00:02 -> a:1,y:3\n12:00:03 -> a:2,y",
		"t,y\ns,V\n0,1\n1,2\nRun 2\nt,y\ns,V\n0,3\n1,\n",
		"time,tag,value\n0,y,1\n0,u,2\n1.5,y,NaN\n",
		"202311|a\n202312|a\n202401|b\n",
	} {
		f.Add(seed, uint8(i))
	}
	choices := []Options{
		{Time: []string{"1"}},
		{BlankRows: "gap", Rows: "1:"},
		{Time: []string{"1", "2"}},
		{Time: []string{"1"}, Zone: "Europe/Berlin"},
		{Header: "2", Decimal: "comma"},
		{},
		{Time: []string{"1"}, Experiment: "2"},
		{Header: "none", Names: []string{"a", "b"}},
		{Separator: "space", Missing: []string{"-"}},
		{Time: []string{"1"}, Every: "1month"},
		{Resample: "1"},
		{Resample: "1h", Time: []string{"1"}, Zone: "Europe/Berlin"},
	}
	path := filepath.Join(f.TempDir(), "log")
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		checkAnyFile(t, path, choices[int(choice)%len(choices)])
	})
}

// checkAnyFile checks what holds of every file: it is refused, or gives a well-formed table.
func checkAnyFile(t *testing.T, path string, o Options) {
	if d, err := Describe(t.Context(), path, Request{Options: o}); err == nil {
		if _, err := json.Marshal(d); err != nil {
			t.Error(err)
		}
	}
	req := Request{Options: o, Optional: []string{"2", "y"}}
	if o.Resample == "1" {
		req.Optional = []string{"u", "y"} // Names alone may be tags.
	}
	got, err := Read(t.Context(), []string{path}, req)
	if err != nil {
		return
	}
	for _, c := range got.Columns {
		infinite := slices.ContainsFunc(c.Values, func(v float64) bool { return math.IsInf(v, 0) })
		if len(c.Values) != got.Len() || infinite {
			t.Errorf("%d samples, and the values %v", got.Len(), c.Values)
		}
	}
	equal(t, got.Experiments[len(got.Experiments)-1].To, got.Len())
	if got.Time != nil {
		if err := got.Time.Clock().Validate(); err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	var block strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&block, "%.6f,%.6f\n", math.Sin(float64(i)), math.Cos(float64(i)))
	}
	for _, rows := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			path := save(b, "u,y\n"+strings.Repeat(block.String(), rows/1000))
			b.SetBytes(int64(block.Len() * rows / 1000))
			b.ReportAllocs()
			for b.Loop() {
				if got := mustRead(b, request("u,y", Options{}), path).Len(); got != rows {
					b.Fatalf("read %d rows", got)
				}
			}
		})
	}
}
