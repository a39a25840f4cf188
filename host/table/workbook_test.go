package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	train := sheet{"Train", [][]any{
		{"Rig 4"},
		{},
		{"when", "u", "y"},
		{at(50), 1.234, "2,5"},
		{at(60), 0.123456789012345},
		{at(70), -1e-9, "3,5"},
	}}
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
	header := &zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: xlsx.MaxBytes + 1}
	_, err := archive.CreateRaw(header)
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	refused(t, "512 MiB", request("y", Options{}), save(t, packed.String()))
	refused(t, "damaged", request("y", Options{}), save(t, packed.String()[:40]))
}

// parts are the XML of a workbook with one sheet.
type parts struct{ rows, settings, format, strings string }

func (p parts) pack(t testing.TB, method uint16) string {
	files := map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/sheet.xml"/>` +
			`<Relationship Id="b" Type="x/styles" Target="styles.xml"/><Relationship Id="c" Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook>` + p.settings + `<sheets><sheet name="log" r:id="a"/></sheets></workbook>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='` + p.format + `'/></numFmts>` +
			`<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/strings.xml": `<sst><si><t>t</t></si><si><r><t>y_x000D_</t></r><rPh><t>wai</t></rPh></si>` + p.strings + `</sst>`,
		"xl/sheet.xml":   `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>` + p.rows + `</sheetData></worksheet>`,
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		if err == nil {
			_, err = io.WriteString(w, files[name])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func (p parts) save(t testing.TB) string { return save(t, p.pack(t, zip.Store)) }

// sheetRows writes a row for each time, in the workbook's one number format, beside the XML of a cell's content.
func sheetRows(content string, times ...float64) (rows string) {
	for _, t := range times {
		rows += fmt.Sprintf(`<row><c s="1"><v>%v</v></c><c>%s</c></row>`, t, content)
	}
	return rows
}

func TestNumberFormatsTellDates(t *testing.T) {
	for _, c := range []struct {
		format, settings string
		times            []float64
		want             string
	}{
		{"yyyymmdd", "", []float64{45351, 45352}, "2024-02-29|2024-03-01"},
		{`[$-407]mmm\ yy;@`, "", []float64{45323, 45352}, "2024-02-01|2024-03-01"},
		{"d", `<workbookPr date1904="1"/>`, []float64{43889, 43890}, "2024-02-29|2024-03-01"},
		{"mmmm", "", []float64{1, 32, 61}, "1900-01-01|1900-02-01|1900-03-01"},
		{"hh:mm:ss.00", "", []float64{45352.25, 45352.5}, "2024-03-01 06:00:00|2024-03-01 12:00:00"},
		{"[h]:mm", "", []float64{0.75, 1, 1.25}, "18:00:00|24:00:00|30:00:00"},
		{`0.00" m3/24h"`, "", []float64{45351, 45352}, "45351|45352"},
		{`[Red]0.0E+00\ \d`, "", []float64{1, 2}, "1|2"},
		{`General" days"`, "", []float64{1, 2}, "1|2"},
	} {
		path := parts{rows: sheetRows("<v>1</v>", c.times...), format: c.format, settings: c.settings}.save(t)
		equal(t, strings.Join(labels(mustRead(t, request("y", Options{Time: []string{"t"}}), path), 0), "|"), c.want)
	}
}

func TestFormulas(t *testing.T) {
	const onLoad = `<calcPr fullCalcOnLoad="1"/>`
	y, zero, two := request("y", Options{}), sheetRows("<f>A2</f><v>0</v>", 1), sheetRows("<f>A2</f><v>2</v>", 2)
	for _, p := range []parts{
		{rows: sheetRows("<f>A2</f>", 1, 2)},
		{rows: sheetRows("<f>A2</f><v/>", 1) + two},
		{rows: zero + sheetRows("<v>5</v>", 2), settings: onLoad},
	} {
		refused(t, `row 2, column "y": the formula has no saved result`, y, p.save(t))
		equal(t, values(mustRead(t, request("t", Options{}), p.save(t))), [][]float64{{1, 2}})
	}
	equal(t, values(mustRead(t, y, parts{rows: zero + zero}.save(t))), [][]float64{{0, 0}})
	equal(t, values(mustRead(t, y, parts{rows: zero + two, settings: onLoad}.save(t))), [][]float64{{0, 2}})
	emptyString := `<row><c><v>3</v></c><c t="str"><f>""</f><v></v></c></row>`
	equal(t, values(mustRead(t, y, parts{rows: two + emptyString}.save(t))), [][]float64{{2, gap}})
}

func TestHiddenRowsAreReadAndReported(t *testing.T) {
	rows := strings.Replace(sheetRows("<v>7</v>", 1, 2, 3), "<row>", `<row hidden="1">`, 2) + `<row hidden="1"/>`
	got := mustRead(t, request("t", Options{}), parts{rows: rows}.save(t))
	equal(t, values(got), [][]float64{{1, 2, 3}})
	noted(t, got, "hidden or filtered rows (2)")
}

// Each of these goes on past the point of refusal with XML that would fail otherwise, or never be missed.
func TestHugeStructuresAreRefusedAtTheirLimits(t *testing.T) {
	for want, p := range map[string]parts{
		"row 1: the workbook is damaged": {
			rows: strings.Repeat("<a>", 65) + strings.Repeat("</a>", 65) + sheetRows("<v>1</v>", 1),
		},
		"row 2: more than 4096 columns":  {rows: "<row>" + strings.Repeat("<c/>", 20_000) + "<"},
		"row 2: the workbook is damaged": {rows: sheetRows("<v>"+strings.Repeat("1", 2<<20)+"</v>", 1)},
		"row 2: a row of more than": {
			rows:    "<row>" + strings.Repeat(`<c t="s"><v>2</v></c>`, 4000) + "</row>",
			strings: "<si><t>" + strings.Repeat("a", 1e5) + "</t></si>",
		},
		"row 3: the workbook is damaged": {
			rows: sheetRows("<v>1</v>", 1, 2) + `<row r="2000000000"><c><v>1</v></c></row>`,
		},
	} {
		refused(t, want, request("y", Options{}), p.save(t))
	}
}

func TestNoFlippedBitGivesOtherNumbers(t *testing.T) {
	rows := sheetRows("<v>1.5</v>", 45351) + sheetRows("<v>-2</v>", 45352)
	sound := []byte(parts{rows: rows, format: "yyyy-mm-dd"}.pack(t, zip.Deflate))
	path := save(t, string(sound))
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	write := func(at int, b byte) {
		if _, err := file.WriteAt([]byte{b}, int64(at)); err != nil {
			t.Fatal(err)
		}
	}
	refusals := 0
	const want = "[[1.5 -2]] [2024-02-29 2024-03-01]"
	for at, b := range sound {
		for bit := range 8 {
			write(at, b^1<<bit)
			if got, err := Read(t.Context(), []string{path}, request("y", Options{})); err != nil {
				refusals++
			} else if got.Time == nil || fmt.Sprint(values(got), labels(got, 0)) != want {
				t.Errorf("bit %d of byte %d gives %v at %v", bit, at, values(got), got.Time)
			}
		}
		write(at, b)
	}
	if refusals < 2*len(sound) {
		t.Errorf("only %d flips in %d bytes were refused", refusals, len(sound))
	}
}

// FuzzWorkbook changes the XML, as the checksums would stop almost any change to the packed file.
func FuzzWorkbook(f *testing.F) {
	f.Add(sheetRows("<v>1.5</v>", 45351, 45352, 45354), `<workbookPr date1904="1"/>`, `yyyy\-mm"x"[Red]`, "", false)
	f.Add(sheetRows("<f>A1</f><v>0</v>", 0.5, 1.5), `<calcPr fullCalcOnLoad="1"/>`, "[h]:mm", "", true)
	f.Add(
		`<row r="4" hidden="1"><c r="A4" t="s"><v>2</v></c><c r="B4" t="inlineStr"><is><t>1,5</t></is></c><c r="AA4" t="b"><v>1</v></c></row>`,
		`<sheet name="b" state="hidden" r:id="c"/>`,
		"0.0",
		"<si><t>2024-01-01 10:00 CET</t></si>",
		true,
	)
	path := filepath.Join(f.TempDir(), "log.xlsx")
	f.Fuzz(func(t *testing.T, rows, settings, format, shared string, timed bool) {
		content := []byte(parts{rows, settings, format, shared}.pack(t, zip.Store))
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		var o Options
		if timed {
			o.Time = []string{"1"}
		}
		checkAnyFile(t, path, o)
	})
}
