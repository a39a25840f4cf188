// Package spool holds a simulation's samples, which arrive in any order and are read back a window
// of steps at a time. Beyond a few megabytes they lie in a temporary file that has no name.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/gpx/gpx/host/internal/store/scratch"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	windowSteps = 60
	inMemory    = 16 << 20 // bytes
)

// Shape gives the dimensions of the samples. They are stored as little-endian float64, in the order
// window, output, trajectory, step.
type Shape struct {
	Outputs int `json:"outputs"`
	First   int `json:"first"` // trajectory
	Count   int `json:"count"` // trajectories
	Steps   int `json:"steps"`
}

// Bytes returns the size of the samples.
func (s Shape) Bytes() int64 { return 8 * int64(s.Outputs) * int64(s.Count) * int64(s.Steps) }

// Windows returns the number of windows.
func (s Shape) Windows() int { return (s.Steps + windowSteps - 1) / windowSteps }

// Window returns the steps in a window, end excluded.
func (s Shape) Window(w int) (from, to int) { return w * windowSteps, min((w+1)*windowSteps, s.Steps) }

// offset locates the row-th trajectory in a window.
func (s Shape) offset(w, output, row int) int64 {
	from, to := s.Window(w)
	return 8 * (int64(from)*int64(s.Outputs*s.Count) + int64(output*s.Count+row)*int64(to-from))
}

// Part is the samples of a range of trajectories.
type Part struct {
	Shape
	Data io.ReaderAt
}

// raw views floats as bytes. Both supported architectures are little-endian.
func raw(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}

// ErrBadBlock marks a simulator's breach of its contract, as opposed to a failure of the disk.
var ErrBadBlock = errors.New("bad samples")

// Spool collects blocks.
type Spool struct {
	Part
	file    *os.File
	memory  []byte
	filled  []tally // by output and trajectory
	scratch linalg.Matrix
}

// tally counts positions, and sums them so that a repeated block cannot stand in for a missing one.
type tally struct{ count, sum int }

// New returns an empty spool, to be closed.
func New(shape Shape) (*Spool, error) {
	s := &Spool{Part: Part{Shape: shape}, filled: make([]tally, shape.Outputs*shape.Count)}
	if shape.Bytes() <= inMemory {
		s.memory = make([]byte, shape.Bytes())
		s.Data = bytes.NewReader(s.memory)
		return s, nil
	}
	file, err := scratch.New("gpx-spool", shape.Bytes())
	if err != nil {
		return nil, s.diskError(err)
	}
	s.file, s.Data = file, file
	return s, nil
}

// Close frees the samples.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

// Add stores a block. It is for one goroutine at a time.
func (s *Spool) Add(b sdk.Block) error {
	if err := s.check(b); err != nil {
		return err
	}
	first, end := b.Trajectory-s.First, b.Position+b.Values.Cols
	for i := range b.Values.Rows {
		t := &s.filled[b.Output*s.Count+first+i]
		t.count, t.sum = t.count+b.Values.Cols, t.sum+b.Values.Cols*(b.Position+end-1)/2
	}
	for at := b.Position; at < end; {
		window := at / windowSteps
		from, to := s.Window(window)
		piece := b.Values.Slice(0, b.Values.Rows, at-b.Position, min(to, end)-b.Position)
		if err := s.store(piece, s.offset(window, b.Output, first)+8*int64(at-from), to-from); err != nil {
			return s.diskError(err)
		}
		at += piece.Cols
	}
	return nil
}

// store writes the rows of piece stride values apart, at once where they abut.
func (s *Spool) store(piece linalg.Matrix, offset int64, stride int) error {
	if piece.Cols == stride {
		s.scratch.Resize(piece.Rows, piece.Cols)
		s.scratch.CopyFrom(piece)
		piece = linalg.Wrap(1, len(s.scratch.Data), s.scratch.Data)
	}
	for i := range piece.Rows {
		at := offset + 8*int64(i*stride)
		if s.file == nil {
			copy(s.memory[at:], raw(piece.Row(i)))
		} else if _, err := s.file.WriteAt(raw(piece.Row(i)), at); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spool) check(b sdk.Block) error {
	v := b.Values
	badOutput := b.Output < 0 || b.Output >= s.Outputs
	badRows := v.Rows < 1 || b.Trajectory < s.First || v.Rows > s.First+s.Count-b.Trajectory
	badCols := v.Cols < 1 || b.Position < 0 || v.Cols > s.Steps-b.Position
	badData := v.Stride < v.Cols || len(v.Data) < (v.Rows-1)*v.Stride+v.Cols
	if badOutput || badRows || badCols || badData {
		return fmt.Errorf(
			"%w: a block has the wrong shape: %d × %d at trajectory %d, step %d, output %d, in a job of %d × %d",
			ErrBadBlock, v.Rows, v.Cols, b.Trajectory, b.Position, b.Output, s.Count, s.Steps,
		)
	}
	for i := range v.Rows {
		if vec.Finite(v.Row(i)) {
			continue
		}
		if j := slices.IndexFunc(v.Row(i), math.IsNaN); j >= 0 {
			return fmt.Errorf("%w: NaN in trajectory %d at step %d", ErrBadBlock, b.Trajectory+i, b.Position+j)
		}
	}
	return nil
}

// Complete checks that each sample arrived once.
func (s *Spool) Complete() error {
	for i, t := range s.filled {
		if t != (tally{s.Steps, s.Steps * (s.Steps - 1) / 2}) {
			return fmt.Errorf(
				"%w: the result has the wrong shape: trajectory %d got %d values for %d steps, or some twice",
				ErrBadBlock, s.First+i%s.Count, t.count, s.Steps,
			)
		}
	}
	return nil
}

func (s *Spool) diskError(err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot keep %d MiB of samples in %s: %w; set %s to another folder, or lower --samples",
		s.Bytes()>>20, os.TempDir(), err, scratch.EnvFolder)
}
