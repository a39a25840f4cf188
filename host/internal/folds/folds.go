// Package folds divides a record into rows to train on and rows that judge the result.
package folds

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
)

const (
	fewestFolds = 4
	scarceRows  = 600 // below which the folds are twice as many, so that each model misses fewer rows
	fewestRows  = 60  // that can be validated
)

// LongestRun is the most steps of a held-out run.
const LongestRun = 1000

// Fold is what a model is trained on, and the rows that judge it.
type Fold struct {
	Training model.Record
	// Held has an experiment for each run. Its first rows start the run, and are not scored.
	Held model.Record
}

// Tail holds out the last share of a record's rows.
func Tail(r model.Record, share float64) Fold {
	rows := r.Values.Rows
	held := model.Span{From: rows - int(math.Round(share*float64(rows))), To: rows}
	return Fold{r.Without(held), r.Within(held)}
}

// Blocks returns count folds, each of which holds out one block of consecutive rows. The blocks share
// equally the gap-free stretches that are longer than lag, so that none lies in a long gap.
func Blocks(r model.Record, count, lag int) ([]Fold, error) {
	var rows []int
	stretches := r.Segments()
	if Sparse(r) {
		stretches = Stretches(r)
	}
	for _, s := range stretches {
		for row := s.From; row < s.To && s.Len() > lag; row++ {
			rows = append(rows, row)
		}
	}
	if len(rows) < count*(lag+2) {
		return nil, r.Errorf("too few rows: %d folds of a model that looks %d rows back need %d complete rows, "+
			"and there are %d; use fewer --folds or fewer lags", count, lag, count*(lag+2), len(rows))
	}
	folds := make([]Fold, count)
	for k := range folds {
		held := model.Span{From: rows[len(rows)*k/count], To: rows[len(rows)*(k+1)/count-1] + 1}
		folds[k] = Fold{r.Without(held), r.Within(held)}
	}
	return folds, nil
}

// Division says how to divide a record into folds whose blocks are interleaved.
type Division struct {
	Lead      int  // rows before each run, from which it starts
	Rows      int  // the most to use
	Scored    int  // the most to score in each fold
	Run       int  // the most steps in a run; LongestRun if 0
	Horizon   int  // if above 0, cuts the held-out blocks into runs of at most so many steps
	Scattered bool // many short blocks, for a model without dynamics, whose rows may be sorted
	Few       bool // the fewest folds, even where the rows are scarce
}

// Divided is a record divided into folds.
type Divided struct {
	Record model.Record // the rows in use
	Rows   int          // of those, the ones that can be scored
	Lead   int
	Folds  []Fold
}

// Divide gives blocks of rows to the folds in turn. There are no folds where the rows are too few.
func (d Division) Divide(r model.Record) Divided {
	r.Experiments = slices.DeleteFunc(Stretches(r), func(s model.Span) bool { return s.Len() <= d.Lead })
	r.Experiments = Thin(r.Experiments, d.Rows, d.Lead, max(d.Run, LongestRun))
	v := Divided{Record: r, Lead: d.Lead, Rows: Total(r.Experiments) - d.Lead*len(r.Experiments)}
	if v.Rows < fewestRows {
		return v
	}
	foldCount := fewestFolds
	if v.Rows < scarceRows && !d.Few {
		foldCount *= 2
	}
	length := min(ceilDiv(v.Rows, foldCount), cmp.Or(d.Run, LongestRun))
	if d.Scattered {
		length = ceilDiv(length, 10)
	}
	blocks := cut(r.Experiments, d.Lead, length)
	for k := range min(foldCount, len(blocks)) {
		var held []model.Span
		for i := k; i < len(blocks); i += foldCount {
			held = append(held, blocks[i])
		}
		f := Fold{Training: r.Without(held...), Held: r}
		f.Held.Experiments = nil
		for _, b := range cut(spread(held, d.Scored), 0, cmp.Or(d.Horizon, length)) {
			f.Held.Experiments = append(f.Held.Experiments, model.Span{From: b.From - d.Lead, To: b.To})
		}
		v.Folds = append(v.Folds, f)
	}
	return v
}

// Thin keeps about limit rows, in long pieces from all over the segments.
func Thin(segments []model.Span, limit, lead, length int) []model.Span {
	if Total(segments) <= limit+limit/4 {
		return segments
	}
	pieces := spread(cut(segments, lead, max(length, 2*lead)), limit)
	var kept []model.Span
	for _, p := range pieces {
		last := len(kept) - 1
		endsSegment := slices.ContainsFunc(segments, func(s model.Span) bool { return s.To == p.From })
		if last >= 0 && kept[last].To == p.From && !endsSegment {
			kept[last].To = p.To
		} else {
			kept = append(kept, model.Span{From: p.From - lead, To: p.To})
		}
	}
	return kept
}

// cut divides what follows the lead of each segment into equal blocks of at most length rows.
func cut(segments []model.Span, lead, length int) (blocks []model.Span) {
	for _, s := range segments {
		rows := s.Len() - lead
		for k, count := 0, ceilDiv(rows, length); k < count; k++ {
			block := model.Span{From: s.From + lead + rows*k/count, To: s.From + lead + rows*(k+1)/count}
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// spread picks evenly spaced blocks that hold about limit rows.
func spread(blocks []model.Span, limit int) []model.Span {
	picked := make([]model.Span, min(max(len(blocks)*limit/Total(blocks), 1), len(blocks)))
	for i := range picked {
		picked[i] = blocks[(2*i+1)*len(blocks)/(2*len(picked))]
	}
	return picked
}

// Total counts the rows in spans.
func Total(spans []model.Span) (rows int) {
	for _, s := range spans {
		rows += s.Len()
	}
	return rows
}

// TypicalLength returns the length of the segment that holds the median row.
func TypicalLength(segments []model.Span) int {
	sorted := slices.SortedFunc(slices.Values(segments), func(a, b model.Span) int { return a.Len() - b.Len() })
	left := Total(segments) / 2
	for _, s := range sorted {
		if left -= s.Len(); left < 0 {
			return s.Len()
		}
	}
	return 0
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
