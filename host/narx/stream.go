package narx

import (
	"context"
	"errors"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// Append implements [model.Streamer]. A stream keeps the rows that a run may read before its first. If the times of
// its first rows do not go on from the training rows, it starts afresh with them.
func (r *Runner) Append(ctx context.Context, s model.Stream, rows Record) (model.Stream, linalg.Matrix, error) {
	m := r.Model
	if err := rows.CheckAppended(m.plainColumns()); err != nil {
		return s, linalg.Matrix{}, err
	}
	past, next, keep, skipped := m.Tail, m.Next, m.pastRows()+longestBridge, 0
	if s.Rows > 0 {
		past, next = s.Past.Values, s.Past.NextClock()
	}
	if next != nil && rows.Time != nil {
		var err error
		switch skipped, err = next.StepsTo(rows.Time.Clock()); {
		case s.Rows == 0 && (err != nil || skipped < 0):
			skipped = keep
		case err != nil:
			return s, linalg.Matrix{}, rows.Errorf("its times do not continue the stream: %w", err)
		case skipped < 0:
			return s, linalg.Matrix{}, rows.Overlaps(next.Label(-1))
		}
	}
	if skipped >= keep {
		past, skipped = past.RowRange(0, 0), 0
	}
	all := Record{Signals: m.signals(), Inputs: m.inputs(), Labels: model.Labels{Source: "the stream"}}
	all.Values = model.Stack(past, model.Gaps(skipped, past.Cols), rows.Values)
	all.Experiments = []model.Span{{To: all.Values.Rows}}
	surprises, err := r.surprises(ctx, all, rows.Values.Rows)
	if err != nil {
		return s, surprises, err
	}
	if rows.Time != nil {
		next = rows.NextClock()
	} else if next != nil {
		next = new(next.Shift(rows.Values.Rows))
	}
	kept := min(keep, all.Values.Rows)
	all.Values = all.Values.RowRange(all.Values.Rows-kept, all.Values.Rows).Clone()
	all.Experiments = []model.Span{{To: kept}}
	if next != nil {
		all.Time = next.Shift(-kept).Axis()
	}
	s.Past, s.Next = all, s.Next+skipped+rows.Values.Rows
	return s.Surprised(surprises), surprises, nil
}

// surprises returns those of a record's last rows.
func (r *Runner) surprises(ctx context.Context, all Record, last int) (linalg.Matrix, error) {
	first, surprises := all.Values.Rows-last, model.Gaps(last, all.Outputs())
	f, err := r.predict(ctx, model.Request{Data: all, Ahead: 1, Start: model.Start{Init: &first}})
	if _, tooFew := errors.AsType[model.DataError](err); tooFew {
		return surprises, nil
	} else if err != nil {
		return surprises, err
	}
	for o, out := range f.Outputs {
		for t, y := range f.Measured(o) {
			surprises.Set(f.Rows[t]-first, o, (y-out.Mean[t])/out.SD[t])
		}
	}
	return surprises, nil
}
