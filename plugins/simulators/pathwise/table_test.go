package pathwise

import (
	"math"
	"testing"

	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
	"github.com/gpx/gpx/sdk/rollout"
)

// compared draws from the table, and notes how far that is from the functions themselves.
type compared struct {
	sampler
	worst *float64
}

func (c *compared) Step(step rollout.Step) error {
	exact := step
	exact.Values = make([]float64, len(step.Values))
	if err := c.evaluate(exact); err != nil {
		return err
	}
	err := c.sampler.Step(step)
	for i, v := range step.Values {
		*c.worst = max(*c.worst, math.Abs(v-exact.Values[i]))
	}
	return err
}

// The model is y = f(u), and the input goes well beyond the table.
func TestATableGivesTheFunctionsThatWereDrawn(t *testing.T) {
	const inducing, steps = 12, 200
	expr, data := sdk.InProcess(1, radial.Matern52), plugintest.Points(1, steps, 2)
	p := sdk.Posterior{
		Params:   expr.Terms[0].Defaults().Values,
		Inducing: linalg.New(inducing, 1),
		Mean:     plugintest.Points(2, 1, inducing).Data,
		Root:     linalg.Identity(inducing),
		Jitter:   1e-9,
	}
	for i := range inducing {
		p.Inducing.Data[i] = float64(i)/inducing - 0.5
	}
	req := sdk.SimulateRequest{
		Kernel:     expr,
		Posteriors: []sdk.Posterior{p},
		Layout:     sdk.NewLayout(1, 1, 0, 1, 0),
		Segments:   []linalg.Matrix{data},
		Runs:       []sdk.Run{{Steps: steps}},
		Count:      20,
	}
	var worst float64
	_, err := rollout.Sample(t.Context(), req, func(m *rollout.Model) rollout.NewSampler {
		return func(g rollout.Group) (rollout.Sampler, error) {
			f, _, err := design{features: rollout.CurveFeatures, share: 8, curves: true}.draw(m, g)
			return &compared{sampler{functions: f, kernel: g.Kernel}, &worst}, err
		}
	}, func(sdk.Block) error { return nil })
	if err != nil || worst == 0 || worst > 1e-4 {
		t.Errorf("the table is off by %g (%v)", worst, err)
	}
}
