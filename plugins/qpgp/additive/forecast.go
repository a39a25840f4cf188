package additive

import (
	"context"
)

// Forecast calls visit with the distribution of each point from each origin, given the points before
// that origin. The origins rise. The distribution is valid during the call.
func (m *Model) Forecast(
	ctx context.Context, d Data, origins []int, horizon int, visit func(i, lead int, y Distribution),
) error {
	from := max(origins[0]-Window, 0)
	d = m.own(d, from, origins[len(origins)-1])
	g, leads := newGrid(d, len(d.Values)+horizon), 0
	for _, origin := range origins {
		leads = max(leads, g.leads(origin-from, horizon))
	}
	m, err := m.revised(d.part(0, origins[0]-from))
	if err != nil {
		return err
	}
	r, err := m.start(ctx, d, g, origins[0]-from, leads)
	for i := 0; i < len(origins) && err == nil; i++ {
		r.ahead(origins[i]-from, horizon, func(lead int, y Distribution) { visit(i, lead, y) })
		err = ctx.Err()
	}
	return err
}

// ahead moves the members on to an origin, and forecasts from it.
func (r *run) ahead(origin, horizon int, visit func(lead int, y Distribution)) {
	type outlook struct {
		*follower
		means, variances []float64
	}
	var outlooks []outlook
	for _, f := range r.followers {
		if f.advance(r.grid.next[origin]); r.ready(f, origin) {
			means, variances := f.Forecast(r.grid.leads(origin, horizon))
			outlooks = append(outlooks, outlook{f, means, variances})
		}
	}
	members := make([]gaussian, len(outlooks))
	for h := range horizon {
		slot := r.grid.lead(origin, origin+h)
		for i, o := range outlooks {
			members[i] = o.scaled(slot, o.means[slot], o.variances[slot])
		}
		visit(h, r.distribution(members))
	}
}

// Predict calls visit with the distribution of each point, given those before it.
func (m *Model) Predict(ctx context.Context, d Data, visit func(i int, y Distribution)) error {
	// Each window but the first starts with a stretch in which the filters settle.
	for done := 0; done < len(d.Values); {
		from, settled := max(done-Window/8, 0), done
		err := m.predict(ctx, m.own(d, from, from+Window), func(i int, y Distribution) {
			if from+i >= settled {
				visit(from+i, y)
			}
		})
		if done = from + Window; err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) predict(ctx context.Context, d Data, visit func(i int, y Distribution)) error {
	g := newGrid(d, len(d.Values))
	r, err := m.start(ctx, d, g, 0, 1)
	var members []gaussian
	for i := 0; i < len(d.Values) && err == nil; i++ {
		if g.next[i+1] == g.next[i] { // The clocks have gone back, and the point has no slot of its own.
			r.ahead(i, 1, func(_ int, y Distribution) { visit(i, y) })
			continue
		}
		members = members[:0]
		for _, f := range r.followers {
			if last := f.advance(g.next[i+1]); r.ready(f, i) {
				members = append(members, last)
			}
		}
		visit(i, r.distribution(members))
		err = ctx.Err()
	}
	return err
}
