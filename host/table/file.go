package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/sdk/suggest"
)

// A file is an open data file and what is asked of it.
type file struct {
	*source.File
	req      Request
	settings source.Settings
	close    func()
	kinds    []cell.Kind // see kind
	times    []int       // the column of times, if reshaping made one
}

// applyNames gives the columns the names in Options.Names.
func (f *file) applyNames() error {
	names := f.req.Names
	switch {
	case len(names) == 0:
	case !f.Headerless:
		if !f.Header.Has(Request{Columns: names}.named()) {
			return fmt.Errorf(
				"%s names its columns itself (%s); leave out --names, or replace those names with --header none",
				f.Name, source.List(f.Header.Names()),
			)
		}
	case len(names) != len(f.Header):
		return fmt.Errorf("%s has %d columns, and --names gives %d; name each column",
			f.Name, len(f.Header), len(names))
	default:
		trimmed := make([]string, len(names))
		for j, name := range names {
			trimmed[j] = strings.TrimSpace(name)
		}
		f.SetHeader(trimmed, nil, len(names))
	}
	return nil
}

func columnNumber(name string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimSpace(name))
	return n, err == nil
}

// find returns the column, from 0, with a name or else a number.
func (f *file) find(name string) (int, error) {
	found := f.Header.Match(name)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, fmt.Errorf("%s: %q names both column %d and column %d; give the number",
			f.Name, name, found[0]+1, found[1]+1)
	}
	if n, ok := columnNumber(name); ok && n >= 1 && n <= len(f.Header) {
		return n - 1, nil
	}
	if why := f.Refused(name); why != "" {
		return 0, fmt.Errorf("%s: %s", f.Name, why)
	}
	names := f.Header.Names()
	nearest, _ := suggest.Nearest(name, names)
	return 0, &UnknownColumnError{
		Source:     f.Name,
		Name:       name,
		Nearest:    nearest,
		Available:  names,
		Headerless: f.Headerless,
	}
}

// kind returns what most cells at the top of column j hold, gaps aside.
func (f *file) kind(j int) cell.Kind {
	if f.kinds == nil {
		f.kinds = make([]cell.Kind, len(f.Header))
		for j := range f.kinds {
			var counts [cell.Kinds]int
			for _, r := range f.Top {
				if kind := f.settings.Gaps.Kind(r.Text(j)); kind != cell.KindGap {
					if counts[kind]++; counts[kind] > counts[f.kinds[j]] {
						f.kinds[j] = kind
					}
				}
			}
		}
	}
	return f.kinds[j]
}

// A dataRow is a row that is a sample.
type dataRow struct {
	*source.Row
	index int    // from 0
	label string // its experiment or id
	bare  bool   // the label is that of the row above, since its own cell is empty
}

// A selection is where a file keeps what is asked for; -1 is nowhere.
type selection struct {
	values     []int
	time       timeChoice
	experiment int
	long       *longForm // nil unless the signals are tags in a column
	all        bool      // the other columns are read too
}

// used returns the selected columns, or nil if there are none.
func (s selection) used() (all []int) {
	for _, columns := range [][]int{s.values, s.time.columns, {s.experiment}, s.long.columns()} {
		for _, j := range columns {
			if j >= 0 {
				all = append(all, j)
			}
		}
	}
	return all
}

// spellings holds, for each label as it is written or as it looks, the first one that looks like it.
type spellings map[string]string

func (s spellings) of(f *file, text []byte) string {
	if label, known := s[string(text)]; known {
		return label
	}
	label, look := string(text), cell.Look(string(text))
	switch first, known := s[look]; {
	case look == "":
		label = ""
	case known:
		f.Note("%s: %+q is read as %+q, since the two look alike", f.Name, label, first)
		label = first
	}
	s[string(text)], s[look] = label, label
	return label
}

// walk visits the data rows that Options.Rows selects. It settles what blank rows are, and counts
// those that it leaves out as skipped.
func (f *file) walk(ctx context.Context, s selection, visit func(dataRow) error) error {
	from, to, _ := parseRows(f.req.Rows)
	var row dataRow
	emit := func(r *source.Row) (err error) {
		if row.Row = r; row.index >= from && row.index < to {
			if r.Fault != nil {
				return f.rowError(row)
			}
			err = visit(row)
		}
		row.index++
		return err
	}
	var count, blanks, firstBlank int // blanks are those since the last sample
	used, labels := s.used(), spellings{}
	if s.all {
		used = nil
	}
	for r, err := range f.Rows(used) {
		if count++; err == nil && count%4096 == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		if r.Blank {
			if blanks++; blanks == 1 {
				firstBlank = r.Line
			}
			continue
		}
		label := row.label
		if s.experiment >= 0 {
			own := labels.of(f, r.Text(s.experiment))
			label, row.bare = cmp.Or(own, label), own == ""
		}
		// The times, a new label or a new header tell what the blank rows were.
		if len(s.time.columns) > 0 || f.req.BlankRows == "skip" || label != row.label || r.Seam != source.NoSeam {
			f.Skipped, blanks = f.Skipped+blanks, 0
		} else if blanks > 0 && f.req.BlankRows == "" {
			return fmt.Errorf("%s is empty, which is ambiguous: a missing sample, or only spacing; "+
				"give --blank-rows gap or --blank-rows skip", f.Place(firstBlank))
		}
		for ; blanks > 0; blanks-- {
			if err := emit(&source.Row{Line: firstBlank}); err != nil {
				return err
			}
		}
		row.label = label
		if err := emit(r); err != nil {
			return err
		}
		if row.index >= to {
			break
		}
	}
	f.Skipped += blanks
	if row.index == 0 {
		return fmt.Errorf("%s has no data rows", f.Name)
	}
	if row.index <= from || row.index < to && to != math.MaxInt {
		return fmt.Errorf("%s has %d data rows, so --rows %s goes past its end", f.Name, row.index, f.req.Rows)
	}
	return nil
}

func (f *file) rowError(r dataRow) error {
	if r.index == 0 {
		return fmt.Errorf("%s %w, or give --rows 1: to start after it", f.Place(r.Line), r.Fault)
	}
	return fmt.Errorf("%s %w, or stop before it with --rows :%d", f.Place(r.Line), r.Fault, r.index)
}
