package additive

import (
	"context"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// parts gathers terms by the component that they belong to, in the order in which those first come.
type parts []sdk.Part

// of returns the values of a component, which are zeros at first.
func (p *parts) of(name string, length int) []float64 {
	i := slices.IndexFunc(*p, func(part sdk.Part) bool { return part.Name == name })
	if i < 0 {
		i, *p = len(*p), append(*p, sdk.Part{Name: name, Values: make([]float64, length)})
	}
	return (*p)[i].Values
}

// Decompose splits the data into components, averaged over the members that read all of it. On a
// transformed scale, a component is what it adds to the components before it.
func (m *Model) Decompose(ctx context.Context, d Data) (sdk.Decomposition, error) {
	var sums parts
	first := 0
	if m.Launched {
		first = max(m.Skipped-d.Start, 0)
	}
	for end := len(d.Values); end > first; end -= Window {
		from := max(end-Window, first)
		// The first window is as long as the others, and gives only the points that they do not.
		own, err := m.decompose(ctx, m.own(d, from, from+Window))
		if err != nil {
			return sdk.Decomposition{}, err
		}
		for _, part := range own {
			copy(sums.of(part.Name, len(d.Values))[from:end], part.Values)
		}
	}
	d = m.own(d, 0, len(d.Values))
	all := sdk.Decomposition{Parts: sums}
	for _, o := range m.Outliers {
		if o.isIn(d) {
			all.Outliers = append(all.Outliers, o.Time-d.Start)
		}
	}
	for _, t := range m.Terms {
		if i := t.At - d.Start; t.Kind == step && i >= 0 && i < len(d.Values) {
			all.Breaks = append(all.Breaks, i)
		}
	}
	slices.Sort(all.Outliers)
	slices.Sort(all.Breaks)
	return all, nil
}

func (m *Model) decompose(ctx context.Context, d Data) (sums parts, err error) {
	g := newGrid(d, len(d.Values))
	r, err := m.prepare(d, g, 0)
	if err != nil {
		return nil, err
	}
	var weights float64
	for i := range m.Members {
		member := &m.Members[i]
		if member.From > 0 {
			continue
		}
		own, err := r.smooth(ctx, member, d)
		if err != nil {
			return nil, err
		}
		total, before := make([]float64, len(d.Values)), make([]float64, len(d.Values))
		for _, part := range own {
			sum := sums.of(part.Name, len(d.Values))
			for t, slot := range g.slots {
				total[t] += part.Values[slot]
				after := member.back(total[t])
				sum[t], before[t] = sum[t]+member.Weight*(after-before[t]), after
			}
		}
		weights += member.Weight
	}
	for _, part := range sums {
		vec.Scale(part.Values, 1/weights, part.Values)
	}
	return sums, nil
}

// smooth returns the mean of each component but the residual, given all slots, on the member's scale.
func (r *run) smooth(ctx context.Context, member *Member, d Data) (parts, error) {
	n := r.grid.next[len(d.Values)]
	span := min(n, r.memory()+1)
	c := r.covariance(span)
	f, err := r.follow(member, c, d, 0)
	if err != nil {
		return nil, err
	}
	f.advance(n)
	var own parts
	for _, t := range c.terms {
		if t.component != residual {
			own.of(t.component, n)
		}
	}
	rest, beta := f.Filled, f.Beta
	for _, b := range r.blocks {
		for j, column := range b.columns {
			vec.Axpy(beta[j], column, own.of(b.component, n))
			vec.Axpy(-beta[j], column, rest)
		}
		beta = beta[len(b.columns):]
	}
	// A term with the covariance K has the mean K·Q·rest. Spans overlap by half, and each gives its middle.
	q := stationary.NewPrecision(c.Total, span)
	for done := 0; done < n && ctx.Err() == nil; {
		start := min(max(done-span/4, 0), n-span)
		end := start + span
		alpha := q.Times(rest[start:end])
		if end < n {
			end -= span / 4
		}
		for _, t := range c.terms {
			if t.component != residual {
				part := stationary.Toeplitz(t.values, alpha)[done-start : end-start]
				vec.Axpy(c.value(t.variance), part, own.of(t.component, n)[done:end])
			}
		}
		done = end
	}
	return own, ctx.Err()
}
