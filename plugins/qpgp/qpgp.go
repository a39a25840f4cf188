// Package qpgp holds the series models that gpx ships: additive, paper and signal, and qpgp, which chooses among them.
package qpgp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/plugins/qpgp/additive"
	"github.com/gpx/gpx/plugins/qpgp/paper"
	"github.com/gpx/gpx/plugins/qpgp/signal"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Components lists the models.
func Components() []sdk.Component {
	return []sdk.Component{Model{}, Additive{}, paper.Model{}, signal.Series{}}
}

// Model is the series model "qpgp". Its later calls go where its fit went.
type Model struct{}

// Describe implements [sdk.Component].
func (Model) Describe() sdk.Info {
	return sdk.Info{
		Name:    "qpgp",
		Version: sdk.Version,
		Help:    "chooses among additive, paper and signal",
		Options: paper.Options(),
		Offers:  []sdk.Capability{sdk.Regresses, sdk.Uneven, sdk.Resumes, sdk.Pools},
		Needs:   []sdk.Capability{sdk.Periodic},
	}
}

// Size implements [sdk.Sizer].
func (Model) Size(ctx context.Context, req sdk.SizeRequest) (int64, error) {
	sum, errSum := Additive{}.Size(ctx, req)
	req.Rows = min(req.Rows, trialRows)
	wave, errWave := signal.Series{}.Size(ctx, req)
	return sum + wave, cmp.Or(errSum, errWave)
}

// variant is what all three do.
type variant interface {
	sdk.SeriesModel
	sdk.SeriesPredictor
	sdk.SeriesSampler
	sdk.SeriesBootstrapper
	sdk.SeriesDecomposer
}

func variantOf(fit sdk.SeriesFit) variant {
	switch {
	case signal.Holds(fit.State):
		return signal.Series{}
	case additive.Holds(fit.State):
		return Additive{}
	}
	return paper.Model{}
}

// FitSeries implements [sdk.SeriesModel].
func (Model) FitSeries(ctx context.Context, req sdk.SeriesFitRequest) (sdk.SeriesFit, error) {
	for _, t := range req.Kernel.Terms {
		if !t.Info.Has(sdk.Periodic) {
			return sdk.SeriesFit{}, fmt.Errorf("kernel %q is not periodic; name a periodic kernel, or general",
				t.Info.Name)
		}
	}
	if p := paper.Period(req.Options); p > 0 {
		req.Periods, req.PeriodsGiven = []float64{float64(p)}, true
	}
	if req.Teach && (len(req.Elapsed) > 0 || paper.Asked(req)) { // Only additive learns from others.
		return sdk.SeriesFit{}, nil
	} else if req.Teach {
		return Additive{}.FitSeries(ctx, req)
	}
	chosen, fit, err := choose(ctx, req)
	name := sdk.Word(sdk.VariantName, chosen.Describe().Name, "the component that was chosen")
	fit.State = append(sdk.State{name}, fit.State...)
	return fit, err
}

func choose(ctx context.Context, req sdk.SeriesFitRequest) (chosen variant, fit sdk.SeriesFit, err error) {
	switch uneven := len(req.Elapsed) > 0; {
	case uneven && (paper.Asked(req) || len(req.Regressors) > 0):
		return paper.Model{}, fit, errors.New(
			"the times are uneven, and holidays and the options of the paper's model " +
				"need even ones; leave those out, or give --resample STEP",
		)
	case uneven:
		chosen = signal.Series{}
	case paper.Asked(req):
		chosen = paper.Model{}
	default:
		if t, ok := trialOf(req); ok {
			return t.fit(ctx)
		}
		chosen = Additive{}
	}
	fit, err = chosen.FitSeries(ctx, req)
	return chosen, fit, err
}

// Forecast implements [sdk.SeriesModel].
func (Model) Forecast(ctx context.Context, req sdk.ForecastRequest) (sdk.Forecasts, error) {
	return variantOf(req.Fit).Forecast(ctx, req)
}

// Predict implements [sdk.SeriesPredictor].
func (Model) Predict(ctx context.Context, req sdk.SeriesRequest) (sdk.Forecasts, error) {
	return variantOf(req.Fit).Predict(ctx, req)
}

// Sample implements [sdk.SeriesSampler].
func (Model) Sample(ctx context.Context, req sdk.SampleRequest) (linalg.Matrix, error) {
	return variantOf(req.Fit).Sample(ctx, req)
}

// Bootstrap implements [sdk.SeriesBootstrapper].
func (Model) Bootstrap(ctx context.Context, req sdk.BootstrapRequest) ([]sdk.Replicates, error) {
	return variantOf(req.Fit).Bootstrap(ctx, req)
}

// Decompose implements [sdk.SeriesDecomposer].
func (Model) Decompose(ctx context.Context, req sdk.SeriesRequest) (sdk.Decomposition, error) {
	return variantOf(req.Fit).Decompose(ctx, req)
}
