package narx

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/search"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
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

	// Means holds a mean function for some outputs, such as "y = a*y@1 + b*sqrt(u@1); a=0.5, b=1". The columns that
	// they read have those lags, and any that are given above.
	Means []string
	// Known holds what is known of some paths, such as "valve -> level = gain > 0, delay 10..30". Approximations that
	// cannot heed it are passed over or, if named, refused.
	Known []string

	// Budget is the most candidates to train in choosing what is open.
	Budget int
	// CalibrationSteps is about how many held-out steps set the disturbance and the band factors.
	CalibrationSteps int
	Uncalibrated     bool
	// KeepBadRows trains on sentinels, spikes and frozen stretches too.
	KeepBadRows bool
	// Setpoints, if it has columns, says that the log was taken under feedback. Its rows are the record's.
	Setpoints linalg.Matrix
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
	case s.CalibrationSteps != 0 && (s.CalibrationSteps < heldout.MinSteps || s.CalibrationSteps > heldout.MaxSteps):
		return fmt.Errorf("calibration-steps must be between %d and %d, not %d; --uncalibrated skips them",
			heldout.MinSteps, heldout.MaxSteps, s.CalibrationSteps)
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
	return held.Errorf(
		"the held-out rows are too few: a run needs %d to start from and one more to simulate; raise --holdout",
		least,
	)
}

// Choice is how a fit came to its model.
type Choice struct {
	// Structure gives the same model again. If Settled, which it is for one member with lags, it leaves
	// nothing open and so needs no search.
	Structure Structure
	Settled   bool
	// Predictive is true if candidates were judged one step ahead, since the plant is unstable.
	Predictive bool
	// Trials are the candidates in the order tried. There are none if nothing was open, or the rows were too few.
	Trials []Trial
	// Refit is true if the structure is an earlier model's. Each fold of its calibration costs nearly as much as its
	// training, so they are few.
	Refit bool
	// Uncalibrated is why the calibration could not be made, if it was asked for.
	Uncalibrated error
}

// Fit leaves out bad rows, chooses what the structure leaves open on held-out rows, trains the best candidates
// on the whole record, and calibrates their bands. If a plugin dies for good during the calibration, Fit
// returns the uncalibrated model with the error, so that the work is not lost.
func (e Engine) Fit(ctx context.Context, whole Record, s Structure) (*Model, error) {
	if err := checkFit(whole, s); err != nil {
		return nil, err
	}
	s, err := e.withMeanLags(ctx, whole, s)
	if err != nil {
		return nil, err
	}
	r, log := whole, Log{}
	if !s.KeepBadRows {
		hidden, err := offersWiring(ctx, e.Engine, s.Approximation)
		if err != nil {
			return nil, err
		}
		bridges := hidden || s.Approximation == "" && !s.lags().NamesOrders() && r.Inputs > 0
		r, log = withoutBadRows(whole, !s.lags().Static(), bridges)
	}
	t, err := newTrainer(r, s)
	if err != nil {
		return nil, err
	}
	space, err := log.diagnose(r, s, t.known)
	if err != nil {
		return nil, err
	}
	left, err := t.known.left(space.LayoutOf(space.Uniform(1)), r.Signals)
	if err != nil {
		return nil, err
	}
	found, err := search.Choose(ctx, e.Engine, t, r, search.Request{
		Lags: space, Kernel: s.Kernel, Approximation: s.Approximation, Inducing: s.Inducing, Jitter: s.Jitter,
		Budget: s.Budget, Controlled: len(log.Controlled) > 0, Tight: log.tight, Needs: meanNeeds(len(s.Means)),
		Known: left,
	})
	if err != nil {
		return nil, err
	}
	members := make([]trained, len(found.Members))
	for i, chosen := range found.Members {
		if members[i], err = e.trainChosen(ctx, t, r, chosen); err != nil {
			return nil, err
		}
	}
	m := joined(found.Members, func(i int) *Model { return members[i].model })
	if s.LongestLag > 0 {
		m.Lead = max(min(m.Lead, s.LongestLag), m.mostRows())
	}
	m.Log, m.Choice = log, e.choice(m, s, found)
	m.Log.Idle = m.unread(s)
	return e.conclude(ctx, m, r, whole, members, found)
}

// conclude finishes and calibrates a model of a record, which is the whole without its bad rows.
func (e Engine) conclude(
	ctx context.Context, m *Model, r, whole Record, members []trained, found search.Result,
) (_ *Model, err error) {
	m.finish(r, found.Linear)
	m.Fingerprints = fingerprints(m.Log.unheld(whole))
	if !m.Choice.Structure.Uncalibrated {
		err = e.calibrate(ctx, r, m, members, found)
		m.Tail = tail(r, m.Lead, m.pastRows())
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return m, err
}

func (e Engine) trainChosen(ctx context.Context, t trainer, r Record, chosen search.Member) (trained, error) {
	if done, ok := chosen.Trained.(trained); ok {
		return done, nil
	}
	var models []*Model
	err := e.Plugins.Retry(ctx, func() (err error) {
		models, err = t.train(ctx, e.Engine, r, chosen.Structure, origin{})
		return err
	})
	if err != nil {
		return trained{}, err
	}
	return trained{t, chosen.Structure, models[0]}, nil
}

// joined returns the model whose members are those of some models of one member each, with the chosen weights.
func joined(chosen []search.Member, models func(i int) *Model) *Model {
	m := *models(0)
	if m.Members = nil; len(chosen) > 1 { // The disturbance of one member is not that of all.
		m.Calibration = nil
	}
	for i, c := range chosen {
		own := models(i)
		m.Members, m.Lead = append(m.Members, own.Members[0]), max(m.Lead, own.Lead)
		m.Members[i].Weight = c.Weight
	}
	return &m
}

// mostRows returns how many rows the most demanding member needs before a run.
func (m *Model) mostRows() (rows int) {
	for _, member := range m.Members {
		rows = max(rows, member.fewestRows())
	}
	return rows
}

// finish adds what a model keeps of its record. The baseline has the lags of a sole member, or else these.
func (m *Model) finish(r Record, linear sdk.Layout) {
	if len(m.Members) == 1 && m.Members[0].Wiring == nil || linear.Dim() == 0 {
		linear = m.Members[0].Layout
	}
	var scaled []linalg.Matrix
	for _, segment := range usable(r, linear, false) {
		scaled = append(scaled, m.Scaled(segment))
	}
	// The baseline only adds to reports, so a model whose rows cannot support one goes without.
	if baseline, err := arx.Fit(linear, scaled); err == nil && linear.Dim() > 0 {
		m.Linear, m.Lead = &baseline, max(m.Lead, linear.MaxLag())
	}
	m.Next, m.Tail = r.NextClock(), tail(r, m.Lead, m.pastRows())
}

func (e Engine) choice(m *Model, s Structure, found search.Result) Choice {
	c := Choice{
		Structure:  s,
		Trials:     found.Trials,
		Predictive: found.Predictive,
		Settled:    len(m.Members) == 1 && m.Members[0].Wiring == nil,
	}
	if !c.Settled {
		return c
	}
	member, chosen, steps := m.Members[0], found.Members[0], heldout.QuickSteps
	if len(found.Trials) > 0 {
		steps = heldout.ThoroughSteps
	}
	c.Structure = Structure{
		Lags:          lags.Format(member.Layout, m.signals()),
		Kernel:        member.Kernel.Text,
		Approximation: cmp.Or(chosen.Approximation, member.Approximation.Name),
		Inducing:      cmp.Or(chosen.Inducing, e.Defaults.Inducing),
		Jitter:        cmp.Or(chosen.Jitter, e.Defaults.Jitter),
		Noise:         s.Noise,
		Unscaled:      s.Unscaled,
		Uncalibrated:  s.Uncalibrated,
		KeepBadRows:   s.KeepBadRows,
		Setpoints:     s.Setpoints,
		Means:         s.Means,
		Known:         s.Known,
	}
	if !s.Uncalibrated {
		c.Structure.CalibrationSteps = cmp.Or(s.CalibrationSteps, steps)
	}
	return c
}

// calibrate fails only if a plugin does. Rows that cannot give a calibration leave the model without one.
// The search's own held-out runs serve, unless a number of steps has been settled.
func (e Engine) calibrate(ctx context.Context, r Record, m *Model, members []trained, found search.Result) error {
	const longestMemory = 500
	c := heldout.Calibrator{Engine: e.Engine, Record: r, Model: m, Predictive: found.Predictive, Few: m.Choice.Refit}
	if c.Own = m.Calibration; c.Own != nil {
		c.Predictive = false // It has a disturbance, so its noise need not stand for one.
	}
	if m.Linear != nil {
		c.Memory = m.Linear.Memory(m.Linear.Layout.MaxLag() + longestMemory)
	}
	c.Refit = func(ctx context.Context, e model.Engine, training Record) (model.Model, error) {
		twins := make([]*Model, len(members))
		err := e.Each(ctx, len(members), len(members), func(ctx context.Context, e model.Engine, i int) (err error) {
			twins[i], err = members[i].refit(ctx, e.Wide(), training, members[i].structure.Approximation)
			return err
		})
		if err != nil {
			return nil, err
		}
		return joined(found.Members, func(i int) *Model { return twins[i] }), nil
	}
	m.Choice.Uncalibrated = e.Plugins.Retry(ctx, func() (err error) {
		tally, steps := found.Tally, m.Choice.Structure.CalibrationSteps
		if tally == nil || steps > 0 {
			if tally, err = c.HoldOut(ctx, cmp.Or(steps, heldout.ThoroughSteps)); err != nil {
				return err
			}
		}
		calibration, err := c.Calibrate(tally)
		if err == nil {
			m.Calibration = calibration
		}
		return err
	})
	if plugins.Died(m.Choice.Uncalibrated) {
		return fmt.Errorf("its bands are uncalibrated: %w", m.Choice.Uncalibrated)
	}
	return nil
}

func checkFit(r Record, s Structure) error {
	if s.Setpoints.Cols > 0 && s.Setpoints.Rows != r.Values.Rows {
		return fmt.Errorf("the setpoints have %d rows, and the record %d", s.Setpoints.Rows, r.Values.Rows)
	}
	return cmp.Or(s.Validate(), r.CheckSizes(func(int) float64 { return model.MaxValue }))
}

// Train fits one model, with no search and no calibration. Common orders and the engine's defaults stand
// for what is open.
func (e Engine) Train(ctx context.Context, r Record, s Structure) (*Model, error) {
	plain, err := e.plain(ctx, r, s)
	t, errKnown := newTrainer(r, s)
	if err := cmp.Or(err, errKnown); err != nil {
		return nil, err
	}
	models, err := t.train(ctx, e.Engine, r, plain, origin{})
	if err != nil {
		return nil, err
	}
	m := models[0]
	m.finish(r, sdk.Layout{})
	m.Fingerprints = fingerprints(r)
	if m.Members[0].Wiring == nil || m.Calibration != nil {
		return m, nil
	}
	runner, err := e.Load(ctx, m)
	if err == nil && !runner.Members[0].System.Observes() {
		m.Calibration, err = heldout.FromOwnErrors(ctx, runner, r, m.Lead)
	}
	return m, err
}

// Check returns the error that Train would give before it starts work, or that a simulator of this name
// would give afterwards.
func (e Engine) Check(ctx context.Context, r Record, s Structure, simulator string) error {
	plain, err := e.plain(ctx, r, s)
	t, errKnown := newTrainer(r, s)
	if err := cmp.Or(err, errKnown); err != nil {
		return err
	}
	job, err := t.prepare(ctx, e.Engine, r, plain, origin{})
	if req := job.request; err == nil && simulator != "" {
		size := sdk.SizeRequest{Steps: 1, Inducing: req.Inducing, Dim: req.Kernel.Dim, Outputs: req.Layout.Outputs}
		_, err = e.Choose(ctx, sdk.KindSimulator, simulator, e.Defaults.Simulators, req.Kernel, size,
			meanNeeds(len(s.Means))...)
	}
	return err
}

func (e Engine) plain(ctx context.Context, r Record, s Structure) (search.Structure, error) {
	hidden, err := offersWiring(ctx, e.Engine, s.Approximation)
	if err != nil {
		return search.Structure{}, err
	}
	if s, err = e.withMeanLags(ctx, r, s); err != nil {
		return search.Structure{}, err
	}
	if hidden {
		s.NK, s.Kernel = cmp.Or(s.NK, new(0)), cmp.Or(s.Kernel, e.Defaults.CurveKernels[0])
	}
	layout, errLayout := s.PlainLayout(r)
	kernel, errKernel := expr.ParseKernel(cmp.Or(s.Kernel, e.Defaults.Kernels[0]))
	plain := search.Structure{
		Layout:        layout,
		Kernel:        kernel,
		Approximation: s.Approximation,
		Inducing:      s.Inducing,
		Jitter:        s.Jitter,
	}
	plain.LongestLag = s.lags().LongestDelay(r)
	return plain, cmp.Or(errLayout, errKernel, checkFit(r, s))
}
