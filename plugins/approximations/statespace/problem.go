package statespace

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/regress"
)

// problem is the data that models are trained on. Each piece is run from a state of its own.
type problem struct {
	pieces   []plant.Rows
	noise    sdk.Hyper
	whitens  bool // errors have a colour
	rows     int
	measured []float64 // by output, the rows in which it was measured
	// memory is, by output, the number of rows over which errors are correlated. So many rows count as
	// one observation, or else the priors would vanish on a slow plant.
	memory []float64
	// share is that of these rows among those that the chosen model will be trained on. Its evidence there is what
	// counts, so the charge for its size is spread over them all.
	share float64
	// work counts about the multiplications spent on training, which unlike a clock is the same on every run.
	work atomic.Int64
	// workers is the request's.
	workers int
}

// training counts the models that this process is training.
var training atomic.Int64

// hasSpareWorker reports whether each model in training could have a second one.
func (p *problem) hasSpareWorker() bool { return 2*training.Load() <= int64(p.workers) }

func newProblem(pieces []plant.Rows, noise sdk.Hyper, whitens bool, memory []float64) *problem {
	p := &problem{
		pieces:   pieces,
		noise:    noise,
		whitens:  whitens,
		share:    1,
		rows:     totalRows(pieces),
		memory:   memory,
		measured: make([]float64, len(memory)),
	}
	for _, piece := range pieces {
		for t := range piece.Len() {
			for o, y := range piece.Y.Row(t) {
				if !math.IsNaN(y) {
					p.measured[o]++
				}
			}
		}
	}
	return p
}

// over returns the same problem on other rows.
func (p *problem) over(pieces []plant.Rows) *problem {
	other := newProblem(pieces, p.noise, p.whitens, p.memory)
	other.workers = p.workers
	return other
}

func piecesOf(req sdk.FitRequest) (pieces []plant.Rows) {
	for _, segment := range req.Segments {
		if lag := req.Layout.MaxLag(); segment.Rows > lag {
			pieces = append(pieces, plant.RowsOf(req.Layout, segment, lag, segment.Rows))
		}
	}
	return pieces
}

func totalRows(pieces []plant.Rows) (rows int) {
	for _, piece := range pieces {
		rows += piece.Len()
	}
	return rows
}

func longestOf(pieces []plant.Rows) plant.Rows {
	return slices.MaxFunc(pieces, func(a, b plant.Rows) int { return a.Len() - b.Len() })
}

// thinned returns about limit rows, as stretches of at most length from all over the pieces. Each lies at
// a random place in its share of the rows, since evenly spaced ones could repeat with a periodic input.
func thinned(pieces []plant.Rows, limit, length int, key sdk.Key) []plant.Rows {
	total := totalRows(pieces)
	if total <= limit+limit/4 {
		return pieces
	}
	var kept []plant.Rows
	random, owed := key.Rand(), 0.0
	for _, piece := range pieces {
		size := min(length, piece.Len())
		owed += float64(piece.Len()) * float64(limit) / float64(total)
		count := min(int(owed/float64(size)+0.5), piece.Len()/size)
		for i := range count {
			from := i*piece.Len()/count + random.IntN(piece.Len()/count-size+1)
			kept, owed = append(kept, piece.Range(from, from+size)), owed-float64(size)
		}
	}
	return kept
}

// cut divides each piece into equal ones of at most length rows.
func cut(pieces []plant.Rows, length int) (parts []plant.Rows) {
	for _, piece := range pieces {
		for i, count := 0, (piece.Len()+length-1)/length; i < count; i++ {
			parts = append(parts, piece.Range(i*piece.Len()/count, (i+1)*piece.Len()/count))
		}
	}
	return parts
}

// observations returns the number of independent observations, of all outputs together.
func (p *problem) observations() (count float64) {
	for o, rows := range p.measured {
		count += rows / p.memory[o]
	}
	return count
}

// visited returns v = [x; z; 1] at about this many evenly spaced steps of a trace.
func (p *problem) visited(of *trace, count int) linalg.Matrix {
	total := totalRows(p.pieces)
	count = min(count, total)
	v, n := linalg.New(count, of.M.Cols), of.States()
	piece, before := 0, 0
	for i := range count {
		t := (2*i + 1) * total / (2 * count)
		for t >= before+p.pieces[piece].Len() {
			piece, before = piece+1, before+p.pieces[piece].Len()
		}
		copy(v.Row(i), of.courses[piece].States.Row(t-before))
		copy(v.Row(i)[n:], p.pieces[piece].Z.Row(t-before))
		v.Set(i, v.Cols-1, 1)
	}
	return v
}

// sample returns about limit rows on which to compare models. A slow plant gets up to twice as many, and
// in fewer stretches: within a short one, the free state at its start would pass for any slow effect.
func sample(pieces []plant.Rows, limit int, key sdk.Key) []plant.Rows {
	const stretches, timesEach = 4, 8
	longest := longestOf(pieces)
	outputs, length := bridged(longest.Y), limit/stretches
	centre(outputs)
	outputs = outputs.Transposed()
	for o := range outputs.Rows {
		length = max(length, int(timesEach*regress.CorrelationTime(outputs.Row(o), float64(2*limit/timesEach))))
	}
	return thinned(pieces, max(limit, length), length, key)
}

// startRows is how many rows of a piece give the first estimate of its state.
const startRows = 60

// started returns the model with the state before each piece estimated. The visited states and the noise
// are those of the rows that it knows.
func (p *problem) started(m model, visited linalg.Matrix, noise []float64) model {
	s := m.system()
	s.Visited, s.Noise = visited, noise
	m = model{
		shape:      m.shape,
		theta:      m.theta,
		bases:      m.bases,
		colours:    m.colours,
		starts:     linalg.New(len(p.pieces), m.states),
		iterations: m.iterations,
	}
	for i, piece := range p.pieces {
		copy(m.starts.Row(i), s.Estimate(piece.Range(0, min(piece.Len(), max(startRows, 4*m.states))), nil))
	}
	return m
}
