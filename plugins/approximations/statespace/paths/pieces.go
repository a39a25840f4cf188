package paths

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg"
)

// part is some rows of a segment that may be trained on.
type part struct {
	segment, from, to int
	moves             []float64 // by input, the sum of its squares about its mean
	taken             bool
}

// piecesOf returns the segments or, if they have over limit rows, about so many in which all the inputs move most.
// Where outputs are sparse the limit is raised, since it is their values that tell.
func piecesOf(segments []linalg.Matrix, inputs, limit int) (pieces []linalg.Matrix) {
	rows, values := 0, 0
	for _, s := range segments {
		for t := range s.Rows {
			if rows++; !floats.HasNaN(s.Row(t)[inputs:]) {
				values++
			}
		}
	}
	if limit *= min(rows/max(values, 1), mostSparseRows); rows <= limit {
		return segments
	}
	parts := partsOf(segments, inputs, limit/min(inputs, mostParts))
	take(parts, limit)
	for i, from := 0, 0; i < len(parts); i++ {
		p := parts[i]
		if i == 0 || p.from == 0 || !parts[i-1].taken {
			from = p.from
		}
		if p.taken && (i+1 == len(parts) || parts[i+1].from == 0 || !parts[i+1].taken) {
			pieces = append(pieces, segments[p.segment].RowRange(from, p.to))
		}
	}
	return pieces
}

// partsOf cuts each segment into equal parts of at most some length.
func partsOf(segments []linalg.Matrix, inputs, length int) (parts []part) {
	for i, s := range segments {
		for k, count := 0, (s.Rows+length-1)/length; k < count; k++ {
			p := part{segment: i, from: s.Rows * k / count, to: s.Rows * (k + 1) / count}
			for j := range inputs {
				values := column([]linalg.Matrix{s.RowRange(p.from, p.to)}, j)
				p.moves = append(p.moves, stat.PopVariance(values, nil)*float64(len(values)))
			}
			parts = append(parts, p)
		}
	}
	return parts
}

// take marks parts with about so many rows. Each does most for the product of the inputs' moves, so none is left out.
func take(parts []part, rows int) {
	const start = 1e-6 // of an input's moves in all parts
	sums := slices.Repeat([]float64{math.SmallestNonzeroFloat32}, len(parts[0].moves))
	for _, p := range parts {
		floats.AddScaled(sums, start, p.moves)
	}
	for {
		var best *part
		most := -1.0
		for i, p := range parts {
			var gain float64
			for j, moves := range p.moves {
				gain += math.Log1p(moves / sums[j])
			}
			if !p.taken && gain > most {
				best, most = &parts[i], gain
			}
		}
		if best == nil || (best.to-best.from)/2 >= rows {
			return
		}
		best.taken, rows = true, rows-(best.to-best.from)
		floats.Add(sums, best.moves)
	}
}
