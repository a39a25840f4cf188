// Package estimate owns the estimators of ω and κ, and their bootstrap.
//
// A periodic kernel makes K circulant, so the Hartley transform of each block turns the model into
// p scalar AR(1) series that share ω. The estimators work on those series. Gaps, and the unseen
// parts of the first and last block, are integrated out by expectation–maximisation.
package estimate

import (
	"fmt"
	"math"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
	"github.com/gpx/gpx/sdk/linalg"
)

// maxRunSize bounds the numbers that the factor of one run of gaps holds: 2 GB.
const maxRunSize = 1 << 28

// Blocks is a zero-mean series cut into blocks and transformed. It is not safe for concurrent use.
type Blocks struct {
	p        int
	coef     linalg.Matrix // blocks × p; a gap holds whatever was last imputed for it
	runs     []run
	observed int
	hartley  *circulant.Hartley
	work     workspace
}

// run is a longest sequence of neighbouring blocks that all have gaps. Given the complete blocks
// between them, runs are independent.
type run struct {
	first  int
	phases [][]int // of the gaps in each block
}

// Cut cuts y, in which NaN marks a gap, into blocks of p points that start at origin + i·p.
func Cut(y []float64, p, origin int) (*Blocks, error) {
	for len(y) > 0 && math.IsNaN(y[0]) {
		y, origin = y[1:], origin-1
	}
	for len(y) > 0 && math.IsNaN(y[len(y)-1]) {
		y = y[:len(y)-1]
	}
	lead := Phase(0, p, origin)
	b := &Blocks{p: p, coef: linalg.New((lead+len(y)+p-1)/p, p), hartley: circulant.NewHartley(p)}
	for i := range b.coef.Rows {
		var gaps []int
		block := b.coef.Row(i)
		for j := range block {
			if t := i*p + j - lead; t >= 0 && t < len(y) && !math.IsNaN(y[t]) {
				block[j] = y[t]
			} else {
				gaps = append(gaps, j)
			}
		}
		b.hartley.Transform(block)
		b.observed += p - len(gaps)
		b.addGaps(i, gaps)
	}
	for _, r := range b.runs {
		if r.size() > maxRunSize {
			return nil, fmt.Errorf(
				"the gaps in %d consecutive periods of %d points need more than 2 GB to treat exactly; "+
					"choose rows with fewer gaps, or average to a coarser step",
				len(r.phases), p,
			)
		}
	}
	return b, nil
}

// Phase returns the place of point t in its block.
func Phase(t, p, origin int) int { return ((t-origin)%p + p) % p }

func (b *Blocks) addGaps(block int, phases []int) {
	if len(phases) == 0 {
		return
	}
	if n := len(b.runs); n == 0 || b.runs[n-1].first+len(b.runs[n-1].phases) < block {
		b.runs = append(b.runs, run{first: block})
	}
	last := &b.runs[len(b.runs)-1]
	last.phases = append(last.phases, phases)
}

// toeplitz reports whether the run is one unbroken gap within one block, as at the ends of a series.
func (r run) toeplitz() bool {
	m := r.phases[0]
	return len(r.phases) == 1 && m[len(m)-1]-m[0] == len(m)-1
}

// size counts the numbers in the run's factor and right-hand side.
func (r run) size() int {
	if r.toeplitz() {
		return 0
	}
	size, before := 0, 0
	for _, m := range r.phases {
		size += len(m) * (len(m) + before + 1)
		before = len(m)
	}
	return size
}

// blank returns blocks of the same shape and with the same gaps, all zero.
func (b *Blocks) blank() *Blocks {
	return &Blocks{
		p: b.p, coef: linalg.New(b.coef.Rows, b.p), runs: b.runs, observed: b.observed,
		hartley: circulant.NewHartley(b.p),
	}
}
