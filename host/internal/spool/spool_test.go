package spool

import (
	"errors"
	"math"
	"os"
	"testing"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func value(output, trajectory, step int) float64 { return float64(output + 2*trajectory + 10_000*step) }

func block(output, trajectory, position, rows, cols int) sdk.Block {
	b := sdk.Block{Output: output, Trajectory: trajectory, Position: position, Values: linalg.New(rows, cols)}
	for i := range rows {
		for j := range cols {
			b.Values.Set(i, j, value(output, trajectory+i, position+j))
		}
	}
	return b
}

func open(t *testing.T, shape Shape) *Spool {
	s, err := New(shape)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// The first part stays in memory and the second goes to disk.
func TestBlocksInAnyOrderReadBack(t *testing.T) {
	const steps = 1001
	var samples Samples
	for _, shape := range []Shape{{2, 0, 7, steps}, {2, 7, 1100, steps}} {
		s := open(t, shape)
		var blocks []sdk.Block
		for output := range 2 {
			for first := 0; first < shape.Count; first += 300 {
				for at := 0; at < steps; at += 170 {
					rows, cols := min(300, shape.Count-first), min(170, steps-at)
					blocks = append(blocks, block(output, shape.First+first, at, rows, cols))
				}
			}
		}
		for _, i := range sdk.Key(1).Rand().Perm(len(blocks)) {
			if err := s.Add(blocks[i]); err != nil {
				t.Fatal(err)
			}
		}
		if err := s.Complete(); err != nil || (s.file != nil) != (shape.First > 0) {
			t.Fatal(err, s.file)
		}
		samples = append(samples, s.Part)
	}
	var got linalg.Matrix
	for w := range samples.Shape().Windows() {
		from, to := samples.Shape().Window(w)
		for first, count := range map[int]int{0: 1107, 2: 1100} {
			if err := samples.Read(&got, w, 1, first, count); err != nil {
				t.Fatal(err)
			}
			for i, want := range block(1, first, from, count, to-from).Values.Data {
				if got.Data[i] != want {
					t.Fatalf("window %d, element %d: got %g, want %g", w, i, got.Data[i], want)
				}
			}
		}
	}
}

func TestBrokenContractsAreRefused(t *testing.T) {
	nan := block(0, 0, 0, 2, 4)
	nan.Values.Set(1, 2, math.NaN())
	for name, blocks := range map[string][]sdk.Block{
		"NaN":      {nan},
		"too wide": {block(0, 0, 1, 2, 4)},
		"too tall": {block(0, 0, 0, 3, 4)},
		"missing":  {block(0, 0, 0, 2, 3)},
		"repeated": {block(0, 0, 0, 2, 2), block(0, 0, 0, 2, 2)},
	} {
		s := open(t, Shape{Outputs: 1, Count: 2, Steps: 4})
		var err error
		for _, b := range blocks {
			err = errors.Join(err, s.Add(b))
		}
		if err = errors.Join(err, s.Complete()); !errors.Is(err, ErrBadBlock) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// A file without a name goes with its process, however that ends.
func TestTheFileOnDiskHasNoName(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	s := open(t, Shape{Outputs: 1, Count: 3000, Steps: 1000})
	if err := s.Add(block(0, 0, 0, 2, 4)); err != nil || s.file == nil {
		t.Fatal(err, s.file)
	}
	if entries, err := os.ReadDir(os.TempDir()); err != nil || len(entries) > 0 {
		t.Errorf("TMPDIR has %v: %v", entries, err)
	}
}
