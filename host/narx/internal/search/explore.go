package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
)

// explore spends the budget: on the first candidates and then, unless a favourite forecasts as well as any, on the
// further ones and on variations of the best lag model.
func (s *search) explore(ctx context.Context) error {
	candidates := s.first
	if s.linear.unstable {
		candidates = slices.Concat(candidates, s.unstable)
	}
	var trials []*trial
	for _, c := range candidates {
		trials = append(trials, s.firstTrials(c)...)
	}
	if err := s.try(ctx, trials); err != nil {
		return err
	}
	if s.favourite = s.mostEvident(); s.stands(priors.Worthwhile) {
		return nil
	}
	trials = nil
	for _, c := range s.further {
		alike := func(t *trial) bool { return t.hidden() == c.hidden() }
		unbiased := !s.linear.unstable && !s.Tight
		if !slices.ContainsFunc(s.trials, alike) || c.hidden() && unbiased && s.near(priors.Clear, alike) != nil {
			trials = append(trials, s.firstTrials(c)...)
		}
	}
	err := s.try(ctx, trials)
	for before := math.Inf(1); err == nil && !s.stands(priors.Clear-priors.Contending); {
		best := s.near(priors.Contending, func(t *trial) bool { return !t.hidden() && t.base == nil })
		if best == nil || best.score > before-priors.Worthwhile {
			break
		}
		before, err = best.score, s.try(ctx, s.variations(ctx, best))
	}
	return err
}

func (s *search) try(ctx context.Context, trials []*trial) error {
	trials, err := s.train(ctx, trials)
	if err != nil {
		return err
	}
	return s.judge(ctx, trials)
}

// near returns the best trial of some kind, if it scores within a margin of the best of all.
func (s *search) near(margin float64, kind func(*trial) bool) *trial {
	ranked := s.ranked()
	if i := slices.IndexFunc(ranked, kind); i >= 0 && ranked[i].score <= ranked[0].score+margin {
		return ranked[i]
	}
	return nil
}

// mostEvident returns the first trial with an evidence, unless another's is decisively greater. Evidence weighs each
// structure fairly, whereas held-out rows flatter one that all rows chose, and under feedback the controller's inverse.
func (s *search) mostEvident() *trial {
	trials := slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool { return t.evidence == nil || !t.scored() })
	beats := func(t *trial) bool { return *t.evidence > *trials[0].evidence+priors.Decisive }
	if len(trials) == 0 || !s.stacks || slices.ContainsFunc(trials, beats) {
		return nil
	}
	return trials[0]
}

// stands reports whether there is a favourite, and no trial scores better by more than a margin.
func (s *search) stands(margin float64) bool {
	return s.near(margin, func(t *trial) bool { return t == s.favourite }) != nil
}

// firstTrials returns a candidate with the lags that linear models suggest and, if it is nonlinear, the usual ones.
func (s *search) firstTrials(c candidate) []*trial {
	t := &trial{candidate: c, orders: s.linear.orders, linear: s.isLinear(c.kernel)}
	t.structure = Structure{
		Kernel: c.kernel, Approximation: c.approximation,
		Inducing: cmp.Or(s.Inducing, s.engine.Defaults.SearchInducing[0]), Jitter: cmp.Or(s.Jitter, s.jitter()),
	}
	switch {
	case c.info.Has(sdk.Delays):
		t.structure.Layout = s.Lags.HiddenLayout(make([]int, s.record.Inputs))
		t.structure.LongestLag = s.validation.Lead - 1
	case c.hidden():
		t.structure.Layout, t.structure.Alternatives = s.Lags.HiddenLayout(s.linear.deadTimes), priors.Alternatives
	case t.linear:
		if t = s.withOrders(t, t.orders); s.Inducing == 0 { // They must span the regressors.
			t.structure.Inducing = max(t.structure.Inducing, 3*t.structure.Layout.Dim()/2)
		}
	default:
		long := min(t.orders.NA, max(priors.FirstRegressors/len(s.record.Signals), 1))
		usual := s.withOrders(t, t.orders.Prompt(lags.PlainOrder))
		return []*trial{usual, s.withOrders(t, t.orders.WithCounts(long, long))}
	}
	return []*trial{t}
}

// isLinear reports whether a kernel has nothing to learn but variances, as that of a linear model has.
func (s *search) isLinear(k expr.Kernel) bool {
	shapes := func(p sdk.Parameter) bool { return p.Role != sdk.RoleVariance }
	for _, info := range s.engine.Plugins.Components(sdk.KindKernel) {
		uses := func(term expr.Call) bool { return strings.EqualFold(term.Name, info.Name) }
		if slices.ContainsFunc(k.Terms, uses) && slices.ContainsFunc(info.Parameters, shapes) {
			return false
		}
	}
	return len(k.Products) == len(k.Terms)
}

// jitter returns the first of the defaults' that is far below the error of a linear model, or else the last.
func (s *search) jitter() float64 {
	const far = 1e-4
	list := s.engine.Defaults.Jitters
	if i := slices.IndexFunc(list, func(j float64) bool { return j <= far*s.linear.residual }); i >= 0 {
		return list[i]
	}
	return list[len(list)-1]
}

// withOrders returns a new trial like one with lags, but for its orders.
func (s *search) withOrders(like *trial, o lags.Orders) *trial {
	t := &trial{candidate: like.candidate, structure: like.structure, linear: like.linear, orders: o}
	t.structure.Layout = s.Lags.LayoutOf(o)
	return t
}

// variations returns the neighbours of a lag model: other orders and, if it leads, more inducing inputs and the further
// candidates.
func (s *search) variations(ctx context.Context, best *trial) (all []*trial) {
	list := s.engine.Defaults.Orders
	next := func(n, places int) int {
		at, _ := slices.BinarySearch(list, n)
		return list[min(max(at+places, 0), len(list)-1)]
	}
	for _, places := range []int{1, 2, -2} {
		o := best.orders
		all = append(all, s.withOrders(best, o.WithCounts(next(o.NA, places), next(o.NB, places))))
	}
	if best != s.ranked()[0] {
		return all
	}
	counts := s.inducingCounts(ctx, best.approximation)
	more := func(count int) bool { return count > best.structure.Inducing }
	if i := slices.IndexFunc(counts, more); i >= 0 && !best.linear {
		t := s.withOrders(best, best.orders)
		t.structure.Inducing, all = counts[i], append(all, t)
	}
	for _, c := range s.further {
		t := s.withOrders(best, best.orders)
		otherKernel := c.ownKernel && c.kernel.Text != best.kernel.Text
		switch {
		case c.hidden():
			continue
		case c.approximation == best.approximation || otherKernel:
			t.candidate, t.linear = c, s.isLinear(c.kernel)
			t.structure.Approximation, t.structure.Kernel = c.approximation, c.kernel
		case best.linear && s.stacks: // A linear model with hidden states is trained on free runs already.
		case t.structure.Layout.FeedsBack() && !s.linear.unstable: // Another approximation goes on from it.
			t.approximation, t.info, t.structure.Approximation, t.base = c.approximation, c.info, c.approximation, best
		}
		all = append(all, t)
	}
	return all
}

// inducingCounts returns those that are open. There is one if the approximation states the same memory for few and for
// many.
func (s *search) inducingCounts(ctx context.Context, approximation string) []int {
	if s.Inducing > 0 {
		return []int{s.Inducing}
	}
	e, counts := s.engine, s.engine.Defaults.SearchInducing
	if remote, options, err := e.Component(ctx, sdk.KindApproximation, approximation); err == nil {
		req := sdk.SizeRequest{Job: e.Job(options), Rows: 1000, Dim: 1, Outputs: 1, Inducing: 10}
		few, errFew := remote.Size(ctx, req)
		req.Inducing = 100
		if many, errMany := remote.Size(ctx, req); errFew == nil && errMany == nil && few > 0 && few == many {
			return counts[:1]
		}
	}
	pairs := priors.InducingPairsPerRow * folds.Total(s.record.Segments())
	tooMany := func(count int) bool { return count != counts[0] && count*count > pairs }
	return slices.DeleteFunc(slices.Clone(counts), tooMany)
}

// untried returns the trials that are new, and that the rows support, as far as the budget goes.
func (s *search) untried(trials []*trial) (kept []*trial) {
	for _, t := range trials {
		same := func(other *trial) bool { return other.structure.equal(t.structure) }
		tried := slices.ContainsFunc(s.trials, same) || slices.ContainsFunc(kept, same)
		if !tried && s.spent()+len(kept) < s.Budget && (t.hidden() || s.admits(t.structure.Layout, t.linear)) {
			kept = append(kept, t)
		}
	}
	return kept
}

// admits reports whether the rows can support a layout.
func (s *search) admits(l sdk.Layout, linear bool) bool {
	most := min(s.validation.Rows/priors.RowsPerRegressor, priors.MostRegressors)
	if linear {
		most = min(s.validation.Rows/priors.RowsPerLinearRegressor, priors.MostLinearRegressors)
	}
	least := s.Lags.LayoutOf(s.Lags.Uniform(1)).Dim() + l.Outputs
	return l.Dim() > 0 && l.MaxLag() <= s.validation.Lead && l.Dim() <= max(least, most)
}

// spent counts the candidates that have been trained. Alternatives come with their best one.
func (s *search) spent() (count int) {
	for _, t := range s.trials {
		if !t.alternative {
			count++
		}
	}
	return count
}

func (s *search) report(ctx context.Context, done int) {
	sdk.Report(ctx, sdk.Progress{Stage: "choosing the structure", Done: int64(done), Total: int64(s.Budget) + 1})
}
