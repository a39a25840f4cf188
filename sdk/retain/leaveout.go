package retain

import (
	"slices"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// LeaveOneOut returns the variance of the latent value at point i, given the inducing values and all the
// other points now retained. It is on the scale of [Candidate.Variance], and the point with the least is the
// one that the others imply best.
//
// Once a rule has asked, each change to a set of p points costs a further O(p²), as a step does.
func (s *Set) LeaveOneOut(i int) float64 {
	s.completePrecisions()
	return max(1/s.precisions[i]-s.jitter, 0) // Rasmussen and Williams (2006), equation 5.12
}

// completePrecisions takes in the points that were added since it last ran. Element j of the diagonal of
// (L_p·L_pᵀ)⁻¹ is the sum of squares of column j of L_p⁻¹, and a new point only adds a row to that inverse.
func (s *Set) completePrecisions() {
	for n := len(s.precisions); n < s.Len(); n++ {
		row := make([]float64, n+1)
		row[n] = 1
		s.solveTransposed(row)
		s.precisions = append(s.precisions, 0)
		for j, v := range row {
			s.precisions[j] += v * v
		}
	}
}

// removePrecision prepares for the removal of point i: with c the column i of (L_p·L_pᵀ)⁻¹, element j of
// the diagonal loses c_j²/c_i. Subtraction loses digits, so the precisions are dropped, to be computed
// afresh, where it cancels nearly all, and after as many removals as there are points.
func (s *Set) removePrecision(i int) {
	const leastShare = 1e-4
	if s.downdates++; len(s.precisions) == 0 || s.downdates > s.Len() {
		s.forgetPrecisions()
		return
	}
	s.completePrecisions()
	c := make([]float64, s.Len())
	c[i] = 1
	for r := i; r < len(c); r++ {
		row := s.row(r)[s.inducing:]
		c[r] = (c[r] - vec.Dot(row[i:r], c[i:r])) / row[r]
	}
	s.solveTransposed(c)
	for j, before := range s.precisions {
		if s.precisions[j] -= c[j] * c[j] / c[i]; j != i && s.precisions[j] < leastShare*before {
			s.forgetPrecisions()
			return
		}
	}
	s.precisions = slices.Delete(s.precisions, i, i+1)
}

func (s *Set) forgetPrecisions() { s.precisions, s.downdates = s.precisions[:0], 0 }

// solveTransposed replaces x by L⁻ᵀx, where L is the factor of the first len(x) points.
func (s *Set) solveTransposed(x []float64) {
	for r := len(x) - 1; r >= 0; r-- {
		row := s.row(r)[s.inducing:]
		x[r] /= row[r]
		vec.Axpy(-x[r], row[:r], x[:r])
	}
}
