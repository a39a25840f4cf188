package series

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

// General is the kernel name for any periodic covariance.
const General = "general"

// PeriodOption names the option of a model that a single period also sets.
const PeriodOption = "period"

// MaxValues is the most numbers in one set of sample paths, or in the replicates of one array.
const MaxValues = 50_000_000

// MaxPeriods is the most cycles that may be given.
const MaxPeriods = 8

// Engine fits and loads models of series.
type Engine struct{ model.Engine }

// NewEngine returns an engine with the user's defaults.
func NewEngine(session *plugins.Session) (Engine, error) {
	e, err := model.NewEngine(session)
	return Engine{e}, err
}

// Spec says what to fit. The zero value leaves everything to the default model.
type Spec struct {
	Model   string   // a call such as "qpgp(nugget=0)"; empty for the first in the defaults that suits
	Options []Option // further options of the model, which win over those in the call
	Kernel  string   // an expression; empty leaves it to the model
	// Periods are the lengths of the cycles, in rows, the main one first. Without any, the time step
	// suggests some, and the model may find others.
	Periods   []float64
	Holidays  string  // the code of a country or region, such as US or DE-BY
	Events    []Event // further holidays, as [ReadEvents] gives them
	Bootstrap int     // replicates from which to give standard errors and intervals

	needs []sdk.Capability // of the model, for its data and its results
}

// Option is one of a series model's options, with its value as a user would type it.
type Option struct{ Name, Value string }

// OptionError reports an option in Spec.Options that the model lacks or refuses.
type OptionError struct {
	Name string
	Err  error
}

func (e *OptionError) Error() string { return fmt.Sprintf("--%s: %v", e.Name, e.Err) }

// Fit fits a model to a record of one output. If only the bootstrap fails, Fit returns the model
// without intervals together with the error, so that the work is not lost.
func (e Engine) Fit(ctx context.Context, r model.Record, s Spec) (*Model, error) {
	t, err := e.prepare(ctx, r, s)
	if err != nil {
		return nil, err
	}
	if err := t.train(ctx); err != nil {
		return nil, inColumn(r, err)
	}
	m := t.Model
	for _, finding := range t.findings {
		m.Fit.Notes = append(m.Fit.Notes, finding.Text)
	}
	whole, err := t.request(m.values(), 0, len(m.Series))
	if err != nil {
		return nil, err
	}
	all, err := t.predict(ctx, whole, model.Bands{})
	if err != nil {
		return nil, inColumn(r, err)
	}
	first := m.unscored(len(m.Series), 0)
	m.RMSE = score.Compute(m.Series[first:], all.From(first), score.Baseline{}).RMSE
	if m.Component, err = e.Plugins.Store(ctx, t.remote.Info, t.job.Options); err != nil {
		return nil, err
	}
	if m.Kernel, err = t.storeKernel(ctx, s.Kernel, m.Fit.KernelParams); err != nil {
		return nil, err
	}
	if err := t.storeProbe(ctx); err != nil {
		return nil, inColumn(r, err)
	}
	if err = t.addIntervals(ctx, s.Bootstrap); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return m, err
}

func inColumn(r model.Record, err error) error {
	if r.Source == "" {
		return err
	}
	return fmt.Errorf("%s, column %q: %w", r.Source, r.Signals[r.Inputs].Name, err)
}

// storeKernel describes the kernel, if there is one. Without params, it is probed at its defaults.
func (c *component) storeKernel(ctx context.Context, text string, params []float64) (k *Kernel, err error) {
	if len(c.kernel.Terms) == 0 {
		return nil, nil
	}
	k = &Kernel{Params: params}
	if k.Kernel, err = c.plugins.StoreKernel(ctx, text, c.kernel); err != nil {
		return nil, err
	}
	if len(params) == 0 {
		for _, t := range c.kernel.Terms {
			k.Params = append(k.Params, t.Defaults().Values...)
		}
	}
	k.Probes, err = c.plugins.Measure(ctx, c.kernel, k.Params, k.probe().Points)
	return k, err
}

func (t *training) addIntervals(ctx context.Context, count int) error {
	m := t.Model
	if count == 0 {
		return nil
	}
	if most := MaxValues / max(m.Fit.Period, 1); count > most {
		return fmt.Errorf("--bootstrap %d is above %d, the limit at a period of %d", count, most, m.Fit.Period)
	}
	req, err := t.fitRequest()
	if err != nil {
		return err
	}
	replicates, err := t.bootstrap(ctx, req, m.Fit, count)
	if err != nil {
		return fmt.Errorf("the bootstrap failed: %w", err)
	}
	m.Replicates = count
	for _, r := range replicates {
		m.Uncertainty = append(m.Uncertainty, uncertaintyOf(r))
	}
	return nil
}

// Kernels checks a spec, and returns the kernels that its model can take: General, and each installed
// one that offers what the model needs. A model that states no need is taken to have no use for one.
func (e Engine) Kernels(ctx context.Context, s Spec) ([]string, error) {
	c, err := e.connect(ctx, s)
	if err != nil {
		return nil, err
	}
	installed, err := e.Plugins.Available(ctx, sdk.KindKernel)
	return suited(c.remote.Info, installed), err
}

func suited(m sdk.Info, kernels []sdk.Info) []string {
	names := []string{General}
	for _, info := range kernels {
		if takesKernel(m) && !slices.ContainsFunc(m.Needs, func(need sdk.Capability) bool { return !info.Has(need) }) {
			names = append(names, info.Name)
		}
	}
	return names
}

func (e Engine) connect(ctx context.Context, s Spec) (*component, error) {
	call, err := e.choose(ctx, s)
	if err != nil {
		return nil, err
	}
	remote, options, err := e.Component(ctx, sdk.KindSeries, call)
	if err != nil {
		return nil, err
	}
	for _, arg := range s.Options {
		i := slices.IndexFunc(remote.Info.Options, func(o sdk.Option) bool { return o.Name == arg.Name })
		if i < 0 {
			return nil, &OptionError{arg.Name, fmt.Errorf("series model %q has no such option", remote.Info.Name)}
		}
		setting, err := remote.Info.Options[i].Parse(arg.Value)
		if err != nil {
			return nil, &OptionError{arg.Name, err}
		}
		options = append(options, setting)
	}
	c := &component{plugins: e.Plugins, remote: remote, job: e.Job(options)}
	if s.Bootstrap > 0 {
		if err := c.needs(sdk.Bootstraps); err != nil {
			return nil, err
		}
	}
	if s.hasHolidays() {
		if _, err := s.holidays(); err != nil {
			return nil, &OptionError{"holidays", err}
		}
		if err := c.needs(sdk.Regresses); err != nil {
			return nil, err
		}
	}
	for i, p := range s.Periods {
		if !(p >= 2 && p <= table.MaxRows) || slices.Contains(s.Periods[:i], p) || i == MaxPeriods {
			err := fmt.Errorf("%g will not do; give up to %d different lengths of 2 to %d rows",
				p, MaxPeriods, table.MaxRows)
			return nil, &OptionError{PeriodOption, err}
		}
	}
	c.general = strings.EqualFold(s.Kernel, General)
	if c.general && !takesKernel(remote.Info) {
		return nil, unreadKernel(remote.Info)
	}
	if c.general || s.Kernel == "" {
		return c, nil
	}
	return c, c.connectKernel(ctx, e, s.Kernel)
}

func (c *component) connectKernel(ctx context.Context, e Engine, text string) error {
	parsed, err := expr.ParseKernel(text)
	if err != nil {
		return err
	}
	c.kernel, c.hypers, err = e.Kernel(ctx, parsed, 1, func(string) ([]int, error) {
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
		return fmt.Errorf("kernel %q is not %s, as series model %q needs; choose from %s",
			c.kernel.Terms[i].Info.Name, need, c.remote.Info.Name,
			strings.Join(suited(c.remote.Info, e.Plugins.Components(sdk.KindKernel)), ", "))
	}
	for _, term := range c.kernel.Terms {
		if err := e.Plugins.CheckDefinite(ctx, term); err != nil {
			return err
		}
	}
	return nil
}
