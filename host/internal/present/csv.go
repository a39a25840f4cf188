package present

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
)

// WriteResult writes the result CSV: a line for each position of a forecast.
func WriteResult(w io.Writer, f *model.Forecast) error {
	columns := resultColumns(f)
	out := newLabelled(w, f.Scope, namesOf(columns))
	out.rows(nil, columns)
	return out.Flush()
}

func namesOf(columns Columns) []string {
	names := make([]string, len(columns))
	for j, c := range columns {
		names[j] = c.Name
	}
	return names
}

// WriteTrajectories writes the trajectories that a forecast keeps: as an array of steps × trajectories ×
// outputs if name ends in .npy, and otherwise as CSV with a column for each.
func WriteTrajectories(ctx context.Context, w io.Writer, name string, f *model.Forecast) error {
	if strings.EqualFold(filepath.Ext(name), ".npy") {
		if err := npy.WriteHeader(w, len(f.Rows), f.Samples, len(f.Outputs)); err != nil {
			return err
		}
		return f.Trajectories.Each(ctx, func(_ int, values linalg.Matrix) error { return npy.WriteValues(w, values.Data) })
	}
	var names []string
	for _, output := range f.OutputColumns() {
		for i := range f.Samples {
			names = append(names, fmt.Sprintf("%s_%d", output.Name, i+1))
		}
	}
	out := newLabelled(w, f.Scope, names)
	err := f.Trajectories.Each(ctx, func(t int, values linalg.Matrix) error {
		out.begin(t)
		for o := range values.Cols {
			for i := range values.Rows {
				out.Float(values.At(i, o))
			}
		}
		out.EndRow()
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// WriteCells writes a table of text as CSV.
func WriteCells(w io.Writer, rows [][]string) error {
	out := table.NewWriter(w)
	for _, row := range rows {
		for _, cell := range row {
			out.Text(cell)
		}
		out.EndRow()
	}
	return out.Flush()
}

// labelled writes CSV whose lines start with the labels of a position's row.
type labelled struct {
	*table.Writer
	scope model.Scope
	cells []string // scratch
}

// newLabelled writes the header.
func newLabelled(w io.Writer, s model.Scope, names []string) *labelled {
	out := &labelled{Writer: table.NewWriter(w), scope: s}
	out.header(nil, names)
	return out
}

func (l *labelled) header(before, names []string) {
	for _, name := range slices.Concat(before, labelHeadings(l.scope.Record.Labels), names) {
		l.Text(name)
	}
	l.EndRow()
}

// rows writes a line for each position, with the same cells before its labels.
func (l *labelled) rows(before []string, columns Columns) {
	for t := range l.scope.Rows {
		for _, cell := range before {
			l.Text(cell)
		}
		l.begin(t)
		for _, c := range columns {
			l.Float(c.Value[t])
		}
		l.EndRow()
	}
}

func (l *labelled) begin(position int) {
	l.cells = appendLabels(l.cells[:0], l.scope.Record.Labels, l.scope.Rows[position])
	for _, cell := range l.cells {
		l.Text(cell)
	}
}
