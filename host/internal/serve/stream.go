package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// stream is one that is open. The zero value is a new one.
type stream struct {
	model.Stream
	given int // rows, without those that times skipped
	// Where the model cannot place the times, the next rows are read after the last time, at the step so far.
	last block
	step *timeaxis.Clock
}

// progress is what a reply says of its stream.
type progress struct {
	Stream   string                       `json:"stream"`
	Rows     int                          `json:"rows"`
	Surprise ordered.Map[ordered.Numbers] `json:"surprise,omitempty"`
}

func (r request) checkStream() error {
	const longestName = 1000
	switch {
	case r.Stream == nil && (r.appended != nil || r.After != nil || r.Close):
		return errors.New("append, after and close need stream, a name for it")
	case r.Stream == nil:
		return nil
	case r.past != nil || r.FirstRow != nil:
		return errors.New("a stream keeps its own past; give the new rows as append, without past or first-row")
	case len(*r.Stream) > longestName:
		return fmt.Errorf("the name of a stream may have %d bytes", longestName)
	}
	return nil
}

// read takes the rows that are to follow the stream's.
func (s stream) read(t timing, b block) (measured, error) {
	if len(s.last.times) == 0 || !slices.Equal(b.timeColumns, s.last.timeColumns) || b.values.Rows == 0 {
		return t.measured(b)
	}
	t.step = s.step
	joined := b
	joined.times = slices.Concat(s.last.times, b.times)
	joined.values = model.Stack(model.Gaps(1, b.values.Cols), b.values)
	rows, err := t.measured(joined)
	if err != nil {
		return rows, fmt.Errorf("%w (row 0 is the stream's last)", err)
	}
	rows.values, rows.numbers, rows.times = rows.values.RowRange(1, rows.values.Rows), rows.numbers[1:], b.times
	rows.axis = rows.axis.ClockAt(1).Axis()
	return rows, nil
}

// advance gives a stream the rows of a request, and returns where a forecast then starts.
func (s *Server) advance(ctx context.Context, req request, rows measured, p *progress) (model.Start, error) {
	name := *req.Stream
	own, isOpen := s.streams[name]
	before := own.Bytes()
	if req.After != nil && *req.After != own.given {
		return model.Start{}, fmt.Errorf("the stream has %s, not %d", words.Count(own.given, "row"), *req.After)
	}
	if rows.values.Rows > 0 {
		if !isOpen && len(s.streams) >= MaxStreams {
			return model.Start{}, fmt.Errorf("%d streams are open, the limit; close one", MaxStreams)
		}
		surprises, err := s.extend(ctx, &own, rows)
		if err == nil {
			work := words.Count(len(s.streams)+1, "stream")
			err = s.Engine.CheckMemory("the server", s.streamBytes+own.Bytes()-before, work)
		}
		if err != nil {
			return model.Start{}, err
		}
		if s.streams == nil {
			s.streams = map[string]stream{}
		}
		s.streams[name], s.streamBytes, p.Rows = own, s.streamBytes+own.Bytes()-before, own.given
		for o, c := range s.info.Outputs {
			p.Surprise.Add(c.Name, rows.given(surprises, o))
		}
	}
	if req.Close {
		s.streamBytes -= own.Bytes()
		delete(s.streams, name)
	}
	return own.Start(), nil
}

func (s *Server) extend(ctx context.Context, own *stream, rows measured) (surprises linalg.Matrix, err error) {
	record := model.Blank(model.Signals(s.info.Inputs, s.info.Outputs), len(s.info.Inputs), rows.values.Rows, 0, nil)
	record.Values, record.Labels = rows.values, model.Labels{Source: rows.key, Time: rows.placed, Numbers: rows.numbers}
	var next model.Stream
	err = s.retry(ctx, func() (err error) {
		streamer, ok := s.runner.(model.Streamer)
		if !ok {
			return errors.New("this model takes no streams")
		}
		next, surprises, err = streamer.Append(ctx, own.Stream, record)
		return err
	})
	if err != nil {
		return surprises, err
	}
	own.Stream, own.given, own.last = next, own.given+len(rows.given(surprises, 0)), block{}
	if len(rows.times) > 0 && !rows.onClock {
		if own.last = (block{timeColumns: rows.timeColumns, times: rows.times[len(rows.times)-1:]}); rows.axis != nil {
			own.step = new(rows.axis.Clock())
		}
	}
	return surprises, nil
}

// given returns a column's values in the rows that the request gave.
func (p measured) given(m linalg.Matrix, column int) (values []float64) {
	for i := range m.Rows {
		if p.numbers == nil || p.numbers[i] >= 0 {
			values = append(values, m.At(i, column))
		}
	}
	return values
}
