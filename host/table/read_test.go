package table

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/host/table/internal/text"
)

var gap = math.NaN()

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func request(columns string, o Options) Request {
	return Request{Options: o, Columns: strings.Split(columns, ",")}
}

func mustRead(t testing.TB, req Request, paths ...string) *Table {
	t.Helper()
	table, err := Read(t.Context(), paths, req)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func values(table *Table) (all [][]float64) {
	for _, c := range table.Columns {
		all = append(all, c.Values)
	}
	return all
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func refused(t *testing.T, want string, req Request, paths ...string) {
	t.Helper()
	if table, err := Read(t.Context(), paths, req); err == nil {
		t.Errorf("read %v, want an error with %q", values(table), want)
	} else if !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %q, want one line with %q", err, want)
	}
}

func noted(t *testing.T, table *Table, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(table.Notes, "\n"), want) {
		t.Errorf("the notes are %q, want one with %q", table.Notes, want)
	}
}

func TestSameTableSavedManyWays(t *testing.T) {
	const clean = "u,y\n1.5,-2\n2.5,1000.25\n3,0.125\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	commaRows := strings.TrimPrefix(clean, "u,y\n")
	for name, content := range map[string]string{
		"clean":              clean,
		"utf-16":             utf16,
		"byte-order mark":    "\ufeff" + clean,
		"crlf":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr":                 strings.ReplaceAll(clean, "\n", "\r"),
		"cr cr lf":           strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"double spaced":      strings.ReplaceAll(clean, "\n", "\n \n"),
		"no final newline":   strings.TrimSpace(clean),
		"trailing separator": strings.ReplaceAll(clean, "\n", ",\n") + ",,\n\n",
		"space after comma":  strings.ReplaceAll(clean, ",", ", "),
		"tab":                strings.ReplaceAll(clean, ",", "\t"),
		"aligned with tabs":  "u\ty\n1.5\t\t-2\n2.5\t\t1000.25\n3\t\t0.125\n",
		"pipe":               strings.ReplaceAll(clean, ",", " | "),
		"semicolon":          strings.ReplaceAll(clean, ",", ";"),
		"spaces":             "  u [V]   y [m]\n -----  -----\n  1.5  -2 # first\n  2.5  1000.25\n  3\t0.125\n",
		"spaces and remarks": "u y note\n1.5 -2 all is well\n2.5 1000.25\n3 0.125 \"a b\"\n",
		"decimal comma":      "sep=;\nu;y\n1,5;-2\n2,5;1000,25\n3;0,125\n",
		"comma and spaces":   "u y\n1,5 -2\n2,5 1000,25\n3 0,125\n",
		"quoted commas":      "\"u\",\"y\"\n\"1,5\",\"-2\"\n\"2,5\",\"1.000,25\"\n\"3\",\"0,125\"\n",
		"thousands":          "u;y\n1.5;−2\n2.5;1'000.25\n0.3D+01;1.25e-1\n",
		"letter case":        " U , Y \n" + commaRows,
		"title and metadata": "Rig 4, bay 2\nOperator,Ann\nRate,100\n\n" + clean,
		"unit row":           "u,y\nV,m/s\n" + commaRows,
		"unit of one":        "u,y\n1,m/s\n" + commaRows,
		"unknown units":      "u,y\nfurlong,stone\n" + commaRows,
		"two header rows":    "input,output\n" + clean,
		"comments":           "# \"rig\n% 1,2\nu,y\n1.5,-2\n// moved\n#9,9\n2.5,1000.25\n3,0.125\n# end\n",
		"header in comment":  "# made by numpy\n# u y\n" + strings.ReplaceAll(commaRows, ",", " "),
		"index column":       ",u,y\n0,1.5,-2\n1,2.5,1000.25\n2,3,0.125\n",
		"hash labels":        "id,u,y\n#1,1.5,-2\nb,2.5,1000.25\nc,3,0.125\n",
		"unused columns": "a,u,y,b\n#N/A,1.5,-2,x;1;2\n\"two\nlines, \"\"\",2.5,1000.25,\xff\x00\n" +
			"inf,3,0.125,5\" pipe, bent\n",
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, request("u,y", Options{}), save(t, content))
			equal(t, values(got), [][]float64{{1.5, 2.5, 3}, {-2, 1000.25, 0.125}})
			equal(t, got.Row, []int{0, 1, 2})
		})
	}
}

func TestReadOneColumn(t *testing.T) {
	for _, c := range []struct {
		content, column string
		options         Options
		want            []float64
	}{
		{"y\n1,5\n2\n3,25\n", "y", Options{}, []float64{1.5, 2, 3.25}},
		{"y\n1,5\n2,5\n", "1", Options{}, []float64{1.5, 2.5}},
		{"1,5\n2,5\n", "1", Options{Decimal: "comma"}, []float64{1.5, 2.5}},
		{"1,5\n2,6\n", "2", Options{Separator: "comma"}, []float64{5, 6}},
		{"1,5\n2,6\n", "y", Options{Names: []string{"u", "y"}}, []float64{5, 6}},
		{"u, y\n1, 5\n2, 6\n", "u", Options{}, []float64{1, 2}},
		{"u, y\n4.656, 1.5\n1.027, 2.5\n", "u", Options{}, []float64{4.656, 1.027}},
		{"Dryer data log\n1 5\n2 6\n", "c2", Options{}, []float64{5, 6}},
		{"a,b\n1,5\n2,6\n", "y", Options{Names: []string{"u", "y"}, Header: "none"}, []float64{5, 6}},
		{"t,10,20\n0,1,2\n1,3,4\n", "20", Options{Header: "1"}, []float64{2, 4}},
		{"\"a\nb\",1\n\"c\",2\n", "2", Options{}, []float64{1, 2}},
		{"y\n1,234.5\n1,999.5\n", "1", Options{}, []float64{1234.5, 1999.5}},
		{"y\n1 234,5\n1 999,5\n", "y", Options{}, []float64{1234.5, 1999.5}},
		{"1,5\n2,5\n", "1", Options{Separator: "none"}, []float64{1.5, 2.5}},
		{"2024-01-01 10:00:00,5\n2024-01-01 10:01:00,6\n", "2", Options{}, []float64{5, 6}},
		{"u,y,mode\n1,,A\n2,2,B\n3,2,B\n", "u", Options{}, []float64{1, 2, 3}},
		{"u,y\n1,-\n2,2\n3,4\n", "u", Options{}, []float64{1, 2, 3}},
		{"u,y\n-,-\n1,2\n", "u", Options{Missing: []string{"-"}}, []float64{gap, 1}},
		{"y,Y\n1,2\n", "Y", Options{}, []float64{2}},
		{"de\u0301bit,x\n1,2\n", "DÉBIT", Options{}, []float64{1}},
		{"q (in),q (out)\n1,2\n", "q (out)", Options{}, []float64{2}},
		{"y\n1\n\n3\n\n", "y", Options{BlankRows: "gap"}, []float64{1, gap, 3}},
		{"y\n1\n\n3\n", "y", Options{BlankRows: "skip"}, []float64{1, 3}},
		{"y\n\"\"\n1\n\"\"\n3\n", "y", Options{}, []float64{gap, 1, gap, 3}},
		{
			"u,y\n1,\n2,nan\n3,NA\n4,-99.990\n5,bad\n6,7\n",
			"y",
			Options{Missing: []string{"-99.99", "BAD"}},
			[]float64{gap, gap, gap, gap, gap, 7},
		},
		{"u,y\n1,TRUE\n2,false\n", "y", Options{}, []float64{1, 0}},
		{"u;y\n1;1,234\n2;2,345\n", "y", Options{}, []float64{1.234, 2.345}},
		{"u;y\n1;1.234\n2;987\n", "y", Options{Decimal: "comma"}, []float64{1234, 987}},
		{"u,y\n0,1\n1,2\n2,3\nTotal,6\n", "y", Options{Rows: "1:3"}, []float64{2, 3}},
		{"u;y\n" + strings.Repeat("1;2\n", 2000) + "1;2,5\n", "y", Options{Rows: "1999:"}, []float64{2, 2.5}},
		{"u,y\n" + strings.Repeat("1,\n", 2000) + "1,2.5\n", "y", Options{Rows: "1999:"}, []float64{gap, 2.5}},
	} {
		t.Run(c.content[:min(len(c.content), 30)], func(t *testing.T) {
			equal(t, mustRead(t, request(c.column, c.options), save(t, c.content)).Columns[0].Values, c.want)
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		content, column string
		options         Options
		want            string
	}{
		{"", "y", Options{}, "is empty"},
		{"u,y\n", "y", Options{}, "no data rows"},
		{"u\x00,\x00y\x00", "y", Options{}, "not UTF-8"},
		{"u,y\n1,2\n3,n/a?\n", "y", Options{}, `line 3, column "y": "n/a?" is not a number`},
		{"u,y\nERR,ERR\n1,2\n3,4\n", "y", Options{}, `line 2, column "y"`},
		{"u,y\nERR,ERR\n1,2\n3,4\n", "2", Options{}, `line 2, column "y"`},
		{"y\nERR\n1\n2\n", "y", Options{}, `line 2, column "y"`},
		{"u,y\n1,2\n#DIV/0!,3\n4,5\n", "u", Options{}, "line 3"},
		{"u,y\n1,2\n3,1e999\n", "y", Options{}, "infinite"},
		{"u,y\n1,2\n3,-Inf\n", "y", Options{}, "infinite"},
		{"u,y\n1,2\nw,y\n3,4\n", "y", Options{}, "header repeats"},
		{"y\n1\n\n3\n", "y", Options{}, "line 3 is empty, which is ambiguous"},
		{"\n1\n3\n", "1", Options{}, "line 1 is empty"},
		{"u,y\n1,2\n,\n3,4\n", "y", Options{}, "--blank-rows"},
		{"1,5\n2,5\n", "1", Options{}, "--separator comma or --separator none"},
		{"y\n1 234,5\n1 999,5\n", "1", Options{}, "--separator space or --separator none"},
		{"u;y\n1;1.234\n2;987\n", "y", Options{}, "ambiguous: 1.234 or 1234"},
		{"u\ty\n1\t1,234\n2\t987\n", "y", Options{}, "ambiguous: 1234 or 1.234"},
		{"u;y\n1;1.5\n2;2.5\n3;1,234\n", "y", Options{}, "ambiguous"},
		{"u;y\n1;1.5\n2;2.5\n3;1,5\n", "y", Options{}, "decimal mark"},
		{"u,y\n1,5,2,5\n3,5,4,5\n", "y", Options{}, "line 2 has 4 cells"},
		{"a,u,y\n1,2,3\n1,3\n1,2,3\n1,2,3\n", "u", Options{}, "line 3 has only 2 of 3"},
		{"a u y\n1 2 3\n1   3\n1 2 3\n1 2 3\n", "u", Options{}, "line 3 has only 2 of 3"},
		{"t,y\n1,2\n2,3\nTotal,5\n", "y", Options{}, "--rows :2"},
		{"t,10,20\n0,1,2\n1,3,4\n", "2", Options{}, "--header 1 or --header none"},
		{"0,1\n0.5,1.5\n0.25,2.5\n", "2", Options{}, "--header 1 or --header none"},
		{"y,n\n1,a\n2,\"b\n3,c\n", "y", Options{}, "line 3: a quote"},
		{"y,n\n1,a\n2,\"b\n3,\"c\n4,d\n", "y", Options{}, "line 3: a quote"},
		{"y,Y\n1,2\n", "3", Options{}, "numbered 1 to 2"},
		{"flow,FLOW\n1,2\n", "Flow", Options{}, "both column 1 and column 2"},
		{"1.5,2\n", "y", Options{}, "--names"},
		{"1.5,2\n", "y", Options{Names: []string{"y"}}, "has 2 columns"},
		{"a,b\n1.5,2\n", "y", Options{Names: []string{"u", "y"}}, "--header none"},
		{"y\n1\n2\n", "y", Options{Rows: "0:3"}, "has 2 data rows"},
		{"y\n1\n2\n", "y", Options{Rows: "2:"}, "has 2 data rows"},
		{"r,y\na,1\nb,2\na,3\n", "y", Options{Experiment: "r"}, `line 4: experiment "a" comes back`},
		{strings.Repeat("1.5,", source.MaxColumns) + "1\n", "1", Options{}, "4096 columns"},
		{strings.Repeat("1.5 ", source.MaxColumns) + "1\n", "1", Options{}, "4096 columns"},
		{"y\n1\n" + strings.Repeat("1", source.MaxLineBytes+10), "y", Options{}, "line 3: a row of more than"},
		{"y\n" + strings.Repeat("1\n", MaxRows+text.SpareLines), "y", Options{}, "25000000 rows"},
	} {
		t.Run(c.want, func(t *testing.T) { refused(t, c.want, request(c.column, c.options), save(t, c.content)) })
	}
}

func TestValidate(t *testing.T) {
	for _, o := range []Options{
		{Rows: "5"}, {Rows: "5:5"}, {Rows: "-1:"},
		{Separator: "colon"}, {Decimal: "dot"}, {Header: "0"}, {BlankRows: "drop"}, {Names: []string{"a", "a"}},
		{Zone: "Mars/Olympus"}, {DateOrder: "dym"}, {Every: "0"}, {Every: "1month"}, {Start: "0"},
		{Start: "2024-01-01", Every: "1"}, {Start: "01/02/2024", Every: "1d"},
		{Start: "0", Every: "1", Time: []string{"t"}},
		{Resample: "soon"}, {Silence: "1h"}, {Resample: "1h", Every: "1h"}, {Resample: "1h", Time: []string{NoTime}},
	} {
		if o.Validate() == nil {
			t.Errorf("%+v is valid", o)
		}
	}
}

func TestLoggerWithFourHeaderLines(t *testing.T) {
	const header = "TOA5,mast,CR1000\nTIMESTAMP,RECORD,Air\nTS,RN,Deg C\n,,Avg\n"
	got := mustRead(t, request("3", Options{}), save(t, header+"2024-01-01,0,1.5\n2024-01-02,1,2.5\n"))
	equal(t, got.Columns, []Column{{"Air", "Deg C", true, []float64{1.5, 2.5}}})
}

func TestUnknownColumn(t *testing.T) {
	_, err := Read(t.Context(), []string{save(t, "flow,level\n1,2\n")}, request("lewel", Options{}))
	if unknown, ok := errors.AsType[*UnknownColumnError](err); !ok || unknown.Nearest != "level" {
		t.Errorf("got %v, want the nearest name level", err)
	}
}

func TestFilesAreMatchedByName(t *testing.T) {
	a, b := save(t, "u [V],y,w\n1,2,7\n3,4,8\n"), save(t, "Y,u\n6,5\n")
	got := mustRead(t, Request{Columns: []string{"1", "y"}, Optional: []string{"w", "z"}}, a, b)
	equal(t, got.Columns, []Column{
		{"u", "V", true, []float64{1, 3, 5}}, {"y", "", true, []float64{2, 4, 6}},
		{"w", "", true, []float64{7, 8, gap}}, {"z", "", false, []float64{gap, gap, gap}},
	})
	equal(t, got.Row, []int{0, 1, 0})
	equal(t, got.Experiments, []Experiment{{"log.csv", 0, 2}, {"log.csv (2)", 2, 3}})
	refused(t, `unknown column "u"`, request("1", Options{}), a, save(t, "p,q\n1,2\n"))
	refused(t, `in "mV" here`, request("u", Options{}), a, save(t, "u [mV],y\n1,2\n"))
}

func TestExperimentColumn(t *testing.T) {
	got := mustRead(t, request("y", Options{Experiment: "run"}), save(t, "run,y\na,1\n,2\n,\nb,3\nb,4\n"))
	equal(t, got.Experiments, []Experiment{{"a", 0, 2}, {"b", 2, 4}})
}

func labels(table *Table, past int) (all []string) {
	for i := range table.Len() + past {
		all = append(all, table.Time.Label(i))
	}
	return all
}

func TestSkippedTimesBecomeGaps(t *testing.T) {
	path := save(t, "run,t,y\na,0,1\na,0.1,2\n,,\na,0.2,3\na,0.5,4\nb,0,5\nb,0.2,6\n")
	got := mustRead(t, request("y", Options{Time: []string{"t"}, Experiment: "run"}), path)
	equal(t, values(got), [][]float64{{1, 2, 3, gap, gap, 4, 5, gap, 6}})
	equal(t, got.Row, []int{0, 1, 2, -1, -1, 3, 4, -1, 5})
	equal(t, got.Experiments, []Experiment{{"a", 0, 6}, {"b", 6, 9}})
	equal(t, labels(got, 1), strings.Fields("0 0.1 0.2 0.3 0.4 0.5 0 0.1 0.2 0.3"))
}

func TestTimeFaultsNameTheFileAndLine(t *testing.T) {
	req := request("y", Options{Time: []string{"t"}})
	good, bad := save(t, "t,y\n1,1\n2,1\n3,1\n4,1\n"), save(t, "# note\nt,y\n1,1\n2,1\n2,1\n")
	refused(t, "log.csv (2) line 5: the time 2 repeats", req, good, bad)
	refused(t, `line 3, column "t": the time is missing`, req, save(t, "t,y\n1,1\n,1\n"))
}

func TestStartCountsFromRowZero(t *testing.T) {
	got := mustRead(t, request("y", Options{Start: "2023-11", Every: "1month", Rows: "1:"}), save(t, "y\n1\n2\n3\n"))
	equal(t, labels(got, 1), []string{"2023-12", "2024-01", "2024-02"})
}

func TestStandardInputCanBeReadTwice(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	os.Stdin = r
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, []string{"-"}, request("u", Options{})); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v while waiting for input, want it cancelled", err)
	}
	if _, err := w.WriteString("u,y\n1,2\n"); err != nil {
		t.Fatal(err)
	}
	w.Close()
	equal(t, values(mustRead(t, request("u", Options{}), "-")), [][]float64{{1}})
	equal(t, values(mustRead(t, request("y", Options{}), "-")), [][]float64{{2}})
}

func TestDescribe(t *testing.T) {
	path := save(t, "Rig 4\nday;y;note;mixed\n;m/s;;\n2024-01-01;1,5;ok;1\n2024-01-02;;ok;2\n2024-01-04;2,5;;x\n")
	got, err := Describe(t.Context(), path, Request{})
	if err != nil {
		t.Fatal(err)
	}
	if problem := got.Columns[3].Problem; !strings.Contains(problem, "line 6") {
		t.Errorf("the problem is %q, want line 6", problem)
	}
	equal(t, got, &Description{
		Source:       path,
		Format:       "text",
		Separator:    "semicolon",
		Decimal:      "comma",
		HeaderLine:   2,
		SkippedLines: 2,
		Rows:         3,
		Experiments:  1,
		Columns: []ColumnDescription{
			{Name: "day", Kind: "date", Count: 3},
			{Name: "y", Unit: "m/s", Kind: "number", Count: 2, Gaps: 1, Min: new(1.5), Max: new(2.5), Mean: new(2.0)},
			{Name: "note", Kind: "text", Count: 2, Gaps: 1},
			{Name: "mixed", Kind: "text", Count: 3, Problem: got.Columns[3].Problem},
		},
		Time: &TimeDescription{Name: "day", First: "2024-01-01", Last: "2024-01-04", Step: "1 day", Skipped: 1},
		Notes: []string{
			`the time is taken from column "day"; --time names another, or none`,
			"the times skip 1 of 4 samples, which are gaps",
		},
	})
}
