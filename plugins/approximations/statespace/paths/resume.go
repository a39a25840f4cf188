package paths

import (
	"errors"

	"github.com/gpx/gpx/sdk/plant"
)

// encode appends whether the slope is steep and is followed, the noise's parameters, and then each path's shape, curve and parameters.
func (m model) encode(numbers []float64) []float64 {
	number := map[bool]float64{true: 1}
	numbers = append(append(numbers, number[m.steep], number[m.drifts]), m.noise...)
	for _, p := range m.paths {
		numbers = append(append(numbers, float64(p.shape), number[p.curved]), p.values...)
	}
	return numbers
}

// decode returns the model of each output.
func decode(numbers []float64, inputs, outputs int) ([]model, error) {
	sound := true
	take := func(count int) []float64 {
		taken := make([]float64, count)
		sound = sound && len(numbers) >= count
		numbers = numbers[copy(taken, numbers):]
		return taken
	}
	models := make([]model, outputs)
	for o := range models {
		models[o] = model{steep: take(1)[0] == 1, drifts: take(1)[0] == 1, noise: take(len(plant.Colour{}))}
		for range inputs {
			p := path{shape: int(take(1)[0]), curved: take(1)[0] == 1}
			if sound = sound && p.shape >= 0 && p.shape < len(shapes); sound {
				p.values = take(len(p.roles()))
				models[o].paths = append(models[o].paths, p)
			}
		}
	}
	if !sound || len(numbers) > 0 {
		return nil, errors.New("it can go on only from a fit of its own, with the same inputs and outputs")
	}
	return models, nil
}
