package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
)

// A file is an open table in any format.
type file struct {
	layout
	source     string // as messages name it
	format     string
	sheet      string
	separator  byte // of text
	req        Request
	sample     *sample           // nil in a MATLAB file
	dataSample []record          // the sample's data rows
	mostRows   int               // a bound on the rows, or 0
	unreadable map[string]string // by folded name, why a MATLAB variable is no column
	notes      []string
	skipped    int // lines that walk passed over

	// start begins to read the rows. Only the columns used need values; nil is all.
	start   func(used []int) (nextRecord, error)
	closers []func() error
}

func openFile(ctx context.Context, path string, req Request) (*file, error) {
	in, err := openInput(ctx, path)
	if err != nil {
		return nil, err
	}
	var f *file
	format, err := in.format()
	switch format {
	case formatText:
		f, err = openText(in, req)
	case formatXLSX:
		f, err = openWorkbook(in, req)
	case formatMAT:
		f, err = openMAT(in, req)
	}
	if err != nil {
		_ = in.close()
		return nil, err
	}
	f.closers = append(f.closers, in.close)
	return f, nil
}

func (f *file) close() {
	for _, c := range f.closers {
		_ = c() // Nothing was written.
	}
}

// place names a line as the user's editor does.
func (f *file) place(line int) string {
	if f.format == formatText {
		return fmt.Sprintf("%s line %d", f.source, line)
	}
	return fmt.Sprintf("%s row %d", f.source, line)
}

// text returns a cell as written, and a MATLAB number as text.
func (r *record) text(j int) []byte {
	switch {
	case r.numbers == nil:
		return r.cell(j)
	case math.IsNaN(r.numbers[j]):
		return nil
	}
	return strconv.AppendFloat(nil, r.numbers[j], 'f', -1, 64)
}

// A dataRow is a record that is a sample.
type dataRow struct {
	*record
	index int    // from 0
	label string // its experiment
}

// walk visits the data rows that Options.Rows selects. The labels are in column experiment, unless that is -1.
func (f *file) walk(ctx context.Context, used []int, experiment int, visit func(dataRow) error) error {
	next, err := f.start(used)
	if err != nil {
		return err
	}
	from, to, _ := parseRows(f.req.Rows)
	var row dataRow
	emit := func(r *record) (err error) {
		if row.record = r; row.index >= from && row.index < to {
			err = visit(row)
		}
		row.index++
		return err
	}
	var blanks, firstBlank int // the empty rows since the last sample
	for count := 0; row.index < to; count++ {
		if count%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		r, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if r.line < f.dataLine || r.comment && !f.isLabelled(r) || f.isSpacer(r) {
			f.skipped++
			continue
		}
		if r.numbers == nil && r.filled() == 0 && (len(f.header) > 1 || !r.quoted) {
			if blanks++; blanks == 1 {
				firstBlank = r.line
			}
			continue
		}
		label := row.label
		if experiment >= 0 && len(r.text(experiment)) > 0 && string(r.text(experiment)) != label {
			label = string(r.text(experiment))
		}
		// The time column, or a new label, tells what the empty rows were.
		if len(f.req.Time) > 0 || f.req.BlankRows == "skip" || label != row.label {
			f.skipped, blanks = f.skipped+blanks, 0
		} else if blanks > 0 && f.req.BlankRows == "" {
			return fmt.Errorf("%s is empty, which is ambiguous: a missing sample, or only spacing; give --blank-rows gap or --blank-rows skip", f.place(firstBlank))
		}
		for ; blanks > 0; blanks-- {
			if err := emit(&record{line: firstBlank}); err != nil {
				return err
			}
		}
		if row.label = label; row.index < to {
			if err := f.checkRow(r, row.index, used); err != nil {
				return err
			}
		}
		if err := emit(r); err != nil {
			return err
		}
	}
	f.skipped += blanks
	if row.index == 0 {
		return fmt.Errorf("%s has no data rows", f.source)
	}
	if row.index <= from || row.index < to && to != math.MaxInt {
		return fmt.Errorf("%s has %d data rows, so --rows %s goes past its end", f.source, row.index, f.req.Rows)
	}
	return nil
}

// isSpacer reports whether r is an empty line that cannot be a sample, which would have separators.
func (f *file) isSpacer(r *record) bool {
	return len(r.cells) == 1 && len(r.cells[0]) == 0 && f.format == formatText && len(f.header) > 1
}

// isLabelled reports whether a row that starts like a comment is a sample whose first, text, cell starts so.
func (f *file) isLabelled(r *record) bool {
	values, texts := f.sample.count(*r)
	return !f.sample.isValueColumn(0) && len(r.cells) >= f.minCells && values > 0 && texts == 0 && f.separator != ' '
}

// checkRow refuses a row whose cells may stand in the wrong columns, or that sums up the others.
func (f *file) checkRow(r *record, index int, used []int) error {
	if r.numbers != nil {
		return nil
	}
	if first := slices.IndexFunc(r.cells, func(c []byte) bool { return len(c) > 0 }); first >= 0 && f.isSummary(r, first) {
		return fmt.Errorf("%s is a summary (%q), not a sample; delete it, or stop before it with --rows :%d", f.place(r.line), r.cells[first], index)
	}
	if f.format != formatText {
		return nil
	}
	if len(r.cells) < f.minCells {
		return fmt.Errorf("%s has only %d of %d cells; complete it (NaN marks a gap), or stop before it with --rows :%d",
			f.place(r.line), len(r.cells), len(f.header), index)
	}
	if r.filled() <= f.maxCells {
		return nil
	}
	// Remarks in an unused last column may hold the separator.
	if last := len(f.header) - 1; !slices.Contains(used, last) && !f.sample.isValueColumn(last) && f.sample.kind(r.cell(last)) == textCell {
		return nil
	}
	return fmt.Errorf("%s has %d cells, and the table has %d columns; quote cells that hold the separator, or give --separator or --header",
		f.place(r.line), r.filled(), len(f.header))
}

// isSummary reports whether cell j says Total or the like, in a column whose samples do not.
func (f *file) isSummary(r *record, j int) bool {
	cell := r.cells[j]
	return cell[0] >= 'A' && len(cell) < 16 && bytes.IndexByte([]byte("gstmac"), cell[0]|0x20) >= 0 && summary.Match(cell) &&
		len(f.dataSample) > 0 && !summary.Match(f.dataSample[0].cell(j))
}
