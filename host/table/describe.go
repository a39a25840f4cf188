package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// A Description is what a file holds and how it was read.
type Description struct {
	Source       string              `json:"source"`
	Format       string              `json:"format"` // text, xlsx, parquet or mat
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

// Describe reads a file and summarises every column, and the times that Read would give it.
// Without those, it tries a column of numbers called time.
func Describe(ctx context.Context, path string, asked Request) (*Description, error) {
	o := asked.Options
	if err := o.Validate(); err != nil {
		return nil, err
	}
	f, err := open(ctx, path, asked)
	if err != nil {
		return nil, err
	}
	defer f.close()
	d := &Description{
		Source:      cmp.Or(when(path != "-", path), f.Name),
		Format:      f.Format,
		Sheet:       f.Sheet,
		Separator:   source.SeparatorNames[f.Separator],
		HeaderLine:  f.HeaderLine,
		Experiments: 1,
	}
	s := selection{experiment: -1}
	if o.Experiment != "" {
		if s.experiment, err = f.find(o.Experiment); err != nil {
			return nil, err
		}
	}
	guessed := len(o.Time) == 0 && o.Every == ""
	if guessed || len(o.timeColumns()) > 0 {
		if s.time, _ = (&loader{req: f.req, named: map[string]string{}}).chooseTime(f, s); s.time.columns == nil {
			s.time, _ = f.requireTime(s.used(), "")
		}
	}
	if err := d.summarise(ctx, f, s); err != nil {
		return nil, err
	}
	d.Notes = f.Notes
	// The last column of numbers shows which rows hold no reading.
	req := asked
	for j, c := range d.Columns {
		if c.Kind == "number" && f.Top != nil && !slices.Contains(s.used(), j) {
			req.Columns = []string{f.reference(j)}
		}
	}
	if guessed && s.time.columns != nil && s.time.basis == required && o.Resample == "" {
		req.Time = []string{f.reference(s.time.columns[0])}
	}
	if s.time.columns == nil && o.Every == "" && o.Experiment == "" && o.Resample == "" && len(o.timeColumns()) == 0 {
		return d, nil
	}
	err = d.addTime(ctx, path, req)
	if guessed && o.Resample == "" && err != nil && ctx.Err() == nil && s.time.columns != nil {
		note := fmt.Sprintf("column %q cannot serve as --time: %v", f.Header[s.time.columns[0]].Name, err)
		d.Notes = append(d.Notes, note)
		req.Time, req.BlankRows = []string{NoTime}, "skip"
		err = d.addTime(ctx, path, req)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// reference returns what a user would type to select column j.
func (f *file) reference(j int) string {
	if name := f.Header[j].Written; len(f.Header.Match(name)) == 1 {
		return name
	}
	return strconv.Itoa(j + 1)
}

func (d *Description) summarise(ctx context.Context, f *file, s selection) error {
	readers := f.numberReaders()
	tallies := make([]tally, len(readers))
	s.all = true
	err := f.walk(ctx, s, func(r dataRow) error {
		d.Rows++
		for j := range tallies {
			tallies[j].add(f, r, &readers[j])
		}
		return nil
	})
	if d.SkippedLines = f.Skipped; f.HeaderLine > 0 {
		d.SkippedLines--
	}
	if f.Format == "text" {
		d.Decimal = "point"
	}
	for j, t := range tallies {
		d.Columns = append(d.Columns, t.describe(f.Header[j]))
		if readers[j].mark == ',' && t.numbers > 0 {
			d.Decimal = "comma"
		}
	}
	return err
}

func (d *Description) addTime(ctx context.Context, path string, req Request) error {
	t, err := Read(ctx, []string{path}, req)
	if err != nil {
		return err
	}
	d.Experiments = len(t.Experiments)
	if t.Time != nil {
		d.Time = &TimeDescription{
			Name:    t.Time.Name,
			First:   t.Time.Label(0),
			Last:    t.Time.Label(t.Len() - 1),
			Step:    t.Time.Clock().Every(),
			Skipped: t.skipped(),
		}
	}
	for _, note := range t.Notes {
		if !slices.Contains(d.Notes, note) {
			d.Notes = append(d.Notes, note)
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
	v, err := n.read(r.Row)
	switch {
	case err != nil:
		if t.problem == nil {
			t.problem = f.numberError(r, n.column, err)
		}
		t.nearly = t.nearly || !errors.Is(err, errNotNumber)
		if cell.IsDate(r.Cell(n.column)) {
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

func (t tally) describe(h source.Heading) ColumnDescription {
	c := ColumnDescription{Name: h.Name, Unit: h.Unit, Kind: "text", Count: t.numbers + t.dates + t.texts, Gaps: t.gaps}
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
