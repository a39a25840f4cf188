// Package parquet reads Apache Parquet files and partitioned folders of them, as pandas, Polars, pyarrow, Spark
// and DuckDB write them.
package parquet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode"

	"github.com/gpx/gpx/host/table/internal/source"
)

// Format is Parquet. Each column of single values is a column; a struct's field is named struct.field.
type Format struct{}

// Detect implements source.Format.
func (Format) Detect(in source.Input) bool {
	// Text may begin with these letters too, but a control byte follows them here.
	head := in.Head(5)
	return len(head) == 5 && string(head[:4]) == "PAR1" && head[4] < ' ' && !unicode.IsSpace(rune(head[4]))
}

// Open implements source.Format.
func (Format) Open(ctx context.Context, in source.Input, settings source.Settings) (*source.File, error) {
	whole := func(use func(*part) error) error { return usePart(in, nil, settings, use) }
	return open(ctx, &source.File{Name: in.Name, Format: "parquet"}, []opener{whole}, settings)
}

// An opener opens a part for as long as use runs.
type opener func(use func(*part) error) error

// A dataset is the rows of its parts, one part after another. It has every column that one of them has.
type dataset struct {
	file    *source.File
	parts   []opener
	columns []heading
	places  map[columnKey]int // in columns
	size    int64             // of the parts
	memory  int64
	topOnly bool
}

func open(ctx context.Context, f *source.File, parts []opener, settings source.Settings) (*source.File, error) {
	d := &dataset{file: f, parts: parts, places: map[columnKey]int{}, memory: settings.Memory}
	d.topOnly = settings.TopOnly
	if err := d.survey(ctx); err != nil {
		return nil, err
	}
	switch {
	case f.MostRows > source.MaxRows && !settings.TopOnly:
		return nil, fmt.Errorf("%s: %w", f.Name, source.ErrManyRows)
	case len(d.columns) == 0:
		return nil, fmt.Errorf("%s: no column holds numbers, times or text", f.Name)
	case settings.NoHeader:
		f.SetHeader(nil, nil, len(d.columns))
	default:
		d.setHeader()
	}
	f.Rows = d.rows
	d.readTop()
	return f, ctx.Err()
}

// survey finds the columns and the number of rows in the parts' footers.
func (d *dataset) survey(ctx context.Context) error {
	holders := map[columnKey]int{} // how many parts have each column
	add := func(p *part) error {
		d.file.MostRows += p.rows
		d.size += p.file.Size()
		for _, c := range p.columns {
			if c.remark != "" {
				d.file.Note("%s", c.remark)
			}
			if c.unreadable {
				d.file.Refuse(c.name, c.remark)
				continue
			}
			if holders[c.columnKey] == 0 {
				d.places[c.columnKey] = len(d.columns)
				d.columns = append(d.columns, c.heading)
			}
			holders[c.columnKey]++
		}
		if len(d.columns) > source.MaxColumns {
			return fmt.Errorf("%s: %w", d.file.Name, source.ErrManyColumns)
		}
		return ctx.Err()
	}
	for _, open := range d.parts {
		if err := open(add); err != nil {
			return err
		}
	}
	for _, c := range d.columns {
		if n := holders[c.columnKey]; n < len(d.parts) {
			d.file.Note("%s: only %d of its %d parts have the column %q, which is empty in the others",
				d.file.Name, n, len(d.parts), c.name)
		}
	}
	return nil
}

func (d *dataset) setHeader() {
	names := make([]string, len(d.columns))
	for j, c := range d.columns {
		names[j] = c.name
	}
	d.file.SetHeader(names, nil, len(names))
	for j, c := range d.columns {
		h := &d.file.Header[j]
		h.Index = c.index
		if c.unit != "" {
			h.Unit = c.unit
		}
		if c.name == storedIndex && len(d.file.Header.Match(unnamedIndex)) == 0 {
			h.Name = unnamedIndex
		}
	}
}

func (d *dataset) emptyRow() *source.Row {
	width := len(d.columns)
	return &source.Row{Cells: make([][]byte, width), Numbers: slices.Repeat([]float64{math.NaN()}, width)}
}

// errEnough ends the use of a part early.
var errEnough = errors.New("no more rows are wanted")

// rows reads the used columns side by side. Lines count on from one part to the next.
func (d *dataset) rows(used []int) source.Rows {
	return func(yield func(*source.Row, error) bool) {
		if err := d.checkGrowth(len(used)); err != nil {
			yield(nil, err)
			return
		}
		lines := 0
		read := func(p *part) error {
			cursors, places := d.cursors(p, used)
			for _, c := range cursors {
				defer c.close()
			}
			r := d.emptyRow()
			for line := 1; line <= p.rows; line++ {
				for k, c := range cursors {
					var err error
					if r.Cells[places[k]], r.Numbers[places[k]], err = c.next(); err != nil {
						return fmt.Errorf("%s row %d, column %q: %w", p.name, line, c.name, err)
					}
				}
				lines++
				r.Line = lines
				if !yield(r, nil) {
					return errEnough
				}
			}
			return nil
		}
		for _, open := range d.parts {
			if err := open(read); errors.Is(err, errEnough) {
				return
			} else if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// checkGrowth refuses chosen columns, whose numbers the caller keeps, if they outgrow the files by more than the limit.
// Millions of like values pack into a few bytes, however small their pages.
func (d *dataset) checkGrowth(columns int) error {
	growth := 8*int64(columns)*int64(d.file.MostRows) - d.size
	if growth <= d.memory || d.topOnly {
		return nil
	}
	return fmt.Errorf("%s: %w", d.file.Name, &source.MemoryError{
		What: fmt.Sprintf("its %d rows", d.file.MostRows), Need: growth, Limit: d.memory,
		Remedy: "read a part with --rows A:B",
	})
}

// cursors returns one for each used column that p has, and that column's place in a row.
func (d *dataset) cursors(p *part, used []int) (cursors []*cursor, places []int) {
	shared := &allowance{limit: d.memory}
	for _, c := range p.columns {
		if j, ok := d.places[c.columnKey]; ok && (used == nil || slices.Contains(used, j)) {
			cursors = append(cursors, p.cursor(c, shared))
			places = append(places, j)
		}
	}
	return cursors, places
}
