package series

import (
	"cmp"
	"context"

	"github.com/gpx/gpx/host/plugins"
)

// Provenance returns the components with which [Engine.Forecast] forecasts the first of the series that it can read.
func (e Engine) Provenance(ctx context.Context, all []Series, s Spec, w Wanted) ([]plugins.Use, error) {
	for _, one := range all {
		if one.Err != nil {
			continue
		}
		if t, err := e.prepare(ctx, one.Past, s.forecasting(w)); err == nil {
			return t.provenance(ctx)
		}
	}
	return nil, ctx.Err()
}

// SignalProvenance returns the components of [Engine.Periods] and [Engine.Smooth].
func (e Engine) SignalProvenance(ctx context.Context, s Seeking) ([]plugins.Use, error) {
	c, err := e.connect(ctx, Spec{Model: cmp.Or(s.Model, e.Defaults.Signal), Kernel: s.Kernel})
	if err != nil {
		return nil, err
	}
	return c.provenance(ctx)
}

func (c *component) provenance(ctx context.Context) ([]plugins.Use, error) {
	kernel, errKernel := c.plugins.StoreKernel(ctx, "", c.kernel)
	own, err := c.plugins.Store(ctx, c.remote.Info, c.job.Options)
	return plugins.Uses(append(kernel.Components(), own)), cmp.Or(errKernel, err)
}
