package config

import (
	"errors"
	"fmt"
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

func TestAnchorsMergesAndTags(t *testing.T) {
	entries, err := Parse("a.yaml", []byte(`%YAML 1.2
---
a: &a {count: &n 1, rows: "1:2", columns: [!!str y, !!str null]}
b: &b
  count: *n
  start: steady
c:
  levels: [&n 3, *n]
  <<: [*b, *a]
  rows: !!str 3:4
d: !!map
  <<: *a
  count: *n
`))
	if err != nil {
		t.Fatal(err)
	}
	columns := []string{"y", "null"}
	for i, want := range []section{
		{Count: new(1), Rows: "1:2", Columns: columns},
		{Count: new(1), Start: "steady"},
		{Count: new(1), Start: "steady", Rows: "3:4", Columns: columns, Levels: []float64{3, 3}},
		{Count: new(3), Rows: "1:2", Columns: columns},
	} {
		var got section
		keys, err := entries[i].Entries()
		for _, e := range keys {
			err = errors.Join(err, e.Assign(Fields(&got)))
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(entries[i].Key, err, diff)
		}
	}
}

func TestOnlyKeysSideBySideAreLimited(t *testing.T) {
	var keys strings.Builder
	for i := range 23_000 {
		fmt.Fprintf(&keys, " k%d: 1\n", i)
	}
	_, err := Parse("a.yaml", []byte("fit:\n"+keys.String()))
	if err == nil || err.Error() != "a.yaml line 1002: more than 1000 keys side by side, the limit" {
		t.Errorf("got %v", err)
	}
	for _, step := range []string{"- a: 1\n  b: 2\n", "  -\n    a: 1\n    b: {c: 1}\n"} {
		if _, err := Parse("a.yaml", []byte("fit:\n"+strings.Repeat(step, 1500))); err != nil {
			t.Error(err)
		}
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
		"count: *n\nrows: &n 1":                      `a.yaml line 1: no &n is complete above *n; define it first, or quote the text`,
		"set: &s {a: *s}":                            `a.yaml line 1: no &s is complete above *s; define it first, or quote the text`,
		"rows: !ENV ROWS":                            `a.yaml line 1: the tag !ENV is not supported; write the value itself`,
		"<<: 1":                                      `a.yaml line 1: << must hold lines of the form key: value`,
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

func TestAJSONListIsItemsForAnyFlag(t *testing.T) {
	var got section
	for _, f := range Fields(&got) {
		err := f.Set(`["a=1,2", "b=\"c\""]`)
		if takes := f.IsList() && f.Name != "levels"; takes != (err == nil) {
			t.Errorf("%s: the error is %v", f.Name, err)
		}
	}
	items := []string{"a=1,2", `b="c"`}
	if diff := cmp.Diff(section{Data: items, Columns: items, Set: items}, got); diff != "" {
		t.Error(diff)
	}
}
