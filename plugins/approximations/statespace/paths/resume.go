package paths

import (
	"errors"

	"github.com/gpx/gpx/sdk/plant"
)

// start is where the search of one output ended.
type start struct {
	model
	rivals [][]path // by input
}

// encode appends whether the slope is steep and is followed, and the noise's parameters. Then come, for each input, the
// number of rivals, and the shape, curve and parameters of its path and of each of those.
func (s start) encode(numbers []float64) []float64 {
	number := map[bool]float64{true: 1}
	numbers = append(append(numbers, number[s.steep], number[s.drifts]), s.noise...)
	for i, own := range s.paths {
		numbers = append(numbers, float64(len(s.rivals[i])))
		for _, p := range append([]path{own}, s.rivals[i]...) {
			numbers = append(append(numbers, float64(p.shape), number[p.curved]), p.values...)
		}
	}
	return numbers
}

// decode returns the start of each output.
func decode(numbers []float64, inputs, outputs int) ([]start, error) {
	sound := true
	take := func(count int) []float64 {
		taken := make([]float64, count)
		sound = sound && len(numbers) >= count
		numbers = numbers[copy(taken, numbers):]
		return taken
	}
	takePath := func() path {
		p := path{shape: int(take(1)[0]), curved: take(1)[0] == 1}
		if sound = sound && p.shape >= 0 && p.shape < len(shapes); sound {
			p.values = take(len(p.roles()))
		}
		return p
	}
	starts := make([]start, outputs)
	for o := range starts {
		s := &starts[o]
		s.model = model{steep: take(1)[0] == 1, drifts: take(1)[0] == 1, noise: take(len(plant.Colour{}))}
		s.rivals = make([][]path, inputs)
		for i := range inputs {
			rivals := int(take(1)[0])
			for s.paths = append(s.paths, takePath()); sound && len(s.rivals[i]) < rivals; {
				s.rivals[i] = append(s.rivals[i], takePath())
			}
		}
	}
	if !sound || len(numbers) > 0 {
		return nil, errors.New("it can go on only from a fit of its own, with the same inputs and outputs")
	}
	return starts, nil
}
