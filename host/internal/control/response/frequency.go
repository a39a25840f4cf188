package response

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// frequencies returns those to draw, in radians a row: up to Nyquist's from well below the slowest pole,
// with that of each resonance among them.
func (a *Analysis) frequencies() []float64 {
	const points = 200
	lowest := 0.01
	var resonances []float64
	for _, p := range a.Poles {
		lowest = min(lowest, max(0.05/timeConstant(p), 1/float64(a.Rows)))
		if angle := cmplx.Phase(p); angle > lowest && angle < math.Pi {
			resonances = append(resonances, angle)
		}
	}
	return slices.Sorted(slices.Values(append(floats.LogSpan(make([]float64, points), lowest, math.Pi), resonances...)))
}

// frequencyCurves returns the magnitude, and the phase in degrees, of H(e^iω).
func (a *Analysis) frequencyCurves(ctx context.Context) ([]Curve, error) {
	omegas := a.frequencies()
	blank := func() [][]complex128 { return newComplex(len(omegas), len(a.Inputs)*len(a.Outputs)) }
	mean, drawn := blank(), [][][]complex128(nil)
	points := make([]complex128, len(omegas))
	for k, omega := range omegas {
		points[k] = complex(0, omega)
	}
	for _, b := range a.members {
		on := b.gridOf(points)
		for i := range b.Copies {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if i == 0 {
				b.addTransfer(mean, i, on, b.Weight)
			} else if b.usable[i] {
				drawn = append(drawn, blank())
				b.addTransfer(drawn[len(drawn)-1], i, on, 1)
			}
		}
	}
	var curves []Curve
	for pair := range mean[0] {
		c := Curve{Input: pair / len(a.Outputs), Output: pair % len(a.Outputs)}
		polar, whole := newPools(2, len(omegas)), &member{System: model.System{Weight: 1}}
		// Unwrapping needs small steps, so the phase that the least lag accounts for is set aside.
		lag, phase := float64(a.leastLag(c.Input)), 0.0
		for k, omega := range omegas {
			h := mean[k][pair]
			phase += math.Remainder(cmplx.Phase(h)+omega*lag-phase, 2*math.Pi)
			for i, version := range append([][][]complex128{mean}, drawn...) {
				own := version[k][pair]
				degrees := (phase - omega*lag + cmplx.Phase(own*cmplx.Conj(h))) * 180 / math.Pi
				polar.add(whole, i, k, []float64{cmplx.Abs(own), degrees})
			}
			// A cycle longer than the training data has never been seen whole.
			c.X, c.Outside = append(c.X, omega/a.Interval), append(c.Outside, omega*float64(a.Rows) < 2*math.Pi)
		}
		both := polar.estimates()
		c.Values = ordered.Map[Estimate]{{Name: "magnitude", Value: both[0]}, {Name: "phase", Value: both[1]}}
		curves = append(curves, c)
	}
	return curves, nil
}

func (a *Analysis) leastLag(input int) int {
	var lags []int
	for _, b := range a.members {
		for _, r := range b.Reads {
			if r.Column == input {
				lags = append(lags, r.Lag)
			}
		}
	}
	if len(lags) == 0 {
		return 0
	}
	return slices.Min(lags)
}

func newComplex(rows, cols int) [][]complex128 {
	m := make([][]complex128, rows)
	for i := range m {
		m[i] = make([]complex128, cols)
	}
	return m
}

// grid holds points z, and z^−lag for each of a member's reads.
type grid struct {
	z      []complex128
	delays [][]complex128
}

// gridOf takes points s = log z.
func (b *member) gridOf(points []complex128) grid {
	g := grid{z: delays(points, -1)}
	for _, read := range b.Reads {
		g.delays = append(g.delays, delays(points, read.Lag))
	}
	return g
}

// delays returns exp(−lag·s) at each point.
func delays(points []complex128, lag int) []complex128 {
	all := make([]complex128, len(points))
	for k, s := range points {
		all[k] = cmplx.Exp(s * complex(-float64(lag), 0))
	}
	return all
}

// addTransfer adds weight × one copy's transfer function to h, frequencies × (input, output):
//
//	H(z) = Σ_lags (C·(zI − A)⁻¹·B + D)·z^−lag.
//
// With A in Hessenberg form, each frequency costs states² instead of states³ (Laub, 1981).
func (b *member) addTransfer(h [][]complex128, i int, on grid, weight float64) {
	n, inputs, j := b.states, len(b.inputs), hessenberg(b.jacobians[i], b.states)
	work := newComplex(j.Rows, n+inputs) // [zI − A, B(z); −C, D(z)]
	for k, z := range on.z {
		for r, row := range work {
			clear(row)
			for c, v := range j.Row(r)[:n] {
				row[c] = complex(-v, 0)
			}
			if r < n {
				row[r] += z
			}
		}
		for c, read := range b.Reads {
			delay := on.delays[c][k]
			for r, row := range work {
				row[n+read.Column] += complex(j.At(r, n+c), 0) * delay
			}
		}
		eliminate(work, n)
		for o, row := range work[n:] {
			for input, v := range row[n:] {
				h[k][input*b.outputs+o] += complex(weight, 0) * v
			}
		}
	}
}

// eliminate clears the first n columns of [T, B; −C, D] below the diagonal, where T is upper Hessenberg.
// That leaves the Schur complement D + C·T⁻¹·B in the last block.
func eliminate(m [][]complex128, n int) {
	size := func(v complex128) float64 { return math.Abs(real(v)) + math.Abs(imag(v)) }
	for c := range n {
		if c+1 < n && size(m[c+1][c]) > size(m[c][c]) {
			m[c], m[c+1] = m[c+1], m[c]
		}
		for r := c + 1; r < len(m); r++ {
			if (r <= c+1 || r >= n) && m[r][c] != 0 {
				cmplxs.AddScaled(m[r][c:], -m[r][c]/m[c][c], m[c][c:])
			}
		}
	}
}

// hessenberg returns [A B; C D] in the orthogonal basis that makes A, n × n, upper Hessenberg.
func hessenberg(j linalg.Matrix, n int) linalg.Matrix {
	if n < 3 {
		return j
	}
	q, tau, work := j.Slice(0, n, 0, n).Clone(), make([]float64, n-1), make([]float64, 64*n)
	var lapack gonum.Implementation
	lapack.Dgehrd(n, 0, n-1, q.Data, q.Stride, tau, work, len(work))
	lapack.Dorghr(n, 0, n-1, q.Data, q.Stride, tau, work, len(work))
	turned := j.Clone()
	turned.Slice(0, n, 0, j.Cols).Dense().Mul(q.Dense().T(), j.Slice(0, n, 0, j.Cols).Dense())
	turned.Slice(0, j.Rows, 0, n).Dense().Mul(turned.Slice(0, j.Rows, 0, n).Clone().Dense(), q.Dense())
	return turned
}
