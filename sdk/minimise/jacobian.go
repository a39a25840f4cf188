package minimise

import (
	"sync"

	"github.com/gpx/gpx/sdk/linalg"
)

const (
	blockRows = 128
	// blocksAhead is how many blocks can wait for the helper, so that neither side sleeps for each.
	blocksAhead = 4
)

// Jacobian takes the rows of J one by one, and adds them to normal equations a block at a time. A helper can do that
// while the caller forms the next rows, which suits a recursion over time. The sums have the same bits either way.
type Jacobian struct {
	normal Normal
	block  block // being filled

	full, empty chan block // nil without a helper
	pending     sync.WaitGroup
}

type block struct {
	rows      linalg.Matrix
	residuals []float64
}

// NewJacobian returns one that adds to some equations. It must be closed.
func NewJacobian(into Normal, helped bool) *Jacobian {
	newBlock := func() block { return block{linalg.New(blockRows, len(into.Pull)), make([]float64, 0, blockRows)} }
	j := &Jacobian{normal: into, block: newBlock()}
	if !helped {
		return j
	}
	j.full, j.empty = make(chan block, blocksAhead), make(chan block, blocksAhead)
	for range blocksAhead - 1 {
		j.empty <- newBlock()
	}
	go func() {
		for b := range j.full {
			j.empty <- j.add(b)
			j.pending.Done()
		}
	}()
	return j
}

// Row returns the row of one more residual, which the caller fills before its next call.
func (j *Jacobian) Row(residual float64) []float64 {
	if len(j.block.residuals) == blockRows {
		j.pass()
	}
	j.block.residuals = append(j.block.residuals, residual)
	return j.block.rows.Row(len(j.block.residuals) - 1)
}

// Flush returns once the equations hold all rows so far.
func (j *Jacobian) Flush() {
	j.pending.Wait()
	j.block = j.add(j.block)
}

// Close ends the helper.
func (j *Jacobian) Close() {
	if j.full != nil {
		close(j.full)
	}
}

func (j *Jacobian) pass() {
	if j.full == nil {
		j.block = j.add(j.block)
		return
	}
	j.pending.Add(1)
	j.full <- j.block
	j.block = <-j.empty
}

// add returns the block emptied.
func (j *Jacobian) add(b block) block {
	j.normal.Add(1, b.rows.RowRange(0, len(b.residuals)), b.residuals)
	return block{b.rows, b.residuals[:0]}
}
