package search

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// standard is a record for least squares.
type standard struct {
	centres, sizes []float64 // by column, the mean and the standard deviation of the rows in use
	// scaled has mean 0 and variance 1. Short gaps in the outputs are bridged by straight lines, since a few
	// would leave no rows for a long delay.
	scaled linalg.Matrix
}

func standardised(r model.Record) (s standard) {
	stretches := folds.Stretches(r)
	for j := range r.Signals {
		var used []float64
		column := r.Column(j)
		for _, span := range stretches {
			used = append(used, column[span.From:span.To]...)
		}
		b := score.BaselineOf(used)
		s.centres, s.sizes = append(s.centres, b.Mean), append(s.sizes, cmp.Or(math.Sqrt(b.Variance), 1))
	}
	s.scaled = s.scale(r.Values)
	for _, span := range stretches {
		plant.Bridge(s.scaled.RowRange(span.From, span.To))
	}
	return s
}

func (s *standard) scale(values linalg.Matrix) linalg.Matrix {
	scaled := values.Clone()
	for t := range scaled.Rows {
		for j, v := range scaled.Row(t) {
			scaled.Set(t, j, (v-s.centres[j])/s.sizes[j])
		}
	}
	return scaled
}

// segments views the scaled rows of some spans, without the first few of each.
func (s *standard) segments(spans []model.Span, skip int) (segments []linalg.Matrix) {
	for _, span := range spans {
		segments = append(segments, s.scaled.RowRange(span.From+skip, span.To))
	}
	return segments
}

// moves returns about how many changes of the inputs the spans hold: the number of equal ones that would have the
// same second and fourth moments. A smooth or noisy input has about as many as rows.
func (s *standard) moves(spans []model.Span, inputs int) float64 {
	var second, fourth float64
	for _, rows := range s.segments(spans, 0) {
		for t := 1; t < rows.Rows; t++ {
			change := floats.Distance(rows.Row(t)[:inputs], rows.Row(t - 1)[:inputs], 2)
			second, fourth = second+change*change, fourth+math.Pow(change, 4)
		}
	}
	return second * second / fourth
}
