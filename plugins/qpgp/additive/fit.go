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
	"github.com/gpx/gpx/sdk"
)

// Spec says which cycles to fit.
type Spec struct {
	Shape   shape.Shape
	Periods []float64
	// Imposed keeps these periods and seeks no others. Otherwise they are suggestions.
	Imposed bool
	// Siblings are what [Teach] gave for other series of the file.
	Siblings []sdk.State
	Workers  int
}

// newTraining returns the rows that a fit reads, and what they show before any model.
func newTraining(d Data, spec Spec) (*training, Structure, error) {
	s := Structure{Shape: spec.Shape, Short: plainTime, Long: plainTime, Skipped: launch(d.Values)}
	excess := max(len(d.Values)-Window, 0)
	s.Launched, s.Skipped = s.Skipped > excess, max(s.Skipped, excess)
	d = d.part(s.Skipped, len(d.Values))
	d.Start, s.Rows = 0, len(d.Values)
	values := observed(s.cleaned(d))
	if len(values) == 0 {
		return nil, s, errors.New("no row has a value")
	}
	if largest := max(slices.Max(values), -slices.Min(values)); largest > 1e50 || largest < 1e-50 && largest > 0 {
		return nil, s, fmt.Errorf("the values reach %g, outside 1e-50 to 1e50; rescale them, "+
			"or mark a code for a gap with --missing", largest)
	}
	s.standardise(d)
	running := whileRunning(values)
	s.zeros = shareOfZeros(running) * float64(len(running)) / float64(len(running)+1) // The next may be none.
	s.Observation = observe(values)
	s.learn(d, spec.Siblings)
	return &training{Data: d, grid: newGrid(d, len(d.Values)), workers: spec.Workers}, s, nil
}

// Fit fits the model to data that starts at time 0.
func Fit(ctx context.Context, d Data, spec Spec) (*Model, error) {
	tr, s, err := newTraining(d, spec)
	if err != nil {
		return nil, err
	}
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
		if trials, _, err = lead.onEachScale(ctx, powersFor(observed(lead.cleaned(tr.Data)))); err != nil {
			return nil, err
		}
	}
	m, err := assemble(ctx, trials)
	if err != nil {
		return nil, err
	}
	return m, m.weighCounts(ctx, tr.Data)
}

// proposed fits the suggested terms on each scale. Terms that make most of the variance would hide the cycles and
// choose the scale, so it starts again with them.
func (tr *training) proposed(ctx context.Context, s Structure, spec Spec) (trials []trial, best int, err error) {
	first := tr.newTrial(s, identity, 0)
	first.propose(spec)
	s = first.Structure
	for round := 0; ; round++ {
		values := observed(s.cleaned(tr.Data))
		powers := powersFor(values)
		if trials, best, err = tr.newTrial(s, powers[0], 0).onEachScale(ctx, powers); err != nil {
			return nil, 0, err
		}
		// Without a cycle, the peaks of one that is yet to be found would pass for outliers.
		probe := trials[best]
		if round == termRounds || len(s.Periods) == 0 && !hasLongTails(values) || probe.findTerms() < 0.5 {
			return trials, best, nil
		}
		s = probe.Structure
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
	t.MonthDays = t.days() >= fewestDays
	for _, j := range t.measured(t.Data) {
		t.Terms = append(t.Terms, Term{Kind: curved, Of: j}, Term{Kind: late, Of: j, Span: t.Short})
		if len(t.Periods) > 0 {
			t.Terms = append(t.Terms, Term{Kind: cyclic, Of: j, Span: t.Short})
		}
	}
}

// isLong reports whether the series has more values than half of the longest stretch.
func (t *trial) isLong() bool { return t.Observed > mostStretch/2 }

// onEachScale fits t's structure with each power, its own first, starting each fit where the last
// ended. A long series has nearly the same covariance on every scale that suits it, so there only
// the first, and the best if that is much better, fit their own.
func (t trial) onEachScale(ctx context.Context, powers []float64) (trials []trial, best int, err error) {
	own := max(slices.Index(powers, t.Power), 0)
	powers[0], powers[own] = powers[own], powers[0]
	start := func(power float64) trial {
		next := t.newTrial(t.Structure, power, 0)
		next.standard, next.Scale, next.blocks = t.standard, t.Scale, t.blocks
		return next
	}
	for len(trials) == 0 || len(trials) < len(powers) && !t.isLong() {
		t = start(powers[len(trials)])
		if err := t.fit(ctx); err != nil {
			return nil, 0, err
		}
		trials = append(trials, t)
	}
	rest := make([]trial, len(powers)-len(trials))
	err = each(ctx, t.workers, t.Rows, len(rest), func(i int) error {
		rest[i] = start(powers[len(trials)+i])
		rest[i].layOut()
		return rest[i].solve()
	})
	if err != nil {
		return nil, 0, err
	}
	trials = append(trials, rest...)
	scores := evidences(trials)
	best = floats.MaxIdx(scores)
	if t.isLong() && scores[best]-scores[0] > unlikeScales*float64(t.Observed) {
		err = trials[best].fitCovariance(ctx, tolerance)
		err = cmp.Or(err, trials[best].solve())
	}
	return trials, best, err
}
