package plugintest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The known signal is that cycle at uneven times, in another unit, with an error for each value. Every fifth is hidden.
const (
	signalPeriod = 0.7
	signalRows   = 200
)

func knownSignal(job sdk.Job) (req sdk.SignalRequest, truth []float64) {
	req = sdk.SignalRequest{Job: job, Shortest: 0.2, Longest: 5, Probabilities: []float64{0.025, 0.975}}
	random, time := sdk.Key(2).Rand(), 0.0
	for i := range signalRows {
		time += random.ExpFloat64() / 10
		spread := 0.1 + 0.2*random.Float64()
		value := 10 + 2*math.Sin(2*math.Pi*time/signalPeriod) + spread*random.NormFloat64()
		truth = append(truth, value)
		if i%5 == 2 {
			value = math.NaN()
		}
		req.Times = append(req.Times, time)
		req.Values = append(req.Values, value)
		req.Errors = append(req.Errors, spread)
	}
	return req, truth
}

func (f forecasting) checkSignals(r *Report, info sdk.Info) {
	if info.Has(sdk.Uneven) {
		r.check("uneven times", f.uneven)
	}
	if info.Has(sdk.Resumes) {
		r.check("memory", f.resumes)
	}
	if info.Has(sdk.FindsPeriods) {
		var first sdk.Periods
		if r.check("period", func() (err error) { first, err = f.findPeriod(firstJob); return err }) {
			repeats(r, "period ", first, false, f.findPeriod)
		}
	}
	if info.Has(sdk.Smooths) {
		r.check("smoothing", f.smooths)
	}
}

// uneven fits the first rows of the known signal, and forecasts each of the others.
func (f forecasting) uneven() (err error) {
	const fitted = signalRows * 3 / 4
	signal, values := knownSignal(firstJob)
	floats.AddConst(-signal.Times[0], signal.Times)
	training := sdk.SeriesFitRequest{Job: firstJob, Series: values[:fitted]}
	training.Elapsed, f.Elapsed, f.History = signal.Times[:fitted], signal.Times, values
	if f.Fit, err = f.model.FitSeries(f.ctx, training); err != nil {
		return err
	}
	got, err := f.forecast(fitted, signalRows-1, 1)
	if err != nil {
		return err
	}
	return forecastsWell(values[fitted:], got.Mean.Data, got.Variance.Data, 0.7)
}

// resumes checks that a memory, if the model gives one, stands for the history before it.
func (f forecasting) resumes() error {
	predictor, ok := f.model.(sdk.SeriesPredictor)
	if !ok {
		return errors.New("a model that resumes must predict")
	}
	want, errWhole := f.forecast(seriesRows, seriesRows, 5)
	history := f.History
	for _, end := range []int{trainingRows, trainingRows + 1, seriesRows} {
		f.History = history[f.Start:end]
		got, err := predictor.Predict(f.ctx, f.SeriesRequest)
		if err != nil || len(got.Memory) == 0 && f.Start == 0 {
			return err
		}
		f.Start, f.Memory = end, got.Memory
	}
	f.History = nil
	got, err := f.forecast(0, 0, 5)
	return cmp.Or(errWhole, err, agree("from the memory, against those from the history", got, want))
}

func (f forecasting) findPeriod(job sdk.Job) (sdk.Periods, error) {
	req, _ := knownSignal(job)
	got, err := f.model.(sdk.PeriodFinder).FindPeriod(f.ctx, req)
	return got, cmp.Or(err, hasKnownPeriod(got))
}

func hasKnownPeriod(p sdk.Periods) error {
	b := p.Best
	inside := b.Lower <= b.Period && b.Period <= b.Upper
	if !(math.Abs(b.Period/signalPeriod-1) < 0.01 && inside && b.Probability > 0.5) {
		return fmt.Errorf("the period is %g, from %g to %g with a probability of %g, and the signal's is %g",
			b.Period, b.Lower, b.Upper, b.Probability, signalPeriod)
	}
	return nil
}

func (f forecasting) smooths() error {
	req, truth := knownSignal(firstJob)
	got, err := f.model.(sdk.SignalSmoother).Smooth(f.ctx, req)
	if err != nil {
		return err
	}
	for _, values := range slices.Concat([][]float64{got.Mean, got.Variance}, got.Quantiles) {
		if len(values) != signalRows || !vec.Finite(values) {
			return fmt.Errorf("a result has %d values for %d rows, or is not finite", len(values), signalRows)
		}
	}
	if last := len(got.Phase) - 1; last >= 0 {
		cycles := (req.Times[signalRows-1] - req.Times[0]) / signalPeriod
		if last != signalRows-1 || !slices.IsSorted(got.Phase) || math.Abs(got.Phase[last]-got.Phase[0]-cycles) > 0.5 {
			return fmt.Errorf("the phase does not rise, row by row, through %.3g cycles", cycles)
		}
	}
	var hidden, means, variances []float64
	for i, v := range req.Values {
		if math.IsNaN(v) {
			hidden = append(hidden, truth[i])
			means = append(means, got.Mean[i])
			variances = append(variances, got.Variance[i])
		}
	}
	return forecastsWell(hidden, means, variances, 0.7)
}
