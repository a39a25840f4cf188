package retain

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// pageRows is the number of factor rows that are allocated together. Pages never move, so a factor
// grows without being copied.
const pageRows = 16

// Set holds the points that one trajectory has retained in a run, oldest first.
type Set struct {
	inducing, dim int
	jitter        float64
	v             []float64 // the trajectory's whitened inducing values

	// Row i of the pages is row i of [A_p L_p], where L_p·L_pᵀ = K(X_p, X_p) − A_p·A_pᵀ + jitter·I.
	// The retained values are A_p·v + L_p·e.
	pages       []linalg.Matrix
	innovations []float64 // e
	points      []float64 // X_p
	steps       []int
	variances   []float64

	precisions []float64 // the diagonal of (L_p·L_pᵀ)⁻¹ for the first points; empty until a rule asks
	downdates  int       // removals since the precisions were computed afresh
}

// Len returns the number of points.
func (s *Set) Len() int { return len(s.steps) }

// Point views the scaled regressors of point i.
func (s *Set) Point(i int) []float64 { return s.points[i*s.dim : (i+1)*s.dim] }

// Value returns the scaled latent value that was drawn at point i, to within rounding.
func (s *Set) Value(i int) float64 {
	row := s.row(i)
	return vec.Dot(row[:s.inducing], s.v) + vec.Dot(row[s.inducing:], s.innovations[:i+1])
}

// Step returns the step at which point i was retained.
func (s *Set) Step(i int) int { return s.steps[i] }

// Variance returns the conditional variance that point i had when it was retained.
// [Set.LeaveOneOut] returns the one that it has now.
func (s *Set) Variance(i int) float64 { return s.variances[i] }

// setBytes returns the size of a set: its pages, and its other slices at twice their length.
func setBytes(points, inducing, dim int) int64 {
	pages := int64(points+pageRows-1) / pageRows
	return 8 * pages * pageRows * (int64(inducing+2*(dim+4)) + (pages+1)*pageRows/2)
}

// reset empties the set, and keeps its memory for the next run.
func (s *Set) reset() {
	s.innovations, s.points, s.steps, s.variances = s.innovations[:0], s.points[:0], s.steps[:0], s.variances[:0]
	s.forgetPrecisions()
}

func (s *Set) row(i int) []float64 { return s.pages[i/pageRows].Row(i % pageRows)[:s.inducing+i+1] }

// solve turns x = [a, k(X_p, z)] into [a, b], where b = L_p⁻¹(k(X_p, z) − A_p·a).
func (s *Set) solve(x []float64) {
	for first := 0; first < s.Len(); first += pageRows {
		page, known := s.pages[first/pageRows], s.inducing+first
		b := x[known:min(known+pageRows, len(x))]
		linalg.Gemv(linalg.NoTrans, -1, page.Slice(0, len(b), 0, known), x[:known], 1, b)
		for i := range b {
			row := page.Row(i)[known:]
			b[i] = (b[i] - vec.Dot(row[:i], b[:i])) / row[i]
		}
	}
}

// add retains a candidate whose factor row is [a, b, pivot].
func (s *Set) add(c Candidate, a, b []float64, pivot, innovation float64) {
	n := s.Len()
	if n == len(s.pages)*pageRows {
		s.pages = append(s.pages, linalg.New(pageRows, s.inducing+n+pageRows))
	}
	row := s.row(n)
	copy(row, a)
	copy(row[s.inducing:], b)
	row[len(row)-1] = pivot
	s.innovations, s.points = append(s.innovations, innovation), append(s.points, c.Point...)
	s.steps, s.variances = append(s.steps, c.Step), append(s.variances, c.Variance)
}

// rotation is a Givens rotation of two neighbours.
type rotation struct{ cos, sin float64 }

func (r rotation) apply(x []float64) {
	x[0], x[1] = r.cos*x[0]+r.sin*x[1], r.cos*x[1]-r.sin*x[0]
}

// remove forgets point i in O(p²), and returns its scratch space for the next call.
//
// Without row i, each later row of L_p has one element above the diagonal. Rotations Q of neighbouring
// columns clear these, and with them the last column. Since L_p·e = (L_p·Q)(Qᵀe), the other retained
// values stay as they were if e is rotated alike and loses its last element.
func (s *Set) remove(i int, rotations []rotation) []rotation {
	s.removePrecision(i)
	rotations = rotations[:0]
	for r := i + 1; r < s.Len(); r++ {
		row := s.row(r)
		tail := row[s.inducing+i:]
		for j, q := range rotations {
			q.apply(tail[j:])
		}
		last := tail[len(rotations):]
		pivot := math.Hypot(last[0], last[1])
		q := rotation{last[0] / pivot, last[1] / pivot}
		last[0] = pivot
		copy(s.row(r-1), row)
		q.apply(s.innovations[r-1:])
		rotations = append(rotations, q)
	}
	s.innovations = s.innovations[:s.Len()-1]
	s.points = slices.Delete(s.points, i*s.dim, (i+1)*s.dim)
	s.steps, s.variances = slices.Delete(s.steps, i, i+1), slices.Delete(s.variances, i, i+1)
	return rotations
}
