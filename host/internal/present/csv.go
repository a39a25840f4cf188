package present

import (
	"bufio"
	"bytes"
	"cmp"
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
	"github.com/gpx/gpx/sdk/parallel"
)

// WriteResult writes the result CSV: a line for each position of a forecast.
func WriteResult(ctx context.Context, w io.Writer, f *model.Forecast, workers int) error {
	return writeLines(ctx, w, workers, nil, []lines{{scope: f.Scope, columns: resultColumns(f)}})
}

// lines are those of each position of a scope, with the same cells before its labels.
type lines struct {
	before  []string
	scope   model.Scope
	columns Columns
}

// writeLines formats lines on all workers, and writes them in order under the header of the first.
func writeLines(ctx context.Context, w io.Writer, workers int, before []string, all []lines) error {
	const partLines = 512
	type part struct {
		*lines
		from, to int
	}
	var parts []part
	for i := range all {
		for from, count := 0, len(all[i].scope.Rows); from < count; from += partLines {
			parts = append(parts, part{&all[i], from, min(from+partLines, count)})
		}
	}
	whole := bufio.NewWriterSize(w, 64<<10) // Its first error sticks until Flush.
	if len(all) > 0 {
		_ = newLabelled(whole, all[0].scope, before, namesOf(all[0].columns)).Flush()
	}
	texts := make([]bytes.Buffer, max(min(workers, len(parts)), 1))
	writers := make([]labelled, len(texts))
	for i := range writers {
		writers[i].Writer = table.NewWriter(&texts[i])
	}
	err := parallel.Ordered(ctx, len(writers), len(parts), func(worker, i int) error {
		out, p := &writers[worker], parts[i]
		out.scope = p.scope
		out.rows(p.before, p.columns, p.from, p.to)
		return out.Flush()
	}, func(worker, _ int) {
		_, _ = whole.Write(texts[worker].Bytes())
		texts[worker].Reset()
	})
	return cmp.Or(err, whole.Flush())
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
	out := newLabelled(w, f.Scope, nil, names)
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
func newLabelled(w io.Writer, s model.Scope, before, names []string) *labelled {
	out := &labelled{Writer: table.NewWriter(w), scope: s}
	for _, name := range slices.Concat(before, labelHeadings(s.Record.Labels), names) {
		out.Text(name)
	}
	out.EndRow()
	return out
}

// rows writes a line for each position in a range, with the same cells before its labels.
func (l *labelled) rows(before []string, columns Columns, from, to int) {
	for t := from; t < to; t++ {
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
