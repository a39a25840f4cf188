package cuda

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
)

const (
	// featuresKey is the index under a model's key. device.cu takes 0, 2 and 3.
	featuresKey = 1
	// stagingBytes is how many of a batch's features the host holds at once.
	stagingBytes = 16 << 20
)

// setShape says how a set of features lies on the device: the amplitudes of all strips, and then their forms.
type setShape struct {
	bases      []pair // for each strip of features, the first strip of its forms and its degree
	formStrips int
}

func shapeOf(bases []sdk.Basis) (s setShape) {
	for _, b := range bases {
		for range ceilDiv(len(b.Amplitudes), strip) {
			s.bases = append(s.bases, pair{int32(s.formStrips), int32(b.Degree)})
			s.formStrips += max(b.Degree, 1)
		}
	}
	return s
}

// size counts the numbers in a set, for extended points of some width.
func (s setShape) size(width int) int { return strip * (len(s.bases) + s.formStrips*width) }

// pack lays out a set.
func (s setShape) pack(set []float64, bases []sdk.Basis, width int) error {
	if !slices.Equal(shapeOf(bases).bases, s.bases) {
		return errors.New(
			"the number of the kernel's random features varies from draw to draw; use the simulator pathwise",
		)
	}
	clear(set)
	forms, first := packed{width, set[strip*len(s.bases):]}, 0
	for _, b := range bases {
		count, scale := copy(set[first:], b.Amplitudes), 1.0
		if b.Degree == 0 {
			scale = 1 / math.Pi
		}
		for i, offset := range b.Offsets {
			feature, factor := first+i%count, i/count
			row := (int(s.bases[feature/strip][0])+factor)*strip + feature%strip
			for d, slope := range b.Slopes.Row(i) {
				forms.set(row, d, scale*slope)
			}
			forms.set(row, b.Slopes.Cols, scale*offset)
		}
		first += roundUp(count, strip)
	}
	if !vec.Finite(set) {
		return errors.New("the kernel's random features hold NaN or infinity; use the simulator cuda-pimc")
	}
	return nil
}

func (p *process) drawFeatures(worker, count, set int) ([]sdk.Basis, error) {
	return p.Kernels()[worker].Features(count, p.Key.With(featuresKey).With(set))
}

// uploadFeatures has the kernel's plugins draw some consecutive sets, on all workers.
func (j *job) uploadFeatures(ctx context.Context, p *process, first, count int) error {
	size := int(p.device.setSize)
	if size == 0 {
		return nil
	}
	together := min(max(stagingBytes/(8*size), 1), count)
	j.staging = slices.Grow(j.staging[:0], together*size)
	for done := 0; done < count; done += together {
		sets := j.staging[:min(together, count-done)*size]
		err := parallel.Each(ctx, j.Workers, len(sets)/size, func(worker, i int) error {
			bases, err := p.drawFeatures(worker, j.features, first+done+i)
			if err != nil {
				return err
			}
			return p.shape.pack(sets[i*size:][:size], bases, int(j.device.width))
		})
		if err != nil {
			return err
		}
		p.device.features.From(done*size).Write(j.gpu, sets)
	}
	return nil
}
