package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/source"
)

// A part is one open Parquet file.
type part struct {
	name    string
	file    *pq.File
	rows    int
	columns []column
}

// A columnKey is the same for a column in every part.
type columnKey struct {
	name      string
	namesakes int // before it
}

// A heading is what a column adds to the header.
type heading struct {
	columnKey
	unit  string
	index bool // of a pandas frame
}

// A column has a leaf that stores its values, or else a rule that gives them.
type column struct {
	heading
	leaf    *pq.Column
	convert converter
	rule    func(row int) pq.Value

	remark     string // for the user
	unreadable bool   // the remark says why
}

var errDamaged = errors.New("the Parquet file is damaged, cut short or encrypted; write it again")

// guarded runs the library, which panics on some damaged files.
func guarded(do func() error) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = errDamaged
		}
	}()
	return do()
}

// usePart reads the footer of a file that lies in the given partitions, and calls use.
func usePart(in source.Input, partitions []partition, settings source.Settings, use func(*part) error) error {
	p := &part{name: in.Name}
	err := guarded(func() (err error) {
		p.file, err = pq.OpenFile(in, in.Size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
		if err != nil {
			return err
		}
		return p.describe(partitions, settings.Wanted)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	return use(p)
}

// describe sets rows and columns. The stored columns come first, so each has the number that it has in the file.
func (p *part) describe(partitions []partition, wanted []string) error {
	for _, group := range p.file.RowGroups() {
		if group.NumRows() < 0 {
			return errDamaged
		}
		p.rows += int(min(group.NumRows(), math.MaxInt32))
	}
	frame := pandasFrameOf(p.file)
	meanings, err := meaningsOf(p.file, frame)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	add := func(c column) {
		c.namesakes = counts[c.name]
		counts[c.name]++
		p.columns = append(p.columns, c)
	}
	for _, leaf := range leaves(p.file.Root()) {
		c := storedColumn(leaf, meanings[nameOf(leaf)])
		c.index = slices.Contains(frame.storedIndexes(), c.name)
		add(c)
	}
	unstored := frame.rangeColumns(p.rows, wanted)
	for _, at := range partitions {
		unstored = append(unstored, at.column(frame.meanings()[at.key].zone))
	}
	for _, c := range unstored {
		if counts[c.name] == 0 { // Polars, for one, stores the partition's columns too.
			add(c)
		}
	}
	return nil
}

func nameOf(c *pq.Column) string { return strings.Join(c.Path(), ".") }

func leaves(c *pq.Column) (all []*pq.Column) {
	for _, child := range c.Columns() {
		if child.Leaf() {
			all = append(all, child)
		} else {
			all = append(all, leaves(child)...)
		}
	}
	return all
}

func storedColumn(leaf *pq.Column, m meaning) column {
	c := column{leaf: leaf}
	c.name = nameOf(leaf)
	if leaf.MaxRepetitionLevel() > 0 {
		c.name = leaf.Path()[0]
		return c.holding("lists")
	}
	if isNull(leaf.Type()) {
		c.leaf, c.rule = nil, func(int) pq.Value { return pq.NullValue() }
		return c
	}
	if _, err := timeaxis.LoadZone(m.zone); err != nil {
		c.remark = fmt.Sprintf("column %q is in the unknown time zone %.40q, and is shown in UTC; --zone names another",
			c.name, m.zone)
		m.zone = ""
	}
	if m.perSecond > 0 || isInterval(leaf.Type()) {
		c.unit = "s"
	}
	c.convert = converterOf(leaf.Type(), m)
	switch {
	case c.convert != nil:
		return c
	case m.frequency != "":
		return c.holding(fmt.Sprintf("periods of the unknown frequency %.40q", m.frequency))
	}
	return c.holding("16-bit floats or other binary data")
}

// holding returns c as a column that cannot be read.
func (c column) holding(what string) column {
	c.leaf, c.unreadable = nil, true
	c.remark = fmt.Sprintf("column %q holds %s; only numbers, times and text are read", c.name, what)
	return c
}
