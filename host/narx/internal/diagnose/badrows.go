package diagnose

import (
	"iter"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// FaultKind is a kind of fault.
type FaultKind string

// The kinds of fault.
const (
	Sentinel FaultKind = "sentinel"
	Spike    FaultKind = "spike"
	Frozen   FaultKind = "frozen"
)

// Fault is the rows From to To, end excluded, of one column of one experiment.
type Fault struct {
	Kind                         FaultKind
	Experiment, Column, From, To int
	Value                        float64 // the first
}

// fewestRows is the shortest log whose spikes can be told from its ordinary values.
const fewestRows = 50

// Remove replaces the bad values of some experiments by NaN, and lists them in the order of the rows.
// An experiment is rows × columns, with the inputs first, and may have gaps already. Rows that are not in
// the order of time can show only sentinels.
func Remove(experiments []linalg.Matrix, inputs int, inTime bool) []Fault {
	l := &cleaner{experiments: experiments, inputs: inputs}
	if len(experiments) == 0 {
		return nil
	}
	columns := experiments[0].Cols
	for column := range columns {
		l.removeSentinels(column)
	}
	if inTime && len(l.values(inputs)) >= fewestRows {
		for column := inputs; column < columns; column++ {
			l.removeFrozen(column)
		}
		l.removeSpikes()
	}
	slices.SortStableFunc(l.faults, func(a, b Fault) int {
		return slices.Compare([]int{a.Experiment, a.From}, []int{b.Experiment, b.From})
	})
	return l.faults
}

type cleaner struct {
	experiments []linalg.Matrix
	inputs      int
	faults      []Fault
}

func (l *cleaner) remove(f Fault) {
	e := l.experiments[f.Experiment]
	f.Value = e.At(f.From, f.Column)
	for t := f.From; t < f.To; t++ {
		e.Set(t, f.Column, math.NaN())
	}
	l.faults = append(l.faults, f)
}

// values returns a column's values in ascending order, without its gaps.
func (l *cleaner) values(column int) (values []float64) {
	for _, e := range l.experiments {
		for t := range e.Rows {
			if v := e.At(t, column); !math.IsNaN(v) {
				values = append(values, v)
			}
		}
	}
	slices.Sort(values)
	return values
}

// plateaus yields the longest stretches of a column in which the value stays the same. Most have one row.
func (l *cleaner) plateaus(column int) iter.Seq[Fault] {
	return func(yield func(Fault) bool) {
		for i, e := range l.experiments {
			for from, to := 0, 0; from < e.Rows; from = to {
				v := e.At(from, column)
				for to = from + 1; to < e.Rows && e.At(to, column) == v; {
					to++
				}
				if !math.IsNaN(v) && !yield(Fault{Experiment: i, Column: column, From: from, To: to, Value: v}) {
					return
				}
			}
		}
	}
}

// quantile returns that of some ascending values, or 0 if there are none.
func quantile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(share*float64(len(sorted)-1))]
}
