// Package narxjob holds the GP-NARX commands: from files, through package narx, to files and a summary.
package narxjob

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
)

// Data is a record with the table that labels its rows.
type Data struct {
	narx.Record
	Table *table.Table
}

// Training names the data to learn from.
type Training struct {
	Data    []string `yaml:"data" flag:"arg,path,repeat,required" help:"data files, one for each experiment; - is standard input"`
	Inputs  []string `yaml:"inputs" help:"input columns, by name or number from 1; none for a series on its own"`
	Outputs []string `yaml:"outputs" flag:"required" help:"output columns, by name or number from 1"`
	table.Options
}

// Read reads the training data.
func (t Training) Read(ctx context.Context) (Data, error) {
	columns := slices.Concat(t.Inputs, t.Outputs)
	if len(columns) > narx.MaxColumns {
		return Data{}, fmt.Errorf("%d columns are named, and the limit for a model is %d", len(columns), narx.MaxColumns)
	}
	tab, err := table.Read(ctx, t.Data, table.Request{Options: t.Options, Columns: columns})
	if err != nil {
		return Data{}, err
	}
	for j, c := range tab.Columns {
		if slices.ContainsFunc(tab.Columns[:j], func(earlier table.Column) bool { return earlier.Name == c.Name }) {
			return Data{}, fmt.Errorf("%s: column %q is named twice among the inputs and outputs; give each once, and each its own name", tab.Source, c.Name)
		}
	}
	return Data{narx.NewRecord(tab, len(t.Inputs)), tab}, nil
}

// blank returns rows with no values, numbered from first and timed by the clock, if there is one.
func blank(m *narx.Model, rows, first int, clock *timeaxis.Clock) Data {
	tab := &table.Table{Experiments: []table.Experiment{{To: rows}}}
	for _, c := range m.Columns {
		tab.Columns = append(tab.Columns, table.Column{Name: c.Name, Unit: c.Unit, Values: slices.Repeat([]float64{math.NaN()}, rows)})
	}
	for i := range rows {
		tab.Row = append(tab.Row, first+i)
	}
	if clock != nil {
		tab.Time = clock.Axis()
	}
	return Data{narx.NewRecord(tab, m.Layout.Inputs), tab}
}

// clockAt returns the times from a row on, or nil.
func (d Data) clockAt(row int) *timeaxis.Clock {
	if d.Table.Time == nil {
		return nil
	}
	return new(d.Table.Time.ClockAt(row - 1).Shift(1))
}

// locate puts the file's name, and its own row numbers, into an error about the record.
func (d Data) locate(err error) error {
	if diverged, ok := errors.AsType[*narx.DivergedError](err); ok {
		diverged.Row = d.rowNumber(diverged.Row)
	} else if gap, ok := errors.AsType[*narx.GapError](err); ok {
		gap.Row = d.rowNumber(gap.Row)
	}
	if _, ok := errors.AsType[narx.DataError](err); ok && d.Table.Source != "" {
		return fmt.Errorf("%s: %w", d.Table.Source, err)
	}
	return err
}

// rowNumber returns a sample's data row in its file or, for one that the time column skips, the next.
func (d Data) rowNumber(sample int) int {
	for d.Table.Row[sample] < 0 && sample+1 < len(d.Table.Row) {
		sample++
	}
	return d.Table.Row[sample]
}
