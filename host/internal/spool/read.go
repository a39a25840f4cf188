package spool

import (
	"fmt"

	"github.com/gpx/gpx/sdk/linalg"
)

// Samples are parts that together hold trajectories 0, 1, … in order. They are safe for concurrent use.
type Samples []Part

// Shape returns the shape of the whole.
func (s Samples) Shape() Shape {
	shape, last := s[0].Shape, s[len(s)-1]
	shape.Count = last.First + last.Count - shape.First
	return shape
}

// Read resizes dst to count × steps, and fills it with one window of one output, from trajectory first on.
func (s Samples) Read(dst *linalg.Matrix, window, output, first, count int) error {
	from, to := s[0].Window(window)
	dst.Resize(count, to-from)
	for _, p := range s {
		begin, end := max(first, p.First), min(first+count, p.First+p.Count)
		if begin >= end {
			continue
		}
		rows := raw(dst.RowRange(begin-first, end-first).Data)
		if n, err := p.Data.ReadAt(rows, p.offset(window, output, begin-p.First)); n < len(rows) {
			return fmt.Errorf("cannot read back the samples: %w", err)
		}
	}
	return nil
}

// Visit is given one position's samples, outputs × trajectories, which it may overwrite.
type Visit = func(position int, values linalg.Matrix) error

// Each visits all positions in order, with count trajectories from first on.
func (s Samples) Each(first, count int, visit Visit) error {
	r := s.Reader(first, count)
	for window := range s[0].Windows() {
		if err := r.Each(window, visit); err != nil {
			return err
		}
	}
	return nil
}

// Reader reads a range of trajectories position by position. It is for one goroutine at a time.
type Reader struct {
	samples Samples
	first   int
	windows []linalg.Matrix // by output: trajectories × steps
	step    linalg.Matrix   // outputs × trajectories
}

// Reader returns that of count trajectories from first on.
func (s Samples) Reader(first, count int) *Reader {
	outputs := s[0].Outputs
	return &Reader{s, first, make([]linalg.Matrix, outputs), linalg.New(outputs, count)}
}

// Each visits the positions of one window in order.
func (r *Reader) Each(window int, visit Visit) error {
	for output := range r.windows {
		if err := r.samples.Read(&r.windows[output], window, output, r.first, r.step.Cols); err != nil {
			return err
		}
	}
	from, to := r.samples[0].Window(window)
	for t := from; t < to; t++ {
		for output, samples := range r.windows {
			values := r.step.Row(output)
			for i := range values {
				values[i] = samples.At(i, t-from)
			}
		}
		if err := visit(t, r.step); err != nil {
			return err
		}
	}
	return nil
}
