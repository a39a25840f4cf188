package table

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/timeaxis"
)

// Read reads the requested columns. Each path is an experiment, or several if there is an
// experiment column; "-" is standard input, which may be read again. Later files are
// matched to the first by column name. Columns that are not requested are not parsed.
func Read(ctx context.Context, paths []string, req Request) (*Table, error) {
	if err := req.Validate(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("no data file; name one, or - for standard input")
	}
	l := &loader{req: req, wanted: slices.Concat(req.Columns, req.Optional), several: len(paths) > 1, named: map[string]string{}}
	l.Columns = make([]Column, len(l.wanted))
	for k, name := range l.wanted {
		l.Columns[k].Name = name
	}
	l.limit = min(MaxRows, MaxValues/max(len(l.wanted), 1))
	var sources []string
	for _, path := range paths {
		f, err := openFile(ctx, path, req)
		if err != nil {
			return nil, err
		}
		err = l.load(ctx, f)
		f.close()
		if err != nil {
			return nil, err
		}
		sources = append(sources, f.source)
	}
	l.Source = strings.Join(sources, ", ")
	if err := l.finishTime(); err != nil {
		return nil, err
	}
	table := l.Table
	return &table, nil
}

// A loader gathers the rows of several files into a Table.
type loader struct {
	Table
	req     Request
	wanted  []string          // Columns, then Optional
	several bool              // files
	named   map[string]string // the name that a column's number has in the first file with a header
	limit   int               // of samples

	times   *timeaxis.Builder
	lines   []int32  // with times: each sample's line
	origins []origin // per experiment
	cells   []string // scratch
}

// An origin is the file that an experiment came from.
type origin struct{ source, format string }

// A selection is where a file keeps the requested columns; -1 is nowhere.
type selection struct {
	values, times []int
	experiment    int
}

func (s selection) used() []int {
	return slices.DeleteFunc(slices.Concat(s.values, s.times, []int{s.experiment}), func(j int) bool { return j < 0 })
}

func (l *loader) load(ctx context.Context, f *file) error {
	s, err := l.selectColumns(f)
	if err != nil {
		return err
	}
	if f.headerless {
		l.Unnamed = len(f.header)
	}
	readers := f.numberReaders()
	labels := map[string]bool{}
	label := ""
	return f.walk(ctx, s.used(), s.experiment, func(r dataRow) error {
		if len(labels) == 0 {
			if err := l.reserve(f); err != nil {
				return err
			}
		}
		if len(labels) == 0 || r.label != label {
			if label = r.label; labels[label] {
				return fmt.Errorf("%s: experiment %.40q comes back after another; keep each experiment's rows together, under a label of its own", f.place(r.line), label)
			}
			labels[label] = true
			l.beginExperiment(f, label)
		}
		if l.Len() == l.limit {
			return l.tooLong(f)
		}
		for k, j := range s.values {
			v := math.NaN()
			if j >= 0 {
				if v, err = readers[j].read(r.record); err != nil {
					return f.cellError(r, j, err)
				}
			}
			l.Columns[k].Values = append(l.Columns[k].Values, v)
		}
		l.Row = append(l.Row, r.index)
		l.Experiments[len(l.Experiments)-1].To++
		if len(s.times) > 0 {
			return l.addTime(f, r, s.times, readers)
		}
		return nil
	})
}

// reserve makes room for a file's rows at once, as growing by steps would need twice the memory.
func (l *loader) reserve(f *file) error {
	from, to, _ := parseRows(l.req.Rows)
	rows := max(min(f.mostRows, to)-from, 0)
	if l.Len()+rows > l.limit+maxLines-MaxRows {
		return l.tooLong(f)
	}
	l.Row = slices.Grow(l.Row, rows)
	for k := range l.Columns {
		l.Columns[k].Values = slices.Grow(l.Columns[k].Values, rows)
	}
	return nil
}

func (l *loader) tooLong(f *file) error {
	return fmt.Errorf("%s: more than %d rows of %d columns, the limit; read a part with --rows", f.source, l.limit, len(l.wanted))
}

func (l *loader) beginExperiment(f *file, label string) {
	name := label
	if label == "" {
		name = f.source
	} else if l.several {
		name = f.source + ": " + label
	}
	l.Experiments = append(l.Experiments, Experiment{name, l.Len(), l.Len()})
	l.origins = append(l.origins, origin{f.source, f.format})
}

func (f *file) cellError(r dataRow, j int, err error) error {
	err = fmt.Errorf("%s, column %q: %w", f.place(r.line), f.header[j].name, err)
	switch cell := r.cell(j); {
	case !errors.Is(err, errNotNumber):
		return err
	case isDate(cell):
		return fmt.Errorf("%w; a column of dates goes with --time", err)
	case string(cell) == f.header[j].written:
		return fmt.Errorf("%w; the header repeats, so give each run as a file of its own", err)
	case r.index < 50 && f.sample.valueWidth > 0 && len(r.cells) > 1 && f.sample.isNames(*r.record):
		return fmt.Errorf("%w; if it marks a gap, give it with --missing, and if this line is the header, give --header %d", err, r.line)
	}
	return fmt.Errorf("%w; correct it, or if it marks a gap, give it with --missing", err)
}

func (l *loader) selectColumns(f *file) (s selection, err error) {
	for k, name := range l.wanted {
		j, err := l.find(f, name)
		if _, unknown := errors.AsType[*UnknownColumnError](err); unknown && k >= len(l.req.Columns) {
			s.values = append(s.values, -1)
			continue
		} else if err != nil {
			return s, err
		}
		c, h := &l.Columns[k], f.header[j]
		if !c.Present {
			c.Name, c.Present = h.name, true
		}
		if c.Unit == "" {
			c.Unit = h.unit
		} else if h.unit != "" && h.unit != c.Unit {
			return s, fmt.Errorf("%s: column %q is in %q here and in %q in an earlier file; convert one", f.source, h.name, h.unit, c.Unit)
		}
		s.values = append(s.values, j)
	}
	var timeNames []string
	for _, name := range l.req.Time {
		j, err := l.find(f, name)
		if err != nil {
			return s, err
		}
		s.times, timeNames = append(s.times, j), append(timeNames, f.header[j].name)
	}
	if l.times == nil && timeNames != nil {
		l.TimeColumns = timeNames
		if l.times, err = timeaxis.NewBuilder(l.req.timeSpec(), timeNames); err != nil {
			return s, err
		}
	}
	if s.experiment = -1; l.req.Experiment != "" {
		s.experiment, err = l.find(f, l.req.Experiment)
	}
	return s, err
}

// find looks a column up in f. A number stands for the same name in every file with a header.
func (l *loader) find(f *file, name string) (int, error) {
	if _, numbered := columnNumber(name); !numbered || f.headerless {
		return f.find(name)
	}
	if earlier, ok := l.named[name]; ok {
		if n, _ := columnNumber(name); slices.Contains(matches(f.header, earlier), n-1) {
			return n - 1, nil
		}
		return f.find(earlier)
	}
	j, err := f.find(name)
	if err == nil {
		l.named[name] = f.header[j].name
	}
	return j, err
}
