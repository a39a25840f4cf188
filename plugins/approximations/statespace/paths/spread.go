package paths

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/regress"
)

// A wiring's doubt is Gaussian in M, while the draws differ even in shape. So each draw is replaced by the small change
// of the reported routes that has most nearly its step responses, and the spread gets the second moments of those
// changes.

// direction is one way in which a route can change.
type direction struct {
	nudged *route
	most   float64 // standard deviation
}

func (r *route) directions() (all []direction) {
	for k := range r.taps {
		other := *r
		other.taps = slices.Clone(r.taps)
		other.taps[k] += nudge
		all = append(all, direction{&other, math.Inf(1)})
	}
	limits := [...]float64{logTime: mostTimeSpread, logDamping: mostDampingSpread, lead: mostLeadSpread, logBend: 0}
	for i, role := range r.roles() {
		most := limits[role]
		if most > 0 {
			other := *r
			other.values = slices.Clone(r.values)
			other.values[i] += nudge
			all = append(all, direction{&other, most})
		}
	}
	return all
}

// changes returns, for each draw, how far the route moves in each of its directions: draws × directions.
func (p *posterior) changes(r *route, directions []direction, gains []float64) linalg.Matrix {
	rows := p.horizon(r)
	own, slopes := r.step(rows), linalg.New(len(directions), rows)
	for i, d := range directions {
		vec.Scale(slopes.Row(i), 1/nudge, d.nudged.step(rows))
		vec.Axpy(-1/nudge, own, slopes.Row(i))
	}
	gram, pulls := linalg.New(slopes.Rows, slopes.Rows), linalg.New(len(p.draws), slopes.Rows)
	linalg.Syrk(linalg.NoTrans, 1, slopes, 0, gram)
	sizes := make([]float64, len(p.draws))
	for j, d := range p.draws {
		apart := d.paths[r.index].step(rows, r.lags)
		vec.Scale(apart, gains[j], apart)
		vec.Axpy(-1, own, apart)
		linalg.Gemv(linalg.NoTrans, 1, slopes, apart, 0, pulls.Row(j))
		sizes[j] = math.Sqrt(vec.Dot(apart, apart))
	}
	// A few wild draws lie outside any band, but would decide the second moments.
	widest := stat.Quantile(bandDraws, stat.Empirical, slices.Sorted(slices.Values(sizes)), nil)
	for j, size := range sizes {
		if size > widest {
			vec.Scale(pulls.Row(j), widest/size, pulls.Row(j))
		}
	}
	const least, tiny = 1e-6, 1e-12 // of a direction's own weight, and of all
	ridges := make([]float64, len(directions))
	for i := range ridges {
		ridges[i] = least*gram.At(i, i) + tiny*gram.Trace()
	}
	for {
		held, changes := gram.Clone(), pulls.Clone()
		for i, ridge := range ridges {
			held.Row(i)[i] += ridge
		}
		if regress.Solve(held, changes, tiny) != nil {
			return linalg.New(changes.Rows, changes.Cols)
		}
		within, columns := true, changes.Transposed()
		for i, d := range directions {
			if moves := columns.Row(i); vec.Dot(moves, moves) > d.most*d.most*float64(len(moves)) {
				ridges[i], within = 2*ridges[i], false
			}
		}
		if within {
			return changes
		}
	}
}

// horizon returns the rows in which most draws of a path settle.
func (p *posterior) horizon(r *route) int {
	const lags, most = 5, 0.9
	times := make([]float64, len(p.draws))
	for j, d := range p.draws {
		own := d.paths[r.index]
		if !own.acts() {
			own = r.path
		}
		filters, lag := own.filters()
		for _, f := range filters {
			if f.carry > 0 { // A swing outlasts its natural time.
				lag = max(lag, -2/math.Log(f.carry))
			}
		}
		times[j] = r.lags.of(own) + lags*(lag+1)
	}
	slices.Sort(times)
	return r.firstLag + len(r.taps) + int(min(times[int(most*float64(len(times)))], lags*float64(p.rows())))
}

// gains splits each draw's curve into a multiple of the route's source, and what is left: draws × terms. A straight
// route has nowhere to keep the rest, so it takes each curve's slope at one of the logged inputs.
func (p *posterior) gains(r *route, key sdk.Key) (gains []float64, left linalg.Matrix) {
	terms := r.input.terms
	gram, weighted := linalg.New(terms.Rows, terms.Rows), make([]float64, terms.Rows)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, terms, terms, 0, gram)
	linalg.Gemv(linalg.NoTrans, 1, gram.Slice(0, gram.Rows, 0, len(r.source)), r.source, 0, weighted)
	left, random := linalg.New(len(p.draws), terms.Rows), key.Rand()
	for j, d := range p.draws {
		c := left.Row(j)
		copy(c, d.of(r.index))
		if !r.curved {
			x := terms.At(0, random.IntN(terms.Cols)) + r.means[0]
			above, below := legendre(x+nudge), legendre(x-nudge)
			gains = append(gains, (vec.Dot(c, above[:])-vec.Dot(c, below[:]))/(2*nudge))
			continue
		}
		gains = append(gains, vec.Dot(c, weighted)/(vec.Dot(r.source, weighted)+math.SmallestNonzeroFloat64))
		vec.Axpy(-gains[j], r.source, c)
	}
	return gains, left
}

// rootOf returns a lower triangular root of the second moments of some draws, which are rows.
func rootOf(draws linalg.Matrix) linalg.Matrix {
	const rounding = 1e-10
	root := linalg.New(draws.Cols, draws.Cols)
	linalg.Syrk(linalg.Trans, 1/float64(draws.Rows), draws, 0, root)
	for i := range root.Rows {
		root.Row(i)[i] = root.At(i, i)*(1+rounding) + rounding*rounding*rounding
	}
	if linalg.Cholesky(root) != nil {
		root.Zero()
	}
	return root
}
