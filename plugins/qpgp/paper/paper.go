// Package paper is the quasi-periodic Gaussian process as it was published: one whole-number period,
// round a polynomial trend. It makes the choices (trend, period, carried innovations), and leaves
// the mathematics to the packages beside it.
//
// Fixed harmonics are kept only if, fitted without the last quarter of the rows, they predict it no worse than the
// runner-up, since a cycle may drift. They also stay where the rest is too short to fit.
package paper

import (
	"slices"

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
		"points in a cycle; a span to search selects the paper's model", auto)
	originOption = sdk.Int("origin", 0, 0, sdk.Unbounded,
		"a point, counted from the first one used, at which a block starts (paper's model)").Or(auto)
	estimatorOption = sdk.Choice("estimator", "mle", []string{"mle", twoStage},
		"maximum likelihood, or the two-stage estimator (paper's model)")
	carryOption = sdk.Int("carry", 0, 0, period.Max,
		"lags over which innovations carry across blocks; "+
			"auto is off with a named kernel or two-stage (paper's model)").Or(auto, "off")
	detrendOption = sdk.Choice("detrend", auto, append([]string{auto}, trends...),
		"trend to remove before the fit and put back in forecasts (paper's model)")
	nuggetOption = sdk.Float("nugget", 0, 0, sdk.Unbounded,
		"variance of the white part of an innovation, in the data's units (paper's model)").Or("fit")
)

// Options returns those of the model. All but the first, the period, are its alone.
func Options() []sdk.Option {
	return []sdk.Option{
		periodOption.Option, originOption.Option, estimatorOption.Option,
		carryOption.Option, detrendOption.Option, nuggetOption.Option,
	}
}

// Asked reports whether a job names anything that only this model has.
func Asked(req sdk.SeriesFitRequest) bool {
	first, last := periodOption.In(req.Options)
	given := func(o sdk.Option) bool { return o.Given(req.Options) }
	return req.GeneralKernel || first < last || slices.ContainsFunc(Options()[1:], given)
}

// Period returns the one period that the options name, or 0.
func Period(options sdk.Options) int {
	if first, last := periodOption.In(options); first == last && periodOption.Word(options) == "" {
		return first
	}
	return 0
}

// WithPeriod returns options that name a period too.
func WithPeriod(options sdk.Options, period int) sdk.Options {
	return append(slices.Clip(options), periodOption.Set(period, period))
}

// Model is the series model "paper".
type Model struct{}

// Describe implements [sdk.Component].
func (Model) Describe() sdk.Info {
	return sdk.Info{
		Name:    "paper",
		Version: sdk.Version,
		Help:    "one cycle round a polynomial, each ω times the last plus a periodic innovation, as published",
		Options: Options(),
		Needs:   []sdk.Capability{sdk.Periodic},
	}
}
