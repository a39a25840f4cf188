package plugintest

import (
	"errors"
	"reflect"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/tally"
)

// tallies requires a simulator's own count to be that of its samples.
func (s simulation) tallies(simulation sdk.SimulateRequest) error {
	simulation.First, simulation.Count, simulation.Bounds = 3, 150, []float64{2.5, 2.5}
	samples, err := s.run(simulation)
	if err != nil {
		return err
	}
	req := sdk.TallyRequest{SimulateRequest: simulation, Census: madeUpCensus(simulation)}
	want, err := tally.Count(s.ctx, req, func(first, count int, visit func(int, linalg.Matrix) error) error {
		values := linalg.New(len(samples), count)
		for t := range req.Reported() {
			for o, own := range samples {
				copy(values.Row(o), own.Slice(first-req.First, first-req.First+count, t, t+1).Clone().Data)
			}
			if err := visit(t, values); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	got, err := s.simulator.(sdk.Tallier).Tally(s.ctx, req)
	switch {
	case err != nil:
		return err
	case !slices.Equal(got.Lost, want.Lost) || got.EverLost != want.EverLost:
		return errors.New("it counts other trajectories as lost than its samples show")
	case !reflect.DeepEqual(got.Histograms, want.Histograms):
		return errors.New("its histograms are not those of its samples")
	case !reflect.DeepEqual(got.Crossings, want.Crossings):
		return errors.New(
			"it counts other trajectories beyond the limits than its samples and the observations' draws give",
		)
	}
	return nil
}

// madeUpCensus is for two outputs, of which the second has a disturbance. It loses a few trajectories.
func madeUpCensus(req sdk.SimulateRequest) sdk.Census {
	const states = 3
	positions, key := req.Reported(), sdk.Key(40)
	around := func(rows, cols int, mean, sd float64) linalg.Matrix {
		key++
		m := Points(key, rows, cols)
		for i, normal := range m.Data {
			m.Data[i] = mean + sd*normal
		}
		return m
	}
	c := sdk.Census{
		Centre: around(2, positions, 0, 0.1), Reach: around(2, positions, 2.5, 0.1),
		Grain:  around(2, positions, 2e-9, 1e-10),
		Limits: []sdk.Limit{{Output: 1, Threshold: 3, Above: true}, {Threshold: -2.5}, {Output: 1, Threshold: -1}},
	}
	for range 2 {
		c.Observations = append(c.Observations, sdk.Observation{
			Offset: around(1, positions, 0, 0.3).Data, Gain: around(1, positions, 1, 0.1).Data,
			Noise: around(1, positions, 0.5, 0.1).Data, Doubt: around(1, positions, 0.4, 0.1).Data,
		})
	}
	c.Observations[1].Disturbance = sdk.DrivenSystem{
		Transition: around(states, states, 0, 0.3), Drive: around(states, 2, 0, 0.5),
		Starts: around(len(req.Runs), states*states, 0, 0.5), Readout: around(1, states, 0, 0.7).Data,
	}
	return c
}
