package main

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/minimise"
)

const (
	horizon, rounds = 10, 5
	// allowedRisk is the greatest probability that the level is above the rim at any step of a plan.
	allowedRisk = 0.05
	moveCost    = 0.3 // of a squared change of the valve, beside that of a squared error of the level
	overflow    = 1e3 // the same for a squared step past the ceiling
)

// controller is a predictive controller. At each sample it improves its plan for the next steps, and
// applies only the first.
type controller struct {
	engine narx.Engine
	runner *narx.Runner
	rim    float64
	plan   []float64 // valve settings, from now on
}

// decide returns the next valve setting, and the greatest probability of an overflow at a step of its
// plan. The past holds the valve and the level up to the previous sample. A run carries the offset that
// those rows show, so a load that is not measured leaves no lasting error.
func (c *controller) decide(ctx context.Context, past linalg.Matrix, target float64) (valve, risk float64, err error) {
	plan := append(slices.Clone(c.plan[1:]), c.plan[horizon-1])
	// The slopes hold only near the old plan, so a plan that turns out too risky is improved again.
	for range rounds {
		near, err := c.forecast(ctx, past, plan, true)
		if err != nil {
			return 0, 0, err
		}
		if plan, err = c.improve(plan, near.Outputs[0], past.At(past.Rows-1, 0), target); err != nil {
			return 0, 0, err
		}
		checked, err := c.forecast(ctx, past, plan, false)
		if err != nil {
			return 0, 0, err
		}
		// The level at the first step is past changing: it follows from the previous valve.
		if risk = float64(slices.Max(checked.Limits[0].PerStep[1:])) / float64(checked.Samples); risk < allowedRisk {
			break
		}
	}
	c.plan = plan
	return plan[0], risk, nil
}

func (c *controller) forecast(
	ctx context.Context, past linalg.Matrix, plan []float64, slopes bool,
) (*model.Forecast, error) {
	req, err := c.runner.Model.Info().Planned(past, linalg.Wrap(horizon, 1, plan))
	if err != nil {
		return nil, err
	}
	req.Samples, req.Limits = 100, []model.Limit{{Threshold: c.rim, Above: true}}
	f, err := c.runner.Run(ctx, req)
	if err == nil && slopes {
		err = c.engine.Differentiate(ctx, c.runner, req, f)
	}
	return f, err
}

// improve minimises the cost of a plan, with the level taken as linear in it: mean + Jacobian·(new − old).
func (c *controller) improve(old []float64, level model.Output, valve, target float64) ([]float64, error) {
	// With the mean so many deviations below the rim, the risks of the steps sum to less than is allowed.
	jacobian, margin := level.Jacobian[0], distuv.UnitNormal.Quantile(1-allowedRisk/horizon)
	cost := func(plan []float64) (total float64, gradient []float64, _ error) {
		change := floats.SubTo(make([]float64, horizon), plan, old)
		gradient = make([]float64, horizon)
		for i := range horizon {
			mean := level.Mean[i] + floats.Dot(jacobian.Row(i), change)
			miss, excess := mean-target, max(mean+margin*level.SD[i]-c.rim, 0)
			floats.AddScaled(gradient, 2*(miss+overflow*excess), jacobian.Row(i))

			move := plan[i] - valve
			if i > 0 {
				move = plan[i] - plan[i-1]
				gradient[i-1] -= 2 * moveCost * move
			}
			gradient[i] += 2 * moveCost * move
			total += miss*miss + overflow*excess*excess + moveCost*move*move
		}
		return total, gradient, nil
	}
	bounds := minimise.Bounds{Low: make([]float64, horizon), High: slices.Repeat([]float64{1}, horizon)}
	best, err := minimise.LBFGS{Bounds: bounds, Tolerance: 1e-9}.Minimise(cost, old, 200)
	return best.X, err
}
