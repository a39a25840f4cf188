package compare

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/sdk"
)

// Series compares series models, and their kernels, by their one-step errors on one series.
type Series struct {
	Engine series.Engine
	Record model.Record
	// Models are calls such as "qpgp(nugget=0)". Each gets the periods and options of Shared.
	Models []string
	Shared series.Spec
	// Kernels are tried with each model that has a use for one. The default is all that suit
	// it, if it is the only model, and else the model's own.
	Kernels []string
	// Holdout is the share of the rows, at the end, on which a fit without them is scored.
	Holdout float64
}

// SeriesFit is how one candidate fared.
type SeriesFit struct {
	Name           string // what tells it from the others
	Series, Kernel string
	Err            error // why it has nothing else

	Model   model.Model
	RMSE    score.Value // on the rows trained on
	Holdout *backtest.Rolling
	Learnt  sdk.State
}

// Score is what candidates are ranked by: the RMSE on held-out rows or, with none, on those trained on.
func (f SeriesFit) Score() score.Value {
	if f.Holdout != nil {
		return f.Holdout.RMSE
	}
	return f.RMSE
}

// Run fits every candidate. One that fails does not stop the others, unless all do or its plugin dies.
func (s Series) Run(ctx context.Context) ([]SeriesFit, error) {
	fits, err := s.candidates(ctx)
	if err != nil {
		return nil, err
	}
	for i := range fits {
		f := &fits[i]
		if f.Err = s.Engine.Plugins.Retry(ctx, func() error { return s.fit(ctx, f) }); plugins.Died(f.Err) {
			return nil, f.Err
		}
	}
	if !slices.ContainsFunc(fits, func(f SeriesFit) bool { return f.Err == nil }) {
		return nil, fits[0].Err
	}
	return fits, ctx.Err()
}

// candidates checks every name, so that a wrong one ends the job before any work.
func (s Series) candidates(ctx context.Context) (fits []SeriesFit, err error) {
	for _, call := range s.Models {
		kernels, err := s.Engine.Kernels(ctx, s.spec(SeriesFit{Series: call}))
		if err != nil {
			return nil, err
		}
		if s.Record.Uneven { // The general kernel has a value for each whole lag.
			kernels[0] = ""
		}
		if len(s.Kernels) > 0 && (len(kernels) > 1 || len(s.Models) == 1) {
			kernels = s.Kernels
		} else if len(kernels) == 1 || len(s.Models) > 1 {
			kernels = []string{""}
		}
		for _, kernel := range kernels {
			f := SeriesFit{Name: cmp.Or(kernel, call), Series: call, Kernel: kernel}
			if len(kernels) == 1 && len(s.Kernels) == 0 || len(s.Models) > 1 && len(kernels) == 1 {
				f.Name = call
			} else if len(s.Models) > 1 {
				f.Name = call + ", " + kernel
			}
			if _, err := s.Engine.Kernels(ctx, s.spec(f)); err != nil {
				return nil, err
			}
			fits = append(fits, f)
		}
	}
	if s.Holdout > 0 {
		err = series.CheckHoldout(s.Record, s.Holdout, 0)
	}
	return fits, err
}

func (s Series) spec(f SeriesFit) series.Spec {
	spec := s.Shared
	spec.Model, spec.Kernel = f.Series, f.Kernel
	return spec
}

func (s Series) fit(ctx context.Context, f *SeriesFit) error {
	m, err := s.Engine.Fit(ctx, s.Record, s.spec(*f))
	if err != nil {
		return err
	}
	f.Model, f.RMSE, f.Learnt = m, m.RMSE, m.Shown()
	if s.Holdout > 0 {
		f.Holdout, err = s.Engine.HoldOut(ctx, s.Record, s.spec(*f), s.Holdout, 0)
	}
	return err
}
