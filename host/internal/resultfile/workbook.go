package resultfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"
)

// workbook is an xlsx file of one sheet. Text is stored as text, so that none is a formula.
type workbook struct {
	to     io.Writer
	file   *excelize.File
	sheet  *excelize.StreamWriter
	styles map[int]int // by the length of a time's label
	row    []any       // as the library takes it
	rows   int
	err    error
}

func newWorkbook(w io.Writer) *workbook {
	b := &workbook{to: w, file: excelize.NewFile(), styles: map[int]int{}}
	b.sheet, b.err = b.file.NewStreamWriter(b.file.GetSheetName(0))
	return b
}

func (b *workbook) Text(s string) { b.row = append(b.row, s) }

func (b *workbook) Int(n int) { b.row = append(b.row, n) }

func (b *workbook) Float(v float64) {
	switch {
	case math.IsNaN(v):
		b.row = append(b.row, nil)
	case math.IsInf(v, 0):
		b.Text(fmt.Sprint(v))
	default:
		b.row = append(b.row, v)
	}
}

// firstDate is the first that all spreadsheet programs count alike.
var firstDate = time.Date(1900, time.March, 1, 0, 0, 0, 0, time.UTC)

func (b *workbook) Time(label string) {
	if t, ok := wallClock(label); ok && !t.Before(firstDate) {
		b.row = append(b.row, excelize.Cell{StyleID: b.style(len(label)), Value: t})
	} else if v, err := strconv.ParseFloat(label, 64); err == nil {
		b.Float(v)
	} else {
		b.Text(label)
	}
}

// style shows as much of a time as a label of that length does.
func (b *workbook) style(length int) int {
	const longest = "yyyy-mm-dd hh:mm:ss.000"
	if _, made := b.styles[length]; !made && b.err == nil {
		style := &excelize.Style{CustomNumFmt: new(longest[:min(length, len(longest))])}
		b.styles[length], b.err = b.file.NewStyle(style)
	}
	return b.styles[length]
}

func (b *workbook) EndRow() {
	const width = 19 // A date that does not fit its column shows as ####.
	b.rows++
	if b.rows > excelize.TotalRows || len(b.row) > excelize.MaxColumns {
		tooLarge := fmt.Errorf("a sheet holds %d rows of %d columns, and the result is larger; write .csv or .parquet",
			excelize.TotalRows, excelize.MaxColumns)
		b.err = cmp.Or(b.err, tooLarge)
	}
	if b.err == nil && b.rows == 1 {
		b.err = b.sheet.SetColWidth(1, len(b.row), width)
	}
	if b.err == nil {
		b.err = b.sheet.SetRow("A"+strconv.Itoa(b.rows), b.row)
	}
	b.row = b.row[:0]
}

func (b *workbook) Flush() error {
	if b.err == nil {
		b.err = b.sheet.Flush()
	}
	if b.err == nil {
		b.err = b.file.Write(b.to)
	}
	return errors.Join(b.err, b.file.Close())
}
