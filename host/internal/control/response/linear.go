package response

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg"
)

const maxLinearStates = 2000

// Linear is a model about its operating point: x⁺ = A·x + B·δu and δy = C·x + D·δu, with δu and δy the
// deviations from it in the data's units, and Interval the time of a step. Matrices are lists of rows.
type Linear struct {
	A        [][]float64 `json:"A"`
	B        [][]float64 `json:"B"`
	C        [][]float64 `json:"C"`
	D        [][]float64 `json:"D"`
	Interval float64     `json:"dt"`
}

// Linear returns the linearisation of the posterior mean, or nil if it has more than maxLinearStates.
// The states of each member, and the earlier values of each input, are reduced to as few as give the same answers.
func (a *Analysis) Linear() *Linear {
	own, lags := 0, make([]int, len(a.Inputs))
	for _, b := range a.members {
		own += b.states
		for _, r := range b.Reads {
			lags[r.Column] = max(lags[r.Column], r.Lag)
		}
	}
	n, first := own, make([]int, len(lags)) // where each input's earlier values start
	for input, lag := range lags {
		first[input], n = n, n+lag
	}
	if n > maxLinearStates {
		return nil
	}
	whole := linalg.New(n+len(a.Outputs), n+len(a.Inputs)) // [A B; C D]
	column := func(input, lag int) int {
		if lag == 0 {
			return n + input
		}
		return first[input] + lag - 1
	}
	for input, deepest := range lags {
		for lag := range deepest {
			whole.Set(column(input, lag+1), column(input, lag), 1)
		}
	}
	from := 0
	for _, b := range a.members {
		for r := range b.next.Cols {
			at, weight := from+r, 1.0
			if r >= b.states {
				at, weight = n+r-b.states, b.Weight
			}
			source, row := b.jacobians[0].Row(r), whole.Row(at)
			floats.AddScaled(row[from:from+b.states], weight, source[:b.states])
			for c, read := range b.Reads {
				row[column(read.Column, read.Lag)] += weight * source[b.states+c]
			}
		}
		from += b.states
	}
	whole, n = a.minimal(whole, n)
	l := &Linear{A: [][]float64{}, B: [][]float64{}, Interval: a.Interval}
	for r := range whole.Rows {
		if row := whole.Row(r); r < n {
			l.A, l.B = append(l.A, row[:n]), append(l.B, row[n:])
		} else {
			l.C, l.D = append(l.C, row[:n]), append(l.D, row[n:])
		}
	}
	return l
}
