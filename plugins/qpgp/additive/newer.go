package additive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// searched returns the time up to which the values have been searched for terms.
func (m *Model) searched() int { return max(m.Rows, m.revisedTo) }

// reading returns the model with members that can follow some values. One whose scale cannot show the last has no say,
// if another's can. One that was fitted to a constant takes its spread from them, and the rest from the priors.
func (m *Model) reading(values []float64) *Model {
	if len(values) == 0 {
		return m
	}
	own := *m
	own.Members = slices.DeleteFunc(slices.Clone(m.Members), func(member Member) bool {
		return math.IsNaN(member.forward(values[len(values)-1]))
	})
	if len(own.Members) == 0 {
		return m
	}
	for i := range own.Members {
		if member := &own.Members[i]; member.Spread == 0 {
			member.Spread = math.Sqrt(stat.MomentAbout(2, values, member.Centre, nil))
			member.Params, member.Scale = natural(m.priors(), make([]float64, len(member.Params))), firstScale
			member.Priors = slices.Clone(member.Priors)
			member.Priors[constantBlock] = vagueVariance / firstScale
			member.Priors[slopeBlock] = math.Exp(member.Params[slopeVariance])
		}
	}
	return &own
}

// revised returns the model with the outliers, steps, spells and rushes of the values that came after its fit. The
// search is that of a fit, on the first member, with the covariance as it is.
func (m *Model) revised(d Data) (*Model, error) {
	if d.Start+len(d.Values) <= m.Rows {
		return m, nil
	}
	if m = m.reading(observed(d.Values)); len(d.Values) < fewestForTerms || m.Lumpy || m.Members[0].Spread == 0 {
		return m, nil
	}
	own := *m
	own.revisedTo = d.Start + len(d.Values)
	if m.Launched {
		d = d.part(max(-d.Start, 0), len(d.Values))
	}
	g := newGrid(d, len(d.Values))
	r, err := own.prepare(d, g, 0)
	if err != nil {
		return nil, err
	}
	n := g.next[len(d.Values)]
	c := r.covariance(min(n, max(r.stretch(), leastMemory)+1))
	f, err := r.follow(&own.Members[0], c, d, 0)
	if err != nil {
		return nil, err
	}
	f.advance(n)
	columns, _ := flatten(r.blocks, f.Priors)
	for j, column := range columns {
		vec.Axpy(-f.Beta[j], column, f.Filled)
	}
	p := own.newPass(d, g.points(n), f.Filled, stationary.NewPrecision(c.Total, n))
	p.first = g.next[max(m.Rows-d.Start, 0)]
	// The scale is that of the training rows, which count once more.
	p.squares = f.Scale*float64(f.Observed) + vec.Dot(p.pull, f.Filled)
	p.freedom = float64(f.Observed + len(observed(f.y)))
	p.stockEvents()
	for i, b := range r.blocks[:trendBlocks] {
		p.know(b.columns, f.Priors[i])
	}
	sizes := p.run()

	own.Members = slices.Clone(m.Members)
	for i := range own.Members {
		member := &own.Members[i]
		var priors []float64
		for _, t := range own.Terms[len(m.Terms):] {
			priors = append(priors, sizes[t]*sizes[t]/member.Scale)
		}
		member.Priors = slices.Insert(slices.Clone(member.Priors), trendBlocks+len(m.Terms), priors...)
	}
	return &own, nil
}
