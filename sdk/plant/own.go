package plant

import (
	"fmt"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// CheckOwn checks what an approximation adds to its answer to a request, if it offers [sdk.Disturbs].
func CheckOwn(info sdk.Info, req sdk.FitRequest, f sdk.WiredFit) error {
	switch outputs := req.Layout.Outputs; {
	case !info.Has(sdk.Disturbs):
		return nil
	case len(f.Regressors) == 0 || len(f.Disturbances) != outputs || len(f.Drifts) != outputs:
		return fmt.Errorf("the wrong shape: %d regressors, and %d disturbances and %d drifts for %d outputs",
			len(f.Regressors), len(f.Disturbances), len(f.Drifts), outputs)
	case !vec.Finite(f.Drifts):
		return fmt.Errorf("the drifts are %g", f.Drifts)
	}
	for _, r := range f.Regressors {
		allows := func(first sdk.Regressor) bool {
			return first.Column == r.Column && first.Lag <= r.Lag && r.Lag <= max(first.Lag, req.LongestLag)
		}
		if !slices.ContainsFunc(req.Layout.Regressors, allows) {
			return fmt.Errorf("it reads column %d at lag %d, which the request does not allow", r.Column, r.Lag)
		}
	}
	for _, d := range f.Disturbances {
		if err := Disturbance(d).Check(); err != nil {
			return err
		}
	}
	return nil
}
