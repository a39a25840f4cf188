package series

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table"
)

// Data is one evenly spaced series, with what labels its rows.
type Data struct {
	Source string // the file, as messages name it
	table.Column
	Rows []int          // the data row of each value in its file; −1 where the time column skips it
	Time *timeaxis.Axis // may be nil
	// Excerpt says that the rows were picked from a longer file, and so keep their numbers in it.
	Excerpt bool
}

// Read reads one column of a file.
func Read(ctx context.Context, path, column string, options table.Options) (*Data, error) {
	t, err := table.Read(ctx, []string{path}, table.Request{Options: options, Columns: []string{column}})
	if err != nil {
		return nil, err
	}
	if len(t.Experiments) > 1 {
		return nil, fmt.Errorf("%s holds %d experiments, and a series model takes one; pick it with --rows", t.Source, len(t.Experiments))
	}
	return &Data{t.Source, t.Columns[0], t.Row, t.Time, options.Rows != ""}, nil
}

// blank returns count rows with no values yet, numbered from first and timed by the clock, if any.
func blank(column table.Column, first, count int, clock *timeaxis.Clock) *Data {
	d := &Data{Column: table.Column{Name: column.Name, Unit: column.Unit}, Rows: every(1, first, first+count)}
	if clock != nil {
		d.Time = clock.Axis()
	}
	return d
}

// following returns the count rows after the last.
func (d *Data) following(count int) *Data {
	n := len(d.Rows)
	var clock *timeaxis.Clock
	if d.Time != nil {
		clock = new(d.Time.ClockAt(n - 1).Shift(1))
	}
	return blank(d.Column, d.Rows[n-1]+1, count, clock)
}
