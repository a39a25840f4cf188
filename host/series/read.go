package series

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
)

// Source names a file of one series or of many.
type Source struct {
	Path string
	table.Options
	// Column may be empty if times head the columns of the file.
	Column string
	// ID names the column that tells the series apart. It is empty for a file of one.
	ID         string
	Regressors []string
	// Future is a file with the regressors of the rows to forecast. Without the ids, it holds for every series.
	Future string
	// Reconcile is the id of the series that is the sum of all others. Or it names columns, top first, by which the
	// series group: their sums then follow them, with ids such as [GrandTotal] and "region=north/city=York".
	Reconcile []string
	// Memory is the most bytes that reading may take, as in [table.Request].
	Memory int64
}

// Collection is the series of a file.
type Collection struct {
	IDColumn string // as the file spells it
	Series   []Series
	Notes    []string // for the user
}

// Read reads the series for [Engine.Forecast]. With ids, a fault in the rows of one series is its own.
func Read(ctx context.Context, s Source) (*Collection, error) {
	spacing := table.EvenIfMeant
	if len(s.Regressors) > 0 {
		spacing = table.Even
	}
	c, err := s.read(ctx, spacing)
	if err != nil || len(s.Reconcile) == 0 {
		return c, err
	}
	if err := c.relate(ctx, s, s.request(spacing)); err != nil {
		return nil, fmt.Errorf("--reconcile: %w", err)
	}
	return c, nil
}

func (s Source) request(spacing table.Spacing) table.Request {
	req := table.Request{Options: s.Options, Inputs: len(s.Regressors), AnyOrder: true, Memory: s.Memory}
	req.Spacing, req.Unheld = spacing, true
	req.Columns = append(slices.Clone(s.Regressors), cmp.Or(s.Column, table.Value))
	return req
}

func (s Source) read(ctx context.Context, spacing table.Spacing) (*Collection, error) {
	past, err := readGroups(ctx, s.Path, s.ID, s.request(spacing))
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
