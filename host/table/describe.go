package table

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Description is what a file holds and how it was read.
type Description struct {
	Source       string              `json:"source"`
	Format       string              `json:"format"` // text, xlsx or mat
	Sheet        string              `json:"sheet,omitempty"`
	Separator    string              `json:"separator,omitempty"` // as in Options
	Decimal      string              `json:"decimal,omitempty"`   // as in Options
	HeaderLine   int                 `json:"header_line"`         // from 1; 0 without a header
	SkippedLines int                 `json:"skipped_lines"`       // titles, comments, units and blank lines
	Rows         int                 `json:"rows"`
	Experiments  int                 `json:"experiments"`
	Columns      []ColumnDescription `json:"columns"`
	Time         *TimeDescription    `json:"time,omitempty"`
	Notes        []string            `json:"notes,omitempty"` // what was left out, and why
}

// A ColumnDescription summarises a column. Min, Max and Mean are nil unless it holds numbers.
type ColumnDescription struct {
	Name    string   `json:"name"`
	Unit    string   `json:"unit,omitempty"`
	Kind    string   `json:"kind"`  // number, date, text or empty
	Count   int      `json:"count"` // cells that are not gaps
	Gaps    int      `json:"gaps"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Mean    *float64 `json:"mean,omitempty"`
	Problem string   `json:"problem,omitempty"` // why a column with some numbers cannot be used
}

// A TimeDescription summarises the time axis.
type TimeDescription struct {
	Name    string `json:"name"`
	First   string `json:"first"`
	Last    string `json:"last"`
	Step    string `json:"step"`
	Skipped int    `json:"skipped"` // samples that the time column skips
}

// Describe reads a file and summarises every column. Without a time in the options,
// it tries the first column of dates or called time.
func Describe(ctx context.Context, path string, o Options) (*Description, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	f, err := openFile(ctx, path, Request{Options: o})
	if err != nil {
		return nil, err
	}
	defer f.close()
	d := &Description{
		Source: f.source, Format: f.format, Sheet: f.sheet, Separator: separatorNames[f.separator],
		HeaderLine: f.headerLine, Experiments: 1, Notes: f.notes,
	}
	if err := d.summarise(ctx, f); err != nil {
		return nil, err
	}
	guessed := false
	if len(o.Time) == 0 && o.Every == "" {
		j := slices.IndexFunc(d.Columns, func(c ColumnDescription) bool {
			return c.Kind == "date" || c.Kind == "number" && slices.Contains([]string{"t", "time", "Time", "TIME", "timestamp"}, c.Name)
		})
		if guessed = j >= 0; guessed {
			o.Time = []string{d.Columns[j].Name}
		}
	}
	err = d.addTime(ctx, path, o)
	if guessed && err != nil && ctx.Err() == nil {
		d.Notes = append(d.Notes, fmt.Sprintf("column %q cannot serve as --time: %v", o.Time[0], err))
		o.Time = nil
		err = d.addTime(ctx, path, o)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Description) summarise(ctx context.Context, f *file) (err error) {
	experiment := -1
	if f.req.Experiment != "" {
		if experiment, err = f.find(f.req.Experiment); err != nil {
			return err
		}
	}
	readers := f.numberReaders()
	tallies := make([]tally, len(readers))
	err = f.walk(ctx, nil, experiment, func(r dataRow) error {
		d.Rows++
		for j := range tallies {
			tallies[j].add(f, r, &readers[j])
		}
		return nil
	})
	if d.SkippedLines = f.skipped; f.headerLine > 0 {
		d.SkippedLines--
	}
	if f.format == formatText {
		d.Decimal = "point"
	}
	for j, t := range tallies {
		d.Columns = append(d.Columns, t.describe(f.header[j]))
		if readers[j].mark == ',' && t.numbers > 0 {
			d.Decimal = "comma"
		}
	}
	return err
}

func (d *Description) addTime(ctx context.Context, path string, o Options) error {
	if len(o.Time) == 0 && o.Every == "" && o.Experiment == "" {
		return nil
	}
	t, err := Read(ctx, []string{path}, Request{Options: o})
	if err != nil {
		return err
	}
	d.Experiments = len(t.Experiments)
	if t.Time != nil {
		d.Time = &TimeDescription{Name: t.Time.Name, First: t.Time.Label(0), Last: t.Time.Label(t.Len() - 1), Step: t.Time.Clock().Every()}
		for _, row := range t.Row {
			if row < 0 {
				d.Time.Skipped++
			}
		}
	}
	return nil
}

// A tally counts the cells of one column.
type tally struct {
	numbers, dates, texts, gaps int
	min, max, mean              float64
	problem                     error // the first cell that is no number
	nearly                      bool  // a cell is an ambiguous or infinite number
}

func (t *tally) add(f *file, r dataRow, n *numberReader) {
	v, err := n.read(r.record)
	switch {
	case err != nil:
		if t.problem == nil {
			t.problem = f.cellError(r, n.column, err)
		}
		t.nearly = t.nearly || !errors.Is(err, errNotNumber)
		if isDate(r.cell(n.column)) {
			t.dates++
		} else {
			t.texts++
		}
	case math.IsNaN(v):
		t.gaps++
	default:
		if t.numbers++; t.numbers == 1 {
			t.min, t.max = v, v
		}
		count := float64(t.numbers)
		t.min, t.max, t.mean = min(t.min, v), max(t.max, v), t.mean+(v/count-t.mean/count)
	}
}

func (t tally) describe(h heading) ColumnDescription {
	c := ColumnDescription{Name: h.name, Unit: h.unit, Kind: "text", Count: t.numbers + t.dates + t.texts, Gaps: t.gaps}
	switch c.Count {
	case 0:
		c.Kind = "empty"
	case t.numbers:
		c.Kind, c.Min, c.Max, c.Mean = "number", &t.min, &t.max, &t.mean
	case t.dates:
		c.Kind = "date"
	default:
		if t.numbers > 0 || t.nearly {
			c.Problem = t.problem.Error()
		}
	}
	return c
}
