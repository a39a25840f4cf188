package signal

// This file follows a phase that wanders, by linearising the model about its posterior again and again
// (García-Fernández, Svensson and Särkkä, "Iterated posterior linearization smoother", 2017).

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/separable"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// follow takes some steps towards the posterior of the phase, from a course that is near it. It leaves the posterior
// of the course that it returns. A steady one stays as it is.
func (s *solver) follow(m *Model, r Record, c course, steps int) (course, error) {
	// A step is trusted for a part of the shortest wave that matters.
	farthest := 1 / float64(m.Harmonics+8)
	coefficients, waves := make([]float64, m.constantAt()), make([]float64, m.constantAt())
	for step := 0; ; step++ {
		if err := s.solve(m, r, c); err != nil || step == steps || c.phases == nil {
			return c, err
		}
		next := course{phases: slices.Clone(c.phases), slopes: make([]float64, len(c.phases))}
		about := m.steadyOf(r, c)
		if c.slopes != nil {
			var err error
			if next.doubts, err = s.doubts(m, about); err != nil {
				return c, err
			}
		}
		damping := 1.0
		if step > 1 { // Whole steps would swing to and fro round a sharp wave.
			damping = 0.6
		}
		s.posterior.Each(func(i int, earlier, later []float64) {
			seen := !math.IsNaN(r.Values[i])
			if c.slopes != nil {
				move := about.at(r.Times[i]) + about.departure(r.Times[i], earlier, later) - c.phases[i]
				if seen {
					move = max(min(move, farthest), -farthest)
				}
				next.phases[i] += damping * move
			}
			if seen {
				m.coefficients(coefficients, earlier, later)
				setWaves(waves, next.phases[i], next.doubtAt(i))
				next.slopes[i] = slope(coefficients, waves)
			}
		})
		c = next
	}
}

// withoutShape returns some of the latest rows as they would be if the shape were known, which leaves few states.
// After each it can put a point that asks for the phase.
func (s *solver) withoutShape(m *Model, about steady, from, to int, ask bool) (rates []float64, r separable.Rows) {
	first, each := m.constantAt(), 1
	if ask {
		each = 2
	}
	rates = m.rates(true)[first:]
	r.U, r.V = linalg.New(each*(to-from), len(rates)), linalg.New(each*(to-from), len(rates))
	for i := from; i < to; i++ {
		copy(r.U.Row(len(r.Times)), s.rows.U.Row(i)[first:])
		copy(r.V.Row(len(r.Times)), s.rows.V.Row(i)[first:])
		r.Times, r.Values = append(r.Times, s.rows.Times[i]), append(r.Values, s.rows.Values[i])
		r.Noise = append(r.Noise, s.rows.Noise[i])
		if ask {
			u, v := r.U.Row(len(r.Times)), r.V.Row(len(r.Times))
			about.setFactors(u, v, s.rows.Times[i], 1)
			r.Times = append(r.Times, s.rows.Times[i])
			r.Values = append(r.Values, math.NaN())
			r.Noise = append(r.Noise, 0)
		}
	}
	return rates, r
}

// doubts returns the variance of the phase at each of the latest rows.
func (s *solver) doubts(m *Model, about steady) ([]float64, error) {
	if err := s.small.Solve(s.withoutShape(m, about, 0, len(s.rows.Times), true)); err != nil {
		return nil, err
	}
	variances := s.small.Variances()
	for i := range s.rows.Times {
		variances[i] = variances[2*i+1]
	}
	return variances[:len(s.rows.Times)], nil
}

// A recount says how likely a gap is to hold a cycle fewer or more than a course gives it.
type recount struct {
	weights [3]float64
	shares  []float64 // of that cycle which have passed at each row of the gap
}

// recount weighs them for the rows from from to to, which have no values. To add k cycles to all later rows is to add k
// times their slopes d to the values, and so −k·dᵀK⁻¹y − k²·dᵀK⁻¹d/2 to the log likelihood.
func (s *solver) recount(m *Model, r Record, c course, from, to int) (recount, error) {
	const reach = 3 // cycles, beyond which rows know little of the gap
	first, _ := slices.BinarySearch(r.Times, r.Times[from]-reach/m.Frequency)
	last, _ := slices.BinarySearch(r.Times, r.Times[to-1]+reach/m.Frequency)
	about := m.steadyOf(r, c)
	rates, near := s.withoutShape(m, about, first, last, false)
	// The pinned rows cannot move. If they are the later ones, the earlier ones move back.
	moved := slices.Clone(c.slopes)
	back := 0.0
	if about.pin > r.Times[from] {
		back = 1
		vec.Scale(moved, -1, moved)
		clear(moved[from:])
	} else {
		clear(moved[:to])
	}
	for i, value := range near.Values {
		if !math.IsNaN(value) {
			near.Values[i] = moved[first+i]
		}
	}
	if err := s.small.Solve(rates, near); err != nil {
		return recount{}, err
	}
	pull, bend := vec.Dot(moved, s.posterior.Weights), vec.Dot(moved[first:last], s.small.Weights)
	var result recount
	for k := range result.weights {
		result.weights[k] = phaseTails.LogProb((float64(k-1)*bend + pull) / math.Sqrt(bend+math.SmallestNonzeroFloat64))
	}
	normalise(result.weights[:])
	s.small.Each(func(i int, earlier, later []float64) {
		if first+i >= from && first+i < to {
			result.shares = append(result.shares, back+about.departure(r.Times[first+i], earlier, later))
		}
	})
	return result, nil
}

// harmonicsIn returns how many the mean cycle of a record shows above its noise, with a margin.
// The rows must resolve them.
func harmonicsIn(r Record, c course, m *Model, interval float64) int {
	const chance = 8 // times the power of noise
	most := min(int(1/(2*m.Frequency*interval)), mostHarmonics)
	if most <= plainHarmonics {
		return plainHarmonics
	}
	// Changes from row to row leave out the level. Odd and even cycles differ by noise alone.
	sums, waves := make([][2]complex128, most), make([]float64, 2*most)
	for i := 1; i < len(r.Times); i++ {
		if r.Times[i]-r.Times[i-1] > 2*interval {
			continue
		}
		phase, change := c.phaseAt(m, r, i), complex(r.Values[i]-r.Values[i-1], 0)
		setWaves(waves, phase, 0)
		for h := range sums {
			sums[h][int(math.Floor(phase))&1] += change * complex(waves[2*h], waves[2*h+1])
		}
	}
	last := 0
	for h := range sums {
		var noise float64
		near := sums[max(h-4, 0):min(h+5, most)]
		for _, halves := range near {
			noise += math.Pow(cmplx.Abs(halves[0]-halves[1]), 2) / float64(len(near))
		}
		if math.Pow(cmplx.Abs(sums[h][0]+sums[h][1]), 2) > chance*noise {
			last = h + 1
		}
	}
	return min(max(last+last/4, plainHarmonics), most)
}
