// Package naive holds the simulators that feed back the mean, and so give Gaussian moments along one
// path. Their variances leave out the uncertainty of the regressors.
package naive

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// CIN treats the steps as independent.
func CIN() sdk.Simulator {
	return simulator{
		name: "cin",
		help: "conditionally independent naive: feeds back the mean, and gives each step's variance",
	}
}

// FCN has the means and variances of [CIN], and gives the covariance between steps when asked.
func FCN() sdk.Simulator {
	return simulator{
		name:  "fcn",
		help:  "fully correlated naive: feeds back the mean, and gives the joint Gaussian of all steps",
		joint: true,
	}
}

type simulator struct {
	name, help string
	joint      bool
}

func (s simulator) Describe() sdk.Info {
	offers := []sdk.Capability{sdk.Moments, sdk.Wired, sdk.Means, sdk.Differentiates}
	return sdk.Info{Name: s.name, Version: sdk.Version, Help: s.help, Offers: offers}
}

func (s simulator) Simulate(
	ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error,
) (resp sdk.SimulateResponse, err error) {
	if req.WantJacobian {
		resp.Jacobian, err = rollout.MeanJacobian(ctx, req)
		return resp, err
	}
	joint, steps := s.joint && req.WantCovariance, req.Reported()
	if need := covarianceBytes(req); joint && req.Memory > 0 && need > req.Memory {
		return resp, fmt.Errorf("the joint covariance of %d steps needs %.4g MiB, but the memory limit is %.4g MiB; "+
			"allow more memory, simulate fewer steps, or use the simulator cin",
			steps, float64(need)/(1<<20), float64(req.Memory)/(1<<20))
	}
	path, err := rollout.FollowMeans(ctx, req)
	if err != nil || steps == 0 {
		return resp, err
	}
	for output := range req.Layout.Outputs {
		moments, c, err := momentsAlong(ctx, req, path, output, joint)
		if err != nil {
			return resp, err
		}
		for from := 0; from < steps; from += rollout.BlockSteps {
			values := moments.Slice(0, 2, from, min(from+rollout.BlockSteps, steps))
			if err := emit(sdk.Block{Output: output, Position: from, Values: values}); err != nil {
				return resp, err
			}
		}
		if joint {
			resp.Covariances = append(resp.Covariances, c)
		}
	}
	return resp, nil
}

// source is a Gaussian process that adds to the variance of an output within a step.
type source struct {
	index  int
	weight float64 // the square of the factor with which it enters
}

// sources returns an output's own process, or the curves that a wiring adds to it.
func sources(req sdk.SimulateRequest, output int) (all []source) {
	if req.Wiring == nil {
		return []source{{output, 1}}
	}
	for k := range req.Posteriors {
		b := req.Wiring.B.At(req.Wiring.States()+output, k)
		all = append(all, source{k, b * b})
	}
	return all
}

// momentsAlong returns an output's means above its variances and, if joint, its covariance.
func momentsAlong(
	ctx context.Context, req sdk.SimulateRequest, path rollout.Path, output int, joint bool,
) (moments, c linalg.Matrix, err error) {
	means := path.Means.Row(output)
	variances, from := make([]float64, len(means)), sources(req, output)
	for _, s := range from {
		vec.Axpy(s.weight, path.Variances[s.index], variances)
	}
	for i, mean := range means {
		if math.IsInf(mean, 1) {
			variances[i] = mean
		}
	}
	if joint {
		c, err = covariance(ctx, req, path, from, variances)
	}
	return linalg.FromRows([][]float64{means, variances}), c, err
}

func covarianceBytes(req sdk.SimulateRequest) int64 {
	steps, matrices := int64(req.Reported()), int64(req.Layout.Outputs)
	if req.Wiring != nil {
		matrices++ // that of one curve, before it is added
	}
	bytes := 8 * steps * steps * matrices
	for _, p := range req.Posteriors {
		bytes += 8 * steps * 2 * int64(len(p.Mean))
	}
	return bytes
}

// covariance returns the joint covariance with the given diagonal. A step that has diverged is
// uncorrelated with the others.
func covariance(
	ctx context.Context, req sdk.SimulateRequest, path rollout.Path, from []source, variances []float64,
) (c linalg.Matrix, err error) {
	if len(from) == 0 {
		c = linalg.New(len(variances), len(variances))
	}
	for i, s := range from {
		own, err := gp.Covariance(ctx, req.Kernel, req.Posteriors[s.index], path.PointsOf(s.index), req.Workers)
		if err != nil {
			return c, err
		}
		if vec.Scale(own.Data, s.weight, own.Data); i == 0 {
			c = own
		} else {
			vec.Add(c.Data, c.Data, own.Data)
		}
	}
	for i, variance := range variances {
		for j, other := range variances[:i] {
			if math.IsInf(variance+other, 1) {
				c.Set(i, j, 0)
			}
		}
		c.Set(i, i, variance)
	}
	linalg.Symmetrize(c)
	return c, nil
}
