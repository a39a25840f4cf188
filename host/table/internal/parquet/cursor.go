package parquet

import (
	"errors"
	"io"
	"math"

	pq "github.com/parquet-go/parquet-go"
)

// A cursor gives a column's cells one by one, and holds one page at a time.
type cursor struct {
	column
	file      *pq.File
	allowance *allowance
	text      []byte // scratch

	row    int   // the next one, for a rule
	group  int   // the next row group
	left   int64 // rows in this one
	chunk  *chunk
	values pq.ValueReader // of the chunk's page, or nil once they are read
	buffer [256]pq.Value
	unread []pq.Value
}

func (p *part) cursor(c column, a *allowance) *cursor {
	return &cursor{column: c, file: p.file, allowance: a, text: make([]byte, 0, 64)}
}

// next returns a cell, which is valid until the next call. A null has neither text nor number.
func (c *cursor) next() (text []byte, number float64, err error) {
	for len(c.unread) == 0 {
		if err := c.fill(); err != nil {
			return nil, 0, err
		}
	}
	v := c.unread[0]
	c.unread = c.unread[1:]
	if v.IsNull() {
		return nil, math.NaN(), nil
	}
	text, number = c.convert(c.text, v)
	return text, number, nil
}

// fill takes one step towards unread values.
func (c *cursor) fill() (err error) {
	switch {
	case c.unreadable: // Another part has values under this name.
		return errors.New(c.remark)
	case c.rule != nil:
		c.unread = append(c.buffer[:0], c.rule(c.row))
		c.row++
		return nil
	case c.left == 0:
		c.close()
		c.left = c.file.RowGroups()[c.group].NumRows()
		c.chunk = openChunk(c.file, c.group, c.leaf, c.allowance)
		c.group++
		return nil
	case c.values == nil:
		c.values, err = c.chunk.nextPage()
		return err
	}
	return guarded(func() error {
		n, err := c.values.ReadValues(c.buffer[:min(int64(len(c.buffer)), c.left)])
		c.unread = c.buffer[:n]
		c.left -= int64(n)
		if errors.Is(err, io.EOF) || n == 0 && err == nil {
			c.values = nil
			return nil
		}
		return err
	})
}

func (c *cursor) close() {
	if c.chunk != nil {
		c.chunk.close()
	}
	c.chunk, c.values = nil, nil
}
