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
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

var (
	features = sdk.Int("features", 256, 1, 1<<16,
		"random features for each term of the kernel; unless it is given, a curve of one variable takes 48")
	share = sdk.Int("share", 8, 1, 1<<30,
		"consecutive trajectories that share a set of features; sharing among many biases the band")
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
		Name:    "pathwise",
		Version: sdk.Version,
		Help: "draws a whole function for each trajectory from random features: " +
			"fully correlated at a constant cost a step",
		Options: []sdk.Option{features.Option, share.Option},
		Offers:  []sdk.Capability{sdk.Wired, sdk.Means, sdk.Differentiates},
		Needs:   []sdk.Capability{sdk.Features},
	}
}

// Simulate implements [sdk.Simulator].
func (Simulator) Simulate(
	ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error,
) (sdk.SimulateResponse, error) {
	d := design{features: features.In(req.Options), share: share.In(req.Options)}
	d.curves = req.Wiring != nil
	if d.curves && !features.Given(req.Options) {
		d.features = rollout.CurveFeatures
	}
	return rollout.Sample(ctx, req, func(m *rollout.Model) rollout.NewSampler {
		return func(g rollout.Group) (rollout.Sampler, error) {
			f, err := rollout.RememberDraw(m, g, d, func() (functions, int64, error) { return d.draw(m, g) })
			return &sampler{functions: f, kernel: g.Kernel}, err
		}
	}, emit)
}

// design holds the options.
type design struct {
	features, share int
	curves          bool // the functions have one variable
}

// functions are the f of a group's lanes.
type functions struct {
	priors      []*priors         // g, for each set of features
	corrections kernel.Expansions // k(z, Z)·w
	table       *table            // of curves; otherwise nil
}

func (d design) draw(m *rollout.Model, g rollout.Group) (f functions, bytes int64, err error) {
	var work workspace
	prior := linalg.New(g.Count, m.Inducing.Rows) // g(Z) + √jitter·ε
	for from, to := 0, 0; from < g.Count; from = to {
		set := (g.First + from) / d.share // among those of all trajectories
		to = min((set+1)*d.share-g.First, g.Count)
		bases, err := g.Kernel.Features(d.features, m.Key.With(featuresKey).With(set))
		if err != nil {
			return f, 0, err
		}
		streams := make([]*rand.Rand, to-from)
		for i := range streams {
			streams[i] = m.Key.With(priorKey).With(g.First + from + i).Rand()
		}
		p, err := drawPriors(bases, m.Inducing.Cols, from, streams)
		if err != nil {
			return f, 0, err
		}
		f.priors, bytes = append(f.priors, p), bytes+p.bytes()
		p.atAll(prior.RowRange(from, to), m.Inducing, &work)
		for i, random := range streams {
			for j := range prior.Cols {
				prior.Row(from + i)[j] += math.Sqrt(m.Jitter) * random.NormFloat64()
			}
		}
	}
	w, whitened := m.Draw(g), linalg.New(prior.Rows, prior.Cols)
	m.Whiten(whitened, prior)
	vec.Axpy(-1, whitened.Data, w.Data)
	linalg.Trmm(linalg.Right, linalg.NoTrans, m.Inverse, w)
	f.corrections = g.Kernel.Expand(m.Inducing.Clone(), w)
	if d.curves {
		if f.table, err = newTable(m, g.Kernel, f.priors, w); err != nil {
			return f, 0, err
		}
		bytes += 8 * int64(len(f.table.deviations.Data))
	}
	return f, bytes + f.corrections.Bytes(), nil
}

type sampler struct {
	functions
	kernel    *kernel.Evaluator
	work      workspace
	gradients *kernel.Gradients // of the corrections, once they are needed
}

// Step is given all of the group's lanes, since the sampler retains nothing.
func (s *sampler) Step(step rollout.Step) error {
	if s.table == nil {
		return s.evaluate(step)
	}
	if slices.ContainsFunc(step.Points.Data[:len(step.Values)], func(z float64) bool { return !s.table.Covers(z) }) {
		if err := s.evaluate(step); err != nil {
			return err
		}
	}
	s.table.read(step)
	return nil
}

func (s *sampler) evaluate(step rollout.Step) error {
	if err := s.kernel.Values(step.Values, s.corrections, step.Points); err != nil {
		return err
	}
	s.work.extend(step.Points)
	for _, p := range s.priors {
		p.addEach(step.Values, step.Slopes, &s.work)
	}
	if step.Slopes.Rows == 0 {
		return nil
	}
	if s.gradients == nil {
		s.gradients = new(s.corrections.Gradients())
	}
	return s.kernel.Slopes(step.Slopes, *s.gradients, step.Points)
}
