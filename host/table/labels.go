package table

import (
	"context"
	"fmt"
	"slices"
)

// Labels is what some columns of text say of the series of a file, such as their region.
type Labels struct {
	Columns []string            // as the file spells them
	ByID    map[string][]string // a cell for each column
}

// ReadLabels reads columns that have one value for each id of [ReadGroups]. Some of an id's rows may leave it out.
func ReadLabels(ctx context.Context, path, id string, columns []string, req Request) (*Labels, error) {
	req.Experiment, req.grouped = id, true
	f, err := open(ctx, path, req)
	if err != nil {
		return nil, err
	}
	defer f.close()
	s, err := newLoader(req, false).selectColumns(ctx, f)
	if err != nil {
		return nil, err
	}
	all, at := &Labels{ByID: map[string][]string{}}, make([]int, len(columns))
	for k, name := range columns {
		if at[k], err = f.find(name); err != nil {
			return nil, err
		}
		if all.Columns = append(all.Columns, f.Header[at[k]].Name); slices.Contains(at[:k], at[k]) {
			return nil, fmt.Errorf("%s: column %q is named twice; name it once", f.Name, all.Columns[k])
		}
	}
	s.values = at
	spelt := spellings{}
	return all, f.walk(ctx, s, func(r dataRow) error {
		if all.ByID[r.label] == nil {
			all.ByID[r.label] = make([]string, len(at))
		}
		for k, known := range all.ByID[r.label] {
			switch own := spelt.of(f, r.Text(at[k])); {
			case known == "":
				all.ByID[r.label][k] = own
			case own != "" && own != known:
				return fmt.Errorf("%s, column %q: series %q has %q here and %q above; correct it, or use two ids",
					f.Place(r.Line), all.Columns[k], r.label, own, known)
			}
		}
		return nil
	})
}
