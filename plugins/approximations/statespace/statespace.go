// Package statespace is the approximation with hidden states: a linear system and a few curves, each a
// Gaussian process of one variable,
//
//	v = [x; z; 1],   [x⁺; y] = M·v + Σ_k b_k·f_k(p_k·v).
//
// That holds linear, Hammerstein and Wiener models and nonlinear feedback, with no choice among them.
// Linear models start from subspace estimates, curves are added one at a time from several starts, and
// everything is trained by Levenberg–Marquardt with forward sensitivities. Between rounds the state is whitened, each
// curve's inducing inputs are laid over the range that it visits, and its kernel parameters are set to their greatest
// evidence. Laplace's evidence chooses the states and curves, under a prior against poles that ring or grow. The
// posterior is narrowed until its draws fit the rows.
package statespace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
)

const (
	mostStates, mostCurves        = 64, 16
	whitened, freeRun, prediction = "whitened", "free-run", "prediction"
)

var criteria = []string{whitened, freeRun, prediction}

var (
	states    = sdk.Int("states", 0, 0, mostStates, "number of hidden states; 0 chooses it")
	curves    = sdk.Int("curves", -1, -1, mostCurves, "number of curves; -1 adds them for as long as they pay")
	criterion = sdk.Choice("criterion", whitened, criteria,
		"the error to minimise: that of a free run, whitened for a disturbance or as it is, "+
			"or that of prediction, which suits a log under feedback")
	mostRows = sdk.Int("rows", 30_000, 100, sdk.Unbounded, "most rows to train on, which are spread over the data")
	subset   = sdk.Int("subset", 4000, 100, sdk.Unbounded, "most rows on which the states and curves are chosen")
)

// Approximation is the component statespace.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name: "statespace", Version: sdk.Version, Offers: []sdk.Capability{sdk.Wired, sdk.Disturbs},
		Options: []sdk.Option{states.Option, curves.Option, criterion.Option, mostRows.Option, subset.Option},
		Help:    "a linear system with hidden states, and a few Gaussian-process curves of one variable",
	}
}

// Size implements [sdk.Sizer].
func (Approximation) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	const hessians, traces = 5, 4
	s := shape{
		states:   max(states.In(req.Options), slices.Max(orders)),
		dim:      req.Dim,
		outputs:  req.Outputs,
		observes: true,
	}
	size := int64(s.linear() + max(curves.In(req.Options), addedCurves)*(s.rows()+s.cols()+fineInducing))
	each := hessians*size*size + traces*int64(min(req.Rows, mostRows.In(req.Options))*s.cols())
	return 8 * (int64(req.Rows*(req.Dim+req.Outputs)) + int64(max(req.Workers, 1))*each), nil
}

// Fit implements [sdk.Approximation]. The objective is the log evidence.
func (Approximation) Fit(ctx context.Context, req sdk.FitRequest) (resp sdk.FitResponse, err error) {
	if req.Layout.FeedsBack() {
		return resp, errors.New("its hidden states take the place of lags of the outputs, so its layout may have none")
	}
	if req.Kernel.Dim != 1 {
		return resp, fmt.Errorf("a curve has one variable, and the kernel reads %d", req.Kernel.Dim)
	}
	s := &search{req: req, key: sdk.Key(req.Seed).With(slices.Index(criteria, criterion.In(req.Options)))}
	s.shape = shape{
		dim:      req.Layout.Dim(),
		outputs:  req.Layout.Outputs,
		observes: criterion.In(req.Options) == prediction,
	}
	all := piecesOf(req)
	pieces := thinned(all, mostRows.In(req.Options), mostRows.In(req.Options)/4, s.key.With(thinKey))
	if len(pieces) == 0 {
		return resp, errTooFewRows
	}
	if s.pool, err = kernel.OpenPool(ctx, req.Kernel, req.Workers); err != nil {
		return resp, err
	}
	defer s.pool.Close()
	if req.StartWired != nil {
		resp.Wired, err = s.resume(ctx, pieces)
	} else {
		resp.Wired, err = s.run(ctx, all, pieces)
	}
	return resp, err
}
