package plant

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// CheckOwn checks what an approximation adds to its answer to a request, if it offers [sdk.Disturbs] or [sdk.Delays].
func CheckOwn(info sdk.Info, req sdk.FitRequest, f sdk.WiredFit) error {
	switch outputs := req.Layout.Outputs; {
	case info.Has(sdk.Delays) && len(f.Regressors) == 0:
		return errors.New("the wrong shape: no regressors")
	case info.Has(sdk.Disturbs) && (len(f.Disturbances) != outputs || len(f.Drifts) != outputs):
		return fmt.Errorf("the wrong shape: %d disturbances and %d drifts for %d outputs",
			len(f.Disturbances), len(f.Drifts), outputs)
	case len(f.Widened) > 0 && len(f.Widened) != outputs:
		return fmt.Errorf("the wrong shape: %d widened disturbances for %d outputs", len(f.Widened), outputs)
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
	for _, d := range slices.Concat(f.Disturbances, f.Widened) {
		if err := Disturbance(d).Check(); err != nil {
			return err
		}
	}
	return nil
}

// Measured counts the values of one output in a request. An approximation that trains on some of them scales its
// evidence to this many.
func Measured(req sdk.FitRequest, output int) (count int) {
	for _, segment := range req.Segments {
		for t := range segment.Rows {
			if !math.IsNaN(segment.At(t, req.Layout.Inputs+output)) {
				count++
			}
		}
	}
	return count
}
