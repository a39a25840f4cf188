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
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// General is the kernel name that leaves the covariance to the series model.
const General = "general"

// MaxValues is the most numbers in one set of sample paths, or in the replicates of one array.
const MaxValues = 50_000_000

// Engine fits and loads models of series.
type Engine struct{ model.Engine }

// NewEngine returns an engine with the user's defaults.
func NewEngine(session *plugins.Session) (Engine, error) {
	e, err := model.NewEngine(session)
	return Engine{e}, err
}

// Spec says what to fit. The zero value leaves everything to the default model.
type Spec struct {
	Model     string   // a call such as "qpgp(nugget=0)"; empty for the first in the defaults
	Options   []Option // further options of the model, which win over those in the call
	Kernel    string   // an expression; empty for General
	Bootstrap int      // replicates from which to give standard errors and intervals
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
	y, err := valuesOf(r)
	if err != nil {
		return nil, err
	}
	c, err := e.connect(ctx, s)
	if err != nil {
		return nil, err
	}
	m := &Model{Column: r.Signals[0].Name, Unit: r.Signals[0].Unit, Series: y, FirstRow: r.RowNumber(0), NextRow: r.RowNumber(len(y)-1) + 1}
	if r.Time != nil {
		m.Clock = new(r.Time.Clock())
	}
	if m.Fit, err = c.fit(ctx, y); err != nil {
		return nil, inColumn(r, err)
	}
	all, err := c.predict(ctx, c.request(m.Fit, y, 0))
	if err != nil {
		return nil, inColumn(r, err)
	}
	first := m.unscored(len(y), 0)
	m.RMSE = score.Compute(y[first:], all.From(first), score.Baseline{}).RMSE
	if m.Component, err = e.Plugins.Store(ctx, c.remote.Info, c.job.Options); err != nil {
		return nil, err
	}
	if m.Kernel, err = c.storeKernel(ctx, s.Kernel, m.Fit.KernelParams); err != nil {
		return nil, err
	}
	if err = c.addIntervals(ctx, m, s.Bootstrap); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return m, err
}

func inColumn(r model.Record, err error) error {
	if r.Source == "" {
		return err
	}
	return fmt.Errorf("%s, column %q: %w", r.Source, r.Signals[0].Name, err)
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

func (c *component) addIntervals(ctx context.Context, m *Model, count int) error {
	if count == 0 {
		return nil
	}
	if most := MaxValues / max(m.Fit.Period, 1); count > most {
		return fmt.Errorf("--bootstrap %d is above %d, the limit at a period of %d", count, most, m.Fit.Period)
	}
	replicates, err := c.bootstrap(ctx, m.Series, m.Fit, count)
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
		if len(m.Needs) > 0 && !slices.ContainsFunc(m.Needs, func(need sdk.Capability) bool { return !info.Has(need) }) {
			names = append(names, info.Name)
		}
	}
	return names
}

func (e Engine) connect(ctx context.Context, s Spec) (*component, error) {
	remote, options, err := e.Component(ctx, sdk.KindSeries, cmp.Or(s.Model, e.Defaults.Series[0]))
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
	if s.Kernel == "" || strings.EqualFold(s.Kernel, General) {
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
			c.kernel.Terms[i].Info.Name, need, c.remote.Info.Name, strings.Join(suited(c.remote.Info, e.Plugins.Components(sdk.KindKernel)), ", "))
	}
	return nil
}
