package present

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// Write writes the result: a line for each signal or, if they were smoothed, for each of their rows.
func (r Rhythms) Write(ctx context.Context, w resultfile.Cells) error {
	if r.Smoothed {
		return r.writeRows(ctx, w)
	}
	const writtenRivals = 2
	names := []string{"period", "lower", "upper", "probability", "none"}
	for k := range writtenRivals {
		names = append(names, fmt.Sprintf("rival_%d", k+1), fmt.Sprintf("rival_%d_probability", k+1))
	}
	r.writeHeader(w, nil, names)
	for _, one := range r.good() {
		if r.IDColumn != "" {
			w.Text(one.ID)
		}
		best, rivals := peaks(one)
		values := []float64{best.Period, best.Lower, best.Upper, best.Probability, noCycle(one)}
		absent := sdk.Period{Period: math.NaN(), Probability: math.NaN()}
		for _, p := range append(rivals, absent, absent)[:writtenRivals] {
			values = append(values, p.Period, p.Probability)
		}
		for _, v := range values {
			w.Float(v)
		}
		w.EndRow()
	}
	return nil
}

// writeHeader writes the ids' name and the others of the user's, with an ending for any that is like one of ours.
func (r Rhythms) writeHeader(w resultfile.Cells, theirs, ours []string) {
	if r.IDColumn != "" {
		theirs = append([]string{r.IDColumn}, theirs...)
	}
	for _, name := range theirs {
		if slices.Contains(ours, name) {
			name += "_given"
		}
		w.Text(name)
	}
	for _, name := range ours {
		w.Text(name)
	}
	w.EndRow()
}

// writeRows keeps the order of the file.
func (r Rhythms) writeRows(ctx context.Context, w resultfile.Cells) error {
	type place struct{ number, signal, row int32 }
	var places []place
	good := r.good()
	for k, one := range good {
		places = slices.Grow(places, one.Smoothed.Values.Rows)
		for i := range one.Smoothed.Values.Rows {
			places = append(places, place{int32(one.Smoothed.RowNumber(i)), int32(k), int32(i)})
		}
	}
	first := good[0].Smoothed
	if first.Uneven || first.Time == nil { // Otherwise each counts its own steps.
		slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.number, b.number) })
	}
	names := model.Names(first.Signals)
	r.writeHeader(w, append(labelHeadings(first.Labels), names[0]), names[1:])
	out := labelled{Cells: w, scope: model.Scope{Rows: []int{0}}}
	for _, at := range places {
		one := &good[at.signal]
		if r.IDColumn != "" {
			w.Text(one.ID)
		}
		out.scope.Record.Labels, out.scope.Rows[0] = one.Smoothed.Labels, int(at.row)
		out.begin(0)
		for _, v := range one.Smoothed.Values.Row(int(at.row)) {
			w.Float(v)
		}
		if w.EndRow(); ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}
