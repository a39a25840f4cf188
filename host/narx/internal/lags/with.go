package lags

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// SetsWith returns the sets, and after them one for each column of some regressors. It has those, and any
// lags that the user gave the column.
func (g Given) SetsWith(r model.Record, regressors []sdk.Regressor) ([]string, error) {
	least := g
	least.NB = cmp.Or(g.NB, new(1)) // A delay alone asks for one lag.
	plain, err := least.Plain(r)
	if err != nil {
		return nil, err
	}
	all := sdk.Layout{Regressors: slices.Clone(regressors)}
	for _, own := range plain.Regressors {
		if g.names(r, own.Column) {
			all.Regressors = append(all.Regressors, own)
		}
	}
	slices.SortFunc(all.Regressors, func(a, b sdk.Regressor) int { return cmp.Or(a.Column-b.Column, a.Lag-b.Lag) })
	all.Regressors = slices.Compact(all.Regressors)
	sets := slices.Clone(g.Sets)
	for column, set := range Format(all, r.Signals) {
		if len(OfColumn(sdk.Layout{Regressors: regressors}, column)) > 0 {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// names reports whether the user said anything of a column's lags.
func (g Given) names(r model.Record, column int) bool {
	isOwn := func(set string) bool {
		found, err := model.FindSignal(r.Signals, set[:max(strings.LastIndex(set, "="), 0)])
		return err == nil && found == column
	}
	if column >= r.Inputs {
		return g.NA != nil || slices.ContainsFunc(g.Sets, isOwn)
	}
	return g.NB != nil || g.NK != nil || slices.ContainsFunc(g.Sets, isOwn)
}
