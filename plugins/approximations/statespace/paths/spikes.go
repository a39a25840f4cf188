package paths

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// despiked gives the sensor's noise heavy tails: a row is a spike, and gets no weight, if that is likelier than the
// normal law. Each round finds such rows under the model and trains it without them, as EM does.
func (s *search) despiked(ctx context.Context, m model) model {
	const rounds, steps = 3, 6
	for range rounds {
		d := newLikelihood(s.data).withoutSpikes(m)
		if d.spikes == s.spikes {
			break
		}
		s.use(d)
		m = s.trainAll(ctx, []model{m}, freedom{true, allInputs}, steps)[0].model
	}
	return m
}

func (l *likelihood) withoutSpikes(m model) *data {
	s, ok := l.solve(m)
	if !ok {
		return l.data
	}
	z, piece := s.residual, 0
	for from, to := range l.pieces {
		l.whitenings[piece].LeaveOneOut(z[from:to])
		piece++
	}
	vec.Mul(z, z, z)
	d := *l.data
	d.y = slices.Clone(d.y)
	for t, square := range z {
		// A spike makes its neighbours look like ones too.
		greatest := square == slices.Max(z[max(t-2, 0):min(t+3, len(z))])
		if greatest && (square/s.variance+math.Log(2*math.Pi))/2 > plant.SpikeCost {
			d.y[t], d.spikes = math.NaN(), d.spikes+1
		}
	}
	return &d
}
