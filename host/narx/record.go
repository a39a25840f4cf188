package narx

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
)

// DataError marks a fault of the record, so that a caller can name its file.
type DataError struct{ Err error }

func (e DataError) Error() string { return e.Err.Error() }
func (e DataError) Unwrap() error { return e.Err }

func dataErrorf(format string, args ...any) error { return DataError{fmt.Errorf(format, args...)} }

// Signal names a column.
type Signal struct {
	Name string `json:"name"`
	Unit string `json:"unit,omitempty"`
}

// Span is the rows From to To, end excluded.
type Span struct{ From, To int }

// Len returns the number of rows.
func (s Span) Len() int { return s.To - s.From }

// Record is measured or planned data. No regressor spans a gap or leaves an experiment.
type Record struct {
	Signals     []Signal // the inputs, then the outputs
	Inputs      int
	Values      linalg.Matrix // rows × signals; NaN is a gap
	Experiments []Span        // in order; rows outside them are not used
}

// NewRecord takes a table whose first columns are the inputs.
func NewRecord(t *table.Table, inputs int) Record {
	r := Record{Inputs: inputs, Values: linalg.New(t.Len(), len(t.Columns))}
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

// Without returns the record with the rows of a span out of use.
func (r Record) Without(s Span) Record {
	return r.Within(Span{0, s.From}, Span{s.To, r.Values.Rows})
}

// Segments returns the longest stretches of each experiment that have no gap.
func (r Record) Segments() []Span { return slices.Collect(r.stretches(len(r.Signals))) }

// stretches yields the longest stretches of each experiment with no gap in the first columns.
func (r Record) stretches(columns int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, e := range r.Experiments {
			from := e.From
			for i := e.From; i <= e.To; i++ {
				if i < e.To && !hasGap(r.Values.Row(i)[:columns]) {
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

func (r Record) rows(s Span) linalg.Matrix { return r.Values.RowRange(s.From, s.To) }

func hasGap(values []float64) bool { return slices.ContainsFunc(values, math.IsNaN) }
