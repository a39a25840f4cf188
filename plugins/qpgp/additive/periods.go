package additive

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/qpgp/period"
	"github.com/gpx/gpx/sdk/parallel"
)

// longestDrifting is the longest period of which the memory holds enough cycles.
const longestDrifting = mostMemory / 4

// addCycle adds a cycle, with its parameters at their priors.
func (t *trial) addCycle(period float64) {
	if period > longestDrifting {
		t.LongPeriods = append(slices.Clip(t.LongPeriods), period)
		return
	}
	t.Periods = append(slices.Clip(t.Periods), period)
	t.standard = append(slices.Clip(t.standard), make([]float64, t.cycleAt(len(t.Periods))-len(t.standard))...)
}

// dropIdleCycles removes each cycle without which the evidence is no lower. A day stays as long as
// the week does, which could take its pattern over.
func (t *trial) dropIdleCycles() (dropped bool, err error) {
	for i := len(t.Periods) - 1; i >= 0; i-- {
		isMultiple := func(p float64) bool { return p > t.Periods[i] && math.Mod(p, t.Periods[i]) == 0 }
		if slices.ContainsFunc(t.Periods, isMultiple) {
			continue
		}
		without := *t
		without.Periods = slices.Delete(slices.Clone(t.Periods), i, i+1)
		without.standard = slices.Delete(slices.Clone(t.standard), t.cycleAt(i), t.cycleAt(i+1))
		if err := without.solve(); err != nil {
			return false, err
		}
		if without.evidence >= t.evidence {
			*t, dropped = without, true
		}
	}
	return dropped, nil
}

// shortenCycle replaces a lone cycle by a half, a third or a quarter of it, if the series repeats that often.
func (t *trial) shortenCycle() (shortened bool, err error) {
	if len(t.Periods) != 1 {
		return false, nil
	}
	base := *t
	for parts := 2.0; parts <= 4 && base.Periods[0] >= 2*parts; parts++ {
		shorter := base
		shorter.Periods = []float64{base.Periods[0] / parts}
		if math.Mod(base.Periods[0], parts) != 0 {
			continue
		}
		if err := shorter.solve(); err != nil {
			return false, err
		}
		if shorter.evidence > max(t.evidence, base.evidence+decisive) {
			*t, shortened = shorter, true
		}
	}
	return shortened, nil
}

// weighed is the structure that a solve has judged, with the log Bayes factor for each part that may go.
type weighed struct {
	terms, lines []float64
	monthDays    float64
}

func (t *trial) weighed() weighed {
	w := weighed{terms: t.support[trendBlocks:][:len(t.Terms)], lines: t.support[len(t.blocks)-len(t.Lines):]}
	if t.MonthDays {
		w.monthDays = t.support[trendBlocks+len(t.Terms)+min(len(t.Shared.Seasons), 1)+len(t.LongPeriods)]
	}
	return w
}

// dropIdleBlocks removes the days of the month, each term and each line, unless the evidence for it is decisive.
func (t *trial) dropIdleBlocks(w weighed) (dropped bool) {
	before := len(t.Terms) + len(t.Lines)
	dropped = t.MonthDays && w.monthDays < decisive
	t.MonthDays = t.MonthDays && !dropped
	t.Terms = supported(t.Terms, w.terms)
	t.Lines, t.LineShares = supported(t.Lines, w.lines), supported(t.LineShares, w.lines)
	return dropped || len(t.Terms)+len(t.Lines) < before
}

// supported returns the items with decisive support, and those that came after it was found.
func supported[T any](items []T, support []float64) (kept []T) {
	for i, item := range items {
		if i >= len(support) || support[i] > decisive {
			kept = append(kept, item)
		}
	}
	return kept
}

// findCycle adds the cycle, if any, that best explains what is left in the innovations. Once there
// is one, a further cycle must show several harmonics; a lone sinusoid is left to be a line.
func (t *trial) findCycle(ctx context.Context) (found bool, err error) {
	if len(t.Periods)+len(t.LongPeriods) >= mostCycles || t.Observed < 3*period.MinBlocks {
		return false, nil
	}
	spectrum := newPeriodogram(t.innovations)
	comb := spectrum.bestComb(float64(period.MinBlocks + len(t.Periods)))
	if len(t.Periods) > 0 && comb.strong < 3 {
		return false, nil
	}
	var candidates []float64
	if comb.gain > math.Log(float64(t.Observed))-2 {
		candidates = append(candidates, comb.period, math.Round(comb.period))
	}
	if lag := period.Peak(t.innovations); lag > 0 {
		candidates = append(candidates, float64(lag))
	}
	if lag := period.Peak(t.detrended()); lag > 0 && len(t.Periods) == 0 {
		candidates = append(candidates, float64(lag))
	}
	slices.Sort(candidates)
	// The search has looked at about as many periods as there are points, and far fewer whole ones.
	var trials []trial
	var prices []float64
	for _, p := range slices.Compact(candidates) {
		price := math.Log(float64(t.Observed)) * float64(min(len(t.Periods)+1, 2))
		if p != math.Round(p) {
			price += decisive
		}
		for _, with := range t.startsWith(p) {
			trials, prices = append(trials, with), append(prices, price)
		}
	}
	best, refit := t.evidence, func(_, i int) error { return trials[i].refit(ctx) }
	err = parallel.Ordered(ctx, sideBySide(t.workers, t.Rows), len(trials), refit, func(_, i int) {
		if worth := trials[i].evidence - prices[i]; worth > best {
			*t, best, found = trials[i], worth, true
		}
		trials[i] = trial{} // Each has its own columns.
	})
	return found, err
}

// startsWith returns starts for a fit with one more cycle. The posterior has a mode at which a steady
// cycle joins the terms as they are, and may have one at which a cycle that soon forgets replaces them.
func (t trial) startsWith(period float64) []trial {
	t.addCycle(period)
	if len(t.Periods) != 1 {
		return []trial{t}
	}
	steady := t
	steady.Short, steady.Long, steady.standard = period, period, make([]float64, len(t.standard))
	fleeting := steady
	fleeting.standard = slices.Clone(steady.standard)
	copy(fleeting.standard[t.cycleAt(0):], []float64{fixedVariance: -1, driftVariance: 2, driftTime: -1.5})
	return []trial{t, steady, fleeting}
}

// findLines adds a line for each peak in the spectrum of the innovations.
func (t *trial) findLines() (found bool) {
	n := float64(len(t.y))
	if n < 8*neighbours {
		return false
	}
	for _, p := range newPeriodogram(t.innovations).peaks(enoughCycles) {
		known := slices.ContainsFunc(t.Lines, func(line float64) bool { return math.Abs(n/p-n/line) < 1 })
		if !known && len(t.Lines) < min(mostLines, lineBudget/len(t.y)) {
			t.Lines, t.LineShares, found = append(slices.Clip(t.Lines), p), append(slices.Clip(t.LineShares), 0), true
		}
	}
	return found
}

// lineOutweighsCycle reports whether some line has more variance than the first cycle.
func (t *trial) lineOutweighsCycle() bool {
	if len(t.Periods) == 0 {
		return false
	}
	cycle := t.Scale * (t.covariance.value(t.cycleAt(0)+fixedVariance) + t.covariance.value(t.cycleAt(0)+driftVariance))
	for line := range slices.Chunk(t.beta[len(t.beta)-4*len(t.Lines):], 4) {
		if (line[0]*line[0]+line[1]*line[1])/2 > cycle {
			return true
		}
	}
	return false
}

// tuneLines moves each line's frequency by the steady change of phase that was fitted to it, and
// shares the drift out by the amplitudes.
func (t *trial) tuneLines() {
	beta := t.beta[len(t.beta)-4*len(t.Lines):]
	t.Lines, t.LineShares = slices.Clone(t.Lines), make([]float64, len(t.Lines))
	for i, p := range t.Lines {
		a, b, c, d := beta[4*i], beta[4*i+1], beta[4*i+2], beta[4*i+3]
		t.LineShares[i] = math.Hypot(a, b)
		if turn := (c*b - d*a) / (a*a + b*b); math.Abs(turn) < math.Pi {
			t.Lines[i] = 1 / (1/p + turn/(2*math.Pi*float64(t.Rows)))
		}
	}
	if total := floats.Sum(t.LineShares); total > 0 {
		floats.Scale(1/total, t.LineShares)
	}
}
