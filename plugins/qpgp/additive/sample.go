package additive

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Sample draws count paths that continue the data, or that start afresh if it has no values.
//
// Each point has the distribution that Forecast gives. The points of a path depend on each other as
// the errors of the members do.
func (m *Model) Sample(ctx context.Context, d Data, steps, count int, key sdk.Key) (linalg.Matrix, error) {
	sources := make([]*rand.Rand, count)
	for i := range sources {
		sources[i] = key.With(i).Rand()
	}
	d = m.own(d, len(d.Values)-Window, len(d.Values))
	origin := len(d.Values)
	g := newGrid(d, origin+steps)
	if origin == 0 {
		return m.afresh(d, g, sources)
	}
	leads, paths := g.leads(origin, steps), linalg.New(count, steps)
	m, err := m.revised(d)
	if err != nil {
		return paths, err
	}
	r, err := m.start(ctx, d, g, origin, leads)
	if err != nil {
		return paths, err
	}
	r.drawScores(paths, origin, sources)
	r.ahead(origin, steps, func(h int, y Distribution) {
		for i := range count {
			paths.Set(i, h, y.At(paths.At(i, h)))
		}
	})
	return paths, ctx.Err()
}

// drawScores sets each path to the standardised errors of one member, which it draws by weight.
func (r *run) drawScores(paths linalg.Matrix, origin int, sources []*rand.Rand) {
	chosen, weights := make([]*follower, len(sources)), 0.0
	for _, f := range r.followers {
		if f.advance(r.grid.next[origin]); r.ready(f, origin) {
			weights += f.Weight
			for i, source := range sources {
				if source.Float64()*weights < f.Weight {
					chosen[i] = f
				}
			}
		}
	}
	leads := r.grid.leads(origin, paths.Cols)
	for _, f := range r.followers {
		var rows []int
		var own []*rand.Rand
		for i := range sources {
			if chosen[i] == f {
				rows, own = append(rows, i), append(own, sources[i])
			}
		}
		errors := f.Deviations(leads, own)
		_, variances := f.Forecast(leads)
		for j, i := range rows {
			for h := range paths.Cols {
				slot := r.grid.lead(origin, origin+h)
				paths.Set(i, h, errors.At(j, slot)/math.Sqrt(variances[slot]))
			}
		}
	}
}

// afresh draws the first member's stationary terms anew, round its fitted regressors. A path starts
// at the level at which the training series did.
func (m *Model) afresh(d Data, g grid, sources []*rand.Rand) (linalg.Matrix, error) {
	paths, member, opening := linalg.New(len(sources), len(g.slots)), m.Members[0], int(m.Short)
	slots := max(g.leads(0, paths.Cols), opening)
	r, err := m.prepare(d, g, slots)
	if err != nil {
		return paths, err
	}
	noise, err := m.noise(member.Params, slots, sources)
	if err != nil {
		return paths, err
	}
	columns, _ := flatten(r.blocks, member.Priors)
	course := make([]float64, slots)
	for j, beta := range m.Course[:min(len(m.Course), len(columns))] {
		vec.Axpy(beta, columns[j], course)
	}
	for i := range sources {
		start := stat.Mean(noise.Row(i)[:opening], nil)
		for h, slot := range g.slots {
			paths.Set(i, h, r.shown(member.back(course[slot]+math.Sqrt(member.Scale)*(noise.At(i, slot)-start))))
		}
	}
	return paths, nil
}

// noise draws the sum of the stationary terms from each source, at a scale of 1.
func (s *Structure) noise(params []float64, points int, sources []*rand.Rand) (linalg.Matrix, error) {
	c := s.covariance(min(points, s.memory()+1))
	if err := c.set(params); err != nil {
		return linalg.Matrix{}, err
	}
	filter := stationary.NewFilter(stationary.Regression{Covariance: c.Total}, nil, points)
	return filter.Deviations(points, sources), nil
}
