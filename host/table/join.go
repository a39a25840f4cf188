package table

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/table/internal/source"
)

var errNoJoin = errors.New("the files are not one for each signal")

// readJoined reads files that each hold some of the signals, as the rows of a long file hold one each.
// It returns errNoJoin unless they have times, and all signals between them, and any two have the same signals or
// none in common.
func readJoined(ctx context.Context, paths []string, req Request) (*Table, error) {
	l := newLoader(req, false)
	l.joins = true
	return l.read(ctx, paths)
}

// join adds a file's signals to those of the others. One that has none by name may itself be named for one.
func (l *loader) join(f *file, s *selection) (err error) {
	if len(s.signals()) == 0 {
		k := slices.IndexFunc(l.wanted, func(name string) bool {
			return strings.HasPrefix(source.Fold(f.Name), source.Fold(name)+".")
		})
		if k < 0 {
			return errNoJoin
		}
		if s.values[k], err = f.findValueColumn(s.used()); err != nil {
			return errNoJoin
		}
		l.Columns[k].Present, l.Columns[k].Unit = true, f.Header[s.values[k]].Unit
	}
	own := s.signals()
	for _, other := range l.sets {
		overlaps := slices.ContainsFunc(own, func(k int) bool { return slices.Contains(other, k) })
		if overlaps && !slices.Equal(own, other) {
			return errNoJoin
		}
	}
	l.sets = append(l.sets, own)
	return nil
}

// signals returns the places, among the wanted columns, of those that a file has.
func (s selection) signals() (all []int) {
	for k, j := range s.values {
		if j >= 0 {
			all = append(all, k)
		}
	}
	if s.long != nil {
		for _, places := range s.long.signals {
			all = append(all, places...)
		}
		slices.Sort(all)
	}
	return all
}
