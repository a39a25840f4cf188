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
	"github.com/gpx/gpx/sdk/rollout"
)

// CIN treats the steps as independent.
func CIN() sdk.Simulator {
	return simulator{name: "cin", help: "conditionally independent naive: feeds back the mean, and gives each step's variance"}
}

// FCN has the means and variances of [CIN], and gives the covariance between steps when asked.
func FCN() sdk.Simulator {
	return simulator{name: "fcn", help: "fully correlated naive: feeds back the mean, and gives the joint Gaussian of all steps", joint: true}
}

type simulator struct {
	name, help string
	joint      bool
}

func (s simulator) Describe() sdk.Info {
	return sdk.Info{Name: s.name, Version: sdk.Version, Help: s.help, Offers: []sdk.Capability{sdk.Moments}}
}

func (s simulator) Simulate(ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error) (resp sdk.SimulateResponse, err error) {
	joint, steps := s.joint && req.WantCovariance, req.Reported()
	if need := covarianceBytes(req); joint && req.Memory > 0 && need > req.Memory {
		return resp, fmt.Errorf("the joint covariance of %d steps needs %.4g MiB, but the memory limit is %.4g MiB; "+
			"allow more memory, simulate fewer steps, or use the simulator cin", steps, float64(need)/(1<<20), float64(req.Memory)/(1<<20))
	}
	path, err := rollout.FollowMeans(ctx, req)
	if err != nil || steps == 0 {
		return resp, err
	}
	for output, p := range req.Posteriors {
		moments, err := momentsAlong(ctx, req, path, output)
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
			c, err := covariance(ctx, req, p, path.Points, moments.Row(1))
			if err != nil {
				return resp, err
			}
			resp.Covariances = append(resp.Covariances, c)
		}
	}
	return resp, nil
}

// momentsAlong returns an output's means above its variances. Only the means are sequential, so the
// variances are one batch.
func momentsAlong(ctx context.Context, req sdk.SimulateRequest, path rollout.Path, output int) (linalg.Matrix, error) {
	_, variances, err := gp.Predict(ctx, req.Kernel, req.Posteriors[output], path.Points, req.Workers)
	if err != nil {
		return linalg.Matrix{}, err
	}
	means := path.Means.Row(output)
	for i, mean := range means {
		if math.IsInf(mean, 1) {
			variances[i] = mean
		}
	}
	return linalg.FromRows([][]float64{means, variances}), nil
}

func covarianceBytes(req sdk.SimulateRequest) (bytes int64) {
	steps := int64(req.Reported())
	for _, p := range req.Posteriors {
		bytes += 8 * steps * (steps + 2*int64(len(p.Mean)))
	}
	return bytes
}

// covariance returns the joint covariance with the given diagonal. A step that has diverged is
// uncorrelated with the others.
func covariance(ctx context.Context, req sdk.SimulateRequest, p sdk.Posterior, x linalg.Matrix, variances []float64) (c linalg.Matrix, err error) {
	if c, err = gp.Covariance(ctx, req.Kernel, p, x, req.Workers); err != nil {
		return c, err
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
