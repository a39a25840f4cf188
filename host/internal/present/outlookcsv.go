package present

import (
	"context"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// WriteForecasts writes the result of each series in turn, after its id.
func (o Outlooks) WriteForecasts(ctx context.Context, w resultfile.Cells) error {
	return o.writeEach(ctx, w, func(one model.Outlook) lines {
		f := result(one)
		return lines{scope: f.Scope, columns: slices.Concat(resultColumns(f), totalColumns(one, nameOf(one)+"_"))}
	})
}

// WriteComponents writes each measured row with its parts. A part that only other series have is 0.
func (o Outlooks) WriteComponents(ctx context.Context, w resultfile.Cells) error {
	var names []string
	for _, one := range o.Good() {
		for _, part := range partsOf(one) {
			if !slices.Contains(names, part.Name) {
				names = append(names, part.Name)
			}
		}
	}
	return o.writeEach(ctx, w, func(one model.Outlook) lines {
		if one.Components == nil {
			return lines{}
		}
		n, parts := one.Past.Values.Rows, partsOf(one)
		columns := Columns{{Name: nameOf(one), Value: one.Past.Column(one.Past.Inputs)}}
		for _, name := range names {
			values, has := parts.Get(name)
			if !has {
				values = make([]float64, n)
			}
			columns.Add(name, values)
		}
		columns.Add("residual", residualOf(one))
		columns.Add("outlier", flags(n, one.Components.Outliers))
		columns.Add("break", flags(n, one.Components.Breaks))
		if _, taken := columns[1:].Get(nameOf(one)); taken { // as by a series called level
			columns[0].Name += "_measured"
		}
		s := model.Scope{Record: one.Past, Rows: make([]int, n)}
		for t := range s.Rows {
			s.Rows[t] = t
		}
		return lines{scope: s, columns: columns, terms: termsByRow(one)}
	})
}

// termsByRow names the terms that start or recur on each row.
func termsByRow(one model.Outlook) []string {
	names := make([]string, one.Past.Values.Rows)
	for _, t := range one.Terms {
		for _, row := range t.Points {
			names[row] = strings.TrimPrefix(names[row]+"; "+t.Name, "; ")
		}
	}
	return names
}

func partsOf(one model.Outlook) (parts Columns) {
	if one.Components != nil {
		for _, part := range one.Components.Parts {
			parts.Add(part.Name, part.Values)
		}
	}
	return parts
}

// residualOf returns a series less all its components.
func residualOf(one model.Outlook) ordered.Numbers {
	rest := one.Past.Column(one.Past.Inputs)
	for _, part := range one.Components.Parts {
		vec.Axpy(-1, part.Values, rest)
	}
	return rest
}

func flags(n int, at []int) ordered.Numbers {
	values := make([]float64, n)
	for _, i := range at {
		values[i] = 1
	}
	return values
}

// writeEach writes the columns of each series that has some, under the header of the first.
func (o Outlooks) writeEach(ctx context.Context, w resultfile.Cells, of func(model.Outlook) lines) error {
	const together = 1024 // series whose columns are held at once
	headed := false
	for some := range slices.Chunk(o.Good(), together) {
		var all []lines
		for _, one := range some {
			if l := of(one); l.columns != nil {
				l.before = o.withID(one.ID, nil)
				all = append(all, l)
			}
		}
		if !headed && len(all) > 0 {
			all[0].head(w, o.withID(o.IDColumn, nil))
			headed = true
		}
		if err := writeLines(ctx, w, o.Workers, all); err != nil {
			return err
		}
	}
	return nil
}
