package linalg

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/gpx/gpx/sdk/linalg/internal/isa"
	"github.com/gpx/gpx/sdk/linalg/internal/micro"
)

// maxDepth is the most rows in a block: a tile's share of the left operand then fits the first cache.
const maxDepth = 384

// thinDepth is the most rows in a block whose left operand is too small to need prefetching.
const thinDepth = 48

// blockCols is the most columns in a block, which should fill about half of the second cache.
func blockCols() int {
	if isa.Active == isa.AVX512 {
		return 336
	}
	return 120
}

// evenStep returns the length of the equal pieces, none above limit, that cover n > 0.
func evenStep(n, limit int) int {
	pieces := (n + limit - 1) / limit
	return (n + pieces - 1) / pieces
}

// panel is a strip of a right operand, one tile wide, with its rows stored one after the other.
type panel struct {
	data        []float64
	first, last int // the operand's rows, end excluded
	col, cols   int
	steps       [micro.Vectors + 2]int
	continues   bool // an earlier block holds the rows above
}

func (p *panel) matrix() Matrix {
	return Matrix{Rows: p.last - p.first, Cols: p.cols, Data: p.data, Stride: micro.Width()}
}

// block is a rectangle of a right operand, packed into panels.
type block struct {
	panels []panel
	buffer []float64
	thin   int // leading panels that are dense, of full width and of few rows, and so go in one call
}

// workspace holds the buffers of one call.
type workspace struct {
	left, right block
	square      Matrix
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// pack stores rows k0 to k1 and columns j0 to j1 of b, as far as they lie within s.
func (bl *block) pack(b operand, s shape, k0, k1, j0, j1 int) {
	bl.layOut(s, k0, k1, j0, j1)
	bl.allocate()
	band := 16 // rows at a time, so that the source is read nearly in order
	if b.t {
		band = k1 - k0
	}
	for k := k0; k < k1; k += band {
		for i := range bl.panels {
			p := &bl.panels[i]
			if from, to := max(k, p.first), min(k+band, p.last); from < to {
				b.slice(from, to, p.col, p.col+p.cols).copyTo(p.matrix().RowRange(from-p.first, to-p.first))
			}
		}
	}
	for i := range bl.panels {
		bl.panels[i].clearUnused(s)
	}
}

// layOut divides the rectangle into panels. They are ordered so that a triangular product can work in place.
func (bl *block) layOut(s shape, k0, k1, j0, j1 int) {
	width := micro.Width()
	bl.panels, bl.thin = bl.panels[:0], 0
	if s == dense && k1-k0 <= thinDepth {
		bl.thin = (j1 - j0) / width
	}
	add := func(from, to int) {
		if p := newPanel(s, k0, k1, from, to); p.first < p.last {
			bl.panels = append(bl.panels, p)
		}
	}
	if s == upperHalf { // from the right, which also leaves the partial panel where columns are short
		for j := j1; j > j0; j -= width {
			add(max(j-width, j0), j)
		}
		return
	}
	for j := j0; j < j1; j += width {
		add(j, min(j+width, j1))
	}
}

func newPanel(s shape, k0, k1, j0, j1 int) panel {
	// The rows at which each vector starts, then those at which each ends.
	var edges [2 * micro.Vectors]int
	lanes := micro.Lanes()
	for v := range micro.Vectors {
		start, end := k0, k1
		switch s {
		case lowerHalf:
			start = min(max(j0+v*lanes, k0), k1)
		case upperHalf:
			end = max(min(j0+(v+1)*lanes, j1, k1), k0)
		}
		edges[v], edges[micro.Vectors+v] = start, end
	}
	p := panel{first: edges[0], last: edges[len(edges)-1], col: j0, cols: j1 - j0, continues: k0 > 0}
	if s == lowerHalf {
		p.continues = k0 > j0
	}
	for i := range p.steps {
		p.steps[i] = edges[i+1] - edges[i]
	}
	return p
}

// allocate gives each panel its part of the buffer, starting on a cache line.
func (bl *block) allocate() {
	const line = 64 / 8
	width, size := micro.Width(), line
	for i := range bl.panels {
		size += (bl.panels[i].last - bl.panels[i].first) * width
	}
	bl.buffer = slices.Grow(bl.buffer[:0], size)[:size]
	free := bl.buffer[-(uintptr(unsafe.Pointer(&bl.buffer[0]))/8)%line:]
	for i := range bl.panels {
		p := &bl.panels[i]
		n := (p.last - p.first) * width
		p.data, free = free[:n], free[n:]
	}
}

// clearUnused zeroes the padding, where stale subnormal numbers would be slow, and what lies outside s.
func (p *panel) clearUnused(s shape) {
	width := micro.Width()
	row := func(k int) []float64 { return p.data[(k-p.first)*width:][:width] }
	if p.cols < width {
		for k := p.first; k < p.last; k++ {
			clear(row(k)[p.cols:])
		}
	}
	for k := max(p.first, p.col); k < min(p.last, p.col+p.cols); k++ {
		switch s {
		case lowerHalf:
			clear(row(k)[k-p.col+1:])
		case upperHalf:
			clear(row(k)[:k-p.col])
		}
	}
}
