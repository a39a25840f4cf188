package search

import (
	"context"
	"slices"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
)

const (
	searchRows    = 20_000
	searchScored  = 2000 // rows in each fold
	searchSamples = 48
	// The most regressors of a nonlinear model and of a linear one, unless the fewest lags give more.
	mostRegressors, mostLinearRegressors     = 64, 160
	rowsPerRegressor, rowsPerLinearRegressor = 12, 8
	// inducingPairsPerRow bounds the square of the inducing count: 200 need 400 rows, and 400 need 1,600.
	inducingPairsPerRow = 100
	// near is the multiple of the least loss beyond which refining will not change the order.
	near = 1.5
	// hopeful is the multiple of the least loss within which lag models are worth a whole search.
	hopeful = 1.1
	// worthwhile is the multiple of a loss below which a gain makes the search go on in its direction.
	worthwhile = 0.97
)

// search is the state of one choice of structure.
type search struct {
	engine     model.Engine
	trainer    Trainer
	record     model.Record
	lags       lags.Space
	untied     lags.Space // before any input was found idle
	jitter     float64
	menu       menu
	validation folds.Divided
	linear     screening
	tied       []int // the inputs that were dropped at first, since they follow from others
	setpoints  []int
	standard
	// controlled is true if an input reacts to the outputs, and predictive if free runs then mislead.
	controlled, predictive bool
	slow                   bool    // an output takes longer to forget itself than a usual run shows
	linearError            float64 // under feedback, the standardised free-run error of the best linear model

	budget int
	limit  int // the trials allowed by the end of the current stage
	trials []*trial
}

// admits reports whether the rows can support a layout.
func (s *search) admits(l sdk.Layout, linear bool) bool {
	least, most := s.lags.LayoutOf(s.lags.Uniform(1)).Dim(), min(s.validation.Rows/rowsPerRegressor, mostRegressors)
	if linear {
		most = min(s.validation.Rows/rowsPerLinearRegressor, mostLinearRegressors)
	}
	return l.Dim() > 0 && l.MaxLag() <= s.validation.Lead && l.Dim() <= max(least+l.Outputs, most)
}

// explore spends the budget. A few lag models and those with hidden states come first. Lag models go on only
// if they can compete, and each stage may then bring the trials up to its share of the budget, so that a
// small one still reaches the later stages.
func (s *search) explore(ctx context.Context) error {
	if s.menu.onlyHidden {
		return s.judgeAll(ctx, append(s.withHiddenStates(s.budget), s.wholeModels()...))
	}
	s.limit = min(max(s.budget/4, 2), s.budget)
	for _, stage := range []func(context.Context) error{s.begin, s.otherHidden, s.checkIdle, s.lengthen} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	for i, stage := range []struct {
		percent int
		run     func(context.Context) error
	}{
		{33, s.firstOrders}, {42, s.otherKernels}, {66, s.moveLags}, {75, s.simplify}, {83, s.addInducing}, {100, s.refine},
	} {
		all, lagged := s.ranked(func(*trial) bool { return true }), s.ranked(func(t *trial) bool { return !t.hidden })
		within := hopeful
		if i == 0 {
			within = near * hopeful
		}
		if len(lagged) > 0 && lagged[0].loss() > within*all[0].loss() {
			break
		}
		s.limit = min(max((s.budget*stage.percent+50)/100, 2), s.budget)
		if err := stage.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// first is the candidate that linear screening alone suggests.
func (s *search) first() candidate {
	return candidate{orders: s.linear.orders, kernel: s.menu.kernels[0], approximation: s.menu.approximation, inducing: s.menu.inducing[0]}
}

// begin tries the linear models, the first kernel with their lags and with the first of the usual orders, and
// the first approximation with hidden states. That takes longest, so it starts first.
func (s *search) begin(ctx context.Context) error {
	var candidates []candidate
	for _, kernel := range s.menu.linearKernels {
		candidates = append(candidates, s.linearWith(kernel, s.linear.orders))
	}
	if !s.fewSteps() {
		candidates = append(candidates, s.first(), s.withOrder(s.engine.Defaults.FirstOrders[0]))
	}
	lagged := s.withLags(candidates...)
	hidden := s.withHiddenStates(min(s.budget-len(lagged), 1))
	if len(hidden) > 0 {
		hidden = append(hidden, s.wholeModels()...)
	}
	return s.judgeAll(ctx, append(hidden, lagged...))
}

// fewSteps reports whether the record is a test of a few steps, and other models can stand in for nonlinear ones with
// lags. Those would learn each step by heart, and held-out rows from the same steps would not show it.
func (s *search) fewSteps() bool {
	const few = 5
	return len(s.menu.hidden) > 0 && len(s.menu.linearKernels) > 0 && s.moves(s.validation.Record.Experiments, s.record.Inputs) < few
}

func (s *search) linearWith(kernel expr.Kernel, o lags.Orders) candidate {
	c := s.first()
	if c.orders, c.kernel, c.linear = o, kernel, true; s.menu.inducingIsOpen { // They must span the regressors.
		c.inducing = max(c.inducing, 3*s.lags.LayoutOf(o).Dim()/2)
	}
	return c
}

// lengthen tries a long linear model where the errors of a short one wander, unless that is far behind.
func (s *search) lengthen(ctx context.Context) error {
	all, linear := s.ranked(func(*trial) bool { return true }), s.ranked(func(t *trial) bool { return t.linear && !t.hidden })
	if len(linear) == 0 || linear[0].loss() > near*all[0].loss() || linear[0].tally.Persistence() < 0.5 || s.predictive ||
		float64(s.lags.LayoutOf(s.linear.long).Dim()) < near*float64(linear[0].structure.Layout.Dim()) {
		return nil
	}
	s.limit = min(s.spent()+1, s.budget)
	return s.try(ctx, s.linearWith(linear[0].kernel, s.linear.long))
}

// firstOrders tries the other usual orders, unless no nonlinear model has come near the linear one.
func (s *search) firstOrders(ctx context.Context) error {
	var candidates []candidate
	for _, n := range s.engine.Defaults.FirstOrders {
		candidates = append(candidates, s.withOrder(n))
	}
	if s.isLinear() || s.fewSteps() {
		return nil
	}
	return s.try(ctx, candidates...)
}

func (s *search) withOrder(n int) candidate {
	c := s.first()
	c.orders.NA, c.orders.NB = n, n
	for input, delay := range c.orders.Delays {
		if delay <= n { // A linear model can mistake a slow start for a delay.
			c.orders = c.orders.WithDelay(input, min(delay, 1))
		}
	}
	return c
}

// checkIdle gives the inputs that do nothing for a linear model to the family of the best nonlinear one, since
// its errors can hide an effect. If that clearly gains, all inputs are read from here on.
func (s *search) checkIdle(ctx context.Context) (err error) {
	const clearly = 1.1
	all, curved := s.ranked(func(*trial) bool { return true }), s.ranked(func(t *trial) bool { return !t.linear })
	kept, before := s.lags, len(s.trials)
	if whole := kept.Whole(); len(curved) == 0 || whole.LayoutOf(s.linear.orders).Dim() == kept.LayoutOf(s.linear.orders).Dim() {
		return nil
	}
	s.lags, s.limit = kept.Whole(), min(s.spent()+1, s.budget)
	if lagged := s.ranked(nonlinear); all[0].hidden && !all[0].linear || len(lagged) == 0 {
		err = s.judgeAll(ctx, s.withHiddenStates(s.budget-s.spent()))
	} else {
		err = s.try(ctx, lagged[0].candidate)
	}
	if clearly*s.ranked(func(*trial) bool { return true })[0].loss() >= all[0].loss() {
		s.lags = kept
		for _, t := range s.trials[before:] {
			t.aside = true
		}
	}
	return err
}

// nonlinear keeps the lag models with a nonlinear kernel that were trained from the start.
func nonlinear(t *trial) bool { return !t.linear && !t.hidden && t.base == nil }

// vary tries variations of the best nonlinear trial, and reports whether one is clearly better.
func (s *search) vary(ctx context.Context, variations func(best candidate) []candidate) (improved bool, err error) {
	before := s.ranked(nonlinear)
	if len(before) == 0 || s.isLinear() {
		return false, nil
	}
	err = s.try(ctx, variations(before[0].candidate)...)
	return s.ranked(nonlinear)[0].loss() < worthwhile*before[0].loss(), err
}

// isNonlinear reports whether a nonlinear model leads those with lags. Until one does, little is spent on tuning them.
func (s *search) isNonlinear() bool {
	all := s.ranked(func(t *trial) bool { return !t.hidden })
	return len(all) > 0 && !all[0].linear
}

// isLinear reports whether a linear model leads all, though models with hidden states could have had curves.
func (s *search) isLinear() bool {
	all := s.ranked(func(*trial) bool { return true })
	return len(all) > 0 && all[0].linear && slices.ContainsFunc(all, func(t *trial) bool { return t.hidden })
}

// moveLags goes on to neighbouring lags for as long as that helps.
func (s *search) moveLags(ctx context.Context) error {
	for {
		improved := false
		for _, neighbours := range []func(lags.Orders) []lags.Orders{s.otherDelays, s.otherOrders, s.unequalOrders} {
			moved, err := s.vary(ctx, func(best candidate) (candidates []candidate) {
				for _, best.orders = range neighbours(best.orders) {
					candidates = append(candidates, best)
				}
				return candidates
			})
			if err != nil || !s.isNonlinear() {
				return err
			}
			improved = improved || moved
		}
		if !improved {
			return nil
		}
	}
}

// otherDelays starts the inputs' lags one step earlier, and with no delay: a nonlinear effect can come
// before any that a linear model sees.
func (s *search) otherDelays(o lags.Orders) []lags.Orders {
	earlier, prompt := o, o
	earlier.NB++
	for input, delay := range o.Delays {
		earlier, prompt = earlier.WithDelay(input, delay-1), prompt.WithDelay(input, min(delay, 1))
		prompt.NB = max(prompt.NB, o.NB+delay-1)
	}
	return []lags.Orders{earlier, prompt}
}

func (s *search) otherOrders(o lags.Orders) []lags.Orders {
	return []lags.Orders{o.WithCounts(s.next(o.NA, 1), s.next(o.NB, 1)), o.WithCounts(s.next(o.NA, -1), s.next(o.NB, -1))}
}

func (s *search) unequalOrders(o lags.Orders) []lags.Orders {
	return []lags.Orders{o.WithCounts(o.NA, s.next(o.NB, 2)), o.WithCounts(s.next(o.NA, 2), o.NB)}
}

// next returns the order that is some places above or below n in the list.
func (s *search) next(n, places int) int {
	list := s.engine.Defaults.Orders
	i, _ := slices.BinarySearch(list, n)
	return list[min(max(i+places, 0), len(list)-1)]
}

func (s *search) otherKernels(ctx context.Context) error {
	_, err := s.vary(ctx, func(best candidate) (candidates []candidate) {
		for _, best.kernel = range s.menu.kernels {
			candidates = append(candidates, best)
		}
		return candidates
	})
	return err
}

// simplify tries the best kernel with a nonlinear part that reads fewer regressors, and with weaker ones.
func (s *search) simplify(ctx context.Context) error {
	trials := s.ranked(nonlinear)
	if len(trials) == 0 || len(s.menu.strengths) == 0 || s.isLinear() {
		return nil
	}
	best, installed := trials[0], s.engine.Plugins.Components(sdk.KindKernel)
	candidates := slices.Repeat([]candidate{best.candidate}, 1+len(s.menu.strengths))
	candidates[0].narrow, candidates[0].kernel = true, narrowed(installed, best.kernel, best.structure.Layout, s.record.Signals)
	for i, strength := range s.menu.strengths {
		candidates[1+i].kernel = weakened(installed, best.kernel, strength*s.linear.residual)
	}
	return s.try(ctx, candidates...)
}

// addInducing goes up the list of counts for as long as that helps.
func (s *search) addInducing(ctx context.Context) error {
	if !s.isNonlinear() || s.ranked(nonlinear)[0].narrow {
		return nil
	}
	for _, count := range s.menu.inducing[1:] {
		improved, err := s.vary(ctx, func(best candidate) []candidate {
			best.inducing = count
			return []candidate{best}
		})
		if err != nil || !improved {
			return err
		}
	}
	return nil
}

// refine tries the approximations that go on from a trained model, on the best one with output lags. Hidden states
// are trained on free runs already, so beside them it must be nonlinear and lead.
func (s *search) refine(ctx context.Context) error {
	all, lagged := s.ranked(func(*trial) bool { return true }), s.ranked(func(t *trial) bool { return t.structure.Layout.FeedsBack() })
	if s.predictive || len(lagged) == 0 || len(s.menu.hidden) > 0 && (lagged[0].linear || lagged[0] != all[0]) {
		return nil
	}
	var candidates []candidate
	for _, refinement := range s.menu.refinements {
		c := lagged[0].candidate
		c.base, c.approximation = lagged[0], refinement.Text
		candidates = append(candidates, c)
	}
	return s.try(ctx, candidates...)
}
