package statespace

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/parallel"
)

// orders are the numbers of states to try.
var orders = []int{1, 2, 3, 4, 5, 6, 8, 12, 16, 24}

// depths returns how far the subspace estimates of an order look back and ahead.
func (s *search) depths(order int) []int {
	outputs := s.shape.outputs
	return []int{(order+outputs-1)/outputs + 2, max(16, 2*order/outputs+8), max(40, 2*order/outputs+9)}
}

// linearModels returns the best linear model of each order, going up until two in a row gain nothing. Spare workers
// start on the next orders, whose work counts only if they turn out to be needed.
func (s *search) linearModels(ctx context.Context) (all []model, err error) {
	tried := orders
	if n := states.In(s.req.Options); n > 0 {
		tried = []int{n}
	}
	spaces := map[int]func() *subspace{}
	for _, n := range tried {
		for _, depth := range s.depths(n) {
			spaces[depth] = sync.OnceValue(func() *subspace { return newSubspace(s.pieces, depth, slices.Max(tried)) })
		}
	}
	ahead, enough := context.WithCancel(ctx)
	defer enough()
	searches, found := make([]search, len(tried)), make([][]model, len(tried))
	least, misses := math.Inf(1), 0
	err = parallel.Ordered(ahead, len(s.pool)/len(s.depths(1)), len(tried), func(_, i int) (err error) {
		searches[i] = *s
		searches[i].problem = s.over(s.pieces)
		searches[i].share = s.share
		found[i], err = searches[i].linearModel(ahead, tried[i], spaces)
		return err
	}, func(_, i int) {
		if ahead.Err() != nil {
			return
		}
		s.work.Add(searches[i].work.Load())
		for _, m := range found[i] {
			if all, misses = append(all, m), misses+1; m.score < least {
				least, misses = m.score-s.observations()*math.Log(1.05), 0
			}
			if m.states >= 8 && misses >= 2 || m.states >= 12 && misses >= 1 {
				enough()
			}
		}
		if next := tried[min(i+1, len(tried)-1)]; len(all) > 0 && s.shapeOf(next).linear() > mostLinear {
			enough()
		}
	})
	if err != nil && (ahead.Err() == nil || ctx.Err() != nil) {
		return nil, err
	}
	if len(all) == 0 {
		return nil, errTooFewRows
	}
	s.learnMemory(ranked(all)[0])
	return s.each(ctx, all, func(k *kernel.Evaluator, m model) (model, error) { return s.refined(ctx, k, m, 0, 2) })
}

func (s *search) shapeOf(order int) shape {
	of := s.shape
	of.states = order
	return of
}

// linearModel returns the best model of an order, or none if all its starts fail. spaces is by depth.
func (s *search) linearModel(ctx context.Context, order int, spaces map[int]func() *subspace) ([]model, error) {
	var starts []model
	for _, depth := range s.depths(order) {
		if space := spaces[depth](); space != nil && ctx.Err() == nil {
			m, noise := space.model(s.shapeOf(order))
			starts = append(starts, s.started(m, space.states.Slice(0, space.states.Rows, 0, order), noise))
		}
	}
	starts, err := s.trainEach(ctx, starts, min(8, 32/order+1))
	if err != nil || len(starts) == 0 {
		return nil, err
	}
	return []model{s.train(ctx, starts[0], min(25, 200/order))}, nil
}
