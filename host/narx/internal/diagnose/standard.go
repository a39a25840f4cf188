package diagnose

import (
	"cmp"
	"math"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// Standard is a record for least squares.
type Standard struct {
	Centres, Sizes []float64 // by column, the mean and the standard deviation of the rows in use
	// scaled has mean 0 and variance 1. Short gaps in the outputs are bridged by straight lines, since a few
	// would leave no rows for a long delay.
	scaled linalg.Matrix
}

// Standardise returns a record in those units.
func Standardise(r model.Record) (s Standard) {
	stretches := folds.Stretches(r)
	for j := range r.Signals {
		var used []float64
		column := r.Column(j)
		for _, span := range stretches {
			used = append(used, column[span.From:span.To]...)
		}
		b := score.BaselineOf(used)
		s.Centres, s.Sizes = append(s.Centres, b.Mean), append(s.Sizes, cmp.Or(math.Sqrt(b.Variance), 1))
	}
	s.scaled = s.Scale(r.Values)
	for _, span := range stretches {
		plant.Bridge(s.scaled.RowRange(span.From, span.To))
	}
	return s
}

// Scale returns a copy of some rows in standard units.
func (s *Standard) Scale(values linalg.Matrix) linalg.Matrix {
	scaled := values.Clone()
	for t := range scaled.Rows {
		for j, v := range scaled.Row(t) {
			scaled.Set(t, j, (v-s.Centres[j])/s.Sizes[j])
		}
	}
	return scaled
}

// Segments views the scaled rows of some spans.
func (s *Standard) Segments(spans []model.Span) (segments []linalg.Matrix) {
	for _, span := range spans {
		segments = append(segments, s.scaled.RowRange(span.From, span.To))
	}
	return segments
}
