package paper

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/plugins/qpgp/estimate"
	"github.com/gpx/gpx/plugins/qpgp/period"
	"github.com/gpx/gpx/plugins/qpgp/process"
	"github.com/gpx/gpx/plugins/qpgp/trend"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// misfit is the gap between the two estimates of ω at which a user is told of it.
const misfit = 0.25

// training is a fit in the making.
type training struct {
	sdk.SeriesFitRequest
	shape
	rest      []float64 // the series less its trend
	observed  int
	largest   float64 // in magnitude
	variance  float64 // the mean square of rest
	criterion sdk.Criterion
	notes     []string
}

func (t *training) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// FitSeries implements [sdk.SeriesModel].
func (Model) FitSeries(ctx context.Context, req sdk.SeriesFitRequest) (sdk.SeriesFit, error) {
	t, err := newTraining(req, trendTerms(req.Options))
	if err == nil {
		err = t.choosePeriod(ctx)
	}
	if err == nil {
		err = t.chooseTrend(ctx)
	}
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	estimator, family, blocks, err := t.prepare(ctx, 1)
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	defer family.close()
	m, err := estimator.Fit(ctx, blocks)
	if err == nil {
		err = t.chooseCarry(ctx, m)
	}
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	if estimator.TwoStage && !blocks.Unconstrained() {
		t.note("With so few periods of data stage I cannot leave K free, " +
			"so K was projected onto periodic kernels inside its loop.")
	}
	if family != nil && estimator.Nugget != nil && m.Singular() {
		t.note("The kernel is singular with this nugget, so its parameters and intervals rest on a numerical floor. " +
			"Leave --nugget out to fit it.")
	}
	return t.result(m, family)
}

func newTraining(req sdk.SeriesFitRequest, terms int) (*training, error) {
	if len(req.Regressors) > 0 {
		return nil, errors.New(
			"the paper's model takes no regressors or holidays; leave out the options that select it",
		)
	}
	if req.PeriodsGiven && Period(req.Options) == 0 {
		return nil, fmt.Errorf("the paper's model takes one whole period of 2 to %d; "+
			"give one, or leave out the options that select that model", period.Max)
	}
	t := &training{SeriesFitRequest: req, rest: make([]float64, len(req.Series))}
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range req.Series {
		if !math.IsNaN(v) {
			t.observed, low, high = t.observed+1, min(low, v), max(high, v)
		}
	}
	t.largest = max(high, -low)
	switch {
	case t.observed < 2*period.MinBlocks:
		return nil, fmt.Errorf("%d values are fewer than three periods of any length; give more rows", t.observed)
	case low == high:
		return nil, fmt.Errorf(
			"every value is %g, and a constant series has no period; choose another column or other rows",
			low,
		)
	case t.largest > 1e50 || t.largest < 1e-50:
		return nil, fmt.Errorf(
			"the values reach %g, outside 1e-50 to 1e50; rescale them, or mark a code for a gap with --missing",
			t.largest,
		)
	}
	return t, t.detrend(terms)
}

func (t *training) detrend(terms int) (err error) {
	if t.trend, err = trend.Fit(t.Series, terms); err != nil {
		return err
	}
	t.variance = 0
	for i, v := range t.Series {
		v -= t.trend.At(i)
		if t.rest[i] = v; !math.IsNaN(v) {
			t.variance += v * v / float64(t.observed)
		}
	}
	if math.Sqrt(t.variance) < 1e-12*t.largest {
		return errors.New(
			"the series is a smooth trend with nothing else in it, so it has no period; choose another column",
		)
	}
	return nil
}

// prepare returns what estimating takes. The caller closes the family, which is nil for the
// general kernel.
func (t *training) prepare(ctx context.Context, workers int) (estimate.Estimator, *family, *estimate.Blocks, error) {
	e := estimate.Estimator{TwoStage: estimatorOption.In(t.Options) == twoStage}
	if nuggetOption.Word(t.Options) == "" {
		e.Nugget = new(nuggetOption.In(t.Options))
	}
	blocks, err := estimate.Cut(t.rest, t.period, t.origin)
	if err != nil || len(t.Kernel.Terms) == 0 || t.period == 1 {
		return e, nil, blocks, err
	}
	f, err := openFamily(ctx, t.SeriesFitRequest, t.period, t.variance, workers)
	if err == nil {
		e.Family = &f.Family
	}
	return e, f, blocks, err
}

// estimates lists the quantities that the bootstrap covers.
func estimates(m estimate.Model, f *family) sdk.State {
	state := sdk.State{
		sdk.Scalar(keyOmega, m.Omega, "correlation of each cycle with the last"),
		sdk.Array(keyKappa, m.Kappa(), "covariance of an innovation, by lag"),
	}
	if f != nil {
		state = append(state, f.describe(m.Params)...)
		state = append(state, sdk.Scalar(keyNugget, m.Nugget, "white part of κ(0)"))
	}
	return state
}

func (t *training) result(m estimate.Model, f *family) (sdk.SeriesFit, error) {
	p, err := process.New(m.Omega, m.Kappa(), nil)
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	fit := sdk.SeriesFit{State: append(estimates(m, f), t.state()...), Criterion: t.criterion}
	parameters := t.period/2 + 2
	if f != nil {
		fit.KernelParams, parameters = f.values(m.Params), len(m.Params)+1
		fit.State = append(fit.State, sdk.Array(keySearched, m.Params, ""))
		if nuggetOption.Word(t.Options) != "" {
			parameters++
		}
	}
	// K is Toeplitz, so the seen part of the first block has the same density from any phase.
	firstBlock := p.Filter(0).LogDensity(t.rest[:t.period-estimate.Phase(0, t.period, t.origin)])
	fit.State = append(fit.State,
		sdk.Array(keySpectrum, m.Spectrum, ""),
		sdk.Scalar("log_likelihood", m.LogLik, "exact, of independent blocks"),
		sdk.Scalar("reduced_log_likelihood", m.LogLik-firstBlock, "given the first block"),
		sdk.Scalar("bic", float64(parameters+len(t.trend))*math.Log(float64(t.observed))-2*m.LogLik, "lower is better"))
	if t.period > 1 {
		fit.Period = t.period
		if ls := leastSquaresOmega(t.rest, t.period); math.Abs(ls-m.Omega) > misfit {
			t.note("Least squares puts ω at %.2f, far from %.2f: the cycle's harmonics do not share one ω, "+
				"so read it and its interval with care.", ls, m.Omega)
		}
	}
	fit.Notes = t.notes
	return fit, nil
}

// Bootstrap implements [sdk.SeriesBootstrapper]. The period, origin and trend stay as fitted.
func (Model) Bootstrap(ctx context.Context, req sdk.BootstrapRequest) ([]sdk.Replicates, error) {
	state := req.Fit.State
	t, err := newTraining(req.SeriesFitRequest, len(state.Array(keyTrend)))
	if err != nil {
		return nil, err
	}
	t.shape = shapeOf(state)
	estimator, family, blocks, err := t.prepare(ctx, req.Workers)
	if err != nil {
		return nil, err
	}
	defer family.close()
	fitted := estimate.Model{
		Omega: state.Scalar(keyOmega), Spectrum: state.Array(keySpectrum),
		Params: state.Array(keySearched), Nugget: state.Scalar(keyNugget),
	}
	var replicates []sdk.Replicates
	for _, q := range estimates(fitted, family) {
		replicates = append(replicates, sdk.Replicates{Name: q.Name, Values: linalg.New(req.Count, len(q.Values))})
	}
	return replicates, estimator.Bootstrap(ctx, blocks, fitted, req.Job, req.Count, func(i int, m estimate.Model) {
		for j, q := range estimates(m, family) {
			copy(replicates[j].Values.Row(i), q.Values)
		}
	})
}
