package auto

import (
	"cmp"
	"slices"

	"github.com/gpx/gpx/host/narx"
)

const (
	fewestFolds = 4
	scarceRows  = 600  // below which the folds are twice as many, so that each model misses fewer rows
	fewestRows  = 60   // that can be validated
	longestRun  = 1000 // steps
)

// validation divides a record into folds.
type validation struct {
	narx.Record // the rows in use
	rows        int
	lead        int // rows before each run, from which it starts
	folds       []fold
}

// fold is what a model is trained on, and the free runs that judge it.
type fold struct {
	training narx.Record
	runs     narx.Record // an experiment for each run, with its lead
}

// division says how to divide a record.
type division struct {
	lead      int
	rows      int  // the most to use
	scored    int  // the most to score in each fold
	run       int  // the most steps in a run, if below longestRun
	scattered bool // many short blocks, for a model without dynamics, whose rows may be sorted
}

// divide deals blocks of rows to the folds in turn. It gives no folds where the rows are too few.
func (d division) divide(r narx.Record) validation {
	r.Experiments = slices.DeleteFunc(r.Segments(), func(s narx.Span) bool { return s.Len() <= d.lead })
	r.Experiments = thin(r.Experiments, d.rows, d.lead)
	v := validation{Record: r, lead: d.lead, rows: total(r.Experiments) - d.lead*len(r.Experiments)}
	if v.rows < fewestRows {
		return v
	}
	foldCount := fewestFolds
	if v.rows < scarceRows {
		foldCount *= 2
	}
	length := min(ceilDiv(v.rows, foldCount), cmp.Or(d.run, longestRun), longestRun)
	if d.scattered {
		length = ceilDiv(length, 10)
	}
	blocks := cut(r.Experiments, d.lead, length)
	for k := range min(foldCount, len(blocks)) {
		var held []narx.Span
		for i := k; i < len(blocks); i += foldCount {
			held = append(held, blocks[i])
		}
		f := fold{training: r.Within(between(held, r.Values.Rows)...), runs: r}
		f.runs.Experiments = nil
		for _, b := range spread(held, d.scored) {
			f.runs.Experiments = append(f.runs.Experiments, narx.Span{From: b.From - d.lead, To: b.To})
		}
		v.folds = append(v.folds, f)
	}
	return v
}

// thin keeps about limit rows, in long pieces from all over the segments.
func thin(segments []narx.Span, limit, lead int) []narx.Span {
	if total(segments) <= limit {
		return segments
	}
	pieces := spread(cut(segments, lead, max(longestRun, 2*lead)), limit)
	var kept []narx.Span
	for _, p := range pieces {
		if last := len(kept) - 1; last >= 0 && kept[last].To == p.From {
			kept[last].To = p.To
		} else {
			kept = append(kept, narx.Span{From: p.From - lead, To: p.To})
		}
	}
	return kept
}

// cut divides what follows the lead of each segment into equal blocks of at most length rows.
func cut(segments []narx.Span, lead, length int) (blocks []narx.Span) {
	for _, s := range segments {
		rows := s.Len() - lead
		for k, count := 0, ceilDiv(rows, length); k < count; k++ {
			blocks = append(blocks, narx.Span{From: s.From + lead + rows*k/count, To: s.From + lead + rows*(k+1)/count})
		}
	}
	return blocks
}

// spread picks evenly spaced blocks that hold about limit rows.
func spread(blocks []narx.Span, limit int) []narx.Span {
	picked := make([]narx.Span, min(max(len(blocks)*limit/total(blocks), 1), len(blocks)))
	for i := range picked {
		picked[i] = blocks[(2*i+1)*len(blocks)/(2*len(picked))]
	}
	return picked
}

// between returns the rows outside some ordered spans.
func between(spans []narx.Span, rows int) (rest []narx.Span) {
	from := 0
	for _, s := range spans {
		rest, from = append(rest, narx.Span{From: from, To: s.From}), s.To
	}
	return append(rest, narx.Span{From: from, To: rows})
}

func total(spans []narx.Span) (rows int) {
	for _, s := range spans {
		rows += s.Len()
	}
	return rows
}

// typicalLength returns the length of the segment that holds the median row.
func typicalLength(segments []narx.Span) int {
	sorted := slices.SortedFunc(slices.Values(segments), func(a, b narx.Span) int { return a.Len() - b.Len() })
	left := total(segments) / 2
	for _, s := range sorted {
		if left -= s.Len(); left < 0 {
			return s.Len()
		}
	}
	return 0
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
