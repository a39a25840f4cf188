package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

// General is the kernel name that leaves the covariance to the series model.
const General = "general"

// MaxValues is the most numbers in one forecast, one set of sample paths, or the replicates of one array.
const MaxValues = 50_000_000

// Spec says what to fit, and how to check it.
type Spec struct {
	Model   string     // a call such as "qpgp(nugget=0)"; empty for the first in the defaults
	Options []expr.Arg // further options of the model, which win over those in the call
	Kernel  string     // an expression; empty for General
	// Holdout is the share of the rows, at the end, on which a model fitted without them is scored,
	// one step ahead and at each lead up to Horizon.
	Holdout   float64
	Horizon   int
	Bootstrap int // replicates
}

// OptionError reports an option in Spec.Options that the model lacks or refuses.
type OptionError struct {
	Name string
	Err  error
}

func (e *OptionError) Error() string { return fmt.Sprintf("--%s: %v", e.Name, e.Err) }

// Fitted is a new model, connected to its plugins.
type Fitted struct {
	*Runner
	InSample *Prediction
	Holdout  *Holdout // nil unless asked for
}

// Fit fits a model to all the data.
func Fit(ctx context.Context, e narx.Engine, d *Data, s Spec) (*Fitted, error) {
	c, err := connect(ctx, e, s)
	if err != nil {
		return nil, err
	}
	m := &Model{Column: d.Name, Unit: d.Unit, Series: d.Values, FirstRow: d.Rows[0], NextRow: d.Rows[len(d.Rows)-1] + 1}
	if d.Time != nil {
		m.Clock = new(d.Time.Clock())
	}
	f := &Fitted{Runner: &Runner{m, c}}
	if err := f.train(ctx, d, s); err != nil {
		return nil, fmt.Errorf("%s, column %q: %w", d.Source, d.Name, err)
	}
	if len(c.kernel.Terms) > 0 {
		if m.Kernel, err = e.KeepKernel(ctx, s.Kernel, c.kernel, m.Fit.KernelParams); err != nil {
			return nil, err
		}
	}
	m.Component, err = e.Origin(ctx, c.remote.Info, c.job.Options)
	return f, err
}

func connect(ctx context.Context, e narx.Engine, s Spec) (*component, error) {
	remote, options, err := e.Component(ctx, sdk.KindSeries, cmp.Or(s.Model, e.Defaults.Series[0]))
	if err != nil {
		return nil, err
	}
	for _, arg := range s.Options {
		i := slices.IndexFunc(remote.Info.Options, func(o sdk.Option) bool { return o.Name == arg.Key })
		if i < 0 {
			return nil, &OptionError{arg.Key, fmt.Errorf("series model %q has no such option", remote.Info.Name)}
		}
		setting, err := remote.Info.Options[i].Parse(arg.Value)
		if err != nil {
			return nil, &OptionError{arg.Key, err}
		}
		options = append(options, setting)
	}
	c := &component{plugins: e.Plugins, remote: remote, job: e.Job(options)}
	if s.Bootstrap > 0 {
		if err := c.needs(sdk.Bootstraps); err != nil {
			return nil, err
		}
	}
	if s.Kernel == "" || strings.EqualFold(s.Kernel, General) {
		return c, nil
	}
	return c, c.connectKernel(ctx, e, s.Kernel)
}

func (c *component) connectKernel(ctx context.Context, e narx.Engine, text string) (err error) {
	c.kernel, c.hypers, err = e.Kernel(ctx, text, 1, func(string) ([]int, error) {
		return nil, errors.New("the kernel of a series has only time to act on")
	})
	if err != nil {
		return err
	}
	for _, need := range c.remote.Info.Needs {
		i := slices.IndexFunc(c.kernel.Terms, func(t sdk.Term) bool { return !t.Info.Has(need) })
		if i < 0 {
			continue
		}
		suited := []string{General}
		for _, info := range e.Plugins.Components(sdk.KindKernel) {
			if info.Has(need) {
				suited = append(suited, info.Name)
			}
		}
		return fmt.Errorf("kernel %q is not %s, as series model %q needs; choose from %s",
			c.kernel.Terms[i].Info.Name, need, c.remote.Info.Name, strings.Join(suited, ", "))
	}
	return nil
}

func (f *Fitted) train(ctx context.Context, d *Data, s Spec) (err error) {
	m := f.Model
	if m.Fit, err = f.fit(ctx, m.Series); err != nil {
		return err
	}
	if f.InSample, err = f.Predict(ctx, d, 0); err != nil {
		return err
	}
	m.RMSE = f.InSample.Scores.RMSE
	if s.Holdout > 0 {
		if f.Holdout, err = f.holdOut(ctx, m.Series, s.Holdout, s.Horizon); err != nil {
			return err
		}
	}
	if s.Bootstrap == 0 {
		return nil
	}
	if most := MaxValues / max(m.Fit.Period, 1); s.Bootstrap > most {
		return fmt.Errorf("--bootstrap %d is above %d, the limit at a period of %d", s.Bootstrap, most, m.Fit.Period)
	}
	replicates, err := f.bootstrap(ctx, m.Series, m.Fit, s.Bootstrap)
	if err != nil {
		return err
	}
	m.Replicates = s.Bootstrap
	for _, r := range replicates {
		m.Uncertainty = append(m.Uncertainty, uncertaintyOf(r))
	}
	return nil
}

// Candidate is how one kernel fared in a comparison.
type Candidate struct {
	Kernel string
	*Fitted
	Err error // why it has no fit
}

// Score is what a comparison ranks by: the one-step RMSE on held-out rows or, with none, in sample.
func (c Candidate) Score() score.Value {
	if c.Holdout != nil {
		return c.Holdout.RMSE
	}
	return c.Model.RMSE
}

// Compare fits the data with each kernel in place of s.Kernel. A kernel that fails does not stop
// the others, unless all do.
func Compare(ctx context.Context, e narx.Engine, d *Data, s Spec, kernels []string) ([]Candidate, error) {
	candidates := make([]Candidate, len(kernels))
	for i, kernel := range kernels {
		s.Kernel = kernel
		if _, err := connect(ctx, e, s); err != nil { // A wrong name ends the job before any work.
			return nil, err
		}
		candidates[i].Kernel = kernel
	}
	for i := range candidates {
		c := &candidates[i]
		s.Kernel = c.Kernel
		c.Fitted, c.Err = Fit(ctx, e, d, s)
	}
	if len(candidates) > 0 && !slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Err == nil }) {
		return nil, candidates[0].Err
	}
	return candidates, ctx.Err()
}
