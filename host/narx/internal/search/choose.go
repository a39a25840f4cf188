// Package search chooses whatever the fit of a plant leaves open. It lists candidates as values, from the
// engine's defaults, and ranks them by free runs over blocks that are held out of the training rows, or
// by predictions where feedback spoils free runs. It ends with a few weighted members.
// It trains nothing itself: a [Trainer] does.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
)

// MaxBudget is the most candidates in a search.
const MaxBudget = 10_000

// Request is what the user gave. What is empty or 0 is open.
type Request struct {
	Lags          lags.Given
	Kernel        string
	Approximation string
	Inducing      int
	Jitter        float64
	// Budget is the most candidates to train.
	Budget int
}

// Structure is everything about a model that is chosen and not trained. An empty approximation, and
// numbers that are 0, stand for the engine's defaults.
type Structure struct {
	Layout        sdk.Layout
	Kernel        expr.Kernel
	Approximation string
	Inducing      int
	Jitter        float64
	// Alternatives is how many models an approximation with hidden states may give besides its best.
	Alternatives int
	// LongestLag bounds the delays of an approximation that chooses them.
	LongestLag int
}

// Trainer fits structures.
type Trainer interface {
	// Check returns the error that Train would give before it starts work.
	Check(ctx context.Context, e model.Engine, r model.Record, s Structure) error
	// Train returns one model and any alternatives, the best first.
	Train(ctx context.Context, e model.Engine, r model.Record, s Structure) ([]Trained, error)
}

// Trained is a structure with its parameters learnt.
type Trained interface {
	Model() model.Model
	// Approximation names the one that was used.
	Approximation() string
	// Layout returns the lags that it reads.
	Layout() sdk.Layout
	// Hidden returns the numbers of hidden states and of curves.
	Hidden() (states, curves int)
	// Refit keeps the parameters, and fits all else to these rows alone with the given approximation.
	Refit(ctx context.Context, e model.Engine, r model.Record, approximation string) (model.Model, error)
}

// Trial is a candidate, with its error in held-out free runs.
type Trial struct {
	Lags          []string  `json:"lags"`
	Kernel        string    `json:"kernel"`
	Approximation string    `json:"approximation"`
	Inducing      int       `json:"inducing"`
	States        int       `json:"states,omitempty"`
	Curves        int       `json:"curves,omitempty"`
	RMSE          []float64 `json:"rmse"`                   // by output, averaged over the folds; empty if a run diverged or the fit failed
	SampledRMSE   []float64 `json:"sampled_rmse,omitempty"` // of the mean of sampled trajectories; for finalists
	Failure       string    `json:"failure,omitempty"`
	Linear        bool      `json:"linear"`
	Chosen        bool      `json:"chosen"`
	Weight        float64   `json:"weight,omitempty"`
}

// Result is what a search came to.
type Result struct {
	Members []Member // the heaviest first
	// Trials are in the order tried. There are none if nothing was open, or the rows were too few.
	Trials []Trial
	// Tally is how the members together did in sampled free runs on the held-out rows, if they made any.
	Tally heldout.Tally
	// Flattery is the share by which the members' held-out errors are too low, since all rows chose their structure.
	Flattery float64
	// Inputs says how each depends on the outputs. Predictive is true if free runs cannot identify the plant.
	Inputs     []diagnose.Kind
	Predictive bool
	// Idle lists the inputs that were found to do nothing.
	Idle []int
	// Setpoints lists those that a controller made an output follow. No member reads them.
	Setpoints []int
	// Separable lists those that seemed tied to others, but whose own part clearly tells.
	Separable []int
	// Linear is the layout of the best linear model, if any was looked for.
	Linear sdk.Layout
	// Screening is the simulator that ranked the candidates.
	Screening string
}

// Member is a chosen structure.
type Member struct {
	Weight float64
	Structure
	// Trained is nil unless the search has trained the structure on the whole record.
	Trained Trained
}

// Choose returns the best structures. A plugin that dies is started again once, and then ends the search.
func Choose(ctx context.Context, e model.Engine, trainer Trainer, r model.Record, req Request) (result Result, err error) {
	s := &search{engine: e, trainer: trainer, record: r, jitter: req.Jitter, budget: cmp.Or(req.Budget, e.Defaults.Budget)}
	if s.lags, err = lags.NewSpace(r, req.Lags); err != nil {
		return result, err
	}
	if s.menu, err = newMenu(ctx, e, req, r); err != nil {
		return result, err
	}
	for input, tie := range diagnose.Ties(r) {
		if tie != nil && s.lags.CanDrop(input) { // A model would fit noise to what little is its own.
			s.lags, s.tied = s.lags.Without(input), append(s.tied, input)
		}
	}
	s.standard, result.Screening = standardised(r), s.menu.screening
	if result.Inputs, err = s.testFeedback(req.Lags.NamesOrders() || req.Lags.NK != nil || req.Approximation != ""); err != nil {
		return result, err
	}
	result.Setpoints = s.setpoints
	plain := Structure{Layout: s.lags.Unvalidated(r), Kernel: s.menu.kernels[0], Approximation: s.menu.approximation, Inducing: req.Inducing, Jitter: req.Jitter}
	if s.menu.onlyHidden {
		plain.Layout, plain.Kernel = s.lags.HiddenLayout(make([]int, r.Inputs)), s.menu.curveKernel
		plain.LongestLag = req.Lags.LongestDelay(r)
	}
	result.Members = []Member{{Weight: 1, Structure: plain}}
	open := s.lags.IsOpen() || s.menu.isOpen()
	if !open && !s.controlled {
		return result, nil
	}
	s.untied = s.lags
	if err := s.screen(ctx); err != nil || len(s.validation.Folds) == 0 {
		return result, err
	}
	if result.Predictive = s.predictive; !open {
		return result, nil
	}
	chosen, err := s.run(ctx)
	if err != nil || len(chosen) == 0 {
		return result, err // If all trials failed, fitting the plain structure says what is wrong.
	}
	s.fill(&result, chosen)
	return result, nil
}

func (s *search) run(ctx context.Context) ([]*trial, error) {
	defer s.report(ctx, int64(s.budget)+1)
	s.report(ctx, 0)
	s.jitter = cmp.Or(s.jitter, jitter(s.engine.Defaults.Jitters, s.linear.residual))
	if err := s.explore(ctx); err != nil {
		return nil, err
	}
	chosen, err := s.conclude(ctx)
	if err != nil {
		return nil, err
	}
	return s.challenge(ctx, chosen)
}

// fill sets what a result says of the chosen trials.
func (s *search) fill(result *Result, chosen []*trial) {
	result.Members, result.Linear = nil, s.lags.LayoutOf(s.linear.orders)
	for _, t := range chosen {
		result.Flattery += t.weight * t.flattery
		m := Member{Weight: t.weight, Structure: t.structure}
		if t.hidden || t.base == nil && slices.Equal(s.validation.Record.Segments(), s.record.Segments()) {
			m.Trained = t.trained
		}
		result.Members = append(result.Members, m)
	}
	if !slices.ContainsFunc(chosen, func(t *trial) bool { return !t.sampled }) {
		result.Tally = mix(chosen)
	}
	for _, t := range s.trials {
		result.Trials = append(result.Trials, t.describe(s.record, s.predictive))
	}
	for input := range s.record.Inputs {
		reads := func(t *trial) bool { return len(lags.OfColumn(t.layout(), input)) > 0 }
		if s.lags.Whole().CanDrop(input) && !slices.ContainsFunc(chosen, reads) {
			result.Idle = append(result.Idle, input)
		} else if slices.Contains(s.tied, input) {
			result.Separable = append(result.Separable, input)
		}
	}
}

// jitter returns the first of a list that is far below the error of a linear model, or else the last.
func jitter(list []float64, residual float64) float64 {
	const far = 1e-4
	if i := slices.IndexFunc(list, func(j float64) bool { return j <= far*residual }); i >= 0 {
		return list[i]
	}
	return list[len(list)-1]
}

func (t *trial) describe(r model.Record, predictive bool) Trial {
	d := Trial{
		Lags: lags.Format(t.layout(), r.Signals), Kernel: t.kernel.Text, Approximation: t.approximation,
		Inducing: t.inducing, RMSE: append([]float64{}, t.screened...), Linear: t.linear, Chosen: t.weight > 0, Weight: t.weight,
	}
	if t.sampled && !predictive {
		d.SampledRMSE = t.rmse
	}
	if t.err != nil {
		d.Failure = t.err.Error()
	}
	if t.trained != nil {
		d.Approximation = cmp.Or(d.Approximation, t.trained.Approximation())
		d.States, d.Curves = t.trained.Hidden()
	}
	return d
}
