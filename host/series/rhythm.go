package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Seeking says how to look for the cycles of signals. The zero value leaves it to the default model.
type Seeking struct {
	Model, Kernel string // as in a [Spec]
	// Shortest and Longest bound the period, in the unit of the times. Either may be 0.
	Shortest, Longest float64
	InSeconds         bool // says that they are in seconds instead, which needs dates
}

// ReadSignals reads series at any times, for [Engine.Periods] and [Engine.Smooth]. The source's one regressor, if it
// has one, is the standard error of each value.
func ReadSignals(ctx context.Context, s Source) (*Collection, error) {
	return s.read(ctx, table.AsTheyAre)
}

// Periods finds the period of each signal, as gpx period does. The first few are smoothed too, if the model can.
// One that fails costs the others nothing: its rhythm says why.
func (e Engine) Periods(ctx context.Context, all []Series, s Seeking, smoothed int) ([]model.Rhythm, error) {
	return e.rhythms(ctx, all, s, sdk.FindsPeriods, smoothed)
}

// Smooth is [Engine.Periods] with every signal smoothed, as gpx smooth does.
func (e Engine) Smooth(ctx context.Context, all []Series, s Seeking) ([]model.Rhythm, error) {
	return e.rhythms(ctx, all, s, sdk.Smooths, 0)
}

func (e Engine) rhythms(
	ctx context.Context, all []Series, s Seeking, job sdk.Capability, smoothed int,
) ([]model.Rhythm, error) {
	spec := Spec{Model: cmp.Or(s.Model, e.Defaults.Signal), Kernel: s.Kernel}
	c, err := e.connect(ctx, spec)
	if err == nil && c.general {
		err = errors.New("the general kernel needs even times and a whole period; name another, or none")
	}
	if err != nil {
		return nil, err
	}
	if err := c.needs(job); err != nil {
		return nil, err
	}
	if s.Kernel != "" && !takesKernel(c.remote.Info) {
		return nil, unreadKernel(c.remote.Info)
	}
	rhythms := make([]model.Rhythm, len(all))
	failures, err := e.each(ctx, len(all), func(ctx context.Context, e Engine, i int) error {
		c, err := e.connect(ctx, spec)
		if err = cmp.Or(all[i].Err, err); err != nil {
			return err
		}
		one, err := c.signalOf(all[i], s)
		if err != nil {
			return err
		}
		release, err := c.reserve(ctx, e.Engine, len(one.Times), 0)
		if err != nil {
			return err
		}
		defer release()
		if job == sdk.Smooths {
			err = one.smooth(ctx)
		} else if i >= smoothed || !c.remote.Info.Has(sdk.Smooths) || one.smooth(ctx) != nil {
			err = one.findPeriod(ctx)
		}
		if err != nil && one.bareRange {
			err = fmt.Errorf("%w (--between is in %s; give another unit as in 20h:2d)", err, one.TimeUnit)
		}
		if rhythms[i] = one.Rhythm; err != nil {
			return inColumn(all[i].Past, err)
		}
		return nil
	})
	for i, failure := range failures {
		if failure != nil {
			rhythms[i] = model.Rhythm{ID: all[i].ID, Failure: failure.Error()}
		}
	}
	return rhythms, err
}

// signal is one that is being looked at.
type signal struct {
	sdk.SignalRequest
	model.Rhythm
	component *component
	labels    model.Labels
	notes     []string
	bareRange bool // the times are dates, and the range of periods has no unit
}

func (c *component) signalOf(one Series, s Seeking) (*signal, error) {
	r := one.Past
	if err := checkRecord(r); err != nil {
		return nil, err
	}
	output := r.Values.Slice(0, r.Values.Rows, r.Inputs, r.Inputs+1)
	values := model.RecordOf(nil, []string{r.Signals[r.Inputs].Name}, output)
	values.Labels = r.Labels
	values, findings := values.Admit()
	g := &signal{component: c, labels: r.Labels}
	g.Rhythm = model.Rhythm{ID: one.ID, Signal: r.Signals[r.Inputs], Component: c.remote.Info.Name, TimeUnit: "rows"}
	g.SignalRequest = sdk.SignalRequest{
		Job:      c.job,
		Kernel:   c.kernel,
		Params:   c.hypers,
		Values:   values.Column(0),
		Shortest: s.Shortest,
		Longest:  s.Longest,
	}
	for _, finding := range findings {
		g.notes = append(g.notes, finding.Text)
	}
	line := Timeline{Clock: &table.Clock{Step: 1}}
	if r.Time != nil {
		line = Timeline{Clock: new(r.Time.Clock()), recorded: timesOf(r)}
		g.TimeUnit = line.Clock.Unit().Name
	}
	if unit := line.Clock.Unit().Size; s.InSeconds {
		if g.Shortest, g.Longest = s.Shortest/unit, s.Longest/unit; !line.dated() {
			return nil, r.Errorf("the times are numbers, so give --between in their unit")
		}
	}
	g.bareRange = line.dated() && !s.InSeconds && s.Shortest+s.Longest > 0
	g.Times = line.elapsed(0, r.Values.Rows)
	for _, v := range g.Values {
		if !math.IsNaN(v) {
			g.Rows++
		}
	}
	if r.Inputs == 0 {
		return g, nil
	}
	return g, g.setErrors(r)
}

// setErrors takes the record's first column. A row without a value has the usual error, as one to come would.
func (g *signal) setErrors(r model.Record) error {
	var known []float64
	g.Errors = r.Column(0)
	for i, e := range g.Errors {
		switch {
		case math.IsNaN(g.Values[i]):
		case e >= 0:
			known = append(known, e)
		default:
			return r.Errorf(
				"row %d, column %q: a value needs a standard error of 0 or more; give one, or empty the value",
				r.RowNumber(i), r.Signals[0].Name,
			)
		}
	}
	usual, _ := centreOf(known)
	for i, e := range g.Errors {
		if !(e >= 0) {
			g.Errors[i] = usual
		}
	}
	return nil
}

func (g *signal) findPeriod(ctx context.Context) error {
	p, err := g.component.remote.FindPeriod(ctx, g.SignalRequest)
	g.setPeriods(p)
	return g.component.checked(ctx, err, func() error { return checkPeriods(p) })
}

func (g *signal) setPeriods(p sdk.Periods) {
	p.Notes = slices.Concat(g.notes, p.Notes)
	g.Periods = p
}

func checkPeriods(p sdk.Periods) error {
	for i, own := range append([]sdk.Period{p.Best}, p.Peaks...) {
		finite := vec.Finite([]float64{own.Period, own.Upper})
		ordered := finite && 0 < own.Lower && own.Lower <= own.Upper && own.Period > 0
		if !(own.Probability >= 0 && own.Probability <= 1+1e-9) || !ordered && (i > 0 || own.Period != 0) {
			return fmt.Errorf("the period %g, from %g to %g, with a probability of %g",
				own.Period, own.Lower, own.Upper, own.Probability)
		}
	}
	numbers := slices.Concat(p.Tried, p.Evidence, []float64{p.Shortest, p.Longest})
	if len(p.Tried) != len(p.Evidence) || !vec.Finite(numbers) {
		return errors.New("evidence of the wrong shape, or not finite")
	}
	return nil
}

func (g *signal) smooth(ctx context.Context) error {
	req := g.SignalRequest
	req.Probabilities = []float64{0.025, 0.975}
	s, err := g.component.remote.Smooth(ctx, req)
	if err := g.component.checked(ctx, err, func() error { return checkSmoothed(s, len(req.Times)) }); err != nil {
		return err
	}
	g.setPeriods(s.Periods)
	vec.Sqrt(s.Variance, s.Variance)
	if len(s.Quantiles) == 0 {
		band := model.Gaussian(s.Mean, s.Variance, nil, nil)
		s.Quantiles = [][]float64{band.Lower, band.Upper}
	}
	lengths, scores := cyclesOf(req, s)
	columns := [model.SmoothColumns][]float64{
		model.SmoothValue: g.Values, model.SmoothMean: s.Mean, model.SmoothSD: s.Variance,
		model.SmoothLower: s.Quantiles[0], model.SmoothUpper: s.Quantiles[1],
		model.SmoothPeriod: lengths, model.SmoothPhase: s.Phase, model.SmoothScore: scores,
	}
	var signals []model.Signal
	for _, ending := range [...]string{"", "_mean", "_sd", "_lower", "_upper"} {
		signals = append(signals, model.Signal{Name: g.Name + ending, Unit: g.Unit})
	}
	signals = append(signals, model.Signal{Name: "period"}, model.Signal{Name: "phase"}, model.Signal{Name: "score"})
	g.Smoothed = model.Blank(signals, 0, len(req.Times), 0, nil)
	g.Smoothed.Labels = g.labels
	for j, values := range columns {
		for i, v := range values {
			g.Smoothed.Values.Set(i, j, v)
		}
	}
	return nil
}

func checkSmoothed(s sdk.Smoothed, rows int) error {
	for i, values := range slices.Concat([][]float64{s.Phase, s.Surprise, s.Mean, s.Variance}, s.Quantiles) {
		if optional := i < 2; len(values) != rows && (len(values) > 0 || !optional) || !vec.Finite(values) {
			return errors.New("a smoothed signal of the wrong length, or not finite")
		}
	}
	if len(s.Quantiles) != 0 && len(s.Quantiles) != 2 || slices.Min(s.Variance) < 0 || !slices.IsSorted(s.Phase) {
		return errors.New("a negative variance, a phase that falls, or the wrong number of quantiles")
	}
	return checkPeriods(s.Periods)
}
