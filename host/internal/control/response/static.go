package response

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/ordered"
)

// staticCurves follows each member's steady state outwards from the operating point, over the input's
// training range and a tenth of it on each side. A curve has a gap where no stable one is found.
func (a *Analysis) staticCurves(ctx context.Context, input int) ([]Curve, error) {
	const points = 49
	c := a.Inputs[input]
	margin := cmp.Or(c.Max-c.Min, c.Spread()) / 10
	levels := floats.Span(make([]float64, points), c.Min-margin, c.Max+margin)
	first, _ := slices.BinarySearch(levels, a.U[input])
	p := newPools(len(a.Outputs), points)
	for _, b := range a.members {
		scratch := b.blankJacobians(b.states)
		for _, way := range []struct{ from, by int }{{first, 1}, {first - 1, -1}} {
			moving, u := b.clone(), slices.Clone(a.U)
			moving.jacobians = scratch
			for k := way.from; 0 <= k && k < points; k += way.by {
				u[input] = levels[k]
				if err := cmp.Or(ctx.Err(), moving.addSteady(p, k, u)); err != nil {
					return nil, err
				}
			}
		}
	}
	var curves []Curve
	for o, steady := range p.estimates() {
		curve := Curve{
			Input:  input,
			Output: o,
			X:      levels,
			Values: ordered.Map[Estimate]{{Name: "steady", Value: steady}},
		}
		for k, y := range steady.Value {
			const rounding = 1e-9 // of the levels at the very ends of the range
			inside := c.Min-rounding*margin <= levels[k] && levels[k] <= c.Max+rounding*margin
			curve.Outside = append(curve.Outside, !inside || a.Outputs[o].Outside(y))
		}
		curves = append(curves, curve)
	}
	return curves, nil
}

// addSteady moves every copy to its steady state under u, and pools the outputs there.
func (b *member) addSteady(p pools, point int, u []float64) error {
	before := b.v.Clone()
	b.hold(u)
	found, err := b.rest(b.Copies)
	for i := range found {
		y := slices.Clone(b.output(i))
		if _, positive := b.factor(i); !found[i] || !positive {
			floats.AddConst(math.NaN(), y)
			copy(b.v.Row(i), before.Row(i))
		}
		p.add(b, i, point, y)
	}
	return err
}
