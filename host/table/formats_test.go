package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/gpx/gpx/host/table/internal/xlsx"
)

type sheet struct {
	name string
	rows [][]any
}

func saveWorkbook(t *testing.T, sheets ...sheet) string {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	twoDecimals, err := book.NewStyle(&excelize.Style{NumFmt: 2})
	must(err)
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		must(err)
		must(book.SetColStyle(s.name, "C", twoDecimals))
		for i, row := range s.rows {
			must(book.SetSheetRow(s.name, fmt.Sprint("B", i+2), &row))
		}
	}
	path := filepath.Join(t.TempDir(), "log.xlsx")
	must(book.SaveAs(path))
	return path
}

func TestWorkbook(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2024, 2, 29, 23, minute, 0, 0, time.UTC) }
	notes := sheet{"Notes", [][]any{{"Recorded in bay 2"}}}
	train := sheet{"Train", [][]any{{"Rig 4"}, {}, {"when", "u", "y"}, {at(50), 1.234, "2,5"}, {at(60), 0.123456789012345}, {at(70), -1e-9, "3,5"}}}
	got := mustRead(t, request("u,y", Options{Time: []string{"when"}}), saveWorkbook(t, notes, train))
	equal(t, values(got), [][]float64{{1.234, 0.123456789012345, -1e-9}, {2.5, gap, 3.5}})
	equal(t, labels(got, 0), []string{"2024-02-29 23:50:00", "2024-03-01 00:00:00", "2024-03-01 00:10:00"})

	two := saveWorkbook(t, train, sheet{"Test", [][]any{{"u", "y"}, {7, 8}, {9, "x"}}})
	refused(t, `("Train", "Test"); choose one with --sheet`, request("u", Options{}), two)
	refused(t, `did you mean "Test"`, request("u", Options{Sheet: "tset"}), two)
	refused(t, `sheet "Test" row 4, column "y"`, request("y", Options{Sheet: "3"}), two)
	equal(t, values(mustRead(t, request("u", Options{Sheet: "test"}), two)), [][]float64{{7, 9}})

	text := saveWorkbook(t, sheet{"Text", [][]any{{"u", "y"}, {"1,5", "1.000"}, {"2,5", "1.077"}}})
	refused(t, `"1.000" is ambiguous`, request("y", Options{}), text)
}

func TestWorkbookPastTheLimitIsNotUnpacked(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: xlsx.MaxBytes + 1})
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	refused(t, "512 MiB", request("y", Options{}), save(t, packed.String()))
	refused(t, "damaged", request("y", Options{}), save(t, packed.String()[:40]))
}

func TestMAT(t *testing.T) {
	const path = "internal/matfile/testdata/v7.mat"
	got := mustRead(t, request("U,row,tall_2,wide_2,run.log.y,low", Options{Missing: []string{"-99.99"}, Time: []string{"tall_1"}}), path)
	equal(t, values(got), [][]float64{{0.5, -1.25, 1e-3, gap}, {1, 2, 3, 4}, {10, 20, 30, 40}, {10, 20, 30, 40}, {4, 3, 2, 1}, {0.5, gap, 2, 3}})
	refused(t, "u has length 4 and Ts 1", request("u,Ts", Options{}), path)
	refused(t, `"cells" is a cell array`, request("cells", Options{}), path)
	refused(t, "holds 2 signals", request("tall", Options{}), path)
	got = mustRead(t, request("y", Options{Names: []string{"u", "y"}}), "internal/matfile/testdata/matrix.mat")
	equal(t, values(got), [][]float64{{10, 20, 30, 40}})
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
		{"periodic/co2_mm_mlo.txt", "4", Options{Time: []string{"1", "2"}, Missing: []string{"-99.99"}}, 719, 7, 315.71},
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
