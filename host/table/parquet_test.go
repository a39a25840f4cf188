package table

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/xuri/excelize/v2"
)

// parquetFile returns the path of a file that make.py beside it wrote.
func parquetFile(name string) string { return "internal/parquet/testdata/" + name + ".parquet" }

const shops = "internal/parquet/testdata/shops"

func timedBy(column string) Request { return Request{Options: Options{Time: []string{column}}} }

func groupIDs(t *testing.T, path, column string) (ids []string) {
	t.Helper()
	groups, err := ReadGroups(t.Context(), path, column, request("y", Options{Time: []string{NoTime}}))
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range groups.Groups {
		ids = append(ids, g.ID)
	}
	return ids
}

func TestParquetIDsKeepEveryDigit(t *testing.T) {
	for column, want := range map[string]string{
		"signed":   "-9007199254740993 -9007199254740992",
		"unsigned": "18446744073709551615 18446744073709551614",
		"long":     "1000000000000000000000000000001 1000000000000000000000000000002",
		"short":    "-0.05 1.10",
		"uuid":     "00112233-4455-6677-8899-aabbccddeeff 00000000-0000-0000-0000-000000000001",
		"bytes":    "0xff20 0xff09",
		"category": "b a",
	} {
		equal(t, groupIDs(t, parquetFile("ids"), column), strings.Fields(want))
	}
	wide := []string{"-1", "1267650600228229401496703205376", "1267650600228229401496703205377"}
	equal(t, groupIDs(t, parquetFile("polars"), "wide"), wide)
	got := mustRead(t, request("signed,long,short", Options{}), parquetFile("ids"))
	equal(t, values(got), [][]float64{{-0x1p53, -0x1p53}, {1e30, 1e30}, {-0.05, 1.1}})
}

func TestParquetZonesReachBeyondTheLastRow(t *testing.T) {
	const (
		eastern = "2024-11-03T00:00:00-04:00 2024-11-04T00:00:00-05:00"
		berlin  = "2024-03-31T00:00:00+01:00 2024-04-01T00:00:00+02:00"
	)
	for _, c := range []struct{ file, column, zone, want string }{
		{"polars", "repeated", "", "2024-10-27T02:00:00+01:00 2024-10-27T02:30:00+01:00"},
		{"polars", "repeated", "Asia/Tokyo", "2024-10-27T10:00:00+09:00 2024-10-27T10:30:00+09:00"},
		{"polars", "eastern", "", eastern},
		{"polars", "run.eastern", "", eastern},
		{"indexed", "index", "", berlin},
		{"indexed", "__index_level_0__", "", berlin},
		{"fastparquet", "index", "", berlin},
		{"instants", "at", "Europe/Berlin", "2024-04-01T00:00:00+02:00 2024-04-02T00:00:00+02:00"},
	} {
		req := timedBy(c.column)
		req.Zone = c.zone
		equal(t, labels(mustRead(t, req, parquetFile(c.file)), 1)[2:], strings.Fields(c.want))
	}
}

func TestParquetPeriodsCountByTheirStart(t *testing.T) {
	for _, frequency := range strings.Fields("Y Y-JUN Q Q-JAN M 2M W W-WED B D h 15min s ms") {
		got := mustRead(t, timedBy(frequency), parquetFile("periods")).Time
		want := mustRead(t, timedBy("start of "+frequency), parquetFile("periods")).Time
		if got.Value(0) != want.Value(0) || got.Value(1) != want.Value(1) {
			t.Errorf("%s: %s and %s, want %s and %s",
				frequency, got.Label(0), got.Label(1), want.Label(0), want.Label(1))
		}
	}
}

func TestParquetDurationsAreSeconds(t *testing.T) {
	for _, c := range []struct {
		file, columns string
		want          []float64
	}{
		{"durations", "s,ms,us,ns", []float64{0, 90, 180}},
		{"fastparquet", "took", []float64{0, 90, 180}},
		{"polars", "ms", []float64{0, 1.5, 3}},
		{"instants", "took", []float64{0, 1.5, 3}},
		{"duckdb", "took", []float64{86401.5}},
	} {
		got := mustRead(t, request(c.columns, Options{Time: []string{NoTime}}), parquetFile(c.file))
		for _, column := range got.Columns {
			equal(t, column.Values, c.want)
			equal(t, column.Unit, "s")
		}
	}
	got := mustRead(t, request("age", Options{Time: []string{NoTime}}), parquetFile("instants"))
	equal(t, values(got), [][]float64{{0, 12, 24}})
}

func TestParquetIndexes(t *testing.T) {
	equal(t, values(mustRead(t, request("year", Options{}), parquetFile("durations"))), [][]float64{{1990, 1987, 1984}})
	// The index is the time, though another column of dates comes first.
	equal(t, mustRead(t, request("took", Options{}), parquetFile("indexed")).TimeColumns, []string{"index"})
}

func TestParquetFolder(t *testing.T) {
	got := mustRead(t, request("u,y,month,late", Options{}), shops)
	equal(t, values(got), [][]float64{{1, 2, gap, gap}, {10, 20.5, 30, 40}, {2, 10, gap, gap}, {gap, gap, 7, 8}})
	noted(t, got, `only 1 of its 3 parts have the column "late"`)
	noted(t, got, `left out: "README"`)
	equal(t, groupIDs(t, shops, "shop"), []string{"a/b+c", "north"})
	days := mustRead(t, request("y", Options{}), "internal/parquet/testdata/days")
	equal(t, days.Time.Label(2), "2024-04-01T00:00:00+02:00")

	dir := t.TempDir()
	refused(t, "a folder without Parquet files", request("y", Options{}), dir)
	if err := os.CopyFS(dir, os.DirFS(shops)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, want string }{
		{"cut.parquet", "cut.parquet: the Parquet file is damaged"}, {"_delta_log", "is a Delta table"},
	} {
		if err := os.WriteFile(filepath.Join(dir, c.name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		refused(t, c.want, request("y", Options{}), dir)
	}
}

func TestParquetCodecs(t *testing.T) {
	want := slices.Repeat([][]float64{slices.Repeat([]float64{1.5, gap, 3.5}, 20)}, 6)
	for _, file := range []string{"codecs_v1", "codecs_v2"} {
		got := mustRead(t, request("none,snappy,gzip,brotli,zstd,lz4", Options{}), parquetFile(file))
		equal(t, values(got), want)
	}
}

// staysSmall checks that read allocates well under the 24 MiB of one column of notes.parquet.
func staysSmall(t *testing.T, read func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	read()
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 12<<20 {
		t.Errorf("reading took %d MiB", taken>>20)
	}
}

func TestParquetUnpacksOnlyWhatIsUsedAndAllowed(t *testing.T) {
	staysSmall(t, func() {
		got := mustRead(t, request("y", Options{}), parquetFile("notes"))
		equal(t, got.Time.Label(47), "2024-03-02 23:00:00")
	})
	for _, column := range []string{"plain", "prefixed"} {
		req := request(column, Options{})
		refused(t, "is not a number", req, parquetFile("notes"))
		req.Memory = 16 << 20
		staysSmall(t, func() { refused(t, "the memory limit is 16 MiB; raise --memory", req, parquetFile("notes")) })
	}
}

func TestParquetRowsThatOutgrowTheMemory(t *testing.T) {
	req := request("y", Options{})
	req.Memory = 4 << 20
	refused(t, "unpacking its 1000000 rows takes 7.6 MiB", req, parquetFile("zeros"))
	req.Rows = ":5"
	equal(t, mustRead(t, req, parquetFile("zeros")).Len(), 5)
	req.Columns, req.Rows = []string{"a"}, "" // a tag
	refused(t, "raise --memory", req, parquetFile("zeros"))
}

func TestParquetPageThatUnderstatesItsSize(t *testing.T) {
	file, err := os.ReadFile(parquetFile("notes"))
	if err != nil {
		t.Fatal(err)
	}
	firstPage := file[len("PAR1"):]
	protocol := new(thrift.CompactProtocol)
	var header format.PageHeader
	if err := thrift.NewDecoder(protocol.NewReader(bytes.NewReader(firstPage))).Decode(&header); err != nil {
		t.Fatal(err)
	}
	header.UncompressedPageSize = 1 << 20 // It takes as many bytes to write as the true size.
	changed, err := thrift.Marshal(protocol, &header)
	if err != nil {
		t.Fatal(err)
	}
	copy(firstPage, changed[:len("\x15\x00\x15")+4]) // the type and that size
	path := save(t, string(file))
	staysSmall(t, func() { refused(t, "damaged", request("plain", Options{}), path) })
}

func TestMemoryBindsWorkbooksAndMATFiles(t *testing.T) {
	book := excelize.NewFile()
	for place, value := range map[string]any{"A1": "y", "B1": "note", "A2": 1, "B2": strings.Repeat("x", 30_000)} {
		if err := book.SetCellValue("Sheet1", place, value); err != nil {
			t.Fatal(err)
		}
	}
	workbook := filepath.Join(t.TempDir(), "log.xlsx")
	if err := book.SaveAs(workbook); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path, column string
		enough       int64
	}{{workbook, "y", 40_000}, {"internal/matfile/testdata/v7.mat", "u", 32}} {
		req := request(c.column, Options{})
		req.Memory = c.enough
		mustRead(t, req, c.path)
		req.Memory = c.enough / 2
		refused(t, "raise --memory", req, c.path)
	}
}
