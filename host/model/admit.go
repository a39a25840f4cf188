package model

// This file checks what enters a model, whichever family it is of and whoever calls it.

import (
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/sentinel"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/table"
)

// farBeyond is the distance from the training range, in its widths, at which measurements are likelier to be in
// another unit than to be true.
const farBeyond = 3

// Admit returns a request as a model with these columns may read it, and what the user should know of its rows.
// A sentinel is a gap, and an error where a plan needs a value. The caller's rows stay as they are.
func (req Request) Admit(columns []Column) (_ Request, findings []Finding, err error) {
	ranges := make([]sentinel.Range, len(columns))
	for j, c := range columns {
		ranges[j] = sentinel.Range{Low: c.Min, High: c.Max, Width: c.Max - c.Min}
	}
	for _, r := range []*Record{&req.Start.Past, &req.Data} {
		if len(r.Experiments) == 0 || len(r.Signals) != len(columns) {
			continue
		}
		isPlan := r == &req.Data && req.Start.From != OwnRows
		for _, s := range r.removeSentinels(ranges) {
			if isPlan && s.column < r.Inputs {
				return req, nil, r.Errorf(
					"row %d, column %q: %g marks a gap, and the rows to forecast need every input",
					s.row, s.name, s.value,
				)
			}
			findings = append(findings, s.finding(r.Labels))
		}
		for j, c := range columns {
			if j >= r.Inputs && r == &req.Start.Past {
				findings = append(findings, r.removeSpikes(c, j)...)
			}
			if j >= r.Inputs || !isPlan { // The band answers for the inputs of the rows to forecast.
				findings = append(findings, r.farFrom(c, j)...)
			}
		}
	}
	return req, append(findings, req.Start.Stream.findings()...), nil
}

// Admit returns training rows with gaps in place of sentinels, and says where those were.
func (r Record) Admit() (_ Record, findings []Finding) {
	ranges := make([]sentinel.Range, len(r.Signals))
	for j := range ranges {
		ranges[j] = sentinel.RangeOf(r.Column(j))
	}
	for _, s := range r.removeSentinels(ranges) {
		findings = append(findings, s.finding(Labels{}))
	}
	return r, findings
}

// sentinels are those of one column: how many, and the first.
type sentinels struct {
	column, count, row int
	name               string
	value              float64
}

func (s sentinels) finding(in Labels) Finding {
	text := in.Errorf("%g marks a gap in %q, which has %s of that kind from row %d on",
		s.value, s.name, words.Count(s.count, "value"), s.row)
	return Finding{Note, text.Error()}
}

// removeSentinels gives the record a copy of its values, if it has any.
func (r *Record) removeSentinels(ranges []sentinel.Range) (all []sentinels) {
	for j, ordinary := range ranges {
		found := sentinels{column: j, name: r.Signals[j].Name}
		for _, e := range r.Experiments {
			for i := e.From; i < e.To; i++ {
				v := r.Values.At(i, j)
				if !ordinary.Excludes(v) {
					continue
				}
				if found.count == 0 {
					found.row, found.value, r.Values = r.RowNumber(i), v, r.Values.Clone()
				}
				found.count++
				r.Values.Set(i, j, math.NaN())
			}
		}
		if found.count > 0 {
			all = append(all, found)
		}
	}
	return all
}

// removeSpikes puts gaps in place of a few values in a row that are far beyond the training range, between two that
// are near it. It names the first.
func (r *Record) removeSpikes(c Column, j int) (findings []Finding) {
	const longest = 3
	near := func(i int) bool { return c.Beyond(r.Values.At(i, j)) <= 1 }
	for _, e := range r.Experiments {
		for from := e.From + 1; from < e.To; from++ {
			to := from
			for to < min(e.To, from+longest) && c.Beyond(r.Values.At(to, j)) > farBeyond {
				to++
			}
			if to == from || to == e.To || !near(from-1) || !near(to) {
				continue
			}
			if findings == nil {
				text := r.Errorf("%q is %.6g in row %d; such spikes are left out",
					r.Signals[j].Name, r.Values.At(from, j), r.RowNumber(from))
				findings, r.Values = []Finding{{Note, text.Error()}}, r.Values.Clone()
			}
			for ; from < to; from++ {
				r.Values.Set(from, j, math.NaN())
			}
		}
	}
	return findings
}

// farFrom names the first value of a column that is far beyond its training range, if there is one.
func (r Record) farFrom(c Column, j int) []Finding {
	for _, e := range r.Experiments {
		for i := e.From; i < e.To; i++ {
			if v := r.Values.At(i, j); c.Beyond(v) > farBeyond {
				text := r.Errorf("%q is %.6g in row %d, far outside its training range of %.6g to %.6g; check its unit",
					r.Signals[j].Name, v, r.RowNumber(i), c.Min, c.Max)
				return []Finding{{Caution, text.Error()}}
			}
		}
	}
	return nil
}

// Follows says so if the dates of a plan do not start with those of next, which may be nil. It is for a model that runs
// on regardless.
func (r Record) Follows(next *table.Clock) []Finding {
	if next == nil || !next.IsDate() || r.Time == nil || !r.Time.IsDate() || len(r.Experiments) != 1 {
		return nil
	}
	first := r.Time.ClockAt(r.Used().From)
	if math.Abs(first.First-next.First) <= timeaxis.Tolerance*next.MeanStep() {
		return nil
	}
	text := r.Errorf("it starts at %s, and the rows before it end at %s; the run ignores that gap in time",
		first.Label(0), next.Label(-1))
	return []Finding{{Caution, text.Error()}}
}

// Beyond returns how far a value lies outside the training range, in widths of that range. It is 0 for a gap.
func (c Column) Beyond(value float64) float64 {
	switch outside := max(c.Min-value, value-c.Max); {
	case !(outside > 0):
		return 0
	case c.Max == c.Min: // Nothing is known of what such a column does.
		return 1
	default:
		return outside / (c.Max - c.Min)
	}
}

// CheckUnit refuses a signal whose unit is stated, and is not the one that this was stated to have.
func (s Signal) CheckUnit(given Signal) error {
	if s.Unit == "" || given.Unit == "" || s.Unit == given.Unit {
		return nil
	}
	return fmt.Errorf("column %q is in %q, and the model's in %q; convert its unit", given.Name, given.Unit, s.Unit)
}

// Explain adds to an error what was found in the rows, which may be its cause.
func Explain(err error, findings []Finding) error {
	for i := 0; err != nil && i < len(findings); i++ {
		err = fmt.Errorf("%w (%s)", err, findings[i].Text)
	}
	return err
}
