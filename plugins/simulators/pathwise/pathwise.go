// Package pathwise is the simulator that draws a whole function for each trajectory, so that its steps
// are fully correlated at a constant cost.
//
// A draw g from the prior, built from random features, is corrected to pass through the trajectory's
// inducing values: f(z) = g(z) + k(z, Z)·w, with w = L⁻ᵀ(v − L⁻¹(g(Z) + √jitter·ε)).
package pathwise

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

var (
	features = sdk.Int("features", 256, 1, 1<<16, "random features for each term of the kernel")
	share    = sdk.Int("share", 8, 1, 1<<30, "consecutive trajectories that share a set of features; sharing among many biases the band")
)

// The indices under a model's key.
const (
	featuresKey = 1 + iota
	priorKey
)

// Simulator is pathwise.
type Simulator struct{}

// Describe implements [sdk.Component].
func (Simulator) Describe() sdk.Info {
	return sdk.Info{
		Name: "pathwise", Version: sdk.Version,
		Help:    "draws a whole function for each trajectory from random features: fully correlated at a constant cost a step",
		Options: []sdk.Option{features.Option, share.Option},
		Offers:  []sdk.Capability{sdk.Wired},
		Needs:   []sdk.Capability{sdk.Features},
	}
}

// Simulate implements [sdk.Simulator].
func (Simulator) Simulate(ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error) (sdk.SimulateResponse, error) {
	return rollout.Sample(ctx, req, func(m *rollout.Model) rollout.NewSampler {
		return func(g rollout.Group) (rollout.Sampler, error) {
			s := &sampler{Group: g, model: m, share: share.In(req.Options), weights: m.Draw(g)}
			for lane := 0; lane < g.Count; lane = s.endOfSet(lane) {
				if err := s.drawSet(lane, features.In(req.Options)); err != nil {
					return nil, err
				}
			}
			return s, nil
		}
	}, emit)
}

type sampler struct {
	rollout.Group
	model   *rollout.Model
	share   int
	priors  []*priors     // for each set of features
	weights linalg.Matrix // w: lanes × inducing
	work    workspace
}

// setOf numbers a lane's set of features among those of all trajectories.
func (s *sampler) setOf(lane int) int { return (s.First + lane) / s.share }

func (s *sampler) endOfSet(lane int) int { return min((s.setOf(lane)+1)*s.share-s.First, s.Count) }

// drawSet draws g for the lanes of the set that starts at lane first, and turns their v into w.
func (s *sampler) drawSet(first, count int) error {
	m := s.model
	bases, err := s.Kernel.Features(count, m.Key.With(featuresKey).With(s.setOf(first)))
	if err != nil {
		return err
	}
	streams := make([]*rand.Rand, s.endOfSet(first)-first)
	for i := range streams {
		streams[i] = m.Key.With(priorKey).With(s.First + first + i).Rand()
	}
	p, err := drawPriors(bases, m.Inducing.Cols, first, streams)
	if err != nil {
		return err
	}
	s.priors = append(s.priors, p)

	prior := p.atAll(m.Inducing, &s.work)
	for i, random := range streams {
		for j := range prior.Cols {
			prior.Row(i)[j] += math.Sqrt(m.Jitter) * random.NormFloat64()
		}
	}
	whitened := linalg.New(prior.Rows, prior.Cols)
	m.Whiten(whitened, prior)
	for i := range streams {
		v := s.weights.Row(first + i)
		vec.Axpy(-1, whitened.Row(i), v)
		copy(v, m.Weights(v))
	}
	return nil
}

func (s *sampler) Step(step rollout.Step) error {
	k, err := s.Kernel.Block(step.Points, s.model.Inducing)
	if err != nil {
		return err
	}
	for row := range step.Values {
		step.Values[row] = vec.Dot(k.Row(row), s.weights.Row(step.Lane+row))
	}
	for from, to := 0, 0; from < k.Rows; from = to {
		lane := step.Lane + from
		to = min(s.endOfSet(lane)-step.Lane, k.Rows, from+rollout.Tile)
		s.priors[s.setOf(lane)-s.setOf(0)].addEach(step.Values[from:to], step.Points.RowRange(from, to), lane, &s.work)
	}
	return nil
}
