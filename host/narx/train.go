package narx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/search"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// trainer fits one structure at a time, with the settings that no search varies. All its models of a record
// and of its parts have the same columns, so that they can be members of one.
type trainer struct {
	noise      string
	means      []string
	knownTexts []string
	known      knownPaths
	columns    func() ([]Column, error)
}

func newTrainer(r Record, s Structure) (trainer, error) {
	known, err := parseKnown(s.Known, r.Signals, r.Inputs, r.NextClock())
	columns := sync.OnceValues(func() ([]Column, error) { return describeColumns(r, s.Unscaled) })
	return trainer{s.Noise, s.Means, s.Known, known, columns}, err
}

// training is a fit that has been checked and is ready to run.
type training struct {
	model         *Model // with what the data and the structure alone settle
	request       sdk.FitRequest
	approximation model.Choice
	segments      []linalg.Matrix
}

// Check implements [search.Trainer].
func (t trainer) Check(ctx context.Context, e model.Engine, r Record, s search.Structure) error {
	_, err := t.prepare(ctx, e, r, s, origin{})
	return err
}

// Train implements [search.Trainer].
func (t trainer) Train(
	ctx context.Context, e model.Engine, r Record, s search.Structure,
) (all []search.Trained, err error) {
	models, err := t.train(ctx, e, r, s, origin{})
	for _, m := range models {
		all = append(all, trained{t, s, m})
	}
	return all, err
}

// trained implements [search.Trained]. Its model has one member.
type trained struct {
	trainer
	structure search.Structure
	model     *Model
}

func (t trained) Model() model.Model    { return t.model }
func (t trained) Approximation() string { return t.model.Members[0].Approximation.Name }

func (t trained) Layout() sdk.Layout { return t.model.Members[0].Layout }

func (t trained) Hidden() (states, curves int) {
	if w := t.model.Members[0].Wiring; w != nil {
		return w.States(), w.Curves()
	}
	return 0, 0
}

func (t trained) Evidence() (float64, bool) {
	m := &t.model.Members[0]
	return m.Training.Objective, m.Disturbances != nil
}

func (t trained) Refit(ctx context.Context, e model.Engine, r Record, approximation string) (model.Model, error) {
	return t.refit(ctx, e, r, approximation)
}

func (t trained) refit(ctx context.Context, e model.Engine, r Record, approximation string) (*Model, error) {
	t.structure.Approximation, t.structure.Alternatives = cmp.Or(approximation, t.Approximation()), 0
	models, err := t.train(ctx, e, r, t.structure, origin{&t.model.Members[0], true})
	if err != nil {
		return nil, err
	}
	return models[0], nil
}

// train returns a model of one member, and any alternatives to it.
func (t trainer) train(
	ctx context.Context, e model.Engine, r Record, s search.Structure, from origin,
) ([]*Model, error) {
	job, err := t.prepare(ctx, e, r, s, from)
	if err != nil {
		return nil, err
	}
	release, err := e.Hold(ctx, job.approximation)
	if err != nil {
		return nil, err
	}
	defer release()
	req, info, shell := job.request, job.approximation.Info, job.model.Members[0]
	for _, segment := range job.segments {
		req.Segments = append(req.Segments, job.model.Scaled(segment))
	}
	resp, err := job.approximation.Fit(ctx, req)
	if err != nil {
		return nil, e.Plugins.Explain(ctx, info, err)
	}
	if shell.Approximation, err = e.Plugins.Store(ctx, info, req.Options); err != nil {
		return nil, err
	}
	shell.recipe = t.recipe(e, s, req.Layout, shell)
	for _, f := range resp.Wired {
		if err := plant.CheckOwn(info, req, f); err != nil {
			return nil, e.Plugins.Blame(info, err)
		}
	}
	if err := checkEstimates(req, resp.Outputs); err != nil {
		return nil, e.Plugins.Blame(info, err)
	}
	if err := shell.learnMeans(ctx, req, resp.Outputs); err != nil {
		return nil, e.Plugins.Explain(ctx, info, err)
	}
	members, models := membersOf(resp, shell, info), []*Model(nil)
	if len(members) == 0 || len(members) > 1+s.Alternatives {
		return nil, e.Plugins.Blame(info, fmt.Errorf("the wrong shape: %d models", len(members)))
	}
	spacing := 1
	if info.Has(sdk.Wired) {
		spacing = folds.Spacing(r)
	}
	for _, member := range members {
		if err := member.check(job.model.Columns[r.Inputs:]); err != nil {
			return nil, e.Plugins.Blame(info, err)
		}
		for i, p := range member.Posteriors() {
			if member.Processes[i].Probes, err = e.Plugins.Measure(ctx, req.Kernel, p.Params, p.Inducing); err != nil {
				return nil, err
			}
		}
		m := *job.model
		m.Members, m.Lead = []Member{member}, member.usualRows(spacing)
		m.Calibration = m.ownCalibration()
		models = append(models, &m)
	}
	return models, nil
}

// recipe has the same values whether a search or the user gave the structure.
func (t trainer) recipe(e model.Engine, s search.Structure, layout sdk.Layout, m Member) *recipe {
	others := func(call expr.Call) bool {
		named := func(c plugins.Component) bool { return strings.EqualFold(c.Name, call.Name) }
		return !slices.ContainsFunc(m.components(), named)
	}
	return &recipe{
		Approximation: cmp.Or(s.Approximation, m.Approximation.Name), Layout: layout, LongestLag: s.LongestLag,
		Inducing: cmp.Or(s.Inducing, e.Defaults.Inducing), Jitter: cmp.Or(s.Jitter, e.Defaults.Jitter),
		Noise: t.noise, Means: t.means, Settings: slices.DeleteFunc(slices.Clone(e.Settings), others),
	}
}

// membersOf returns the models in a response, each with the rest of a member as it is in shell.
func membersOf(resp sdk.FitResponse, shell Member, info sdk.Info) (members []Member) {
	if !info.Has(sdk.Wired) {
		for _, f := range resp.Outputs {
			training := Training{f.Objective, f.Iterations, f.Stop}
			shell.Processes = append(shell.Processes, Process{Posterior: f.Posterior, Training: training})
		}
		return []Member{shell}
	}
	for _, f := range resp.Wired {
		m := shell
		m.Wiring, m.Training = &f.Wiring, Training{f.Objective, f.Iterations, f.Stop}
		if m.resume = f.Resume; info.Has(sdk.Delays) {
			m.Layout.Regressors, m.ExactIntegrators = f.Regressors, true
		}
		if info.Has(sdk.Disturbs) && !f.Wiring.Observes() { // Otherwise its gain takes the place of a disturbance.
			for _, d := range f.Disturbances {
				m.Disturbances = append(m.Disturbances, plant.Disturbance(d))
			}
			m.widened, m.drifts = f.Widened, f.Drifts
		}
		for _, p := range f.Curves {
			m.Processes = append(m.Processes, Process{Posterior: p})
		}
		members = append(members, m)
	}
	return members
}

// prepare connects the kernel and the approximation, and fills in all of the request but the data.
func (t trainer) prepare(
	ctx context.Context, e model.Engine, r Record, s search.Structure, from origin,
) (job training, err error) {
	hidden, err := offersWiring(ctx, e, s.Approximation)
	if err != nil {
		return job, err
	}
	if hidden {
		s.Layout = lags.Earliest(s.Layout)
	}
	job.segments = usable(r, s.Layout, hidden)
	if err := checkRows(r, s.Layout, job.segments); err != nil {
		return job, err
	}
	m := &Model{Rows: s.Layout.Rows(job.segments), Members: []Member{{Weight: 1, Layout: s.Layout}}}
	if m.Columns, err = t.columns(); err != nil {
		return job, err
	}
	req := sdk.FitRequest{
		Layout:       s.Layout,
		Jitter:       cmp.Or(s.Jitter, e.Defaults.Jitter),
		Inducing:     cmp.Or(s.Inducing, e.Defaults.Inducing),
		Alternatives: s.Alternatives,
		LongestLag:   s.LongestLag,
	}
	if err := (Structure{Inducing: req.Inducing, Jitter: req.Jitter}).Validate(); err != nil {
		return job, err
	}
	req.Inducing = min(req.Inducing, m.Rows)
	read, dim := s.Layout, s.Layout.Dim()
	choose := func(on string) ([]int, error) { return lags.Choose(s.Layout, r.Signals, on) }
	if hidden {
		read, dim = sdk.Layout{}, 1
		choose = func(string) ([]int, error) {
			return nil, errors.New("a curve has one variable, so there is none to choose")
		}
	}
	if req.Kernel, req.Params, err = e.Kernel(ctx, s.Kernel, dim, choose); err != nil {
		return job, err
	}
	m.scaleGiven(read, req.Kernel, req.Params)
	if m.Members[0].Kernel, err = e.Plugins.StoreKernel(ctx, s.Kernel.Text, req.Kernel); err != nil {
		return job, err
	}
	from.setIn(&req)
	if req.Noise, err = noiseHyper(m, t.noise, hidden); err != nil {
		return job, err
	}
	m.Known, m.known = t.knownTexts, t.known
	left, err := t.known.left(s.Layout, r.Signals)
	if err != nil {
		return job, err
	}
	req.Known = left.scaled(m)
	size := sdk.SizeRequest{Rows: m.Rows, Inducing: req.Inducing, Dim: s.Layout.Dim(), Outputs: s.Layout.Outputs}
	needs := append(meanNeeds(len(t.means)), left.needs()...)
	job.approximation, err = e.Choose(
		ctx, sdk.KindApproximation, s.Approximation, e.Defaults.Approximations, req.Kernel, size, needs...)
	if err == nil {
		req.Means, err = t.placeMeans(ctx, e, r, m, from)
	}
	req.Job = job.approximation.Job
	job.model, job.request = m, req
	return job, err
}

// offersWiring reports whether an approximation, if one is named, gives models with hidden states.
func offersWiring(ctx context.Context, e model.Engine, approximation string) (bool, error) {
	if approximation == "" {
		return false, nil
	}
	remote, _, err := e.Component(ctx, sdk.KindApproximation, approximation)
	return remote.Info.Has(sdk.Wired), err
}

func noiseHyper(m *Model, text string, hidden bool) (sdk.Hyper, error) {
	low, high := math.Inf(1), 0.0 // of the outputs' mean squares, which are 1 unless they are unscaled
	for _, c := range m.Columns[m.inputs():] {
		variance, mean := c.Variance/(c.Scale*c.Scale), (c.Mean-c.Offset)/c.Scale
		low, high = min(low, variance), max(high, variance+mean*mean)
	}
	noise := []sdk.Hyper{{Value: 0.1 * low, Min: 1e-10 * low, Max: 10 * high}}
	if hidden { // No covariance of the rows is factorised, and a disturbance may leave next to nothing.
		noise[0].Min = 1e-16 * low
	}
	if text != "" {
		if err := expr.SetHypers(noise, text); err != nil {
			return noise[0], fmt.Errorf("noise: %w", err)
		}
	}
	return noise[0], nil
}
