package series

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// replayed returns the most rows that a stream keeps for a model without a state: as many as it was trained on, and
// some to spare.
func (m *Model) replayed() int {
	const fewest, most = 500, 1 << 17
	return min(max(len(m.Series)*5/4, fewest), most)
}

// Append implements [model.Streamer].
func (r *Runner) Append(ctx context.Context, s model.Stream, rows model.Record) (model.Stream, linalg.Matrix, error) {
	err := rows.CheckAppended(r.columns)
	if err == nil && s.Past.Values.Rows == 0 {
		s, err = r.begin(ctx)
	}
	if err != nil {
		return s, linalg.Matrix{}, err
	}
	surprises := model.Gaps(rows.Values.Rows, 1)
	if r.Model.allClosed(rows) {
		return s.Surprised(surprises), surprises, nil
	}
	admitted, _, err := model.Request{Data: rows}.Admit(r.columns)
	if err != nil {
		return s, linalg.Matrix{}, err
	}
	at, err := r.Model.placeAppended(s, admitted.Data)
	if err != nil {
		return s, linalg.Matrix{}, err
	}
	req, err := r.requestOn(at.line, at.values, at.start, at.values.Rows)
	if err != nil {
		return s, linalg.Matrix{}, err
	}
	req.Memory = s.Memory
	f, err := r.latest(ctx, req, at.origin)
	if err != nil {
		return s, linalg.Matrix{}, err
	}
	// A row at a closed time is no point.
	point := 0
	for i := range surprises.Rows {
		open := at.record
		if point < open.Values.Rows && (rows.Time == nil || rows.Time.Value(i) == open.Time.Value(point)) {
			miss := open.Values.At(point, open.Inputs) - f.Mean.Data[point]
			surprises.Data[i] = miss / math.Sqrt(f.Variance.Data[point])
			point++
		}
	}
	return r.Model.remembering(s, at, f.Memory).Surprised(surprises), surprises, nil
}

// allClosed reports whether rows are only empty ones at closed times.
func (l Timeline) allClosed(r model.Record) bool {
	for i := range r.Values.Rows {
		if r.Time == nil || !l.isClosedAt(r.Time.Value(i)) || !math.IsNaN(r.Values.At(i, r.Inputs)) {
			return false
		}
	}
	return true
}

// begin returns the stream that has seen the training rows.
func (r *Runner) begin(ctx context.Context) (s model.Stream, err error) {
	m := r.Model
	at, f := placed{line: m.Timeline, values: m.values()}, sdk.Forecasts{}
	if r.remote.Info.Has(sdk.Resumes) {
		req, err := r.request(at.values, 0, at.values.Rows)
		if err == nil {
			f, err = r.latest(ctx, req, at.values.Rows-1)
		}
		if err != nil {
			return s, err
		}
	}
	return m.remembering(s, at, f.Memory), nil
}

// remembering returns a stream that has seen some rows. With a memory, it keeps only the last, for its time.
func (m *Model) remembering(s model.Stream, at placed, memory []float64) model.Stream {
	kept := min(at.values.Rows, m.replayed())
	if len(memory) > 0 {
		kept = 1
	}
	s.Next, s.Memory = at.start+at.values.Rows, memory
	s.Past = m.blank(0, 0, m.FirstRow+s.Next-kept)
	s.Past.Source, s.Past.Time = "the stream", at.line.axis(s.Next-kept, kept)
	s.Past.Values = at.values.RowRange(at.values.Rows-kept, at.values.Rows).Clone()
	s.Past.Experiments = []model.Span{{To: kept}}
	return s
}

// resumed returns the history that a stream's model reads, and the point of its first row.
func (m *Model) resumed(s model.Stream, past linalg.Matrix) (line Timeline, history linalg.Matrix, start int) {
	if line = m.Timeline; m.uneven() {
		line.recorded, line.base = timesOf(s.Past), s.Next-past.Rows
	}
	if len(s.Memory) > 0 {
		past = past.RowRange(0, 0)
	}
	return line, past, s.Next - past.Rows
}

// placeAppended puts rows after a stream's history. Those to predict start at the origin.
func (m *Model) placeAppended(s model.Stream, rows model.Record) (at placed, err error) {
	line, history, start := m.resumed(s, s.Past.Values)
	point := s.Next
	switch {
	case m.uneven():
		if err := m.checkTimed(rows); err != nil {
			return at, err
		}
		// Two measurements may share a time, but the same one again has been sent twice.
		last := s.Past.Values.Rows - 1
		since := rows.Time.Value(0) - s.Past.Time.Value(last)
		if since < 0 || since == 0 && slices.Equal(rows.Values.Row(0), s.Past.Values.Row(last)) {
			point = -1
		}
		line.recorded = append(line.recorded, timesOf(rows)...)
	case m.Clock != nil && rows.Time != nil:
		if rows, point, err = m.placeKnown(rows, nil); err != nil {
			return at, err
		}
	default:
		rows.Time = nil
	}
	skipped := point - s.Next
	if skipped < 0 {
		return at, rows.Overlaps(s.Past.Time.Label(s.Past.Values.Rows - 1))
	}
	if len(s.Memory) > 0 || skipped >= m.replayed() {
		history, start, skipped = history.RowRange(0, 0), point, 0
	}
	if rows.Time == nil {
		rows.Time = line.axis(point, rows.Values.Rows)
	}
	values := model.Stack(history, model.Gaps(skipped, history.Cols), rows.Values)
	return placed{line: line, values: values, start: start, origin: point - start, record: rows}, nil
}

// latest returns the one-step predictions of a history from an index on.
func (c *component) latest(ctx context.Context, req sdk.SeriesRequest, from int) (f sdk.Forecasts, err error) {
	rows, cols := 1, len(req.History)
	if c.remote.Info.Has(sdk.Predicts) {
		f, err = c.remote.Predict(ctx, req)
	} else {
		ahead := sdk.ForecastRequest{SeriesRequest: req, Horizon: 1}
		for origin := from; origin < len(req.History); origin++ {
			ahead.Origins = append(ahead.Origins, origin)
		}
		f, err = c.remote.Forecast(ctx, ahead)
		rows, cols, from = len(ahead.Origins), 1, 0
	}
	f.LatentVariance = f.Variance
	if err := c.checked(ctx, err, func() error { return checkForecasts(f, rows, cols, 0) }); err != nil {
		return f, err
	}
	f.Mean.Data, f.Variance.Data = packed(f.Mean)[from:], packed(f.Variance)[from:]
	return f, nil
}
