package table

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gpx/gpx/host/internal/timeaxis"
)

// A Dated is a label with a date.
type Dated struct {
	Label string
	Date  time.Time
}

// ReadDated reads a column of labels beside the dates of Options.Time, which may repeat and need no order.
func ReadDated(ctx context.Context, path, label string, req Request) (all []Dated, err error) {
	req.Experiment, req.grouped = label, true
	f, err := openFile(ctx, path, req)
	if err != nil {
		return nil, err
	}
	defer f.close()
	l, readers := newLoader(req, false), f.numberReaders()
	s, err := l.selectColumns(ctx, f)
	if err == nil {
		err = l.beginTime(f, s)
	}
	if err == nil && l.times == nil {
		err = fmt.Errorf("%s has no column of dates", f.Name)
	}
	if err != nil {
		return nil, err
	}
	err = f.walk(ctx, s, func(r dataRow) error {
		if r.label == "" {
			return noID(f, s, r.Line)
		}
		all = append(all, Dated{Label: r.label})
		_, err := l.addTime(f, r, s.time.columns, readers, false)
		return err
	})
	if err != nil {
		return nil, err
	}
	dates, err := l.times.Dates()
	if at, ok := errors.AsType[*timeaxis.SampleError](err); ok {
		return nil, fmt.Errorf("%s: %w", f.Place(int(l.lines[at.Sample])), err)
	}
	for i, date := range dates {
		all[i].Date = date
	}
	return all, err
}
