package present

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
)

// WriteResult writes the result: a line for each position of a forecast.
func WriteResult(ctx context.Context, w resultfile.Cells, f *model.Forecast, workers int) error {
	all := lines{scope: f.Scope, columns: resultColumns(f)}
	all.head(w, nil)
	return writeLines(ctx, w, workers, []lines{all})
}

// lines are those of each position of a scope, with the same cells before its labels.
type lines struct {
	before  []string
	scope   model.Scope
	columns Columns
	// terms, unless it is nil, holds a last cell for each position, of text.
	terms []string
}

// head writes their header.
func (l lines) head(w resultfile.Cells, before []string) {
	names := namesOf(l.columns)
	if l.terms != nil {
		names = append(names, "terms")
	}
	newLabelled(w, l.scope, before, names)
}

// writeLines writes lines in order.
func writeLines(ctx context.Context, w resultfile.Cells, workers int, all []lines) error {
	if text, isText := w.(resultfile.Text); isText {
		return writeText(ctx, text, workers, all)
	}
	for _, l := range all {
		out := labelled{w, l.scope}
		if out.rows(&l, 0, len(l.scope.Rows)); ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

// writeText formats lines on all workers.
func writeText(ctx context.Context, w resultfile.Text, workers int, all []lines) error {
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
	if err := w.Flush(); err != nil {
		return err
	}
	whole := bufio.NewWriterSize(w.To, 64<<10) // Its first error sticks until Flush.
	texts := make([]bytes.Buffer, max(min(workers, len(parts)), 1))
	writers := make([]labelled, len(texts))
	for i := range writers {
		writers[i].Cells = resultfile.NewText(&texts[i], w.Separator)
	}
	err := parallel.Ordered(ctx, len(writers), len(parts), func(worker, i int) error {
		out, p := &writers[worker], parts[i]
		out.scope = p.scope
		out.rows(p.lines, p.from, p.to)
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
// outputs if name ends in .npy, and otherwise as a table with a column for each.
func WriteTrajectories(ctx context.Context, w io.Writer, name string, f *model.Forecast) error {
	if resultfile.Format(name) == ".npy" {
		if err := npy.WriteHeader(w, len(f.Rows), f.Samples, len(f.Outputs)); err != nil {
			return err
		}
		return f.Trajectories.Each(ctx, func(_ int, values linalg.Matrix) error {
			return npy.WriteValues(w, values.Data)
		})
	}
	return resultfile.Write(w, name, func(cells resultfile.Cells) error { return writePaths(ctx, cells, f) })
}

func writePaths(ctx context.Context, w resultfile.Cells, f *model.Forecast) error {
	var names []string
	for _, output := range f.OutputColumns() {
		for i := range f.Samples {
			names = append(names, fmt.Sprintf("%s_%d", output.Name, i+1))
		}
	}
	out := newLabelled(w, f.Scope, nil, names)
	return f.Trajectories.Each(ctx, func(t int, values linalg.Matrix) error {
		out.begin(t)
		for o := range values.Cols {
			for i := range values.Rows {
				out.Float(values.At(i, o))
			}
		}
		out.EndRow()
		return nil
	})
}

// labelled writes lines that start with the labels of a position's row.
type labelled struct {
	resultfile.Cells
	scope model.Scope
}

// newLabelled writes the header.
func newLabelled(w resultfile.Cells, s model.Scope, before, names []string) *labelled {
	out := &labelled{Cells: w, scope: s}
	for _, name := range slices.Concat(before, labelHeadings(s.Record.Labels), names) {
		out.Text(name)
	}
	out.EndRow()
	return out
}

// rows writes a line for each position in a range, with the same cells before its labels.
func (l *labelled) rows(all *lines, from, to int) {
	for t := from; t < to; t++ {
		for _, cell := range all.before {
			l.Text(cell)
		}
		l.begin(t)
		for _, c := range all.columns {
			l.Float(c.Value[t])
		}
		if all.terms != nil {
			l.Text(all.terms[t])
		}
		l.EndRow()
	}
}

// begin writes the cells that [labelHeadings] names.
func (l *labelled) begin(position int) {
	labels, row := &l.scope.Record.Labels, l.scope.Rows[position]
	if labels.Skipped(row) {
		l.Float(math.NaN())
	} else {
		l.Int(labels.RowNumber(row))
	}
	if labels.Time != nil {
		l.Time(labels.Time.Label(row))
	}
	if len(labels.Named) > 1 {
		l.Text(labels.Experiment(row))
	}
}
