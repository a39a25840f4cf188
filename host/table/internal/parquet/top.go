package parquet

import (
	"bytes"
	"errors"
	"slices"

	"github.com/gpx/gpx/host/table/internal/source"
)

// The top of a column shows whether it holds times, tags or numbers, all of which are short.
const (
	// shortValue is the most bytes of a cell that the top keeps.
	shortValue = 128
	// topSurplus bounds what is unpacked for the top of a column beyond shortValue for each value.
	topSurplus = 4 << 20
)

// readTop sets the file's Top. It reads one column at a time, and leaves one of long texts empty.
// Errors are left for the reading proper, which may not need that column.
func (d *dataset) readTop() {
	top := d.emptyTop()
	allowances := slices.Repeat([]allowance{{limit: d.memory, surplus: topSurplus, brief: true}}, len(d.columns))
	ended := make([]bool, len(d.columns))
	unread := top
	read := func(p *part) error {
		rows := unread[:min(p.rows, len(unread))]
		for _, c := range p.columns {
			j, ok := d.places[c.columnKey]
			if !ok || ended[j] {
				continue
			}
			err := fillColumn(rows, j, p.cursor(c, &allowances[j]))
			ended[j] = err != nil
			if _, tooLarge := errors.AsType[*source.MemoryError](err); tooLarge {
				d.file.Note("%s: column %q is not searched for times or tags, as %v", p.name, c.name, err)
			}
		}
		unread = unread[len(rows):]
		return nil
	}
	for _, open := range d.parts {
		if len(unread) == 0 || open(read) != nil {
			break
		}
	}
	d.file.Top = top
}

func (d *dataset) emptyTop() (top []source.Row) {
	var budget source.Budget
	for room := true; room && len(top) < d.file.MostRows; {
		r := d.emptyRow()
		r.Line = len(top) + 1
		top = append(top, *r)
		room = budget.Spend(r)
	}
	return top
}

// fillColumn sets cell j of each row.
func fillColumn(rows []source.Row, j int, c *cursor) error {
	defer c.close()
	for _, r := range rows {
		text, number, err := c.next()
		if err != nil {
			return err
		}
		r.Cells[j], r.Numbers[j] = bytes.Clone(text[:min(len(text), shortValue)]), number
	}
	return nil
}
