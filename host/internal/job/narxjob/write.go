package narxjob

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
)

// resultColumn is a column of the result CSV.
type resultColumn struct {
	name   string
	values []float64
}

func (r Run) resultColumns() []resultColumn {
	f := r.Forecast
	var columns []resultColumn
	add := func(name string, values []float64) {
		columns = append(columns, resultColumn{name, values})
	}
	for o, s := range f.Series {
		name, p := r.Model.OutputColumn(o).Name, f.Prediction(o)
		add(name+"_mean", p.Mean)
		add(name+"_sd", p.SD)
		add(name+"_lower", p.Lower)
		add(name+"_upper", p.Upper)
		add(name+"_latent_sd", s.LatentSD)
		for l, level := range r.Bands.Levels {
			add(fmt.Sprintf("%s_lower_%.6g", name, 100*level), s.Lower[l])
			add(fmt.Sprintf("%s_upper_%.6g", name, 100*level), s.Upper[l])
		}
	}
	for l, c := range f.Crossings {
		lower, share, upper := r.probabilities(c.PerStep)
		name := "P(" + r.limitText(r.Bands.Limits[l]) + ")"
		add(name, share)
		add(name+"_lower", lower)
		add(name+"_upper", upper)
	}
	return columns
}

// probabilities turns counts of trajectories into shares with their 95% Monte Carlo intervals.
func (r Run) probabilities(counts []int) (lower, share, upper []float64) {
	for _, count := range counts {
		p := score.Wilson(count, r.Forecast.Samples, 0.95)
		lower, share, upper = append(lower, float64(p.Lower)), append(share, float64(p.Estimate)), append(upper, float64(p.Upper))
	}
	return lower, share, upper
}

func (r Run) writeResult(env job.Env, path string) error {
	if path == "" {
		return nil
	}
	columns := r.resultColumns()
	return env.Write(path, func(w io.Writer) error {
		out := newLabelled(w, r.Data.Table)
		for _, c := range columns {
			out.Text(c.name)
		}
		out.EndRow()
		for t, row := range r.Forecast.Rows {
			out.label(row)
			for _, c := range columns {
				out.Float(c.values[t])
			}
			out.EndRow()
		}
		return out.Flush()
	})
}

func (r Run) writeTrajectories(ctx context.Context, env job.Env, path string) error {
	if path == "" {
		return nil
	}
	f := r.Forecast
	return env.Write(path, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".npy") {
			if err := npy.WriteHeader(w, len(f.Rows), f.Samples, len(f.Series)); err != nil {
				return err
			}
			return f.Trajectories(ctx, r.Draw, func(_ int, values linalg.Matrix) error { return npy.WriteValues(w, values.Data) })
		}
		out := newLabelled(w, r.Data.Table)
		for o := range f.Series {
			for i := range f.Samples {
				out.Text(fmt.Sprintf("%s_%d", r.Model.OutputColumn(o).Name, i+1))
			}
		}
		out.EndRow()
		err := f.Trajectories(ctx, r.Draw, func(t int, values linalg.Matrix) error {
			out.label(f.Rows[t])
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
	})
}

// labelled writes CSV whose rows start with the row number, the time and the experiment, as far as
// the table has them. Rows come in order.
type labelled struct {
	*table.Writer
	table      *table.Table
	experiment int
}

// newLabelled begins the header.
func newLabelled(w io.Writer, t *table.Table) *labelled {
	out := &labelled{Writer: table.NewWriter(w), table: t}
	out.Text("row")
	if t.Time != nil {
		out.Text(timeHeading(t))
	}
	if len(t.Experiments) > 1 {
		out.Text("experiment")
	}
	return out
}

// timeHeading keeps the time column's name apart from those of the other labels.
func timeHeading(t *table.Table) string {
	name := t.Time.Name
	if strings.EqualFold(name, "row") || strings.EqualFold(name, "experiment") {
		return name + "_time"
	}
	return name
}

func (l *labelled) label(sample int) {
	t := l.table
	if t.Row[sample] < 0 {
		l.Text("")
	} else {
		l.Int(t.Row[sample])
	}
	if t.Time != nil {
		l.Text(t.Time.Label(sample))
	}
	for sample >= t.Experiments[l.experiment].To {
		l.experiment++
	}
	if len(t.Experiments) > 1 {
		l.Text(t.Experiments[l.experiment].Name)
	}
}
