// Package parquet reads Apache Parquet files, as pandas, Polars, Spark and DuckDB write them.
package parquet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/gpx/gpx/host/internal/timeaxis"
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

// A column is one that can be read.
type column struct {
	leaf    *pq.Column
	convert converter
}

// Open implements source.Format.
func (Format) Open(_ context.Context, in source.Input, settings source.Settings) (*source.File, error) {
	f := &source.File{Name: in.Name, Format: "parquet"}
	var columns []column
	var names []string
	lz4 := false
	err := guarded(func() error {
		file, err := pq.OpenFile(in, in.Size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
		if err != nil {
			return err
		}
		zones := pandasZones(file)
		for _, group := range file.RowGroups() {
			f.MostRows += int(min(max(group.NumRows(), 0), math.MaxInt32))
		}
		for _, leaf := range leaves(file.Root()) {
			name := strings.Join(leaf.Path(), ".")
			lz4 = lz4 || isLZ4(leaf)
			if convert := converterOf(leaf.Type(), zones[name]); convert != nil && leaf.MaxRepetitionLevel() == 0 {
				columns, names = append(columns, column{leaf, convert}), append(names, name)
				continue
			}
			why := fmt.Sprintf("column %q holds lists or binary data; only numbers, times and text are read", leaf.Path()[0])
			f.Refuse(leaf.Path()[0], why)
			f.Note("%s", why)
		}
		return nil
	})
	switch {
	case err != nil:
	case lz4:
		err = errors.New("LZ4 compression is not read; write the file with snappy or zstd")
	case len(columns) > source.MaxColumns:
		err = source.ErrManyColumns
	case f.MostRows > source.MaxRows && !settings.TopOnly:
		err = source.ErrManyRows
	case len(columns) == 0:
		err = errors.New("no column holds numbers, times or text")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	if settings.NoHeader {
		names = nil
	}
	f.SetHeader(names, nil, len(columns))
	f.Rows = func(used []int) source.Rows { return rows(f, columns, used) }
	f.ReadTop()
	return f, nil
}

// guarded runs the library, which panics on some damaged files.
func guarded(do func() error) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = errors.New("the Parquet file is damaged, cut short or encrypted; write it again")
		}
	}()
	return do()
}

// isLZ4 finds the one codec whose decoder, given a damaged page, takes memory without end.
func isLZ4(c *pq.Column) bool {
	return c.Compression() != nil && slices.Contains([]format.CompressionCodec{format.Lz4, format.Lz4Raw}, c.Compression().CompressionCodec())
}

func leaves(c *pq.Column) (all []*pq.Column) {
	for _, child := range c.Columns() {
		if child.Leaf() {
			all = append(all, child)
		} else {
			all = append(all, leaves(child)...)
		}
	}
	return all
}

// pandasZones returns the zones of time columns. Parquet keeps only UTC, so pandas notes them beside the data.
func pandasZones(file *pq.File) map[string]*time.Location {
	var pandas struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Metadata struct{ Timezone string }
		}
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas) // Without it, times are shown in UTC.
	zones := map[string]*time.Location{}
	for _, c := range pandas.Columns {
		zones[c.Name], _ = timeaxis.LoadZone(c.Metadata.Timezone)
	}
	return zones
}

// rows reads the used columns side by side.
func rows(f *source.File, columns []column, used []int) source.Rows {
	return func(yield func(*source.Row, error) bool) {
		cursors := map[int]*cursor{}
		for j, c := range columns {
			if used == nil || slices.Contains(used, j) {
				cursors[j] = &cursor{pages: c.leaf.Pages()}
				defer cursors[j].close()
			}
		}
		r := &source.Row{Cells: make([][]byte, len(columns)), Numbers: slices.Repeat([]float64{math.NaN()}, len(columns))}
		readRow := func() error {
			for j, c := range cursors {
				v, err := c.next()
				if err != nil {
					return err
				}
				if r.Cells[j], r.Numbers[j] = r.Cells[j][:0], math.NaN(); !v.IsNull() {
					r.Cells[j], r.Numbers[j] = columns[j].convert(r.Cells[j], v)
				}
			}
			return nil
		}
		for r.Line = 1; r.Line <= f.MostRows; r.Line++ {
			if err := guarded(readRow); err != nil {
				yield(nil, fmt.Errorf("%s: %w", f.Place(r.Line), err))
				return
			}
			if !yield(r, nil) {
				return
			}
		}
	}
}

// A cursor gives a column's values one by one, and holds one page at a time.
type cursor struct {
	pages  pq.Pages
	page   pq.Page
	values pq.ValueReader // of page, or nil once they are read
	buffer [64]pq.Value
	unread []pq.Value
}

func (c *cursor) next() (v pq.Value, err error) {
	for len(c.unread) == 0 {
		if c.values == nil {
			pq.Release(c.page)
			if c.page, err = c.pages.ReadPage(); err != nil {
				return v, err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer[:])
		if c.unread = c.buffer[:n]; errors.Is(err, io.EOF) || n == 0 && err == nil {
			c.values = nil
		} else if err != nil {
			return v, err
		}
	}
	v, c.unread = c.unread[0], c.unread[1:]
	return v, nil
}

func (c *cursor) close() { _ = c.pages.Close() }
