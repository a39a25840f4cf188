// Package lags reads, writes and varies the lags at which a model of a plant reads its columns.
package lags

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// Limits on a layout.
const (
	MaxColumns    = 256
	MaxLag        = 10_000
	MaxRegressors = 1000
)

// PlainOrder stands in for an order that is left open where nothing chooses it.
const PlainOrder = 4

// Given is what the user said of the lags. An order that is nil is open.
type Given struct {
	// Layout, if it has regressors, settles everything.
	Layout     sdk.Layout
	NA, NB, NK *int
	// Sets are COLUMN=LAGS, such as "flow=0-2,12" or "level=none". Each replaces its column's orders.
	Sets    []string
	Longest int // if above 0, the most rows back that an open lag may lie
}

// Static reports whether the user asked for plain regression, whose inputs are those of the same row.
func (g Given) Static() bool {
	return g.NA != nil && *g.NA == 0 || g.Layout.Dim() > 0 && !g.Layout.FeedsBack()
}

// Plain returns the layout for a record, with common orders in place of the open ones.
func (g Given) Plain(r model.Record) (sdk.Layout, error) {
	if g.Static() {
		return g.filled(r, 0, 1, 0)
	}
	return g.filled(r, PlainOrder, PlainOrder, 1)
}

func given(order *int, otherwise int) int { return *cmp.Or(order, &otherwise) }

// filled returns the layout with these orders in place of the open ones.
func (g Given) filled(r model.Record, na, nb, nk int) (sdk.Layout, error) {
	if l := g.Layout; l.Dim() > 0 {
		if l.Inputs != r.Inputs || l.Outputs != r.Outputs() {
			return l, fmt.Errorf("the layout has %d inputs and %d outputs, and the record %d and %d",
				l.Inputs, l.Outputs, r.Inputs, r.Outputs())
		}
		return l, Check(l)
	}
	na, nb, nk = given(g.NA, na), given(g.NB, nb), given(g.NK, nk)
	if min(na, nb, nk) < 0 || max(na, nb, nk) > MaxLag {
		return sdk.Layout{}, fmt.Errorf("na, nb and nk must be between 0 and %d", MaxLag)
	}
	layout := sdk.NewLayout(r.Inputs, r.Outputs(), na, nb, nk)
	for _, set := range g.Sets {
		at := strings.LastIndex(set, "=")
		column, err := model.FindSignal(r.Signals, set[:max(at, 0)])
		if err != nil {
			return layout, fmt.Errorf("lags %q: %w", set, err)
		}
		lags, err := parseLags(set[at+1:])
		if err != nil {
			return layout, fmt.Errorf("lags %q: %w", set, err)
		}
		inColumn := func(r sdk.Regressor) bool { return r.Column == column }
		layout.Regressors = slices.DeleteFunc(layout.Regressors, inColumn)
		for _, lag := range lags {
			layout.Regressors = append(layout.Regressors, sdk.Regressor{Column: column, Lag: lag})
		}
	}
	slices.SortStableFunc(layout.Regressors, func(a, b sdk.Regressor) int { return a.Column - b.Column })
	return layout, Check(layout)
}

// Format returns the sets that give this layout whatever the orders.
func Format(layout sdk.Layout, signals []model.Signal) []string {
	sets := make([]string, len(signals))
	for column, signal := range signals {
		var ranges []model.Span
		for _, r := range layout.Regressors {
			if last := len(ranges) - 1; r.Column == column && last >= 0 && ranges[last].To == r.Lag {
				ranges[last].To++
			} else if r.Column == column {
				ranges = append(ranges, model.Span{From: r.Lag, To: r.Lag + 1})
			}
		}
		parts := make([]string, len(ranges))
		for i, s := range ranges {
			if parts[i] = strconv.Itoa(s.From); s.Len() > 1 {
				parts[i] += "-" + strconv.Itoa(s.To-1)
			}
		}
		if len(parts) == 0 {
			parts = []string{"none"}
		}
		sets[column] = signal.Name + "=" + strings.Join(parts, ",")
	}
	return sets
}

// parseLags reads lags and ranges of lags, and returns them in order.
func parseLags(text string) ([]int, error) {
	items, err := expr.List(text)
	if err != nil || strings.EqualFold(strings.TrimSpace(text), "none") {
		return nil, err
	}
	var lags []int
	for _, item := range items {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		from, errFrom := strconv.Atoi(strings.TrimSpace(first))
		to, errTo := strconv.Atoi(strings.TrimSpace(last))
		if errFrom != nil || errTo != nil || from > to || to > MaxLag {
			return nil, fmt.Errorf("%q is neither a lag from 0 to %d nor a range such as 1-4", item, MaxLag)
		}
		for lag := from; lag <= to; lag++ {
			lags = append(lags, lag)
		}
		slices.Sort(lags)
		lags = slices.Compact(lags)
	}
	return lags, nil
}

// Check refuses a layout that no model can have.
func Check(l sdk.Layout) error {
	switch {
	case l.Inputs < 0 || l.Outputs < 1 || max(l.Inputs, l.Outputs, l.Inputs+l.Outputs) > MaxColumns:
		return fmt.Errorf("a model has at least one output and at most %d columns", MaxColumns)
	case l.Dim() == 0:
		return errors.New("the model has no regressor; give it an input, or an output lag with --na")
	case l.Dim() > MaxRegressors:
		return fmt.Errorf("the model has %d regressors, and the limit is %d; use fewer lags", l.Dim(), MaxRegressors)
	}
	for _, r := range l.Regressors {
		switch {
		case r.Column < 0 || r.Column >= l.Inputs+l.Outputs || r.Lag < 0 || r.Lag > MaxLag:
			return fmt.Errorf("column %d at lag %d is out of range; the limit for a lag is %d",
				r.Column+1, r.Lag, MaxLag)
		case r.Column >= l.Inputs && r.Lag == 0:
			return errors.New("an output cannot be its own regressor at lag 0; output lags start at 1")
		}
	}
	return nil
}

// Choose reads a term's "on": columns, each with all its lags or with some, as in "y@1-2".
func Choose(layout sdk.Layout, signals []model.Signal, on string) ([]int, error) {
	items, err := expr.List(on)
	if err != nil {
		return nil, err
	}
	var chosen []int
	for _, item := range items {
		column, err := model.FindSignal(signals, item)
		var lags []int
		if at := strings.LastIndex(item, "@"); err != nil && at >= 0 {
			if column, err = model.FindSignal(signals, item[:at]); err == nil {
				lags, err = parseLags(item[at+1:])
			}
		}
		if err != nil {
			return nil, err
		}
		before := len(chosen)
		for j, r := range layout.Regressors {
			if r.Column == column && (lags == nil || slices.Contains(lags, r.Lag)) {
				chosen = append(chosen, j)
			}
		}
		if len(chosen)-before < max(len(lags), 1) {
			return nil, fmt.Errorf("%q is not among the regressors, which are %s",
				item, strings.Join(Format(layout, signals), " "))
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("it names no regressor")
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}
