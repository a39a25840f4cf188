package lags

import (
	"cmp"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// Orders are a candidate's lags: outputs at 1 … NA, and input i at Delays[i] … Delays[i]+NB−1.
type Orders struct {
	NA, NB int
	Delays []int
}

// WithDelay returns the orders with another delay for one input.
func (o Orders) WithDelay(input, delay int) Orders {
	o.Delays = slices.Clone(o.Delays)
	o.Delays[input] = max(delay, 0)
	return o
}

// WithCounts returns the orders with other numbers of lags.
func (o Orders) WithCounts(na, nb int) Orders { return Orders{na, nb, o.Delays} }

// Prompt returns n lags of every column, without the delays that so many span. A linear model can mistake a slow start
// for one.
func (o Orders) Prompt(n int) Orders {
	for input, delay := range o.Delays {
		if delay <= n {
			o = o.WithDelay(input, min(delay, 1))
		}
	}
	return o.WithCounts(n, n)
}

// Space turns orders into layouts that obey the user.
type Space struct {
	Given
	plain sdk.Layout
	fixed []bool // by column: the user gave its lags
	// Earliest is, by input, its least lag where the delay is open.
	Earliest []int
}

// NewSpace returns the layouts for a record that the user leaves open.
func NewSpace(r model.Record, g Given) (Space, error) {
	plain, err := g.Plain(r)
	if err != nil {
		return Space{}, err
	}
	// A column is fixed if other orders leave it as it is.
	moved, err := g.filled(r, 1, 1, 0)
	s := Space{Given: g, plain: plain, Earliest: make([]int, r.Inputs)}
	for column := range r.Signals {
		s.fixed = append(s.fixed, slices.Equal(OfColumn(plain, column), OfColumn(moved, column)))
	}
	return s, err
}

// OfColumn returns the regressors that read one column.
func OfColumn(l sdk.Layout, column int) []sdk.Regressor {
	return slices.DeleteFunc(slices.Clone(l.Regressors), func(r sdk.Regressor) bool { return r.Column != column })
}

// IsOpen reports whether any column's lags are left to choose.
func (s Space) IsOpen() bool { return slices.Contains(s.fixed, false) }

// DelayIsOpen reports whether an input's delay is left to choose.
func (s Space) DelayIsOpen(input int) bool { return s.NK == nil && !s.fixed[input] }

// CanDrop reports whether an input is read, though the user did not ask for it, and is not the last.
func (s Space) CanDrop(input int) bool {
	others := slices.ContainsFunc(s.plain.Regressors, func(r sdk.Regressor) bool {
		return r.Column < s.plain.Inputs && r.Column != input
	})
	return others && !s.fixed[input] && s.NB == nil
}

// Ignoring returns the space in which an input has no lags, as if the user had given it none.
func (s Space) Ignoring(input int) Space {
	reads := func(r sdk.Regressor) bool { return r.Column == input }
	s.plain.Regressors, s.fixed = slices.DeleteFunc(slices.Clone(s.plain.Regressors), reads), slices.Clone(s.fixed)
	s.fixed[input] = true
	return s
}

// HiddenLayout returns the layout of a model with hidden states: one lag of each input. Unless the user
// gave it, it lies a few steps before the delay, since a state can make up for a short delay, and nothing
// for one that is too long.
func (s Space) HiddenLayout(delays []int) sdk.Layout {
	const early = 3
	o := Orders{NB: 1, Delays: slices.Clone(delays)}
	for input, delay := range delays {
		o.Delays[input] = max(delay-early, 0)
	}
	return Earliest(s.LayoutOf(o))
}

// Earliest returns the layout with only the shortest lag of each input. Hidden states take the place of the rest.
func Earliest(l sdk.Layout) sdk.Layout {
	kept := sdk.Layout{Inputs: l.Inputs, Outputs: l.Outputs}
	for input := range l.Inputs {
		if own := OfColumn(l, input); len(own) > 0 {
			earliest := slices.MinFunc(own, func(a, b sdk.Regressor) int { return a.Lag - b.Lag })
			kept.Regressors = append(kept.Regressors, earliest)
		}
	}
	return kept
}

// LongestDelay bounds those that an approximation chooses itself, where no search has looked for them.
func (g Given) LongestDelay(r model.Record) int {
	const share = 10
	shortest := r.Values.Rows
	for _, e := range r.Experiments {
		shortest = min(shortest, e.Len())
	}
	return min(shortest/share, cmp.Or(g.Longest, MaxLag)-1)
}

// NamesOrders reports whether the user said how many lags to read, and not just from where.
func (g Given) NamesOrders() bool {
	return g.NA != nil || g.NB != nil || len(g.Sets) > 0 || g.Layout.Dim() > 0
}

// LayoutOf returns the layout with these orders wherever the user gave none.
func (s Space) LayoutOf(o Orders) sdk.Layout {
	if !s.IsOpen() {
		return s.plain
	}
	l := sdk.Layout{Inputs: s.plain.Inputs, Outputs: s.plain.Outputs}
	for column, fixed := range s.fixed {
		if fixed {
			l.Regressors = append(l.Regressors, OfColumn(s.plain, column)...)
			continue
		}
		first, count := 1, given(s.NA, o.NA)
		if column < l.Inputs {
			first, count = given(s.NK, max(o.Delays[column], s.Earliest[column])), given(s.NB, o.NB)
		}
		for lag := first; lag < first+count; lag++ {
			l.Regressors = append(l.Regressors, sdk.Regressor{Column: column, Lag: lag})
		}
	}
	return l
}

// Uniform returns n lags of every column, without delay.
func (s Space) Uniform(n int) Orders {
	return Orders{NA: n, NB: n, Delays: slices.Repeat([]int{1}, s.plain.Inputs)}
}

// Deepest returns the largest lag that a candidate may have, if a record has room for so many rows back.
func (s Space) Deepest(room int) int {
	if !s.IsOpen() {
		return s.plain.MaxLag()
	}
	room = max(room+given(s.NK, 0), s.LayoutOf(s.Uniform(2)).MaxLag())
	return max(min(room, cmp.Or(s.Longest, room)), s.LayoutOf(s.Uniform(1)).MaxLag())
}

// Unvalidated returns the layout for a record that cannot judge any: the plain one, with the open orders
// lowered until there are a few rows for each regressor, and no lag is too long.
func (s Space) Unvalidated(r model.Record) sdk.Layout {
	const rowsEach = 4
	layout := s.plain
	for n := PlainOrder - 1; n > 0; n-- {
		rows := 0
		for _, segment := range r.Segments() {
			rows += max(segment.Len()-layout.MaxLag(), 0)
		}
		if rows >= rowsEach*layout.Dim() && layout.MaxLag() <= cmp.Or(s.Longest, MaxLag) {
			break
		}
		layout = s.LayoutOf(s.Uniform(n))
	}
	return layout
}
