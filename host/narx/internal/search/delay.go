package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	delayOutputLags, delayWindow = 4, 2
	// Every delay up to everyDelay is tried, and longer ones around the highest few peaks of a cross-correlation.
	everyDelay, peaks, aroundPeak = 24, 3, 4
)

// likelyDelay slides a window of one input's lags, and returns where it best explains the next outputs.
func (c screen) likelyDelay(o lags.Orders, input int) int {
	if !c.Lags.DelayIsOpen(input) {
		return 1
	}
	o.NA, o.NB = delayOutputLags, delayWindow
	best, least := 1, math.Inf(1)
	for _, delay := range c.delaysToTry(input) {
		// A later delay must win by more than chance, or a periodic input would be read a period late.
		chance := 8 + 4*math.Log(max(float64(delay)/everyDelay, 1))
		if cost, _ := c.cost(c.Lags.LayoutOf(o.WithDelay(input, delay))); cost < least-chance {
			best, least = delay, cost
		}
	}
	// An input may act only through a curve, and the best of many delays is then chance too.
	if without, _ := c.cost(c.Lags.Ignoring(input).LayoutOf(o)); least > without-priors.DelayGain {
		return 1
	}
	return best
}

// bestDelay tries each earlier start of an input's lags that is near, no delay, and one step later.
func (c screen) bestDelay(o lags.Orders, input int) lags.Orders {
	const steps = 6
	candidates, delay := []lags.Orders{o}, o.Delays[input]
	for d := delay - 1; d >= 0 && c.Lags.DelayIsOpen(input); d-- {
		if d <= 1 || d >= delay-steps {
			wider := o.WithDelay(input, d)
			wider.NB += delay - d
			candidates = append(candidates, o.WithDelay(input, d), wider)
		}
	}
	return c.best(append(candidates, o.WithDelay(input, delay+1)))
}

// deadTimes returns the orders' delays, but 0 for an input whose earliest lags help to predict too. A few lags
// of a smooth input can stand in for much earlier ones, and hidden states need the real delay.
func (c screen) deadTimes(o lags.Orders) []int {
	const early = 4
	times, layout := slices.Clone(o.Delays), c.Lags.LayoutOf(o)
	without, _ := c.cost(layout)
	for input, delay := range times {
		wider := layout
		wider.Regressors = slices.Clone(layout.Regressors)
		for lag := 1; lag < min(delay-1, 1+early); lag++ {
			wider.Regressors = append(wider.Regressors, sdk.Regressor{Column: input, Lag: lag})
		}
		if cost, _ := c.cost(wider); cost < without {
			times[input] = 0
		}
	}
	return times
}

// delaysToTry returns some ascending delays. The peaks are those of the correlation between the input's
// changes and what the outputs' own past does not predict.
func (c screen) delaysToTry(input int) (delays []int) {
	longest, r := c.lead-delayWindow, c.record
	for delay := 1; delay <= min(longest, everyDelay); delay++ {
		delays = append(delays, delay)
	}
	own, err := arx.Fit(sdk.NewLayout(r.Inputs, r.Outputs(), delayOutputLags, 0, 0), c.segments)
	if err != nil || longest <= everyDelay {
		return delays
	}
	power, lead := make([]float64, longest+1), c.lead
	for o := range r.Outputs() {
		sums := make([]float64, len(power))
		for _, segment := range c.segments {
			errors, changes := own.Predict(segment, 1).Mean.Row(o), make([]float64, segment.Rows)
			for t := 1; t < segment.Rows; t++ {
				errors[t], changes[t] = segment.At(t, r.Inputs+o)-errors[t], segment.At(t, input)-segment.At(t-1, input)
			}
			for delay := range sums {
				sums[delay] += vec.Dot(errors[lead:], changes[lead-delay:segment.Rows-delay])
			}
		}
		for delay, sum := range sums {
			power[delay] += sum * sum / cmp.Or(own.Noise[o][o], 1)
		}
	}
	clear(power[:everyDelay])
	for range peaks {
		peak := slices.Index(power, slices.Max(power))
		for delay := max(peak-2*aroundPeak, 1); delay <= min(peak+aroundPeak, longest); delay++ {
			delays, power[delay] = append(delays, delay), 0
		}
	}
	slices.Sort(delays)
	return slices.Compact(delays)
}
