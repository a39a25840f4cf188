package auto

import (
	"cmp"
	"slices"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

const plainOrder = 4

// Lags are the lags that the user gave. An order that is nil is open.
type Lags struct {
	NA, NB, NK *int
	Sets       []string // as in [narx.Lags]
	Longest    int      // if above 0, the most rows back that an open lag may lie
}

// static reports whether the user asked for plain regression, whose inputs are those of the same row.
func (l Lags) static() bool { return l.NA != nil && *l.NA == 0 }

// Plain returns the lags with common orders in place of the open ones.
func (l Lags) Plain() narx.Lags {
	plain := narx.Lags{NA: given(l.NA, plainOrder), NB: given(l.NB, plainOrder), NK: given(l.NK, 1), Sets: l.Sets}
	if l.static() {
		plain.NB, plain.NK = given(l.NB, 1), given(l.NK, 0)
	}
	return plain
}

func given(order *int, otherwise int) int { return *cmp.Or(order, &otherwise) }

// orders are a candidate's lags: outputs at 1 … na, and input i at delays[i] … delays[i]+nb−1.
type orders struct {
	na, nb int
	delays []int
}

func (o orders) withDelay(input, delay int) orders {
	o.delays = slices.Clone(o.delays)
	o.delays[input] = max(delay, 0)
	return o
}

// lagSpace turns orders into layouts that obey the user.
type lagSpace struct {
	plain sdk.Layout
	fixed []bool // by column: the user gave its lags
	user  Lags
}

func newLagSpace(r narx.Record, user Lags) (lagSpace, error) {
	plain, err := user.Plain().Layout(r)
	if err != nil {
		return lagSpace{}, err
	}
	// A column is fixed if other orders leave it as it is.
	other := user.Plain()
	if !user.static() {
		other.NA, other.NB, other.NK = given(user.NA, 1), given(user.NB, 1), given(user.NK, 0)
	}
	moved, err := other.Layout(r)
	s := lagSpace{plain: plain, user: user}
	for column := range r.Signals {
		s.fixed = append(s.fixed, slices.Equal(ofColumn(plain, column), ofColumn(moved, column)))
	}
	return s, err
}

func ofColumn(l sdk.Layout, column int) []sdk.Regressor {
	return slices.DeleteFunc(slices.Clone(l.Regressors), func(r sdk.Regressor) bool { return r.Column != column })
}

func (s lagSpace) isOpen() bool { return slices.Contains(s.fixed, false) }

func (s lagSpace) layout(o orders) sdk.Layout {
	l := sdk.Layout{Inputs: s.plain.Inputs, Outputs: s.plain.Outputs}
	for column, fixed := range s.fixed {
		if fixed {
			l.Regressors = append(l.Regressors, ofColumn(s.plain, column)...)
			continue
		}
		first, count := 1, given(s.user.NA, o.na)
		if column < l.Inputs {
			first, count = given(s.user.NK, o.delays[column]), given(s.user.NB, o.nb)
		}
		for lag := first; lag < first+count; lag++ {
			l.Regressors = append(l.Regressors, sdk.Regressor{Column: column, Lag: lag})
		}
	}
	return l
}

// uniform returns n lags of every column, without delay.
func (s lagSpace) uniform(n int) orders {
	return orders{na: n, nb: n, delays: slices.Repeat([]int{1}, s.plain.Inputs)}
}

// unvalidated returns the layout for a record that cannot judge any: the plain one, with the open orders
// lowered until there are a few rows for each regressor, and no lag is too long.
func (s lagSpace) unvalidated(r narx.Record) sdk.Layout {
	const rowsEach = 4
	layout := s.plain
	for n := plainOrder - 1; n > 0; n-- {
		rows := 0
		for _, segment := range r.Segments() {
			rows += max(segment.Len()-layout.MaxLag(), 0)
		}
		if rows >= rowsEach*layout.Dim() && layout.MaxLag() <= cmp.Or(s.user.Longest, narx.MaxLag) {
			break
		}
		layout = s.layout(s.uniform(n))
	}
	return layout
}
