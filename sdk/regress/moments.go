package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// chunk is the number of rows summed at a time, few enough to stay in the cache across lags.
const chunk = 1 << 14

// stretch is a range of times at which both y[t] and y[t−season] are known.
type stretch struct{ from, to int }

func findStretches(y []float64, season int) []stretch {
	var found []stretch
	from := season
	for t := season; t <= len(y); t++ {
		if t == len(y) || math.IsNaN(y[t]) || math.IsNaN(y[t-season]) {
			if t > from {
				found = append(found, stretch{from, t})
			}
			from = t + 1
		}
	}
	return found
}

func countRows(stretches []stretch, order int) int {
	rows := 0
	for _, s := range stretches {
		rows += max(0, s.to-s.from-order)
	}
	return rows
}

// moments are the sufficient statistics of a fit. Each matrix is indexed by two lags, 0 … order.
type moments struct {
	season, order int
	rows          float64
	now           *mat.Dense // Σ y[t−a]·y[t−b]
	cross         *mat.Dense // Σ y[t−a]·y[t−season−b]
	before        *mat.Dense // Σ y[t−season−a]·y[t−season−b]
}

func newMoments(y []float64, stretches []stretch, season, order int) *moments {
	square := func() *mat.Dense { return mat.NewDense(order+1, order+1, nil) }
	m := &moments{season, order, float64(countRows(stretches, order)), square(), square(), square()}
	for _, s := range stretches {
		for from := s.from; from+order < s.to; from += chunk {
			to := min(from+order+chunk, s.to)
			now, before := y[from:to], y[from-season:to-season]
			addProducts(m.now, now, now)
			if season > 0 {
				addProducts(m.cross, now, before)
				addProducts(m.before, before, before)
			}
		}
	}
	return m
}

// addProducts adds Σ u[t−a]·v[t−b] to each element of dst. Along a diagonal, each sum is the one
// before it with a term more at one end and a term less at the other.
func addProducts(dst *mat.Dense, u, v []float64) {
	raw := dst.RawMatrix()
	q, n := raw.Rows-1, len(u)
	symmetric := &u[0] == &v[0]
	for d := -q; d <= q; d++ {
		if symmetric && d < 0 {
			continue
		}
		a, b := max(0, -d), max(0, d)
		sum := floats.Dot(u[q-a:n-a], v[q-b:n-b])
		for {
			raw.Data[a*raw.Stride+b] += sum
			if symmetric && d > 0 {
				raw.Data[b*raw.Stride+a] += sum
			}
			if a, b = a+1, b+1; a > q || b > q {
				break
			}
			sum += u[q-a]*v[q-b] - u[n-a]*v[n-b]
		}
	}
}

// filtered returns Σ z[t−a]·z[t−b] for z[t] = y[t] − ω·y[t−season].
func (m *moments) filtered(omega float64, a, b int) float64 {
	return m.now.At(a, b) - omega*(m.cross.At(a, b)+m.cross.At(b, a)) + omega*omega*m.before.At(a, b)
}
