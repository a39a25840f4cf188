package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type section struct {
	Data    []string  `yaml:"data" flag:"path,repeat"`
	Start   string    `yaml:"start" flag:"path,or=steady"`
	Columns []string  `yaml:"columns"`
	Rows    string    `yaml:"rows"`
	Count   *int      `yaml:"count"`
	Levels  []float64 `yaml:"levels"`
	Set     []string  `yaml:"set" flag:"pairs,repeat"`
	Dir     string    `yaml:"dir" flag:"local"`
}

func read(path, text string) (s section, err error) {
	entries, err := Parse(path, []byte(text))
	for _, e := range entries {
		if err == nil {
			err = e.Assign(Fields(&s))
		}
	}
	return s, err
}

func TestValuesAreTakenAsWritten(t *testing.T) {
	got, err := read(filepath.Join("jobs", "a.yaml"), `
data: a,b.csv
start: steady
columns: &names [y, no, 01, "p, q"]
rows: 10:20
count: 0
levels: 80, 95
set: {k.a: 1e-6, k.b: *names}
`)
	want := section{
		Data: []string{filepath.Join("jobs", "a,b.csv")}, Start: "steady", Columns: []string{"y", "no", "01", "p, q"},
		Rows: "10:20", Count: new(0), Levels: []float64{80, 95}, Set: []string{"k.a=1e-6", "k.b=[y, no, 01, p, q]"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"rows: 1\ncuont: 2":            `a.yaml line 2: unknown key "cuont"; did you mean "count"?`,
		"count: 1.5":                   `a.yaml line 1: count: "1.5" is not a whole number`,
		"count: [1]":                   `a.yaml line 1: count: it takes a single value`,
		"count:":                       `a.yaml line 1: count: it has no value`,
		"dir: x":                       `a.yaml line 1: a config file names components, never programs; pass --dir on the command line`,
		"# a\r\nrows: 1 # b\r\ncount:": `a.yaml line 3: count: it has no value`,
		"rows: 1\nset: " + strings.Repeat("[", 1000): `a.yaml line 2: brackets or lists nest more than 32 deep, the limit`,
		strings.Repeat("- ", 1000):                   `a.yaml line 1: brackets or lists nest more than 32 deep, the limit`,
		"- a":                                        `a.yaml line 1: the file must hold lines of the form key: value`,
	} {
		if _, err := read("a.yaml", text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestFormatReadsBack(t *testing.T) {
	want := section{
		Columns: []string{"=1+1", "a: b", "null", "#", `"q"`, "é\\", "[x]", "*"}, Rows: "5:", Count: new(0),
		Levels: []float64{1e-7}, Set: []string{"k.v=fixed([1, 2])"},
	}
	got, err := read("a.yaml", Format(Fields(&want), ""))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
