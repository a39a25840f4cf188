package compare

import (
	"context"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// measureDistances sets each output's 2-Wasserstein distance to the target, unless a side has diverged.
func (p *Part) measureDistances(d *sampling.Draw, target []*score.Gaussian) error {
	for o, reference := range target {
		own, err := distribution(d, o)
		if err != nil {
			return err
		}
		if own == nil || reference == nil {
			continue
		}
		distance, err := score.Wasserstein(*own, *reference)
		if err != nil {
			return err
		}
		p.Outputs[o].Distance = score.Value(distance * d.Scalings[o].Scale)
	}
	return nil
}

// distribution returns the joint Gaussian of an output's raw latent values, without the trajectories
// that became infinite. It is nil if most did.
func distribution(d *sampling.Draw, output int) (*score.Gaussian, error) {
	all, err := d.Matrix(output)
	if err != nil {
		return nil, err
	}
	if d.Moments {
		g, err := score.GaussianFromMoments(all.Row(0), jointCovariance(d, output, all.Row(1)))
		return &g, err
	}
	finite := 0
	for i := range all.Rows {
		if vec.Finite(all.Row(i)) {
			copy(all.Row(finite), all.Row(i))
			finite++
		}
	}
	if finite < 2 || 2*finite < all.Rows {
		return nil, nil
	}
	g, err := score.GaussianFromSamples(all.RowRange(0, finite))
	return &g, err
}

// jointCovariance is diagonal for a simulator that treats its steps as independent.
func jointCovariance(d *sampling.Draw, output int, variances []float64) linalg.Matrix {
	if output < len(d.Covariances) {
		return d.Covariances[output]
	}
	c := linalg.New(len(variances), len(variances))
	for i, v := range variances {
		c.Set(i, i, v)
	}
	return c
}

// closedForm returns the joint posterior of each output of a static model at the planned rows.
func closedForm(ctx context.Context, r *narx.Runner, req model.Request) (joint []*score.Gaussian, err error) {
	means, covariances, err := r.Joint(ctx, req)
	if err != nil {
		return nil, err
	}
	for o, mean := range means {
		g, err := score.GaussianFromMoments(mean, covariances[o])
		if err != nil {
			return nil, err
		}
		joint = append(joint, &g)
	}
	return joint, nil
}
