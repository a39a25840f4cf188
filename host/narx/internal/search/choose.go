// Package search chooses whatever the fit of a plant leaves open. It trains the candidates that the engine's defaults
// list. Evidence names a favourite, and the log score of forecasts of held-out rows may overturn it with a stack.
// It trains nothing itself: a [Trainer] does.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
)

// MaxBudget is the most candidates in a search.
const MaxBudget = 10_000

// Request is what the user gave, and what the log allows. What is empty or 0 is open.
type Request struct {
	Lags          lags.Space
	Kernel        string
	Approximation string
	Inducing      int
	Jitter        float64
	// Budget is the most candidates to train.
	Budget int
	// Controlled is true if an input reacts to the outputs, and Tight if so much that only the next row is a forecast.
	Controlled, Tight bool
	// Needs is what an approximation, and the simulator that screens its models, must offer.
	Needs []model.Need
	// Known is what an approximation must heed. Those that cannot are passed over, if any can.
	Known []sdk.KnownPath
}

func (r Request) suits(info sdk.Info) bool {
	return !slices.ContainsFunc(r.Needs, func(need model.Need) bool { return !info.Has(need.Capability) })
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
	// Evidence returns the logarithm of that of the record's outputs, if it has one.
	Evidence() (float64, bool)
	// Refit keeps the parameters, and fits all else to these rows alone with the given approximation.
	Refit(ctx context.Context, e model.Engine, r model.Record, approximation string) (model.Model, error)
}

// Result is what a search came to.
type Result struct {
	Members []Member // the heaviest first
	// Trials are in the order tried. There are none if nothing was open, or the rows were too few.
	Trials []Trial
	// Tally is how the members together did in sampled free runs on the held-out rows, if they made any.
	Tally heldout.Tally
	// Predictive is true if the plant is unstable, so that only predictions can judge its models.
	Predictive bool
	// Linear is the layout of the best linear model, if any was looked for.
	Linear sdk.Layout
}

// Member is a chosen structure.
type Member struct {
	Weight float64
	Structure
	// Trained is nil unless the search has trained the structure on the whole record.
	Trained Trained
}

// search is the state of one choice of structure.
type search struct {
	Request
	menu
	engine     model.Engine
	trainer    Trainer
	record     model.Record
	linear     screening
	validation folds.Divided
	trials     []*trial
	favourite  *trial // of the evidence; may be nil
}

// Choose returns the best structures. A plugin that dies is started again once, and then ends the search.
func Choose(ctx context.Context, e model.Engine, trainer Trainer, r model.Record, req Request) (Result, error) {
	menu, err := newMenu(ctx, e, req, r)
	if err != nil {
		return Result{}, err
	}
	if len(req.Needs) > 0 && menu.screening != "" {
		simulator, _, err := e.Component(ctx, sdk.KindSimulator, menu.screening)
		if err != nil {
			return Result{}, err
		}
		if !req.suits(simulator.Info) {
			menu.screening = ""
		}
	}
	s := &search{Request: req, menu: menu, engine: e, trainer: trainer, record: r}
	s.Budget = cmp.Or(s.Budget, e.Defaults.Budget)
	result := Result{Members: []Member{{Weight: 1, Structure: s.unvalidated()}}}
	open := s.isOpen(ctx)
	if !open && !s.Controlled {
		return result, nil
	}
	if s.screen(ctx); len(s.validation.Folds) == 0 {
		return result, ctx.Err()
	}
	if result.Predictive = s.linear.unstable; !open {
		return result, ctx.Err()
	}
	defer s.report(ctx, s.Budget+1)
	if err := s.explore(ctx); err != nil {
		return result, err
	}
	chosen, err := s.conclude(ctx)
	if len(chosen) > 0 { // If all trials failed, fitting the plain structure says what is wrong.
		s.fill(&result, chosen)
	}
	return result, err
}

// unvalidated returns the structure for a record that cannot judge any: the first nonlinear lag model, if there is one.
func (s *search) unvalidated() Structure {
	c := s.first[0]
	for _, other := range s.first {
		if !other.hidden() && (c.hidden() || s.isLinear(c.kernel)) {
			c = other
		}
	}
	of := Structure{Kernel: c.kernel, Approximation: c.approximation, Inducing: s.Inducing, Jitter: s.Jitter}
	if of.Layout = s.Lags.Unvalidated(s.record); c.hidden() {
		of.Layout, of.LongestLag = s.Lags.HiddenLayout(make([]int, s.record.Inputs)), s.Lags.LongestDelay(s.record)
	}
	return of
}

func (s *search) isOpen(ctx context.Context) bool {
	first := s.first[0]
	differs := func(c candidate) bool {
		return c.approximation != first.approximation || c.kernel.Text != first.kernel.Text
	}
	return s.Lags.IsOpen() || first.hidden() || slices.ContainsFunc(s.all(), differs) ||
		len(s.inducingCounts(ctx, first.approximation)) > 1
}

// conclude stacks the trials, and confirms those that get weight until all have been. It returns them, the heaviest
// first, or none if all trials failed.
func (s *search) conclude(ctx context.Context) ([]*trial, error) {
	for {
		members := s.stack()
		open := slices.DeleteFunc(slices.Clone(members), func(t *trial) bool { return t.confirmed })
		if len(open) == 0 {
			return members, nil
		}
		if err := s.each(ctx, open, s.confirm); err != nil {
			return nil, err
		}
	}
}

// stack weighs the trials, and returns those that get weight, the heaviest first.
func (s *search) stack() []*trial {
	for _, t := range s.trials {
		t.weight = 0
	}
	ranked := s.ranked()
	switch {
	case len(ranked) == 0:
		return nil
	case s.stands(priors.Clear):
		ranked = []*trial{s.favourite}
	case !s.stacks:
		ranked = ranked[:1]
	}
	var misses []heldout.Misses
	for _, t := range ranked {
		misses = append(misses, t.misses)
	}
	for i, weight := range heldout.Stack(misses, sdk.Key(s.engine.Seed)) {
		ranked[i].weight = weight
	}
	slices.SortStableFunc(ranked, func(a, b *trial) int { return cmp.Compare(b.weight, a.weight) })
	return slices.DeleteFunc(ranked, func(t *trial) bool { return t.weight == 0 })
}

// ranked returns the trials that have a score, the best first. Those that run away count only if all do.
func (s *search) ranked() []*trial {
	trials := slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool { return !t.scored() })
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(a.score, b.score) })
	if sound := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.runsAway }); len(sound) > 0 {
		return sound
	}
	return trials[:min(len(trials), 1)]
}

// fill sets what a result says of the chosen trials.
func (s *search) fill(result *Result, chosen []*trial) {
	result.Members, result.Linear = nil, s.Lags.LayoutOf(s.linear.orders)
	var tallies []heldout.Tally
	var weights []float64
	for _, t := range chosen {
		m := Member{Weight: t.weight, Structure: t.structure}
		if t.hidden() || t.base == nil && slices.Equal(s.validation.Record.Segments(), s.record.Segments()) {
			m.Trained = t.trained
		}
		result.Members = append(result.Members, m)
		if t.sampled != nil {
			tallies, weights = append(tallies, t.sampled), append(weights, t.weight)
		}
	}
	if len(tallies) == len(chosen) {
		result.Tally = heldout.Mix(tallies, weights)
	}
	for _, t := range s.trials {
		result.Trials = append(result.Trials, t.describe(s.record))
	}
}
