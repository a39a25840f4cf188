package folds

import (
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
)

// A stretch spans up to usualBridge rows without an output, or some times the usual spacing of the outputs if that is
// more. A hidden state runs through them, and starting afresh would lose more.
const usualBridge, spacingsBridged = 30, 4

// measured reports whether a row has some output.
func measured(r model.Record, row int) bool {
	return slices.ContainsFunc(r.Values.Row(row)[r.Inputs:], func(y float64) bool { return !math.IsNaN(y) })
}

// Spacing returns the median number of rows from one with an output to the next, or 1 if no two follow each other.
func Spacing(r model.Record) int {
	var longer []int
	adjacent := 0
	for s := range r.Stretches(r.Inputs) {
		for row, last := s.From, -1; row < s.To; row++ {
			if !measured(r, row) {
				continue
			}
			if last >= 0 && row-last > 1 {
				longer = append(longer, row-last)
			} else if last >= 0 {
				adjacent++
			}
			last = row
		}
	}
	if len(longer) <= adjacent {
		return 1
	}
	slices.Sort(longer)
	return longer[(len(longer)-adjacent)/2]
}

// Sparse reports whether the outputs are so far apart, as a laboratory's are, that nothing can be read from their lags.
func Sparse(r model.Record) bool { return spacingsBridged*Spacing(r) > usualBridge }

// Stretches returns the longest stretches of a record whose inputs have no gap, and whose outputs have only
// short ones. Each starts and ends with a measured output.
func Stretches(r model.Record) (all []model.Span) {
	bridge := max(usualBridge, spacingsBridged*Spacing(r))
	for s := range r.Stretches(r.Inputs) {
		first := len(all)
		for row := s.From; row < s.To; row++ {
			if !measured(r, row) {
				continue
			}
			if last := len(all) - 1; last >= first && row-all[last].To <= bridge {
				all[last].To = row + 1
			} else {
				all = append(all, model.Span{From: row, To: row + 1})
			}
		}
	}
	return all
}
