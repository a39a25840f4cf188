package narx

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
)

// Lags are the orders that a layout is built from.
type Lags struct {
	NA, NB, NK int
	// Sets are COLUMN=LAGS, such as "flow=0-2,12" or "level=none". Each replaces its column's orders.
	Sets []string
}

// Layout returns the regressors for a record's signals.
func (l Lags) Layout(r Record) (sdk.Layout, error) {
	if min(l.NA, l.NB, l.NK) < 0 || max(l.NA, l.NB, l.NK) > MaxLag {
		return sdk.Layout{}, fmt.Errorf("na, nb and nk must be between 0 and %d", MaxLag)
	}
	layout := sdk.NewLayout(r.Inputs, r.Outputs(), l.NA, l.NB, l.NK)
	for _, set := range l.Sets {
		at := strings.LastIndex(set, "=")
		column, err := findSignal(r.Signals, set[:max(at, 0)])
		if err != nil {
			return layout, fmt.Errorf("lags %q: %w", set, err)
		}
		lags, err := parseLags(set[at+1:])
		if err != nil {
			return layout, fmt.Errorf("lags %q: %w", set, err)
		}
		layout.Regressors = slices.DeleteFunc(layout.Regressors, func(r sdk.Regressor) bool { return r.Column == column })
		for _, lag := range lags {
			layout.Regressors = append(layout.Regressors, sdk.Regressor{Column: column, Lag: lag})
		}
	}
	slices.SortStableFunc(layout.Regressors, func(a, b sdk.Regressor) int { return a.Column - b.Column })
	return layout, checkLayout(layout)
}

// FormatLags returns the Sets that give this layout whatever the orders.
func FormatLags(layout sdk.Layout, signals []Signal) []string {
	sets := make([]string, len(signals))
	for column, signal := range signals {
		var ranges []Span
		for _, r := range layout.Regressors {
			if last := len(ranges) - 1; r.Column == column && last >= 0 && ranges[last].To == r.Lag {
				ranges[last].To++
			} else if r.Column == column {
				ranges = append(ranges, Span{r.Lag, r.Lag + 1})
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

func checkLayout(l sdk.Layout) error {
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
			return fmt.Errorf("column %d at lag %d is out of range; the limit for a lag is %d", r.Column+1, r.Lag, MaxLag)
		case r.Column >= l.Inputs && r.Lag == 0:
			return errors.New("an output cannot be its own regressor at lag 0; output lags start at 1")
		}
	}
	return nil
}

// findSignal matches a name exactly, or else in any letter case.
func findSignal(signals []Signal, name string) (int, error) {
	name = strings.Trim(strings.TrimSpace(name), `"`)
	names := make([]string, len(signals))
	for j, s := range signals {
		names[j] = s.Name
	}
	if j := slices.Index(names, name); j >= 0 {
		return j, nil
	}
	if j := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); j >= 0 {
		return j, nil
	}
	return 0, suggest.Unknown("column", name, names)
}

// chooseRegressors reads a term's "on": columns, each with all its lags or with some, as in "y@1-2".
func chooseRegressors(layout sdk.Layout, signals []Signal, on string) ([]int, error) {
	items, err := expr.List(on)
	if err != nil {
		return nil, err
	}
	var chosen []int
	for _, item := range items {
		column, err := findSignal(signals, item)
		var lags []int
		if at := strings.LastIndex(item, "@"); err != nil && at >= 0 {
			if column, err = findSignal(signals, item[:at]); err == nil {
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
			return nil, fmt.Errorf("%q is not among the regressors, which are %s", item, strings.Join(FormatLags(layout, signals), " "))
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("it names no regressor")
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}
