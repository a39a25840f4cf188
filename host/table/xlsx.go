package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/gpx/gpx/sdk/suggest"
)

// maxWorkbookPart bounds the parts that excelize parses whole, such as the styles.
const maxWorkbookPart = 16 << 20

// openWorkbook opens the sheet that the user named, or the only one that can be meant.
func openWorkbook(in *input, req Request) (*file, error) {
	if err := checkWorkbookSize(in); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(in.reader(), excelize.Options{UnzipSizeLimit: MaxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookPart})
	if err != nil {
		if book != nil {
			book.Close()
		}
		return nil, notWorkbook(in.name)
	}
	f, err := chooseSheet(book, in.name, req)
	if err != nil {
		book.Close()
		return nil, err
	}
	f.closers = append(f.closers, book.Close)
	return f, nil
}

func notWorkbook(name string) error {
	return fmt.Errorf("%s is a zip file but no xlsx workbook, or is damaged; save it as xlsx or CSV", name)
}

// checkWorkbookSize reads only the zip's directory. archive/zip holds each part to the size stated there.
func checkWorkbookSize(in *input) error {
	tooLarge := fmt.Errorf("%s is larger, unpacked, than the limits of %d MiB for a workbook and %d MiB for its formats; save the sheet as CSV",
		in.name, MaxWorkbookBytes>>20, maxWorkbookPart>>20)
	if in.size > MaxWorkbookBytes {
		return tooLarge
	}
	archive, err := zip.NewReader(in, in.size)
	if err != nil {
		return notWorkbook(in.name)
	}
	var total uint64
	for _, part := range archive.File {
		size, name := part.UncompressedSize64, strings.ToLower(part.Name)
		parsedWhole := strings.Contains(name, "styles") || strings.Contains(name, "workbook.xml") || strings.Contains(name, "theme")
		if total += size; size > MaxWorkbookBytes || total > MaxWorkbookBytes || parsedWhole && size > maxWorkbookPart {
			return tooLarge
		}
	}
	return nil
}

func chooseSheet(book *excelize.File, name string, req Request) (*file, error) {
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return nil, notWorkbook(name)
	}
	if req.Sheet != "" {
		for _, sheet := range sheets {
			if fold(sheet) == fold(req.Sheet) {
				return openSheet(book, name, sheet, req)
			}
		}
		if n, ok := columnNumber(req.Sheet); ok && n >= 1 && n <= len(sheets) {
			return openSheet(book, name, sheets[n-1], req)
		}
		return nil, fmt.Errorf("%s: %w", name, suggest.Unknown("sheet", req.Sheet, sheets))
	}
	var chosen *file
	var fitting []string
	for _, sheet := range sheets {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		f, err := openSheet(book, name, sheet, req)
		switch {
		case len(sheets) == 1:
			return f, err
		case err != nil && f != nil && f.sample.valueWidth > 0: // It may be the one meant.
			fitting = append(fitting, sheet)
		case err == nil && f.sample.valueWidth > 0 && req.fits(f.header):
			chosen, fitting = f, append(fitting, sheet)
		}
	}
	switch {
	case len(fitting) == 1 && chosen == nil:
		return openSheet(book, name, fitting[0], req)
	case len(fitting) == 1:
		return chosen, nil
	case len(fitting) > 1:
		return nil, fmt.Errorf("%s has several sheets with data (%s); choose one with --sheet", name, listNames(fitting))
	}
	for _, sheet := range sheets { // so that the error names the missing column
		if f, err := openSheet(book, name, sheet, req); err == nil && f.sample.valueWidth > 0 && !req.fits(f.header) {
			return f, nil
		}
	}
	return nil, fmt.Errorf("%s has no visible sheet with numbers; choose one of %s with --sheet", name, listNames(sheets))
}

// openSheet returns the file with an error too, if the fault is in the layout.
func openSheet(book *excelize.File, name, sheet string, req Request) (*file, error) {
	f := &file{source: fmt.Sprintf("%s sheet %q", name, sheet), format: formatXLSX, sheet: sheet, req: req}
	dates, err := findDateColumns(book, sheet)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.source, err)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	open := func() (*sheetReader, error) {
		rows, err := book.Rows(sheet)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.source, err)
		}
		return &sheetReader{file: f, rows: rows, dates: dates, epoch: epoch}, nil
	}
	f.start = func([]int) (nextRecord, error) {
		s, err := open()
		if err != nil {
			return nil, err
		}
		f.closers = append([]func() error{s.rows.Close}, f.closers...)
		return s.next, nil
	}
	s, err := open()
	if err != nil {
		return nil, err
	}
	defer s.rows.Close()
	f.sample = takeSample(s.next, 0, req.Options)
	return f, f.findLayout(f.sample)
}

// A sheetReader reads a sheet's stored values, not the rounded ones that it shows.
type sheetReader struct {
	file   *file
	rows   *excelize.Rows
	dates  map[int]bool // the columns whose numbers count days from epoch
	epoch  time.Time
	record record
}

func (s *sheetReader) next() (*record, error) {
	r := &s.record
	*r = record{line: r.line + 1, cells: r.cells[:0]}
	more := s.rows.Next()
	err := s.rows.Error()
	if !more && err == nil {
		return nil, io.EOF
	}
	var cells []string
	if err == nil {
		cells, err = s.rows.Columns(excelize.Options{RawCellValue: true})
	}
	if err == nil && len(cells) > MaxColumns {
		err = errManyColumns
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.file.place(r.line), err)
	}
	for j, text := range cells {
		cell := bytes.TrimSpace([]byte(text))
		if s.dates[j] {
			if days, ok := parsePlain(cell, '.'); ok && days >= 0 && days < 3e6 {
				cell = s.date(days)
			}
		}
		r.cells = append(r.cells, cell)
	}
	r.comment = isComment(r.cell(0))
	return r, nil
}

// date writes out a count of days, to the millisecond that a spreadsheet keeps.
func (s *sheetReader) date(days float64) []byte {
	layout := "2006-01-02 15:04:05.999"
	if days < 1 {
		layout = "15:04:05.999"
	} else if days == math.Trunc(days) {
		layout = time.DateOnly
	}
	return time.UnixMilli(s.epoch.UnixMilli()+int64(math.Round(days*86400e3))).UTC().AppendFormat(nil, layout)
}

var shownAsDate = regexp.MustCompile(`(?i)\d[-/:]\d|\d\.\d\d?\.\d|\d[年月]|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

// findDateColumns compares the top rows as stored and as shown. A date is stored as
// a number, and excelize gives a cell's format only by loading the whole sheet.
func findDateColumns(book *excelize.File, sheet string) (map[int]bool, error) {
	stored, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	shown, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer shown.Close()
	votes := map[int]int{} // per column, dates less other numbers
	for cells := 0; cells < sampleCells/10 && stored.Next() && shown.Next(); {
		// The reading proper reports any error.
		values, _ := stored.Columns(excelize.Options{RawCellValue: true})
		texts, _ := shown.Columns()
		cells += len(values)
		for j, value := range values[:min(len(values), len(texts))] {
			if _, ok := parsePlain([]byte(value), '.'); ok && shownAsDate.MatchString(texts[j]) {
				votes[j]++
			} else if ok {
				votes[j]--
			}
		}
	}
	dates := map[int]bool{}
	for j, v := range votes {
		dates[j] = v > 0
	}
	return dates, nil
}
