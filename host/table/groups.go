package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/table/internal/cell"
)

// A Group is the rows of a file that have one id. They count from 0.
type Group struct {
	ID    string
	Table *Table // nil with an error
	Err   error
}

// Groups is a file that holds several series.
type Groups struct {
	Column string // of the ids, as the file spells it
	Groups []Group
	Notes  []string // on the file as a whole
}

// SameID returns what is alike in all spellings of one id: its text without invisible characters.
func SameID(id string) string { return cell.Look(id) }

// ReadGroups reads a file in which a column says which series each row belongs to. The rows of
// different series may be mixed, and each series has its own times. The groups are in the order of
// their first rows. A fault in the rows of one is that group's alone.
func ReadGroups(ctx context.Context, path, id string, req Request) (*Groups, error) {
	if err := req.Validate(); err != nil {
		return nil, err
	}
	req.Experiment, req.grouped = id, true
	all, err := readGroups(ctx, path, req)
	if unfit, ok := errors.AsType[*unfitTimesError](err); ok {
		req.Time = []string{NoTime}
		if all, err = readGroups(ctx, path, req); err == nil {
			all.Notes = append(all.Notes, unfit.note)
		}
	}
	return all, err
}

// groupLoader gathers the rows of one id.
type groupLoader struct {
	loader
	Group
}

func readGroups(ctx context.Context, path string, req Request) (*Groups, error) {
	f, err := open(ctx, path, req)
	if err != nil {
		return nil, err
	}
	defer f.close()
	blank := newLoader(req, false)
	s, err := blank.selectColumns(ctx, f)
	if err != nil {
		return nil, err
	}
	if s.long != nil || slices.Contains(slices.Concat(s.values, s.time.columns), s.experiment) {
		return nil, fmt.Errorf("%s: the ids, the times and the values each need a column of their own", f.Name)
	}
	var groups []*groupLoader
	byID, readers, values, rows := map[string]*groupLoader{}, f.numberReaders(), make([]float64, len(blank.wanted)), 0
	// An empty id continues the one above only in a file that never repeats one, as merged cells leave it.
	repeats, bareLine, lastLine := false, 0, 0
	err = f.walk(ctx, s, func(r dataRow) error {
		g := byID[r.label]
		if r.label == "" {
			return noID(f, s, r.Line)
		}
		if g != nil && !r.bare && r.Line != lastLine {
			repeats = true
		}
		if lastLine = r.Line; g == nil {
			g = &groupLoader{loader: *blank, Group: Group{ID: r.label}}
			g.Columns, g.Source, g.breaks = slices.Clone(blank.Columns), f.Name, []rowBreak{{file: f.File}}
			if err := g.beginTime(f, s); err != nil {
				return err
			}
			byID[r.label], groups = g, append(groups, g)
		}
		if rows++; rows > blank.limit {
			return blank.tooLong(f)
		}
		if g.add(f, s, r, readers, values) && r.bare {
			bareLine = cmp.Or(bareLine, r.Line)
		}
		if repeats && bareLine > 0 {
			return noID(f, s, bareLine)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	const bytesEach = 256 // that a row takes on its way to a forecast
	room := min(blank.limit-rows, rows+int(f.settings.Memory/bytesEach))
	return finishGroups(groups, room, &Groups{Column: f.Header[s.experiment].Name, Notes: f.Notes})
}

func noID(f *file, s selection, line int) error {
	return fmt.Errorf("%s has no id in column %q; fill it in", f.Place(line), f.Header[s.experiment].Name)
}

// add reports false for a row that is of no concern, such as a footnote.
func (g *groupLoader) add(f *file, s selection, r dataRow, readers []numberReader, values []float64) bool {
	if g.Err != nil {
		return true
	}
	var isSample bool
	if isSample, g.Err = g.readRow(f, s, r, readers, values); isSample {
		for k, v := range values {
			g.Columns[k].Values = append(g.Columns[k].Values, v)
		}
		if g.Row = append(g.Row, len(g.Row)); g.req.keepsTimes() {
			g.Row[len(g.Row)-1] = r.index
		}
	}
	return isSample || g.Err != nil
}

// finishGroups puts each group on its times. The longest goes first, and shows the others what their
// own rows may leave open. Together they may skip room samples.
func finishGroups(groups []*groupLoader, room int, all *Groups) (*Groups, error) {
	var first *groupLoader
	unfits := 0 // Columns that only look like times are given up if they fail most groups.
	longerFirst := func(a, b *groupLoader) int { return b.Len() - a.Len() }
	for _, g := range slices.SortedStableFunc(slices.Values(groups), longerFirst) {
		if g.Err == nil && g.Len() == 0 {
			g.Err = fmt.Errorf("%s has no row of it with a time or a value", g.Source)
		}
		if g.Err == nil {
			if first != nil && g.times != nil {
				g.times.Follow(first.times)
				if !first.Uneven {
					g.req.Step = new(first.Time.Clock())
				}
			}
			g.Experiments, g.limit = []Experiment{{g.Source, 0, g.Len()}}, g.Len()+room
			rows := g.Len()
			g.Err = g.finishTime()
			room -= max(g.Len()-rows, 0)
		}
		if unfit, ok := errors.AsType[*unfitTimesError](g.Err); ok {
			if unfits++; 2*unfits > len(groups) {
				return nil, unfit
			}
			g.Err = cmp.Or(unfit.cause, g.Err)
		}
		if g.Err == nil && first == nil {
			first = g
		}
	}
	if first != nil && first.absentIsZero() {
		if err := extendGroups(groups, first, room, all); err != nil {
			return nil, err
		}
	}
	for _, g := range groups {
		if g.Err == nil {
			g.Group.Table = new(g.loader.Table)
		}
		all.Groups = append(all.Groups, g.Group)
	}
	return all, nil
}

// extendGroups gives each group zeros up to the last time of any. That must not be a lone one, as a mistyped date is.
func extendGroups(groups []*groupLoader, longest *groupLoader, room int, all *Groups) error {
	const fewSteps = 7
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *groupLoader) bool { return g.Err != nil })
	var lasts []float64
	pause, latest, end := math.Inf(1), longest, math.Inf(-1) // No pause of the file is longer than that of a series.
	for _, g := range groups {
		last, before, own := g.times.End()
		if lasts = append(lasts, last, before); own > 0 {
			pause = min(pause, own)
		}
		if sample := g.Time.Value(g.Len() - 1); sample > end {
			latest, end = g, sample
		}
	}
	slices.Sort(lasts)
	apart := lasts[len(lasts)-1] - lasts[len(lasts)-2]
	if len(groups) > 1 && apart > max(2*pause, fewSteps*latest.Time.Clock().MeanStep()) {
		return fmt.Errorf("%s: its time lies far after all others, and every series would be 0 until then; correct it",
			latest.place(len(latest.lines)-1))
	}
	added := 0
	for _, g := range groups {
		rows := g.Len()
		if err := g.extendZeros(end, room-added); err != nil {
			return err
		}
		added += g.Len() - rows
	}
	if added > 0 {
		until := latest.Time.Label(latest.Len() - 1)
		all.Notes = append(all.Notes, fmt.Sprintf("series that end early get %d zeros in all, up to %s", added, until))
	}
	return nil
}
