package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/suggest"
)

// readFuture finds the columns by the names that they have in a series of the past. Ids and times may be absent.
func (c *Collection) readFuture(ctx context.Context, s Source, past *table.Table) error {
	inputs := len(s.Regressors)
	signals := model.NewRecord(past, inputs).Signals
	req := table.Request{Columns: model.Names(signals[:inputs]), Inputs: inputs, AnyOrder: true, Memory: s.Memory}
	req.Missing, req.Zone, req.Decimal = s.Missing, s.Zone, s.Decimal
	req.DateOrder, req.Time = cmp.Or(s.DateOrder, past.DateOrder), []string{table.NoTime}
	if len(past.TimeColumns) > 0 {
		req.Time, req.Step = past.TimeColumns, new(past.Time.Clock())
		req.Resample, req.Silence, req.Aggregate = s.Resample, s.Silence, s.Aggregate
	}
	future, err := c.readOwnRows(ctx, s.Future, req)
	if err != nil {
		return err
	}
	byID, ids := map[string]table.Group{}, []string(nil)
	for _, g := range future.Groups {
		for j := 0; g.Err == nil && j < inputs; j++ {
			own := g.Table.Columns[j]
			if err := signals[j].CheckUnit(model.Signal{Name: own.Name, Unit: own.Unit}); err != nil {
				return fmt.Errorf("%s: %w", g.Table.Source, err)
			}
		}
		if g.Err == nil { // The series itself is a column without values.
			g.Table.Columns = append(g.Table.Columns, table.Column{Name: signals[inputs].Name})
		}
		byID[table.SameID(g.ID)], ids = g, append(ids, g.ID)
	}
	for i := range c.Series {
		one := &c.Series[i]
		g, found := byID[table.SameID(one.ID)]
		if future.Column == "" {
			g, found = byID[""], true
		}
		switch {
		case one.Err != nil:
		case !found:
			one.Err = c.noFuture(one.ID, ids)
		case g.Err != nil:
			one.Err = g.Err
		default:
			one.Future = model.NewRecord(g.Table, inputs)
		}
	}
	return nil
}

// mostCompared bounds the ids among which a near one is looked for, since each series of a large file may ask.
const mostCompared = 100

func (c *Collection) noFuture(id string, ids []string) error {
	err := errors.New("the file of --future has no row of it, and so no regressors for the forecast")
	if near, ok := suggest.Nearest(id, ids[:min(len(ids), mostCompared)]); ok {
		return fmt.Errorf("%w; the nearest id there is %q", err, near)
	}
	return err
}

// readOwnRows reads a file of future rows by id, under whichever name it has the ids, or else as one group.
func (c *Collection) readOwnRows(ctx context.Context, path string, req table.Request) (*table.Groups, error) {
	future, err := readTimed(ctx, path, c.IDColumn, req)
	unknown, ok := errors.AsType[*table.UnknownColumnError](err)
	if !ok || c.IDColumn == "" || unknown.Name != c.IDColumn {
		return future, err
	}
	shared, err := readTimed(ctx, path, "", req)
	known := map[string]bool{}
	for _, one := range c.Series {
		known[table.SameID(one.ID)] = true
	}
	const mostTried = 8
	others, stray := slices.DeleteFunc(unknown.Available, req.Uses), ""
	for _, name := range others[:min(len(others), mostTried)] {
		own, err := readTimed(ctx, path, name, req)
		if err != nil {
			continue
		}
		if mostKnown(own.Groups, known) {
			c.Notes = append(c.Notes, fmt.Sprintf("the ids of --future are taken from its column %q", own.Column))
			return own, nil
		}
		if _, notNumber := strconv.ParseFloat(own.Groups[0].ID, 64); len(own.Groups) > 1 &&
			(notNumber != nil || 2*len(own.Groups) <= rowsOf(own) || len(own.Groups) == len(c.Series)) {
			stray = cmp.Or(stray, own.Column)
		}
	}
	// Without times, the rows of several series would pass for those of one.
	if stray != "" && (err != nil || shared.Groups[0].Table.Time == nil) {
		return nil, fmt.Errorf("%s has no column %q, and its column %q holds none of those ids; "+
			"correct them, or delete that column if the rows are for every series", unknown.Source, c.IDColumn, stray)
	}
	c.Notes = append(c.Notes, fmt.Sprintf("--future has no column %q, so its rows hold for every series", c.IDColumn))
	return shared, err
}

func rowsOf(all *table.Groups) (rows int) {
	for _, g := range all.Groups {
		if g.Err == nil {
			rows += g.Table.Len()
		}
	}
	return rows
}

// mostKnown reports whether most groups have the id of a series.
func mostKnown(groups []table.Group, known map[string]bool) bool {
	count := 0
	for _, g := range groups {
		if known[table.SameID(g.ID)] {
			count++
		}
	}
	return 2*count >= min(len(groups), 2*len(known))
}

// readTimed reads a file that may lack the request's time columns, and then takes those that it has.
func readTimed(ctx context.Context, path, id string, req table.Request) (*table.Groups, error) {
	groups, err := readGroups(ctx, path, id, req)
	if unknown, ok := errors.AsType[*table.UnknownColumnError](err); ok && slices.Contains(req.Time, unknown.Name) {
		req.Options = req.Untimed()
		return readGroups(ctx, path, id, req)
	}
	return groups, err
}
