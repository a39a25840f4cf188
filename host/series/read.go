package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
)

// Source names a file of one series or of many.
type Source struct {
	Path string
	table.Options
	Column string
	// ID names the column that tells the series apart. It is empty for a file of one.
	ID         string
	Regressors []string
	// Future is a file with the regressors of the rows to forecast. Without the ids, it holds for every series.
	Future string
}

// Collection is the series of a file.
type Collection struct {
	IDColumn string // as the file spells it
	Series   []Series
	Notes    []string // for the user
}

// Read reads the series for [Engine.Forecast]. With ids, a fault in the rows of one series is its own.
func Read(ctx context.Context, s Source) (*Collection, error) {
	past, err := readGroups(ctx, s.Path, s.ID, table.Request{Options: s.Options, Columns: append(slices.Clone(s.Regressors), s.Column), AnyOrder: true})
	if err != nil {
		return nil, err
	}
	c := &Collection{IDColumn: past.Column, Notes: past.Notes}
	var longest *table.Table
	for _, g := range past.Groups {
		one := Series{ID: g.ID, Err: g.Err}
		if g.Err == nil {
			if one.Past = model.NewRecord(g.Table, len(s.Regressors)); longest == nil || g.Table.Len() > longest.Len() {
				longest = g.Table
			}
		}
		c.Series = append(c.Series, one)
	}
	if longest == nil {
		return c, nil
	}
	for _, note := range longest.Notes {
		if !slices.Contains(c.Notes, note) {
			c.Notes = append(c.Notes, note)
		}
	}
	if s.Future == "" {
		return c, nil
	}
	return c, c.readFuture(ctx, s, longest)
}

// readGroups reads a file without ids as one group.
func readGroups(ctx context.Context, path, id string, req table.Request) (*table.Groups, error) {
	if id != "" {
		return table.ReadGroups(ctx, path, id, req)
	}
	t, err := table.Read(ctx, []string{path}, req)
	return &table.Groups{Groups: []table.Group{{Table: t}}}, err
}

// readFuture finds the columns by the names that they have in a series of the past. The ids and the times may be absent.
func (c *Collection) readFuture(ctx context.Context, s Source, past *table.Table) error {
	inputs := len(s.Regressors)
	options := table.Options{Missing: s.Missing, Zone: s.Zone, DateOrder: cmp.Or(s.DateOrder, past.DateOrder), Decimal: s.Decimal, Time: []string{table.NoTime}}
	req := table.Request{Options: options, AnyOrder: true}
	req.Columns = model.Names(model.NewRecord(past, inputs).Signals[:inputs])
	if len(past.TimeColumns) > 0 {
		req.Time, req.Resample, req.Silence, req.Step = past.TimeColumns, s.Resample, s.Silence, new(past.Time.Clock())
	}
	id := c.IDColumn
	future, err := readGroups(ctx, s.Future, id, req)
	for err != nil {
		switch unknown, ok := errors.AsType[*table.UnknownColumnError](err); {
		case ok && id != "" && unknown.Name == id:
			id = ""
		case ok && slices.Contains(req.Time, unknown.Name):
			req.Time, req.Resample, req.Silence = nil, "", ""
		default:
			return err
		}
		future, err = readGroups(ctx, s.Future, id, req)
	}
	byID := map[string]table.Group{}
	for _, g := range future.Groups {
		if g.Err == nil { // The series itself is a column without values.
			g.Table.Columns = append(g.Table.Columns, table.Column{Name: past.Columns[inputs].Name})
		}
		byID[g.ID] = g
	}
	for i := range c.Series {
		one := &c.Series[i]
		g, found := byID[one.ID]
		if id == "" {
			g, found = byID[""], true
		}
		switch {
		case one.Err != nil:
		case !found:
			one.Err = fmt.Errorf("%s has no row of it, and so no regressors for the forecast", s.Future)
		case g.Err != nil:
			one.Err = g.Err
		default:
			one.Future = model.NewRecord(g.Table, inputs)
		}
	}
	return nil
}
