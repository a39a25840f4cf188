// Package cimc is the conditionally independent Monte Carlo simulator, which draws each step from the
// marginal prediction at its point.
package cimc

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// lift is the c in c·I − S. Just above 1, it lets a singular I − S be factorised. Multiplying k(z,z)
// by it too leaves an error of (c − 1)(k(z,z) − aᵀa), which is at most 1e-8 of the variance.
const lift = 1 + 1e-8

// Simulator is cimc.
type Simulator struct{}

// Describe implements [sdk.Component].
func (Simulator) Describe() sdk.Info {
	return sdk.Info{
		Name: "cimc", Version: sdk.Version, Offers: []sdk.Capability{sdk.Wired, sdk.Means},
		Help: "conditionally independent Monte Carlo: draws each step from its marginal prediction",
	}
}

// Simulate implements [sdk.Simulator].
func (Simulator) Simulate(
	ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error,
) (sdk.SimulateResponse, error) {
	return rollout.Sample(ctx, req, func(m *rollout.Model) rollout.NewSampler {
		shared, err := rollout.Remember(m, struct{}{}, func() (factors, int64, error) {
			f := factors{weights: m.Weights(m.Mean), folded: fold(m, req.Workers)}
			if f.folded == nil {
				f.root = linalg.PackLower(linalg.NoTrans, m.Root)
			}
			return f, 8 * int64(len(m.Root.Data)), nil
		})
		return func(g rollout.Group) (rollout.Sampler, error) {
			product := linalg.New(min(rollout.Tile, g.Count), len(m.Mean))
			return &sampler{factors: shared, model: m, kernel: g.Kernel, product: product}, err
		}
	}, emit)
}

// fold packs the lower triangle T·L⁻¹, where TᵀT = lift·I − S, so that the variance
// k(z,z) − aᵀ(I − S)a takes one product. It returns nil where q(v) is wider than the prior in some
// direction, since there is then no such T.
func fold(m *rollout.Model, workers int) *linalg.Packed {
	on := linalg.Parallel{Workers: workers}
	t := linalg.Identity(len(m.Mean))
	on.Syrk(linalg.NoTrans, -1, m.Root, lift, t)
	linalg.Symmetrize(t)
	// Reversing rows and columns before and after turns Cholesky's C·Cᵀ into U·Uᵀ, with U = Tᵀ upper.
	slices.Reverse(t.Data)
	if on.Cholesky(t) != nil {
		return nil
	}
	slices.Reverse(t.Data)
	t = t.Transposed()
	on.Trmm(linalg.Right, linalg.NoTrans, m.Inverse, t)
	return linalg.PackLower(linalg.Trans, t)
}

// factors are what all trajectories share.
type factors struct {
	weights      []float64      // L⁻ᵀμ
	folded, root *linalg.Packed // one of the two
}

type sampler struct {
	factors
	model   *rollout.Model
	kernel  *kernel.Evaluator
	product linalg.Matrix // a tile × inducing
}

func (s *sampler) Step(step rollout.Step) error {
	k, err := s.kernel.Evaluate(kernel.Query{X: step.Points, Z: s.model.Inducing, Diagonal: true})
	if err != nil {
		return err
	}
	for from, to := range rollout.Tiles(k.Block.Rows) {
		for row := from; row < to; row++ {
			step.Values[row] = vec.Dot(k.Block.Row(row), s.weights)
		}
		s.condition(k.Diagonal[from:to], k.Block.RowRange(from, to))
	}
	for row, variance := range k.Diagonal {
		step.Values[row] += math.Sqrt(variance) * step.Normal(row)
	}
	return nil
}

// condition turns prior variances into posterior ones. It may overwrite block, which is k(z, Z).
func (s *sampler) condition(variances []float64, block linalg.Matrix) {
	product := s.product.RowRange(0, block.Rows)
	if s.folded != nil {
		s.folded.Mul(product, block)
		for i, prior := range variances {
			variances[i] = max(lift*prior-square(product.Row(i)), 0)
		}
		return
	}
	s.model.Whiten(product, block)
	s.root.Mul(block, product)
	for i, prior := range variances {
		variances[i] = max(prior-square(product.Row(i)), 0) + square(block.Row(i))
	}
}

func square(x []float64) float64 { return vec.Dot(x, x) }
