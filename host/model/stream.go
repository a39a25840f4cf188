package model

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// Streamer is a runner that takes rows as they come. Those of both families are.
type Streamer interface {
	// Append returns the stream after some more rows, which hold every input and output. They follow its last row,
	// or lie where their times say. The surprises, rows × outputs, are the errors with which they were foretold one
	// step ahead, in standard deviations; NaN is one that could not be told.
	Append(ctx context.Context, s Stream, rows Record) (_ Stream, surprises linalg.Matrix, _ error)
}

// Stream is what a model remembers of such rows. Its size is bounded, and no call changes it. The zero value stands
// at the end of the training rows.
type Stream struct {
	Rows int // that have been appended
	// Past holds the latest rows. Next counts the steps from the first training row to the one after them.
	Past Record
	Next int
	// Memory stands for all the rows, where a model has a state of its own.
	Memory []float64

	misfit []float64 // by output, the recent mean of the squared surprises
}

// Start returns that of a forecast from the stream's end.
func (s Stream) Start() Start {
	if s.Past.Values.Rows == 0 {
		return Start{From: Training}
	}
	return Start{From: PastRows, Past: s.Past, Stream: &s}
}

// Bytes returns about the memory that it takes.
func (s Stream) Bytes() int64 {
	return 8 * int64(len(s.Past.Values.Data)+s.Past.Values.Rows+len(s.Memory))
}

// Surprised returns the stream with more rows counted, and their surprises weighed.
func (s Stream) Surprised(surprises linalg.Matrix) Stream {
	const recent, most = 30, 5 // rows; standard deviations, so that no spike counts for more
	if s.misfit = slices.Clone(s.misfit); s.misfit == nil {
		s.misfit = slices.Repeat([]float64{1}, surprises.Cols)
	}
	for i := range surprises.Rows {
		for o, z := range surprises.Row(i) {
			if !math.IsNaN(z) {
				s.misfit[o] += (min(z*z, most*most) - s.misfit[o]) / recent
			}
		}
	}
	s.Rows += surprises.Rows
	return s
}

// findings cautions against each output whose recent errors have been twice their standard deviation.
func (s *Stream) findings() (findings []Finding) {
	for o := 0; s != nil && o < len(s.misfit); o++ {
		if s.misfit[o] > 4 {
			text := fmt.Sprintf(
				"the latest rows of %q were foretold far worse than the model expects, so its band may not hold",
				s.Past.Signals[s.Past.Inputs+o].Name,
			)
			findings = append(findings, Finding{Caution, text})
		}
	}
	return findings
}

// Stack returns the rows of each matrix in turn.
func Stack(parts ...linalg.Matrix) linalg.Matrix {
	rows := 0
	for _, part := range parts {
		rows += part.Rows
	}
	all := linalg.New(rows, parts[0].Cols)
	for _, part := range slices.Backward(parts) {
		all.RowRange(rows-part.Rows, rows).CopyFrom(part)
		rows -= part.Rows
	}
	return all
}

// Gaps returns rows without values.
func Gaps(rows, cols int) linalg.Matrix {
	return linalg.Wrap(rows, cols, slices.Repeat([]float64{math.NaN()}, rows*cols))
}

// CheckAppended refuses rows that cannot go on a stream of a model with these columns.
func (r Record) CheckAppended(columns []Column) error {
	switch {
	case len(r.Signals) != len(columns) || r.Values.Cols != len(columns):
		return r.Errorf("it has %d columns, and the model %d", r.Values.Cols, len(columns))
	case r.Values.Rows == 0 || len(r.Experiments) != 1 || r.Experiments[0].Len() != r.Values.Rows:
		return r.Errorf("a stream takes one or more rows of one experiment")
	}
	return r.CheckSizes(func(j int) float64 {
		return min(MaxValue, math.Abs(columns[j].Mean)+1e20*columns[j].Spread())
	})
}

// Overlaps is the error of rows whose times a stream has passed.
func (r Record) Overlaps(last string) error {
	return r.Errorf("it starts at %s, and the stream has reached %s; send only new rows", r.Time.Label(0), last)
}
