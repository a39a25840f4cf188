package series

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// needing returns the spec with more that its model must offer.
func (s Spec) needing(capabilities ...sdk.Capability) Spec {
	s.needs = slices.Concat(s.needs, capabilities)
	return s
}

// on returns the spec with what the model needs to read a record.
func (s Spec) on(r model.Record) Spec {
	if r.Inputs > 0 {
		s = s.needing(sdk.Regresses)
	}
	if r.Uneven {
		s = s.needing(sdk.Uneven)
	}
	return s
}

// forecasting returns the spec with what the model needs to give what is wanted.
func (s Spec) forecasting(w Wanted) Spec {
	if w.draws() {
		s = s.needing(sdk.Samples)
	}
	if w.Pool {
		s = s.needing(sdk.Pools)
	}
	return s
}

// suits reports whether a model has all that the spec asks of it.
func (s Spec) suits(info sdk.Info) bool {
	if s.Bootstrap > 0 {
		s = s.needing(sdk.Bootstraps)
	}
	if s.hasHolidays() {
		s = s.needing(sdk.Regresses)
	}
	lacks := func(o Option) bool {
		return !slices.ContainsFunc(info.Options, func(own sdk.Option) bool { return own.Name == o.Name })
	}
	return !slices.ContainsFunc(s.needs, func(need sdk.Capability) bool { return !info.Has(need) }) &&
		!slices.ContainsFunc(s.Options, lacks) && (s.Kernel == "" || takesKernel(info))
}

// takesKernel reports whether a model says that it has a use for one.
func takesKernel(info sdk.Info) bool { return len(info.Needs) > 0 }

func unreadKernel(info sdk.Info) error {
	return fmt.Errorf("series model %q does not use a kernel; leave out --kernel, or choose another --series",
		info.Name)
}

// choose returns the model that the spec names, or else the first of the defaults that suits it. If none does, it
// returns the first, whose refusal says why.
func (e Engine) choose(ctx context.Context, s Spec) (string, error) {
	if s.Model != "" {
		return s.Model, nil
	}
	if len(e.Defaults.Series) == 1 { // There is no search that a broken plugin could spoil.
		return e.Defaults.Series[0], nil
	}
	installed, err := e.Installed(ctx, sdk.KindSeries, e.Defaults.Series)
	if err != nil {
		return "", err
	}
	for _, entry := range installed {
		info, _, err := e.Plugins.Find(ctx, sdk.KindSeries, entry.Terms[0].Name)
		if err != nil || s.suits(info) {
			return entry.Text, err
		}
	}
	return e.Defaults.Series[0], nil
}
