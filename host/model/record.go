package model

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/suggest"
)

// Record is measured or planned data: rows of inputs and outputs.
type Record struct {
	Signals     []Signal // the inputs, then the outputs
	Inputs      int
	Values      linalg.Matrix `json:"-"` // rows × signals; NaN is a gap
	Experiments []Span        // in order; rows outside them are not used, and no run leaves one
	Labels
}

// Signal names a column.
type Signal struct {
	Name string `json:"name"`
	Unit string `json:"unit,omitempty"`
}

// Span is the rows From to To, end excluded.
type Span struct{ From, To int }

// Len returns the number of rows.
func (s Span) Len() int { return s.To - s.From }

// RecordOf returns one experiment. The columns of values are the inputs, then the outputs.
func RecordOf(inputs, outputs []string, values linalg.Matrix) Record {
	r := Record{Inputs: len(inputs), Values: values, Experiments: []Span{{To: values.Rows}}}
	for _, name := range slices.Concat(inputs, outputs) {
		r.Signals = append(r.Signals, Signal{Name: name})
	}
	return r
}

// NewRecord takes a table whose first columns are the inputs.
func NewRecord(t *table.Table, inputs int) Record {
	r := Record{Inputs: inputs, Values: linalg.New(t.Len(), len(t.Columns))}
	r.Labels = Labels{Source: t.Source, Numbers: t.Row, Time: t.Time, Named: t.Experiments, GapsStated: t.GapsStated}
	r.Uneven = t.Uneven
	for j, c := range t.Columns {
		r.Signals = append(r.Signals, Signal{c.Name, c.Unit})
		for i, v := range c.Values {
			r.Values.Set(i, j, v)
		}
	}
	for _, e := range t.Experiments {
		r.Experiments = append(r.Experiments, Span{e.From, e.To})
	}
	return r
}

// Blank returns rows with no values yet, numbered from first and timed by the clock, if there is one.
func Blank(signals []Signal, inputs, rows, first int, clock *table.Clock) Record {
	r := Record{Signals: signals, Inputs: inputs, Experiments: []Span{{To: rows}}, Labels: Labels{First: first}}
	r.Values = Gaps(rows, len(signals))
	if clock != nil {
		r.Time = clock.Axis()
	}
	return r
}

// Following returns blank rows that go on from the last one in use.
func (r Record) Following(rows int) Record {
	return Blank(r.Signals, r.Inputs, rows, r.RowNumber(r.Used().To-1)+1, r.NextClock())
}

// NextClock returns the times after the last row in use, or nil.
func (r Record) NextClock() *table.Clock {
	if r.Time == nil {
		return nil
	}
	return new(r.Time.ClockAt(r.Used().To - 1).Shift(1))
}

// Used returns the span from the first row in use to the last.
func (r Record) Used() Span {
	return Span{r.Experiments[0].From, r.Experiments[len(r.Experiments)-1].To}
}

// Outputs returns the number of outputs.
func (r Record) Outputs() int { return len(r.Signals) - r.Inputs }

// Column returns a copy of one signal.
func (r Record) Column(j int) []float64 {
	values := make([]float64, r.Values.Rows)
	for i := range values {
		values[i] = r.Values.At(i, j)
	}
	return values
}

// Rows returns a view of the values in a span.
func (r Record) Rows(s Span) linalg.Matrix { return r.Values.RowRange(s.From, s.To) }

// Within returns the record with only the rows inside the spans in use. Rows keep their numbers.
func (r Record) Within(spans ...Span) Record {
	var kept []Span
	for _, s := range spans {
		for _, e := range r.Experiments {
			if both := (Span{max(s.From, e.From), min(s.To, e.To)}); both.Len() > 0 {
				kept = append(kept, both)
			}
		}
	}
	r.Experiments = kept
	return r
}

// Without returns the record with the rows of some ordered spans out of use.
func (r Record) Without(spans ...Span) Record {
	var rest []Span
	from := 0
	for _, s := range spans {
		rest, from = append(rest, Span{from, s.From}), s.To
	}
	return r.Within(append(rest, Span{from, r.Values.Rows})...)
}

// Segments returns the longest stretches of each experiment that have no gap.
func (r Record) Segments() []Span { return slices.Collect(r.Stretches(len(r.Signals))) }

// Stretches yields the longest stretches of each experiment that have no gap in the first columns.
func (r Record) Stretches(columns int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, e := range r.Experiments {
			from := e.From
			for i := e.From; i <= e.To; i++ {
				if i < e.To && !slices.ContainsFunc(r.Values.Row(i)[:columns], math.IsNaN) {
					continue
				}
				if i > from && !yield(Span{from, i}) {
					return
				}
				from = i + 1
			}
		}
	}
}

// CheckSizes refuses a value so large that a model's arithmetic would overflow. The limit is given by column.
func (r Record) CheckSizes(limit func(column int) float64) error {
	for j, s := range r.Signals {
		most := limit(j)
		for _, e := range r.Experiments {
			for i := e.From; i < e.To; i++ {
				if v := r.Values.At(i, j); math.Abs(v) > most {
					return r.Errorf("row %d, column %q: %g is too large to compute with; "+
						"correct it or, if it marks a gap, give it with --missing", r.RowNumber(i), s.Name, v)
				}
			}
		}
	}
	return nil
}

// MaxValue is the largest magnitude in training data, whose squares must sum to a finite number.
const MaxValue = 1e140

// FindSignal returns the place of a name, matched exactly or else in any letter case.
func FindSignal(signals []Signal, name string) (int, error) {
	name = strings.Trim(strings.TrimSpace(name), `"`)
	names := Names(signals)
	if j := slices.Index(names, name); j >= 0 {
		return j, nil
	}
	if j := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); j >= 0 {
		return j, nil
	}
	return 0, suggest.Unknown("column", name, names)
}

// Names returns the name of each signal.
func Names(signals []Signal) []string {
	names := make([]string, len(signals))
	for j, s := range signals {
		names[j] = s.Name
	}
	return names
}

// Labels say where a record's rows come from, for results and messages. The zero value counts from 0.
type Labels struct {
	Source string // the files
	// Numbers holds each row's number in its file, or −1 where the time column skips it.
	// Without them, rows count from First.
	Numbers []int
	First   int
	Time    *table.Axis        // may be nil
	Named   []table.Experiment // as they were read, whatever is now in use
	// Excerpt says that the rows were picked from a longer file, and so keep their numbers in it.
	Excerpt bool
	// GapsStated says that the rows which the time column skips are known to be gaps, and not zeros.
	GapsStated bool
	// Uneven says that the rows are at their own times, and not a step apart. Only some series models take such rows.
	Uneven bool `json:",omitempty"`
}

// RowNumber returns a row's number in its file or, for a row that the time column skips, that of the next.
func (l Labels) RowNumber(row int) int {
	if l.Numbers == nil {
		return l.First + row
	}
	for l.Numbers[row] < 0 && row+1 < len(l.Numbers) {
		row++
	}
	return l.Numbers[row]
}

// Skipped reports whether a row stands for a time that its file lacks.
func (l Labels) Skipped(row int) bool { return l.Numbers != nil && l.Numbers[row] < 0 }

// Experiment returns the name of the one that holds a row, if they have names.
func (l Labels) Experiment(row int) string {
	i, _ := slices.BinarySearchFunc(l.Named, row+1, func(e table.Experiment, end int) int { return e.To - end })
	if i == len(l.Named) {
		return ""
	}
	return l.Named[i].Name
}

// DataError marks a fault of a record, as opposed to one of a model or a plugin.
type DataError struct{ error }

// Errorf returns a [DataError] that names the files.
func (l Labels) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if l.Source != "" {
		err = fmt.Errorf("%s: %w", l.Source, err)
	}
	return DataError{err}
}
