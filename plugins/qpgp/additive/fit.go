package additive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/qpgp/shape"
)

const (
	// plainTime stands in for the period in the priors of a series that has none.
	plainTime = 4
	// A suggested cycle needs this many of its periods in the series, and an imposed one more than one.
	fewestCycles = 1.5
	// The day of the month needs this many days of data.
	fewestDays = 120

	longSeries = 2000 // values
	// unlikeScales is the gap in log evidence, for each value, from which two scales need covariances of their own.
	unlikeScales = 0.02
)

// Spec says which cycles to fit.
type Spec struct {
	Shape   shape.Shape
	Periods []float64
	// Imposed keeps these periods and seeks no others. Otherwise they are suggestions.
	Imposed bool
}

// Fit fits the model to data that starts at time 0.
func Fit(ctx context.Context, d Data, spec Spec) (*Model, error) {
	skipped := max(len(d.Values)-Window, 0)
	d = d.part(skipped, len(d.Values))
	d.Start = 0
	s := Structure{Shape: spec.Shape, Skipped: skipped, Rows: len(d.Values), Short: plainTime, Long: plainTime}
	values := observed(s.cleaned(d))
	if len(values) == 0 {
		return nil, errors.New("no row has a value")
	}
	if largest := max(slices.Max(values), -slices.Min(values)); largest > 1e50 || largest < 1e-50 && largest > 0 {
		return nil, fmt.Errorf("the values reach %g, outside 1e-50 to 1e50; rescale them, or mark a code for a gap with --missing", largest)
	}
	s.standardise(d)
	s.sparse = isSparse(values)
	tr := &training{Data: d, grid: newGrid(d, len(d.Values))}

	// The structure is sought on the scale that suits the series best.
	trials, best, err := tr.proposed(ctx, s, spec)
	if err != nil {
		return nil, err
	}
	lead := trials[best]
	if changed, err := lead.search(ctx, spec.Imposed); err != nil {
		return nil, err
	} else if changed {
		lead.LineLeads = !spec.Imposed && lead.lineOutweighsCycle()
		if trials, _, err = lead.onEachScale(ctx, powersFor(observed(lead.cleaned(d)))); err != nil {
			return nil, err
		}
	}

	return assemble(ctx, trials, values)
}

// proposed fits the suggested terms on each scale. Outliers that make most of the variance would hide the cycles and
// choose the scale, so it starts again without them.
func (tr *training) proposed(ctx context.Context, s Structure, spec Spec) (trials []trial, best int, err error) {
	for round := 0; ; round++ {
		values := observed(s.cleaned(tr.Data))
		powers := powersFor(values)
		first := tr.newTrial(s, powers[0], 0)
		first.propose(spec)
		if trials, best, err = first.onEachScale(ctx, powers); err != nil {
			return nil, 0, err
		}
		probe := trials[best]
		if round == anomalyRounds || !hasLongTails(values) || !probe.findAnomalies() ||
			stat.Variance(observed(probe.cleaned(tr.Data)), nil) > stat.Variance(values, nil)/2 {
			return trials, best, nil
		}
		s.Outliers = probe.Outliers
	}
}

// hasLongTails reports whether the standard deviation is more than the range of the central four fifths.
func hasLongTails(values []float64) bool {
	sorted := slices.Sorted(slices.Values(values))
	return stat.StdDev(sorted, nil) > sorted[len(sorted)-1-len(sorted)/10]-sorted[len(sorted)/10]
}

// propose sets the terms that the user or the calendar suggests.
func (t *trial) propose(spec Spec) {
	for _, p := range spec.Periods {
		if spec.Imposed && float64(t.Rows) > p || float64(t.Rows) >= fewestCycles*p {
			t.addCycle(p)
		}
	}
	if len(t.Periods) > 0 {
		t.Short, t.Long = slices.Min(t.Periods), slices.Max(t.Periods)
	} else if len(t.LongPeriods) > 0 {
		t.Short, t.Long = longestDrifting, longestDrifting
	}
	if len(t.Times) > 0 {
		days := (t.Times[t.Rows-1] - t.Times[0]) / secondsInDay
		t.MonthDays = days >= fewestDays && days < 1.5*float64(t.Rows)
	}
}

// onEachScale fits t's structure with each power, its own first, starting each fit where the last
// ended. A long series has nearly the same covariance on every scale that suits it, so there only
// the first, and the best if that is much better, fit their own.
func (t trial) onEachScale(ctx context.Context, powers []float64) (trials []trial, best int, err error) {
	own := max(slices.Index(powers, t.Power), 0)
	powers[0], powers[own] = powers[own], powers[0]
	for i, power := range powers {
		next := t.newTrial(t.Structure, power, 0)
		next.standard, next.Scale, next.blocks = t.standard, t.Scale, t.blocks
		if i == 0 || t.Observed <= longSeries {
			err = next.fit(ctx)
		} else {
			next.layOut()
			err = next.solve()
		}
		if err != nil {
			return nil, 0, err
		}
		trials, t = append(trials, next), next
	}
	scores := evidences(trials)
	if best = floats.MaxIdx(scores); t.Observed > longSeries && scores[best]-scores[0] > unlikeScales*float64(t.Observed) {
		err = trials[best].fitCovariance(ctx, tolerance)
		err = cmp.Or(err, trials[best].solve())
	}
	return trials, best, err
}
