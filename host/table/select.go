package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/table/internal/source"
)

// selectColumns finds what is asked for in f.
func (l *loader) selectColumns(ctx context.Context, f *file) (s selection, err error) {
	if len(l.wanted) > 0 && !slices.ContainsFunc(l.wanted, f.has) {
		if s.long, err = f.findTags(ctx, l.wanted); err != nil {
			return s, err
		}
	}
	if s.long == nil {
		s.values, err = l.findSignals(f)
	} else {
		err = l.findTagged(f, s.long)
	}
	if err != nil {
		return s, err
	}
	if s.experiment = -1; l.req.Experiment != "" {
		if s.experiment, err = l.find(f, l.req.Experiment); err != nil {
			return s, err
		}
	}
	if s.time, err = l.chooseTime(f, s); err == nil && s.long != nil {
		s.long.value, err = f.findValueColumn(s.used())
	}
	if err == nil && l.joins {
		err = l.join(f, &s)
	}
	return s, err
}

func (f *file) has(name string) bool {
	_, err := f.find(name)
	return !isUnknown(err)
}

func isUnknown(err error) bool {
	_, unknown := errors.AsType[*UnknownColumnError](err)
	return unknown
}

// findSignals returns the column of f that holds each wanted signal, and takes over its name and unit.
func (l *loader) findSignals(f *file) (columns []int, err error) {
	for k, name := range l.wanted {
		j, err := l.find(f, name)
		if isUnknown(err) && (k >= len(l.req.Columns) || l.joins) {
			columns = append(columns, -1)
			continue
		} else if err != nil {
			return nil, err
		}
		c, h := &l.Columns[k], f.Header[j]
		if !c.Present {
			c.Name, c.Present = h.Name, true
		}
		if c.Unit == "" {
			c.Unit = h.Unit
		} else if h.Unit != "" && h.Unit != c.Unit {
			return nil, fmt.Errorf("%s: column %q is in %q here and in %q in an earlier file; convert one",
				f.Name, h.Name, h.Unit, c.Unit)
		}
		columns = append(columns, j)
	}
	return columns, nil
}

// findTagged is findSignals among the tags of a long file.
func (l *loader) findTagged(f *file, long *longForm) error {
	places, err := l.findSignals(&file{File: &source.File{Name: f.Name, Header: long.tags}})
	for k, j := range places {
		if j >= 0 {
			tag := long.tags[j].Name
			long.signals[tag] = append(long.signals[tag], k)
		}
	}
	return err
}

// find looks a column up in f. A number stands for the same name in every file with a header.
func (l *loader) find(f *file, name string) (int, error) {
	if _, numbered := columnNumber(name); !numbered || f.Headerless {
		return f.find(name)
	}
	if earlier, ok := l.named[name]; ok {
		if n, _ := columnNumber(name); slices.Contains(f.Header.Match(earlier), n-1) {
			return n - 1, nil
		}
		return f.find(earlier)
	}
	j, err := f.find(name)
	if err == nil {
		l.named[name] = f.Header[j].Name
	}
	return j, err
}

func (l *loader) chooseTime(f *file, s selection) (choice timeChoice, err error) {
	switch {
	case len(l.req.timeColumns()) > 0:
		for _, name := range l.req.Time {
			j, err := l.find(f, name)
			if err != nil {
				return choice, err
			}
			choice.columns = append(choice.columns, j)
		}
		return choice, nil
	case s.long != nil:
		return f.requireTime(s.used(), "a file with a row for each tag")
	case l.joins:
		if choice, err = f.requireTime(s.used(), ""); err != nil {
			err = errNoJoin
		}
		return choice, err
	case l.req.absent(absentZero):
		return f.requireTime(s.used(), "--absent zero")
	case l.req.Resample != "":
		return f.requireTime(s.used(), "--resample")
	case l.req.noTime() || l.req.Every != "":
		return choice, nil
	case l.req.keepsTimes() && len(f.Header) > len(s.used()):
		if choice, err = f.requireTime(s.used(), "a signal"); err != nil {
			err = fmt.Errorf("%w, or give --time none if the rows are evenly spaced", err)
		}
		return choice, err
	}
	return f.guessTime(s.used()), nil
}
