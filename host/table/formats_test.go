package table

import (
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestMAT(t *testing.T) {
	const path = "internal/matfile/testdata/v7.mat"
	options := Options{Missing: []string{"-99.99"}, Time: []string{"tall_1"}}
	got := mustRead(t, request("U,row,tall_2,wide_2,run.log.y,low", options), path)
	equal(t, values(got), [][]float64{
		{0.5, -1.25, 1e-3, gap},
		{1, 2, 3, 4},
		{10, 20, 30, 40},
		{10, 20, 30, 40},
		{4, 3, 2, 1},
		{0.5, gap, 2, 3},
	})
	refused(t, "u has length 4 and Ts 1", request("u,Ts", Options{}), path)
	refused(t, `"cells" is a cell array`, request("cells", Options{}), path)
	refused(t, "holds 2 signals", request("tall", Options{}), path)
	got = mustRead(t, request("y", Options{Names: []string{"u", "y"}}), "internal/matfile/testdata/matrix.mat")
	equal(t, values(got), [][]float64{{10, 20, 30, 40}})
}

// The files are pyarrow's; see make.py beside them.
func TestParquet(t *testing.T) {
	const path = "internal/parquet/testdata/types.parquet"
	req := request("double,single,small,huge,flag,money,text,run.u", Options{Time: []string{"local"}})
	got := mustRead(t, req, path)
	equal(t, values(got), [][]float64{
		{0.1, gap, gap},
		{0.5, 1.5, 2.5},
		{-1, gap, 3},
		{1, 2, 1 << 63},
		{1, 0, gap},
		{-1.25, 0.1, 1234.56},
		{1.5, gap, 3},
		{7, gap, 9},
	})
	days := []string{"2024-03-30T00:00:00+01:00", "2024-03-31T00:00:00+01:00", "2024-04-01T00:00:00+02:00"}
	equal(t, labels(got, 0), days)
	for column, want := range map[string]string{
		"day":   "1969-12-31",
		"naive": "2024-03-01 08:00:00.25",
		"clock": "08:00:00.5",
	} {
		equal(t, mustRead(t, request("single", Options{Time: []string{column}}), path).Time.Label(0), want)
	}
	refused(t, `column "list" holds lists`, request("list", Options{}), path)

	got = mustRead(t, request("y", Options{}), "internal/parquet/testdata/spark.parquet")
	equal(t, []string{got.Time.Label(0), got.Time.Label(299)}, []string{"2024-03-01 00:00:00", "2024-03-13 11:00:00"})
	for i, v := range got.Columns[0].Values {
		equal(t, v, float64(i%7))
	}
}

func TestDamagedParquetIsAnErrorAndNoCrash(t *testing.T) {
	sound, err := os.ReadFile("internal/parquet/testdata/spark.parquet")
	if err != nil {
		t.Fatal(err)
	}
	refused(t, "damaged, cut short", request("y", Options{}), save(t, string(sound[:len(sound)-20])))
	for at := 0; at < len(sound); at += 23 { // Without checksums the numbers may change, but nothing worse.
		changed := slices.Clone(sound)
		changed[at] ^= 1 << (at % 8)
		checkAnyFile(t, save(t, string(changed)), Options{})
	}
	copy(sound[4:], make([]byte, 100))
	refused(t, "damaged, cut short", request("stamp", Options{}), save(t, string(sound)))
}

func TestGzip(t *testing.T) {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte("u;y\n1;2,5\n")); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	equal(t, values(mustRead(t, request("y", Options{}), save(t, packed.String()))), [][]float64{{2.5}})
	refused(t, "damaged or cut short", request("y", Options{}), save(t, packed.String()[:packed.Len()-5]))
}

func realData(t *testing.T, name string) string {
	dir := os.Getenv("GPX_DATA")
	if dir == "" {
		t.Skip("GPX_DATA is unset, so the real data are not read")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join("..", "..", dir)
	}
	return filepath.Join(dir, name)
}

func TestRealFiles(t *testing.T) {
	for _, c := range []struct {
		name, column string
		options      Options
		rows, gaps   int
		first        float64
	}{
		{"silverbox/SNLS80mV.csv", "V2", Options{}, 131072, 0, 0.0093978},
		{"silverbox/paper_train.csv", "u", Options{}, 86825, 0, 0.006147},
		{"silverbox/paper_test.csv", "y", Options{}, 40495, 0, 0.00746253},
		{"sysid/tanks.csv", "Ts", Options{}, 1024, 1023, 4},
		{"sysid/wiener_hammerstein.csv", "yBenchMark", Options{}, 188000, 0, 0.083432},
		{"sysid/ced.csv", "u12", Options{}, 500, 0, 2.1961},
		{"sysid/dryer.dat", "2", Options{}, 1000, 0, 4.7660989},
		{"periodic/co2.csv", "ppm", Options{Time: []string{"month"}}, 612, 5, gap},
		{
			"periodic/co2_mm_mlo.txt",
			"4",
			Options{Time: []string{"1", "2"}, Missing: []string{"-99.99"}},
			719,
			7,
			315.71,
		},
		{"periodic/co2_mm_mlo.txt", "5", Options{Time: []string{"3"}}, 719, 0, 315.71},
		{"periodic/sunspot_year.csv", "2", Options{Time: []string{"1"}, Rows: "3:"}, 322, 0, 38.3},
		{"periodic/tide.csv", "value", Options{}, 14400, 0, 3.209},
	} {
		got := mustRead(t, request(c.column, c.options), realData(t, c.name)).Columns[0].Values
		gaps := 0
		for _, v := range got {
			if math.IsNaN(v) {
				gaps++
			}
		}
		equal(t, fmt.Sprint(c.name, len(got), gaps, got[0]), fmt.Sprint(c.name, c.rows, c.gaps, c.first))
	}
}

// The CSV file is published with five significant digits, and the MAT-file with all.
func TestTanksMATMatchesCSV(t *testing.T) {
	req := request("uEst,yEst,uVal,yVal", Options{})
	got := values(mustRead(t, req, realData(t, "sysid/tanks.mat")))
	for _, column := range got {
		for i, v := range column {
			column[i], _ = strconv.ParseFloat(fmt.Sprintf("%.5g", v), 64)
		}
	}
	equal(t, got, values(mustRead(t, req, realData(t, "sysid/tanks.csv"))))
}
