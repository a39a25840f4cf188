package table

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/host/table/internal/text"
)

// Read reads the requested columns. Each path is an experiment, or several if there is an
// experiment column; "-" is standard input, which may be read again. Later files are
// matched to the first by column name, and files that share no signal are one experiment, joined on time.
// Columns that are not requested are not parsed.
//
// Unless the options say otherwise, the times come from the files' evident column of dates.
func Read(ctx context.Context, paths []string, req Request) (*Table, error) {
	if err := req.Validate(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("no data file; name one, or - for standard input")
	}
	t, err := newLoader(req, len(paths) > 1).read(ctx, paths)
	if isUnknown(err) && len(paths) > 1 && req.Experiment == "" {
		if joined, why := readJoined(ctx, paths, req); !errors.Is(why, errNoJoin) {
			return joined, why
		}
	}
	if unfit, ok := errors.AsType[*unfitTimesError](err); ok {
		req.Time = []string{NoTime}
		if t, err = newLoader(req, len(paths) > 1).read(ctx, paths); err == nil {
			t.Notes = append(t.Notes, unfit.note)
		}
	}
	return t, err
}

func newLoader(req Request, several bool) *loader {
	l := &loader{
		req:     req,
		wanted:  slices.Concat(req.Columns, req.Optional),
		several: several,
		named:   map[string]string{},
	}
	l.Columns = make([]Column, len(l.wanted))
	for k, name := range l.wanted {
		l.Columns[k].Name = name
	}
	l.limit = min(MaxRows, MaxValues/max(len(l.wanted), 1))
	return l
}

func (l *loader) read(ctx context.Context, paths []string) (*Table, error) {
	var sources []string
	for _, path := range paths {
		f, err := open(ctx, path, l.req)
		if err != nil {
			return nil, err
		}
		for name, n := f.Name, 2; slices.Contains(sources, f.Name); n++ {
			f.Name = fmt.Sprintf("%s (%d)", name, n)
		}
		err = l.load(ctx, f)
		f.close()
		if err != nil {
			return nil, err
		}
		sources, l.Notes = append(sources, f.Name), append(l.Notes, f.Notes...)
	}
	l.Source = strings.Join(sources, ", ")
	if l.joins && slices.ContainsFunc(l.Columns[:len(l.req.Columns)], func(c Column) bool { return !c.Present }) {
		return nil, errNoJoin
	}
	l.divide()
	if err := l.finishTime(); err != nil {
		return nil, err
	}
	return new(l.Table), nil
}

// A loader gathers the rows of several files. Until finishTime, its Table has a sample for each row.
type loader struct {
	Table
	req     Request
	wanted  []string          // Columns, then Optional
	several bool              // files
	named   map[string]string // the name that a column's number has in the first file with a header
	limit   int               // of samples
	breaks  []rowBreak
	long    bool    // a sample comes of several rows: one for each tag, or of each file
	joins   bool    // each file has only some of the signals
	sets    [][]int // with joins, the signals of each file
	turned  bool    // times head the columns, so the order of the rows means nothing
	sums    []bool  // by column, if it is resampled: its readings are added up
	trimmed bool    // the last step was only begun, and is left out

	times *timeaxis.Builder // nil without a time column
	basis timeBasis
	lines []int32  // with times: each row's line
	cells []string // scratch
}

// A rowBreak is a row at which an experiment begins or, after a repeated header, may begin.
type rowBreak struct {
	row  int
	line int
	name string
	file *source.File
	seam source.Seam // NoSeam at a new file or label
}

func (l *loader) load(ctx context.Context, f *file) error {
	s, err := l.selectColumns(ctx, f)
	if err != nil {
		return err
	}
	if err := l.beginTime(f, s); err != nil {
		return err
	}
	if f.Headerless {
		l.Unnamed = len(f.Header)
	}
	readers := f.numberReaders()
	values := make([]float64, len(l.wanted))
	labels, label := map[string]bool{}, ""
	seam := source.NoSeam
	// What errors need of the file outlives it.
	place := &source.File{Name: f.Name, Format: f.Format}
	first := l.Len()
	err = f.walk(ctx, s, func(r dataRow) error {
		seam = max(seam, r.Seam)
		if isSample, err := l.readRow(f, s, r, readers, values); err != nil || !isSample {
			return err
		}
		if l.Len() == first {
			if err := l.reserve(f); err != nil {
				return err
			}
		}
		if l.Len() == first || r.label != label {
			label = r.label
			if labels[label] {
				return fmt.Errorf("%s: experiment %.40q comes back after another; "+
					"keep each experiment's rows together, under a label of its own", f.Place(r.Line), label)
			}
			labels[label] = true
			b := rowBreak{l.Len(), r.Line, l.experimentName(f, label), place, source.NoSeam}
			if l.joins && first > 0 {
				b.seam = source.HeaderRepeats
			}
			l.breaks = append(l.breaks, b)
		} else if seam != source.NoSeam {
			l.breaks = append(l.breaks, rowBreak{l.Len(), r.Line, place.Place(r.Line), place, seam})
		}
		if seam = source.NoSeam; l.Len() == l.limit {
			return l.tooLong(f)
		}
		for k, v := range values {
			l.Columns[k].Values = append(l.Columns[k].Values, v)
		}
		l.Row = append(l.Row, r.index)
		return nil
	})
	if err == nil && l.Len() == first {
		return fmt.Errorf("%s has no row with a time and a value of %s", f.Name, source.List(l.wanted))
	}
	return err
}

// readRow sets values, and adds the row's time. It reports false for a row that is of no concern.
func (l *loader) readRow(
	f *file, s selection, r dataRow, readers []numberReader, values []float64,
) (isSample bool, err error) {
	for k := range values {
		values[k] = math.NaN()
	}
	var signals []int
	if s.long != nil {
		if signals = s.long.signals[string(r.Cell(s.long.tag))]; signals == nil {
			return false, nil
		}
		v := math.NaN()
		if s.long.isBad(r.Row) {
			f.Note("%s: readings of bad quality are gaps", f.Name)
		} else if v, err = readers[s.long.value].read(r.Row); err != nil {
			return false, f.numberError(r, s.long.value, err)
		}
		for _, k := range signals {
			values[k] = l.markLost(v)
		}
	}
	empty := len(values) > 0 && s.long == nil
	for k, j := range s.values {
		if j < 0 {
			continue
		}
		if values[k], err = readers[j].read(r.Row); err != nil {
			return false, f.numberError(r, j, err)
		}
		if !math.IsNaN(values[k]) {
			empty = false
		} else if len(r.Text(j)) > 0 { // An empty cell only says that this row is not about that signal.
			values[k] = l.markLost(values[k])
		}
	}
	if l.times == nil {
		return true, nil
	}
	if isSample, err = l.addTime(f, r, s.time.columns, readers, empty); isSample && signals != nil {
		l.times.MarkSignal(signals[0])
	} else if isSample && l.joins {
		l.times.MarkSignal(l.sets[len(l.sets)-1][0])
	}
	return isSample, err
}

// markLost keeps resampling from holding an earlier value over a reading that is marked as a gap.
func (l *loader) markLost(v float64) float64 {
	if math.IsNaN(v) && l.req.Resample != "" {
		return timeaxis.Lost
	}
	return v
}

// reserve makes room for a file's rows at once, as growing by steps would need twice the memory.
func (l *loader) reserve(f *file) error {
	if l.long { // Most of its rows may be of other tags.
		return nil
	}
	from, to, _ := parseRows(l.req.Rows)
	rows := max(min(f.MostRows, to)-from, 0)
	if l.Len()+rows > l.limit+text.SpareLines {
		return l.tooLong(f)
	}
	l.Row = slices.Grow(l.Row, rows)
	for k := range l.Columns {
		l.Columns[k].Values = slices.Grow(l.Columns[k].Values, rows)
	}
	return nil
}

func (l *loader) tooLong(f *file) error {
	return fmt.Errorf("%s: more than %d rows of %d columns, the limit; read a part with --rows",
		f.Name, l.limit, len(l.wanted))
}

func (l *loader) experimentName(f *file, label string) string {
	switch {
	case label == "":
		return f.Name
	case l.several:
		return f.Name + ": " + label
	}
	return label
}

// divide makes the experiments. After a repeated header the record goes on, unless its times,
// or without them its first column, start again.
func (l *loader) divide() {
	joined := false
	for _, b := range l.breaks {
		restarts := b.seam == source.CountRestarts
		if l.times != nil && b.seam != source.NoSeam {
			restarts = !l.long && l.times.StartsOver(b.row)
		}
		if b.seam == source.NoSeam || restarts {
			if n := len(l.Experiments); n > 0 {
				l.Experiments[n-1].To = b.row
			}
			l.Experiments = append(l.Experiments, Experiment{b.name, b.row, l.Len()})
		}
		switch {
		case restarts:
			l.note("%s: the header repeats and the count starts again, so a new experiment begins there", b.file.Name)
		case b.seam != source.NoSeam && l.times == nil && !joined:
			joined = true
			l.note("%s follows a repeated header, and is read as the next sample; "+
				"if a new run begins there, give each run as a file of its own", b.file.Place(b.line))
		}
	}
}

func (l *loader) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.Notes, note) {
		l.Notes = append(l.Notes, note)
	}
}
