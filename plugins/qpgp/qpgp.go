// Package qpgp is the series model that gpx ships. It holds two: by default a sum in which the
// quasi-periodic Gaussian process is one part, and that process as it was published. A fit goes to
// the second if it names anything that only the second has, and later calls go where the fit went.
package qpgp

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/plugins/qpgp/additive"
	"github.com/gpx/gpx/plugins/qpgp/paper"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Model implements [sdk.SeriesModel] and all its optional interfaces.
type Model struct{}

// Describe implements [sdk.Component].
func (Model) Describe() sdk.Info {
	return sdk.Info{
		Name:    "qpgp",
		Version: sdk.Version,
		Help:    "a wandering level, regressors and quasi-periodic cycles, each ω times the last plus a periodic innovation",
		Options: paper.Options(),
		Offers:  []sdk.Capability{sdk.Regresses},
		Needs:   []sdk.Capability{sdk.Periodic},
	}
}

// Size implements [sdk.Sizer]. Most goes to the columns of the regression, of which a year of harmonics has hundreds.
func (Model) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	const bytesEach = 4 << 10
	return int64(min(req.Rows, additive.Window)) * int64(bytesEach+16*req.Dim), nil
}

// variant is what both models do.
type variant interface {
	FitSeries(context.Context, sdk.SeriesFitRequest) (sdk.SeriesFit, error)
	Forecast(context.Context, sdk.ForecastRequest) (sdk.Forecasts, error)
	sdk.SeriesPredictor
	sdk.SeriesSampler
	sdk.SeriesBootstrapper
}

func variantOf(fit sdk.SeriesFit) variant {
	if additive.Holds(fit.State) {
		return sum{}
	}
	return paper.Model{}
}

// FitSeries implements [sdk.SeriesModel].
func (Model) FitSeries(ctx context.Context, req sdk.SeriesFitRequest) (sdk.SeriesFit, error) {
	for _, t := range req.Kernel.Terms {
		if !t.Info.Has(sdk.Periodic) {
			return sdk.SeriesFit{}, fmt.Errorf("kernel %q is not periodic; name a periodic kernel, or general", t.Info.Name)
		}
	}
	chosen, name := variant(sum{}), sdk.Word("variant", "additive", "the sum of a level, cycles and regressors")
	if paper.Asked(req) {
		chosen, name = paper.Model{}, sdk.Word("variant", "paper", "one cycle round a polynomial, as published")
	}
	fit, err := chosen.FitSeries(ctx, req)
	fit.State = append(sdk.State{name}, fit.State...)
	return fit, err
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

// Decompose implements [sdk.SeriesDecomposer]. The paper's model has no parts.
func (Model) Decompose(ctx context.Context, req sdk.SeriesRequest) (parts sdk.Decomposition, err error) {
	if !additive.Holds(req.Fit.State) {
		return parts, nil
	}
	err = apply(ctx, req, func(m *additive.Model, d additive.Data) error {
		parts, err = m.Decompose(ctx, d)
		return err
	})
	return parts, err
}
