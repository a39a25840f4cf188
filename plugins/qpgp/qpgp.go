// Package qpgp is the quasi-periodic Gaussian process as a series model. It makes the choices
// (trend, period, carried innovations) and leaves the mathematics to its subpackages.
package qpgp

import (
	"github.com/gpx/gpx/plugins/qpgp/period"
	"github.com/gpx/gpx/sdk"
)

const (
	auto     = "auto"
	twoStage = "two-stage"
)

// trends names the polynomials by their number of terms.
var trends = []string{"none", "mean", "linear", "quadratic"}

var (
	periodOption = sdk.Span("period", 2, period.Max,
		"points in a cycle, or a span to search; auto searches round the peak of the autocorrelation", auto)
	originOption = sdk.Int("origin", 0, 0, sdk.Unbounded,
		"a point, counted from the first one used, at which a block starts").Or(auto)
	estimatorOption = sdk.Choice("estimator", "mle", []string{"mle", twoStage},
		"maximum likelihood, or the two-stage estimator")
	carryOption = sdk.Int("carry", 0, 0, period.Max,
		"lags over which innovations carry across blocks; auto is off with a named kernel or two-stage").Or(auto, "off")
	detrendOption = sdk.Choice("detrend", auto, append([]string{auto}, trends...),
		"trend to remove before the fit and put back in forecasts")
	nuggetOption = sdk.Float("nugget", 0, 0, sdk.Unbounded,
		"variance of the white part of an innovation, in the data's units").Or("fit")
)

// Model implements [sdk.SeriesModel] and all its optional interfaces.
type Model struct{}

// Describe implements [sdk.Component].
func (Model) Describe() sdk.Info {
	return sdk.Info{
		Name:    "qpgp",
		Version: sdk.Version,
		Help:    "quasi-periodic Gaussian process: each cycle is ω times the last plus a periodic innovation",
		Options: []sdk.Option{
			periodOption.Option, originOption.Option, estimatorOption.Option,
			carryOption.Option, detrendOption.Option, nuggetOption.Option,
		},
		Needs: []sdk.Capability{sdk.Periodic},
	}
}
