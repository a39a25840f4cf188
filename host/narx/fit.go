package narx

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/search"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// Engine fits and loads models of plants.
type Engine struct{ model.Engine }

// NewEngine returns an engine with the user's defaults.
func NewEngine(session *plugins.Session) (Engine, error) {
	e, err := model.NewEngine(session)
	return Engine{e}, err
}

// Structure is what the caller settles about a model. Whatever is nil, empty or 0 is open.
type Structure struct {
	// Layout, if it has regressors, gives every lag. Otherwise each output enters at lags 1 … NA and each
	// input at NK … NK+NB−1, but for the columns in Lags, such as "flow=0-2,12" or "level=none".
	Layout     sdk.Layout
	NA, NB, NK *int
	Lags       []string
	// LongestLag bounds the lags that are open.
	LongestLag int

	Kernel        string // an expression, such as "linear + matern52"
	Approximation string // a name, with arguments or without
	Inducing      int
	Jitter        float64
	Noise         string // the noise variance in scaled units, as a parameter is set: "fixed(0.01)"
	Unscaled      bool   // leaves the columns in their own units

	// Budget is the most candidates to train in choosing what is open.
	Budget int
	// CalibrationSteps is about how many held-out steps set the feedback and the band factors.
	CalibrationSteps int
	Uncalibrated     bool
}

// Validate checks the numbers that are given.
func (s Structure) Validate() error {
	switch {
	case s.Inducing < 0 || s.Inducing > MaxInducing:
		return fmt.Errorf("inducing must be between 1 and %d, not %d", MaxInducing, s.Inducing)
	case s.Jitter < 0:
		return fmt.Errorf("jitter must be above 0, not %g", s.Jitter)
	case s.Budget < 0 || s.Budget > search.MaxBudget:
		return fmt.Errorf("budget must be between 1 and %d, not %d", search.MaxBudget, s.Budget)
	case s.CalibrationSteps != 0 && (s.CalibrationSteps < validate.MinSteps || s.CalibrationSteps > validate.MaxSteps):
		return fmt.Errorf("calibration-steps must be between %d and %d, not %d; --uncalibrated skips them", validate.MinSteps, validate.MaxSteps, s.CalibrationSteps)
	}
	return nil
}

func (s Structure) lags() lags.Given {
	return lags.Given{Layout: s.Layout, NA: s.NA, NB: s.NB, NK: s.NK, Sets: s.Lags, Longest: s.LongestLag}
}

// PlainLayout returns the layout with common orders in place of the open ones.
func (s Structure) PlainLayout(r Record) (sdk.Layout, error) { return s.lags().Plain(r) }

// CheckHeldOut refuses rows that no model of this structure could be run over.
func (s Structure) CheckHeldOut(held Record) error {
	space, err := lags.NewSpace(held, s.lags())
	if err != nil {
		return err
	}
	least := space.LayoutOf(space.Uniform(1)).MaxLag()
	for stretch := range held.Stretches(held.Inputs) {
		if stretch.Len() > least {
			return nil
		}
	}
	return held.Errorf("the held-out rows are too few: a run needs %d to start from and one more to simulate; raise --holdout", least)
}

func (s Structure) trainer() trainer { return trainer{s.Noise, s.Unscaled} }

// Choice is how a fit came to its model.
type Choice struct {
	// Structure leaves nothing open: a fit with it gives the same model without a search.
	Structure Structure
	// Trials are the candidates in the order tried. There are none if nothing was open, or the rows were too few.
	Trials []search.Trial
	// Uncalibrated is why the calibration could not be made, if it was asked for.
	Uncalibrated error
}

// Fit chooses what the structure leaves open by free runs on held-out rows, trains the best candidate on
// the whole record, and calibrates its bands. If a plugin dies for good during the calibration, Fit
// returns the uncalibrated model with the error, so that the work is not lost.
func (e Engine) Fit(ctx context.Context, r Record, s Structure) (*Model, error) {
	if err := checkFit(r, s); err != nil {
		return nil, err
	}
	t := trained{trainer: s.trainer()}
	req := search.Request{Lags: s.lags(), Kernel: s.Kernel, Approximation: s.Approximation, Inducing: s.Inducing, Jitter: s.Jitter, Budget: s.Budget}
	chosen, trials, err := search.Choose(ctx, e.Engine, t.trainer, r, req)
	if err != nil {
		return nil, err
	}
	t.structure = chosen
	err = e.Plugins.Retry(ctx, func() (err error) {
		t.model, err = t.train(ctx, e.Engine, r, chosen, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	m := t.model
	m.Next, m.Choice.Trials = r.NextClock(), trials
	m.Choice.Structure = Structure{
		Lags: lags.Format(m.Layout, r.Signals), Kernel: m.Kernel.Text, Approximation: cmp.Or(chosen.Approximation, m.Approximation.Name),
		Inducing: cmp.Or(chosen.Inducing, e.Defaults.Inducing), Jitter: cmp.Or(chosen.Jitter, e.Defaults.Jitter),
		Noise: s.Noise, Unscaled: s.Unscaled, Uncalibrated: s.Uncalibrated,
	}
	if s.Uncalibrated {
		return m, nil
	}
	steps := validate.QuickSteps
	if len(trials) > 0 {
		steps = validate.ThoroughSteps
	}
	m.Choice.Structure.CalibrationSteps = cmp.Or(s.CalibrationSteps, steps)
	if err = e.calibrate(ctx, r, t); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return m, err
}

// calibrate fails only if a plugin does. Rows that cannot give band factors leave the model without them.
func (e Engine) calibrate(ctx context.Context, r Record, t trained) error {
	m := t.model
	refit := func(ctx context.Context, training Record) (model.Model, error) {
		return t.Refit(ctx, e.Engine, training, t.structure.Approximation)
	}
	m.Choice.Uncalibrated = e.Plugins.Retry(ctx, func() (err error) {
		m.Calibration, err = validate.Calibrate(ctx, e.Engine, r, m.Info(), refit, m.Choice.Structure.CalibrationSteps)
		return err
	})
	if plugins.Died(m.Choice.Uncalibrated) {
		return fmt.Errorf("its bands are uncalibrated: %w", m.Choice.Uncalibrated)
	}
	return nil
}

func checkFit(r Record, s Structure) error {
	return cmp.Or(s.Validate(), r.CheckSizes(func(int) float64 { return model.MaxValue }))
}

// Train fits one model, with no search and no calibration. Common orders and the engine's defaults stand
// for what is open.
func (e Engine) Train(ctx context.Context, r Record, s Structure) (*Model, error) {
	plain, err := e.plain(r, s)
	if err != nil {
		return nil, err
	}
	return s.trainer().train(ctx, e.Engine, r, plain, nil)
}

// Check returns the error that Train would give before it starts work, or that a simulator of this name
// would give afterwards.
func (e Engine) Check(ctx context.Context, r Record, s Structure, simulator string) error {
	plain, err := e.plain(r, s)
	if err != nil {
		return err
	}
	job, err := s.trainer().prepare(ctx, e.Engine, r, plain, nil)
	if req := job.request; err == nil && simulator != "" {
		size := sdk.SizeRequest{Steps: 1, Inducing: req.Inducing, Dim: req.Layout.Dim(), Outputs: req.Layout.Outputs}
		_, err = e.Choose(ctx, sdk.KindSimulator, simulator, e.Defaults.Simulators, req.Kernel, size)
	}
	return err
}

func (e Engine) plain(r Record, s Structure) (search.Structure, error) {
	layout, errLayout := s.PlainLayout(r)
	kernel, errKernel := expr.ParseKernel(cmp.Or(s.Kernel, e.Defaults.Kernels[0]))
	plain := search.Structure{Layout: layout, Kernel: kernel, Approximation: s.Approximation, Inducing: s.Inducing, Jitter: s.Jitter}
	return plain, cmp.Or(errLayout, errKernel, checkFit(r, s))
}
