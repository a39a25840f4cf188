package qpgp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/plugins/qpgp/paper"
	"github.com/gpx/gpx/plugins/qpgp/signal"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/parallel"
)

const (
	// manyCycles leave enough to learn from, once a fifth is held out. The scores of fewer than fewestRows are chance.
	manyCycles, fewestRows = 12, 300
	// Signal and paper learn from the last trialRows, or manyCycles if those are more. An echo is sought in echoRows.
	trialRows, echoRows = 3000, 1 << 16
	// calendarReach is how many times shorter than a day, a week or a year its harmonics may be.
	calendarReach = 4
	// mostOrigins bounds the forecasts that are scored.
	mostOrigins = 40
	// laterChange is the chance that the period changes after the last row, which no held-out row can show. Only signal
	// would follow that, and the others would then be blind to the cycle.
	laterChange = 0.05
	// clearLead, in nats a row, is what a rival needs over a cycle that may be a calendar's.
	clearLead = 0.2
)

// calendarCounts are the rows that a day, a week or a year commonly has. A file without dates shows its calendar by
// nothing else, and a calendar's period does not change.
var calendarCounts = []float64{7, 12, 24, 48, 52, 96, 144, 168, 288, 336}

// trial weighs the models on the last rows of a series with many cycles and no calendar.
type trial struct {
	sdk.SeriesFitRequest
	from, split int // the first row that signal and paper learn from, and the first that is held out
	period      int // about
}

func trialOf(req sdk.SeriesFitRequest) (t trial, ok bool) {
	count, calendar := len(req.Series), slices.Min(append([]float64{math.Inf(1)}, req.Periods...))
	onCalendar := calendar < signal.FewestInCycle*calendarReach
	if req.PeriodsGiven || len(req.Regressors) > 0 || count < fewestRows || onCalendar {
		return t, false
	}
	period := signal.Echo(req.Series[max(count-echoRows, 0):])
	t = trial{SeriesFitRequest: req, from: max(count-max(trialRows, int(manyCycles*period)), 0), period: int(period)}
	t.split = count - (count-t.from)/5
	return t, period > 0 && manyCycles*period <= float64(min(count, echoRows)) && period*calendarReach <= calendar
}

// entry is a model in a trial, with the request that fits it to all the rows.
type entry struct {
	variant
	req  sdk.SeriesFitRequest
	loss float64
}

// fit returns that of the model with the least loss. Additive needs every row to show what it can do, so it is fitted
// once, to all. The others must beat it on rows that it has seen, and they have not.
func (t trial) fit(ctx context.Context) (variant, sdk.SeriesFit, error) {
	lost := math.Inf(1)
	sum, wave, blocks := entry{Additive{}, t.SeriesFitRequest, lost}, entry{signal.Series{}, t.SeriesFitRequest, lost},
		entry{paper.Model{}, t.SeriesFitRequest, lost}
	var fit sdk.SeriesFit
	err := parallel.Each(ctx, t.Workers, 2, func(_, task int) (err error) {
		if task == 0 {
			if fit, err = sum.FitSeries(ctx, sum.req); err == nil {
				sum.loss = t.loss(ctx, sum, sdk.SeriesRequest{Fit: fit, History: t.Series, Covariates: t.Covariates})
			}
			return err
		}
		// The period that signal finds spares two more searches.
		if found := t.weigh(ctx, &wave); found.Period > 0 {
			wave.req.Periods, wave.req.PeriodsGiven = found.State.Array(sdk.PeriodsName), true
			blocks.req.Options = paper.WithPeriod(t.Options, found.Period)
			t.weigh(ctx, &blocks)
		}
		return nil
	})
	if err != nil {
		return sum, fit, err
	}
	if slices.Contains(calendarCounts, fit.State.Scalar(sdk.PeriodsName)) {
		sum.loss -= clearLead
	} else if blind := t.blindLoss(); blind > wave.loss {
		wave.loss -= laterChange * (blind - wave.loss)
	}
	var words []string
	for _, e := range []entry{sum, wave, blocks} {
		if e.loss < lost {
			excess := e.loss - min(sum.loss, wave.loss, blocks.loss)
			words = append(words, fmt.Sprintf("%s %.2f", e.Describe().Name, excess))
		}
	}
	best := slices.MinFunc([]entry{sum, wave, blocks}, func(a, b entry) int { return cmp.Compare(a.loss, b.loss) })
	if best.variant != sum.variant {
		fit, err = best.FitSeries(ctx, best.req)
	}
	const help = "loss on the last rows with its allowance, in nats above the least"
	fit.State = append(fit.State, sdk.Word("weighed", strings.Join(words, ", "), help))
	return best, fit, err
}

// weigh fits an entry without the held-out rows, and sets its loss unless it fails or finds no cycle.
func (t trial) weigh(ctx context.Context, e *entry) sdk.SeriesFit {
	earlier := sdk.SeriesFitRequest{
		Job:    e.req.Job,
		Kernel: t.Kernel,
		Params: t.Params,
		Series: t.Series[t.from:t.split],
	}
	fit, err := e.FitSeries(ctx, earlier)
	if err == nil && fit.Period > 0 {
		e.loss = t.loss(ctx, e, sdk.SeriesRequest{Fit: fit, History: t.Series[t.from:]})
	}
	return fit
}

// loss is the mean negative log density of the held-out rows, with which the history ends: half one step ahead, and
// half over the leads up to a period. It is infinite if they cannot be forecast.
func (t trial) loss(ctx context.Context, v variant, req sdk.SeriesRequest) float64 {
	req.Job, req.Kernel = t.Job, t.Kernel
	held, end := t.Series[t.split:], len(req.History)
	ahead, split := sdk.ForecastRequest{SeriesRequest: req, Horizon: t.period}, end-len(held)
	var later []float64
	for origin := split; origin+t.period <= end; origin += len(held)/mostOrigins + 1 {
		ahead.Origins, later = append(ahead.Origins, origin), append(later, req.History[origin:][:t.period]...)
	}
	next, errNext := v.Predict(ctx, req)
	far, errFar := v.Forecast(ctx, ahead)
	if errNext != nil || errFar != nil {
		return math.Inf(1)
	}
	loss := meanLoss(held, next.Mean.Data[split:], next.Variance.Data[split:])
	loss += meanLoss(later, far.Mean.Data, far.Variance.Data)
	if math.IsNaN(loss) {
		return math.Inf(1)
	}
	return loss / 2
}

// blindLoss is that of a forecast without a cycle: the last value one step ahead, and the mean further on.
func (t trial) blindLoss() float64 {
	held := slices.DeleteFunc(slices.Clone(t.Series[t.split:]), math.IsNaN)
	if len(held) == 0 {
		return math.NaN()
	}
	changes := floats.SubTo(make([]float64, len(held)-1), held[1:], held[:len(held)-1])
	return math.Log(2*math.Pi*math.E*stat.StdDev(changes, nil)*stat.StdDev(held, nil)) / 2
}

// meanLoss has Student's tails, so that no single row decides.
func meanLoss(values, means, variances []float64) float64 {
	const freedom = 10
	var sum, count float64
	for i, y := range values {
		if !math.IsNaN(y) {
			scale := math.Sqrt(variances[i] * (freedom - 2) / freedom)
			sum -= distuv.StudentsT{Mu: means[i], Sigma: scale, Nu: freedom}.LogProb(y)
			count++
		}
	}
	return sum / count
}
